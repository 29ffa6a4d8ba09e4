//! Which threads, or which programs, can get to each frame.

use fixedbitset::FixedBitSet;
use petgraph::algo::TarjanScc;
use petgraph::csr::Csr;
use rustc_hash::FxHashMap;
use threadchart_ir::IndexVec;
use threadchart_pcfg::{FrameId, ThreadId, ThreadSetId};

/// A set of members for each frame. Equal sets are stored once; the first is empty.
#[derive(Default)]
pub(super) struct Reach {
    pub of_frame: IndexVec<FrameId, ThreadSetId>,
    pub sets: IndexVec<ThreadSetId, FixedBitSet>,
}

const EMPTY: ThreadSetId = ThreadSetId::from_raw_unchecked(0);

const STACK_PER_FRAME: usize = 1024;

impl Reach {
    /// Each of `entries` puts a member in a frame, and `edges` pass members on.
    pub fn new(
        frames: usize,
        members: usize,
        entries: impl IntoIterator<Item = (FrameId, usize)>,
        edges: impl IntoIterator<Item = (FrameId, FrameId)>,
    ) -> Self {
        // From callee to caller, so that a component comes after all that lead to it.
        let last = frames.checked_sub(1).map(|last| (last as u32, last as u32));
        let mut edges: Vec<_> = edges
            .into_iter()
            .map(|(from, to)| (to.raw(), from.raw()))
            .chain(last)
            .collect();
        edges.sort_unstable();
        edges.dedup();
        let graph = Csr::<(), ()>::from_sorted_edges(&edges).expect("the edges were just sorted");
        let mut own: FxHashMap<FrameId, Vec<usize>> = FxHashMap::default();
        entries
            .into_iter()
            .for_each(|(frame, member)| own.entry(frame).or_default().push(member));

        let mut union = FixedBitSet::with_capacity(members);
        let mut reach = Self {
            of_frame: IndexVec::from_vec(vec![EMPTY; frames]),
            sets: IndexVec::from_vec(vec![union.clone()]),
        };
        let mut ids = FxHashMap::from_iter([(union.clone(), EMPTY)]);
        let (mut inherited, frame_of) = (Vec::new(), |node: &u32| FrameId::from_raw(*node));
        let visit = |component: &[u32]| {
            inherited.clear();
            let callers = component
                .iter()
                .flat_map(|&node| graph.neighbors_slice(node));
            inherited.extend(
                callers
                    .map(|node| reach.of_frame[frame_of(node)])
                    .filter(|&set| set != EMPTY),
            );
            inherited.sort_unstable();
            inherited.dedup();
            let mut added = component
                .iter()
                .filter_map(|node| own.get(&frame_of(node)))
                .flatten()
                .peekable();
            let set = if added.peek().is_none() && inherited.len() <= 1 {
                inherited.first().copied().unwrap_or(EMPTY)
            } else {
                union.clear();
                union.extend(added.copied());
                inherited
                    .iter()
                    .for_each(|&set| union.union_with(&reach.sets[set]));
                ids.get(&union).copied().unwrap_or_else(|| {
                    let set = reach.sets.push(union.clone());
                    ids.insert(union.clone(), set);
                    set
                })
            };
            component
                .iter()
                .for_each(|node| reach.of_frame[frame_of(node)] = set);
        };
        // The search recurses once for each frame of a chain.
        stacker::maybe_grow(
            frames * STACK_PER_FRAME,
            (frames + 1000) * STACK_PER_FRAME,
            || TarjanScc::new().run(&graph, visit),
        );
        reach
    }

    pub fn members(&self, frame: FrameId) -> impl Iterator<Item = usize> {
        self.sets[self.of_frame[frame]].ones()
    }

    pub fn threads(&self, frame: FrameId) -> impl Iterator<Item = ThreadId> {
        self.members(frame).map(ThreadId::new)
    }

    pub fn is_reached(&self, frame: FrameId) -> bool {
        self.of_frame[frame] != EMPTY
    }
}
