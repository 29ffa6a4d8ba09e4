//! Finds the lock pairs in which one critical section writes what the other touches.

use crate::survey::Survey;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_ir::{BlockId, Body, Callee, Flags, InstructionId, LocalId, Op};
use threadchart_pcfg::{
    Action, EdgeKind, Event, EventKind, Frame, FrameId, LockMode, ObjectId, Pcfg, Point, Site,
};

/// The instructions and events looked at for one section in one frame.
const STEPS: usize = 4_000;
/// The frames of one section that are looked at.
const FRAMES: usize = 32;

pub struct Conflicts(FxHashMap<Site, Footprint>);

/// What a section does with shared data.
#[derive(Default)]
struct Footprint {
    touched: FxHashSet<ObjectId>,
    written: FxHashSet<ObjectId>,
    /// It changes the value that the lock holds, which every section of that lock touches.
    writes_through_guard: bool,
}

impl Conflicts {
    pub fn new(survey: &Survey) -> Self {
        let mut locks: FxHashMap<Site, FxHashSet<ObjectId>> = FxHashMap::default();
        let bundles = survey.pcfg.edge_bundles().iter();
        let selected = bundles.filter(|it| survey.request.selection.has_edge(it));
        for bundle in selected.filter(|it| it.kind == EdgeKind::Lock) {
            for &site in bundle.from.iter().chain(&*bundle.to) {
                locks.entry(site).or_default().extend(&bundle.objects);
            }
        }
        let sections: Vec<_> = locks.into_iter().collect();
        let footprints = sections
            .par_iter()
            .map(|(site, locks)| (*site, footprint(survey, *site, locks)));
        Self(footprints.collect())
    }

    pub fn has(&self, from: Site, to: Site) -> bool {
        let writes_into = |writer: &Footprint, other: &Footprint| {
            writer.writes_through_guard || !writer.written.is_disjoint(&other.touched)
        };
        let sections = self.0.get(&from).zip(self.0.get(&to));
        sections.is_some_and(|(a, b)| writes_into(a, b) || writes_into(b, a))
    }
}

fn footprint(survey: &Survey, site: Site, locks: &FxHashSet<ObjectId>) -> Footprint {
    let mut walk = Walk {
        pcfg: survey.pcfg,
        locks,
        footprint: Footprint::default(),
        entered: FxHashSet::default(),
        steps: 0,
    };
    let Point::Instruction(opening) = site.point else {
        return walk.footprint;
    };
    let frames = survey.pcfg.frames_of(site.function);
    for &frame in frames.iter().take(FRAMES) {
        walk.steps = 0;
        let mut pending = vec![(frame, opening)];
        while let Some((frame, after)) = pending.pop().filter(|_| walk.steps < STEPS) {
            // A function that never releases leaves the section open for its callers.
            if !walk.section(frame, after) {
                pending.extend(
                    survey
                        .callers()
                        .of(frame)
                        .iter()
                        .map(|call| (call.caller, call.at)),
                );
            }
        }
    }
    let shared = |event: &Event| {
        matches!(
            event.kind,
            EventKind::Operation {
                action: Action::Acquire(LockMode::Shared, _),
                ..
            }
        )
    };
    if frames
        .iter()
        .any(|&it| survey.pcfg.frames[it].events_at(opening).iter().any(shared))
    {
        walk.footprint.writes_through_guard = false;
    }
    walk.footprint
}

struct Walk<'a> {
    pcfg: &'a Pcfg,
    locks: &'a FxHashSet<ObjectId>,
    footprint: Footprint,
    /// The callees whose accesses are in the footprint.
    entered: FxHashSet<FrameId>,
    steps: usize,
}

impl Walk<'_> {
    /// Follows every path from an instruction to a release, and says whether it met any.
    fn section(&mut self, id: FrameId, opening: InstructionId) -> bool {
        let frame = &self.pcfg.frames[id];
        let body = &self.pcfg.workspace.function(frame.function).body;
        let holds = |block: &threadchart_ir::Block| block.instructions.contains(&opening.raw());
        self.steps += 1;
        let Some(first) = body.blocks.position(holds) else {
            return true;
        };
        let mut inside = Vec::new();
        let mut released = false;
        let mut visited: FxHashSet<BlockId> = FxHashSet::default();
        let mut pending = vec![(first, opening.raw() + 1)];
        'blocks: while let Some((block, start)) = pending.pop() {
            let block = &body.blocks[block];
            let mut next = block.unwind.into_iter().collect::<Vec<_>>();
            let rest = (start..block.instructions.end).map(InstructionId::from_raw);
            let end = rest
                .clone()
                .position(|at| frame.events_at(at).iter().any(|it| self.releases(it)));
            released |= end.is_some();
            if end.is_none() {
                next.extend(block.successors());
            } else if end == Some(0) {
                continue;
            }
            for at in rest.take(end.unwrap_or(usize::MAX)) {
                self.steps += 1;
                if self.steps > STEPS {
                    break 'blocks;
                }
                inside.push(at);
            }
            let next = next.into_iter().filter(|&it| visited.insert(it));
            pending.extend(next.map(|it| (it, body.blocks[it].instructions.start)));
        }
        inside.sort_unstable();
        for &at in &inside {
            self.record(frame.events_at(at));
        }
        self.footprint.writes_through_guard |=
            self.writes_through_guard(frame, body, opening, &inside);
        released
    }

    /// Whether the event releases the lock, itself or by calling a function that only does that.
    fn releases(&self, event: &Event) -> bool {
        let on_lock = |event: &Event| match &event.kind {
            EventKind::Operation { action, objects }
                if objects.iter().any(|it| self.locks.contains(it)) =>
            {
                Some(*action)
            }
            _ => None,
        };
        let is_release = |action| matches!(action, Some(Action::Release(_)));
        match &event.kind {
            EventKind::Call { targets, .. } => targets.iter().any(|&target| {
                let target = &self.pcfg.frames[target];
                target.synchronises && is_release(target.events.iter().find_map(on_lock))
            }),
            _ => is_release(on_lock(event)),
        }
    }

    /// Adds the accesses of the events, and of all that they call, nearest first.
    fn record(&mut self, events: &[Event]) {
        let mut pending = std::collections::VecDeque::from([events]);
        while let Some(events) = pending.pop_front() {
            for event in events {
                self.steps += 1;
                match &event.kind {
                    EventKind::Call { targets, .. } if self.steps < STEPS => {
                        let fresh = targets.iter().filter(|&&it| self.entered.insert(it));
                        pending.extend(fresh.map(|&it| self.pcfg.frames[it].events.as_slice()));
                    }
                    EventKind::Operation {
                        action: action @ (Action::Read | Action::Write),
                        objects,
                    } => {
                        self.footprint.touched.extend(objects);
                        if *action == Action::Write {
                            self.footprint.written.extend(objects);
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    /// Whether the section assigns through the result of `opening`, borrows it mutably, or calls a
    /// method on it that changes it or is called only for its effect.
    fn writes_through_guard(
        &self,
        frame: &Frame,
        body: &Body,
        opening: InstructionId,
        inside: &[InstructionId],
    ) -> bool {
        let acquired = body.instructions[opening].op.dest();
        let mut guarded: FxHashSet<LocalId> = acquired.into_iter().collect();
        let mut writes = false;
        // A library method whose result nothing reads was called for its effect.
        let mut unread = FxHashSet::default();
        for &at in inside {
            let op = &body.instructions[at].op;
            let (source, changes) = match op {
                Op::Write { place, .. } => (place.base(), true),
                Op::Borrow { place, mutable, .. } => (place.base(), *mutable),
                Op::Read { place, .. } => (place.base(), false),
                Op::Assign { value, .. } | Op::Await { future: value, .. } => {
                    (value.local(), false)
                }
                Op::Unwrap { value, .. } => (Some(*value), false),
                Op::Call {
                    callee: Callee::Method { receiver, .. },
                    ..
                } => (
                    Some(*receiver),
                    frame
                        .events_at(at)
                        .iter()
                        .any(|it| self.changes_receiver(it)),
                ),
                _ => continue,
            };
            if source.is_some_and(|local| guarded.contains(&local)) {
                writes |= changes;
                guarded.extend(op.dest());
                let is_library_call =
                    matches!(op, Op::Call { .. }) && frame.events_at(at).is_empty();
                if is_library_call && source != acquired {
                    unread.extend(op.dest().filter(|&it| body.locals[it].name.is_none()));
                }
            }
        }
        if !writes && !unread.is_empty() {
            for instruction in &body.instructions {
                instruction
                    .op
                    .for_each_use(|local| _ = unread.remove(&local));
            }
            for local in body.blocks.iter().filter_map(|it| it.terminator.reads()) {
                unread.remove(&local);
            }
        }
        writes || !unread.is_empty()
    }

    fn changes_receiver(&self, event: &Event) -> bool {
        match &event.kind {
            EventKind::Call { targets, .. } => targets.iter().any(|&target| {
                let function = self
                    .pcfg
                    .workspace
                    .function(self.pcfg.frames[target].function);
                function.flags.contains(Flags::MUTABLE)
            }),
            EventKind::Operation { action, .. } => *action == Action::Write,
            _ => false,
        }
    }
}
