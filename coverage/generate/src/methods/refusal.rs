//! Why a method gives no suite, and the budgets that keep it quick.

use super::wording::{estimate, listed};
use std::borrow::Cow;
use threadchart_machine::{FlatStateId, Mealy, MealyTransition};
use threadchart_pcfg::{amount, grouped};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "the machine is nondeterministic: in state {state}, input `{input}` gives {} or {}{}",
        outcomes[0],
        outcomes[1],
        elsewhere(*more)
    )]
    Nondeterministic {
        state: String,
        input: String,
        outcomes: [String; 2],
        /// How many other pairs of a state and an input are nondeterministic.
        more: usize,
    },
    #[error(
        "no unique input/output sequence exists for {}: {}; wp and hsi need none",
        amount(.0.len(), "state"),
        listed(.0)
    )]
    NoUniqueSequence(Vec<String>),
    #[error(
        "no distinguishing sequence exists: every input sequence leaves some states \
         together, because of {}; wp and hsi need none",
        listed(.0)
    )]
    NoDistinguishingSequence(Vec<String>),
    #[error("{0} does not identify states, so it cannot allow for extra ones; use wp or hsi")]
    NoExtraStates(&'static str),
    #[error(
        "the suite would have at least {} inputs, and the limit is {} (--max-inputs){cause}",
        estimate(*inputs),
        grouped(limit)
    )]
    TooLarge {
        inputs: f64,
        limit: u32,
        cause: String,
    },
    #[error("{task} reached its bound of {} steps", grouped(steps))]
    Bound { task: String, steps: usize },
}

/// The steps that one task may take.
pub struct Budget {
    task: String,
    steps: usize,
    left: usize,
}

impl Refusal {
    /// Otherwise the method is impossible.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::TooLarge { .. } | Self::Bound { .. })
    }

    pub fn if_nondeterministic<'a>(
        machine: &Mealy,
        name: impl Fn(FlatStateId) -> Cow<'a, str>,
    ) -> Result<(), Self> {
        let transitions = machine.transitions();
        let choices = transitions.chunk_by(|a, b| (a.source, a.input) == (b.source, b.input));
        let mut choices = choices.filter(|choice| choice.len() > 1);
        let Some(choice) = choices.next() else {
            return Ok(());
        };
        let outcome = |it: MealyTransition| {
            let target = name(it.target);
            match Vec::from_iter(machine.output_names(it.response)).join(",") {
                outputs if outputs.is_empty() => format!("no output and state {target}"),
                outputs => format!("`{outputs}` and state {target}"),
            }
        };
        Err(Self::Nondeterministic {
            state: name(choice[0].source).into_owned(),
            input: machine.inputs[choice[0].input].clone(),
            outcomes: [choice[0], choice[1]].map(outcome),
            more: choices.count(),
        })
    }

    pub(super) fn if_above(limit: u32, inputs: f64) -> Result<(), Self> {
        if inputs <= f64::from(limit) {
            return Ok(());
        }
        let cause = String::new();
        Err(Self::TooLarge {
            inputs,
            limit,
            cause,
        })
    }
}

impl Budget {
    pub fn new(task: impl Into<String>, steps: usize) -> Self {
        Self {
            task: task.into(),
            steps,
            left: steps,
        }
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Refusal> {
        let has_enough = steps <= self.left;
        self.left = self.left.saturating_sub(steps);
        has_enough.then_some(()).ok_or_else(|| Refusal::Bound {
            task: self.task.clone(),
            steps: self.steps,
        })
    }

    pub fn spent(&self) -> usize {
        self.steps - self.left
    }
}

fn elsewhere(more: usize) -> String {
    match more {
        0 => String::new(),
        _ => format!(" (and likewise in {})", amount(more, "more place")),
    }
}
