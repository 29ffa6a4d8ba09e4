//! Turns a solved world into frames, threads, objects and events.

mod accesses;
mod calls;
mod candidates;
mod course;
mod endless;
mod guards;
mod heap;
mod implied_joins;
mod interrupts;
mod naming;
mod objects;
mod operations;
mod order;
mod own_handles;
mod parts;
mod placement;
mod progress;
mod reach;
mod repetition;
mod schedule;
mod threads;

use crate::solve::{Place, SiteId, ThingId, World};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::rc::Rc;
use threadchart_effects::{LibraryTypeId, Modifiers};
use threadchart_ir::{Body, IndexVec, InstructionId, InstructionRef};
use threadchart_pcfg::{
    Action, Basis, Event, EventKind, Frame, FrameId, Loops, Object, ObjectId, Program, ProgramId,
    Runs, Thread, ThreadId, ThreadSet, ThreadSetId,
};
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
    fn add_item(&mut self, place: Place, step: u8, kind: EventKind) {
        self.items[place.frame].push(Item::new(place.at, step, kind));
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
                    functions: count_functions(world, &item.kind),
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

fn count_functions(world: &World, kind: &EventKind) -> u8 {
    let EventKind::Call { targets, .. } = kind else {
        return 0;
    };
    let mut seen = smallvec::SmallVec::<[_; Event::MANY_FUNCTIONS as usize]>::new();
    for function in targets.iter().map(|&it| world.frames[it].function) {
        if seen.len() < seen.inline_size() && !seen.contains(&function) {
            seen.push(function);
        }
    }
    seen.len() as u8
}
