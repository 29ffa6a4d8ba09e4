//! The shapes of code in which a join covers more than its own path.

use super::progress::{Progress, UNTOUCHED};
use rustc_hash::FxHashSet;
use threadchart_ir::{BlockId, Body, InstructionId, Terminator};
use threadchart_pcfg::{LoopId, Loops, handle_test};

/// Edges on which a join is as good as done: the one that skips it for want of a handle, and those
/// that leave a loop which joins in every round.
pub(super) fn implied_joins(
    body: &Body,
    loops: &Loops,
    at: InstructionId,
    effect: Progress,
) -> Vec<((BlockId, BlockId), Progress)> {
    let (mut edges, mut block) = (Vec::new(), loops.block_of(at));
    if let Some((test, skip)) = handle_test(body, block, at) {
        edges.push((
            (test, skip),
            Progress {
                started: 0,
                running: 0,
                ..effect
            },
        ));
        block = test;
    }
    if let Some(id) = loops
        .around(at)
        .filter(|&id| is_in_every_round(body, loops, id, block))
    {
        let straight = |&block: &BlockId| match body.blocks[block].terminator {
            Terminator::Jump(next) => Some(next),
            _ => None,
        };
        let test = std::iter::successors(Some(loops.loops[id].header), straight)
            .take(8)
            .last()
            .unwrap_or(block);
        let exits = body.blocks[test]
            .successors()
            .filter(|&next| !loops.contains(id, next));
        edges.extend(exits.map(|next| {
            (
                (test, next),
                Progress {
                    kept: effect.unnamed,
                    unnamed: effect.unnamed,
                    ..UNTOUCHED
                },
            )
        }));
    }
    edges
}

fn is_in_every_round(body: &Body, loops: &Loops, id: LoopId, wanted: BlockId) -> bool {
    let header = loops.loops[id].header;
    let (mut seen, mut pending) = (FxHashSet::from_iter([wanted]), vec![header]);
    while let Some(block) = pending.pop() {
        if loops.contains(id, block) && seen.insert(block) {
            if body.blocks[block].successors().any(|next| next == header) {
                return false;
            }
            pending.extend(body.blocks[block].successors());
        }
    }
    true
}
