//! Hierarchical state machines with parallel regions and integer data.

use crate::{Action, Guard};
use std::collections::BTreeMap;
use threadchart_ir::{FunctionRef, IndexVec, ids};
use threadchart_pcfg::NodeId;

ids!(pub StateId, pub VariableId, pub EventId);

/// The names of states, variables and events are distinct ASCII identifiers. Descriptions are
/// free text on one line.
#[derive(Clone, Debug)]
pub struct Statechart {
    /// A state comes after its parent.
    pub states: IndexVec<StateId, State>,
    /// Sorted by source.
    pub transitions: Vec<Transition>,
    pub variables: IndexVec<VariableId, Variable>,
    pub events: IndexVec<EventId, String>,
    /// How the chart departs from the program that it stands for, and in how many places.
    pub approximations: BTreeMap<Approximation, usize>,
}

#[derive(Clone, Debug)]
pub struct State {
    pub name: String,
    pub kind: StateKind,
    pub parent: Option<StateId>,
    /// An XOR state starts in the first.
    pub children: Vec<StateId>,
    pub description: String,
    pub source: Option<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateKind {
    Basic,
    /// Exactly one child is active.
    Xor,
    /// All children are active.
    And,
}

/// The code that a state stands for.
#[derive(Clone, Debug)]
pub struct Source {
    pub file: String,
    pub line: u32,
    pub function: FunctionRef,
    /// `None` where a thread idles, ends, or is between functions.
    pub node: Option<NodeId>,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub source: StateId,
    pub target: StateId,
    pub input: EventId,
    pub guard: Guard,
    /// In order: each sees what those before it assigned.
    pub actions: Vec<Action>,
    /// Raised after the actions.
    pub output: EventId,
    pub effect: Option<Effect>,
    pub description: String,
}

/// What a transition means to other threads.
#[derive(Clone, Debug)]
pub struct Effect {
    pub kind: EffectKind,
    /// An identifier for each object or region that it acts on.
    pub subjects: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    Acquire,
    AcquireShared,
    Release,
    ReleaseShared,
    /// Frees a lock for the time of a wait.
    Suspend,
    Resume,
    Send,
    Receive,
    Signal,
    /// A notification that finds no waiter.
    Lost,
    /// A wait ends.
    Wait,
    Spawn,
    Start,
    Join,
    /// An operation that would block gives up.
    Refused,
    /// A channel's other side is gone.
    Closed,
    /// A call throws. No run has to take it.
    Exception,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub initial: i64,
    /// It stays between 0 and this, where a bound is known.
    pub most: Option<i64>,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Approximation {
    SharedCallee,
    UnknownCount,
    FewerInstances,
    RecursionCut,
    CallLeftOut,
    ThreadLeftOut,
    ProgramLeftOut,
}

impl Default for Statechart {
    fn default() -> Self {
        let root = State::new("ROOT".to_owned(), StateKind::And, String::new());
        Self {
            states: IndexVec::from_vec(vec![root]),
            transitions: Vec::new(),
            variables: IndexVec::new(),
            events: IndexVec::new(),
            approximations: BTreeMap::new(),
        }
    }
}

impl Statechart {
    pub const ROOT: StateId = StateId::from_raw_unchecked(0);

    pub fn add_state(&mut self, parent: StateId, mut state: State) -> StateId {
        state.parent = Some(parent);
        let id = self.states.push(state);
        self.states[parent].children.push(id);
        id
    }

    pub fn transitions_from(&self, state: StateId) -> &[Transition] {
        let start = self.transitions.partition_point(|it| it.source < state);
        let count = self.transitions[start..].partition_point(|it| it.source == state);
        &self.transitions[start..start + count]
    }

    /// A sentence for each kind of approximation.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let approximations = self.approximations.iter();
        approximations.map(|(kind, count)| kind.sentence(*count))
    }
}

impl State {
    pub fn new(name: String, kind: StateKind, description: String) -> Self {
        Self {
            name,
            kind,
            parent: None,
            children: Vec::new(),
            description,
            source: None,
        }
    }
}

impl StateKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Basic => "BASIC",
            Self::Xor => "XOR",
            Self::And => "AND",
        }
    }
}

impl EffectKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Acquire => "acquire",
            Self::AcquireShared => "acquire-shared",
            Self::Release => "release",
            Self::ReleaseShared => "release-shared",
            Self::Suspend => "suspend",
            Self::Resume => "resume",
            Self::Send => "send",
            Self::Receive => "receive",
            Self::Signal => "signal",
            Self::Lost => "lost",
            Self::Wait => "wait",
            Self::Spawn => "spawn",
            Self::Start => "start",
            Self::Join => "join",
            Self::Refused => "refused",
            Self::Closed => "closed",
            Self::Exception => "exception",
        }
    }
}

impl Approximation {
    fn sentence(self, count: usize) -> String {
        let (what, why) = match self {
            Self::SharedCallee => (
                "Functions whose calls share one copy",
                "Each may return to any of its callers, so the chart over-approximates.",
            ),
            Self::UnknownCount => (
                "Latches, semaphores and barriers whose count is not a constant",
                "A wait on one may pass earlier than in the program.",
            ),
            Self::FewerInstances => (
                "Threads that may have more instances than regions",
                "Runs that need more instances at once are missing.",
            ),
            Self::RecursionCut => (
                "Recursive calls that are stepped over",
                "What they synchronise is missing.",
            ),
            Self::CallLeftOut => (
                "Calls that are stepped over to bound the chart's size",
                "The environment stands in for them; narrow the chart to see them.",
            ),
            Self::ThreadLeftOut => (
                "Threads that are left out to bound the chart's size",
                "The environment stands in for them; select one with --thread.",
            ),
            Self::ProgramLeftOut => (
                "Programs that are left out to bound the chart's size",
                "Select one with --entry.",
            ),
        };
        format!("{what}: {count}. {why}")
    }
}
