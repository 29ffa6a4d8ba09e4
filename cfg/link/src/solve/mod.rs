//! Which objects reach which variables, and so which functions call which.
//!
//! An inclusion analysis that starts from the entries and builds the call graph as it goes. Each
//! call gets its own copy of the callee while [`Limits`] allow. What comes from unseen code is an
//! explicit value, which declared types turn into stand-ins; an empty set means "nothing".

mod calls;
mod cells;
mod destructors;
mod dispatch;
mod entries;
mod escape;
mod flow;
mod frames;
mod injection;
mod outside;
mod pools;
mod scripts;

use crate::Code;
use crate::limits::Limits;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::collections::VecDeque;
use threadchart_effects::{Method, Modifiers, Verb};
use threadchart_ir::{IndexVec, InstructionId, Language, Name, ids};
use threadchart_pcfg::{FrameId, Program, ProgramId, Runs, ThreadKind};
use threadchart_resolve::{
    Call, ClassName, Dispatch, FieldId, FunctionKey, Literal, Member, Selector, Target, Ty, TypeId,
    Var,
};

ids!(pub(crate) NodeId, pub(crate) ThingId, pub(crate) SiteId, pub(crate) SpawnId, pub(crate) RootId, AccessId);

/// A thread factory, its receiver, and the call in the source that wants a thread of it.
type FactoryUse = (FunctionKey, Option<ThingId>, (FunctionKey, InstructionId));

/// Programs that are solved together, and all that is known of them.
pub(crate) struct World<'a> {
    pub code: &'a Code<'a>,
    pub limits: Limits,
    pub programs: IndexVec<ProgramId, Program>,
    pub roots: IndexVec<RootId, Root>,
    pub nodes: IndexVec<NodeId, Node<'a>>,
    pub things: IndexVec<ThingId, Thing<'a>>,
    pub frames: IndexVec<FrameId, Frame>,
    pub sites: IndexVec<SiteId, Site<'a>>,
    pub spawns: IndexVec<SpawnId, Spawn>,
    pub acts: Vec<Act>,
    pub cells: FxHashMap<(ThingId, Member), NodeId>,
    pub statics: FxHashMap<FieldId, NodeId>,
    /// Sizes, names and priorities that table scripts gave to objects.
    pub notes: Vec<Note>,
    pub pools: FxHashMap<(TypeId, Fit), Pool>,
    uses: Vec<(Use, u32)>,
    accesses: IndexVec<AccessId, Access>,
    changed: VecDeque<NodeId>,
    unopened: VecDeque<FrameId>,
    contexts: FxHashMap<(FunctionKey, Option<ThingId>), FrameId>,
    factory_frames: FxHashMap<FactoryUse, FrameId>,
    /// The one frame of each task that has one instance.
    task_frames: FxHashMap<FunctionKey, FrameId>,
    copies: IndexVec<FunctionKey, Copies>,
    dispatches: FxHashMap<(Option<TypeId>, Selector, usize), Dispatch>,
    script_runs: FxHashMap<(SiteId, Method), NodeId>,
    singletons: FxHashMap<Singleton<'a>, ThingId>,
    /// What the receivers of a call dereference to.
    deref_targets: FxHashMap<SiteId, NodeId>,
    /// For what a lock lends to a closure: the lock, and its slot.
    loans: FxHashMap<NodeId, (NodeId, Member)>,
    initialized: FxHashSet<(FrameId, FunctionKey)>,
    dereferenced: FxHashSet<(Place, ThingId)>,
    /// The frames of `async fn`s: a call gives them their arguments, and an `await` runs them.
    futures: FxHashMap<SiteId, SmallVec<[FrameId; 2]>>,
    defaulted: FxHashSet<(ThingId, NodeId)>,
    environments: FxHashSet<(FrameId, Option<FrameId>)>,
    immediate_names: FxHashMap<(Language, Name), bool>,
    /// The addresses of the calls that had a receiver in some frame.
    answered_calls: FxHashSet<usize>,
    wanted_pools: VecDeque<(TypeId, Fit)>,
    /// Types whose every instance is known to unseen code.
    published: FxHashSet<TypeId>,
    made: FxHashSet<TypeId>,
    /// Sites and variables before this have been checked for want of a receiver.
    checked_sites: usize,
    checked_frames: usize,
    /// Objects before this have been checked for want of a drop.
    checked_things: usize,
    copied_variables: usize,
    words: Words,
}

/// A thread that nothing in the source starts.
pub(crate) struct Root {
    pub name: String,
    pub kind: ThreadKind,
    /// None for the root that only visits unreached code.
    pub programs: Vec<ProgramId>,
    pub concurrent: bool,
    /// Only on bare metal.
    pub priority: Option<threadchart_pcfg::Priority>,
}

/// A variable of a frame, a field of an object, or a value in a table script.
pub(crate) struct Node<'a> {
    pub things: SmallVec<[ThingId; 4]>,
    ty: Option<&'a Ty>,
    /// The type that the compiler holds its values to, or [`NO_BOUND`].
    bound: TypeId,
    pub declaration: Declaration,
    /// So many of `things` have met every use.
    done: u16,
    queued: bool,
    overflowed: bool,
    /// The head of its list in [`World::uses`].
    last_use: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Declaration {
    None,
    Variable(FunctionKey, Var),
    Field(FieldId),
}

/// An abstract object.
pub(crate) struct Thing<'a> {
    pub what: What<'a>,
    pub ty: Option<TypeId>,
    /// The object that it is a view of, or itself.
    pub core: ThingId,
    pub made: Option<Place>,
    pub escaped: bool,
    /// A library function makes it for each item, as in `map(Mutex::new)`.
    pub is_many: bool,
    mislaid: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub frame: FrameId,
    pub at: InstructionId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum What<'a> {
    Instance,
    /// Its fields have default values. A table type's `Ty` says what its slots hold.
    Blank {
        ty: Option<&'a Ty>,
        owner: Option<(ThingId, Member)>,
    },
    /// `Default::default()`, before a declaration gives it a type.
    Default {
        owner: Option<(ThingId, Member)>,
    },
    Constant,
    Class(ClassName),
    Foreign(Name),
    Closure(FunctionKey),
    Function(&'a Target),
    /// The call of an `async fn`, which runs when this is awaited.
    Future(FrameId),
    Unknown(Whence),
    /// Any instance of a source type that unseen code has: those of its pool.
    Placeholder,
    /// An instance of a source type that unseen code made; `constructed` by the type's constructors.
    Outsider {
        constructed: bool,
    },
    /// An instance of a table type that unseen code made.
    StandIn {
        ty: &'a Ty,
        declaration: Declaration,
        whence: Whence,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Whence {
    /// A library's user passed it in.
    Caller,
    /// Unseen code returned it, or a limit lost track of it.
    Unseen,
}

/// Things of which there is one for each key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Singleton<'a> {
    Constant(TypeId),
    Class(ClassName),
    Placeholder(TypeId),
    Outsider(TypeId),
    Future(FrameId),
    View(ThingId, TypeId),
    Typed(ThingId, TypeId),
    Declared(Declaration, TypeId, Whence),
    /// The channel or lock that a library's users keep for these type arguments.
    Carrying(&'a [Ty], bool),
}

pub(crate) struct Frame {
    pub function: FunctionKey,
    /// Its variables' nodes start here.
    first_node: NodeId,
    /// The call that made it.
    pub creator: SiteId,
    pub receiver: Option<ThingId>,
    /// The frame whose locals it captures.
    pub environment: Option<FrameId>,
}

#[derive(Clone, Copy, Default)]
struct Copies {
    by_call: u32,
    by_receiver: u32,
    total: u32,
    shared: Option<FrameId>,
}

/// A call in a frame, or one that a table script makes on that call's behalf.
pub(crate) struct Site<'a> {
    pub from: Caller,
    pub target: Target,
    pub receiver: Option<NodeId>,
    pub arguments: SmallVec<[Option<NodeId>; 2]>,
    pub dest: Option<NodeId>,
    /// The statement, for a call that the source wrote.
    pub call: Option<&'a Call>,

    pub callees: SmallVec<[FrameId; 2]>,
    /// Some receiver reached it.
    pub answered: bool,
    /// Unseen code may be what it calls.
    pub unseen: bool,
}

/// Who makes a call, and how.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Caller {
    pub origin: Origin,
    pub mode: Mode,
    pub runs: Runs,
    /// Orders the events of one instruction.
    pub step: u8,
    /// How many scripts deep it is.
    depth: u8,
    language: Language,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Root(RootId),
    At(Place),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Plain,
    /// Runs once, however many places need it: a static initialiser, a stand-in's constructor.
    Initializes,
    Spawns(SpawnId),
}

pub(crate) struct Spawn {
    pub from: Caller,
    pub kind: ThreadKind,
    pub many: bool,
    pub modifiers: Modifiers,
    pub handle: Option<NodeId>,
    /// The executor or scope that it belongs to.
    pub group: Option<NodeId>,
    /// The type whose script starts it.
    pub subject: Option<TypeId>,
}

/// An operation that a table script performs.
pub(crate) struct Act {
    pub from: Caller,
    /// The type whose script it is.
    pub subject: TypeId,
    pub verb: Verb,
    pub modifiers: Modifiers,
    pub on: NodeId,
    pub call: SiteId,
}

pub(crate) struct Note {
    pub of: NodeId,
    pub frame: FrameId,
    /// `None` for a priority that is no constant.
    pub literal: Option<Literal>,
    pub property: Property,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Property {
    Size,
    Name,
    Priority,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fit {
    Exactly,
    OrSubtype,
}

/// The instances of a type that unseen code has.
pub(crate) struct Pool {
    pub node: NodeId,
    wanted_by: Option<Caller>,
}

#[derive(Clone, Copy)]
enum Use {
    Copy(NodeId),
    Load(AccessId),
    Store(AccessId),
    Receive(SiteId),
    /// Calls it if it is a closure, on behalf of a library function that is not listed.
    CallClosure(SiteId),
    View {
        ty: TypeId,
        dest: NodeId,
    },
    Escape(SiteId),
    /// Puts it, and what is in it, among the objects that can come back from unknown code.
    Mislay,
    /// Only to have a placeholder's pool filled.
    Want(Place),
}

/// A load into `node`, or a store from it.
#[derive(Clone, Copy)]
struct Access {
    member: Member,
    node: NodeId,
    by: Place,
}

struct Words {
    item: Name,
    key: Name,
    awaits: Name,
    poll: Name,
    poll_next: Name,
    next: [Name; 2],
    into: [Name; 2],
    inherited: Name,
    positions: [Name; 6],
}

// Nodes are many, and an `Option` would make each larger.
const NO_USE: u32 = u32::MAX;
const NO_BOUND: TypeId = TypeId::from_raw_unchecked(u32::MAX);
pub(crate) const FROM_CALLER: ThingId = ThingId::from_raw_unchecked(0);
pub(crate) const UNSEEN: ThingId = ThingId::from_raw_unchecked(1);

impl<'a> World<'a> {
    pub fn new(code: &'a Code<'a>, limits: Limits) -> Self {
        let [item, key, awaits, poll, inherited] =
            ["item", "key", "await", "poll", "inherited"].map(Name::from);
        let positions = ["0", "1", "2", "3", "4", "5"].map(Name::from);
        let mut world = Self {
            code,
            limits,
            programs: IndexVec::new(),
            roots: IndexVec::new(),
            // Untouched capacity costs nothing, whereas growing touches every page twice.
            nodes: IndexVec::with_capacity(2 * code.statements),
            things: IndexVec::with_capacity(code.statements / 2),
            frames: IndexVec::with_capacity(code.statements / 2),
            sites: IndexVec::with_capacity(code.statements),
            spawns: IndexVec::new(),
            acts: Vec::new(),
            cells: FxHashMap::default(),
            statics: FxHashMap::default(),
            notes: Vec::new(),
            pools: FxHashMap::default(),
            uses: Vec::with_capacity(2 * code.statements),
            accesses: IndexVec::with_capacity(code.statements),
            changed: VecDeque::new(),
            unopened: VecDeque::new(),
            contexts: FxHashMap::default(),
            factory_frames: FxHashMap::default(),
            task_frames: FxHashMap::default(),
            copies: IndexVec::from_vec(vec![Copies::default(); code.summaries.len()]),
            dispatches: FxHashMap::default(),
            script_runs: FxHashMap::default(),
            singletons: FxHashMap::default(),
            deref_targets: FxHashMap::default(),
            loans: FxHashMap::default(),
            initialized: FxHashSet::default(),
            dereferenced: FxHashSet::default(),
            futures: FxHashMap::default(),
            defaulted: FxHashSet::default(),
            environments: FxHashSet::default(),
            immediate_names: FxHashMap::default(),
            answered_calls: FxHashSet::default(),
            wanted_pools: VecDeque::new(),
            published: FxHashSet::default(),
            made: FxHashSet::default(),
            checked_sites: 0,
            checked_frames: 0,
            checked_things: 0,
            copied_variables: 0,
            words: Words {
                item,
                key,
                awaits,
                poll,
                poll_next: Name::from("poll_next"),
                next: ["next", "try_next"].map(Name::from),
                into: ["into", "try_into"].map(Name::from),
                inherited,
                positions,
            },
        };
        for whence in [Whence::Caller, Whence::Unseen] {
            world.new_thing(What::Unknown(whence), None, None);
        }
        world
    }

    pub fn node_of(&self, frame: FrameId, var: Var) -> NodeId {
        self.frames[frame].first_node + var.index()
    }

    /// Whether it has so many starts that like ones are better merged.
    pub fn is_large(&self) -> bool {
        self.spawns.len() > 64
    }

    pub fn has_frame(&self, function: FunctionKey) -> bool {
        self.copies[function].total > 0
    }

    /// Whether code that was reached makes an instance of the type.
    pub fn is_made(&self, ty: TypeId) -> bool {
        self.made.contains(&ty)
    }

    /// The objects in a node, with each placeholder's pool in its place.
    pub fn objects_in(&self, node: NodeId) -> impl Iterator<Item = ThingId> {
        self.nodes[node]
            .things
            .iter()
            .flat_map(
                |thing| match (&self.things[*thing].what, self.things[*thing].ty) {
                    (What::Placeholder, Some(ty)) => self
                        .pools
                        .get(&(ty, Fit::OrSubtype))
                        .map_or(&[][..], |pool| &self.nodes[pool.node].things),
                    _ => std::slice::from_ref(thing),
                },
            )
            .copied()
    }

    /// What each frame calls or starts.
    pub fn callees(&self) -> IndexVec<FrameId, SmallVec<[FrameId; 4]>> {
        let mut callees: IndexVec<_, SmallVec<_>> =
            self.frames.iter().map(|_| SmallVec::new()).collect();
        for site in &self.sites {
            if let Origin::At(place) = site.from.origin {
                callees[place.frame].extend_from_slice(&site.callees);
            }
        }
        callees
    }

    pub fn functions_below(
        &self,
        roots: &[RootId],
        callees: &IndexVec<FrameId, SmallVec<[FrameId; 4]>>,
    ) -> impl Iterator<Item = FunctionKey> {
        let is_entry =
            |site: &&Site| matches!(site.from.origin, Origin::Root(root) if roots.contains(&root));
        let mut pending: Vec<_> = self
            .sites
            .iter()
            .filter(is_entry)
            .flat_map(|site| site.callees.clone())
            .collect();
        let mut seen = fixedbitset::FixedBitSet::with_capacity(self.frames.len());
        std::iter::from_fn(move || {
            let frame =
                std::iter::from_fn(|| pending.pop()).find(|frame| !seen.put(frame.index()))?;
            pending.extend_from_slice(&callees[frame]);
            Some(self.frames[frame].function)
        })
    }

    fn new_thing(&mut self, what: What<'a>, ty: Option<TypeId>, made: Option<Place>) -> ThingId {
        let core = self.things.next_idx();
        self.things.push(Thing {
            what,
            ty,
            core,
            made,
            escaped: false,
            is_many: false,
            mislaid: false,
        })
    }

    fn singleton(
        &mut self,
        key: Singleton<'a>,
        what: What<'a>,
        ty: Option<TypeId>,
        made: Option<Place>,
    ) -> ThingId {
        let next = self.things.next_idx();
        let thing = *self.singletons.entry(key).or_insert(next);
        if thing == next {
            self.new_thing(what, ty, made);
        }
        thing
    }

    fn new_node(
        &mut self,
        ty: Option<&'a Ty>,
        is_checked: bool,
        declaration: Declaration,
    ) -> NodeId {
        let things = SmallVec::new();
        let bound = ty
            .filter(|_| is_checked)
            .and_then(Ty::head)
            .unwrap_or(NO_BOUND);
        self.nodes.push(Node {
            things,
            ty,
            bound,
            declaration,
            done: 0,
            queued: false,
            overflowed: false,
            last_use: NO_USE,
        })
    }

    fn untyped_node(&mut self) -> NodeId {
        self.new_node(None, false, Declaration::None)
    }

    fn node_with(&mut self, thing: ThingId) -> NodeId {
        let node = self.untyped_node();
        self.add(node, thing);
        node
    }

    fn caller_at(&self, place: Place) -> Caller {
        let file = self.code.catalog.functions[self.frames[place.frame].function]
            .at
            .file;
        Caller::new(
            Origin::At(place),
            self.code.catalog.workspace.files[file].language,
        )
    }
}

impl Node<'_> {
    pub fn is_used(&self) -> bool {
        self.last_use != NO_USE
    }

    fn bound(&self) -> Option<TypeId> {
        (self.bound != NO_BOUND).then_some(self.bound)
    }
}

impl Caller {
    fn new(origin: Origin, language: Language) -> Self {
        Self {
            origin,
            mode: Mode::Plain,
            runs: Runs::Once,
            step: 0,
            depth: 0,
            language,
        }
    }

    pub fn place(self) -> Option<Place> {
        match self.origin {
            Origin::At(place) => Some(place),
            Origin::Root(_) => None,
        }
    }
}
