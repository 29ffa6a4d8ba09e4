//! A Petri net as guarded commands: a variable for each place, a command for each transition.

use super::{Command, Commands, Condition, Declaration, Update};
use crate::Label;
use threadchart_ir::IndexVec;
use threadchart_machine::{Net, PlaceId, VariableId};

impl Commands {
    /// Variables are numbered as the places are, and labels as the transitions. Every dead marking
    /// is a deadlock.
    pub fn of_net(net: &Net) -> Self {
        let variable = |place: PlaceId| VariableId::new(place.index());
        let places = net.places.iter().zip(net.bounds());
        let variables = places.map(|(place, most)| Declaration {
            name: place.name.clone(),
            initial: place.tokens.into(),
            most,
        });
        let commands = net
            .transitions
            .iter()
            .enumerate()
            .map(|(index, transition)| {
                let inputs = transition.inputs.iter();
                let guard =
                    inputs.map(|it| Condition::AtLeast(variable(it.place), it.weight.into()));
                let changes = transition.changes().into_iter();
                let updates = changes.map(|(place, change)| Update::Add(variable(place), change));
                Command::new(
                    Label::new(index),
                    None,
                    Condition::all(guard),
                    updates.collect(),
                )
            });
        Self {
            variables: variables.collect(),
            processes: IndexVec::new(),
            commands: commands.collect(),
            end: Condition::FALSE,
        }
    }
}
