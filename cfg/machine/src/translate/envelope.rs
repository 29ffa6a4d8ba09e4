//! Decides how much of a program can be charted so that the chart has every run of the program.
//!
//! An object that the chart cannot follow exactly is left out: its operations then never wait and
//! can end in any way, which loses no run.

use super::trace::keeps_order;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::{Flags, FunctionKind, Op, Terminator};
use threadchart_pcfg::{
    Action, DatumKind, Event, EventKind, FrameId, GapKind, Modifiers, ObjectId, ObjectKind, Origin,
    Pcfg, ProgramId, ThreadId, ThreadKind, Waits,
};

/// Methods of a queue that move several messages, or move one at the wrong end.
const IRREGULAR: [&str; 14] = [
    "addAll",
    "drainTo",
    "exchange",
    "force_push",
    "addFirst",
    "offerFirst",
    "putFirst",
    "pollLast",
    "removeLast",
    "takeLast",
    "changed",
    "has_changed",
    "wait_for",
    "send_replace",
];

/// Why a chart may lack runs that the program has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    Gap,
    UnseenCallers,
    Priorities,
    ManyInstances,
    Cancellation,
    Cleanup,
    Recursion,
    TooLarge,
    TooManyStates,
    ManyObjects,
    Escapes,
    UnknownCount,
    UnmodelledUse,
    Confusable,
}

impl Doubt {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Gap => "the analysis of its program has a gap",
            Self::UnseenCallers => {
                "unseen code can run its program's code on any number of threads"
            }
            Self::Priorities => {
                "its program has priorities and interrupts, which the chart does not follow"
            }
            Self::ManyInstances => "a thread can have more instances than the chart has regions",
            Self::Cancellation => "its program has futures, which can be cancelled at any wait",
            Self::Cleanup => "the chart cannot follow the cleanup after an exception or a panic",
            Self::Recursion => "its program synchronises in recursive calls",
            Self::TooLarge => "its program is too large for one chart",
            Self::TooManyStates => "its program has more states than a proof may visit",
            Self::ManyObjects => "its object stands for several",
            Self::Escapes => "unseen code can reach its object",
            Self::UnknownCount => "its object's count is not a constant",
            Self::UnmodelledUse => "its object is used in a way that the chart does not follow",
            Self::Confusable => {
                "an operation on its object can also be on one that the chart cannot follow"
            }
        }
    }
}

/// What of one program a chart can over-approximate.
#[derive(Clone, Debug)]
pub struct Envelope {
    pub program: ProgramId,
    pub(super) threads: Vec<ThreadId>,
    /// Each object that it synchronises on, with why it is left out, if it is.
    pub objects: BTreeMap<ObjectId, Option<Doubt>>,
    /// The objects that can stand in one operation.
    kin: Vec<Vec<ObjectId>>,
    pub(super) has_data: bool,
    /// The source raises a panic somewhere but in its `main`, so a lock can be poisoned.
    pub(super) has_panics: bool,
}

impl Envelope {
    pub fn of(pcfg: &Pcfg, program: ProgramId) -> Result<Self, Doubt> {
        let threads = pcfg
            .threads
            .iter_enumerated()
            .filter(|it| it.1.programs.contains(&program));
        let threads: Vec<_> = threads.map(|it| it.0).collect();
        for thread in threads.iter().map(|&it| &pcfg.threads[it]) {
            match thread.kind {
                ThreadKind::Caller | ThreadKind::Callback => return Err(Doubt::UnseenCallers),
                _ if thread.schedule.placement.is_some() => return Err(Doubt::Priorities),
                _ if thread.schedule.is_parallel => return Err(Doubt::ManyInstances),
                _ => {}
            }
        }
        let frames = frames_of(pcfg, &threads);
        check_code(pcfg, &frames)?;
        let mut envelope = Self {
            program,
            objects: BTreeMap::new(),
            kin: Vec::new(),
            has_data: true,
            has_panics: frames.iter().any(|&frame| {
                let is_main = pcfg
                    .threads_entering(frame)
                    .any(|it| pcfg.threads[it].kind == ThreadKind::Main);
                !is_main
                    && pcfg
                        .body(frame)
                        .blocks
                        .iter()
                        .any(|it| matches!(it.terminator, Terminator::Throw(_)))
            }),
            threads,
        };
        envelope.judge_objects(pcfg, &frames)?;
        envelope.spread_doubts();
        Ok(envelope)
    }

    pub fn shows(&self, object: ObjectId) -> bool {
        self.objects.get(&object) == Some(&None)
    }

    /// A coarser one, with fewer states: it has no data, and only these objects and their kin.
    pub fn narrowed(&self, wanted: &[ObjectId]) -> Self {
        let mut kept: BTreeSet<_> = wanted.iter().copied().collect();
        while let Some(kin) = self.kin.iter().find(|kin| {
            kin.iter().any(|it| kept.contains(it)) && !kin.iter().all(|it| kept.contains(it))
        }) {
            kept.extend(kin);
        }
        let mut narrowed = self.clone();
        narrowed.objects.retain(|it, _| kept.contains(it));
        narrowed.has_data = false;
        narrowed
    }

    fn judge_objects(&mut self, pcfg: &Pcfg, frames: &BTreeSet<FrameId>) -> Result<(), Doubt> {
        let (mut takers, mut releasers) = (BTreeSet::new(), BTreeSet::new());
        for &frame in frames {
            for event in &pcfg.frames[frame].events {
                let EventKind::Operation { action, objects } = &event.kind else {
                    continue;
                };
                for &object in objects
                    .iter()
                    .filter(|&&it| pcfg.objects[it].kind.synchronises())
                {
                    let known = self
                        .objects
                        .entry(object)
                        .or_insert_with(|| of_object(pcfg, object));
                    *known = known.or(of_use(pcfg, frame, event, object)?);
                    let users = pcfg
                        .threads_of(frame)
                        .filter(|it| self.threads.contains(it))
                        .map(|it| (object, it));
                    match action {
                        Action::Acquire(..) => takers.extend(users),
                        Action::Release(_) => releasers.extend(users),
                        _ => {}
                    }
                }
                self.kin
                    .extend((objects.len() > 1).then(|| objects.to_vec()));
            }
        }
        // In the chart only its holder frees a lock.
        for &(lock, _) in releasers.difference(&takers) {
            self.objects.insert(lock, Some(Doubt::UnmodelledUse));
        }
        self.kin.sort_unstable();
        self.kin.dedup();
        Ok(())
    }

    fn spread_doubts(&mut self) {
        while let Some(kin) = self.kin.iter().find(|kin| {
            kin.iter().any(|&it| self.shows(it)) && !kin.iter().all(|&it| self.shows(it))
        }) {
            for &object in kin {
                self.objects
                    .entry(object)
                    .or_default()
                    .get_or_insert(Doubt::Confusable);
            }
        }
    }
}

fn frames_of(pcfg: &Pcfg, threads: &[ThreadId]) -> BTreeSet<FrameId> {
    let mut frames = BTreeSet::new();
    let mut pending: Vec<_> = threads
        .iter()
        .flat_map(|&it| &pcfg.threads[it].entries)
        .copied()
        .collect();
    while let Some(frame) = pending.pop() {
        if frames.insert(frame) {
            pending.extend(pcfg.frames[frame].events.iter().flat_map(Event::targets));
        }
    }
    frames
}

fn check_code(pcfg: &Pcfg, frames: &BTreeSet<FrameId>) -> Result<(), Doubt> {
    let functions: BTreeSet<_> = frames.iter().map(|&it| pcfg.frames[it].function).collect();
    let is_inside = |at| {
        pcfg.function_at(at)
            .is_none_or(|it| functions.contains(&it))
    };
    if pcfg
        .gaps
        .iter()
        .any(|it| it.kind == GapKind::Bound || is_inside(it.location))
    {
        return Err(Doubt::Gap);
    }
    for frame in frames.iter().map(|&it| &pcfg.frames[it]) {
        let function = pcfg.workspace.function(frame.function);
        if function.flags.contains(Flags::ASYNC) || function.kind == FunctionKind::AsyncBlock {
            return Err(Doubt::Cancellation);
        }
        // A panic runs destructors and can be caught, on paths that no flow graph has.
        let unwinds = |event: &Event| match &function.body.instructions[event.at].op {
            Op::Drop { .. } => event
                .targets()
                .iter()
                .any(|&it| pcfg.frames[it].synchronises),
            Op::Call {
                callee: threadchart_ir::Callee::Named(path),
                ..
            } => path.name == "catch_unwind",
            _ => false,
        };
        if frame.events.iter().any(unwinds) {
            return Err(Doubt::Cleanup);
        }
    }
    Ok(())
}

fn of_object(pcfg: &Pcfg, id: ObjectId) -> Option<Doubt> {
    let object = &pcfg.objects[id];
    match object.kind {
        _ if object.escapes || matches!(object.origin, Origin::Declared | Origin::StandIn) => {
            Some(Doubt::Escapes)
        }
        _ if object.origin != Origin::Once => Some(Doubt::ManyObjects),
        ObjectKind::Semaphore | ObjectKind::Latch | ObjectKind::Barrier
            if object.size.is_none() =>
        {
            Some(Doubt::UnknownCount)
        }
        // A phaser's parties can change, and a future can be completed in many ways.
        ObjectKind::Barrier if !object.type_name.contains("Barrier") => Some(Doubt::UnmodelledUse),
        ObjectKind::Flag => Some(Doubt::UnmodelledUse),
        ObjectKind::Channel => {
            (!keeps_order(object) || changes_otherwise(pcfg, id)).then_some(Doubt::UnmodelledUse)
        }
        _ => None,
    }
}

/// Whether a queue starts with messages, or gains or loses any but by a send or a receive.
fn changes_otherwise(pcfg: &Pcfg, id: ObjectId) -> bool {
    let channel = &pcfg.objects[id];
    let is_filled = |(frame, at): threadchart_pcfg::Moment| matches!(&pcfg.body(frame).instructions[at].op, Op::New { arguments, .. } if arguments.len() > usize::from(channel.size.is_some()));
    let data = pcfg.sharing.data.iter();
    let data = data
        .filter(|it| it.kind == DatumKind::ConcurrentCollection && it.object.made == channel.made);
    let mut stores = data.flat_map(|it| &it.accesses).filter(|it| it.stores());
    let passes = |event: &Event| {
        matches!(
            event.kind,
            EventKind::Operation {
                action: Action::Send(_) | Action::Receive(_),
                ..
            }
        )
    };
    channel.made.is_none_or(is_filled)
        || stores.any(|it| !pcfg.frames[it.at.0].events_at(it.at.1).iter().any(passes))
}

/// The error is a doubt about the whole program.
fn of_use(
    pcfg: &Pcfg,
    frame: FrameId,
    event: &Event,
    object: ObjectId,
) -> Result<Option<Doubt>, Doubt> {
    let EventKind::Operation { action, .. } = event.kind else {
        return Ok(None);
    };
    let op = &pcfg.body(frame).instructions[event.at].op;
    let arguments = match op {
        Op::Call { arguments, .. } => arguments.len(),
        _ => 0,
    };
    let is_irregular = match (pcfg.objects[object].kind, action) {
        (ObjectKind::Condition, Action::Wait(_)) => {
            let suspends = |it: &Event| matches!(&it.kind, EventKind::Operation { action: Action::Suspend, objects } if !objects.is_empty());
            pcfg.frames[frame]
                .events_at(event.at)
                .iter()
                .any(suspends)
                .then_some(false)
                .ok_or(Doubt::Gap)?
        }
        // One more argument is a number of permits.
        (ObjectKind::Semaphore, Action::Wait(Waits::Timed)) => arguments != 2,
        (ObjectKind::Semaphore, _) => arguments > 0,
        (ObjectKind::Lock, Action::Acquire(_, Waits::Forever)) => {
            event.modifiers.contains(Modifiers::MAYBE)
        }
        (ObjectKind::Channel, _) => op
            .method()
            .is_some_and(|it| IRREGULAR.contains(&it.1.as_str())),
        _ => false,
    };
    Ok(is_irregular.then_some(Doubt::UnmodelledUse))
}
