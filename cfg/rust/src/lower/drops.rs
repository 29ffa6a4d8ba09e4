//! The regions at whose end locals are dropped, and the jumps that leave them early.
//!
//! An early exit waits until its region closes. Then all the exits with one destination share one
//! chain of drops, each entering it at the last local that it has seen.

use super::Lowering;
use super::variables::Holds;
use threadchart_ir::{BlockId, LocalId, Op, Operand, Span, Terminator};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    /// The variables of a block. Temporaries made inside outlive them.
    Variables,
    /// A temporary scope, which also drops the temporaries made inside.
    Temporaries,
}

/// Where a jump goes, with the number of regions that are open there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Destination {
    Block(BlockId, usize),
    /// Returns the local, or `Other`.
    Return(Option<LocalId>),
}

#[derive(Default)]
pub struct Regions {
    open: Vec<Region>,
    exits: Vec<Exit>,
    /// How many drops were scheduled so far.
    clock: u32,
    /// How many of them are still to come.
    scheduled: usize,
}

struct Region {
    /// Each with the time at which it was scheduled.
    drops: Vec<(LocalId, u32)>,
    /// The index of the nearest temporary scope, which may be this one.
    temporaries: usize,
    first_exit: usize,
    /// The mark of the variables that were visible before it.
    variables: usize,
}

#[derive(Clone, Copy)]
struct Exit {
    /// The block whose terminator is still to be filled in.
    from: BlockId,
    to: Destination,
    time: u32,
}

/// Exits that have seen different temporaries of an outer region get chains of their own, up to this
/// many. The last one also drops temporaries that some of its exits never set.
const MAX_CHAINS: usize = 4;

impl Destination {
    fn depth(self) -> usize {
        match self {
            Self::Block(_, depth) => depth,
            Self::Return(_) => 0,
        }
    }

    fn terminator(self) -> Terminator {
        match self {
            Self::Block(block, _) => Terminator::Jump(block),
            Self::Return(value) => Terminator::Return(value.map_or(Operand::Other, Operand::Local)),
        }
    }
}

impl Regions {
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn has_drops(&self) -> bool {
        self.scheduled > 0
    }

    /// The mark of the variables declared in the region at `index`, and in those inside it.
    pub fn variables_of(&self, index: usize) -> usize {
        self.open[index].variables
    }

    fn seen(&self, region: usize, time: u32) -> usize {
        self.open[region]
            .drops
            .partition_point(|&(_, scheduled)| scheduled < time)
    }
}

impl Lowering<'_> {
    /// Runs `inside` in a region that ends with the last character of `span`.
    pub(super) fn region<R>(
        &mut self,
        lifetime: Lifetime,
        span: Span,
        inside: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let regions = &mut self.frame.regions;
        let temporaries = match regions.open.last() {
            Some(outer) if lifetime == Lifetime::Variables => outer.temporaries,
            _ => regions.depth(),
        };
        regions.open.push(Region {
            drops: Vec::new(),
            temporaries,
            first_exit: regions.exits.len(),
            variables: self.variables.mark(),
        });
        let result = inside(self);
        self.close_region(span);
        result
    }

    /// Drops `local` at the end of the innermost region.
    pub(super) fn drop_variable(&mut self, local: LocalId) {
        self.drop_with(self.frame.regions.depth() - 1, local);
    }

    /// Drops `local` at the end of the innermost temporary scope.
    pub(super) fn drop_temporary(&mut self, local: LocalId) {
        if let Some(region) = self.frame.regions.open.last() {
            self.drop_with(region.temporaries, local);
        }
    }

    pub(super) fn drop_with(&mut self, region: usize, local: LocalId) {
        if self.frame.holds[local] == Holds::Anything {
            let regions = &mut self.frame.regions;
            regions.open[region].drops.push((local, regions.clock));
            regions.clock += 1;
            regions.scheduled += 1;
        }
    }

    /// A new block outside the regions that are opened from now on.
    pub(super) fn new_destination(&mut self) -> (BlockId, Destination) {
        let block = self.new_block();
        (block, Destination::Block(block, self.frame.regions.depth()))
    }

    /// Ends the open block with a jump that drops what it leaves behind.
    pub(super) fn leave(&mut self, to: Destination, span: Span) {
        if let Some(from) = self.frame.builder.current() {
            self.terminate(to.terminator(), span);
            self.add_exit(from, to);
        }
    }

    /// A block that a branch can name to go to `to` from here.
    pub(super) fn way_to(&mut self, to: Destination) -> BlockId {
        let left = &self.frame.regions.open[to.depth()..];
        match to {
            Destination::Block(block, _) if left.iter().all(|it| it.drops.is_empty()) => block,
            _ => {
                let from = self.new_block();
                self.frame.builder.body.blocks[from].terminator = to.terminator();
                self.add_exit(from, to);
                from
            }
        }
    }

    fn add_exit(&mut self, from: BlockId, to: Destination) {
        let regions = &mut self.frame.regions;
        if regions.has_drops() {
            let time = regions.clock;
            regions.exits.push(Exit { from, to, time });
        }
    }

    fn close_region(&mut self, span: Span) {
        let index = self.frame.regions.depth() - 1;
        let count = self.frame.regions.open[index].drops.len();
        if count > 0 {
            let end = self.last_character(span);
            if self.frame.builder.is_open() {
                self.emit_drops(0..count, end);
            }
            self.drop_on_exits(index, end);
        }
        let regions = &mut self.frame.regions;
        regions.scheduled -= count;
        if let Some(region) = regions.open.pop() {
            self.variables.forget(region.variables);
        }
    }

    fn emit_drops(&mut self, positions: std::ops::Range<usize>, end: Span) {
        let index = self.frame.regions.depth() - 1;
        for position in positions.rev() {
            let (local, _) = self.frame.regions.open[index].drops[position];
            self.emit(Op::Drop { local }, end);
        }
    }

    /// Sends the exits that leave the region at `index` through its drops.
    fn drop_on_exits(&mut self, index: usize, end: Span) {
        let regions = &mut self.frame.regions;
        let mut exits = regions.exits.split_off(regions.open[index].first_exit);
        exits.retain(|exit| exit.to.depth() <= index);
        let (_, first_scheduled) = regions.open[index].drops[0];
        regions
            .exits
            .extend(exits.extract_if(.., |exit| exit.time <= first_scheduled));
        if exits.is_empty() {
            return;
        }
        exits.sort_by_key(|exit| (exit.to, exit.time));
        let mut join = None;
        self.jump_to_join(&mut join);
        let outer = self.frame.regions.open[index].temporaries;
        for mut rest in exits.chunk_by(|one, next| one.to == next.to) {
            for chains in 1..=MAX_CHAINS {
                let Some(first) = rest.first() else { break };
                let seen = |exit: &Exit| self.frame.regions.seen(outer, exit.time);
                let is_last = chains == MAX_CHAINS || outer == index;
                let shared = rest.partition_point(|exit| is_last || seen(exit) == seen(first));
                self.chain(&rest[..shared], end);
                rest = &rest[shared..];
            }
        }
        self.resume(join);
    }

    /// One chain for exits that have one destination and are sorted by time.
    fn chain(&mut self, exits: &[Exit], end: Span) {
        let Some(&latest) = exits.last() else { return };
        let index = self.frame.regions.depth() - 1;
        let (mut entry, mut left) = (latest.from, 0);
        for exit in exits.iter().rev() {
            let seen = self.frame.regions.seen(index, exit.time);
            if seen != left {
                self.emit_drops(seen..left, end);
                (entry, left) = (self.new_block(), seen);
                self.start(entry);
            }
            self.frame.builder.body.blocks[exit.from].terminator = Terminator::Jump(entry);
        }
        self.emit_drops(0..left, end);
        self.terminate(latest.to.terminator(), Span::default());
        self.frame.regions.exits.push(Exit {
            from: entry,
            ..latest
        });
    }
}
