//! Whether what a gate needs can have happened, in a walk so far.

use super::code::{called_name, drops_values, op_at};
use super::counts::{ANY, Period};
use super::gates::{Need, Want};
use super::senders::{Sender, senders};
use super::survey::{Side, Survey};
use super::walk::{Mark, Walk};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use threadchart_ir::InstructionId;
use threadchart_pcfg::{Action, EventRef, Moment, ObjectId, ObjectKind, Pool, ThreadId, Waits};

/// Stages of a pipeline through which a full queue holds up the one before.
const MAX_STAGES: u32 = 3;
/// Library calls that move any number of messages.
const BULK: [&str; 3] = ["addAll", "drainTo", "recv_many"];

/// Why a need is not met.
#[derive(Clone, Default)]
pub(crate) struct Lack {
    /// What there can be, of a supply.
    pub available: u32,
    /// The operations that would help, which no thread gets to.
    pub unreached: Vec<EventRef>,
    /// The sends that hold up a thread which would help.
    pub held_up: Vec<EventRef>,
    /// Where the senders that are still alive were made.
    pub senders: Vec<Moment>,
    /// The pool that has no thread for the tasks which would help.
    pub full_pool: Option<Pool>,
    pub(super) awaited: Vec<Mark>,
}

pub(super) struct Judge<'j> {
    pub survey: &'j Survey<'j>,
    pub followed: &'j FixedBitSet,
    /// Where threads would get if no wait held them up.
    pub unhindered: &'j Walk<'j>,
    pub senders: RefCell<FxHashMap<ObjectId, Rc<Vec<Sender>>>>,
}

impl Judge<'_> {
    pub fn lack(&self, need: &Need, walk: &Walk) -> Option<Lack> {
        let (survey, pcfg, operation) = (self.survey, self.survey.pcfg, need.operation);
        let lack = match &need.want {
            &Want::Supply { side, amount } => {
                let mut each = survey
                    .objects_of(operation)
                    .iter()
                    .map(|&it| self.shortage(operation, (it, side), amount, walk));
                let first = each.next()??;
                each.try_fold(first, |mut all, it| {
                    all.awaited.extend(it?.awaited);
                    Some(all)
                })?
            }
            &Want::Disconnection(channel) => self.connection(channel, walk, Lack::default())?,
            Want::EndOfAny | Want::EndOfAll => {
                let threads = survey.joined_by(operation);
                let running: Vec<_> = threads
                    .iter()
                    .filter(|&&it| self.is_unfinished(it, walk) && !survey.starts_itself(it))
                    .map(|&it| Mark::End(it))
                    .collect();
                let is_lacking = running.len() == threads.len()
                    || !running.is_empty() && matches!(need.want, Want::EndOfAll);
                is_lacking.then(|| Lack {
                    awaited: running,
                    ..Lack::default()
                })?
            }
            Want::Room { pool, earlier } => {
                let running = earlier.iter().filter(|&&it| self.is_unfinished(it, walk));
                let instances = |&it: &ThreadId| {
                    Some(survey.most_instances(it, Period::Call))
                        .filter(|&it| it != ANY)
                        .unwrap_or(1)
                };
                let is_full =
                    running.clone().map(instances).fold(0, u32::saturating_add) >= pool.size;
                let awaited = running.map(|&it| Mark::End(it)).collect();
                return is_full.then(|| Lack {
                    awaited,
                    full_pool: Some(*pool),
                    ..Lack::default()
                });
            }
        };
        let of_threads = pcfg
            .threads_of(operation.frame)
            .map(|it| &pcfg.threads[it].interrupted_at);
        let of_objects = survey
            .objects_of(operation)
            .iter()
            .map(|&it| &pcfg.objects[it].interrupted_at);
        let mut interrupts = of_threads.chain(of_objects).flatten();
        (!interrupts.any(|&it| self.is_started(it) && self.can_happen(Mark::At(it), walk)))
            .then_some(lack)
    }

    fn is_started(&self, at: Moment) -> bool {
        self.survey.pcfg.threads_of(at.0).next().is_some()
    }

    /// A place that walks do not cover, such as a `catch`, is as near as the code just before it.
    fn can_happen(&self, mark: Mark, walk: &Walk) -> bool {
        match mark {
            _ if self.unhindered.has(mark) => walk.has(mark),
            Mark::At((frame, at)) => {
                let mut earlier = (0..at.raw())
                    .rev()
                    .map(|it| Mark::At((frame, InstructionId::from_raw(it))));
                earlier
                    .find(|&it| self.unhindered.has(it))
                    .is_none_or(|it| walk.has(it))
            }
            _ => true,
        }
    }

    /// One that never ends anyway is a server, and one that was not started is not waited for.
    fn is_unfinished(&self, thread: ThreadId, walk: &Walk) -> bool {
        let (pcfg, mut starts) = (self.survey.pcfg, self.survey.starts[thread].iter());
        !self.can_happen(Mark::End(thread), walk)
            && starts.any(|&it| walk.has(Mark::At(pcfg.moment(it))))
    }

    fn shortage(
        &self,
        wait: EventRef,
        (object, side): (ObjectId, Side),
        amount: u32,
        walk: &Walk,
    ) -> Option<Lack> {
        let lack = self.supply(wait, (object, side), walk, MAX_STAGES);
        let can_close = self.survey.pcfg.objects[object].kind == ObjectKind::Channel
            && drops_values(self.survey.pcfg, wait.frame)
            && !self
                .survey
                .pcfg
                .event(wait)
                .modifiers
                .contains(threadchart_pcfg::Modifiers::LASTING);
        match side {
            _ if lack.available >= amount => None,
            Side::Takes if can_close => self.connection(object, walk, lack),
            // With no receive to come, the receiver may be gone.
            Side::Gives if can_close && lack.awaited.is_empty() => None,
            _ => Some(lack),
        }
    }

    /// `None` if the channel can have lost its last sender. A send that is still to come has one.
    fn connection(&self, channel: ObjectId, walk: &Walk, mut lack: Lack) -> Option<Lack> {
        let (survey, pcfg) = (self.survey, self.survey.pcfg);
        let made = pcfg.objects[channel].made?;
        let known = Rc::clone(
            self.senders
                .borrow_mut()
                .entry(channel)
                .or_insert_with(|| Rc::new(senders(pcfg, self.followed, made))),
        );
        for sender in known.iter().filter(|it| !it.drops.is_empty()) {
            if walk.has(Mark::At(sender.made))
                && !sender.drops.iter().any(|&it| self.can_happen(it, walk))
            {
                lack.senders.push(sender.made);
                lack.awaited.extend(&sender.drops);
            }
        }
        for &send in survey
            .on(channel, Side::Gives)
            .iter()
            .filter(|&&it| survey.objects_of(it).len() == 1)
        {
            let mark = Mark::At(pcfg.moment(send));
            if self.unhindered.has(mark) && !walk.has(mark) && !lack.unreached.contains(&send) {
                lack.unreached.push(send);
                lack.awaited.push(mark);
            }
        }
        (!lack.awaited.is_empty()).then_some(lack)
    }

    fn supply(
        &self,
        wait: EventRef,
        (id, side): (ObjectId, Side),
        walk: &Walk,
        stages: u32,
    ) -> Lack {
        let (survey, pcfg, object) = (self.survey, self.survey.pcfg, &self.survey.pcfg.objects[id]);
        let (mut lack, mut parties, period) = (Lack::default(), Vec::new(), survey.period(id));
        lack.available = survey.initial_supply(id, side);
        for ender in self.enders(wait, id, side) {
            let (at, mark) = (pcfg.moment(ender), Mark::At(pcfg.moment(ender)));
            if !self.can_happen(mark, walk) {
                lack.unreached.push(ender);
                lack.awaited.push(mark);
                continue;
            }
            let mut more = 0_u32;
            if object.kind == ObjectKind::Barrier && survey.waits_at(at) {
                for thread in pcfg
                    .threads_of(ender.frame)
                    .filter(|it| !parties.contains(it))
                    .collect::<Vec<_>>()
                {
                    parties.push(thread);
                    let instances = match object.private_to.contains(&thread) {
                        true => 1,
                        false => survey.most_instances(thread, period),
                    };
                    more = more.saturating_add(
                        self.within_pool(thread, instances, period, walk, &mut lack),
                    );
                }
            } else {
                more = if object.kind == ObjectKind::Barrier {
                    ANY
                } else {
                    survey.most_given(ender, period)
                };
                if let Some(thread) = survey.only_thread(ender.frame) {
                    more = self.within_pool(thread, more, period, walk, &mut lack);
                }
                if side == Side::Gives && stages > 0 && !survey.is_bulk(ender) {
                    more = more.min(self.rounds_until_full(ender, walk, stages - 1, &mut lack));
                }
            }
            lack.available = lack.available.saturating_add(more);
        }
        lack
    }

    fn enders(&self, wait: EventRef, id: ObjectId, side: Side) -> Vec<EventRef> {
        let (survey, pcfg, object) = (self.survey, self.survey.pcfg, &self.survey.pcfg.objects[id]);
        let all = survey.on(id, side.other());
        let is_walked = |it: EventRef| self.unhindered.has(Mark::At(pcfg.moment(it)));
        let place = |it: EventRef| pcfg.location(pcfg.moment(it));
        // The copy of a `finally` that runs after an exception stands in for the one that is walked.
        let is_copy = |it: EventRef| {
            !is_walked(it)
                && all
                    .iter()
                    .take(64)
                    .any(|&other| is_walked(other) && place(other) == place(it))
        };
        let is_lost = |it: EventRef| {
            object.kind == ObjectKind::Condition && survey.is_sure_to_miss(wait, it, id)
        };
        let is_run = |it: EventRef| object.escapes || self.is_started(pcfg.moment(it));
        all.iter()
            .copied()
            .filter(|&it| is_run(it) && !is_copy(it) && !is_lost(it))
            .collect()
    }

    /// While none of its instances ends, only as many start as the pool has threads.
    fn within_pool(
        &self,
        thread: ThreadId,
        count: u32,
        period: Period,
        walk: &Walk,
        lack: &mut Lack,
    ) -> u32 {
        let instances = self.survey.most_instances(thread, period);
        match self.survey.pcfg.threads[thread].pool {
            Some(pool)
                if count != ANY && instances > pool.size && self.is_unfinished(thread, walk) =>
            {
                lack.full_pool = Some(pool);
                lack.awaited.push(Mark::End(thread));
                count.div_ceil(instances).saturating_mul(pool.size)
            }
            _ => count,
        }
    }

    /// How often a receive can run, if each round of its loop sends to a queue that nobody empties.
    fn rounds_until_full(
        &self,
        receive: EventRef,
        walk: &Walk,
        stages: u32,
        lack: &mut Lack,
    ) -> u32 {
        let (survey, pcfg, (frame, at)) = (
            self.survey,
            self.survey.pcfg,
            self.survey.pcfg.moment(receive),
        );
        let loops = survey.loops(frame);
        let Some(id) = loops
            .around(at)
            .filter(|&it| loops.loops[it].outer.is_none())
        else {
            return ANY;
        };
        for (send, event) in pcfg
            .events_of(frame)
            .filter(|it| loops.around(it.1.at) == Some(id))
        {
            if let Some((Action::Send(_), &[queue])) = survey.cx.action(send)
                && !survey.objects_of(receive).contains(&queue)
                && survey.blocks(send)
                && survey.is_in_every_round((frame, event.at))
                && survey.is_fully_seen(queue)
                && survey.is_single(queue)
            {
                let room = self.supply(send, (queue, Side::Gives), walk, stages);
                if room.available != ANY && !room.awaited.is_empty() {
                    lack.held_up.extend([send].into_iter().chain(room.held_up));
                    lack.unreached.extend(room.unreached);
                    lack.awaited.extend(room.awaited);
                    return room
                        .available
                        .saturating_add(survey.most_entries(frame, survey.period(queue)));
                }
            }
        }
        ANY
    }
}

impl Survey<'_> {
    /// The permits or the free places that it starts with.
    pub fn initial_supply(&self, object: ObjectId, side: Side) -> u32 {
        let has_some =
            side == Side::Gives || self.pcfg.objects[object].kind == ObjectKind::Semaphore;
        if has_some {
            self.size(object).unwrap_or(ANY)
        } else {
            0
        }
    }

    /// How many signals, messages or free places an operation can give in all.
    pub fn most_given(&self, at: EventRef, period: Period) -> u32 {
        if self.is_bulk(at) {
            ANY
        } else {
            self.most_runs(self.pcfg.moment(at), period)
        }
    }

    fn is_bulk(&self, at: EventRef) -> bool {
        let op = op_at(self.pcfg, self.pcfg.moment(at));
        match self.cx.action(at) {
            Some((Action::Drain(_), _)) => true,
            Some((Action::Signal(_), _)) => !op.arguments().is_empty(),
            Some((Action::Send(_) | Action::Receive(_), _))
                if self
                    .pcfg
                    .event(at)
                    .modifiers
                    .contains(threadchart_pcfg::Modifiers::MANY) =>
            {
                true
            }
            _ => BULK.contains(&called_name(op)),
        }
    }

    /// Whether an arrival at a barrier stays there, so that its thread counts once.
    pub fn waits_at(&self, (frame, at): Moment) -> bool {
        let mut events = self.pcfg.events_of(frame).filter(|it| it.1.at == at);
        events.any(|it| {
            matches!(
                self.cx.action(it.0),
                Some((Action::Wait(Waits::Forever), _))
            ) && self.blocks(it.0)
        })
    }

    /// Whether a notify is over before a wait that no test can skip.
    fn is_sure_to_miss(&self, wait: EventRef, notify: EventRef, object: ObjectId) -> bool {
        let (pcfg, object) = (self.pcfg, &self.pcfg.objects[object]);
        let is_straight = |frame| {
            let mut blocks = pcfg.body(frame).blocks.iter();
            !blocks.any(|it| matches!(it.terminator, threadchart_ir::Terminator::Branch { .. }))
        };
        let Some((waiter, notifier)) = self
            .only_thread(wait.frame)
            .zip(self.only_thread(notify.frame))
        else {
            return false;
        };
        is_straight(wait.frame)
            && pcfg
                .callers_of(wait.frame)
                .iter()
                .all(|it| is_straight(it.frame))
            && pcfg.precedes(
                (notifier, pcfg.moment(notify)),
                (waiter, pcfg.moment(wait)),
                object,
            )
    }
}
