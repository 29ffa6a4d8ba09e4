//! The engine against a naive explorer, on seeded random models and on models of known size.

mod ctl;
mod naive;
mod naive_ctl;
mod random;

use naive::Naive;
use threadchart_explore::*;
use threadchart_machine::{Net, NetArc, NetPlace, NetTransition, VariableId};

const AMPLE: Limits = Limits {
    states: 1 << 24,
    bytes: 1 << 30,
};

fn explore(commands: &Commands, reduction: Reduction, limits: Limits) -> Deadlocks {
    deadlocks(commands, reduction, limits, &|_| ())
}

/// The places that a transition takes from, and those that it gives to.
type Arcs<'a> = (&'a [usize], &'a [usize]);

fn net(tokens: &[u32], transitions: &[Arcs]) -> Commands {
    let arcs = |places: &[usize]| {
        places
            .iter()
            .map(|&it| NetArc {
                place: it.into(),
                weight: 1,
            })
            .collect()
    };
    let places = tokens.iter().map(|&tokens| NetPlace {
        name: String::new(),
        tokens,
    });
    let transitions = transitions.iter().map(|(inputs, outputs)| NetTransition {
        name: String::new(),
        inputs: arcs(inputs),
        outputs: arcs(outputs),
    });
    Commands::of_net(&Net {
        name: String::new(),
        places: places.collect(),
        transitions: transitions.collect(),
    })
}

/// Four counters that each fall from 14 to 0, with no declared bound on what they fill.
fn four_counters() -> Commands {
    let mut commands = net(
        &[14, 14, 14, 14, 0, 0, 0, 0],
        &[(&[0], &[4]), (&[1], &[5]), (&[2], &[6]), (&[3], &[7])],
    );
    commands.variables.iter_mut().for_each(|it| it.most = None);
    commands
}

/// Returns whether the model has a deadlock, and whether reduction spared states.
#[track_caller]
fn compare(commands: &Commands, naive: &Naive, seed: u64) -> [bool; 2] {
    let [whole, reduced] = [Reduction::Off, Reduction::On].map(|it| explore(commands, it, AMPLE));
    let counts = whole.counts;
    assert_eq!(
        (counts.states, counts.transitions),
        (naive.depths.len() as u64, naive.firings),
        "seed {seed}"
    );
    assert_eq!(counts.limit.is_some(), naive.is_cut, "seed {seed}");
    assert!(
        naive.is_cut || reduced.counts.limit.is_none(),
        "seed {seed}"
    );
    let nearest = naive.deadlocks.iter().map(|it| naive.depths[it]).min();
    for found in [&whole, &reduced] {
        assert_eq!(
            found.counts.deadlocks,
            naive.deadlocks.len() as u64,
            "seed {seed}"
        );
        assert_eq!(
            found.witness.as_ref().map(|it| it.labels.len()),
            nearest,
            "seed {seed}"
        );
        if let Some(witness) = &found.witness {
            let end = naive::replay(commands, &witness.labels);
            assert!(
                naive.deadlocks.contains(&end) && end == witness.values.raw,
                "seed {seed}"
            );
        }
    }
    [nearest.is_some(), reduced.counts.states < counts.states]
}

fn compare_many(generate: fn(u64) -> Commands, seeds: u64) {
    let (mut compared, mut deadlocking, mut reduced) = (0, 0, 0);
    for seed in 0..seeds {
        let commands = generate(seed);
        if let Some(naive) = Naive::explore(&commands, 1500) {
            let [deadlocks, is_reduced] = compare(&commands, &naive, seed);
            compared += 1;
            deadlocking += u64::from(deadlocks);
            reduced += u64::from(is_reduced);
        }
    }
    let tenth = seeds / 10;
    assert!(
        deadlocking > tenth && compared - deadlocking > tenth && reduced > tenth,
        "{compared} {deadlocking} {reduced}"
    );
}

#[test]
fn random_nets_agree_with_the_naive_explorer() {
    compare_many(|seed| Commands::of_net(&random::net(seed)), 600);
}

#[test]
fn random_processes_agree_with_the_naive_explorer() {
    compare_many(random::processes, 2500);
}

#[test]
fn the_bounds_of_a_net_hold() {
    let mut bounded = 0;
    for commands in (0..300).map(|seed| Commands::of_net(&random::net(seed))) {
        for state in Naive::explore(&commands, 300)
            .iter()
            .flat_map(|it| it.depths.keys())
        {
            for (most, tokens) in commands
                .variables
                .iter()
                .zip(state)
                .filter_map(|(it, tokens)| Some((it.most?, *tokens)))
            {
                assert!(tokens <= most);
                bounded += 1;
            }
        }
    }
    assert!(bounded > 1000);
}

#[test]
fn a_search_finds_shortest_paths_and_proves_the_rest_unreachable() {
    let mut outcomes = [0, 0];
    for commands in (0..300).map(|seed| Commands::of_net(&random::net(seed))) {
        let Some(naive) = Naive::explore(&commands, 300) else {
            continue;
        };
        let nearest = naive
            .depths
            .iter()
            .filter(|it| it.0[0] == 2)
            .map(|it| *it.1)
            .min();
        let estimate = |system: &Packed, state: &[u64]| {
            Some(u32::from(system.read(state, VariableId::new(0)) != 2))
        };
        match search(&mut Packed::new(&commands), AMPLE, estimate).0 {
            Outcome::Found(trace) => {
                assert_eq!(Some(trace.labels.len()), nearest);
                assert_eq!(naive::replay(&commands, &trace.labels)[0], 2);
            }
            outcome => assert_eq!((outcome, nearest), (Outcome::Unreachable, None)),
        }
        outcomes[usize::from(nearest.is_some())] += 1;
    }
    assert!(outcomes.iter().all(|&it| it > 20), "{outcomes:?}");
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let commands = four_counters();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            [AMPLE, Limits::of_states(20_000)].map(|it| explore(&commands, Reduction::Off, it))
        })
    });
    assert_eq!(one, three);
    let [whole, part] = one;
    assert_eq!(
        (whole.counts.states, whole.counts.transitions),
        (15_u64.pow(4), 4 * 14 * 15_u64.pow(3))
    );
    assert_eq!(whole.witness.unwrap().labels.len(), 4 * 14);
    assert_eq!(
        (part.counts.states, part.counts.limit),
        (20_000, Some(Limit::States))
    );
}

#[test]
fn states_grow_from_one_word_to_many() {
    for places in [2, 6, 10, 14, 40] {
        let mut commands = four_counters();
        commands.variables[0].initial = 3;
        for _ in 0..places {
            let wide = commands.variables.push(commands.variables[4].clone());
            commands.commands[0].updates.push(Update::Add(wide, -1000));
        }
        let found = explore(&commands, Reduction::Off, AMPLE);
        assert_eq!(
            (found.counts.states, found.counts.deadlocks),
            (4 * 15_u64.pow(3), 1)
        );
        assert_eq!(found.witness.unwrap().values.last(), Some(&-3000));
    }
}

#[test]
fn a_limit_is_reached_only_if_it_is_passed() {
    let commands = net(&[9, 0], &[(&[0], &[1])]);
    let limit = |states| {
        explore(&commands, Reduction::Off, Limits::of_states(states))
            .counts
            .limit
    };
    assert_eq!([limit(9), limit(10)], [Some(Limit::States), None]);
    let flat = |states| {
        to_lts(
            &mut Packed::new(&commands),
            Limits::of_states(states),
            |_| "t",
        )
    };
    assert_eq!(
        (flat(9).machine.states, flat(9).limit),
        (9, Some(Limit::States))
    );
    assert_eq!(
        (flat(10).machine.transitions.len(), flat(10).limit),
        (9, None)
    );
}

#[test]
fn an_unbounded_net_ends_at_the_limit_on_memory() {
    let commands = net(&[0], &[(&[], &[0])]);
    let counts = explore(
        &commands,
        Reduction::On,
        Limits {
            bytes: 1 << 18,
            ..AMPLE
        },
    )
    .counts;
    assert_eq!(counts.limit, Some(Limit::Memory));
    assert!((4000..1 << 15).contains(&counts.states), "{counts:?}");
}
