//! The propositions of a Mealy machine or a transition system: its states, and its symbols.

use super::names::{Meant, event, find_all, state, unknown};
use super::{Checkable, Exchange, Standing, Step};
use crate::purposes::unmarked;
use std::borrow::Cow;
use std::collections::BTreeSet;
use threadchart_explore::ctl::{
    Actor, Evidence, FormulaError, Signal, Term, Verifiable, Vocabulary, Word,
};
use threadchart_explore::{Compiled, Condition, Graph, Label};
use threadchart_machine::{FlatStateId, FlatStates, Lts, VariableId};

const FUNCTIONS: [&str; 5] = ["in", "input", "output", "fired", "enabled"];
/// So many numbered states are offered for a misspelt name.
const MOST_OFFERED: usize = 1000;
const STATE: VariableId = VariableId::from_raw_unchecked(0);

pub(super) struct FlatModel<'a>(pub Graph<'a>);

/// Which names of a step are meant.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Input,
    Output,
    Any,
}

impl FlatModel<'_> {
    fn states(&self) -> Cow<'_, FlatStates> {
        match self.0 {
            Graph::Mealy(mealy) => Cow::Borrowed(&mealy.states),
            Graph::Lts(lts) => Cow::Owned(FlatStates::Numbered(lts.states)),
        }
    }

    fn state_named(&self, name: &str) -> Option<Condition> {
        let index = match &*self.states() {
            FlatStates::Named(names) => names.iter().position(|it| it == name)?,
            FlatStates::Numbered(count) => {
                let digits = name.strip_prefix('s').unwrap_or(name);
                digits.parse().ok().filter(|it| it < count)?
            }
        };
        Some(Condition::Is(STATE, index as i64))
    }

    fn state_names(&self) -> Vec<String> {
        let states = self.states();
        let most = match *states {
            FlatStates::Named(_) => usize::MAX,
            FlatStates::Numbered(_) => MOST_OFFERED,
        };
        states
            .ids()
            .take(most)
            .map(|it| states.name(it).into_owned())
            .collect()
    }

    /// What a step may be called by.
    fn names_of(&self, step: Signal, side: Side) -> Vec<String> {
        let exchange = self.exchange(&[step]);
        let mut names = Vec::from_iter((side == Side::Any).then(|| exchange.label()));
        match exchange {
            Exchange::Reaction(input, outputs) => {
                names.extend((side != Side::Output).then_some(input));
                names.extend(outputs.into_iter().filter(|_| side != Side::Input));
            }
            Exchange::Action(label) | Exchange::Firing(label) => {
                let other = if side == Side::Input { '!' } else { '?' };
                if side == Side::Any || !label.contains(other) {
                    names.extend([unmarked(&label).to_owned(), label]);
                }
            }
        }
        names
    }

    /// The steps that any of the words names.
    fn steps(&self, words: &[Word], side: Side) -> Result<Vec<Signal>, FormulaError> {
        let names = Vec::from_iter(self.symbols(side));
        let what = match side {
            Side::Input => "input",
            Side::Output => "output",
            Side::Any => "label",
        };
        let wanted = find_all(what, words, &names)?
            .into_iter()
            .map(|it| &names[it]);
        let wanted: BTreeSet<_> = wanted.collect();
        let is_wanted = |&step: &Signal| {
            self.names_of(step, side)
                .iter()
                .any(|it| wanted.contains(it))
        };
        Ok((0..self.0.step_count()).filter(is_wanted).collect())
    }

    fn symbols(&self, side: Side) -> BTreeSet<String> {
        (0..self.0.step_count())
            .flat_map(|it| self.names_of(it, side))
            .collect()
    }
}

impl Vocabulary for FlatModel<'_> {
    fn meaning(&self, term: &Term) -> Meant {
        let (name, words) = (&*term.name.text, &term.arguments[..]);
        let is_at = |at: FlatStateId| Condition::Is(STATE, at.index() as i64);
        match (name, words.is_empty()) {
            (_, true) if let Some(condition) = self.state_named(name) => state(condition),
            (_, true)
                if let Ok(steps) = self.steps(std::slice::from_ref(&term.name), Side::Any) =>
            {
                event(steps)
            }
            ("initial", true) => state(is_at(self.0.first())),
            ("in", false) => {
                let each = words.iter().map(|word| {
                    let found = self.state_named(&word.text);
                    found.ok_or_else(|| FormulaError::unknown("state", word, self.state_names()))
                });
                state(Condition::any(each.collect::<Result<Vec<_>, _>>()?))
            }
            ("input", false) => event(self.steps(words, Side::Input)?),
            ("output", false) => event(self.steps(words, Side::Output)?),
            ("fired", false) => event(self.steps(words, Side::Any)?),
            ("enabled", false) => {
                let steps = self.steps(words, Side::Any)?.into_iter();
                let sources: BTreeSet<_> = steps.map(|it| self.0.ends(it).0).collect();
                state(Condition::any(sources.into_iter().map(is_at)))
            }
            _ => {
                let names = self
                    .state_names()
                    .into_iter()
                    .chain(self.symbols(Side::Any));
                Err(unknown(
                    term,
                    "state or label",
                    names.chain(["initial".to_owned()]),
                    &FUNCTIONS,
                ))
            }
        }
    }
}

impl Checkable for FlatModel<'_> {
    fn model(&self) -> &dyn Verifiable {
        &self.0
    }

    fn tell(&self, evidence: &Evidence) -> (Vec<Step>, Vec<Standing>) {
        let states = self.states();
        let steps = evidence.steps.iter().map(|&label| {
            let (event, outputs) = Compiled::Graph(self.0).event(label);
            Step {
                event: event.to_owned(),
                outputs: outputs.into_iter().map(str::to_owned).collect(),
                does: states.name(self.0.ends(label.index()).1).into_owned(),
                ..Step::default()
            }
        });
        let last = states.name(FlatStateId::new(evidence.values[STATE] as usize));
        (steps.collect(), Standing::of_model(last.into_owned()))
    }

    fn actor_name(&self, actor: Actor) -> String {
        match self.0 {
            Graph::Mealy(mealy) => mealy.inputs[actor].clone(),
            Graph::Lts(lts) => lts.labels[actor].clone(),
        }
    }

    fn variable_name(&self, _: VariableId) -> Option<&str> {
        None
    }

    fn exchange(&self, signals: &[Signal]) -> Exchange {
        let (event, outputs) = Compiled::Graph(self.0).event(Label::new(signals[0]));
        match self.0 {
            Graph::Mealy(_) => Exchange::Reaction(
                event.to_owned(),
                outputs.into_iter().map(str::to_owned).collect(),
            ),
            Graph::Lts(_) => match Lts::reaction(event) {
                Some((input, outputs)) => Exchange::Reaction(input, outputs),
                None => Exchange::Action(event.to_owned()),
            },
        }
    }

    /// It may have a choice of outputs.
    fn signals(&self, _: &[Label]) -> Option<Vec<Vec<Signal>>> {
        None
    }

    fn expectations(&self) -> Vec<(String, String)> {
        let each = self.state_names().into_iter().map(|name| {
            let formula = format!("EF in({})", Word::quote(&name));
            (formula, format!("the state {name} is never reached"))
        });
        each.collect()
    }
}
