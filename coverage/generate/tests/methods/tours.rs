//! Tours and switch covers take all that they must, with the fewest inputs.

use crate::table::{Random, Table};
use std::collections::{BTreeSet, VecDeque};
use threadchart_generate::Method;

/// Each as its source and input.
fn transitions(model: &Table) -> Vec<(usize, usize)> {
    let states = model.reachable(0).into_iter();
    let cells = states.flat_map(|state| (0..model.inputs()).map(move |input| (state, input)));
    cells
        .filter(|&(state, input)| model.0[state][input].is_some())
        .collect()
}

/// Breadth first through every pair of a state and a set of transitions taken.
fn fewest_inputs(model: &Table, may_reset: bool) -> usize {
    let all = transitions(model);
    let mut seen = BTreeSet::new();
    let mut open = VecDeque::from([(0, 0u32, 0)]);
    loop {
        let (state, taken, inputs) = open.pop_front().unwrap();
        if taken.count_ones() as usize == all.len() {
            return inputs;
        }
        if !seen.insert((state, taken)) {
            continue;
        }
        if may_reset {
            open.push_front((0, taken, inputs));
        }
        for (bit, &(_, input)) in all.iter().enumerate().filter(|it| it.1.0 == state) {
            open.push_back((
                model.0[state][input].unwrap().1,
                taken | 1 << bit,
                inputs + 1,
            ));
        }
    }
}

#[test]
fn a_tour_is_as_short_as_the_best_of_all_walks() {
    let mut random = Random(6);
    let mut connected = 0;
    for round in 0..600 {
        let size = [[5, 2, 2], [3, 3, 2], [6, 2, 2], [4, 3, 2]][round % 4];
        let model = random.table(size, [0, 10, 30][round % 3]);
        let is_connected = model
            .reachable(0)
            .iter()
            .all(|&it| model.reachable(it).contains(&0));
        let tests = model.tests(Method::Tour, None).unwrap();
        assert_eq!(
            tests.concat().len(),
            fewest_inputs(&model, !is_connected),
            "{model:?}"
        );
        assert!(!is_connected || tests.len() <= 1, "{model:?}");
        connected += usize::from(is_connected);
    }
    assert!((100..500).contains(&connected), "{connected}");
}

#[test]
fn every_method_takes_every_transition_and_a_switch_cover_every_pair() {
    let mut random = Random(7);
    for round in 0..200 {
        let size = [1 + random.below(30), 1 + random.below(4), 3];
        let model = random.table(size, [0, 10, 40][round % 3]);
        let all = transitions(&model);
        for method in Method::ALL {
            let Ok(tests) = model.tests(method, None) else {
                assert!(!matches!(method, Method::Tour | Method::SwitchCover));
                continue;
            };
            let walks = Vec::from_iter(tests.iter().map(|test| model.steps(0, test)));
            let taken = BTreeSet::from_iter(walks.iter().flatten().map(|it| (it[0], it[1])));
            assert_eq!(Vec::from_iter(taken), all, "{method:?}: {model:?}");
            if method == Method::SwitchCover {
                let pairs = walks.iter().flat_map(|walk| walk.windows(2));
                let pairs = BTreeSet::from_iter(pairs.map(|it| (it[0][0], it[0][1], it[1][1])));
                let targets = all.iter().map(|it| model.0[it.0][it.1].unwrap().1);
                let followers = targets.map(|it| model.0[it].iter().flatten().count());
                assert_eq!(pairs.len(), followers.sum::<usize>(), "{model:?}");
            }
        }
    }
}
