//! A run as a sequence diagram: a lifeline for each thread and object, and a row for each step.

mod case;
mod finding;
mod layout;
mod run;

use crate::Atlas;
use threadchart_ir::FileId;
use threadchart_pcfg::{EdgeKind, ObjectId, ThreadId};

#[derive(Clone, Debug, Default)]
pub struct Sequence {
    /// From left to right.
    pub lifelines: Vec<Lifeline>,
    pub steps: Vec<Step>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Lifeline {
    pub name: String,
    /// A word on what it is, such as `task` or `latch`.
    pub noun: String,
    pub party: Party,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    /// With the leader of its group.
    Thread(Option<ThreadId>),
    /// With the kind of its edges, and the first object of its `SharedObject`.
    Object(Option<EdgeKind>, Option<ObjectId>),
}

#[derive(Clone, Debug)]
pub struct Step {
    /// The place of its lifeline.
    pub actor: usize,
    pub label: String,
    /// The path that output shows, the line, and the file if it is one of the program's.
    pub place: Option<(String, u32, Option<FileId>)>,
    pub deed: Deed,
    pub standing: Standing,
}

/// What a step does, to the lifeline at this place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Local,
    /// An arrow to it.
    Gives(usize),
    /// An arrow from it.
    Gets(usize),
    /// An arrow to a lock, which is held from then on.
    Takes(usize),
    Frees(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Plain,
    /// A test must bring it about.
    Assumed,
    /// It blocks, or is what goes wrong.
    Wrong,
}

impl Deed {
    fn other(self) -> Option<usize> {
        match self {
            Self::Local => None,
            Self::Gives(it) | Self::Gets(it) | Self::Takes(it) | Self::Frees(it) => Some(it),
        }
    }

    fn with_other(self, other: impl Fn(usize) -> usize) -> Self {
        match self {
            Self::Local => self,
            Self::Gives(it) => Self::Gives(other(it)),
            Self::Gets(it) => Self::Gets(other(it)),
            Self::Takes(it) => Self::Takes(other(it)),
            Self::Frees(it) => Self::Frees(other(it)),
        }
    }
}

impl Sequence {
    /// Puts the lifelines in the order of their keys.
    fn reorder<K: Ord>(&mut self, key: impl Fn(usize) -> K) {
        let mut order: Vec<_> = (0..self.lifelines.len()).collect();
        order.sort_by_key(|&it| key(it));
        let mut places = vec![0; order.len()];
        (order.iter().enumerate()).for_each(|(place, &it)| places[it] = place);
        self.lifelines = order.iter().map(|&it| self.lifelines[it].clone()).collect();
        for step in &mut self.steps {
            (step.actor, step.deed) = (places[step.actor], step.deed.with_other(|it| places[it]));
        }
    }
}

impl Atlas<'_> {
    fn thread_lifeline(&self, name: &str, thread: Option<ThreadId>) -> Lifeline {
        Lifeline {
            name: name.to_owned(),
            noun: thread.map_or("", |it| self.thread_noun(it)).to_owned(),
            party: Party::Thread(thread.map(|it| self.leader(it))),
        }
    }
}
