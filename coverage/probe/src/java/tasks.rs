//! Probes on what starts and joins threads, tasks and the stages of futures.

use super::calls::{Call, Receiver, is_listed, lambda_in};
use super::watcher::{Step, Watcher};
use crate::draft::Meaning;
use crate::insertions::{Layer, Number};
use threadchart_ir::{FunctionId, Op, Operand, Span};
use threadchart_pcfg::ObjectKind;
use threadchart_resolve::{Flow, Target};

// What the runtime's `Launch` is told of a task. The rest of the number is its function.
const FLAG_BITS: u32 = 5;
const FRESH: u32 = 1;
const HIDDEN: u32 = 2;
const REPEATS: u32 = 4;
const LAST: u32 = 8;
const EMBEDDED: u32 = 16;

const EXECUTORS: &str = "Executor ExecutorService ScheduledExecutorService AbstractExecutorService \
    CompletionService ExecutorCompletionService Timer";
const SUBMISSIONS: &str = "execute/1 submit/1 submit/2 schedule scheduleAtFixedRate \
    scheduleWithFixedDelay invoke/1 invokeAll/1 invokeAll/3 invokeAny";
const STAGES: &str = "complete/1 completeExceptionally/1 exceptionally/1 thenApply thenApplyAsync \
    thenAccept thenAcceptAsync thenRun thenRunAsync thenCompose thenComposeAsync handle/1 handleAsync \
    whenComplete whenCompleteAsync";
const STAGES_OF_TWO: &str = "thenCombine thenCombineAsync thenAcceptBoth runAfterBoth";
const FUTURES: &str = "CompletableFuture CompletionStage";
const NO_TASK: &str = "no probe can be put around its task";

impl Watcher<'_, '_> {
    pub fn watch_task(&mut self, call: &Call) {
        if call.is_redeclared {
            return;
        }
        let (spawns, joins) = (call.step.spawns(), call.step.joins());
        let is_of_futures = matches!(call.receiver, Receiver::Type(name) if name.text(&self.draft.file.text) == "CompletableFuture");
        if call.is("start/0 fork/0")
            && call.is_on_or(
                "Thread ForkJoinTask RecursiveTask RecursiveAction CountedCompleter",
                spawns || call.has_value_receiver(),
            )
        {
            self.watch_start(call);
        } else if call.is("join/0 join/1 join/2") {
            self.watch_join(call);
        } else if (call.is(STAGES) || call.is(STAGES_OF_TWO))
            && call.is_on_or(FUTURES, spawns || call.acts_on(ObjectKind::Flag))
        {
            self.watch_stage(call);
        } else if call.is("invokeAll") && spawns && !call.has_value_receiver() {
            self.watch_forks(call);
        } else if call.is(SUBMISSIONS)
            && (spawns || call.is_on(EXECUTORS) && !call.step.calls_source())
        {
            self.watch_submission(call);
        } else if call.is("awaitTermination/2 awaitQuiescence/2 close/0")
            && call.is_on_or(EXECUTORS, joins)
        {
            self.watch_termination(call);
        } else if call.is("supplyAsync runAsync") && is_of_futures
            || call.is("supplyAsync runAsync completeAsync startVirtualThread/1 start/1 fork/1")
                && spawns
        {
            self.watch_launch(call);
        } else if call.is("allOf") {
            self.watch_parts(call);
        } else if call.is("addShutdownHook/1")
            && spawns
            && let Some(arguments) = self.arguments(call)
        {
            let site = self.site(call.at);
            self.pass(arguments[0], "start", site);
        }
    }

    /// Nothing can ask a thread or a future for its task, so that can be wrapped as it is given.
    pub fn watch_constructor(&mut self, step: &Step) -> Option<()> {
        let class = &self.pcfg.declarations.types[self.class_made(step)?];
        let Op::New { arguments, .. } = &step.instruction.op else {
            return None;
        };
        let (tokens, lambda) = (&self.tokens, |&it: &Operand| lambda_in(step, it));
        if is_listed(class) && class.name == "Thread" {
            self.pass_lambda(arguments.iter().find_map(lambda)?, "runnable", "0", 0);
            return Some(());
        }
        if !is_listed(class)
            || !["FutureTask", "ExecutorCompletionService"].contains(&class.name.as_str())
        {
            return None;
        }
        let open = tokens.next_outside(tokens.at(step.instruction.at), "(")?;
        let first = *tokens.arguments(open, arguments.len())?.first()?;
        let site = self.draft.number(Meaning::Site(step.instruction.at));
        self.pass_result(step, "handle", format!("{}.launch({site})", self.stub));
        let method = if arguments.len() == 1 {
            "callable"
        } else {
            "runnable"
        };
        match (class.name == "FutureTask", lambda(&arguments[0])) {
            (true, Some(lambda)) => self.pass_lambda(lambda, method, site, EMBEDDED),
            (true, None) => self.pass(first, method, format!("{site},{EMBEDDED}")),
            (false, None) => self.pass(first, "via", site),
            (false, Some(_)) => {}
        }
        Some(())
    }

    fn watch_start(&mut self, call: &Call) {
        if call.receiver == Receiver::Super && call.is("start") {
            let site = self.site(call.at);
            if !self.surround(call.step, &format!("{}.start({site},this);", self.stub), "") {
                self.give_up(call.at, NO_TASK);
            }
        } else if !(call.is("start") && self.watch_unbound(call)) {
            self.watch_receiver(call, "start");
        }
    }

    fn watch_join(&mut self, call: &Call) {
        let is_expected = call.step.joins() || call.acts_on(ObjectKind::Flag);
        let is_harmless = call.arity == Some(0) && call.has_value_receiver();
        if call.is_on_or("Thread Future", is_expected || is_harmless) && !self.watch_unbound(call) {
            self.watch_receiver(call, "joining");
        }
    }

    fn watch_stage(&mut self, call: &Call) {
        let Some(site) = self.site_of(call) else {
            return;
        };
        let lambda = call
            .lambda(call.is(STAGES_OF_TWO).into())
            .filter(|_| !call.is("complete"));
        let function = lambda.and_then(|it| self.announce(it));
        let function = function.map_or("0".to_owned(), |it| it.to_string());
        self.pass_receiver(call, "stage", format!("{site},{function}"));
    }

    fn watch_submission(&mut self, call: &Call) {
        let Some(task) = self.task_of(call) else {
            return;
        };
        let Some(site) = self.site_of(call) else {
            return;
        };
        let may_be_timer = call.is("schedule/2 schedule/3 scheduleAtFixedRate/3")
            && call.is_on_or("Timer", call.lambda(0).is_none());
        let launch = format!("{}.launch({site})", self.stub);
        let mut flags = match call.is("execute") && self.survey.inspects_tasks {
            true => 0,
            false => HIDDEN,
        };
        if call.is("scheduleAtFixedRate scheduleWithFixedDelay")
            || may_be_timer && call.is("schedule/3")
        {
            flags |= REPEATS;
        }
        if call.is("execute invokeAny") || may_be_timer {
            flags |= LAST;
            self.pass_receiver(call, "via", launch);
        } else {
            let sequel = if call.is("invoke invokeAll") {
                "awaited"
            } else {
                "handle"
            };
            self.pass_result(call.step, sequel, launch);
            self.pass_receiver(call, "via", site);
        }
        match call.name {
            "invokeAll" | "invokeAny" => self.pass(task, "tasks", site),
            _ if call.is("submit/1 schedule/3") => self.pass_task(call, task, "job", site, flags),
            _ => self.pass_task(call, task, "runnable", site, flags),
        }
    }

    /// A start whose receiver is no executor.
    fn watch_launch(&mut self, call: &Call) {
        let Some(task) = self.task_of(call) else {
            return;
        };
        let site = self.site(call.at);
        self.pass_result(call.step, "handle", format!("{}.launch({site})", self.stub));
        let method = match call.name {
            "supplyAsync" | "completeAsync" => "supplier",
            "fork" => "job",
            _ => "runnable",
        };
        self.pass_task(call, task, method, site, HIDDEN);
        // An executor that is a lambda takes its type from the call.
        let executor = self.arguments(call).and_then(|it| it.get(1).copied());
        if let Some(executor) = executor.filter(|_| call.lambda(1).is_none()) {
            self.pass(executor, "onto", site);
        }
    }

    /// The static `invokeAll` of fork/join tasks.
    fn watch_forks(&mut self, call: &Call) {
        let (site, stub) = (self.site(call.at), &self.stub);
        let (before, after) = (
            format!("{stub}.launch({site});"),
            format!("{stub}.awaited({site},null);"),
        );
        match self.arguments(call) {
            Some(tasks) if self.surround(call.step, &before, &after) => {
                tasks
                    .into_iter()
                    .for_each(|task| self.pass(task, "task", format!("{site},0")));
            }
            _ => self.give_up(call.at, NO_TASK),
        }
    }

    fn watch_termination(&mut self, call: &Call) {
        let Some(site) = call.arity.and_then(|_| self.site_of(call)) else {
            return;
        };
        let launch = format!("{}.launch({site})", self.stub);
        if !call.is("close") {
            self.pass_result(call.step, "terminated", launch);
        } else if !self.surround(
            call.step,
            &(launch + ";"),
            &format!("{}.terminated({site},true);", self.stub),
        ) {
            return self.give_up(call.at, "no probe can follow this call");
        }
        self.pass_receiver(call, "via", site);
    }

    /// An executor that a `try` closes, which waits for its tasks.
    pub fn watch_resource(&mut self, step: &Step) -> Option<()> {
        let (receiver, _) = step.instruction.op.method().filter(|it| it.1 == "close")?;
        let (tokens, executor) = (&self.tokens, step.function.body.locals[receiver].name?);
        let first = tokens.at(step.instruction.span.start);
        let keyword = (0..first).rfind(|&it| {
            tokens.text(it) == "try"
                && tokens
                    .partner(it + 1, "(")
                    .is_some_and(|close| close > first)
        })?;
        let open = tokens.partner(keyword + 1, "(")? + 1;
        let mut last = tokens.partner(open, "{")?;
        let block = tokens.stretch(open, last);
        while matches!(tokens.text(last + 1), "catch" | "finally") {
            last = tokens.partner(tokens.next_outside(last + 1, "{")?, "{")?;
        }
        let whole = tokens.stretch(keyword, last);
        let (site, stub) = (self.site(step.instruction.at), &self.stub);
        let ending = format!("}}finally{{{stub}.terminated({site},true);}}");
        self.draft
            .wrap(whole, Layer::Operation, "try{".to_owned(), ending);
        let opening = format!("{{{stub}.via({stub}.launch({site}),{executor});");
        self.draft.wrap(block, Layer::Body, opening, "}".to_owned());
        Some(())
    }

    fn watch_parts(&mut self, call: &Call) {
        let types = &self.pcfg.declarations.types;
        let is_the_jdks = call.step.flows().any(|flow| {
            matches!(flow,
            Flow::Call(call) if matches!(call.target,
                Target::Script(_, class) if types[class].name == "CompletableFuture"))
        });
        if is_the_jdks && let Some(parts) = self.arguments(call) {
            let site = self.site(call.at);
            self.pass_result(call.step, "handle", format!("{}.launch({site})", self.stub));
            parts
                .into_iter()
                .for_each(|part| self.pass(part, "part", site));
        }
    }

    /// The first argument, if it keeps its type when it is passed through a method.
    fn task_of(&mut self, call: &Call) -> Option<Span> {
        let first = self.arguments(call).and_then(|it| it.first().copied());
        let task = first.filter(|&it| call.lambda(0).is_some() || !self.tokens.is_choice(it));
        if task.is_none() {
            self.give_up(call.at, NO_TASK);
        }
        task
    }

    fn pass_task(&mut self, call: &Call, task: Span, for_lambda: &str, site: Number, flags: u32) {
        match call.lambda(0) {
            Some(lambda) => self.pass_lambda(lambda, for_lambda, site, flags | FRESH),
            None => self.pass(task, "task", format!("{site},{flags}")),
        }
    }

    fn pass_lambda(
        &mut self,
        lambda: FunctionId,
        method: &str,
        site: impl std::fmt::Display,
        flags: u32,
    ) {
        let detail = match self.announce(lambda) {
            Some(function) => format!("{function}<<{FLAG_BITS}|{flags}"),
            None => flags.to_string(),
        };
        let span = self.draft.file.ir.functions[lambda].span;
        self.pass(span, method, format!("{site},{detail}"));
    }
}
