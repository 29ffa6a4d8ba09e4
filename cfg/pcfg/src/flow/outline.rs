//! Which instructions, blocks and exceptions of a function belong in its flow graph.

use crate::{Action, EventKind, FlowEdgeKind, Pcfg};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use threadchart_ir::{
    Block, BlockId, Body, Function, FunctionRef, InstructionId, Op, Operand, Span, SwitchKind,
    Terminator,
};

/// What threads can see of an instruction, in any frame. Where frames differ, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    /// Calls something that synchronises.
    Call,
    Release,
    Operation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Presence {
    Omitted,
    Implied,
    Written,
}

pub(super) struct Outline<'a> {
    pub function: &'a Function,
    text: &'a str,
    marks: Vec<(InstructionId, Mark)>,
    blocks: SmallVec<[BlockFacts; 16]>,
}

#[derive(Clone, Copy)]
struct BlockFacts {
    /// The greatest of its instructions'.
    presence: Presence,
    /// The first block from here on that is not empty.
    forward: Option<BlockId>,
    /// An exception that gets here can reach a `catch`, or code that nothing else reaches.
    worth_following: bool,
    /// It handles the exceptions of some call.
    handles_call: bool,
}

impl<'a> Outline<'a> {
    pub fn new(pcfg: &'a Pcfg, at: FunctionRef) -> Self {
        let function = pcfg.workspace.function(at);
        let mut outline = Self {
            function,
            text: &pcfg.workspace.files[at.file].text,
            marks: marks(pcfg, at),
            blocks: SmallVec::new(),
        };
        let body = &function.body;
        let facts = body.blocks.indices().map(|block| {
            let presences = body
                .instructions_of(block)
                .map(|(id, _)| outline.presence(id));
            let mut greatest = Presence::Omitted;
            for presence in presences {
                greatest = greatest.max(presence);
                if greatest == Presence::Written {
                    break;
                }
            }
            BlockFacts {
                presence: greatest,
                forward: None,
                worth_following: false,
                handles_call: false,
            }
        });
        outline.blocks = facts.collect();
        outline.skip_empty_blocks();
        if body.blocks.iter().any(|block| block.unwind.is_some()) {
            outline.find_handlers();
        }
        outline
    }

    pub fn body(&self) -> &'a Body {
        &self.function.body
    }

    pub fn mark(&self, id: InstructionId) -> Option<Mark> {
        let found = self.marks.binary_search_by_key(&id, |&(at, _)| at);
        found.ok().map(|index| self.marks[index].1)
    }

    pub fn presence(&self, id: InstructionId) -> Presence {
        let instruction = &self.body().instructions[id];
        match instruction.op {
            Op::Drop { .. } if self.mark(id).is_none() => Presence::Omitted,
            Op::Drop { .. } | Op::MonitorExit { .. } => Presence::Implied,
            _ if instruction.span.is_empty() => Presence::Implied,
            // The value of `a && b`, or of a block that has none.
            Op::Assign {
                dest,
                value: Operand::Boolean(_),
            } if self.body().locals[dest].name.is_none()
                && !matches!(instruction.span.text(self.text), "true" | "false") =>
            {
                Presence::Implied
            }
            _ => Presence::Written,
        }
    }

    /// Where the graph sends an exception from this instruction of `block`: `Some(None)` if it
    /// leaves the function unseen, and `None` if the instruction is taken not to throw.
    pub fn handler(&self, block: BlockId, id: InstructionId) -> Option<Option<BlockId>> {
        let unwind = self.body().blocks[block].unwind;
        let followed = unwind.filter(|handler| self.facts(*handler).worth_following);
        // A `try` without calls is there for a division, a cast or an index.
        let throws = self.body().instructions[id].op.can_throw()
            || followed.is_some_and(|handler| !self.facts(handler).handles_call)
                && self.presence(id) == Presence::Written;
        throws.then(|| followed.map(|handler| self.forward(handler)))
    }

    /// The one handler of the block's exceptions that the graph shows.
    pub fn block_handler(&self, block: BlockId) -> Option<BlockId> {
        let unwind = self.body().blocks[block].unwind?;
        self.facts(unwind).worth_following.then_some(())?;
        let mut ids = self.body().instructions_of(block);
        ids.find_map(|(id, _)| self.handler(block, id))?
    }

    /// The edges that the block's terminator gives.
    pub fn for_each_edge(&self, id: BlockId, mut visit: impl FnMut(FlowEdgeKind, BlockId)) {
        let block = &self.body().blocks[id];
        let mut visit = |kind, target| visit(kind, self.forward(target));
        match block.terminator {
            Terminator::Branch {
                condition: Operand::Boolean(holds),
                then,
                otherwise,
                ..
            } => visit(FlowEdgeKind::Next, if holds { then } else { otherwise }),
            Terminator::Branch {
                then,
                otherwise,
                decision,
                ..
            } => {
                for (outcome, target) in [(true, then), (false, otherwise)] {
                    let kind = FlowEdgeKind::Branch {
                        outcome,
                        condition: block.terminator_span,
                        decision,
                    };
                    visit(kind, target);
                }
            }
            Terminator::Switch {
                kind: SwitchKind::Catch,
                ref arms,
                ..
            } => {
                for arm in arms {
                    if !arm.patterns.is_empty() {
                        let parameter = arm.span;
                        visit(FlowEdgeKind::Catch { parameter }, arm.target);
                    } else if self.facts(arm.target).worth_following {
                        visit(FlowEdgeKind::Exception, arm.target);
                    }
                }
            }
            Terminator::Switch { ref arms, .. } => {
                for (index, arm) in (0..).zip(arms) {
                    if !arm.span.is_empty() || !self.is_dead_end(self.forward(arm.target)) {
                        let label = arm.span;
                        visit(FlowEdgeKind::Arm { index, label }, arm.target);
                    }
                }
            }
            _ => block
                .successors()
                .for_each(|target| visit(FlowEdgeKind::Next, target)),
        }
    }

    fn facts(&self, block: BlockId) -> &BlockFacts {
        &self.blocks[block.index()]
    }

    fn forward(&self, block: BlockId) -> BlockId {
        self.facts(block).forward.unwrap_or(block)
    }

    fn is_dead_end(&self, block: BlockId) -> bool {
        self.facts(block).presence == Presence::Omitted
            && matches!(
                self.body().blocks[block].terminator,
                Terminator::Unreachable
            )
    }

    /// Where an empty block leads.
    fn passes_to(&self, id: BlockId) -> Option<BlockId> {
        let block = &self.body().blocks[id];
        if self.facts(id).presence != Presence::Omitted || !block.terminator_span.is_empty() {
            return None;
        }
        match block.terminator {
            Terminator::Jump(target) => Some(target),
            Terminator::Throw(_) => block.unwind,
            _ => None,
        }
    }

    fn skip_empty_blocks(&mut self) {
        let mut path = SmallVec::<[BlockId; 8]>::new();
        for mut block in self.body().blocks.indices() {
            while self.facts(block).forward.is_none() {
                // Pointing at itself until the walk ends also stops the walk in an empty loop.
                self.blocks[block.index()].forward = Some(block);
                let Some(next) = self.passes_to(block) else {
                    break;
                };
                path.push(block);
                block = next;
            }
            let end = self.forward(block);
            for passed in path.drain(..) {
                self.blocks[passed.index()].forward = Some(end);
            }
        }
    }

    fn find_handlers(&mut self) {
        let body = self.body();
        let catches = body.blocks.iter_enumerated();
        let mut pending: Vec<_> = catches
            .filter_map(|(id, block)| is_catch(block).then_some(id))
            .collect();
        pending.extend(self.only_reached_by_exceptions(&pending));
        if pending.is_empty() {
            return;
        }
        let mut backwards = Vec::with_capacity(body.blocks.len());
        for (id, block) in body.blocks.iter_enumerated() {
            backwards.extend(block.successors().map(|next| (next, id)));
            if let Some(handler) = block.unwind {
                let calls = body.instructions_of(id).any(|(_, it)| it.op.can_throw());
                let throws = matches!(block.terminator, Terminator::Throw(_));
                self.blocks[handler.index()].handles_call |= calls || throws;
            }
        }
        backwards.sort_unstable();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut self.blocks[block.index()].worth_following, true) {
                let first = backwards.partition_point(|&(next, _)| next < block);
                let edges = backwards[first..].iter().take_while(|edge| edge.0 == block);
                pending.extend(edges.map(|edge| edge.1));
            }
        }
    }

    /// The blocks of each `finally` whose `try` can only end by an exception.
    fn only_reached_by_exceptions(&self, catches: &[BlockId]) -> Vec<BlockId> {
        let body = self.body();
        let mut normal = vec![false; body.blocks.len()];
        let mut pending = [&[Body::ENTRY], catches].concat();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut normal[id.index()], true) {
                let block = &body.blocks[id];
                pending.extend(block.successors());
                if is_catch(block) && block.successors().next().is_some() {
                    // The last arm passes the exception on.
                    pending.pop();
                }
            }
        }
        let blocks = body.blocks.indices();
        let written = blocks.filter(|&block| self.facts(block).presence == Presence::Written);
        let (normal, mut rest): (Vec<_>, Vec<_>) = written.partition(|block| normal[block.index()]);
        if !rest.is_empty() {
            let spans = |block| {
                let instructions = body.instructions_of(block);
                let written =
                    instructions.filter(|&(id, _)| self.presence(id) == Presence::Written);
                written.map(|(_, instruction)| instruction.span)
            };
            let seen: FxHashSet<Span> = normal.into_iter().flat_map(spans).collect();
            rest.retain(|&block| !spans(block).any(|span| seen.contains(&span)));
        }
        rest
    }
}

pub(super) fn is_catch(block: &Block) -> bool {
    matches!(
        block.terminator,
        Terminator::Switch {
            kind: SwitchKind::Catch,
            ..
        }
    )
}

/// Sorted by instruction.
fn marks(pcfg: &Pcfg, function: FunctionRef) -> Vec<(InstructionId, Mark)> {
    let frames = pcfg.frames_of(function).iter().map(|&id| &pcfg.frames[id]);
    let events = frames
        .filter(|frame| frame.synchronises)
        .flat_map(|frame| &frame.events);
    let marked = events.filter_map(|event| {
        let mark = match &event.kind {
            EventKind::Call { targets, .. } => {
                let mut targets = targets.iter().map(|&target| &pcfg.frames[target]);
                targets
                    .any(|target| target.synchronises)
                    .then_some(Mark::Call)?
            }
            EventKind::Operation { action, .. } => match action {
                Action::Read | Action::Write => return None,
                Action::Release(_) | Action::Leave => Mark::Release,
                _ => Mark::Operation,
            },
            EventKind::Spawn { .. } | EventKind::Join { .. } => Mark::Operation,
        };
        Some((event.at, mark))
    });
    let mut marks: Vec<_> = marked.collect();
    marks.sort_unstable_by_key(|&(at, mark)| (at, std::cmp::Reverse(mark)));
    marks.dedup_by_key(|&mut (at, _)| at);
    marks
}
