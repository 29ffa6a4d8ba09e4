//! The way of a message, from its definitions to its send and from its receive to its uses.

use crate::Reading;
use std::sync::Arc;
use threadchart_ir::{FunctionRef, InstructionId, InstructionRef, LocalId};

/// What a run must show for an s-use: a message from this definition crosses the requirement's
/// edge, and then gets to this use.
#[derive(Clone, Debug)]
pub struct Route {
    pub sending: Arc<Sending>,
    /// Among the definitions of that send.
    pub definition: usize,
    pub consumption: Option<Consumption>,
}

/// How the definitions of a message get to one send.
#[derive(Clone, Debug, Default)]
pub struct Sending {
    pub definitions: usize,
    /// The send first, and then the calls that pass the message down to it.
    pub passings: Vec<Passing>,
}

#[derive(Clone, Debug)]
pub struct Passing {
    pub call: InstructionRef,
    /// `None` for the send itself.
    pub callee: Option<FunctionRef>,
    pub sources: Vec<Origin>,
    /// A branch chooses among the sources, as in `a ? b : c`.
    pub is_blurred: bool,
}

#[derive(Clone, Debug)]
pub struct Origin {
    /// `None` for a parameter, which has whatever the caller passed.
    pub definition: Option<usize>,
    /// The variable, the instruction that set it, and its read. `None` for a message that is written
    /// out, or that no other definition can give.
    pub condition: Option<(LocalId, Option<InstructionId>, Reading)>,
}

#[derive(Clone, Debug)]
pub struct Consumption {
    /// The receive first, and then the calls of the functions that return the message.
    pub landings: Arc<[Landing]>,
    pub landing: usize,
    /// `None` if the use may as well see an earlier message, or something else.
    pub reading: Option<Reading>,
}

/// An instruction whose result is the message.
#[derive(Clone, Debug)]
pub struct Landing {
    pub at: InstructionRef,
    /// The landing in the function that returned it.
    pub from: Option<usize>,
    /// The instructions that put something else into the variable that takes it.
    pub overwritten_by: Vec<InstructionId>,
    /// Where the function returns it.
    pub returns: Vec<Reading>,
}

impl Route {
    /// Whether every message of the send has the definition.
    pub fn is_certain(&self) -> bool {
        let send = &self.sending.passings[0];
        let is_it = |it: &Origin| it.definition == Some(self.definition) && it.condition.is_none();
        !send.is_blurred && send.sources.iter().any(is_it)
    }

    /// The passings that must say which definition a message has.
    pub fn passings(&self) -> impl Iterator<Item = &Passing> {
        let matters = |it: &Origin| it.definition.is_none_or(|it| it == self.definition);
        let all = self.sending.passings.iter().filter(|_| !self.is_certain());
        all.filter(move |it| it.sources.iter().any(matters))
    }
}

impl Consumption {
    /// The landing of the use, and then those before it.
    pub fn landings(&self) -> impl Iterator<Item = &Landing> {
        let before = |it: &&Landing| Some(&self.landings[it.from?]);
        std::iter::successors(Some(&self.landings[self.landing]), before)
    }
}
