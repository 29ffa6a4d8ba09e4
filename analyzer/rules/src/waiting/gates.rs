//! What must happen before a thread can get past each wait.

use super::code::op_at;
use super::survey::{Side, Survey};
use super::walk::Gate;
use std::collections::BTreeMap;
use threadchart_pcfg::{
    Action, EventKind, EventRef, Modifiers, ObjectId, ObjectKind, Origin, Pool, Runs, ThreadId,
    handle_test,
};

/// Pools with more starts than this are not looked at.
const MAX_TASKS: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Need {
    /// The wait; for a task that has no thread yet, its submission.
    pub operation: EventRef,
    pub want: Want,
    /// The join that this need holds up.
    pub join: Option<EventRef>,
}

#[derive(Clone, Debug)]
pub(crate) enum Want {
    /// So many signals, messages or free places in all, from any one of the operation's objects.
    Supply {
        side: Side,
        amount: u32,
    },
    /// That the channel has no sender left.
    Disconnection(ObjectId),
    EndOfAny,
    EndOfAll,
    /// A thread of the pool, which the earlier tasks may all have.
    Room {
        pool: Pool,
        earlier: Vec<ThreadId>,
    },
}

pub(super) type Gates = BTreeMap<Gate, Vec<Need>>;

impl Survey<'_> {
    pub fn gates(&self) -> Gates {
        let mut gates = Gates::new();
        let mut add = |gate, operation, want, join| {
            gates.entry(gate).or_default().push(Need {
                operation,
                want,
                join,
            })
        };
        for (&(object, side), operations) in &self.operations {
            let is_seen = self.is_fully_seen(object);
            let amount = self.least_supply(object, side).filter(|_| is_seen);
            for &at in operations
                .iter()
                .filter(|&&it| self.objects_of(it)[0] == object)
            {
                let others = &self.objects_of(at)[1..];
                let is_made = matches!(
                    self.pcfg.objects[object].origin,
                    Origin::Once | Origin::Repeated
                );
                let can_close = side == Side::Takes
                    && self.pcfg.objects[object].kind == ObjectKind::Channel
                    && is_made
                    && others.is_empty();
                if amount.is_none() && !can_close || !self.blocks(at) {
                    continue;
                }
                if let Some(gate) = can_close.then(|| self.disconnection_gate(at)).flatten() {
                    add(gate, at, Want::Disconnection(object), None);
                }
                let amount = others.iter().fold(amount, |least, &it| {
                    least.min(
                        self.least_supply(it, side)
                            .filter(|_| self.is_fully_seen(it)),
                    )
                });
                if let Some(amount) = amount.filter(|_| self.always_waits(at)) {
                    add(
                        Gate::After(self.pcfg.moment(at)),
                        at,
                        Want::Supply { side, amount },
                        None,
                    );
                }
            }
            let is_used_up = matches!(
                self.pcfg.objects[object].kind,
                ObjectKind::Channel | ObjectKind::Semaphore
            );
            if amount.is_some() && is_used_up && self.is_single(object) {
                for toll in self.tolls(object, side) {
                    add(
                        toll.gate,
                        toll.operation,
                        Want::Supply {
                            side,
                            amount: toll.amount,
                        },
                        toll.join,
                    );
                }
            }
        }
        for &join in self.joins.iter().filter(|&&it| self.blocks(it)) {
            let all = matches!(
                self.pcfg.event(join).kind,
                EventKind::Join { all: true, .. }
            );
            add(
                Gate::After(self.pcfg.moment(join)),
                join,
                if all { Want::EndOfAll } else { Want::EndOfAny },
                None,
            );
            if let Some(gate) = self.skip_for_want_of_handle(join) {
                add(gate, join, Want::EndOfAny, None);
            }
            if let Some(gate) = self.loop_joining_all(join) {
                add(gate, join, Want::EndOfAll, None);
            }
        }
        for (thread, pool, earlier) in self.queued_tasks() {
            if let Some(&start) = self.starts[thread].first() {
                add(
                    Gate::Start(thread),
                    start,
                    Want::Room { pool, earlier },
                    None,
                );
            }
        }
        gates
    }

    /// The end of the loop or `for_each` that makes this join for every handle.
    pub fn loop_joining_all(&self, join: EventRef) -> Option<Gate> {
        let (pcfg, at) = (self.pcfg, self.pcfg.moment(join));
        if self.joined_by(join).is_empty() || !self.blocks(join) {
            return None;
        }
        if let Some(id) = self.loops(at.0).around(at.1) {
            let exit = self.counted(at.0, id)?.exit;
            // A handle in an `Option` is joined unless it is gone already.
            let is_sure = self.is_in_every_round(at)
                || pcfg
                    .events_of(at.0)
                    .all(|it| it.0 == join || it.1.targets().is_empty());
            return (is_sure && self.exits_of(at.0, id) == [exit])
                .then_some(Gate::Edge(at.0, exit.0, exit.1));
        }
        match *pcfg.callers_of(at.0) {
            [call]
                if matches!(
                    pcfg.event(call).kind,
                    EventKind::Call {
                        runs: Runs::Repeatedly,
                        ..
                    }
                ) =>
            {
                Some(Gate::After(pcfg.moment(call)))
            }
            _ => None,
        }
    }

    /// `if let Some(handle)` skips a join only when there is no thread to wait for.
    fn skip_for_want_of_handle(&self, join: EventRef) -> Option<Gate> {
        let (frame, at) = self.pcfg.moment(join);
        let (test, skip) = handle_test(self.pcfg.body(frame), self.loops(frame).block_of(at), at)?;
        Some(Gate::Edge(frame, test, skip))
    }

    /// What one operation needs; `None` if it may need nothing.
    fn least_supply(&self, object: ObjectId, side: Side) -> Option<u32> {
        match (self.pcfg.objects[object].kind, side) {
            (ObjectKind::Latch | ObjectKind::Barrier, Side::Takes) => {
                // A latch of unknown count that nothing counts down is taken to be above zero.
                let is_ignored = self.on(object, Side::Gives).is_empty()
                    && self.pcfg.objects[object]
                        .made
                        .is_some_and(|it| !op_at(self.pcfg, it).arguments().is_empty());
                self.size(object).or(is_ignored.then_some(1))
            }
            (ObjectKind::Channel, Side::Gives) | (ObjectKind::Semaphore, Side::Takes) => {
                self.size(object).map(|_| 1)
            }
            (_, Side::Takes) => Some(1),
            (_, Side::Gives) => None,
        }
    }

    /// `iter()` does not wait yet, and a wait that tests its own condition may not wait at all.
    fn always_waits(&self, wait: EventRef) -> bool {
        let (frame, at) = self.pcfg.moment(wait);
        let tests = self.pcfg.frames[frame].events_at(at).iter().any(|it| {
            matches!(
                it.kind,
                EventKind::Call {
                    runs: Runs::Repeatedly,
                    ..
                }
            )
        });
        let has_notifier = || {
            self.objects_of(wait)
                .iter()
                .any(|&it| !self.on(it, Side::Gives).is_empty())
        };
        let is_permit = self.pcfg.event(wait).modifiers.contains(Modifiers::GUARD);
        let has_permits = || {
            self.objects_of(wait)
                .iter()
                .any(|&it| self.size(it) != Some(0))
        };
        !(matches!(self.cx.action(wait), Some((Action::Drain(_), _)))
            || tests && has_notifier()
            || is_permit && has_permits())
    }

    /// Each task of a fixed pool, with those that are sure to be ahead of it.
    fn queued_tasks(&self) -> Vec<(ThreadId, Pool, Vec<ThreadId>)> {
        let threads = self.pcfg.threads.iter_enumerated();
        let mut tasks: Vec<_> = threads
            .filter_map(|(id, it)| Some((id, it.pool?)))
            .collect();
        tasks.sort_by_key(|it| it.1.made);
        let pools = tasks
            .chunk_by(|a, b| a.1 == b.1)
            .filter(|it| it.len() <= MAX_TASKS);
        let queued = pools.flat_map(|tasks| {
            tasks.iter().map(move |&(task, pool)| {
                let others = tasks.iter().map(|it| it.0);
                (
                    task,
                    pool,
                    others
                        .filter(|&it| self.is_ahead(it, task))
                        .collect::<Vec<_>>(),
                )
            })
        });
        queued.filter(|it| !it.2.is_empty()).collect()
    }

    fn is_ahead(&self, first: ThreadId, second: ThreadId) -> bool {
        let threads = &self.pcfg.threads;
        let comes_before = |first: ThreadId, second: ThreadId| {
            let ((parent, at), (other, _)) = threads[first].parent.zip(threads[second].parent)?;
            let order = threads[parent].order.as_ref().filter(|_| parent == other)?;
            let bit = order.family.iter().position(|&it| it == second)?;
            Some(order.timings.get(&at)?.unstarted >> bit & 1 == 1)
        };
        // A task that comes with a delay, or follows a stage, may be queued later.
        let is_queued_at_once = || {
            self.starts[first].iter().all(|&start| {
                let (at, op) = (
                    self.pcfg.moment(start),
                    op_at(self.pcfg, self.pcfg.moment(start)),
                );
                let is_static = op.receiver().is_none()
                    || self.pcfg.calls_at(at).all(|it| it.receiver.is_none());
                op.arguments().len() == 1 || is_static
            })
        };
        let is_parent = threads[second].parent.is_some_and(|it| it.0 == first);
        is_parent
            || comes_before(first, second) == Some(true)
                && comes_before(second, first) == Some(false)
                && is_queued_at_once()
    }
}
