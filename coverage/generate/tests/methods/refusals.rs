//! A method is called impossible only where it is, and a limit is called a limit.

use crate::table::{Random, Table};
use threadchart_generate::{Method, Refusal, Request, suite};

/// All sequences of ten inputs, out of two.
fn sequences() -> impl Iterator<Item = Vec<usize>> {
    (0..1 << 10).map(|bits| (0..10).map(|bit| bits >> bit & 1).collect())
}

fn identifies(model: &Table, states: &[usize], state: usize, inputs: &[usize]) -> bool {
    let own = model.outputs(state, inputs);
    let differs = |&other: &usize| {
        own.iter()
            .zip(model.outputs(other, inputs))
            .any(|(a, b)| *a != b)
    };
    states.iter().filter(|&&other| other != state).all(differs)
}

#[test]
fn uio_and_ds_are_refused_exactly_where_no_sequence_exists() {
    let mut random = Random(8);
    let mut refused = [0, 0];
    for round in 0..200 {
        let model = random.table([4, 2, 2], round % 2 * 15);
        let states = model.distinct_states();
        if states.len() < model.reachable(0).len() {
            continue;
        }
        let lacks =
            |&&state: &&usize| !sequences().any(|it| identifies(&model, &states, state, &it));
        let lacking = Vec::from_iter(states.iter().filter(lacks).map(|it| format!("s{it}")));
        match model.tests(Method::Uio, None) {
            Err(Refusal::NoUniqueSequence(mut named)) => {
                named.sort();
                assert_eq!(named, lacking, "{model:?}");
                refused[0] += 1;
            }
            other => assert!(other.is_ok() && lacking.is_empty(), "{model:?}"),
        }
        let exists = sequences().any(|it| {
            states
                .iter()
                .all(|&state| identifies(&model, &states, state, &it))
        });
        match model.tests(Method::Ds, None) {
            Err(Refusal::NoDistinguishingSequence(named)) => {
                assert!(!exists && named.len() > 1, "{model:?}");
                refused[1] += 1;
            }
            other => assert!(other.is_ok() && exists, "{model:?}"),
        }
    }
    assert!(refused.iter().all(|&count| count > 20), "{refused:?}");
}

#[test]
fn a_refused_size_is_never_above_the_true_one() {
    let mut random = Random(9);
    for round in 0..300 {
        let machine = random.table([5, 3, 2], round % 3 * 15).mealy();
        let method = [Method::W, Method::Wp, Method::Hsi, Method::Tour][round % 4];
        let extra_states = (method != Method::Tour).then_some(random.below(3) as u32);
        let request = Request {
            extra_states,
            ..Request::new(method)
        };
        let size = suite(&machine, &request).unwrap().total_inputs() as u32;
        let within = |most_inputs| {
            suite(
                &machine,
                &Request {
                    most_inputs,
                    ..request
                },
            )
            .err()
        };
        assert_eq!(within(size), None);
        if size > 0 {
            let refusal = within(size - 1).unwrap();
            assert!(refusal.is_limit());
            assert!(
                matches!(refusal, Refusal::TooLarge { inputs, .. } if inputs == f64::from(size))
            );
        }
    }
}
