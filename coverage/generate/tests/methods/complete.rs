//! The complete methods find every faulty implementation within their bound.

use crate::table::{Random, Table, Test};
use threadchart_generate::{Guarantee, Method, Request, suite};

const ALWAYS_POSSIBLE: [Method; 3] = [Method::W, Method::Wp, Method::Hsi];

/// Searches all implementations of `states` states, by filling in a transition when a test first
/// takes it.
fn faulty_survivor(model: &Table, tests: &[Test], states: usize) -> Option<Table> {
    let steps = tests
        .iter()
        .flat_map(|test| model.steps(0, test).into_iter().enumerate());
    let steps = Vec::from_iter(steps.map(|(index, step)| (index == 0, step[1], step[2])));
    let mut open = vec![(Table(vec![vec![None; model.inputs()]]), 0, 0)];
    'candidates: while let Some((candidate, done, mut state)) = open.pop() {
        for (at, &(is_first, input, output)) in steps.iter().enumerate().skip(done) {
            state = if is_first { 0 } else { state };
            match candidate.0[state][input] {
                Some((given, target)) if given == output => state = target,
                Some(_) => continue 'candidates,
                None => {
                    for target in 0..states.min(candidate.0.len() + 1) {
                        let mut next = candidate.clone();
                        next.0
                            .resize(next.0.len().max(target + 1), vec![None; model.inputs()]);
                        next.0[state][input] = Some((output, target));
                        open.push((next, at + 1, target));
                    }
                    continue 'candidates;
                }
            }
        }
        if !model.is_met_by(&candidate, (0, 0)) {
            return Some(candidate);
        }
    }
    None
}

#[test]
fn no_implementation_of_a_tiny_machine_escapes() {
    let mut random = Random(1);
    let (mut judged, mut escapes_from_tours) = (0, 0);
    for round in 0..450 {
        let size = [2 + round % 3, 2 + round / 3 % 2, 2 + random.below(2)];
        let mut model = random.table(size, [0, 15, 35][round / 6 % 3]);
        if round % 5 == 0 {
            model = random.with_copy(&model);
        }
        let states = model.distinct_states().len();
        let extra = random.below(if states < 3 { 3 } else { 2 });
        // Past this, the search takes seconds.
        if (states + extra) * model.inputs() > 9 {
            continue;
        }
        for method in [Method::Uio, Method::Ds].into_iter().chain(ALWAYS_POSSIBLE) {
            let tests = match model.tests(method, Some(extra as u32)) {
                Ok(tests) => tests,
                Err(refusal) => {
                    assert!(
                        !ALWAYS_POSSIBLE.contains(&method),
                        "{refusal} for {model:?}"
                    );
                    continue;
                }
            };
            let survivor = faulty_survivor(&model, &tests, states + extra);
            assert!(
                survivor.is_none(),
                "{method:?} +{extra}: {model:?} misses {survivor:?}"
            );
            judged += 1;
        }
        let tour = model.tests(Method::Tour, None).unwrap();
        escapes_from_tours += usize::from(faulty_survivor(&model, &tour, states).is_some());
    }
    assert!(judged > 800, "{judged}");
    assert!(
        escapes_from_tours > 30,
        "the search must find faults where there are some"
    );
}

#[test]
fn random_faults_in_larger_machines_are_found() {
    let mut random = Random(2);
    let mut faults = 0;
    for round in 0..60 {
        let size = [6 + random.below(20), 3 + round % 2, 2 + random.below(3)];
        let model = random.table(size, [0, 0, 10][round % 3]);
        let reachable = model.reachable(0).len();
        if model.distinct_states().len() < reachable {
            continue;
        }
        let extra = round / 2 % 2;
        let suites = ALWAYS_POSSIBLE.map(|method| model.tests(method, Some(extra as u32)));
        for _ in 0..100 {
            let mut faulty = if extra == 1 {
                random.with_copy(&model)
            } else {
                model.clone()
            };
            for _ in 0..=random.below(2) {
                let last = faulty.0.len() - 1;
                let state = [last, random.below(last)][random.below(2)];
                let target = random.below(last + 1);
                if let Some(cell) = &mut faulty.0[state][random.below(model.inputs())] {
                    cell.1 = target;
                }
            }
            let is_within_bound = faulty.reachable(0).len() <= reachable + extra;
            if is_within_bound && !model.is_met_by(&faulty, (0, 0)) {
                for tests in suites.iter().flatten() {
                    assert!(model.notices(&faulty, tests), "{model:?} misses {faulty:?}");
                    faults += 1;
                }
            }
        }
    }
    assert!(faults > 10_000, "{faults}");
}

#[test]
fn every_single_fault_in_a_redundant_machine_is_found() {
    let mut random = Random(3);
    let mut faults = 0;
    for round in 0..300 {
        let mut model = random.table([2 + round % 3, 2, 2], 0);
        for _ in 0..3 {
            model = random.with_copy(&model);
        }
        let tests = model.tests(ALWAYS_POSSIBLE[round / 3 % 3], None).unwrap();
        let states = model.0.len();
        for (state, input) in (0..states).flat_map(|state| [(state, 0), (state, 1)]) {
            for cell in model
                .reachable(0)
                .into_iter()
                .flat_map(|target| [(0, target), (1, target)])
            {
                let mut faulty = model.clone();
                faulty.0[state][input] = Some(cell);
                let is_faulty = !model.is_met_by(&faulty, (0, 0));
                assert_eq!(
                    model.notices(&faulty, &tests),
                    is_faulty,
                    "{model:?} {faulty:?}"
                );
                faults += usize::from(is_faulty);
            }
        }
    }
    assert!(faults > 5_000, "{faults}");
}

#[test]
fn the_stated_bound_counts_the_minimal_machine() {
    let mut random = Random(4);
    for round in 0..100 {
        let model = random.table([4, 2, 2], round % 2 * 20);
        let model = random.with_copy(&model);
        let request = Request {
            extra_states: Some(1),
            ..Request::new(Method::Hsi)
        };
        let states = model.distinct_states().len() + 1;
        let guarantee = suite(&model.mealy(), &request).unwrap().guarantee;
        assert_eq!(guarantee, Guarantee::Complete { states });
    }
}

#[test]
fn identifiers_are_few_and_short() {
    let machine = Random(5).table([200, 10, 5], 0).mealy();
    for method in [Method::Wp, Method::Hsi] {
        let inputs = suite(&machine, &Request::new(method))
            .unwrap()
            .total_inputs();
        assert!(inputs < 19_000, "{method:?}: {inputs}");
    }
}

#[test]
fn a_sparse_machine_gets_a_modest_suite_that_finds_single_faults() {
    let mut random = Random(10);
    let mut faults = 0;
    for round in 0..12 {
        let model = random.table([16, 5, 3], 45);
        let method = ALWAYS_POSSIBLE[round % 3];
        if suite(&model.mealy(), &Request::new(method))
            .unwrap()
            .guarantee
            != Guarantee::SingleFaults
        {
            continue;
        }
        let tests = model.tests(method, None).unwrap();
        for (state, input, target) in (0..16 * 5 * 16).map(|at| (at / 80, at / 16 % 5, at % 16)) {
            let mut faulty = model.clone();
            if let Some(cell) = &mut faulty.0[state][input] {
                cell.1 = target;
            }
            if model.reachable(0).contains(&target) && !model.is_met_by(&faulty, (0, 0)) {
                assert!(
                    model.notices(&faulty, &tests),
                    "{model:?} misses {faulty:?}"
                );
                faults += 1;
            }
        }
    }
    assert!(faults > 2_000, "{faults}");
}
