//! Order that one thread gives and another takes: signals, messages, flags, starts and ends.
//!
//! An access is taken to come first if its thread gives something after it, which the other
//! thread takes before its own.

use super::Search;
use super::paths::{Derived, block_leads, leads, stored_value, truth_of};
use super::ways::{Root, Way};
use crate::nesting::is_reliable;
use std::rc::Rc;
use threadchart_ir::{Body, InstructionId, InstructionRef, Op, Operator};
use threadchart_pcfg::{
    Access, AccessMode, Action, Datum, DatumKind, EventKind, FrameId, Moment, ObjectId, ObjectKind,
    Origin, PathRoot, ThreadId, Waits,
};
use threadchart_resolve::{Expectation, Member};

/// Calls looked into, and callers of a start gone up.
const MAX_DEPTH: u8 = 3;
const MAX_STEPS: usize = 96;
/// Signals and threads whose own past is added to that of who waits for them.
const MAX_RELAYS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token {
    Signal(ObjectId),
    /// A datum, by its place in the graph's list.
    Flag(usize),
    Start(ThreadId),
    End(ThreadId),
    /// The end of what a single-thread executor was given earlier.
    Lane(InstructionRef),
    /// The end of a thread that is polled for it.
    AnyEnd,
    /// A lock whose type is not known, or which a function only asks about.
    UnseenLock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Gives,
    /// It does not go on until it has the token.
    Waits,
    /// Its result says whether it has the token.
    Tests,
    /// Like `Tests`, and only one thread can win.
    Claims,
    /// It has looked at the flag, whatever it saw.
    Looks,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Step {
    at: InstructionId,
    token: Token,
    role: Role,
    /// The value that is given to a flag, or that it must have.
    truth: Option<bool>,
}

/// What a thread takes before an access, and gives after it.
#[derive(Default)]
pub(super) struct Surroundings {
    before: Vec<Step>,
    after: Vec<Step>,
    /// What was taken before it started, or by those that it waited for.
    inherited: Vec<Step>,
    /// The flags that it has read, whatever they said.
    seen: Vec<Token>,
}

pub(super) fn gives(action: Action) -> bool {
    matches!(action, Action::Send(_) | Action::Signal(_))
}

impl Search<'_> {
    pub(super) fn are_ordered(&self, datum: &Datum, first: &Way, second: &Way) -> bool {
        let [one, other] = [first, second].map(|way| {
            way.surroundings
                .get_or_init(|| self.surroundings(datum, way))
        });
        let is_exclusive = |own: &Step| {
            own.token == Token::UnseenLock
                || own.role == Role::Claims
                    && other
                        .before
                        .iter()
                        .any(|it| (it.token, it.role) == (own.token, own.role))
        };
        let is_void = |token: Token| match token {
            Token::Flag(id) => std::ptr::eq(&self.pcfg.sharing.data[id], datum),
            Token::Signal(id) => {
                let object = &self.pcfg.objects[id];
                let is_held = |it: &Surroundings| it.before.iter().any(|it| it.token == token);
                match object.kind {
                    ObjectKind::Semaphore => {
                        object.size > Some(1) && is_held(one) && is_held(other)
                    }
                    ObjectKind::Barrier => self.are_in_one_phase(token, first, second),
                    // Each worker takes a message of its own, or wakes by itself.
                    ObjectKind::Channel | ObjectKind::Condition => {
                        first.thread() == second.thread()
                            && first.access.at == second.access.at
                            && matches!(first.root, Root::Global | Root::Receiver | Root::Captured)
                    }
                    _ => false,
                }
            }
            Token::End(_) | Token::AnyEnd | Token::Start(_) => first.access.at == second.access.at,
            _ => false,
        };
        let comes_first = |earlier: &Surroundings, later: &Surroundings| {
            earlier.after.iter().any(|given| {
                let is_condition = |it: &Step| it.role == Role::Tests && it.token == given.token;
                later.before.iter().chain(&later.inherited).any(|taken| {
                    taken.token == given.token
                        && taken.truth.zip(given.truth).is_none_or(|it| it.0 == it.1)
                        && !(is_condition(taken)
                            && given.truth.is_none()
                            && earlier.before.iter().any(is_condition))
                }) && !is_void(given.token)
            })
        };
        // Whoever finds a flag down under the lock raises it, so all who have looked come later.
        let initialises = |way: &Way, own: &Surroundings, later: &Surroundings| {
            let is_raised = |it: &Token| {
                own.after
                    .iter()
                    .any(|given| given.token == *it && given.truth != Some(false))
                    || is_void(*it)
            };
            let mut down = own.before.iter().filter(|it| it.truth == Some(false));
            way.is_locked() && down.any(|it| later.seen.contains(&it.token) && is_raised(&it.token))
        };
        first.access.stores() && !second.access.stores() && initialises(first, one, other)
            || second.access.stores() && !first.access.stores() && initialises(second, other, one)
            || one
                .before
                .iter()
                .any(|it| is_exclusive(it) && !is_void(it.token))
            || other.before.iter().any(|it| it.token == Token::UnseenLock)
            || comes_first(one, other)
            || comes_first(other, one)
    }

    /// Whether the thread goes on to start another.
    pub(super) fn then_starts(&self, datum: &Datum, way: &Way) -> bool {
        let after = &way
            .surroundings
            .get_or_init(|| self.surroundings(datum, way))
            .after;
        after.iter().any(|it| matches!(it.token, Token::Start(_)))
    }

    /// Threads that run the same code are at the same side of each barrier.
    fn are_in_one_phase(&self, barrier: Token, first: &Way, second: &Way) -> bool {
        let [own, others] = [first, second].map(|it| self.levels(it.access.at, &it.climb));
        let key = |it: &Moment| self.pcfg.frames[it.0].key;
        let common = own
            .iter()
            .find_map(|own| Some((*own, others.iter().find(|it| key(it) == key(own))?.1)));
        let Some(((frame, one), other)) = common else {
            return false;
        };
        let (body, steps) = (self.pcfg.body(frame), self.steps(frame, MAX_DEPTH));
        let is_barrier = |at| steps.iter().any(|it| it.at == at && it.token == barrier);
        let is_for_one = |levels: &[Moment]| levels.iter().any(|&it| self.is_singled_out(it));
        let is_action = |levels: &[Moment]| {
            let mut events = levels
                .iter()
                .flat_map(|it| self.pcfg.frames[it.0].events_at(it.1));
            events.any(|it| {
                matches!(
                    it.kind,
                    EventKind::Operation {
                        action: Action::Wait(_),
                        ..
                    }
                )
            })
        };
        !(is_action(&own) || is_action(&others) || is_for_one(&own) && is_for_one(&others))
            && (one == other
                || leads(body, one, other, is_barrier)
                || leads(body, other, one, is_barrier))
    }

    /// It is under a test such as `id == 0`.
    fn is_singled_out(&self, (frame, at): Moment) -> bool {
        let body = self.pcfg.body(frame);
        body.instructions.iter_enumerated().any(|(test, it)| {
            matches!(
                it.op,
                Op::Compute {
                    operator: Operator::Equal,
                    ..
                }
            ) && test < at
                && Derived::from(body, test, Some(at))
                    .gate(body, test, at)
                    .is_some()
        })
    }

    fn surroundings(&self, datum: &Datum, way: &Way) -> Surroundings {
        let (pcfg, levels) = (self.pcfg, self.levels(way.access.at, &way.climb));
        let mut found = Surroundings::default();
        let whole = |token, role| Step {
            at: way.access.at.1,
            token,
            role,
            truth: None,
        };
        for &level in &levels {
            self.add_before(level, Some(way), &mut found.before);
            let steps = self.steps(level.0, MAX_DEPTH);
            let looks = steps
                .iter()
                .filter(|it| it.at < level.1 && matches!(it.role, Role::Tests | Role::Looks));
            found.seen.extend(looks.map(|it| it.token));
            if pcfg
                .sharing
                .claims
                .guarded_functions
                .contains(&pcfg.frames[level.0].key)
                && !way.is_locked()
                && pcfg
                    .workspace
                    .function(pcfg.frames[level.0].function)
                    .attributes
                    .is_empty()
            {
                found.before.push(whole(Token::UnseenLock, Role::Waits));
            }
        }
        // What is given counts only if the access does not come again, or waits for its turn.
        let mut waits = found.before.iter().any(|it| it.role != Role::Tests);
        let mut repeating = Vec::new();
        let is_one_object =
            datum.object.origin == Origin::Once || !matches!(way.root, Root::Loose | Root::Found);
        let made = way.climb.path.as_ref().and_then(|path| match path.root {
            PathRoot::Variable(frame, var) => Some((frame, self.making_of(frame, var)?)),
            _ => None,
        });
        let mut repeats_above = false;
        for &(frame, at) in levels.iter().rev() {
            let (body, is_made) = (pcfg.body(frame), |it| made == Some((frame, it)));
            repeats_above &= made.is_none_or(|it| it.0 != frame);
            for step in self.steps(frame, MAX_DEPTH).iter() {
                let is_around = step.at == at && self.is_own_step((frame, at), way);
                if !(is_around || step.at != at && leads(body, at, step.at, |_| false)) {
                    continue;
                }
                waits |= step.role == Role::Waits && leads(body, step.at, at, |_| false);
                let is_latch = matches!(step.token, Token::Signal(it) if pcfg.objects[it].kind == ObjectKind::Latch);
                let repeats = repeats_above || leads(body, step.at, at, is_made);
                match step.role {
                    Role::Gives if repeats && is_one_object && !is_latch => repeating.push(*step),
                    Role::Gives => found.after.push(*step),
                    _ => {}
                }
            }
            repeats_above |= leads(body, at, at, is_made);
        }
        found.after.extend(repeating.into_iter().filter(|_| waits));
        let lane = pcfg.threads[way.thread()].schedule.lane.map(Token::Lane);
        let ends = [Token::End(way.thread()), Token::AnyEnd]
            .into_iter()
            .chain(lane);
        let is_started = pcfg.threads[way.thread()].start.is_some();
        found
            .after
            .extend(ends.filter(|_| is_started).map(|it| whole(it, Role::Gives)));
        for forebear in self.forebears(way) {
            let schedule = &pcfg.threads[forebear.thread].schedule;
            let tokens = schedule.follows.iter().map(|&it| Token::End(it));
            let tokens = tokens.chain(schedule.awaits.iter().map(|&it| Token::Signal(it)));
            let tokens = tokens.chain([Token::Start(forebear.thread)]);
            found
                .inherited
                .extend(tokens.map(|it| whole(it, Role::Waits)));
            if forebear.child.is_some() {
                self.add_past(forebear.at, &mut found.inherited);
            }
        }
        self.add_relays(&mut found);
        found
    }

    /// Whoever waits for a thread, or for a signal, comes after all that its giver waited for.
    fn add_relays(&self, found: &mut Surroundings) {
        let mut tokens = Vec::new();
        while tokens.len() < MAX_RELAYS {
            let mut all = found
                .before
                .iter()
                .chain(&found.inherited)
                .map(|it| it.token);
            let is_relay = |it: &Token| matches!(it, Token::End(_) | Token::Signal(_));
            let Some(token) = all.find(|it| is_relay(it) && !tokens.contains(it)) else {
                return;
            };
            tokens.push(token);
            match token {
                Token::End(thread) => {
                    let thread = &self.pcfg.threads[thread];
                    for &entry in thread.entries.iter().take(1) {
                        let steps = self.steps(entry, MAX_DEPTH);
                        found
                            .inherited
                            .extend(steps.iter().filter(|it| it.role == Role::Waits));
                    }
                }
                Token::Signal(object) => {
                    let givers = self.index.signals.get(&object).into_iter().flatten();
                    givers
                        .take(4)
                        .for_each(|&at| self.add_past(at, &mut found.inherited));
                }
                _ => {}
            }
        }
    }

    /// What is waited for before a place, in its frame and in the only callers above that.
    fn add_past(&self, at: Moment, past: &mut Vec<Step>) {
        let above = std::iter::successors(Some(at), |it| match self.pcfg.callers_of(it.0) {
            [only] => Some(self.pcfg.moment(*only)),
            _ => None,
        });
        let mut found = Vec::new();
        above
            .take(MAX_DEPTH.into())
            .for_each(|it| self.add_before(it, None, &mut found));
        past.extend(found);
    }

    fn add_before(&self, (frame, at): Moment, way: Option<&Way>, before: &mut Vec<Step>) {
        let body = self.pcfg.body(frame);
        for step in self
            .steps(frame, MAX_DEPTH)
            .iter()
            .filter(|it| !matches!(it.role, Role::Gives | Role::Looks))
        {
            if step.at == at && way.is_some_and(|way| self.is_own_step((frame, at), way)) {
                before.extend((step.role != Role::Tests).then_some(*step));
            } else if step.at < at && leads(body, step.at, at, |_| false) {
                before.extend(match step.role {
                    Role::Waits => Some(*step),
                    _ => self.outcome(body, *step, at, way),
                });
            }
        }
    }

    /// Whether the operation at a call runs the callee itself, as `compute` and a barrier do.
    fn is_own_step(&self, at: Moment, way: &Way) -> bool {
        let mut calls = self.pcfg.calls_at(at);
        at != way.access.at
            && calls.any(|it| !matches!(it.target, threadchart_resolve::Target::Function(_)))
            && self.steps(at.0, 0).iter().any(|it| it.at == at.1)
    }

    /// What a test has told a thread that gets to `at`.
    fn outcome(
        &self,
        body: &Body,
        test: Step,
        at: InstructionId,
        way: Option<&Way>,
    ) -> Option<Step> {
        if way.is_some_and(|way| self.came_through(test.token, way)) {
            return Some(Step {
                role: Role::Waits,
                ..test
            });
        }
        let gate = Derived::from(body, test.at, None).gate(body, test.at, at)?;
        let is_spin = block_leads(body, gate.other, |it| it == test.at, |_| false);
        Some(match test.role {
            Role::Claims => test,
            _ => Step {
                role: if is_spin { Role::Waits } else { Role::Tests },
                truth: gate.truth.filter(|_| test.truth.is_some()),
                ..test
            },
        })
    }

    /// Whether the thread can have got the object out of the flag.
    fn came_through(&self, flag: Token, way: &Way) -> bool {
        let Token::Flag(id) = flag else { return false };
        let (flag, path) = (&self.pcfg.sharing.data[id], way.climb.path.as_ref());
        let is_on_path = |field| {
            path.is_some_and(|it| {
                it.members.contains(&Member::Field(field)) || it.root == PathRoot::Static(field)
            })
        };
        let holds_objects = flag.field.is_none_or(|it| {
            !matches!(
                self.pcfg.declarations.fields[it].declared.ty,
                threadchart_resolve::Ty::Plain(_)
            )
        });
        flag.field.is_some_and(is_on_path) && !flag.kind.is_object()
            || holds_objects && matches!(way.root, Root::Loose | Root::Found)
    }

    /// The frame's own steps, and at each call those of its callees.
    fn steps(&self, frame: FrameId, depth: u8) -> Rc<[Step]> {
        if let Some(known) = self.steps.borrow().get(&(frame, depth)) {
            return Rc::clone(known);
        }
        let (pcfg, mut steps) = (self.pcfg, Vec::new());
        self.add_polls(frame, &mut steps);
        for &(id, access) in self.index.flags.get(&frame).into_iter().flatten() {
            self.add_flag(id, access, &mut steps);
        }
        for event in &pcfg.frames[frame].events {
            let mut add = |token, role, truth| {
                let step = Step {
                    at: event.at,
                    token,
                    role,
                    truth,
                };
                if steps.len() < MAX_STEPS && !steps.contains(&step) {
                    steps.push(step);
                }
            };
            match &event.kind {
                EventKind::Operation { action, objects } => {
                    let takes = matches!(
                        action,
                        Action::Receive(_) | Action::Drain(_) | Action::Wait(_)
                    );
                    let role = if takes { Role::Waits } else { Role::Gives };
                    for &object in objects.iter().filter(|_| takes || gives(*action)) {
                        add(Token::Signal(object), role, None);
                    }
                }
                EventKind::Spawn { threads } => {
                    threads
                        .iter()
                        .for_each(|&it| add(Token::Start(it), Role::Gives, None));
                }
                // A pool is given time enough to end, but a thread's timed join is meant to give up.
                EventKind::Join {
                    threads,
                    all,
                    waits,
                } => {
                    let is_sure =
                        *all || *waits == Waits::Forever || self.is_future(frame, event.at);
                    for &thread in threads.iter().filter(|_| is_sure) {
                        let lane = pcfg.threads[thread].schedule.lane.map(Token::Lane);
                        lane.into_iter()
                            .chain([Token::End(thread)])
                            .for_each(|it| add(it, Role::Waits, None));
                    }
                }
                EventKind::Call { targets, .. } if depth > 0 && is_reliable(pcfg, event) => {
                    for &callee in targets.iter().take(4) {
                        for step in self.steps(callee, depth - 1).iter() {
                            if let Some(step) = self.seen_by_caller(callee, *step) {
                                add(step.token, step.role, step.truth);
                            }
                        }
                    }
                }
                EventKind::Call { .. } => {}
            }
        }
        let steps: Rc<[_]> = steps.into();
        self.steps
            .borrow_mut()
            .insert((frame, depth), Rc::clone(&steps));
        steps
    }

    /// A timed `get` throws where a timed `join` returns.
    fn is_future(&self, frame: FrameId, at: InstructionId) -> bool {
        self.pcfg
            .calls_at((frame, at))
            .any(|call| match call.target {
                threadchart_resolve::Target::Script(method, _) => {
                    self.pcfg.library.scripts[method.script].result().is_some()
                }
                _ => {
                    let ty = call
                        .receiver
                        .and_then(|it| self.pcfg.summary(frame).variables[it].declared.ty.head());
                    ty.is_some_and(|it| match self.pcfg.declarations.types[it].home {
                        threadchart_resolve::Home::Library(id) => !self.pcfg.library.is_thread(id),
                        _ => false,
                    })
                }
            })
    }

    /// A callee's test counts if it loops on it, returns it, or throws by it.
    fn seen_by_caller(&self, callee: FrameId, step: Step) -> Option<Step> {
        if matches!(step.role, Role::Gives | Role::Waits | Role::Looks) {
            return Some(step).filter(|it| {
                it.token != Token::UnseenLock || self.pcfg.summary(callee).statements.len() < 8
            });
        }
        let body = self.pcfg.body(callee);
        let derived = Derived::from(body, step.at, None);
        let is_tested = derived.tests(body).next().is_some();
        if is_tested && leads(body, step.at, step.at, |_| false) {
            let role = if step.role == Role::Claims {
                Role::Claims
            } else {
                Role::Waits
            };
            let role = if derived.is_returned(body) {
                role
            } else {
                Role::Waits
            };
            return Some(Step {
                role,
                truth: None,
                ..step
            });
        }
        let truth = step.truth.filter(|_| !is_tested && derived.is_plain());
        let tells = derived.is_returned(body) || is_tested && step.role == Role::Claims;
        let role = if tells { step.role } else { Role::Looks };
        (tells || is_tested).then_some(Step {
            truth,
            role,
            ..step
        })
    }

    fn add_flag(&self, id: usize, access: Access, steps: &mut Vec<Step>) {
        let ((frame, at), kind) = (access.at, self.pcfg.sharing.data[id].kind);
        let is_value = kind != DatumKind::ConcurrentCollection;
        let mut add = |role, truth| {
            steps.push(Step {
                at,
                token: Token::Flag(id),
                role,
                truth,
            })
        };
        match access.mode {
            AccessMode::Read => add(Role::Tests, is_value.then_some(true)),
            AccessMode::Write => {
                let stored = stored_value(self.pcfg.body(frame), at).filter(|_| is_value);
                add(Role::Gives, stored.and_then(truth_of));
            }
            AccessMode::Update | AccessMode::Take => {
                let mut events = self.pcfg.frames[frame].events_at(at).iter();
                let is_message = events.any(|it| {
                    matches!(
                        it.kind,
                        EventKind::Operation {
                            action: Action::Receive(_),
                            ..
                        }
                    )
                });
                if !is_message {
                    add(Role::Claims, None);
                    add(Role::Gives, None);
                }
            }
        }
    }

    /// Calls that have no event, but that the table knows by name.
    fn add_polls(&self, frame: FrameId, steps: &mut Vec<Step>) {
        let (pcfg, body) = (self.pcfg, self.pcfg.body(frame));
        for statement in &pcfg.summary(frame).statements {
            let (threadchart_resolve::Flow::Call(call), at) = (&statement.flow, statement.at)
            else {
                continue;
            };
            let name = body.instructions[at].op.method().map(|it| it.1);
            let (token, role) = match name {
                Some(name) if pcfg.library.end_tests.contains(&name) => {
                    (Token::AnyEnd, Role::Tests)
                }
                _ if call.expectation == Expectation::Suspect
                    && pcfg.frames[frame].events_at(at).is_empty() =>
                {
                    (Token::UnseenLock, Role::Waits)
                }
                _ => continue,
            };
            steps.push(Step {
                at,
                token,
                role,
                truth: None,
            });
        }
    }
}
