//! Place/transition nets.

mod bounds;
mod growth;

use std::collections::BTreeMap;
use threadchart_ir::{IndexVec, ids};

ids!(pub PlaceId, pub NetTransitionId);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Net {
    pub name: String,
    pub places: IndexVec<PlaceId, NetPlace>,
    pub transitions: IndexVec<NetTransitionId, NetTransition>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NetPlace {
    /// No other place has it.
    pub name: String,
    /// In the initial marking.
    pub tokens: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NetTransition {
    /// No other transition has it.
    pub name: String,
    /// Both are sorted, and have a place at most once.
    pub inputs: Vec<NetArc>,
    pub outputs: Vec<NetArc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NetArc {
    pub place: PlaceId,
    /// At least 1.
    pub weight: u32,
}

impl Net {
    /// Such as `ready = 2, busy = 1`, from the tokens of each place.
    pub fn describe(&self, marking: impl IntoIterator<Item = i64>) -> String {
        let marked = self.places.iter().zip(marking).filter(|it| it.1 > 0);
        let parts = marked.map(|(place, tokens)| format!("{} = {tokens}", place.name));
        match Vec::from_iter(parts).join(", ") {
            text if text.is_empty() => "no tokens".to_owned(),
            text => text,
        }
    }
}

impl NetTransition {
    /// The tokens that a firing adds to each place, where that is not 0.
    pub fn changes(&self) -> BTreeMap<PlaceId, i64> {
        let mut changes = BTreeMap::new();
        for (arcs, sign) in [(&self.inputs, -1), (&self.outputs, 1)] {
            for arc in arcs {
                *changes.entry(arc.place).or_default() += sign * i64::from(arc.weight);
            }
        }
        changes.retain(|_, change| *change != 0);
        changes
    }
}
