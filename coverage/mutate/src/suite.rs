//! A suite with the model's run of it, indexed so that a mutant runs only where it can differ.

use crate::{Behaviour, Footprint, Halt, Notation, Rival};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

pub struct Suite<'a, N: Notation> {
    pub(crate) original: &'a dyn Behaviour<N>,
    /// The initial state is the first.
    states: IndexSet<N::State, FxBuildHasher>,
    /// Those of all tests, one test after another.
    steps: Vec<Step<N>>,
    endings: Vec<Ending<N>>,
    /// Positions in `steps`, ascending.
    by_input: FxHashMap<N::Input, Vec<u32>>,
    by_step: FxHashMap<(u32, N::Input), Vec<u32>>,
}

struct Step<N: Notation> {
    input: N::Input,
    output: N::Output,
    source: u32,
    target: u32,
    test: u32,
}

struct Ending<N: Notation> {
    /// The position after the test's last step.
    end: usize,
    look: N::Look,
}

/// What came of running a mutant along a test.
enum Passage {
    Killed,
    /// It may differ again from this position on.
    Unnoticed(usize),
}

impl<'a, N: Notation> Suite<'a, N> {
    pub fn new(original: &'a dyn Behaviour<N>) -> Result<Self, Halt> {
        Ok(Self {
            original,
            states: IndexSet::from_iter([original.start()?]),
            steps: Vec::new(),
            endings: Vec::new(),
            by_input: FxHashMap::default(),
            by_step: FxHashMap::default(),
        })
    }

    /// The error has the position of the step at which the model halts. The test is then left out.
    pub fn push(&mut self, inputs: &[N::Input]) -> Result<(), (usize, Halt)> {
        let mut steps: Vec<Step<N>> = Vec::with_capacity(inputs.len());
        let mut source = 0;
        for (index, input) in inputs.iter().enumerate() {
            let reaction = self.original.step(&self.states[source], input);
            let reaction = reaction.map_err(|halt| (index, halt))?;
            let target = reaction
                .target
                .map_or(source, |it| self.states.insert_full(it).0);
            steps.push(Step {
                input: input.clone(),
                output: reaction.output,
                source: source as u32,
                target: target as u32,
                test: self.len() as u32,
            });
            source = target;
        }
        for step in steps {
            let position = self.steps.len() as u32;
            self.by_input
                .entry(step.input.clone())
                .or_default()
                .push(position);
            self.by_step
                .entry((step.source, step.input.clone()))
                .or_default()
                .push(position);
            self.steps.push(step);
        }
        self.endings.push(Ending {
            end: self.steps.len(),
            look: self.original.look(&self.states[source]),
        });
        Ok(())
    }

    /// A copy, made by running the tests again.
    pub(crate) fn rerun(&self) -> Self {
        let mut copy = Self::new(self.original).expect("the model has started before");
        for test in 0..self.len() {
            let inputs = Vec::from_iter(self.steps(test).map(|it| it.0.clone()));
            copy.push(&inputs).expect("the model has run it before");
        }
        copy
    }

    /// Keeps the first `tests`.
    pub fn truncate(&mut self, tests: usize) {
        let end = self.start_of(tests);
        self.steps.truncate(end);
        self.endings.truncate(tests);
        for positions in self.by_input.values_mut().chain(self.by_step.values_mut()) {
            positions.truncate(positions.partition_point(|&it| (it as usize) < end));
        }
    }

    pub fn len(&self) -> usize {
        self.endings.len()
    }

    pub fn is_empty(&self) -> bool {
        self.endings.is_empty()
    }

    pub fn total_inputs(&self) -> usize {
        self.steps.len()
    }

    /// Each input of a test, and what the model makes of it.
    pub fn steps(&self, test: usize) -> impl Iterator<Item = (&N::Input, &N::Output)> {
        let steps = &self.steps[self.start_of(test)..self.endings[test].end];
        steps.iter().map(|it| (&it.input, &it.output))
    }

    /// The first test that kills the mutant, if so many are skipped.
    pub fn first_killer(&self, rival: &Rival<N>, skipped: usize) -> Option<usize> {
        let lists: SmallVec<[&Vec<u32>; 4]> = match &rival.footprint {
            Footprint::Anywhere => {
                return (skipped..self.len()).find(|&test| self.kills_from_start(rival, test));
            }
            Footprint::Inputs(inputs) => inputs
                .iter()
                .filter_map(|it| self.by_input.get(it))
                .collect(),
            Footprint::Steps(steps) => {
                let taken = steps.iter().filter_map(|(state, input)| {
                    let state = self.states.get_index_of(state)? as u32;
                    self.by_step.get(&(state, input.clone()))
                });
                taken.collect()
            }
        };
        let mut from = self.start_of(skipped);
        loop {
            let next = lists.iter().filter_map(|positions| {
                positions.get(positions.partition_point(|&it| (it as usize) < from))
            });
            let position = *next.min()? as usize;
            let Step { source, test, .. } = self.steps[position];
            let state = self.states[source as usize].clone();
            match self.run(rival, test as usize, position, state) {
                Passage::Killed => return Some(test as usize),
                Passage::Unnoticed(position) => from = position,
            }
        }
    }

    fn kills_from_start(&self, rival: &Rival<N>, test: usize) -> bool {
        match rival.behaviour.start() {
            Ok(state) => matches!(
                self.run(rival, test, self.start_of(test), state),
                Passage::Killed
            ),
            Err(halt) => halt != Halt::Limit,
        }
    }

    /// To the test's end, or until a mutant with a footprint is back in the model's state.
    fn run(&self, rival: &Rival<N>, test: usize, from: usize, mut state: N::State) -> Passage {
        let can_rejoin = !matches!(rival.footprint, Footprint::Anywhere);
        let Ending { end, look } = &self.endings[test];
        for (step, next) in self.steps[from..*end].iter().zip(from + 1..) {
            match rival.behaviour.step(&state, &step.input) {
                Ok(it) if it.output == step.output => state = it.target.unwrap_or(state),
                Err(Halt::Limit) => return Passage::Unnoticed(*end),
                _ => return Passage::Killed,
            }
            if can_rejoin && state == self.states[step.target as usize] {
                return Passage::Unnoticed(next);
            }
        }
        match rival.behaviour.look(&state) == *look {
            true => Passage::Unnoticed(*end),
            false => Passage::Killed,
        }
    }

    fn start_of(&self, test: usize) -> usize {
        test.checked_sub(1)
            .map_or(0, |before| self.endings[before].end)
    }
}
