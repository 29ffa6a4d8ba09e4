//! What each frame gives to other threads, and takes from them.

use super::Search;
use super::paths::{Derived, leads, stored_value};
use crate::nesting::is_reliable;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};
use threadchart_ir::{InstructionId, InstructionRef, Operand};
use threadchart_pcfg::{
    Access, AccessMode, Action, DatumKind, Event, EventKind, FrameId, Moment, ObjectId, ThreadId,
    Waits,
};
use threadchart_resolve::{Expectation, Flow};

/// Calls looked into, callees of one call, and steps kept for one frame.
const MAX_DEPTH: u8 = 3;
const MAX_CALLEES: usize = 4;
const MAX_STEPS: usize = 96;
/// A function with no more statements than this can be a wrapper that returns holding a lock.
const MAX_WRAPPER: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Signal(ObjectId),
    /// A datum, by its place in the graph's list.
    Flag(usize),
    Start(ThreadId),
    End(ThreadId),
    /// The end of what a single-thread executor was given earlier.
    Lane(InstructionRef),
    /// The end of a thread that is polled for it.
    AnyEnd,
    /// Exclusion of a kind that is not followed, such as a lock of unknown type.
    UnseenLock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Gives,
    /// It does not go on until it has the token.
    Waits,
    /// Its result says whether it has the token.
    Tests,
    /// Like `Tests`, and only one thread can win.
    Claims,
    /// It has read the flag, whatever that said.
    Looks,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Step {
    pub at: InstructionId,
    pub token: Token,
    pub role: Role,
    /// The value that is given to a flag, or that it must have.
    pub truth: Option<bool>,
}

/// By frame, and by how many calls deep they were looked for.
pub(super) type Known = Mutex<FxHashMap<(FrameId, u8, Viewer), Arc<[Step]>>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Viewer {
    Itself,
    Caller,
}

#[derive(Default)]
struct Steps(Vec<Step>);

pub(super) fn gives(action: Action) -> bool {
    matches!(action, Action::Send(_) | Action::Signal(_))
}

impl Step {
    pub fn new(at: InstructionId, token: Token, role: Role) -> Self {
        let truth = None;
        Self {
            at,
            token,
            role,
            truth,
        }
    }
}

impl Steps {
    fn add(&mut self, step: Step) {
        if self.0.len() < MAX_STEPS && !self.0.contains(&step) {
            self.0.push(step);
        }
    }
}

impl Search<'_> {
    /// The frame's own steps, and at each call those of its callees.
    pub(super) fn steps(&self, frame: FrameId) -> Arc<[Step]> {
        self.steps_within(frame, MAX_DEPTH, Viewer::Itself)
    }

    pub(super) fn has_own_step(&self, (frame, at): Moment) -> bool {
        let own = self.steps_within(frame, 0, Viewer::Itself);
        own.iter().any(|it| it.at == at)
    }

    pub(super) fn does(&self, (frame, at): Moment, is_wanted: impl Fn(Action) -> bool) -> bool {
        let mut events = self.pcfg.frames[frame].events_at(at).iter();
        events.any(|it| matches!(it.kind, EventKind::Operation { action, .. } if is_wanted(action)))
    }

    fn steps_within(&self, frame: FrameId, depth: u8, viewer: Viewer) -> Arc<[Step]> {
        let memo = || {
            self.index
                .steps
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(known) = memo().get(&(frame, depth, viewer)) {
            return Arc::clone(known);
        }
        let (pcfg, mut steps) = (self.pcfg, Steps::default());
        self.add_polls(frame, &mut steps);
        for &(id, access) in self.index.flags.get(&frame).into_iter().flatten() {
            self.add_flag(id, access, &mut steps);
        }
        let events = &pcfg.frames[frame].events;
        events
            .iter()
            .for_each(|it| self.add_event(frame, it, &mut steps));
        for event in events.iter().filter(|it| depth > 0 && is_reliable(it)) {
            for &callee in event.targets().iter().take(MAX_CALLEES) {
                for &step in &*self.steps_within(callee, depth - 1, Viewer::Caller) {
                    steps.add(Step {
                        at: event.at,
                        ..step
                    });
                }
            }
        }
        let seen = steps.0.into_iter().filter_map(|step| match viewer {
            Viewer::Itself => Some(step),
            Viewer::Caller => self.seen_by_caller(frame, step),
        });
        let steps: Arc<[_]> = seen.collect();
        memo().insert((frame, depth, viewer), Arc::clone(&steps));
        steps
    }

    fn add_event(&self, frame: FrameId, event: &Event, steps: &mut Steps) {
        let mut add = |token, role| steps.add(Step::new(event.at, token, role));
        match &event.kind {
            EventKind::Operation { action, objects } => {
                let role = match action {
                    Action::Receive(_) | Action::Drain(_) | Action::Wait(_) => Role::Waits,
                    _ if gives(*action) => Role::Gives,
                    _ => return,
                };
                objects.iter().for_each(|&it| add(Token::Signal(it), role));
            }
            EventKind::Spawn { threads } => {
                threads
                    .iter()
                    .for_each(|&it| add(Token::Start(it), Role::Gives));
            }
            // A pool is given time enough to end and a timed `get` throws, but a thread's timed
            // join is meant to give up.
            EventKind::Join {
                threads,
                all,
                waits,
            } => {
                let variables = &self.pcfg.summary(frame).variables;
                let joined = event
                    .operand
                    .and_then(|it| variables[it].declared.ty.head());
                let joins_thread = || joined.is_some_and(|it| self.pcfg.is_thread_type(it));
                if *all || *waits == Waits::Forever || !joins_thread() {
                    for &thread in threads {
                        let lane = self.pcfg.threads[thread].schedule.lane.map(Token::Lane);
                        let ends = lane.into_iter().chain([Token::End(thread)]);
                        ends.for_each(|it| add(it, Role::Waits));
                    }
                }
            }
            EventKind::Call { .. } => {}
        }
    }

    /// A callee's test tells its caller something if it loops on it or returns it.
    fn seen_by_caller(&self, callee: FrameId, step: Step) -> Option<Step> {
        if step.token == Token::UnseenLock {
            return (self.pcfg.summary(callee).statements.len() <= MAX_WRAPPER).then_some(step);
        }
        if !matches!(step.role, Role::Tests | Role::Claims) {
            return Some(step);
        }
        let body = self.pcfg.body(callee);
        let derived = Derived::from(body, step.at, None);
        let (is_tested, is_returned) = (
            derived.tests(body).next().is_some(),
            derived.is_returned(body),
        );
        let is_claim = step.role == Role::Claims;
        let role = if is_tested
            && !(is_claim && is_returned)
            && leads(body, step.at, step.at, |_| false)
        {
            Role::Waits
        } else if is_returned || is_tested && is_claim {
            step.role
        } else {
            is_tested.then_some(Role::Looks)?
        };
        let truth = step.truth.filter(|_| !is_tested && derived.is_plain());
        Some(Step {
            truth,
            role,
            ..step
        })
    }

    fn add_flag(&self, id: usize, access: Access, steps: &mut Steps) {
        let ((frame, at), datum) = (access.at, &self.pcfg.sharing.data[id]);
        let step = |role| Step::new(at, Token::Flag(id), role);
        let is_value = !datum.kind.is_collection();
        match access.mode {
            AccessMode::Read => steps.add(Step {
                truth: is_value.then_some(true),
                ..step(Role::Tests)
            }),
            AccessMode::Write => {
                let stored = stored_value(self.pcfg.body(frame), at).filter(|_| is_value);
                steps.add(Step {
                    truth: stored.and_then(Operand::truth),
                    ..step(Role::Gives)
                });
                // Large code passes on who won a locked test-and-set in ways that are not followed.
                if datum.kind == DatumKind::Field
                    && !self.is_small_program()
                    && matches!(stored, Some(Operand::Boolean(_)))
                    && self.own_gate(datum, access).is_some()
                {
                    steps.add(Step::new(at, Token::UnseenLock, Role::Waits));
                }
            }
            _ if self.does(access.at, |it| matches!(it, Action::Receive(_))) => {}
            AccessMode::Update | AccessMode::Take => {
                // One that runs a closure lets nobody past until that has ended.
                let mut events = self.pcfg.frames[frame].events_at(at).iter();
                if datum.kind == DatumKind::Atomic && events.any(|it| !it.targets().is_empty()) {
                    steps.add(step(Role::Waits));
                }
                steps.add(step(Role::Claims));
                steps.add(step(Role::Gives));
            }
        }
    }

    /// Calls that have no event, but that the table knows by name.
    fn add_polls(&self, frame: FrameId, steps: &mut Steps) {
        let (pcfg, body) = (self.pcfg, self.pcfg.body(frame));
        for statement in &pcfg.summary(frame).statements {
            let (Flow::Call(call), at) = (&statement.flow, statement.at) else {
                continue;
            };
            let method = body.instructions[at].op.method();
            if method.is_some_and(|it| pcfg.library.end_tests.contains(&it.1)) {
                steps.add(Step::new(at, Token::AnyEnd, Role::Tests));
            } else if call.expectation == Expectation::Suspect
                && pcfg.frames[frame].events_at(at).is_empty()
            {
                steps.add(Step::new(at, Token::UnseenLock, Role::Waits));
            }
        }
    }
}
