//! A flat machine as a statechart, and as a net with one token.

use super::Inexact;
use crate::formats::unused;
use crate::names::Names;
use crate::translate::brief;
use crate::{
    Action, EventId, FlatStateId, FlatStates, Initial, InputId, Lts, Mealy, NameTable, Net, NetArc,
    NetPlace, NetTransition, PlaceId, Recipient, State, StateId, StateKind, Statechart, Transition,
};
use threadchart_ir::IndexVec;

impl Mealy {
    /// Outputs are sent to the chart's parent, so that none is taken for an input. A name that
    /// SCXML would read otherwise is changed, and kept as the description.
    pub fn to_statechart(&self) -> Result<Statechart, Inexact> {
        let mut pairs = self.transitions().windows(2);
        if let Some(pair) =
            pairs.find(|it| (it[0].source, it[0].input) == (it[1].source, it[1].input))
        {
            let (state, input) = (
                brief(&self.states.name(pair[0].source)),
                brief(&self.inputs[pair[0].input]),
            );
            return Err(Inexact(format!(
                "`{state}` has several transitions on `{input}`, and a statechart would always take the first"
            )));
        }
        let mut chart = Statechart::default();
        let mut names = Names::default();
        for state in self.states.ids() {
            let own = self.states.name(state);
            let name = names.fresh(&respelled(&own, |it| {
                !it.is_alphanumeric() && !"_-.".contains(it)
            }));
            let description = former(&own, &name);
            chart.add_state(
                Statechart::ROOT,
                State::new(name, StateKind::Basic, description),
            );
        }
        let state_of = |state: FlatStateId| StateId::new(state.index() + 1);
        let root = &mut chart.states[Statechart::ROOT];
        root.kind = StateKind::Xor;
        root.name = unused(root.name.clone(), |it| names.is_taken(it));
        root.initial = (self.initial.index() > 0).then(|| {
            Box::new(Initial {
                targets: vec![state_of(self.initial)],
                actions: Vec::new(),
            })
        });

        let mut events = NameTable::<EventId>::default();
        let (mut input_names, mut output_names) = (Names::default(), Names::default());
        let inputs = self.inputs.iter().map(|it| {
            input_names.fresh(&respelled(it, |it| it.is_whitespace() || ".*".contains(it)))
        });
        let inputs =
            IndexVec::<InputId, _>::from_iter(inputs.map(|name| (events.intern(&name), name)));
        let outputs = self
            .outputs
            .iter()
            .map(|it| events.intern(&output_names.fresh(&respelled(it, char::is_whitespace))));
        let outputs = Vec::from_iter(outputs);
        for it in self.transitions() {
            let sends = self.responses[it.response].iter();
            let (input, name) = &inputs[it.input];
            chart.transitions.push(Transition {
                actions: sends
                    .map(|output| Action::Send(outputs[output.index()], Recipient::at("#_parent")))
                    .collect(),
                description: former(&self.inputs[it.input], name),
                ..Transition::new(state_of(it.source), *input, state_of(it.target))
            });
        }
        chart.events = events.into_names();
        Ok(chart)
    }

    pub fn to_net(&self) -> Net {
        self.to_lts().to_net_with(&self.states)
    }
}

impl Lts {
    pub fn to_net(&self) -> Net {
        self.to_net_with(&FlatStates::Numbered(self.states))
    }

    fn to_net_with(&self, states: &FlatStates) -> Net {
        let mut names = Names::default();
        let mut name = |text: &str| names.fresh(&respelled(text, |_| false));
        let places = states.ids().map(|state| NetPlace {
            name: name(&states.name(state)),
            tokens: (state == self.initial).into(),
        });
        let places = places.collect();
        let arcs = |state: FlatStateId| {
            vec![NetArc {
                place: PlaceId::new(state.index()),
                weight: 1,
            }]
        };
        let transitions = self.transitions.iter().map(|it| NetTransition {
            name: name(&self.labels[it.label]),
            inputs: arcs(it.source),
            outputs: arcs(it.target),
        });
        Net {
            name: String::new(),
            places,
            transitions: transitions.collect(),
        }
    }
}

/// XML cannot carry control characters.
fn respelled(name: &str, is_barred: fn(char) -> bool) -> String {
    name.replace(|it: char| it.is_control() || is_barred(it), "_")
}

fn former(own: &str, name: &str) -> String {
    if own == name {
        String::new()
    } else {
        respelled(own, |_| false)
    }
}
