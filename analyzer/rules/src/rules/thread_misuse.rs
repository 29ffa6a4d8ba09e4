//! `run()` for `start()`, and a second `start()`.

use crate::Context;
use crate::body::reached_from;
use crate::rule::rule;
use rayon::prelude::*;
use std::collections::BTreeMap;
use threadchart_ir::{Body, Callee, Flags, FunctionKind, InstructionRef, Op, Terminator};
use threadchart_pcfg::{
    AccessPath, EventKind, EventRef, Finding, FrameId, Loops, PathRoot, Pcfg, Step, StepKind,
    ThreadKind, Trace, Witness,
};
use threadchart_resolve::{Call, Flow, FunctionKey, Member, Source, Target, Var};

rule! {
    /// A thread is run in place of being started, or is started twice.
    ///
    /// `run()` runs the thread's code in the caller, and starts nothing. A second `start()` throws
    /// `IllegalThreadStateException`, even after the thread has ended.
    ///
    /// ## Reported
    ///
    /// ```java
    /// public class Beacon {
    ///     public static void main(String[] args) {
    ///         Thread blinker = new Thread(() -> System.out.println("blink"));
    ///         blinker.run();
    ///     }
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```java
    /// public class Beacon {
    ///     public static void main(String[] args) {
    ///         Thread blinker = new Thread(() -> System.out.println("blink"));
    ///         blinker.start();
    ///     }
    /// }
    /// ```
    "thread-misuse", Warning, find
}

/// Calls between a `start()` and the function that repeats it.
const MAX_HELPERS: usize = 3;

/// A start that a call is sure to make.
#[derive(Clone)]
struct Start {
    /// The calls down to it, then itself.
    chain: Vec<EventRef>,
    thread: AccessPath,
}

fn find(cx: &Context) -> Vec<Finding> {
    let summaries = &cx.pcfg.declarations.summaries;
    let runs = (0..summaries.len())
        .into_par_iter()
        .flat_map_iter(|key| direct_runs(cx, FunctionKey::new(key)));
    let mut findings: Vec<_> = runs.collect();
    findings.extend(second_starts(cx));
    findings
}

fn direct_runs(cx: &Context, key: FunctionKey) -> Vec<Finding> {
    let (pcfg, summary) = (cx.pcfg, &cx.pcfg.declarations.summaries[key]);
    let function = &pcfg.declarations.functions[key];
    let calls = |name: &'static str| {
        summary
            .statements
            .iter()
            .filter_map(move |it| match &it.flow {
                Flow::Call(call) if is_call_of(call, name) => Some((it.at, call.receiver?)),
                _ => None,
            })
    };
    let same = |a: Var, b: Var| {
        a == b
            || summary.variables[a].source != Source::Other
                && summary.variables[a].source == summary.variables[b].source
    };
    let is_this =
        |var: Var| function.has_receiver && summary.variables[var].source == Source::Parameter(0);
    let runs = calls("run").filter(|&(_, var)| {
        let ty = summary.variables[var].declared.ty.head();
        ty.is_some_and(|it| pcfg.is_thread_type(it)) && !is_this(var)
    });
    // A test, a thread's body, or a function that also starts it has chosen to run it in place.
    let mistaken = runs.filter(|&(_, var)| {
        function.name != "run"
            && !function.flags.contains(Flags::TEST_CODE)
            && !calls("start").any(|it| same(it.1, var))
    });
    let referred = summary.statements.iter().filter(|it| matches!(&it.flow, Flow::Call(call) if is_call_of(call, "run") && call.receiver.is_none() && names_thread_class(pcfg, key)));
    let mistaken = mistaken
        .map(|it| it.0)
        .chain(referred.map(|it| it.at).take(1));
    let report = |instruction| {
        let at = InstructionRef {
            function: function.at,
            instruction,
        };
        let (call, location) = (pcfg.quote_instruction(at), pcfg.workspace.location(at));
        let acts = "runs the other thread's code itself".to_owned();
        let trace = match pcfg.frames_of(function.at).first() {
            Some(&frame) => cx.any_trace(&[], (frame, instruction), acts),
            None => Trace {
                thread: None,
                steps: vec![Step {
                    kind: StepKind::Acts,
                    location,
                    message: acts,
                }],
            },
        };
        let subject = format!("{call} in {}", pcfg.workspace.function_name(function.at));
        Finding {
            witness: Witness::of(trace),
            help: "call `start()`; or, to run the code in place, make it a `Runnable`".to_owned(),
            ..RULE.finding(location, subject, format!("`{call}` starts no thread"))
        }
    };
    mistaken.map(report).collect()
}

fn is_call_of(call: &Call, name: &str) -> bool {
    matches!(call.target, Target::Dispatch(selector) if call.arguments.is_empty() && selector.name == name)
}

/// A method reference such as `Thread::run`.
fn names_thread_class(pcfg: &Pcfg, key: FunctionKey) -> bool {
    let function = &pcfg.declarations.functions[key];
    let span = pcfg.workspace.function(function.at).span;
    let written = pcfg.workspace.text(function.at.file, span);
    let class = written
        .split("::")
        .next()
        .and_then(|it| it.rsplit('.').next());
    let mut named = pcfg
        .declarations
        .types
        .iter_enumerated()
        .filter(|it| Some(it.1.name.as_str()) == class);
    !function.flags.contains(Flags::TEST_CODE) && named.any(|it| pcfg.is_thread_type(it.0))
}

fn second_starts(cx: &Context) -> Vec<Finding> {
    let pcfg = cx.pcfg;
    let mut level: Vec<_> = cx
        .operations
        .iter()
        .filter_map(|&at| start_at(pcfg, at))
        .collect();
    let mut by_frame: BTreeMap<FrameId, Vec<Start>> = BTreeMap::new();
    for _ in 0..=MAX_HELPERS {
        let mut above = Vec::new();
        for start in level {
            let frame = start.chain[0].frame;
            let is_handed_in = !matches!(start.thread.root, PathRoot::Variable(own, _) if own == frame)
                || pcfg.parameter_under(&start.thread).is_some();
            if is_handed_in && is_unconditional(pcfg, start.chain[0]) {
                let calls = pcfg
                    .callers_of(frame)
                    .iter()
                    .filter(|it| pcfg.event(**it).targets().len() == 1);
                above.extend(calls.take(8).filter_map(|&call| {
                    let thread = pcfg.path_in_caller(pcfg.moment(call), frame, &start.thread)?;
                    Some(Start {
                        chain: [&[call], &start.chain[..]].concat(),
                        thread,
                    })
                }));
            }
            by_frame.entry(frame).or_default().push(start);
        }
        level = above;
    }
    let pairs = by_frame.values().filter_map(|starts| {
        let mut pairs = starts
            .iter()
            .take(64)
            .flat_map(|first| starts.iter().take(64).map(move |second| (first, second)));
        pairs.find(|(first, second)| first.thread == second.thread && repeats(pcfg, first, second))
    });
    pairs
        .map(|(first, second)| report_second(cx, first, second))
        .collect()
}

fn start_at(pcfg: &Pcfg, at: EventRef) -> Option<Start> {
    let EventKind::Spawn { threads } = &pcfg.event(at).kind else {
        return None;
    };
    let call = pcfg
        .calls_at(pcfg.moment(at))
        .find(|it| is_call_of(it, "start"))?;
    let thread = pcfg.path_of(at.frame, call.receiver?)?;
    let is_spawned = threads
        .iter()
        .all(|&it| pcfg.threads[it].kind == ThreadKind::Spawned);
    (is_spawned && thread.members.iter().all(|&it| is_set_once(pcfg, it))).then(|| Start {
        chain: vec![at],
        thread,
    })
}

fn is_set_once(pcfg: &Pcfg, member: Member) -> bool {
    let (declarations, Member::Field(field)) = (&pcfg.declarations, member) else {
        return true;
    };
    let info = &declarations.fields[field];
    let members = info
        .owner
        .iter()
        .flat_map(|&it| &declarations.types[it].members);
    let later = members.filter(|&&it| declarations.functions[it].kind == FunctionKind::Named);
    let mut statements = later.flat_map(|&it| &declarations.summaries[it].statements);
    info.flags.contains(Flags::FINAL)
        || info.flags.contains(Flags::PRIVATE)
            && !statements
                .any(|it| matches!(it.flow, Flow::Store { member: own, .. } if own == member))
}

fn is_unconditional(pcfg: &Pcfg, at: EventRef) -> bool {
    let body = pcfg.body(at.frame);
    let straight = reached_from(body, [Body::ENTRY], |it| {
        matches!(body.blocks[it].terminator, Terminator::Jump(_))
    });
    straight.contains(body.block_of(pcfg.event(at).at).index())
}

/// Whether the second can follow the first on one thread object, with no test that rules it out.
fn repeats(pcfg: &Pcfg, first: &Start, second: &Start) -> bool {
    let (frame, body) = (first.chain[0].frame, pcfg.body(first.chain[0].frame));
    let [one, two] = [first, second].map(|it| pcfg.event(it.chain[0]).at);
    let (loops, summary) = (Loops::of(body), pcfg.summary(frame));
    let root = match first.thread.root {
        PathRoot::Variable(own, var) if own == frame => summary.variables[var].local,
        PathRoot::Static(field)
            if !pcfg.declarations.fields[field].flags.contains(Flags::FINAL) =>
        {
            return false;
        }
        _ => None,
    };
    let renews = |block| {
        body.instructions_of(block)
            .any(|it| it.1.op.dest().is_some() && it.1.op.dest() == root)
    };
    let asks_state = |block| {
        body.instructions_of(block).any(|it| matches!(it.1.op, Op::Call { callee: Callee::Method { name, .. }, .. } if name == "getState"))
    };
    // A flag can make two starts exclusive; a loop's own test and `isAlive()` cannot.
    let tests_flag = |block: threadchart_ir::BlockId| {
        body.blocks[block]
            .terminator
            .reads()
            .and_then(|it| crate::body::definitions(body, it).last())
            .is_some_and(|it| {
                matches!(
                    it.1,
                    Op::Read { .. }
                        | Op::Assign { .. }
                        | Op::Compute {
                            operator: threadchart_ir::Operator::Equal,
                            ..
                        }
                )
            })
            || body.blocks[block]
                .terminator
                .reads()
                .is_some_and(|it| body.parameters.contains(&it))
    };
    let (from, to) = (loops.block_of(one), loops.block_of(two));
    let later = || {
        reached_from(
            body,
            body.blocks[from].successors().filter(|_| !tests_flag(from)),
            |it| !renews(it) && !asks_state(it) && !tests_flag(it),
        )
    };
    from == to && one < two || !renews(to) && later().contains(to.index())
}

fn report_second(cx: &Context, first: &Start, second: &Start) -> Finding {
    let pcfg = cx.pcfg;
    let (end, calls) = (
        second.chain[second.chain.len() - 1],
        &second.chain[..second.chain.len() - 1],
    );
    let trace = cx.any_trace(
        calls,
        pcfg.moment(end),
        "starts the thread again".to_owned(),
    );
    let note = Step::note(
        pcfg.location(pcfg.moment(first.chain[0])),
        "the first start",
    );
    let (call, location) = (
        cx.quote(pcfg.moment(second.chain[0])),
        pcfg.location(pcfg.moment(second.chain[0])),
    );
    let subject = format!("{call} in {}", cx.function_name(second.chain[0].frame));
    Finding {
        witness: Witness {
            traces: vec![trace],
            notes: vec![note],
        },
        help: "make a new thread for each start, or submit the work to an executor".to_owned(),
        ..RULE.finding(
            location,
            subject,
            format!("`{call}` starts a thread that has been started before"),
        )
    }
}
