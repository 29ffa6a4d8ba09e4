//! Merges blocks into straight lines, and cuts those into nodes.

use super::outline::{Mark, Outline, Presence, is_catch};
use super::{Exit, FlowEdge, FlowEdgeKind, FlowGraph, FlowNode, NodeId, Role};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use std::mem::{Discriminant, discriminant};
use threadchart_ir::{BlockId, Body, InstructionId, Op, Place, Span, Terminator};

pub(super) fn build(outline: &Outline) -> FlowGraph {
    let body = outline.body();
    let repeats = body.blocks.iter().any(|block| {
        block.unwind.is_some() || matches!(block.terminator, Terminator::Switch { .. })
    });
    let mut builder = Builder {
        outline,
        body,
        graph: FlowGraph {
            instructions: Vec::with_capacity(body.instructions.len()),
            ..FlowGraph::default()
        },
        ways_in: ways_in(outline),
        first_nodes: smallvec![None; body.blocks.len()],
        unlinked: SmallVec::new(),
        seen: repeats.then(FxHashSet::default),
        open: OpenNode::default(),
    };
    let mut pending: SmallVec<[BlockId; 16]> = smallvec![Body::ENTRY];
    while let Some(block) = pending.pop() {
        if builder.first_nodes[block.index()].is_none() {
            let known = builder.unlinked.len();
            builder.straight_line(block);
            // Exceptions are explored last, so that the first copy of a `finally` is a normal one.
            let added = builder.unlinked[known..].iter().rev();
            let kinds = added.map(|&(edge, target)| (builder.graph.edges[edge].kind, target));
            for exceptional in [true, false] {
                let edges = kinds.clone();
                let edges = edges.filter(|edge| (edge.0 == FlowEdgeKind::Exception) == exceptional);
                pending.extend(edges.map(|edge| edge.1));
            }
        }
    }
    builder.finish()
}

/// How many edges lead to each block. Only 0, 1 and more matter.
fn ways_in(outline: &Outline) -> SmallVec<[u8; 64]> {
    let mut ways: SmallVec<[u8; 64]> = smallvec![0; outline.body().blocks.len()];
    ways[Body::ENTRY.index()] = 2;
    let mut pending: SmallVec<[BlockId; 16]> = smallvec![Body::ENTRY];
    while let Some(block) = pending.pop() {
        let mut enter = |target: BlockId, count| {
            if ways[target.index()] == 0 {
                pending.push(target);
            }
            ways[target.index()] = ways[target.index()].saturating_add(count);
        };
        outline.for_each_edge(block, |_, target| enter(target, 1));
        if let Some(handler) = outline.block_handler(block) {
            enter(handler, 2);
        }
    }
    ways
}

struct Builder<'a> {
    outline: &'a Outline<'a>,
    body: &'a Body,
    graph: FlowGraph,
    ways_in: SmallVec<[u8; 64]>,
    /// The node that each straight line starts with.
    first_nodes: SmallVec<[Option<NodeId>; 16]>,
    /// Edges that still lack their `to`, with the block that they lead to.
    unlinked: SmallVec<[(usize, BlockId); 16]>,
    /// The written code met so far; `None` where lowering cannot have repeated any.
    seen: Option<FxHashSet<Written>>,
    open: OpenNode,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Written {
    Instruction(Span, Discriminant<Op>),
    Terminator(Span),
    Branch(Span, bool),
    Arm(Span),
}

/// The node that is being filled.
#[derive(Default)]
struct OpenNode {
    steps: SmallVec<[Step; 16]>,
    operation: Option<(InstructionId, Mark)>,
    /// As [`Outline::handler`] gives it.
    handler: Option<Option<BlockId>>,
}

#[derive(Clone, Copy)]
struct Step {
    /// `None` for a terminator.
    instruction: Option<InstructionId>,
    span: Span,
    role: Role,
    handler: Option<Option<BlockId>>,
}

impl Builder<'_> {
    fn straight_line(&mut self, mut block: BlockId) {
        self.first_nodes[block.index()] = Some(self.graph.nodes.next_idx());
        loop {
            for (id, _) in self.body.instructions_of(block) {
                self.instruction(block, id);
            }
            self.terminator(block);
            let mut next = None;
            self.outline.for_each_edge(block, |kind, target| {
                if kind == FlowEdgeKind::Next && self.ways_in[target.index()] == 1 {
                    next = Some(target);
                }
            });
            match next.filter(|&next| !is_catch(&self.body.blocks[next])) {
                Some(next) => block = next,
                None => return self.close(self.open.steps.len(), Some(block)),
            }
        }
    }

    fn instruction(&mut self, block: BlockId, id: InstructionId) {
        let instruction = &self.body.instructions[id];
        let span = instruction.span;
        let role = match self.outline.presence(id) {
            Presence::Omitted => return,
            Presence::Implied => Role::Implied,
            Presence::Written => {
                self.role(Written::Instruction(span, discriminant(&instruction.op)))
            }
        };
        let mark = self.outline.mark(id);
        let handler = self.outline.handler(block, id);
        let in_other_try = handler.zip(self.open.handler).is_some_and(|(a, b)| a != b);
        let follows_operation = self.open.operation.is_some_and(|(_, own)| {
            own == Mark::Release || mark.is_some() || !self.continues_operation(id, role)
        });
        if in_other_try || follows_operation {
            self.close(self.open.steps.len(), None);
        } else if mark == Some(Mark::Operation) {
            self.split_before_operands(span);
        }
        if let Some(mark) = mark.filter(|&mark| mark != Mark::Call) {
            self.open.operation = Some((id, mark));
        }
        self.open.handler = self.open.handler.or(handler);
        self.open.steps.push(Step {
            instruction: Some(id),
            span,
            role,
            handler,
        });
    }

    /// Whether the instruction is more of the expression that the open node's operation is in.
    fn continues_operation(&self, id: InstructionId, role: Role) -> bool {
        let instruction = &self.body.instructions[id];
        let mut steps = self.open.steps.iter().rev().take(4);
        let takes_result = |step: &Step| {
            let op = step.instruction.map(|id| &self.body.instructions[id].op);
            let result = op.and_then(Op::dest);
            let result = result.filter(|&local| self.body.locals[local].name.is_none());
            result.is_some_and(|it| instruction.op.uses(it))
        };
        role == Role::Implied || steps.any(takes_result)
    }

    /// Ends the open node before the steps that only work out the operands of an operation.
    fn split_before_operands(&mut self, operation: Span) {
        let stays_behind = |step: &Step| match step.instruction {
            Some(id) if self.outline.mark(id).is_some() => true,
            _ => step.role != Role::Implied && !operation.contains(step.span),
        };
        if let Some(last) = self.open.steps.iter().rposition(stays_behind) {
            self.close(last + 1, None);
        }
    }

    fn terminator(&mut self, id: BlockId) {
        let block = &self.body.blocks[id];
        let span = block.terminator_span;
        if span.is_empty() || is_catch(block) {
            return;
        }
        let tested = match block.terminator {
            Terminator::Branch { condition, .. } => condition.local(),
            Terminator::Switch { subject, .. } => subject.local(),
            _ => None,
        };
        let tests_variable = tested.is_some_and(|local| self.body.locals[local].name.is_some());
        if self.open.operation.is_some() && tests_variable {
            self.close(self.open.steps.len(), None);
        }
        let role = self.role(Written::Terminator(span));
        self.open.steps.push(Step {
            instruction: None,
            span,
            role,
            handler: None,
        });
    }

    fn role(&mut self, written: Written) -> Role {
        match self.seen.as_mut().is_none_or(|seen| seen.insert(written)) {
            true => Role::Written,
            false => Role::Repeated,
        }
    }

    /// Makes a node of the first `count` open steps.
    fn close(&mut self, count: usize, ends_with: Option<BlockId>) {
        let id = self.graph.nodes.next_idx();
        let steps = &self.open.steps[..count];
        let role = steps.iter().map(|step| step.role).min();
        let role = role.unwrap_or(Role::Implied);
        let (span, head) = self.written_spans(steps, role).unwrap_or_else(|| {
            let place = if id == FlowGraph::ENTRY {
                self.outline.function.name_span
            } else {
                self.implied_place(steps, ends_with)
            };
            (place, place)
        });
        let first = self.graph.instructions.len() as u32;
        let instructions = steps.iter().filter_map(|step| step.instruction);
        self.graph.instructions.extend(instructions);
        let handler = steps.iter().find_map(|step| step.handler).flatten();
        let block = ends_with.map(|block| &self.body.blocks[block]);
        self.graph.nodes.push(FlowNode {
            role: if id == FlowGraph::ENTRY {
                Role::Written
            } else {
                role
            },
            span,
            head,
            operation: self.open.operation.take().map(|(at, _)| at),
            ends_with,
            exit: block.and_then(|block| match block.terminator {
                Terminator::Return(_) => Some(Exit::Returns),
                Terminator::Throw(_) if block.unwind.is_none() => Some(Exit::Throws),
                _ => None,
            }),
            instructions: first..self.graph.instructions.len() as u32,
        });
        self.open.steps.drain(..count);
        self.open.handler = self.open.steps.iter().find_map(|step| step.handler);
        self.connect(id, ends_with, handler);
    }

    /// All the steps of a role, and their first statement that does more than bind a pattern.
    fn written_spans(&self, steps: &[Step], role: Role) -> Option<(Span, Span)> {
        let mut steps = steps
            .iter()
            .filter(|step| step.role == role && role != Role::Implied);
        let mut head = steps.next()?;
        let mut all = head.span;
        let mut settled = false;
        for step in steps {
            all = all.to(step.span);
            if step.span.contains(head.span) {
                head = step;
            } else if !settled {
                settled = !self.binds_pattern(head);
                head = if settled { head } else { step };
            }
        }
        Some((all, head.span))
    }

    fn binds_pattern(&self, step: &Step) -> bool {
        let Some(id) = step.instruction else {
            return false;
        };
        let op = &self.body.instructions[id].op;
        let local = op.dest().map(|local| &self.body.locals[local]);
        matches!(
            op,
            Op::Read {
                place: Place::Variant { .. },
                ..
            }
        ) || !op.can_throw()
            && local.is_some_and(|it| it.name.is_some() && it.span.end == step.span.end)
    }

    /// Where to show a node that nobody wrote.
    fn implied_place(&self, steps: &[Step], ends_with: Option<BlockId>) -> Span {
        let first_catch = ends_with.and_then(|block| match &self.body.blocks[block].terminator {
            Terminator::Switch { arms, .. } => arms.first().map(|arm| arm.span),
            _ => None,
        });
        let first_step = steps.iter().find_map(|step| {
            let at = self.body.instructions[step.instruction?].at;
            (at > 0).then_some(at)
        });
        let last_byte = self.outline.function.span.end.saturating_sub(1);
        let at = first_catch
            .map(|span| span.start)
            .or(first_step)
            .unwrap_or(last_byte);
        Span::new(at, at)
    }

    fn connect(&mut self, from: NodeId, ends_with: Option<BlockId>, handler: Option<BlockId>) {
        match ends_with {
            Some(block) => {
                let subject = self.body.blocks[block].terminator_span;
                self.outline.for_each_edge(block, |kind, target| {
                    let written = match kind {
                        FlowEdgeKind::Branch { outcome, .. } => {
                            Some((subject, Written::Branch(subject, outcome)))
                        }
                        FlowEdgeKind::Arm { label, .. } if label.is_empty() => {
                            Some((subject, Written::Arm(subject)))
                        }
                        FlowEdgeKind::Arm { label, .. }
                        | FlowEdgeKind::Catch { parameter: label } => {
                            Some((label, Written::Arm(label)))
                        }
                        FlowEdgeKind::Next | FlowEdgeKind::Exception => None,
                    };
                    let written = written.filter(|(span, _)| !span.is_empty());
                    let role = written.map_or(Role::Implied, |(_, written)| self.role(written));
                    self.edge(from, kind, role, Some(target));
                });
            }
            None => self.edge(from, FlowEdgeKind::Next, Role::Implied, None),
        }
        if handler.is_some() {
            self.edge(from, FlowEdgeKind::Exception, Role::Implied, handler);
        }
    }

    /// With no target, the edge leads to the next node.
    fn edge(&mut self, from: NodeId, kind: FlowEdgeKind, role: Role, target: Option<BlockId>) {
        let index = self.graph.edges.len();
        self.unlinked.extend(target.map(|target| (index, target)));
        let to = from + 1;
        self.graph.edges.push(FlowEdge {
            from,
            to,
            kind,
            role,
        });
    }

    fn finish(self) -> FlowGraph {
        let mut graph = self.graph;
        for (edge, block) in self.unlinked {
            if let Some(node) = self.first_nodes[block.index()] {
                graph.edges[edge].to = node;
            }
        }
        for index in 0..graph.edges.len() {
            let edge = graph.edges[index];
            if edge.kind == FlowEdgeKind::Next && graph.next_written(edge.to).is_some() {
                graph.edges[index].role = graph.nodes[edge.from].role;
            }
        }
        graph
    }
}
