//! A plain Mealy machine for the checkers, and random ones.

use std::collections::BTreeSet;
use threadchart_generate::{Method, Refusal, Request, suite};
use threadchart_machine::{FlatStateId, FlatStates, Mealy, MealyBuilder, MealyTransition};

/// For each state and input, the output and the target. State 0 is initial; output 0 is silence.
#[derive(Clone, Debug)]
pub struct Table(pub Vec<Vec<Option<(usize, usize)>>>);

pub type Test = Vec<usize>;

pub struct Random(pub u64);

impl Random {
    /// SplitMix64.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % bound
    }

    /// It lacks `holes` percent of its transitions.
    pub fn table(&mut self, [states, inputs, outputs]: [usize; 3], holes: usize) -> Table {
        let mut cell =
            || (self.below(100) >= holes).then(|| (self.below(outputs), self.below(states)));
        Table(
            (0..states)
                .map(|_| (0..inputs).map(|_| cell()).collect())
                .collect(),
        )
    }

    /// An equivalent machine, in which a transition leads to a copy of its target.
    pub fn with_copy(&mut self, table: &Table) -> Table {
        let mut larger = table.clone();
        let (state, input) = (self.below(table.0.len()), self.below(table.inputs()));
        if let Some((output, target)) = table.0[state][input] {
            larger.0[state][input] = Some((output, table.0.len()));
            larger.0.push(table.0[target].clone());
        }
        larger
    }
}

impl Table {
    pub fn inputs(&self) -> usize {
        self.0[0].len()
    }

    pub fn mealy(&self) -> Mealy {
        let mut builder = MealyBuilder::default();
        for (state, row) in self.0.iter().enumerate() {
            for (input, cell) in row.iter().enumerate() {
                let input = builder.input(&input.to_string());
                if let &Some((output, target)) = cell {
                    let response = builder.response(symbols(output));
                    let [source, target] = [state, target].map(FlatStateId::new);
                    builder.add(MealyTransition {
                        source,
                        input,
                        response,
                        target,
                    });
                }
            }
        }
        builder.finish(FlatStates::Numbered(self.0.len()), FlatStateId::new(0))
    }

    /// Also checks that each test replays, covers what it says, and is a prefix of no other.
    pub fn tests(&self, method: Method, extra_states: Option<u32>) -> Result<Vec<Test>, Refusal> {
        let machine = self.mealy();
        let request = Request {
            extra_states,
            most_inputs: 50_000,
            ..Request::new(method)
        };
        let mut tests = Vec::new();
        for case in suite(&machine, &request)?.tests() {
            let test = Test::from_iter(case.inputs.iter().map(|it| it.parse::<usize>().unwrap()));
            let steps = self.steps(0, &test);
            assert!(!test.is_empty() && steps.len() == test.len(), "{self:?}");
            let outputs = Vec::from_iter(steps.iter().map(|step| symbols(step[2])));
            assert_eq!(case.outputs, outputs);
            let span = if method == Method::SwitchCover {
                steps.len().min(2)
            } else {
                1
            };
            let taken = BTreeSet::from_iter(steps.windows(span).map(|steps| {
                let arrows = steps.iter().map(|it| format!(" -{}-> s{}", it[1], it[3]));
                format!("s{}{}", steps[0][0], String::from_iter(arrows))
            }));
            let mut covers = case.covers;
            covers.sort();
            assert_eq!(covers, Vec::from_iter(taken));
            tests.push(test);
        }
        tests.sort();
        assert!(
            tests.windows(2).all(|it| !it[1].starts_with(&it[0])),
            "{self:?}"
        );
        Ok(tests)
    }

    /// Source, input, output and target, as far as the inputs are defined.
    pub fn steps(&self, mut state: usize, inputs: &[usize]) -> Vec<[usize; 4]> {
        let steps = inputs.iter().map_while(|&input| {
            let (output, target) = self.0[state][input]?;
            Some([std::mem::replace(&mut state, target), input, output, target])
        });
        steps.collect()
    }

    pub fn outputs(&self, state: usize, inputs: &[usize]) -> Vec<usize> {
        self.steps(state, inputs)
            .iter()
            .map(|step| step[2])
            .collect()
    }

    pub fn reachable(&self, from: usize) -> BTreeSet<usize> {
        let (mut seen, mut open) = (BTreeSet::from([from]), vec![from]);
        while let Some(state) = open.pop() {
            let targets = self.0[state].iter().flatten().map(|cell| cell.1);
            open.extend(targets.filter(|&target| seen.insert(target)));
        }
        seen
    }

    /// Whether `other`, from the second state, answers all that this defines from the first alike.
    pub fn is_met_by(&self, other: &Self, start: (usize, usize)) -> bool {
        let (mut seen, mut open) = (BTreeSet::from([start]), vec![start]);
        while let Some((a, b)) = open.pop() {
            for cells in self.0[a].iter().zip(&other.0[b]) {
                match cells {
                    (None, _) => {}
                    (Some(own), Some(theirs)) if own.0 == theirs.0 => {
                        open.extend(Some((own.1, theirs.1)).filter(|&pair| seen.insert(pair)));
                    }
                    _ => return false,
                }
            }
        }
        true
    }

    /// One of each set of equivalent reachable states.
    pub fn distinct_states(&self) -> Vec<usize> {
        let mut distinct = Vec::new();
        for state in self.reachable(0) {
            let is_same = |&other: &usize| {
                self.is_met_by(self, (state, other)) && self.is_met_by(self, (other, state))
            };
            if !distinct.iter().any(is_same) {
                distinct.push(state);
            }
        }
        distinct
    }

    pub fn notices(&self, other: &Self, tests: &[Test]) -> bool {
        tests
            .iter()
            .any(|test| self.outputs(0, test) != other.outputs(0, test))
    }
}

/// Output 2 is two symbols, of which output 1 is the first.
fn symbols(output: usize) -> Vec<String> {
    (0..output).map(|it| format!("o{it}")).collect()
}
