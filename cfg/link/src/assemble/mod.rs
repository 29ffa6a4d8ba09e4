//! Turns a solved world into frames, threads, objects and events.

mod accesses;
mod candidates;
mod guards;
mod heap;
mod interrupts;
mod joins;
mod naming;
mod objects;
mod operations;
mod order;
mod parts;
mod placement;
mod progress;
mod reach;

mod repetition;
mod schedule;
mod threads;

use crate::solve::{Mode, Origin, Place, SiteId, ThingId, What, World};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;
use threadchart_effects::{LibraryTypeId, Modifiers};
use threadchart_ir::{Body, IndexVec, InstructionId, InstructionRef, Op};
use threadchart_pcfg::Loops;
use threadchart_pcfg::{
    Action, Basis, Event, EventKind, Frame, FrameId, Object, ObjectId, Program, ProgramId, Runs,
    Thread, ThreadId, ThreadKind, ThreadSet, ThreadSetId,
};
use threadchart_resolve::Target;
use threadchart_resolve::{FunctionKey, Summary, Var};

/// One world's share of the graph, with ids of its own.
#[derive(Default)]
pub(crate) struct Part {
    pub programs: IndexVec<ProgramId, Program>,
    pub threads: IndexVec<ThreadId, Thread>,
    pub objects: IndexVec<ObjectId, Object>,
    pub frames: IndexVec<FrameId, Frame>,
    pub thread_sets: IndexVec<ThreadSetId, ThreadSet>,
    pub entrances: Vec<(FrameId, ThreadId)>,
    pub data: Vec<threadchart_pcfg::Datum>,
    pub outcomes: Outcomes,
}

/// What became of the places that deserve a gap if nothing did.
#[derive(Default)]
pub(crate) struct Outcomes {
    pub operations: FxHashMap<InstructionRef, Outcome>,
    /// Places that start a thread, with whether its code was found and an entry reaches it.
    pub spawns: FxHashMap<InstructionRef, SpawnOutcome>,
    /// Places that make a thread object which is then started.
    pub started: FxHashSet<InstructionRef>,
    /// The functions that can return a guard.
    pub guard_makers: Vec<threadchart_ir::FunctionRef>,
    /// Places where a limit was reached, with what that cost.
    pub bounds: Vec<(InstructionRef, &'static str)>,
}

/// The best comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    /// Its receiver's type is not known.
    Suspect,
    Declared,
    /// It turned out to be something else, such as a call of an override.
    NoOperation,
    Resolved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SpawnOutcome {
    Unreached,
    CodeUnknown,
    Started,
}

/// An event, with what the later passes need to know of it.
struct Item {
    at: InstructionId,
    step: u8,
    kind: EventKind,
    modifiers: Modifiers,
    /// The variable that it acts on.
    operand: Option<Var>,
    closes: Option<InstructionId>,
    basis: Basis,
}

struct Assembly<'w, 'a> {
    world: &'w World<'a>,
    items: IndexVec<FrameId, Vec<Item>>,
    /// The sites that run or start each frame.
    callers: IndexVec<FrameId, SmallVec<[SiteId; 2]>>,
    synchronises: IndexVec<FrameId, bool>,
    threads: IndexVec<ThreadId, Thread>,
    /// Threads that stand for many contexts, of which their entry shows one.
    crowds: FxHashSet<ThreadId>,
    entrances: Vec<(FrameId, ThreadId)>,
    reach: reach::Reach,
    objects: objects::Objects,
    heap: heap::Heap,
    scopes: RefCell<FxHashMap<FrameId, Option<repetition::Scope>>>,
    thread_scopes: IndexVec<ThreadId, Option<repetition::Scope>>,
    loops: RefCell<FxHashMap<FunctionKey, Rc<Loops>>>,
    /// The index of each object's size, name and priority among the world's notes.
    notes: FxHashMap<(ThingId, crate::solve::Property), usize>,
    outcomes: Outcomes,
}

/// The table type that each operation, start and join was called on. Of several, the last listed.
fn libraries(world: &World) -> FxHashMap<(FrameId, InstructionId), LibraryTypeId> {
    let acts = world.acts.iter().map(|it| (it.from, Some(it.subject)));
    let spawns = world.spawns.iter().map(|it| (it.from, it.subject));
    let mut libraries = FxHashMap::default();
    for (from, subject) in acts.chain(spawns) {
        let library = subject.and_then(|it| world.code.catalog.library_id(it));
        if let Some((place, library)) = from.place().zip(library) {
            let known = libraries.entry((place.frame, place.at)).or_insert(library);
            *known = library.max(*known);
        }
    }
    libraries
}

pub(crate) fn assemble(world: World) -> Part {
    let mut assembly = Assembly {
        world: &world,
        items: world.frames.iter().map(|_| Vec::new()).collect(),
        callers: world.frames.iter().map(|_| SmallVec::new()).collect(),
        synchronises: IndexVec::new(),
        threads: IndexVec::new(),
        crowds: FxHashSet::default(),
        entrances: Vec::new(),
        reach: reach::Reach::default(),
        objects: objects::Objects::default(),
        heap: heap::Heap::default(),
        scopes: RefCell::default(),
        thread_scopes: IndexVec::new(),
        loops: RefCell::default(),
        notes: world
            .notes
            .iter()
            .enumerate()
            .flat_map(|(index, note)| {
                world
                    .objects_in(note.of)
                    .map(move |thing| ((thing, note.property), index))
            })
            .collect(),
        outcomes: Outcomes::default(),
    };
    let mut heap = heap::Heap::default();
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| heap = heap::Heap::new(&world));
        assembly.add_operations();
        assembly.add_calls();
        assembly.add_threads();
    });
    assembly.heap = heap;
    assembly.add_accesses();
    assembly.sort_items();
    assembly.find_endless_threads();
    assembly.release_guards();

    let data = assembly.race_candidates();
    assembly.order_threads_at(&data);
    let objects = assembly.describe_objects();
    Part {
        data,
        ..assembly.finish(objects)
    }
}

impl<'a> Assembly<'_, 'a> {
    /// Also finds the frames that synchronise, since a callback that does not is only a call.
    fn add_calls(&mut self) {
        let world = self.world;
        for (id, site) in world.sites.iter_enumerated() {
            let callees = site
                .callees
                .iter()
                .filter(|&&callee| is_run_by(world, id, callee));
            callees.for_each(|&callee| self.callers[callee].push(id));
        }
        let spawners = world
            .spawns
            .iter()
            .filter(|spawn| spawn.kind != ThreadKind::Callback)
            .map(|spawn| spawn.from);
        let joiners = world
            .acts
            .iter()
            .filter(|act| act.verb == threadchart_effects::Verb::Join)
            .map(|act| act.from);
        let operating = self
            .items
            .iter_enumerated()
            .filter(|(_, items)| !items.is_empty())
            .map(|(frame, _)| frame);
        let mut pending: Vec<_> = spawners
            .chain(joiners)
            .filter_map(|from| Some(from.place()?.frame))
            .chain(operating)
            .collect();
        self.synchronises = world.frames.iter().map(|_| false).collect();
        while let Some(frame) = pending.pop() {
            if !std::mem::replace(&mut self.synchronises[frame], true) {
                pending.extend(
                    self.callers[frame]
                        .iter()
                        .filter_map(|&site| Some(world.sites[site].from.place()?.frame)),
                );
            }
        }
        let mut calls: IndexVec<FrameId, usize> = world.frames.iter().map(|_| 0).collect();
        for (site, place) in world
            .sites
            .iter()
            .filter_map(|site| Some((site, site.from.place()?)))
        {
            calls[place.frame] += usize::from(!site.callees.is_empty());
        }
        self.items
            .iter_mut()
            .zip(calls)
            .for_each(|(items, calls)| items.reserve_exact(calls));
        for (id, site) in world.sites.iter_enumerated() {
            let Origin::At(place) = site.from.origin else {
                continue;
            };
            let (mut targets, mut runs) = (SmallVec::new(), None);
            for &callee in site
                .callees
                .iter()
                .filter(|&&callee| is_run_by(world, id, callee))
            {
                if let how @ Some(_) = self.runs_in_caller(id, callee) {
                    targets.push(callee);
                    runs = how;
                }
            }
            if let Some(runs) = runs {
                let item = Item::new(place.at, site.from.step, EventKind::Call { targets, runs });
                let basis = self.basis_of(id);
                self.items[place.frame].push(Item { basis, ..item });
            }
        }
    }

    /// How often the site runs `callee` in the caller's own thread; `None` if it starts a thread.
    fn runs_in_caller(&self, site: SiteId, callee: FrameId) -> Option<Runs> {
        let from = self.world.sites[site].from;
        match from.mode {
            Mode::Plain => Some(from.runs),
            Mode::Initializes => Some(Runs::AtMostOnce),
            Mode::Spawns(spawn) => {
                let is_idle_callback = self.world.spawns[spawn].kind == ThreadKind::Callback
                    && !self.synchronises[callee];
                is_idle_callback.then_some(Runs::Repeatedly)
            }
        }
    }

    fn add_item(&mut self, place: Place, step: u8, kind: EventKind) {
        self.items[place.frame].push(Item::new(place.at, step, kind));
    }

    fn is_given_closure(&self, call: Place) -> bool {
        let body = self.body(call.frame);
        let is_bare = |local| {
            body.instructions[..call.at]
                .iter()
                .rfind(|it| it.op.dest() == Some(local))
                .is_none_or(|it| !matches!(it.op, Op::Call { .. } | Op::Cast { .. }))
        };
        matches!(body.instructions.get(call.at).map(|it| &it.op), Some(Op::Call { arguments, .. }) if arguments.iter().filter_map(|it| it.local()).any(is_bare))
    }

    fn basis_of(&self, site: SiteId) -> Basis {
        let (world, site) = (self.world, &self.world.sites[site]);
        let is_open =
            |it: &ThingId| matches!(world.things[*it].what, What::Placeholder | What::Unknown(_));
        match (site.from.mode, site.target, site.receiver) {
            (Mode::Initializes, ..) => Basis::Initializes,
            (Mode::Spawns(_), ..) => Basis::Callback,
            // A function that the table does not list may only store a closure that it finds wrapped up.
            (_, Target::Invoke, None)
                if site
                    .from
                    .place()
                    .is_some_and(|it| !self.is_given_closure(it)) =>
            {
                Basis::Callback
            }
            (_, Target::Dispatch(_) | Target::Invoke, Some(node))
                if world.nodes[node].things.iter().any(is_open) =>
            {
                Basis::Open
            }
            _ => Basis::Known,
        }
    }

    /// Puts each frame's events in order, and makes one of those that are alternatives.
    fn sort_items(&mut self) {
        for items in self.items.iter_mut().filter(|items| items.len() > 1) {
            items.sort_by_key(Item::rank);
            items.dedup_by(|next, kept| next.rank() == kept.rank() && kept.absorb(next));
        }
    }

    fn finish(self, objects: IndexVec<ObjectId, Object>) -> Part {
        let (world, functions) = (self.world, &self.world.code.catalog.functions);
        let libraries = libraries(world);
        let frames = self.items.into_iter_enumerated().map(|(id, items)| Frame {
            function: functions[world.frames[id].function].at,
            key: world.frames[id].function,
            environment: world.frames[id].environment,
            sections: None,
            receiver_made: world.frames[id]
                .receiver
                .and_then(|it| world.things[it].made)
                .map(|it| (it.frame, it.at)),
            threads: self.reach.of_frame[id],
            synchronises: self.synchronises[id],
            events: items
                .into_iter()
                .map(|item| Event {
                    library: match item.kind {
                        EventKind::Call { .. } => None,
                        _ => libraries.get(&(id, item.at)).copied(),
                    },
                    at: item.at,
                    kind: item.kind,
                    modifiers: item.modifiers,
                    operand: item.operand,
                    closes: item.closes,
                    basis: item.basis,
                })
                .collect(),
        });
        Part {
            programs: world.programs.clone(),
            frames: frames.collect(),
            threads: self.threads,
            objects,
            thread_sets: self
                .reach
                .sets
                .into_iter()
                .map(|members| ThreadSet { first: 0, members })
                .collect(),
            entrances: self.entrances,
            data: Vec::new(),
            outcomes: self.outcomes,
        }
    }

    fn summary(&self, frame: FrameId) -> &'a Summary {
        &self.world.code.summaries[self.world.frames[frame].function]
    }

    fn body(&self, frame: FrameId) -> &'a Body {
        let catalog = &self.world.code.catalog;
        &catalog
            .workspace
            .function(catalog.functions[self.world.frames[frame].function].at)
            .body
    }

    fn function_of(&self, frame: FrameId) -> threadchart_ir::FunctionRef {
        self.world.code.catalog.functions[self.world.frames[frame].function].at
    }

    fn instruction_at(&self, place: Place) -> InstructionRef {
        InstructionRef {
            function: self.function_of(place.frame),
            instruction: place.at,
        }
    }

    fn loops(&self, frame: FrameId) -> Rc<Loops> {
        let mut known = self.loops.borrow_mut();
        Rc::clone(
            known
                .entry(self.world.frames[frame].function)
                .or_insert_with(|| Rc::new(Loops::of(self.body(frame)))),
        )
    }

    /// The events of one block, in order.
    fn items_in(&self, frame: FrameId, block: threadchart_ir::BlockId) -> std::ops::Range<usize> {
        let range = &self.body(frame).blocks[block].instructions;
        let first_from = |at: u32| self.items[frame].partition_point(|item| item.at.raw() < at);
        first_from(range.start)..first_from(range.end)
    }
}

/// An initialiser runs for whoever needs it first.
fn is_run_by(world: &World, site: SiteId, callee: FrameId) -> bool {
    world.sites[site].from.mode != Mode::Initializes || world.frames[callee].creator == site
}

impl Item {
    fn new(at: InstructionId, step: u8, kind: EventKind) -> Self {
        Self {
            at,
            step,
            kind,
            modifiers: Modifiers::empty(),
            operand: None,
            closes: None,
            basis: Basis::Known,
        }
    }

    fn rank(&self) -> (InstructionId, u8, u8, Option<Action>, Option<Runs>) {
        match self.kind {
            EventKind::Call { runs, .. } => (self.at, self.step, 0, None, Some(runs)),
            EventKind::Operation { action, .. } => (self.at, self.step, 1, Some(action), None),
            EventKind::Spawn { .. } => (self.at, self.step, 2, None, None),
            EventKind::Join { .. } => (self.at, self.step, 3, None, None),
        }
    }

    fn absorb(&mut self, other: &Self) -> bool {
        fn extend<T: Copy + PartialEq>(own: &mut SmallVec<[T; 2]>, more: &[T]) {
            for &item in more {
                if !own.contains(&item) {
                    own.push(item);
                }
            }
        }
        match (&mut self.kind, &other.kind) {
            (EventKind::Call { targets, .. }, EventKind::Call { targets: more, .. }) => {
                extend(targets, more)
            }
            (EventKind::Operation { objects, .. }, EventKind::Operation { objects: more, .. }) => {
                extend(objects, more)
            }
            (EventKind::Spawn { threads }, EventKind::Spawn { threads: more }) => {
                extend(threads, more)
            }
            _ => return false,
        }
        self.basis = self.basis.max(other.basis);
        true
    }
}
