//! The states and steps of one thread, with its callees inlined.

use super::script::Place;
use super::step::{Act, Step};
use fixedbitset::FixedBitSet;
use threadchart_ir::{FunctionRef, IndexVec, ids};
use threadchart_pcfg::Exit;

ids!(pub(super) SpotId);

/// Spots are in depth-first order from [`Self::FIRST`], but for the end, which comes last.
#[derive(Debug)]
pub(super) struct Track {
    pub spots: IndexVec<SpotId, Spot>,
    /// Sorted by `from`.
    pub arcs: Vec<Arc>,
    /// Places in `arcs`, sorted by `to`.
    backwards: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub kind: SpotKind,
    /// `None` where a thread has no code.
    pub function: Option<FunctionRef>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum SpotKind {
    Idle,
    /// Between the entries of a thread that runs any of them.
    Choosing,
    Code(Place),
    /// The way out of a copy that several calls share.
    Leaving(Exit),
    /// An exception or a panic has left the thread's entry.
    Failed,
    End,
    Environment,
}

#[derive(Clone, Debug)]
pub(super) struct Arc {
    pub from: SpotId,
    pub to: SpotId,
    pub act: Act,
}

impl Track {
    pub const FIRST: SpotId = SpotId::from_raw_unchecked(0);

    /// Keeps what `first` reaches, and `end`.
    pub fn new(
        spots: &IndexVec<SpotId, Spot>,
        mut arcs: Vec<Arc>,
        first: SpotId,
        end: SpotId,
    ) -> Self {
        arcs.sort_by_key(|arc| arc.from);
        let mut kept = IndexVec::new();
        let mut numbers: IndexVec<SpotId, Option<SpotId>> = spots.iter().map(|_| None).collect();
        let mut pending = vec![first];
        while let Some(spot) = pending.pop() {
            if spot != end && numbers[spot].is_none() {
                numbers[spot] = Some(kept.push(spots[spot]));
                pending.extend(leaving(&arcs, spot).iter().rev().map(|arc| arc.to));
            }
        }
        numbers[end] = Some(kept.push(spots[end]));
        let renumbered = arcs.into_iter().filter_map(|arc| {
            let (from, to) = (numbers[arc.from]?, numbers[arc.to]?);
            Some(Arc { from, to, ..arc })
        });
        let mut arcs: Vec<_> = renumbered.collect();
        arcs.sort_by_key(|arc| arc.from);
        let mut backwards: Vec<_> = (0..arcs.len()).collect();
        backwards.sort_by_key(|&index| arcs[index].to);
        Self {
            spots: kept,
            arcs,
            backwards,
        }
    }

    /// One spot, at which any of the steps can be taken.
    pub fn of_environment(steps: Vec<Step>) -> Self {
        let spot = Spot {
            kind: SpotKind::Environment,
            function: None,
        };
        let arcs = steps.into_iter().map(|step| Arc {
            from: Self::FIRST,
            to: Self::FIRST,
            act: step.into(),
        });
        let spots = IndexVec::from_vec(vec![spot]);
        Self::new(&spots, arcs.collect(), Self::FIRST, Self::FIRST)
    }

    pub fn end(&self) -> SpotId {
        self.spots.last_idx()
    }

    pub fn arcs_from(&self, spot: SpotId) -> &[Arc] {
        leaving(&self.arcs, spot)
    }

    pub fn arcs_into(&self, spot: SpotId) -> impl Iterator<Item = &Arc> {
        let first = self
            .backwards
            .partition_point(|&it| self.arcs[it].to < spot);
        let arcs = self.backwards[first..].iter().map(|&it| &self.arcs[it]);
        arcs.take_while(move |arc| arc.to == spot)
    }

    /// The seeds, and what they lead to over the arcs that `follows` accepts.
    pub fn after(&self, seeds: &[SpotId], follows: impl Fn(&Arc) -> bool) -> FixedBitSet {
        self.close(seeds, |spot, pending| {
            let arcs = self.arcs_from(spot).iter().filter(|arc| follows(arc));
            pending.extend(arcs.map(|arc| arc.to));
        })
    }

    /// The seeds, and what leads to them over the arcs that `follows` accepts.
    pub fn before(&self, seeds: &[SpotId], follows: impl Fn(&Arc) -> bool) -> FixedBitSet {
        self.close(seeds, |spot, pending| {
            let arcs = self.arcs_into(spot);
            pending.extend(arcs.filter(|arc| follows(arc)).map(|arc| arc.from));
        })
    }

    fn close(&self, seeds: &[SpotId], extend: impl Fn(SpotId, &mut Vec<SpotId>)) -> FixedBitSet {
        let mut reached = FixedBitSet::with_capacity(self.spots.len());
        let mut pending = seeds.to_vec();
        while let Some(spot) = pending.pop() {
            if !reached.put(spot.index()) {
                extend(spot, &mut pending);
            }
        }
        reached
    }
}

fn leaving(arcs: &[Arc], spot: SpotId) -> &[Arc] {
    let start = arcs.partition_point(|arc| arc.from < spot);
    &arcs[start..start + arcs[start..].partition_point(|arc| arc.from == spot)]
}
