//! The propositions of a Petri net: its places' tokens, and its transitions.

use super::names::{Meant, event, find_all, state, unknown};
use super::{Checkable, Exchange, Standing, Step};
use threadchart_explore::ctl::{
    Actor, EventSpan, Evidence, Guarded, Meaning, Signal, Term, Verifiable, Vocabulary, Word,
};
use threadchart_explore::{Commands, Condition, Sum};
use threadchart_machine::{Net, VariableId};

const FUNCTIONS: [&str; 3] = ["tokens", "enabled", "fired"];

pub(super) struct NetModel<'a> {
    net: &'a Net,
    guarded: Guarded,
    places: Vec<&'a str>,
    transitions: Vec<&'a str>,
}

impl<'a> NetModel<'a> {
    pub fn new(net: &'a Net) -> Self {
        Self {
            net,
            guarded: Guarded {
                commands: Commands::of_net(net),
                actors: (0..net.transitions.len()).map(Some).collect(),
                halt: Condition::FALSE,
                event_span: EventSpan::UntilNextStep,
            },
            places: net.places.iter().map(|it| &*it.name).collect(),
            transitions: net.transitions.iter().map(|it| &*it.name).collect(),
        }
    }
}

impl Vocabulary for NetModel<'_> {
    fn meaning(&self, term: &Term) -> Meant {
        let transitions = || find_all("transition", &term.arguments, &self.transitions);
        let tokens = |places: Vec<usize>| {
            let each = places.into_iter().map(|it| Sum::of_variable(it.into()));
            Ok(Meaning::Number(
                each.fold(Sum::default(), |sum, it| sum.plus(&it)),
            ))
        };
        let name = &*term.name.text;
        match (name, term.arguments.is_empty()) {
            (_, true) if let Some(place) = self.places.iter().position(|&it| it == name) => {
                tokens(vec![place])
            }
            (_, true) if let Some(at) = self.transitions.iter().position(|&it| it == name) => {
                event([at])
            }
            ("initial", true) => {
                let places = self.guarded.commands.variables.iter_enumerated();
                state(Condition::all(
                    places.map(|(id, it)| Condition::Is(id, it.initial)),
                ))
            }
            ("tokens", false) => tokens(find_all("place", &term.arguments, &self.places)?),
            ("enabled", false) => {
                let commands = &self.guarded.commands.commands;
                state(Condition::any(
                    transitions()?
                        .into_iter()
                        .map(|it| commands[it].guard.clone()),
                ))
            }
            ("fired", false) => event(transitions()?),
            _ => {
                let names = self
                    .places
                    .iter()
                    .chain(&self.transitions)
                    .chain(&["initial"]);
                Err(unknown(term, "place or transition", names, &FUNCTIONS))
            }
        }
    }
}

impl Checkable for NetModel<'_> {
    fn model(&self) -> &dyn Verifiable {
        &self.guarded
    }

    fn tell(&self, evidence: &Evidence) -> (Vec<Step>, Vec<Standing>) {
        let steps = evidence.steps.iter().map(|it| Step {
            event: self.actor_name(it.index()),
            ..Step::default()
        });
        let marking = self.net.describe(evidence.values.iter().copied());
        (steps.collect(), Standing::of_model(marking))
    }

    fn actor_name(&self, actor: Actor) -> String {
        self.transitions[actor].to_owned()
    }

    fn variable_name(&self, variable: VariableId) -> Option<&str> {
        self.places.get(variable.index()).copied()
    }

    fn exchange(&self, signals: &[Signal]) -> Exchange {
        Exchange::Firing(self.actor_name(signals[0]))
    }

    fn expectations(&self) -> Vec<(String, String)> {
        let each = self.transitions.iter().map(|name| {
            let formula = format!("EF enabled({})", Word::quote(name));
            (formula, format!("the transition {name} can never fire"))
        });
        each.collect()
    }
}
