//! Which objects lead to which, and which of them the world outside one call can reach.

use crate::solve::{Mode, NodeId, ThingId, What, World};
use fixedbitset::FixedBitSet;
use threadchart_effects::Kind;
use threadchart_ir::Flags;
use threadchart_pcfg::ProgramKind;
use threadchart_resolve::{FieldId, FunctionKey, Member};

#[derive(Default)]
pub(super) struct Heap {
    /// Each object's cells, sorted by object and then by age.
    cells: Vec<(ThingId, NodeId, Member)>,
    /// The objects that each untyped default value turned out to be, sorted.
    typed: Vec<(ThingId, ThingId)>,
    /// Unseen code can reach these.
    exposed: FixedBitSet,
    /// These too, and what a static leads to.
    global: FixedBitSet,
    /// What a lock or a `static mut` leads to.
    guarded: FixedBitSet,
    /// The global ones, and what a thread is started with or returns.
    crossing: FixedBitSet,
}

impl Heap {
    pub fn new(world: &World) -> Self {
        let filled = world
            .cells
            .iter()
            .filter(|(_, node)| !world.nodes[**node].things.is_empty());
        let mut cells: Vec<_> = filled
            .map(|(&(thing, member), &node)| (thing, node, member))
            .collect();
        cells.sort_unstable_by_key(|&(thing, node, _)| (thing, node));
        let mut typed: Vec<_> = world.typed_defaults().collect();
        typed.sort_unstable();
        let mut heap = Self {
            cells,
            typed,
            exposed: FixedBitSet::new(),
            global: FixedBitSet::new(),
            crossing: FixedBitSet::new(),
            guarded: FixedBitSet::with_capacity(world.things.len()),
        };
        let mut marked = FixedBitSet::with_capacity(world.things.len());
        heap.mark(world, outside(world).collect(), &mut marked);
        heap.exposed = marked.clone();
        let statics = world
            .statics
            .values()
            .flat_map(|&node| world.objects_in(node));
        let single = world
            .things
            .iter_enumerated()
            .filter(|(_, it)| matches!(it.what, What::Class(_) | What::Constant));
        heap.mark(
            world,
            statics.chain(single.map(|(id, _)| id)).collect(),
            &mut marked,
        );
        heap.global = marked.clone();
        let starts = world
            .sites
            .iter()
            .filter(|site| matches!(site.from.mode, Mode::Spawns(_)));
        let given = starts.flat_map(|site| {
            site.arguments
                .iter()
                .chain([&site.receiver, &site.dest])
                .flatten()
        });
        let given: Vec<_> = given.flat_map(|&node| world.objects_in(node)).collect();
        heap.mark(world, given, &mut marked);
        heap.crossing = marked;
        if world
            .code
            .catalog
            .workspace
            .files
            .iter()
            .any(|file| file.language.drops_values())
        {
            let catalog = &world.code.catalog;
            let locks = world
                .things
                .iter_enumerated()
                .filter(|(_, it)| it.ty.is_some_and(|ty| catalog.kind(ty) == Some(Kind::Lock)));
            let statics = world
                .statics
                .iter()
                .filter(|(field, _)| catalog.fields[**field].flags.contains(Flags::MUTABLE));
            let roots = statics
                .flat_map(|(_, &node)| world.objects_in(node))
                .chain(locks.map(|(id, _)| id));
            let mut guarded = std::mem::take(&mut heap.guarded);
            heap.mark(world, roots.collect(), &mut guarded);
            heap.guarded = guarded;
        }
        heap
    }

    pub fn is_exposed(&self, thing: ThingId) -> bool {
        self.exposed.contains(thing.index())
    }

    /// What unseen code has, or can take from a collection or a public field of what it has.
    pub fn handed_out(&self, world: &World) -> FixedBitSet {
        let is_public = |field: FieldId| {
            let flags = world.code.catalog.fields[field].flags;
            flags.intersects(Flags::PUBLIC | Flags::PROTECTED)
        };
        let has_users = world
            .programs
            .iter()
            .any(|it| it.kind == ProgramKind::Library);
        let statics = world
            .statics
            .iter()
            .filter(|it| has_users && is_public(*it.0));
        let statics = statics.flat_map(|(_, &node)| world.objects_in(node));
        let mut pending: Vec<_> = outside(world).chain(statics).collect();
        let mut marked = FixedBitSet::with_capacity(world.things.len());
        while let Some(thing) = pending.pop() {
            let core = world.things[thing].core;
            if !marked.put(core.index()) {
                let first = self.cells.partition_point(|cell| cell.0 < core);
                let own = self.cells[first..].iter().take_while(|cell| cell.0 == core);
                let open =
                    own.filter(|cell| !matches!(cell.2, Member::Field(it) if !is_public(it)));
                pending.extend(open.flat_map(|cell| world.objects_in(cell.1)));
            }
        }
        marked
    }

    pub fn is_confined(&self, thing: ThingId) -> bool {
        !self.global.contains(thing.index())
    }

    pub fn stays_in_thread(&self, thing: ThingId) -> bool {
        !self.crossing.contains(thing.index())
    }

    pub fn is_guarded(&self, thing: ThingId) -> bool {
        self.guarded.contains(thing.index())
    }

    pub fn cells(&self) -> &[(ThingId, NodeId, Member)] {
        &self.cells
    }

    /// What the object's fields and captures hold.
    pub fn contents(&self, world: &World, thing: ThingId, mut visit: impl FnMut(ThingId)) {
        let first = self.cells.partition_point(|cell| cell.0 < thing);
        let mut visit_node = |node: NodeId| {
            world
                .objects_in(node)
                .for_each(|it| visit(world.things[it].core))
        };
        self.cells[first..]
            .iter()
            .take_while(|cell| cell.0 == thing)
            .for_each(|cell| visit_node(cell.1));
        let (code, made) = (world.code, world.things[thing].made);
        let mut visit_captures = |function: FunctionKey| {
            let captures = &code.summaries[function].captures;
            if let Some(frame) = (!captures.is_empty())
                .then(|| world.environment_of(function, made))
                .flatten()
            {
                captures
                    .iter()
                    .for_each(|it| visit_node(world.node_of(frame, it.outer)));
            }
        };
        match (world.things[thing].what, world.things[thing].ty) {
            (What::Closure(function), _) => visit_captures(function),
            (What::Default { .. }, _) => {
                let first = self.typed.partition_point(|it| it.0 < thing);
                let own = self.typed[first..].iter().take_while(|it| it.0 == thing);
                own.for_each(|it| visit(it.1));
            }
            (What::Future(frame), _) => {
                let summary = &code.summaries[world.frames[frame].function];
                let given = summary
                    .parameters
                    .iter()
                    .flatten()
                    .chain(summary.captures.iter().map(|it| &it.inner));
                given.for_each(|&var| visit_node(world.node_of(frame, var)));
            }
            (What::Instance, Some(ty)) if code.catalog.types[ty].outer.is_some() => {
                let classes = code
                    .catalog
                    .lineage(ty)
                    .map(|it| &code.catalog.types[it])
                    .filter(|it| it.outer.is_some());
                classes
                    .flat_map(|it| it.members.iter().copied())
                    .for_each(visit_captures);
            }
            _ => {}
        }
    }

    fn mark(&self, world: &World, mut pending: Vec<ThingId>, marked: &mut FixedBitSet) {
        while let Some(thing) = pending.pop() {
            let core = world.things[thing].core;
            if !marked.put(core.index()) {
                self.contents(world, core, |inner| {
                    if !marked.contains(inner.index()) {
                        pending.push(inner);
                    }
                });
            }
        }
    }
}

/// The objects that unseen code made or was given.
fn outside<'w>(world: &'w World) -> impl Iterator<Item = ThingId> + 'w {
    let things = world.things.iter_enumerated();
    let given = things.filter(|(_, it)| it.escaped || matches!(it.what, What::StandIn { .. }));
    let pools = world.pools.values();
    let drawn_from = pools.filter(|pool| world.nodes[pool.node].is_used());
    given
        .map(|(id, _)| id)
        .chain(drawn_from.flat_map(|pool| world.objects_in(pool.node)))
}
