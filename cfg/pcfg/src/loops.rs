//! The loops of a function's control-flow graph.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use threadchart_ir::{BlockId, Body, IndexVec, InstructionId, ids};

ids!(pub LoopId);

/// Loops nested deeper than this count as the one around them.
const MAX_NESTING: usize = 16;

pub struct Loops {
    pub loops: IndexVec<LoopId, Loop>,
    innermost: IndexVec<BlockId, Option<LoopId>>,
    block_of: IndexVec<InstructionId, BlockId>,
}

pub struct Loop {
    pub header: BlockId,
    pub outer: Option<LoopId>,
}

impl Loops {
    pub fn of(body: &Body) -> Self {
        let mut found = Self {
            loops: IndexVec::new(),
            innermost: body.blocks.iter().map(|_| None).collect(),
            block_of: body.instructions.iter().map(|_| Body::ENTRY).collect(),
        };
        for block in body.blocks.indices() {
            body.instructions_of(block)
                .for_each(|(id, _)| found.block_of[id] = block);
        }
        let ranks = ranks(body);
        let mut pending = vec![(body.blocks.indices().collect::<Vec<_>>(), None, 0)];
        while let Some((blocks, outer, depth)) = pending.pop() {
            let cut = outer.map(|outer: LoopId| found.loops[outer].header);
            for blocks in cycles(body, &blocks, cut) {
                let header = blocks
                    .iter()
                    .copied()
                    .min_by_key(|&block| ranks[block])
                    .unwrap_or(Body::ENTRY);
                let id = found.loops.next_idx();
                blocks
                    .iter()
                    .for_each(|&block| found.innermost[block] = Some(id));
                if depth < MAX_NESTING {
                    pending.push((blocks, Some(id), depth + 1));
                }
                found.loops.push(Loop { header, outer });
            }
        }
        found
    }

    pub fn block_of(&self, at: InstructionId) -> BlockId {
        self.block_of.get(at).copied().unwrap_or(Body::ENTRY)
    }

    pub fn around(&self, at: InstructionId) -> Option<LoopId> {
        self.innermost.get(self.block_of(at)).copied().flatten()
    }

    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.innermost[to].is_some_and(|id| self.loops[id].header == to && self.contains(id, from))
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        std::iter::successors(self.innermost[block], |&inner| self.loops[inner].outer)
            .any(|it| it == id)
    }
}

/// The blocks that can follow, by an exception too.
pub fn all_successors(body: &Body, block: BlockId) -> impl Iterator<Item = BlockId> {
    body.blocks[block]
        .successors()
        .chain(body.blocks[block].unwind)
}

/// Each block's place in a breadth-first walk, in which a loop's header comes before the rest.
fn ranks(body: &Body) -> IndexVec<BlockId, usize> {
    let mut ranks: IndexVec<BlockId, _> = body.blocks.iter().map(|_| usize::MAX).collect();
    let mut order: Vec<_> = body.blocks.indices().take(1).collect();
    let mut next = 0;
    while let Some(&block) = order.get(next) {
        next += 1;
        if ranks[block] == usize::MAX {
            ranks[block] = next;
            order.extend(all_successors(body, block));
        }
    }
    ranks
}

/// The cyclic components among `blocks`, without the edges into `cut`.
fn cycles(body: &Body, blocks: &[BlockId], cut: Option<BlockId>) -> Vec<Vec<BlockId>> {
    let mut graph = DiGraph::<BlockId, ()>::with_capacity(blocks.len(), blocks.len());
    let nodes: FxHashMap<_, _> = blocks
        .iter()
        .map(|&block| (block, graph.add_node(block)))
        .collect();
    for (index, &block) in blocks.iter().enumerate() {
        for next in all_successors(body, block).filter(|&next| Some(next) != cut) {
            if let Some(&next) = nodes.get(&next) {
                graph.add_edge(NodeIndex::new(index), next, ());
            }
        }
    }
    let components = kosaraju_scc(&graph).into_iter();
    let cyclic =
        components.filter(|nodes| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]));
    cyclic
        .map(|nodes| nodes.into_iter().map(|node| graph[node]).collect())
        .collect()
}
