//! One frame as points and moves: its flow graph, with the stages of its events laid in.

mod data;
mod unwinding;

use super::data::append;
use super::scope::Scope;
use super::stages::{Choice, Stages, stages_of};
use super::step::{Act, Memory, Operation, Outcome, Routine, Step, Verdict};
use super::trace::Passage;
use super::verdict::{Fate, fate};
use std::cell::OnceCell;
use std::collections::BTreeMap;
use threadchart_ir::{
    Arm, BlockId, Body, FunctionRef, IndexVec, InstructionId, Span, SwitchKind, Terminator, ids,
};
use threadchart_pcfg::{Exit, FlowEdgeKind, FlowGraph, FrameId, Loops, NodeId};

ids!(pub(super) PointId);

/// An operation and the branch after it are one transition, up to this many ways on.
const MOST_FUSED_WAYS: usize = 4;
/// How many blocks of `finally` code an exception is followed through.
const LONGEST_CLEANUP: usize = 64;

/// Each node starts at the point with its own number.
#[derive(Debug, Default)]
pub(super) struct Script {
    pub points: IndexVec<PointId, Point>,
    /// About how many transitions one copy becomes.
    pub cost: usize,
    /// Some cleanup after an exception is not all there.
    pub lacks_runs: bool,
}

#[derive(Debug)]
pub(super) struct Point {
    pub place: Place,
    pub moves: Vec<Move>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub node: NodeId,
    /// The instruction under `text` has begun.
    pub is_under_way: bool,
    pub text: Span,
    pub offset: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Move {
    pub act: Act,
    pub to: Target,
    /// Where it goes on if it is a call, and the callee throws.
    pub on_throw: Target,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Target {
    Point(PointId),
    Exit(Exit),
}

const THROWS: Target = Target::Exit(Exit::Throws);

impl Script {
    /// Empty for a function with no body.
    pub fn new(scope: &Scope, Routine { function, frame }: Routine) -> Self {
        let graph = scope.pcfg.flow_graph(function);
        let mut writer = Writer {
            scope,
            frame,
            loops: OnceCell::new(),
            lacks_runs: false,
            function,
            body: &scope.pcfg.workspace.function(function).body,
            graph: &graph,
            stages: &frame
                .map(|it| stages_of(scope, it, &graph))
                .unwrap_or_default(),
            fates: BTreeMap::new(),
            tested: BTreeMap::new(),
            cleanups: BTreeMap::new(),
            points: IndexVec::new(),
        };
        graph.nodes.indices().for_each(|it| writer.open(it));
        graph.nodes.indices().for_each(|it| writer.node(it));
        writer.points.indices().for_each(|it| writer.select(it));
        let moves = writer.points.iter().flat_map(|point| &point.moves);
        Self {
            cost: moves.map(|it| it.act.step.cost()).sum(),
            points: writer.points,
            lacks_runs: writer.lacks_runs,
        }
    }
}

struct Writer<'a> {
    scope: &'a Scope<'a>,
    frame: Option<FrameId>,
    loops: OnceCell<Loops>,
    lacks_runs: bool,
    function: FunctionRef,
    body: &'a Body,
    graph: &'a FlowGraph,
    stages: &'a BTreeMap<InstructionId, Stages>,
    fates: BTreeMap<InstructionId, Fate>,
    /// The nodes that branch on an outcome, with the verdict that each edge stands for.
    tested: BTreeMap<NodeId, Vec<Option<Verdict>>>,
    cleanups: BTreeMap<BlockId, Target>,
    points: IndexVec<PointId, Point>,
}

/// A run of instructions, and the ways on from its end.
struct Line<'a> {
    node: NodeId,
    instructions: &'a [InstructionId],
    ways: &'a [Move],
    /// The point at its end, where one is needed.
    end: Option<PointId>,
}

impl<'a> Writer<'a> {
    fn open(&mut self, id: NodeId) {
        let node = &self.graph.nodes[id];
        let operation = node.operation.map(|it| self.body.instructions[it].at);
        let in_head = operation.filter(|&at| node.head.contains(Span::new(at, at)));
        self.add_point(id, node.head, in_head.unwrap_or(node.head.start));
        for &at in self.graph.instructions(id) {
            if !self.stages.get(&at).is_some_and(Stages::can_fail) {
                continue;
            }
            let fate = fate(self.body, self.graph, self.stages, id, at);
            if let Fate::Branch(branch, verdicts) = &fate
                && self.tested.entry(*branch).or_insert(verdicts.clone()) != verdicts
            {
                continue;
            }
            self.fates.insert(at, fate);
        }
    }

    fn node(&mut self, node: NodeId) {
        let mut instructions = self.graph.instructions(node).to_vec();
        instructions.retain(|at| self.stages.contains_key(at));
        // An exception must not pass a release by: the call that unlocks does not throw.
        let stages = || instructions.iter().map(|at| &self.stages[at]);
        let throws_last = stages().all(Stages::is_unobtrusive) && !stages().all(Stages::is_silent);
        let (thrown, ways): (Vec<_>, Vec<_>) = self
            .ways(node)
            .into_iter()
            .partition(|way| !throws_last && way.act.throws());
        let handler = self.graph.edges_from(node).iter().rev();
        let handler = handler
            .take(1)
            .find(|it| it.kind == FlowEdgeKind::Exception);
        let handler = handler.map(|edge| Target::Point(start_of(edge.to)));
        let line = Line {
            node,
            instructions: &instructions,
            ways: &ways,
            end: None,
        };
        let points = self.lay(start_of(node), line, handler);
        match self.scope.is_envelope() {
            true => self.throw_anywhere(node, &points, &thrown),
            false => self.points[start_of(node)].moves.extend(thrown),
        }
    }

    fn ways(&self, node: NodeId) -> Vec<Move> {
        let verdicts = self.tested.get(&node);
        let first = self.graph.edges.partition_point(|edge| edge.from < node);
        let edges = self.graph.edges_from(node).iter().enumerate();
        let edges = edges.map(|(index, edge)| {
            let mut way = plain(Target::Point(start_of(edge.to)));
            let passage = Passage::Edge(self.function, (first + index) as u32, edge.kind);
            way.act.passages.push(passage);
            self.add_data(edge, &mut way.act);
            let abandons = edge.kind == FlowEdgeKind::Exception && !self.tested.is_empty();
            if verdicts.is_some() || abandons {
                way.act.memory = Memory::Expect(verdicts.and_then(|it| it[index]));
            }
            way
        });
        let exit = self.graph.nodes[node].exit;
        let exit = exit.map(|exit| {
            let mut way = plain(Target::Exit(exit));
            way.act.assignments = self.on_return(node).to_vec();
            way
        });
        exit.into_iter().chain(edges).collect()
    }

    /// Gives each stage of the line a point, starting with `first`. Returns those that lie
    /// between instructions.
    fn lay(&mut self, first: PointId, mut line: Line, handler: Option<Target>) -> Vec<PointId> {
        let mut starts = Vec::new();
        for at in line.instructions {
            let instruction = &self.body.instructions[*at];
            for stage in 0..self.stages[at].stages.len() {
                let point = match starts.is_empty() {
                    true => first,
                    false => self.add_point(line.node, instruction.span, instruction.at),
                };
                self.points[point].place.is_under_way = stage > 0;
                starts.push(point);
            }
        }
        if starts.is_empty() {
            self.points[first].moves = line.ways.to_vec();
            return vec![first];
        }
        let mut between = starts.clone();
        between.retain(|&it| !self.points[it].place.is_under_way);
        let mut starts = starts.as_slice();
        for &at in line.instructions {
            let stages = &self.stages[&at].stages;
            for (choices, &from) in stages.iter().zip(starts) {
                for choice in choices {
                    let next = starts.get(choice.to).copied();
                    let mut moves = self.moves(at, choice, next, &mut line);
                    if let (Step::Call(_), [call]) = (&choice.step, moves.as_mut_slice()) {
                        call.on_throw = handler.unwrap_or_else(|| self.cleanup(line.node, at));
                    }
                    self.points[from].moves.extend(moves);
                }
            }
            starts = &starts[stages.len()..];
        }
        between.extend(line.end);
        between
    }

    /// `next` is `None` where the choice ends the line.
    fn moves(
        &mut self,
        at: InstructionId,
        choice: &Choice,
        next: Option<PointId>,
        line: &mut Line,
    ) -> Vec<Move> {
        let mut own = plain(THROWS);
        own.act.step = choice.step.clone();
        own.act.site = choice.site.or(Some(at));
        let mut decides_here = None;
        match (self.fates.get(&at), choice.verdict) {
            (Some(Fate::Panic), Some(Verdict::Failure)) => return vec![own],
            (Some(Fate::Branch(node, _)), Some(verdict)) => {
                own.act.memory = Memory::Record(verdict);
                decides_here = (*node == line.node).then_some(verdict);
            }
            _ => {}
        }
        own.act.test.clone_from(&choice.test);
        own.act.assignments.clone_from(&choice.assignments);
        let has_data = line.ways.iter().any(|it| it.act.has_data());
        let mut instructions = self.graph.instructions(line.node).iter();
        let most_ways = match choice.step {
            _ if self.scope.is_envelope()
                && instructions.any(|&it| it >= at && self.may_fail(it)) =>
            {
                0
            }
            Step::Call(_) if has_data => 0,
            _ if has_data && choice.test.is_some() => 0,
            Step::Call(_) => 1,
            _ if self.select_arms(line.node).is_some() => 0,
            _ => MOST_FUSED_WAYS,
        };
        if next.is_some() || !(1..=most_ways).contains(&line.ways.len()) {
            own.to = Target::Point(next.unwrap_or_else(|| self.end_of(line)));
            return vec![own];
        }
        let fused = line.ways.iter().filter_map(|way| {
            let memory = match (decides_here, way.act.memory) {
                (Some(verdict), Memory::Expect(Some(other))) if other != verdict => return None,
                (Some(_), _) => Memory::Keep,
                (None, memory) if own.act.memory == Memory::Keep => memory,
                (None, _) => own.act.memory,
            };
            let mut fused = way.clone();
            (fused.act.step, fused.act.memory) = (choice.step.clone(), memory);
            fused.act.site = own.act.site;
            let test = way
                .act
                .test
                .as_ref()
                .map(|it| it.before(&choice.assignments));
            fused.act.test = test.or_else(|| choice.test.clone());
            fused.act.assignments.clone_from(&choice.assignments);
            append(&mut fused.act.assignments, &way.act.assignments);
            Some(fused)
        });
        fused.collect()
    }

    fn end_of(&mut self, line: &mut Line) -> PointId {
        *line.end.get_or_insert_with(|| {
            let node = &self.graph.nodes[line.node];
            let test = node
                .ends_with
                .map(|it| self.body.blocks[it].terminator_span);
            let text = test.filter(|it| !it.is_empty()).unwrap_or(node.head);
            let end = self.add_point(line.node, text, text.start);
            self.points[end].moves = line.ways.to_vec();
            end
        })
    }

    /// The way out of the function for an exception that the flow graph leaves out, because nothing
    /// here catches it. It still has to unlock and signal as each `finally` on the way does.
    fn cleanup(&mut self, node: NodeId, at: InstructionId) -> Target {
        let handler = self.handler_of(at);
        handler.map_or(THROWS, |it| self.cleanup_from(node, it))
    }

    fn handler_of(&self, at: InstructionId) -> Option<BlockId> {
        self.body.blocks[self.loops().block_of(at)].unwind
    }

    fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| Loops::of(self.body))
    }

    fn cleanup_from(&mut self, node: NodeId, handler: BlockId) -> Target {
        if let Some(&known) = self.cleanups.get(&handler) {
            return known;
        }
        self.cleanups.insert(handler, THROWS);
        let mut path = vec![handler];
        while let Some(next) = self.body.blocks[path[path.len() - 1]].successors().next()
            && path.len() < LONGEST_CLEANUP
            && !path.contains(&next)
        {
            path.push(next);
        }
        self.check_cleanup(&path);
        let instructions = path.iter().flat_map(|&it| self.body.instructions_of(it));
        let instructions = instructions.filter(|(id, _)| self.stages.contains_key(id));
        let instructions: Vec<_> = instructions.map(|(id, _)| id).collect();
        let Some(first) = instructions.first().map(|&it| &self.body.instructions[it]) else {
            return THROWS;
        };
        let first = self.add_point(node, first.span, first.at);
        let line = Line {
            node,
            instructions: &instructions,
            ways: &[plain(THROWS)],
            end: None,
        };
        self.lay(first, line, Some(THROWS));
        self.cleanups.insert(handler, Target::Point(first));
        Target::Point(first)
    }

    /// Makes the choice of each arm of a `select!` and the arm's operation one move.
    fn select(&mut self, point: PointId) {
        if let Some(arms) = self.select_arms(self.points[point].place.node) {
            let ways = self.points[point].moves.iter();
            self.points[point].moves = ways.flat_map(|way| self.arm(way, arms)).collect();
        }
    }

    fn select_arms(&self, node: NodeId) -> Option<&'a [Arm]> {
        match &self.body.blocks[self.graph.nodes[node].ends_with?].terminator {
            Terminator::Switch {
                kind: SwitchKind::Select,
                arms,
                ..
            } => Some(arms),
            _ => None,
        }
    }

    fn arm(&self, way: &Move, arms: &[Arm]) -> Vec<Move> {
        let (Step::Pass, Target::Point(arm), Some(FlowEdgeKind::Arm { index, .. })) =
            (&way.act.step, way.to, way.act.edges().next())
        else {
            return vec![way.clone()];
        };
        let ready = self.points[arm].moves.iter().filter(|it| {
            let outcome = it.act.step.outcome();
            outcome.is_some_and(|outcome| outcome != Outcome::Refused)
        });
        let mut ready: Vec<_> = ready.cloned().collect();
        let is_default = arms[index as usize].patterns.is_empty();
        if ready.is_empty() || is_default {
            return vec![way.clone()];
        }
        for it in &mut ready {
            let node = Passage::Node(self.function, self.points[arm].place.node);
            it.act.passages.insert(0, node);
            it.act.passages.insert_from_slice(0, &way.act.passages);
            if let Step::Operation(Operation::Send { hurried, .. }, _) = &mut it.act.step {
                *hurried = true;
            }
        }
        ready
    }

    fn add_point(&mut self, node: NodeId, text: Span, offset: u32) -> PointId {
        let place = Place {
            node,
            is_under_way: false,
            text,
            offset,
        };
        let moves = Vec::new();
        self.points.push(Point { place, moves })
    }
}

fn start_of(node: NodeId) -> PointId {
    PointId::new(node.index())
}

fn plain(to: Target) -> Move {
    Move {
        act: Step::Pass.into(),
        to,
        on_throw: THROWS,
    }
}
