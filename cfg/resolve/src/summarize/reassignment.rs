//! Keeps the values of a reassigned variable apart, up to where paths meet.

use super::{Summarizer, Value};
use threadchart_ir::{BlockId, IndexVec, LocalId};

/// Locals whose latest assignment is known, each with that value and with the one of all its
/// assignments.
pub(super) type Latest = Vec<(LocalId, Value, Value)>;

/// More variables than this are not kept apart at one time.
const MAX_LOCALS: usize = 16;

impl Summarizer<'_, '_> {
    /// Goes through the instructions block by block.
    pub(super) fn follow_blocks(&mut self) {
        let body = &self.function.body;
        let mut order: Vec<_> = body.blocks.indices().collect();
        order.sort_by_key(|&block| {
            (
                body.blocks[block].instructions.start,
                body.blocks[block].instructions.end,
            )
        });
        // An exception can come from anywhere in a block, so its handler knows nothing.
        let mut unseen: IndexVec<BlockId, u32> = body.blocks.iter().map(|_| 0).collect();
        body.blocks
            .iter()
            .flat_map(|block| block.successors().chain(block.unwind))
            .for_each(|next| unseen[next] += 1);
        let mut arriving: IndexVec<BlockId, Option<Latest>> =
            body.blocks.iter().map(|_| None).collect();
        for block in order {
            self.latest = arriving[block]
                .take()
                .filter(|_| unseen[block] == 0)
                .unwrap_or_default();
            self.latest
                .iter()
                .for_each(|(local, own, _)| self.values[*local] = own.clone());
            body.instructions_of(block)
                .for_each(|(id, _)| self.step(id));
            let latest = std::mem::take(&mut self.latest);
            latest
                .iter()
                .for_each(|(local, _, all)| self.values[*local] = all.clone());
            for next in body.blocks[block].successors() {
                unseen[next] -= 1;
                let agreed = arriving[next].get_or_insert_with(|| latest.clone());
                agreed.retain(|(local, own, _)| {
                    latest
                        .iter()
                        .any(|it| it.0 == *local && it.1.var() == own.var())
                });
            }
        }
    }

    /// Before an assignment: the local stands for all its values again.
    pub(super) fn forget_latest(&mut self, local: LocalId) {
        if let Some(index) = self.latest.iter().position(|it| it.0 == local) {
            self.values[local] = self.latest.swap_remove(index).2;
        }
    }

    pub(super) fn remember_latest(&mut self, local: LocalId, value: Value) {
        // A closure may assign it too, and in Rust so may anything that borrows it.
        let is_alone = self.assignments[local.index()] < u8::MAX && !self.is_lent(local);
        if is_alone
            && self.latest.len() < MAX_LOCALS
            && value.var().is_some()
            && self.function.body.locals[local].name.is_some()
        {
            let own = self.retype(value, self.values[local].ty.clone());
            let all = std::mem::replace(&mut self.values[local], own.clone());
            self.latest.push((local, own, all));
        }
    }

    fn is_lent(&self, local: LocalId) -> bool {
        use threadchart_ir::{Op, Place};
        let lends = |op: &Op| matches!(*op, Op::Borrow { place: Place::Local(lent), mutable: true, .. } if lent == local);
        let instructions = &self.function.body.instructions;
        self.language.drops_values()
            && (instructions.len() > 2000 || instructions.iter().any(|it| lends(&it.op)))
    }
}
