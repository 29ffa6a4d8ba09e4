//! A function's blocks, reduced to what matters to probes.

use super::targets::{GoalId, ReadId, Targets, VariableId};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use threadchart_ir::{
    Anatomy, Arm, Block, BlockId, Body, Hook, HookForm, IndexVec, Op, Operand, Pattern, Span, Spot,
    SwitchKind, Terminator, ids,
};

ids!(pub PointId, pub LaneId);

/// The places in the text where a probe can go. One has several hooks if lowering copied it.
pub struct Points<'a> {
    pub all: IndexVec<PointId, Point<'a>>,
    /// The last of them, if the function's body can be enclosed: it has returned.
    pub exit: Option<PointId>,
    by_text: FxHashMap<(Span, HookForm, bool), PointId>,
    hooks: Vec<(Spot, PointId)>,
}

pub struct Point<'a> {
    /// `None` for the exit.
    pub hook: Option<&'a Hook>,
    /// The index of the scope whose variables it sees.
    pub scope: Option<usize>,
}

#[derive(Default)]
pub struct Lanes {
    /// One for each block, and then one for each edge that something lies on.
    pub all: IndexVec<LaneId, Lane>,
}

#[derive(Default)]
pub struct Lane {
    pub items: Vec<Item>,
    pub successors: SmallVec<[LaneId; 2]>,
    pub handler: Option<LaneId>,
    pub returns: bool,
}

#[derive(Clone, Copy)]
pub enum Item {
    Point(PointId),
    Goal(GoalId),
    Read(ReadId),
    Define(VariableId, u32),
    Risk(Risk),
}

/// How an instruction can keep control from the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// A null reference, an index, an overflow.
    Fault,
    /// It can throw, or wait for ever.
    Call,
    /// Its future can be dropped there.
    Await,
    /// It is a macro that nobody expanded, which may even jump.
    Opaque,
}

/// What the copies of one piece of source have in common.
#[derive(PartialEq, Eq, Hash)]
enum Written {
    Instruction(Span, std::mem::Discriminant<Op>),
    Terminator(Span),
    Way(Span, usize),
}

impl<'a> Points<'a> {
    pub fn new(anatomy: &'a Anatomy, is_usable: impl Fn(&Hook) -> bool) -> Self {
        let mut all = IndexVec::new();
        let (mut by_text, mut hooks) = (FxHashMap::default(), Vec::new());
        for hook in anatomy.hooks.iter().filter(|it| is_usable(it)) {
            // The entry and a sole statement are one point, unless that is under a `cfg`.
            let text = (hook.span, hook.form, hook.attributes.is_empty());
            let id = *by_text.entry(text).or_insert_with(|| {
                let scope = anatomy.scopes.iter().position(|it| it.contains(hook.span));
                let hook = Some(hook);
                all.push(Point { hook, scope })
            });
            if hooks.last() != Some(&(hook.spot, id)) {
                hooks.push((hook.spot, id));
            }
        }
        let (hook, scope) = (None, Some(0));
        Self {
            exit: anatomy
                .has_one_body()
                .then(|| all.push(Point { hook, scope })),
            all,
            by_text,
            hooks,
        }
    }

    /// Whether a slot can tell `to` that `from` came before it.
    pub fn can_follow(&self, from: PointId, to: PointId) -> bool {
        self.all[to].scope.is_some() && self.all[from].scope == self.all[to].scope
    }

    pub fn find(&self, span: Span, form: HookForm) -> Option<PointId> {
        self.by_text.get(&(span, form, true)).copied()
    }
}

impl Lanes {
    pub fn new(body: &Body, points: &Points, targets: &Targets) -> Self {
        let mut placed = placed_items(body, points, targets);
        let mut defined = FxHashMap::<_, Vec<_>>::default();
        for (id, variable) in targets.variables.iter_enumerated() {
            for (&at, &number) in &variable.definitions {
                defined
                    .entry(at)
                    .or_default()
                    .push(Item::Define(id, number));
            }
        }
        let mut lanes = Self::default();
        lanes.all.resize_with(body.blocks.len(), Lane::default);
        let reachable = body.reachable_blocks();
        for (id, block) in body.blocks.iter_enumerated().filter(|it| reachable[it.0]) {
            let mut own = Lane {
                handler: block.unwind.map(lane_of),
                returns: matches!(block.terminator, Terminator::Return(_)),
                ..Lane::default()
            };
            for (at, instruction) in body.instructions_of(id) {
                (own.items).extend(placed.remove(&Spot::Step(id, at.raw())).unwrap_or_default());
                own.items.extend(risk(&instruction.op).map(Item::Risk));
                own.items.extend(defined.remove(&at).unwrap_or_default());
            }
            own.items
                .extend(placed.remove(&body.end_of(id)).unwrap_or_default());
            for target in ways_out(block) {
                own.successors
                    .push(match placed.get(&Spot::Edge(id, target)) {
                        Some(items) => lanes.all.push(Lane {
                            items: items.clone(),
                            successors: smallvec![lane_of(target)],
                            ..Lane::default()
                        }),
                        None => lane_of(target),
                    });
            }
            lanes.all[lane_of(id)] = own;
        }
        lanes
    }
}

pub fn lane_of(block: BlockId) -> LaneId {
    LaneId::new(block.index())
}

/// The hook on an edge comes after its goals; those before an instruction come before its goals.
fn placed_items(body: &Body, points: &Points, targets: &Targets) -> FxHashMap<Spot, Vec<Item>> {
    let twins = twins(body);
    let mut placed = FxHashMap::<_, Vec<_>>::default();
    let hooks = |on_edges| {
        let hooks = points.hooks.iter();
        let hooks = hooks.filter(move |it| matches!(it.0, Spot::Edge(..)) == on_edges);
        hooks.map(|&(spot, id)| (spot, Item::Point(id)))
    };
    let reads = (targets.reads.iter_enumerated()).map(|(id, it)| (it.0, Item::Read(id)));
    let goals = targets.goals.iter_enumerated();
    let goals =
        goals.flat_map(|(id, it)| it.goal.spots.iter().map(move |&it| (it, Item::Goal(id))));
    let copied = reads.chain(goals).flat_map(|(spot, item)| {
        let same = written(body, spot).and_then(|it| twins.get(&it));
        let same = same.map_or(vec![spot], Vec::clone);
        same.into_iter().map(move |spot| (spot, item))
    });
    for (spot, item) in hooks(false).chain(copied).chain(hooks(true)) {
        placed.entry(spot).or_default().push(item);
    }
    placed
}

/// The spots that stand for one place in the copies of a `finally`.
fn twins(body: &Body) -> FxHashMap<Written, Vec<Spot>> {
    let mut twins = FxHashMap::<_, Vec<_>>::default();
    if body.blocks.iter().any(|it| it.unwind.is_some()) {
        for (id, block) in body.blocks.iter_enumerated() {
            let steps =
                (block.instructions.start..=block.instructions.end).map(|it| Spot::Step(id, it));
            for spot in steps.chain(block.successors().map(|it| Spot::Edge(id, it))) {
                if let Some(written) = written(body, spot) {
                    twins.entry(written).or_default().push(spot);
                }
            }
        }
    }
    // Two of one block are no copies, but parts of one expression.
    twins.retain(|_, spots| spots.windows(2).all(|it| it[0].block() != it[1].block()));
    twins
}

fn written(body: &Body, spot: Spot) -> Option<Written> {
    let block = &body.blocks[spot.block()];
    let span = block.terminator_span;
    match spot {
        Spot::Step(_, at) if at < block.instructions.end => {
            let instruction = &body.instructions[at as usize];
            let is_implied = instruction.span.is_empty()
                || matches!(instruction.op, Op::Assign { dest, .. } if body.locals[dest].name.is_none());
            let op = std::mem::discriminant(&instruction.op);
            (!is_implied).then_some(Written::Instruction(instruction.span, op))
        }
        _ if span.is_empty() => None,
        Spot::Step(..) => Some(Written::Terminator(span)),
        Spot::Edge(_, to) => match &block.terminator {
            Terminator::Switch { arms, .. } => {
                let label = arms.iter().find(|arm| arm.target == to)?.span;
                Some(Written::Way(
                    if label.is_empty() { span } else { label },
                    arms.len(),
                ))
            }
            _ => Some(Written::Way(
                span,
                block.successors().position(|it| it == to)?,
            )),
        },
    }
}

/// An arm is not entered straight from its switch if earlier arms are tried for all its shapes.
fn ways_out(block: &Block) -> Vec<BlockId> {
    let Terminator::Switch {
        kind: SwitchKind::Value,
        arms,
        ..
    } = &block.terminator
    else {
        return block.live_successors().collect();
    };
    let (mut tried, mut ways) = (Vec::new(), Vec::new());
    for Arm {
        patterns, target, ..
    } in arms
    {
        if patterns.is_empty() {
            ways.push(*target);
            break;
        }
        if !patterns.iter().all(|it| tried.contains(it)) {
            ways.push(*target);
        }
        let is_exact = |it: &&Pattern| {
            matches!(
                it,
                Pattern::Named(_) | Pattern::Literal(Operand::Integer(_) | Operand::Boolean(_))
            )
        };
        tried.extend(patterns.iter().filter(is_exact));
    }
    ways
}

fn risk(op: &Op) -> Option<Risk> {
    match op {
        Op::Opaque { name, .. } if *name != "print" => Some(Risk::Opaque),
        Op::Await { .. } => Some(Risk::Await),
        Op::Call { .. }
        | Op::New { .. }
        | Op::Next { .. }
        | Op::MonitorEnter { .. }
        | Op::Opaque { .. } => Some(Risk::Call),
        Op::Read { .. }
        | Op::Write { .. }
        | Op::Borrow { .. }
        | Op::Compute { .. }
        | Op::Cast { .. }
        | Op::Sequence { .. } => Some(Risk::Fault),
        _ => None,
    }
}
