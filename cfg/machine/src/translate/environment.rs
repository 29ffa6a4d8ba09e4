//! Stands in for the code that uses a chart's objects and is not in the chart.

use super::cast::{Member, Use};
use super::runner::Runner;
use super::step::{Operation, Outcome, Step};
use super::track::Track;
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use std::collections::BTreeSet;
use std::sync::OnceLock;
use threadchart_pcfg::{
    EventKind, LockMode, ObjectId, ObjectKind, Origin, Pcfg, ThreadId, ThreadSetId, Wakes,
};

pub(super) struct Environment<'a> {
    pcfg: &'a Pcfg,
    users: OnceLock<FxHashMap<ObjectId, BTreeSet<(Use, ThreadSetId)>>>,
}

/// What a program has, and its chart has not.
#[derive(Default)]
pub(super) struct Missing {
    /// Sorted.
    pub threads: Vec<ThreadId>,
    /// Some calls of the chart's own threads.
    pub calls: bool,
    /// Which caller a callee returns to.
    pub returns: bool,
    /// What recursive calls do.
    pub recursion: bool,
}

impl Missing {
    /// Whether all of the program's code is there.
    pub fn is_nothing(&self) -> bool {
        self.threads.is_empty() && !self.calls
    }
}

impl<'a> Environment<'a> {
    pub fn new(pcfg: &'a Pcfg) -> Self {
        let users = OnceLock::new();
        Self { pcfg, users }
    }

    /// `None` if the members need no one else.
    pub fn member(&self, members: &[Member], missing: &Missing) -> Option<Member> {
        let used = members.iter().flat_map(|member| member.uses.keys());
        let used: BTreeSet<_> = used.copied().collect();
        let mut runs_outside = FxHashMap::default();
        let mut wanted = BTreeSet::new();
        for (id, own) in used {
            let object = &self.pcfg.objects[id];
            let is_open = object.escapes || object.origin == Origin::Declared;
            let mut is_outside = |set: ThreadSetId| {
                let mut threads = missing.threads.iter();
                let runs = || threads.any(|&it| self.pcfg.thread_sets[set].contains(it));
                // The calls that were stepped over can be those of any thread.
                missing.calls || *runs_outside.entry(set).or_insert_with(runs)
            };
            let is_whole = missing.is_nothing();
            for &other in counterparts(own, object.kind) {
                let mut users = (!is_whole).then(|| self.users(id)).into_iter().flatten();
                // Unseen code that reads holds others up no more than unseen code that writes.
                let is_assumed = is_open && other != Use::Lock(LockMode::Shared);
                if is_assumed || users.any(|&(kind, set)| kind == other && is_outside(set)) {
                    wanted.insert((id, other));
                }
            }
        }
        let steps = wanted.into_iter().flat_map(|(id, kind)| {
            let operations = operations(kind, self.pcfg.objects[id].kind).into_iter();
            operations.map(move |operation| Step::Operation(operation, smallvec![id]))
        });
        let steps: Vec<_> = steps.collect();
        (!steps.is_empty())
            .then(|| Member::new(Runner::of_environment(), Track::of_environment(steps)))
    }

    fn users(&self, object: ObjectId) -> impl Iterator<Item = &(Use, ThreadSetId)> {
        let users = self.users.get_or_init(|| {
            let mut users: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
            for frame in self.pcfg.frames.iter().filter(|it| it.synchronises) {
                for event in &frame.events {
                    if let EventKind::Operation { action, objects } = &event.kind
                        && let Some(kind) = Use::of_action(*action)
                    {
                        for &object in objects {
                            let own = users.entry(object).or_default();
                            own.insert((kind, frame.threads));
                        }
                    }
                }
            }
            users
        });
        users.get(&object).into_iter().flatten()
    }
}

/// The uses by others that can hold up a use, or let it go on.
fn counterparts(own: Use, kind: ObjectKind) -> &'static [Use] {
    match (own, kind) {
        (Use::Lock(LockMode::Shared), _) => &[Use::Lock(LockMode::Exclusive)],
        (Use::Lock(LockMode::Exclusive), _) => {
            &[Use::Lock(LockMode::Exclusive), Use::Lock(LockMode::Shared)]
        }
        (Use::Send, _) => &[Use::Receive],
        (Use::Receive, _) => &[Use::Send],
        (Use::Wait, ObjectKind::Semaphore) => &[Use::Signal, Use::Wait],
        (Use::Wait, _) => &[Use::Signal],
        (Use::Signal, _) => &[],
    }
}

fn operations(kind: Use, object: ObjectKind) -> Vec<Operation> {
    let outcome = Outcome::Done;
    let signal = |wakes| Operation::Signal {
        wakes,
        stays: false,
    };
    match kind {
        Use::Lock(mode) => vec![Operation::Acquire(mode, outcome), Operation::Release(mode)],
        Use::Send => vec![Operation::Send {
            outcome,
            hurried: true,
        }],
        Use::Receive => vec![Operation::Receive(outcome)],
        Use::Signal if object == ObjectKind::Flag => vec![signal(Wakes::All)],
        Use::Signal => vec![signal(Wakes::One)],
        Use::Wait => vec![Operation::Wait(outcome)],
    }
}
