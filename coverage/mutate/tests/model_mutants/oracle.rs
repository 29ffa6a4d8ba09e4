//! Holds every verdict against simulators that run whole mutants and take no short cut.

use crate::random::{self, INPUTS};
use fastrand::Rng;
use std::collections::HashSet;
use threadchart_generate::{Guarantee, Method, Request, suite};
use threadchart_machine::{FlatStateId, InputId};
use threadchart_mutate::{
    Analysis, Choice, FreeInputs, Machine, Notation, PetriNet, Population, Suite, Verdict,
};

const BOUND: usize = 60;
type State = Vec<usize>;

trait Simulator: Notation {
    fn first(&self) -> State;
    /// What is seen of the step.
    fn advance(&self, state: &mut State, input: usize) -> Vec<usize>;
    fn seen(state: &State) -> Vec<bool>;
}

impl Simulator for Machine {
    fn first(&self) -> State {
        vec![self.mealy().initial.index()]
    }

    fn advance(&self, state: &mut State, input: usize) -> Vec<usize> {
        let cell = (FlatStateId::new(state[0]), InputId::new(input));
        let all = self.mealy().transitions().iter();
        match Vec::from_iter(all.filter(|it| (it.source, it.input) == cell))[..] {
            [] => Vec::new(),
            [only] => {
                state[0] = only.target.index();
                self.mealy().responses[only.response]
                    .iter()
                    .map(|it| it.index())
                    .collect()
            }
            _ => panic!("a mutant is nondeterministic"),
        }
    }

    fn seen(_: &State) -> Vec<bool> {
        Vec::new()
    }
}

impl Simulator for PetriNet {
    fn first(&self) -> State {
        self.net()
            .places
            .iter()
            .map(|it| it.tokens as usize)
            .collect()
    }

    fn advance(&self, state: &mut State, input: usize) -> Vec<usize> {
        let transition = &self.net().transitions[input];
        if transition
            .inputs
            .iter()
            .any(|it| state[it.place.index()] < it.weight as usize)
        {
            return vec![0];
        }
        transition
            .inputs
            .iter()
            .for_each(|it| state[it.place.index()] -= it.weight as usize);
        transition
            .outputs
            .iter()
            .for_each(|it| state[it.place.index()] += it.weight as usize);
        vec![1]
    }

    fn seen(state: &State) -> Vec<bool> {
        state.iter().map(|&it| it > 0).collect()
    }
}

fn kills<S: Simulator>([model, mutant]: [&S; 2], test: &[usize]) -> bool {
    let [mut a, mut b] = [model.first(), mutant.first()];
    test.iter()
        .any(|&it| model.advance(&mut a, it) != mutant.advance(&mut b, it))
        || S::seen(&a) != S::seen(&b)
}

/// The length of a shortest killing test, if it is at most `depth`.
fn shortest<S: Simulator>([model, mutant]: [&S; 2], depth: usize) -> Option<usize> {
    let mut layer = vec![[model.first(), mutant.first()]];
    let mut known: HashSet<_> = layer.iter().cloned().collect();
    for length in 0..=depth {
        if layer.iter().any(|[a, b]| S::seen(a) != S::seen(b)) {
            return Some(length);
        }
        let mut next = Vec::new();
        for (pair, input) in layer
            .iter()
            .flat_map(|it| (0..INPUTS).map(move |input| (it, input)))
        {
            let [mut a, mut b] = pair.clone();
            if model.advance(&mut a, input) != mutant.advance(&mut b, input) {
                return Some(length + 1).filter(|&it| it <= depth);
            }
            next.extend(known.insert([a.clone(), b.clone()]).then_some([a, b]));
        }
        layer = next;
    }
    None
}

/// In the population's order.
fn whole_mutants<S: Simulator>(model: &S, operators: &[usize], base: Option<usize>) -> Vec<S> {
    let of =
        |model: &S, operator| Vec::from_iter(model.changes(operator).map(|it| model.mutated(&it)));
    let bases = base.map(|it| of(model, it));
    let parents = bases.as_ref().map_or(vec![model], |it| it.iter().collect());
    let all = operators
        .iter()
        .flat_map(|&it| parents.iter().flat_map(move |parent| of(parent, it)));
    all.collect()
}

fn with_analysis<S: Simulator>(
    model: &S,
    choice: &Choice,
    tests: &[Vec<usize>],
    visit: impl FnOnce(&mut Analysis<S>),
) {
    model.with_behaviour(None, |original| {
        let mut suite = Suite::new(original).unwrap();
        for test in tests {
            let inputs = test
                .iter()
                .map(|it| model.read_input(&format!("i{it}")).unwrap());
            suite.push(&Vec::from_iter(inputs)).unwrap();
        }
        let mut analysis = Analysis::new(Population::new(model, choice).unwrap(), suite, BOUND);
        analysis.judge_all();
        visit(&mut analysis);
    });
}

/// Adds to the counts of killed, equivalent, live and unknown mutants.
fn check<S: Simulator>(model: &S, rng: &mut Rng, is_second_order: bool, counts: &mut [usize; 4]) {
    let base = is_second_order.then(|| rng.usize(..S::OPERATORS.len()));
    let mut choice = Choice::of(Vec::from_iter(0..S::OPERATORS.len()));
    if let Some(base) = base {
        choice.operators = vec![rng.usize(..S::OPERATORS.len())];
        choice.bases = vec![S::OPERATORS[base].name.to_owned()];
    }
    let (tests, mutants) = (
        random::tests(rng),
        whole_mutants(model, &choice.operators, base),
    );
    with_analysis(model, &choice, &tests, |analysis| {
        let ids = (0..analysis.population.len()).map(|it| analysis.population.id(it));
        assert_eq!(HashSet::<String>::from_iter(ids).len(), mutants.len());
        for (index, mutant) in mutants.iter().enumerate() {
            let (pair, words) = ([model, mutant], analysis.population.words(index));
            let killers = Vec::from_iter((0..tests.len()).filter(|&it| kills(pair, &tests[it])));
            assert_eq!(analysis.killers(index), killers, "{words}");
            let verdict = &analysis.verdicts[index];
            assert_eq!(
                matches!(verdict, Verdict::Killed(_)),
                !killers.is_empty(),
                "{words}"
            );
            match verdict {
                Verdict::Killed(test) => assert_eq!(*test, killers[0], "{words}"),
                Verdict::Equivalent => assert_eq!(shortest(pair, 12), None, "{words}"),
                Verdict::Live(witness) => {
                    let position = |it| model.input_name(it)[1..].parse().unwrap();
                    let test = Vec::from_iter(witness.inputs.iter().map(position));
                    assert!(kills(pair, &test), "{words}");
                    let is_shortest = shortest(pair, test.len()) == Some(test.len());
                    assert!(is_shortest || !witness.is_shortest, "{words}");
                }
                Verdict::Unknown => assert_eq!(shortest(pair, 2), None, "{words}"),
            }
            counts[match verdict {
                Verdict::Killed(_) => 0,
                Verdict::Equivalent => 1,
                Verdict::Live(_) => 2,
                Verdict::Unknown => 3,
            }] += 1;
        }
        analysis.complete();
        assert!(analysis.verdicts.iter().all(|it| it.witness().is_none()));
    });
}

#[test]
fn verdicts_on_machines_agree_with_a_simulator() {
    let mut counts = [0; 4];
    for seed in 0..240 {
        let rng = &mut Rng::with_seed(seed);
        let mealy = random::machine(rng, 2 + seed as usize % 4, 25);
        let machine = Machine::new(mealy, FreeInputs::Ignored).unwrap();
        check(&machine, rng, seed % 3 == 0, &mut counts);
    }
    assert!(
        counts[..3].iter().all(|&it| it > 1000) && counts[3] == 0,
        "{counts:?}"
    );
}

#[test]
fn verdicts_on_nets_agree_with_a_simulator() {
    let mut counts = [0; 4];
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let net = PetriNet::new(random::net(rng, 3 + seed as usize % 2));
        check(&net, rng, seed % 3 == 0, &mut counts);
    }
    assert!(counts.iter().all(|&it| it > 100), "{counts:?}");
}

#[test]
fn the_w_suite_of_a_complete_machine_kills_all_that_add_no_state() {
    let mut checked = 0;
    for seed in 0..100 {
        let mealy = random::machine(&mut Rng::with_seed(seed), 6, 0);
        let generated = suite(&mealy, &Request::new(Method::W)).unwrap();
        // The promise is for as many states as the minimal machine has.
        if generated.guarantee != (Guarantee::Complete { states: 6 }) {
            continue;
        }
        let positions = |inputs: Vec<_>| {
            inputs
                .iter()
                .map(|it: &std::borrow::Cow<str>| it[1..].parse().unwrap())
                .collect()
        };
        let tests = Vec::from_iter(generated.tests().map(|it| positions(it.inputs)));
        let machine = Machine::new(mealy.clone(), FreeInputs::Ignored).unwrap();
        with_analysis(
            &machine,
            &Choice::of(Vec::from_iter(0..9)),
            &tests,
            |analysis| {
                assert_eq!(analysis.tally().total().live, 0, "seed {seed}");
            },
        );
        checked += 1;
    }
    assert!(checked > 30, "{checked}");
}
