//! Follows each sender of a channel from owner to owner, to the places that can drop it.
//!
//! Whatever is not understood counts as a drop, so a sender is never taken to live too long.

use super::code::{op_at, successors};
use super::ownership::{Holder, Use};
use super::walk::Mark;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use smallvec::smallvec;
use threadchart_ir::{BlockId, InstructionId, Name, Op, Operand, Terminator, TypeRef};
use threadchart_pcfg::{Moment, Pcfg};

/// Blocks and borrows that are looked at for one sender.
const MAX_STEPS: usize = 600;
const MAX_SENDERS: usize = 32;

#[derive(Clone)]
pub(super) struct Sender {
    /// The call that makes the channel, or the `clone`.
    pub made: Moment,
    pub drops: Vec<Mark>,
}

pub(super) struct Tracker<'t> {
    pub pcfg: &'t Pcfg,
    pub followed: &'t FixedBitSet,
    clones: Vec<(Moment, Holder)>,
    drops: Vec<Mark>,
    owners: Vec<(Holder, BlockId, u32)>,
    borrowers: Vec<Holder>,
}

/// The senders of the channel that this call makes, as far as they can be followed.
pub(super) fn senders(pcfg: &Pcfg, followed: &FixedBitSet, made: Moment) -> Vec<Sender> {
    let first = op_at(pcfg, made).dest().map(|local| {
        (
            made,
            Holder {
                frame: made.0,
                local,
                path: smallvec![Name::from("0")],
            },
        )
    });
    let mut tracker = Tracker {
        pcfg,
        followed,
        clones: Vec::from_iter(first),
        drops: Vec::new(),
        owners: Vec::new(),
        borrowers: Vec::new(),
    };
    let mut found = Vec::new();
    while let Some((made, holder)) = tracker
        .clones
        .get(found.len())
        .filter(|_| found.len() < MAX_SENDERS)
        .cloned()
    {
        found.push(tracker.follow(made, holder));
    }
    found
}

impl Tracker<'_> {
    fn follow(&mut self, made: Moment, holder: Holder) -> Sender {
        self.own_after(made, holder);
        let (mut owned, mut lent) = (FxHashSet::default(), FxHashSet::default());
        while owned.len() + lent.len() < MAX_STEPS {
            if let Some(holder) = self.borrowers.pop() {
                if lent.insert(holder.clone()) {
                    self.borrow(&holder);
                }
            } else if let Some(owner) = self.owners.pop() {
                if owned.insert(owner.clone()) {
                    self.own(owner);
                }
            } else {
                return Sender {
                    made,
                    drops: std::mem::take(&mut self.drops),
                };
            }
        }
        (self.owners, self.borrowers, self.drops) = Default::default();
        Sender {
            made,
            drops: vec![Mark::At(made)],
        }
    }

    fn own_after(&mut self, (frame, at): Moment, holder: Holder) {
        self.owners
            .push((holder, self.pcfg.body(frame).block_of(at), at.raw() + 1));
    }

    fn own(&mut self, (holder, block, from): (Holder, BlockId, u32)) {
        let (frame, own) = (holder.frame, &self.pcfg.body(holder.frame).blocks[block]);
        for at in (from..own.instructions.end).map(|it| (frame, InstructionId::from_raw(it))) {
            let mut is_gone = false;
            for found in self.uses_at(at, &holder) {
                is_gone |= matches!(found, Use::Moves(_) | Use::Drops(_));
                match found {
                    Use::Moves(next) if next.frame == frame => self.own_after(at, next),
                    Use::Moves(next) if self.followed.contains(next.frame.index()) => {
                        let entry = self.pcfg.body(next.frame).blocks.iter_enumerated().next();
                        self.owners
                            .extend(entry.map(|(block, it)| (next, block, it.instructions.start)));
                    }
                    Use::Moves(_) => self.drops.push(Mark::At(at)),
                    other => self.note(at, other),
                }
            }
            if is_gone {
                return;
            }
        }
        match own.terminator {
            Terminator::Return(Operand::Local(result)) if result == holder.local => {
                self.give_back(&holder)
            }
            Terminator::Return(_) => self.drops.push(Mark::Exit(frame)),
            _ => {
                let (blocks, next) = (
                    &self.pcfg.body(frame).blocks,
                    successors(self.pcfg, frame, block),
                );
                self.owners.extend(
                    next.into_iter()
                        .map(|it| (holder.clone(), it, blocks[it].instructions.start)),
                );
            }
        }
    }

    fn give_back(&mut self, holder: &Holder) {
        let (pcfg, calls) = (self.pcfg, self.pcfg.callers_of(holder.frame));
        for at in calls.iter().map(|&it| pcfg.moment(it)) {
            let is_named = !pcfg.declarations.functions[pcfg.frames[holder.frame].key]
                .name
                .is_empty();
            match op_at(pcfg, at).dest().filter(|_| is_named) {
                Some(local) => self.own_after(
                    at,
                    Holder {
                        frame: at.0,
                        local,
                        path: holder.path.clone(),
                    },
                ),
                None => self.drops.push(Mark::At(at)),
            }
        }
        if calls.is_empty() {
            // A library's user may do nothing with it but drop it.
            let functions = &pcfg.declarations.functions;
            let owner = functions[pcfg.frames[holder.frame].key].owner.iter();
            let members = owner
                .flat_map(|&it| &pcfg.declarations.types[it].members)
                .map(|&it| &functions[it]);
            let destructors = members
                .filter(|it| it.name == "drop" && it.of_trait.is_some())
                .flat_map(|it| pcfg.frames_of(it.at));
            let destructors = destructors.filter(|&&it| pcfg.threads_entering(it).next().is_some());
            let found = self.destroy(
                &Vec::from_iter(destructors.copied()),
                holder,
                Mark::Exit(holder.frame),
            );
            found
                .into_iter()
                .for_each(|it| self.note((holder.frame, InstructionId::new(0)), it));
        }
    }

    /// Goes through every use of a reference, in no order.
    fn borrow(&mut self, holder: &Holder) {
        let (frame, body) = (holder.frame, self.pcfg.body(holder.frame));
        // A closure that uses what it captures by value takes it, with or without `move`.
        let is_captured = body.locals[holder.local].captures.is_some();
        for (at, instruction) in body.instructions.iter_enumerated() {
            if matches!(instruction.op, Op::Drop { .. })
                || instruction.op.dest() == Some(holder.local) && !is_captured
            {
                continue;
            }
            for found in self.uses_at((frame, at), holder) {
                match found {
                    Use::Moves(next)
                        if !is_captured
                            && (next.frame == frame || self.may_be_reference(&next)) =>
                    {
                        self.borrowers.push(next);
                    }
                    Use::Moves(_) => self.drops.push(Mark::At((frame, at))),
                    other => self.note((frame, at), other),
                }
            }
        }
        if body.blocks.iter().any(|it| matches!(it.terminator, Terminator::Return(Operand::Local(it)) if it == holder.local)) {
            self.drops.push(Mark::Exit(frame));
        }
    }

    fn may_be_reference(&self, holder: &Holder) -> bool {
        let local = &self.pcfg.body(holder.frame).locals[holder.local];
        let ir = &self.pcfg.workspace.files[self.pcfg.frames[holder.frame].function.file].ir;
        local.captures.is_some()
            || local
                .declared
                .is_some_and(|it| matches!(ir.type_refs[it], TypeRef::Reference(_)))
    }

    fn note(&mut self, at: Moment, found: Use) {
        match found {
            Use::Lends(holder) | Use::Moves(holder) => self.borrowers.push(holder),
            Use::Clones(_) if self.clones.iter().any(|it| it.0 == at) => {}
            Use::Clones(holder) => self.clones.push((at, holder)),
            Use::Drops(mark) => self.drops.push(mark),
        }
    }
}
