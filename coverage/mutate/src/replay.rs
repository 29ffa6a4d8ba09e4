//! Runs one test on the model and a mutant, side by side.

use crate::{Behaviour, Halt, Notation};
use serde::Serialize;

/// Each pair is of the model and the mutant.
pub struct Replay<N: Notation> {
    /// Up to the first that differs.
    steps: Vec<[Result<N::Output, Halt>; 2]>,
    /// If the test ran to its end, or could not start.
    ending: Option<[Result<N::Look, Halt>; 2]>,
}

/// A step, or with no input the end, in words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Turn {
    pub input: Option<String>,
    pub model: String,
    pub mutant: String,
}

pub fn replay<N: Notation>(
    original: &dyn Behaviour<N>,
    mutant: &dyn Behaviour<N>,
    inputs: &[N::Input],
) -> Replay<N> {
    let sides = [original, mutant];
    let mut states = sides.map(|it| it.start());
    let mut steps = Vec::new();
    for input in inputs {
        let [Ok(ours), Ok(its)] = &mut states else {
            break;
        };
        let outputs = [(original, ours), (mutant, its)].map(|(side, state)| {
            let reaction = side.step(state, input)?;
            if let Some(target) = reaction.target {
                *state = target;
            }
            Ok(reaction.output)
        });
        let goes_on = matches!(&outputs, [Ok(a), Ok(b)] if a == b);
        steps.push(outputs);
        if !goes_on {
            return Replay {
                steps,
                ending: None,
            };
        }
    }
    let [ours, its] = states;
    let ending = [
        ours.map(|it| original.look(&it)),
        its.map(|it| mutant.look(&it)),
    ];
    Replay {
        steps,
        ending: Some(ending),
    }
}

impl<N: Notation> Replay<N> {
    pub fn kills(&self) -> bool {
        self.ending.as_ref().is_some_and(differ) || self.steps.last().is_some_and(differ)
    }

    pub fn turns(&self, model: &N, inputs: &[N::Input]) -> Vec<Turn> {
        let steps = self.steps.iter().zip(inputs).map(|(outputs, input)| {
            turn(Some(model.input_name(input)), outputs, |it| {
                model.output_in_words(it)
            })
        });
        let ending = self.ending.iter().map(|looks| {
            turn(None, looks, |look| match looks {
                [Ok(ours), Ok(its)] => model.look_among(look, [ours, its]),
                _ => model.look_in_words(look),
            })
        });
        steps
            .chain(ending.filter(|it| !it.model.is_empty()))
            .collect()
    }
}

impl Turn {
    /// "on a, the model gives x, but the mutant gives y".
    pub fn contrast(&self) -> String {
        let Self { model, mutant, .. } = self;
        let when = self
            .input
            .as_ref()
            .map_or(String::new(), |it| format!("on {it}, "));
        format!("{when}the model {model}, but the mutant {mutant}")
    }
}

fn differ<Seen: PartialEq>(pair: &[Result<Seen, Halt>; 2]) -> bool {
    match pair {
        [Ok(ours), Ok(its)] => ours != its,
        [ours, its] => ours.is_ok() && matches!(its, Err(Halt::Fault(_))),
    }
}

fn turn<Seen>(
    input: Option<String>,
    pair: &[Result<Seen, Halt>; 2],
    words: impl Fn(&Seen) -> String,
) -> Turn {
    let [model, mutant] = pair.each_ref().map(|it| match it {
        Ok(seen) => words(seen),
        Err(halt) => halt.to_string(),
    });
    Turn {
        input,
        model,
        mutant,
    }
}
