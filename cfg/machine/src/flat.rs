//! What flat machines share: numbered states, and tables of names.

use rustc_hash::FxHashMap;
use std::borrow::Cow;
use threadchart_ir::index_vec::Idx;
use threadchart_ir::{IndexVec, ids};

ids!(
    /// A state of a Mealy machine or of a labelled transition system.
    pub FlatStateId
);

/// The states of a flat machine. Numbered ones cost no memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlatStates {
    /// This many, called `s0`, `s1` and so on.
    Numbered(usize),
    /// With distinct names.
    Named(IndexVec<FlatStateId, String>),
}

/// Gives each distinct name an id, in order of appearance.
#[derive(Clone, Debug)]
pub struct NameTable<Id: Idx> {
    names: IndexVec<Id, String>,
    ids: FxHashMap<String, Id>,
}

impl FlatStates {
    pub fn count(&self) -> usize {
        match self {
            Self::Numbered(count) => *count,
            Self::Named(names) => names.len(),
        }
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = FlatStateId> + use<> {
        (0..self.count()).map(FlatStateId::new)
    }

    pub fn name(&self, state: FlatStateId) -> Cow<'_, str> {
        match self {
            Self::Numbered(_) => format!("s{}", state.index()).into(),
            Self::Named(names) => Cow::Borrowed(&names[state]),
        }
    }
}

impl<Id: Idx> Default for NameTable<Id> {
    fn default() -> Self {
        Self {
            names: IndexVec::new(),
            ids: FxHashMap::default(),
        }
    }
}

impl<Id: Idx> NameTable<Id> {
    pub fn intern(&mut self, name: &str) -> Id {
        self.ids.get(name).copied().unwrap_or_else(|| {
            let id = self.names.push(name.to_owned());
            self.ids.insert(name.to_owned(), id);
            id
        })
    }

    pub fn into_names(self) -> IndexVec<Id, String> {
        self.names
    }
}
