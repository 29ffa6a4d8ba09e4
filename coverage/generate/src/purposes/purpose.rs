//! A test purpose, and its `.aut` form.

use super::Size;
use std::collections::BTreeMap;
use threadchart_machine::{FlatStateId, Lts, LtsTransition, NameTable};

const ANY_OTHER: &str = "*";

/// Deterministic. State 0 is the initial one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Purpose {
    pub states: Vec<PurposeState>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PurposeState {
    /// With one, it is never left.
    pub fate: Option<Fate>,
    /// The first that fits a step is taken.
    pub edges: Vec<(String, usize)>,
    /// Where any other step leads.
    pub otherwise: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Fate {
    Accept,
    /// The run is of no further interest, which is no failure.
    Refuse,
}

impl Fate {
    pub fn label(self) -> &'static str {
        match self {
            Self::Accept => "ACCEPT",
            Self::Refuse => "REFUSE",
        }
    }
}

impl Purpose {
    /// Any step that has no edge stays there, until it is told otherwise.
    pub(super) fn add_state(&mut self, fate: Option<Fate>) -> usize {
        let (edges, otherwise) = (Vec::new(), self.states.len());
        self.states.push(PurposeState {
            fate,
            edges,
            otherwise,
        });
        otherwise
    }

    pub fn fate(&self, state: usize) -> Option<Fate> {
        self.states[state].fate
    }

    pub(super) fn target(&self, state: usize, label: &str) -> Option<usize> {
        let mut edges = self.states[state].edges.iter();
        edges.find(|it| it.0 == label).map(|it| it.1)
    }

    /// Counts the edges that have a name.
    pub fn size(&self) -> Size {
        Size {
            states: self.states.len(),
            transitions: self.states.iter().map(|it| it.edges.len()).sum(),
        }
    }

    /// The edges of a state, with that for any other step.
    pub fn edges(&self, state: usize) -> impl Iterator<Item = (&str, usize)> {
        let own = &self.states[state];
        let named = own.edges.iter().map(|it| (&*it.0, it.1));
        named.chain(own.fate.is_none().then_some((ANY_OTHER, own.otherwise)))
    }

    pub fn to_lts(&self) -> Lts {
        let edges = (0..self.states.len()).flat_map(|state| {
            let mark = self.fate(state).map(|it| (it.label(), state));
            self.edges(state)
                .chain(mark)
                .map(move |(label, target)| (state, label.to_owned(), target))
        });
        lts(self.states.len(), edges)
    }

    pub fn from_lts(lts: &Lts) -> Result<Self, String> {
        let (numbers, mut purpose) = (renumbered(lts), Self::default());
        for _ in &numbers {
            purpose.add_state(None);
        }
        for (&source, &state) in &numbers {
            let mut targets = BTreeMap::new();
            for edge in lts.transitions_from(source) {
                let (label, target) = (lts.labels[edge.label].trim(), numbers[&edge.target]);
                let mut fates = [Fate::Accept, Fate::Refuse].into_iter();
                let fate =
                    fates.find(|it| label.eq_ignore_ascii_case(it.label()) && target == state);
                let own = &mut purpose.states[state];
                let number = source.index();
                if targets.insert(label, target).is_some_and(|it| it != target) {
                    return Err(format!(
                        "`{label}` leads from state {number} to two states, and a purpose is deterministic"
                    ));
                }
                match fate {
                    Some(_) if own.fate.is_some_and(|it| Some(it) != fate) => {
                        return Err(format!("state {number} both accepts and refuses"));
                    }
                    Some(_) => own.fate = fate,
                    None if label == ANY_OTHER => own.otherwise = target,
                    None => own.edges.push((label.to_owned(), target)),
                }
            }
        }
        for (state, own) in purpose.states.iter_mut().enumerate() {
            // A name decides before a pattern does.
            own.edges.sort_by_key(|it| it.0.contains('*'));
            if own.fate.is_some() {
                (own.edges, own.otherwise) = (Vec::new(), state);
            }
        }
        match purpose
            .states
            .iter()
            .any(|it| it.fate == Some(Fate::Accept))
        {
            true => Ok(purpose),
            false => Err(
                "no state that can be reached accepts; mark one with a loop labelled ACCEPT"
                    .to_owned(),
            ),
        }
    }
}

pub(super) fn lts(states: usize, edges: impl Iterator<Item = (usize, String, usize)>) -> Lts {
    let mut labels = NameTable::default();
    let transitions = edges.map(|(source, label, target)| LtsTransition {
        source: source.into(),
        label: labels.intern(&label),
        target: target.into(),
    });
    let transitions = transitions.collect();
    Lts::new(states, FlatStateId::new(0), labels, transitions)
}

/// A number for each reachable state: 0 for the initial one, and the others in their order.
pub(super) fn renumbered(lts: &Lts) -> BTreeMap<FlatStateId, usize> {
    let (mut numbers, mut pending) = (BTreeMap::new(), vec![lts.initial]);
    while let Some(state) = pending.pop() {
        if numbers.insert(state, 0).is_none() {
            pending.extend(lts.transitions_from(state).iter().map(|it| it.target));
        }
    }
    let others = numbers.iter_mut().filter(|it| *it.0 != lts.initial);
    others.zip(1..).for_each(|((_, own), number)| *own = number);
    numbers
}
