//! Breaks the events of each instruction into atomic stages.

use super::data::{Assignment, Hook, Term, Test, append};
use super::drain::Drain;
use super::scope::Scope;
use super::step::{Objects, Operation, Outcome, Routine, Step, Verdict};
use super::verdict::Signs;
use super::weave::weave;
use std::collections::BTreeMap;
use threadchart_ir::{Body, InstructionId, Op};
use threadchart_pcfg::{
    Action, Basis, Event, EventKind, FlowGraph, FrameId, LockMode, Loops, Modifiers, ObjectKind,
    Runs, Waits,
};

/// All that threads can see of one instruction.
#[derive(Debug, Default)]
pub(super) struct Stages {
    /// The choices at each stage.
    pub stages: Vec<Vec<Choice>>,
    /// How the instruction's result tells success from failure.
    pub signs: Signs,
}

#[derive(Debug)]
pub(super) struct Choice {
    pub step: Step,
    pub verdict: Option<Verdict>,
    /// The stage that follows; their number, once the instruction is done.
    pub to: usize,
    /// Its instruction, if that is not the one whose stage this is.
    pub site: Option<InstructionId>,
    pub test: Option<Term>,
    pub assignments: Vec<Assignment>,
}

impl Choice {
    pub fn assigning(assignments: &[Assignment], to: usize) -> Self {
        let mut choice = pass(to);
        append(&mut choice.assignments, assignments);
        choice
    }

    /// It only assigns.
    pub fn is_silent(&self) -> bool {
        matches!(self.step, Step::Pass) && self.test.is_none() && !self.assignments.is_empty()
    }
}

impl Stages {
    pub fn is_silent(&self) -> bool {
        matches!(&self.stages[..], [only] if only.iter().all(Choice::is_silent))
    }

    /// It only releases or assigns.
    pub fn is_unobtrusive(&self) -> bool {
        let mut choices = self.stages.iter().flatten();
        choices.all(|it| {
            it.is_silent() || matches!(it.step, Step::Operation(Operation::Release(_), _))
        })
    }

    pub fn can_fail(&self) -> bool {
        let mut choices = self.stages.iter().flatten();
        choices.any(|it| it.verdict == Some(Verdict::Failure))
    }
}

/// The instructions of a frame that have any stage.
pub(super) fn stages_of(
    scope: &Scope,
    id: FrameId,
    graph: &FlowGraph,
) -> BTreeMap<InstructionId, Stages> {
    let frame = &scope.pcfg.frames[id];
    let workspace = &scope.pcfg.workspace;
    let body = &workspace.function(frame.function).body;
    let channels_close = workspace.files[frame.function.file].language.drops_values();
    let mut work: BTreeMap<InstructionId, (Option<Drain>, &[Event])> = BTreeMap::new();
    for events in frame.events.chunk_by(|a, b| a.at == b.at) {
        work.entry(events[0].at).or_default().1 = events;
    }
    for drain in Drain::all_in(scope, frame, body) {
        let at = drain.at;
        work.entry(at).or_default().0 = Some(drain);
    }
    let built = work.into_iter().map(|(at, (drain, events))| {
        let mut builder = Builder {
            scope,
            frame: id,
            at,
            body,
            events,
            channels_close,
            built: Stages::default(),
        };
        builder.instruction(drain);
        (at, builder.built)
    });
    let mut all = built.filter(|(_, it)| !it.stages.is_empty()).collect();
    weave(scope, id, graph, &mut all);
    let stops = scope
        .shown
        .map(|it| it.stops(workspace, frame.function, graph, &all));
    for at in stops.unwrap_or_default() {
        all.entry(at).or_default().stages.push(vec![pass(1)]);
    }
    all
}

struct Builder<'a> {
    scope: &'a Scope<'a>,
    frame: FrameId,
    at: InstructionId,
    body: &'a Body,
    events: &'a [Event],
    channels_close: bool,
    built: Stages,
}

impl<'a> Builder<'a> {
    fn instruction(&mut self, drain: Option<Drain>) {
        let calls_are_done = drain.is_some_and(|drain| self.drain(drain));
        let mut has_waited = false;
        self.channels_close &= !self
            .events
            .iter()
            .any(|it| it.modifiers.contains(Modifiers::LASTING));
        let mut first_join = None;
        for event in self.events {
            match &event.kind {
                EventKind::Call { .. } if calls_are_done => {}
                // Unseen code may have an implementation of its own.
                EventKind::Call {
                    targets,
                    runs: Runs::Once,
                } if event.basis != Basis::Known && self.scope.is_envelope() => {
                    self.call(targets, Runs::AtMostOnce);
                }
                // A library may run several of them, where a call in the source runs one.
                EventKind::Call { targets, .. }
                    if self.scope.is_envelope()
                        && targets.len() > 1
                        && !self.names_all(targets) =>
                {
                    self.call(targets, Runs::Repeatedly);
                }
                EventKind::Call { targets, runs } => self.call(targets, *runs),
                // A pool may start its hooks along with its task.
                EventKind::Spawn { threads } if self.scope.is_envelope() && threads.len() > 1 => {
                    for &thread in threads {
                        let next = self.next_stage() + 1;
                        let step = Step::Spawn([thread].into_iter().collect());
                        self.built
                            .stages
                            .push(vec![Choice { step, ..pass(next) }, pass(next)]);
                    }
                }
                EventKind::Operation {
                    action: Action::Suspend | Action::Wait(_) | Action::Resume,
                    ..
                } => {
                    if !std::mem::replace(&mut has_waited, true) {
                        self.wait(first_join);
                    }
                }
                EventKind::Operation { action, objects } => {
                    let action = counted(*action, event.modifiers, objects.len());
                    self.operation(action, self.scope.objects(objects));
                }
                EventKind::Spawn { threads } => {
                    let threads = self.scope.threads(threads);
                    if !threads.is_empty() {
                        self.certain(Step::Spawn(threads));
                    }
                }
                EventKind::Join {
                    threads,
                    all,
                    waits,
                } if !self.scope.threads(threads).is_empty() => {
                    first_join.get_or_insert(self.next_stage());
                    // A loop over handles is sure to have joined all only once it is over.
                    let is_gradual =
                        self.scope.is_envelope() && Loops::of(self.body).around(self.at).is_some();
                    let all = *all && !is_gradual;
                    self.fallible(outcomes(*waits, false), Signs::BOOLEAN, |outcome| {
                        Step::Join {
                            threads: threads.clone(),
                            all,
                            outcome,
                        }
                    });
                }
                EventKind::Join { .. } => {}
            }
        }
    }

    fn operation(&mut self, action: Action, objects: Objects) {
        if objects.is_empty() {
            return;
        }
        let step = |operation| Step::Operation(operation, objects.clone());
        match action {
            Action::Acquire(mode, waits) => {
                self.fallible(
                    outcomes(self.patience(waits), false),
                    Signs::EITHER,
                    |outcome| step(Operation::Acquire(mode, outcome)),
                );
            }
            Action::Release(mode) => self.certain(step(Operation::Release(mode))),
            Action::Send(waits) => self.send(waits, &objects),
            Action::Receive(waits) => {
                // A receive that gives up on an empty channel gives up on a closed one too.
                let closes = self.channels_close && waits == Waits::Forever;
                self.fallible(
                    outcomes(self.patience(waits), closes),
                    Signs::MESSAGE,
                    |outcome| step(Operation::Receive(outcome)),
                );
            }
            Action::Signal(wakes) => {
                let stays = self.find(|it| matches!(it, Action::Wait(_))).is_some();
                self.certain(step(Operation::Signal { wakes, stays }));
            }
            _ => {}
        }
    }

    fn send(&mut self, waits: Waits, channels: &Objects) {
        let hurried = waits == Waits::Never;
        let first = self.next_stage();
        let possible = outcomes(self.patience(waits), self.channels_close);
        self.fallible(possible.clone(), Signs::EITHER, |outcome| {
            Step::Operation(Operation::Send { outcome, hurried }, channels.clone())
        });
        let mut rendezvous = channels.clone();
        rendezvous.retain(|it| self.scope.pcfg.objects[*it].size == Some(0));
        if rendezvous.is_empty() {
            return;
        }
        for choice in &mut self.built.stages[first] {
            match choice.verdict {
                Some(Verdict::Success) => choice.verdict = None,
                _ => choice.to += 1,
            }
        }
        self.fallible(possible, Signs::EITHER, |outcome| {
            Step::Operation(Operation::Handover(outcome), rendezvous.clone())
        });
    }

    /// A wait, with the suspension of its lock around it.
    fn wait(&mut self, first_join: Option<usize>) {
        let pcfg = self.scope.pcfg;
        let first = self.next_stage();
        let locks = self.find(|it| it == Action::Suspend);
        let locks = locks.map(|(_, locks)| locks).unwrap_or_default();
        let wait = self.find(|it| matches!(it, Action::Wait(_)));
        let mut conditions = wait.clone().map(|(_, it)| it).unwrap_or_default();
        conditions.retain(|it| pcfg.objects[*it].kind == ObjectKind::Condition);
        let enlists = !locks.is_empty() || !conditions.is_empty();
        if enlists {
            let locks = locks.clone();
            self.certain(Step::Operation(Operation::Enlist { locks }, conditions));
        }
        if let Some((Action::Wait(waits), objects)) = wait {
            // What a condition's wait gives back speaks of its lock, not of the wait.
            let signs = if enlists {
                Signs::BOOLEAN
            } else {
                Signs::EITHER
            };
            // A waiter can wake for no reason.
            let waits = if enlists && self.scope.is_envelope() {
                Waits::Timed
            } else {
                waits
            };
            self.fallible(outcomes(self.patience(waits), false), signs, |outcome| {
                Step::Operation(Operation::Wait(outcome), objects.clone())
            });
        }
        if !locks.is_empty() {
            self.certain(Step::Operation(Operation::Resume, locks));
        }
        // A future is completed by its task or by hand, so one of the join and the wait is enough.
        if let Some(join) = first_join.filter(|_| !enlists) {
            let waits = self.built.stages.split_off(first).into_iter().flatten();
            self.built.stages[join].extend(waits.map(|it| Choice { to: first, ..it }));
        }
        // With a predicate, as in `wait_while`, it waits any number of times.
        if enlists && self.repeated_callees().next().is_some() {
            let after = self.next_stage();
            let predicate = self.test(Test::Waits(self.at)).filter(|_| first > 0);
            let again = first - usize::from(predicate.is_some());
            self.built.stages[first][0].test = predicate.cloned();
            let choices = self.built.stages[first..].iter_mut().flatten();
            choices
                .filter(|it| it.to == after)
                .for_each(|it| it.to = again);
            let test = predicate.map(|it| !it.clone());
            self.built.stages[first].push(Choice {
                test,
                ..pass(after)
            });
        }
    }

    /// Returns whether the instruction's calls have become the body of the loop.
    fn drain(&mut self, drain: Drain) -> bool {
        let is_loop_head = matches!(self.body.instructions[drain.at].op, Op::Next { .. });
        let end = match drain.waits {
            Waits::Forever => Outcome::Closed,
            Waits::Timed | Waits::Never => Outcome::Refused,
        };
        self.fallible([Outcome::Done, end], Signs::BOOLEAN, |outcome| {
            Step::Operation(Operation::Receive(outcome), drain.channels.clone())
        });
        for choice in &mut self.built.stages[0] {
            choice.site = Some(drain.site);
        }
        if drain.may_stop_early {
            let verdict = Some(Verdict::Failure);
            self.built.stages[0].push(Choice { verdict, ..pass(1) });
        }
        if is_loop_head {
            return false;
        }
        let callees: Vec<_> = self.repeated_callees().collect();
        let body = self.callees(&callees, 0);
        let has_body = !body.is_empty();
        let (again, after) = if has_body { (1, 2) } else { (0, 1) };
        for choice in &mut self.built.stages[0] {
            let received = choice.verdict.take() == Some(Verdict::Success);
            choice.to = if received { again } else { after };
        }
        self.built.stages.extend(has_body.then_some(body));
        has_body
    }

    fn call(&mut self, targets: &[FrameId], mut runs: Runs) {
        // The wait that follows comes back to ask its predicate again.
        if runs == Runs::Repeatedly && self.test(Test::Waits(self.at)).is_some() {
            runs = Runs::Once;
        }
        let count = self
            .test(Test::Repeats(self.at))
            .filter(|_| runs == Runs::Repeatedly);
        if count.is_some() {
            let reset = self.scope.data.assignments(self.frame, Hook::Loop(self.at));
            let reset = Choice::assigning(reset, self.next_stage() + 1);
            self.built.stages.push(vec![reset]);
        }
        let own = self.next_stage();
        let to = if runs == Runs::Repeatedly {
            own
        } else {
            own + 1
        };
        let mut choices = self.callees(targets, to);
        if choices.is_empty() {
            return;
        }
        if runs != Runs::Once {
            choices.retain(|it| matches!(it.step, Step::Call(_)));
            choices.iter_mut().for_each(|it| it.test = count.cloned());
            let test = count.map(|it| !it.clone());
            choices.push(Choice {
                test,
                ..pass(own + 1)
            });
        }
        self.built.stages.push(choices);
    }

    /// Whether the instruction calls each of the frames by its name.
    fn names_all(&self, targets: &[FrameId]) -> bool {
        let pcfg = self.scope.pcfg;
        let name = self.body.instructions[self.at].op.method().map(|it| it.1);
        let mut functions = targets
            .iter()
            .map(|&it| pcfg.workspace.function(pcfg.frames[it].function));
        functions.all(|it| Some(it.name) == name)
    }

    fn test(&self, test: Test) -> Option<&'a Term> {
        self.scope.data.test(self.frame, test)
    }

    /// A choice for each target that is inlined, and one for all the others; none if none is inlined.
    fn callees(&self, targets: &[FrameId], to: usize) -> Vec<Choice> {
        let inlined = targets.iter().filter(|&&it| self.scope.inlines(it));
        let calls = inlined.map(|&target| Choice {
            step: Step::Call(Routine::of_frame(self.scope.pcfg, target)),
            ..pass(to)
        });
        let mut choices: Vec<_> = calls.collect();
        if (1..targets.len()).contains(&choices.len()) {
            choices.push(pass(to));
        }
        choices
    }

    fn repeated_callees(&self) -> impl Iterator<Item = FrameId> {
        self.events.iter().flat_map(repeated_callees).copied()
    }

    fn find(&self, wanted: impl Fn(Action) -> bool) -> Option<(Action, Objects)> {
        self.events.iter().find_map(|event| match &event.kind {
            EventKind::Operation { action, objects } if wanted(*action) => {
                Some((*action, self.scope.objects(objects))).filter(|it| !it.1.is_empty())
            }
            _ => None,
        })
    }

    /// Firmware has no `select!`: a future that is not awaited on the spot may be given up.
    fn patience(&self, waits: Waits) -> Waits {
        let pcfg = self.scope.pcfg;
        let is_raced = self
            .events
            .iter()
            .any(|it| it.modifiers.contains(Modifiers::ASYNC))
            && pcfg
                .threads_of(self.frame)
                .any(|it| pcfg.priority(it).is_some())
            && !self.body.is_awaited(self.at);
        if is_raced {
            waits.max(Waits::Timed)
        } else {
            waits
        }
    }

    fn next_stage(&self) -> usize {
        self.built.stages.len()
    }

    fn certain(&mut self, step: Step) {
        let next = pass(self.next_stage() + 1);
        self.built.stages.push(vec![Choice { step, ..next }]);
    }

    fn fallible(
        &mut self,
        outcomes: impl IntoIterator<Item = Outcome>,
        signs: Signs,
        step: impl Fn(Outcome) -> Step,
    ) {
        let to = self.next_stage() + 1;
        let choices = outcomes.into_iter().map(|outcome| Choice {
            step: step(outcome),
            verdict: Some(outcome.verdict()),
            ..pass(to)
        });
        self.built.stages.push(choices.collect());
        self.built.signs = signs;
    }
}

/// The targets of a call that runs for each item, or until a condition holds.
pub(super) fn repeated_callees(event: &Event) -> &[FrameId] {
    match &event.kind {
        EventKind::Call {
            targets,
            runs: Runs::Repeatedly,
        } => targets,
        _ => &[],
    }
}

/// A wrapper can undo a re-entry by what looks like a release, so the chart counts the re-entries
/// of an explicit lock itself.
fn counted(action: Action, modifiers: Modifiers, objects: usize) -> Action {
    match action {
        _ if objects != 1
            || modifiers.intersects(Modifiers::MONITOR | Modifiers::GUARD | Modifiers::SHARED) =>
        {
            action
        }
        Action::Reenter => Action::Acquire(LockMode::Exclusive, Waits::Forever),
        Action::Leave => Action::Release(LockMode::Exclusive),
        _ => action,
    }
}

fn pass(to: usize) -> Choice {
    Choice {
        step: Step::Pass,
        verdict: None,
        to,
        site: None,
        test: None,
        assignments: Vec::new(),
    }
}

fn outcomes(waits: Waits, closes: bool) -> impl Iterator<Item = Outcome> + Clone {
    let refused = (waits != Waits::Forever).then_some(Outcome::Refused);
    let closed = closes.then_some(Outcome::Closed);
    [Some(Outcome::Done), refused, closed].into_iter().flatten()
}
