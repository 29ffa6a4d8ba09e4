//! A machine that is flat already, as a [`System`] and as guarded commands.

use crate::{
    Command, Commands, Condition, Declaration, Label, Move, Process, ProcessId, Successors, System,
};
use threadchart_machine::{FlatStateId, Lts, Mealy, VariableId};

/// A state is one word, its number. A label is a position in the machine's transitions.
#[derive(Clone, Copy)]
pub enum Graph<'a> {
    Mealy(&'a Mealy),
    Lts(&'a Lts),
}

impl Graph<'_> {
    pub fn name_of(&self, state: &[u64]) -> String {
        self.state_name(FlatStateId::new(state[0] as usize))
    }

    fn state_name(&self, state: FlatStateId) -> String {
        match self {
            Self::Mealy(mealy) => mealy.states.name(state).into_owned(),
            Self::Lts(_) => state.index().to_string(),
        }
    }

    fn target(&self, label: Label) -> FlatStateId {
        self.ends(label.index()).1
    }

    /// One process, with a location for each state that is initial or the end of a transition.
    pub fn commands(&self) -> Commands {
        let steps = 0..self.step_count();
        let ends = steps.clone().flat_map(|it| <[_; 2]>::from(self.ends(it)));
        let mut states: Vec<_> = ends.chain([self.first()]).collect();
        states.sort_unstable();
        states.dedup();
        let location = |state| states.partition_point(|&it| it < state);
        let commands = steps.map(|position| {
            let (source, target) = self.ends(position);
            let movement = Move {
                process: ProcessId::new(0),
                from: location(source),
                to: location(target),
            };
            Command::new(
                Label::new(position),
                Some(movement),
                Condition::TRUE,
                Vec::new(),
            )
        });
        let control = Declaration {
            name: "machine".to_owned(),
            initial: location(self.first()) as i64,
            most: Some(states.len() as i64 - 1),
        };
        let process = Process {
            control: VariableId::new(0),
            locations: states.iter().map(|&it| self.state_name(it)).collect(),
        };
        Commands {
            variables: [control].into_iter().collect(),
            processes: [process].into_iter().collect(),
            commands: commands.collect(),
            end: Condition::FALSE,
        }
    }

    pub fn step_count(&self) -> usize {
        match self {
            Self::Mealy(mealy) => mealy.transitions().len(),
            Self::Lts(lts) => lts.transitions.len(),
        }
    }

    pub fn first(&self) -> FlatStateId {
        match self {
            Self::Mealy(mealy) => mealy.initial,
            Self::Lts(lts) => lts.initial,
        }
    }

    /// The source and the target of a transition.
    pub fn ends(&self, position: usize) -> (FlatStateId, FlatStateId) {
        match self {
            Self::Mealy(mealy) => (
                mealy.transitions()[position].source,
                mealy.transitions()[position].target,
            ),
            Self::Lts(lts) => (
                lts.transitions[position].source,
                lts.transitions[position].target,
            ),
        }
    }
}

impl System for Graph<'_> {
    fn initial(&self) -> Vec<u64> {
        vec![self.first().raw().into()]
    }

    fn successors(&self, state: &[u64], out: &mut Successors) {
        let source = FlatStateId::new(state[0] as usize);
        let positions = match self {
            Self::Mealy(mealy) => mealy.positions_from(source),
            Self::Lts(lts) => {
                let start = lts.transitions.partition_point(|it| it.source < source);
                start..start + lts.transitions_from(source).len()
            }
        };
        for label in positions.map(Label::new) {
            out.push(label, &[self.target(label).raw().into()]);
        }
    }

    fn is_proper_end(&self, _state: &[u64]) -> bool {
        false
    }
}
