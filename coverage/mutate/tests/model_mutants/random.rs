//! Seeded machines, nets and suites.

use fastrand::Rng;
use threadchart_machine::{
    FlatStateId, FlatStates, Mealy, MealyBuilder, MealyTransition, Net, NetArc, NetPlace,
    NetTransition, PlaceId,
};

pub const INPUTS: usize = 3;

/// Few outputs and some free inputs make for many equivalent and stubborn mutants.
pub fn machine(rng: &mut Rng, states: usize, percent_free: u8) -> Mealy {
    let mut builder = MealyBuilder::default();
    let inputs = Vec::from_iter((0..INPUTS).map(|it| builder.input(&format!("i{it}"))));
    for source in (0..states).map(FlatStateId::new) {
        for &input in &inputs {
            let outputs = ["", "", "", "x", "x", "y", "x y", "x x"][rng.usize(..8)];
            let response = builder.response(outputs.split_whitespace());
            let target = FlatStateId::new(rng.usize(..states));
            if rng.u8(..100) >= percent_free {
                builder.add(MealyTransition {
                    source,
                    input,
                    response,
                    target,
                });
            }
        }
    }
    builder.finish(FlatStates::Numbered(states), FlatStateId::new(0))
}

/// It, or a mutant, is often unbounded.
pub fn net(rng: &mut Rng, places: usize) -> Net {
    let mut arcs = || {
        let all = (0..places).map(|it| (PlaceId::new(it), [0, 0, 0, 0, 1, 1, 2][rng.usize(..7)]));
        all.filter(|it| it.1 > 0)
            .map(|(place, weight)| NetArc { place, weight })
            .collect()
    };
    let transitions = (0..INPUTS).map(|it| NetTransition {
        name: format!("i{it}"),
        inputs: arcs(),
        outputs: arcs(),
    });
    let transitions = transitions.collect();
    let places = (0..places).map(|it| NetPlace {
        name: format!("p{it}"),
        tokens: rng.u32(..4),
    });
    Net {
        name: String::new(),
        places: places.collect(),
        transitions,
    }
}

/// Positions of inputs.
pub fn tests(rng: &mut Rng) -> Vec<Vec<usize>> {
    let lengths = Vec::from_iter((0..rng.usize(..5)).map(|_| rng.usize(..9)));
    let mut test = |length| (0..length).map(|_| rng.usize(..INPUTS)).collect();
    lengths.into_iter().map(&mut test).collect()
}
