//! Searches the product of the model and a mutant, breadth first, for a test that tells them apart.
//!
//! Until a step in its footprint, a mutant is the model. So the model is explored once, for all
//! mutants, and each search starts from those steps and drops a pair whose sides meet again. That
//! takes in every real run, and perhaps more: if it finds no test there is none, and a test that
//! really kills is a shortest one. Only if the test does not kill is the whole product searched.

mod atlas;

use crate::{Behaviour, Footprint, Halt, Notation, Rival, Verdict, Witness};
use atlas::{Atlas, Tree, Way};
use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock, PoisonError};

/// Most mutants are decided near the start, so the bound is raised by these shifts.
const STAGES: [u32; 3] = [7, 3, 0];
const LEAST_STAGE: usize = 1000;

pub struct Product<'a, N: Notation> {
    original: &'a dyn Behaviour<N>,
    most_states: usize,
    atlases: [OnceLock<Atlas<N>>; STAGES.len()],
    faults: Faults,
}

/// The ways in which the model itself was seen to fail.
type Faults = Mutex<BTreeSet<String>>;

/// Where a way to a pair begins.
#[derive(Clone, Copy)]
enum Origin {
    /// A state of the atlas, which both sides are in.
    Shared(usize),
    Pair(usize),
}

struct Search<'a, N: Notation> {
    original: &'a dyn Behaviour<N>,
    mutant: &'a dyn Behaviour<N>,
    atlas: Option<&'a Atlas<N>>,
    faults: &'a Faults,
    pairs: Tree<[N::State; 2], Origin, N::Input>,
    /// Some step was not followed.
    is_cut: bool,
}

impl<'a, N: Notation> Product<'a, N> {
    /// The bound is on the model's states, and on the pairs of each search.
    pub fn new(original: &'a dyn Behaviour<N>, most_states: usize) -> Self {
        Self {
            original,
            most_states,
            atlases: Default::default(),
            faults: Faults::default(),
        }
    }

    pub fn fault_of_model(&self) -> Option<Halt> {
        let faults = self.faults.lock().unwrap_or_else(PoisonError::into_inner);
        faults.first().cloned().map(Halt::Fault)
    }

    pub fn most_states(&self) -> usize {
        self.most_states
    }

    /// Never [`Verdict::Killed`].
    pub fn separate(&self, rival: &Rival<N>) -> Verdict<N::Input> {
        if rival.behaviour.is_evidently_equivalent() {
            return Verdict::Equivalent;
        }
        match self.search_in_stages(rival) {
            Verdict::Unknown => {
                let test = rival.behaviour.distant_test();
                test.map_or(Verdict::Unknown, |it| {
                    Verdict::Live(Witness {
                        inputs: it.into(),
                        is_shortest: false,
                    })
                })
            }
            decided => decided,
        }
    }

    fn search_in_stages(&self, rival: &Rival<N>) -> Verdict<N::Input> {
        if matches!(rival.footprint, Footprint::Anywhere) {
            return self.search_all(rival);
        }
        let mut verdict = Verdict::Unknown;
        for (shift, atlas) in STAGES.into_iter().zip(&self.atlases) {
            let bound = (self.most_states >> shift)
                .max(LEAST_STAGE)
                .min(self.most_states);
            let atlas = atlas.get_or_init(|| Atlas::new(self.original, bound));
            match self
                .search(rival, Some(atlas))
                .run(atlas.steps_in(&rival.footprint), bound)
            {
                Verdict::Live(it) if !self.is_killed_by(rival, &it.inputs) => {
                    return self.search_all(rival);
                }
                Verdict::Live(it) if !it.is_shortest => verdict = Verdict::Live(it),
                Verdict::Unknown => {}
                decided => return decided,
            }
        }
        verdict
    }

    fn search<'s>(&'s self, rival: &Rival<'s, N>, atlas: Option<&'s Atlas<N>>) -> Search<'s, N> {
        Search {
            original: self.original,
            mutant: rival.behaviour,
            atlas,
            faults: &self.faults,
            pairs: Tree::default(),
            is_cut: false,
        }
    }

    fn search_all(&self, rival: &Rival<N>) -> Verdict<N::Input> {
        let mut search = self.search(rival, None);
        match [self.original, rival.behaviour].map(|it| it.start()) {
            [Ok(ours), Ok(its)] if self.original.look(&ours) == rival.behaviour.look(&its) => {
                search.pairs.insert([ours, its], None);
                search.run(std::iter::empty(), self.most_states)
            }
            [Err(_), _] | [_, Err(Halt::Limit)] => Verdict::Unknown,
            _ => Verdict::Live(Witness {
                inputs: Box::new([]),
                is_shortest: true,
            }),
        }
    }

    fn is_killed_by(&self, rival: &Rival<N>, inputs: &[N::Input]) -> bool {
        crate::replay::replay(self.original, rival.behaviour, inputs).kills()
    }
}

impl<N: Notation> Search<'_, N> {
    /// `seeds` are steps from states of the atlas, nearest first.
    fn run(
        mut self,
        seeds: impl Iterator<Item = (usize, N::Input)>,
        bound: usize,
    ) -> Verdict<N::Input> {
        let (mut seeds, mut next) = (seeds.peekable(), 0);
        for depth in 0.. {
            let layer = next..self.pairs.len();
            next = layer.end;
            if let Some(atlas) = self.atlas {
                self.is_cut |= !atlas.has_all_at(depth);
                while let Some((state, input)) = seeds.next_if(|it| atlas.depth(it.0) == depth) {
                    if self.parts(Origin::Shared(state), &input) {
                        return self.witness(Origin::Shared(state), input);
                    }
                }
            }
            for pair in layer {
                let [ours, its] = self.pairs.node(pair);
                let inputs = self.mutant.inputs(ours, its);
                self.is_cut |= !inputs.is_exhaustive;
                for input in inputs.list {
                    if self.parts(Origin::Pair(pair), &input) {
                        return self.witness(Origin::Pair(pair), input);
                    }
                }
                if self.pairs.len() > bound {
                    return Verdict::Unknown;
                }
            }
            if next == self.pairs.len() && seeds.peek().is_none() {
                break;
            }
        }
        match self.is_cut || self.atlas.is_some_and(|it| !it.has_all_at(usize::MAX)) {
            true => Verdict::Unknown,
            false => Verdict::Equivalent,
        }
    }

    /// Takes the step, and says whether a tester sees a difference.
    fn parts(&mut self, from: Origin, input: &N::Input) -> bool {
        let [ours, its] = match (from, self.atlas) {
            (Origin::Pair(pair), _) => self.pairs.node(pair).each_ref(),
            (Origin::Shared(state), Some(atlas)) => [atlas.state(state); 2],
            (Origin::Shared(_), None) => unreachable!("seeds come from an atlas"),
        };
        let steps = (
            self.original.step(ours, input),
            self.mutant.step(its, input),
        );
        let pair = match steps {
            // No test may go on where the model fails, but a mutant that does is not the same.
            (Err(Halt::Fault(cause)), other) => {
                self.is_cut |= !matches!(other, Err(Halt::Fault(_)));
                let faults = self.faults.lock();
                faults.unwrap_or_else(PoisonError::into_inner).insert(cause);
                return false;
            }
            (Err(Halt::Limit), _) | (_, Err(Halt::Limit)) => {
                self.is_cut = true;
                return false;
            }
            (Ok(a), Ok(b)) if a.output == b.output => match (a.target, b.target) {
                (None, None) => return false,
                (a, b) => [
                    a.unwrap_or_else(|| ours.clone()),
                    b.unwrap_or_else(|| its.clone()),
                ],
            },
            _ => return true,
        };
        if self.atlas.is_some() && pair[0] == pair[1] || self.pairs.contains(&pair) {
            return false;
        }
        let looks_apart = self.original.look(&pair[0]) != self.mutant.look(&pair[1]);
        let input = input.clone();
        self.pairs.insert(pair, Some(Way { from, input }));
        looks_apart
    }

    fn witness(&self, from: Origin, input: N::Input) -> Verdict<N::Input> {
        let last = Way { from, input };
        let ways = std::iter::successors(Some(&last), |way| match way.from {
            Origin::Pair(pair) => self.pairs.way(pair),
            Origin::Shared(_) => None,
        });
        let ways = Vec::from_iter(ways);
        let mut inputs = Vec::from_iter(ways.iter().map(|it| it.input.clone()));
        if let (Some(Origin::Shared(state)), Some(atlas)) =
            (ways.last().map(|it| it.from), self.atlas)
        {
            inputs.extend(atlas.way_back(state).cloned());
        }
        inputs.reverse();
        Verdict::Live(Witness {
            inputs: inputs.into(),
            is_shortest: !self.is_cut,
        })
    }
}
