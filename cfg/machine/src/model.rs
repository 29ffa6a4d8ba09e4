//! Hierarchical state machines with parallel regions and integer data.

use crate::{Action, Guard, Trigger};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;
use threadchart_ir::{FunctionRef, IndexVec, ids};
use threadchart_pcfg::NodeId;

ids!(pub StateId, pub VariableId, pub EventId);

/// No two states, variables or events share a name, and no name holds white space. In the chart of
/// a program they are ASCII identifiers. Descriptions are free text on one line.
///
/// An XOR root is SCXML's `<scxml>`: it is never left, and a final state in it ends the run.
#[derive(Clone, Debug)]
pub struct Statechart {
    /// A state comes after its parent.
    pub states: IndexVec<StateId, State>,
    /// Sorted by source; those of one source by priority.
    pub transitions: Vec<Transition>,
    pub variables: IndexVec<VariableId, Variable>,
    pub events: IndexVec<EventId, String>,
    /// The events that come from outside, where the chart says so itself.
    pub declared_inputs: Option<Vec<EventId>>,
    /// Its steps take sets of events, and those were too many to be listed as inputs.
    pub lacks_inputs: bool,
    pub semantics: Semantics,
    /// The notes of the file that it was read from.
    pub remarks: Vec<String>,
    /// How the chart departs from the program that it stands for, and in how many places.
    pub approximations: BTreeMap<Approximation, usize>,
}

/// Interpreters of SCXML differ on a transition that leaves a region, and ends within the same
/// AND state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Semantics {
    /// All the regions start again, but the AND state stays active.
    Scion,
    /// The AND state is left and entered too.
    W3c,
    /// Not SCXML's but LES's: a step takes a set of events, and a region moves at most once in it.
    /// Each set is an event of the chart, called `a+b` or `{}`. A truth variable with the name of
    /// an event says whether the last step had that event.
    Harel,
}

#[derive(Clone, Debug)]
pub struct State {
    pub name: String,
    pub kind: StateKind,
    pub parent: Option<StateId>,
    /// An XOR state starts in the first, unless `initial` says otherwise.
    pub children: Vec<StateId>,
    /// These are not among the children.
    pub histories: Vec<StateId>,
    /// Where an XOR state starts, or where a history leads before its parent was ever left.
    pub initial: Option<Box<Initial>>,
    pub entry: Vec<Action>,
    pub exit: Vec<Action>,
    /// Its line in the model file that it was read from.
    pub declared_at: Option<u32>,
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
    /// A basic state that completes its parent.
    Final,
    /// Leads to the children of its parent that were active last.
    ShallowHistory,
    /// Leads to the basic states within its parent that were active last.
    DeepHistory,
}

#[derive(Clone, Debug)]
pub struct Initial {
    pub targets: Vec<StateId>,
    pub actions: Vec<Action>,
}

/// The code that a state stands for.
#[derive(Clone, Debug)]
pub struct Source {
    pub file: String,
    pub line: u32,
    /// `None` in a chart that was read from a file.
    pub function: Option<FunctionRef>,
    /// `None` where a thread idles, ends, or is between functions.
    pub node: Option<NodeId>,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub source: StateId,
    /// With none, no state is left or entered.
    pub targets: SmallVec<[StateId; 2]>,
    /// Each stands for the event of that name and for those that continue it after a dot; `*`
    /// stands for all. With none, the transition fires as soon as its guard holds.
    pub inputs: SmallVec<[EventId; 2]>,
    /// In place of inputs, under [`Semantics::Harel`].
    pub trigger: Option<Box<Trigger>>,
    /// Further sources, in other regions, under [`Semantics::Harel`].
    pub joined: Box<[StateId]>,
    pub kind: TransitionKind,
    pub guard: Guard,
    /// In order: each sees what those before it assigned.
    pub actions: Vec<Action>,
    /// Raised after the actions.
    pub output: Option<EventId>,
    pub effect: Option<Effect>,
    pub description: String,
    /// Its line in the model file that it was read from.
    pub declared_at: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransitionKind {
    External,
    /// Does not leave an XOR source that holds all the targets.
    Internal,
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
    pub sort: Sort,
    /// [`Variable::UNSET`] if it has no value until one is assigned.
    pub initial: i64,
    /// It stays between 0 and this, where a bound is known.
    pub most: Option<i64>,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// An integer that is never negative.
    Count,
    Integer,
    /// 0 or 1.
    Boolean,
    /// LES's `REAL`. It holds whole numbers only.
    Real,
    /// LES's `STRING`. The language has no way to write one, so it stays empty, which is 0.
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Approximation {
    SharedCallee,
    UnknownCount,
    FewerInstances,
    FreeSchedule,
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
            declared_inputs: None,
            lacks_inputs: false,
            semantics: Semantics::Scion,
            remarks: Vec::new(),
            approximations: BTreeMap::new(),
        }
    }
}

impl Statechart {
    pub const ROOT: StateId = StateId::from_raw_unchecked(0);

    pub fn add_state(&mut self, parent: StateId, mut state: State) -> StateId {
        state.parent = Some(parent);
        let is_history = state.kind.is_history();
        let id = self.states.push(state);
        match is_history {
            true => self.states[parent].histories.push(id),
            false => self.states[parent].children.push(id),
        }
        id
    }

    /// Innermost first.
    pub fn ancestors(&self, state: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(self.states[state].parent, |&it| self.states[it].parent)
    }

    /// Whether the two can be active together, with neither inside the other.
    pub fn are_orthogonal(&self, first: StateId, second: StateId) -> bool {
        // A state comes after its parent, so the later of two is never the common ancestor.
        let (mut one, mut other) = (first, second);
        while one != other {
            let later = if one > other { &mut one } else { &mut other };
            *later = self.states[*later].parent.unwrap_or(Self::ROOT);
        }
        one != first && one != second && self.states[one].kind == StateKind::And
    }

    pub fn transitions_from(&self, state: StateId) -> &[Transition] {
        let start = self.transitions.partition_point(|it| it.source < state);
        let count = self.transitions[start..].partition_point(|it| it.source == state);
        &self.transitions[start..start + count]
    }

    /// A sentence for each kind of approximation, and the remarks.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let approximations = self.approximations.iter();
        let sentences = approximations.map(|(kind, count)| kind.sentence(*count));
        sentences.chain(self.remarks.iter().cloned())
    }
}

impl State {
    pub fn new(name: String, kind: StateKind, description: String) -> Self {
        Self {
            name,
            kind,
            parent: None,
            children: Vec::new(),
            histories: Vec::new(),
            initial: None,
            entry: Vec::new(),
            exit: Vec::new(),
            declared_at: None,
            description,
            source: None,
        }
    }

    pub fn initial_actions(&self) -> &[Action] {
        self.initial.as_ref().map_or(&[], |it| &it.actions)
    }

    /// Where an XOR state starts. Only in a chart that is not plain can that be several states,
    /// or one that is not a child.
    pub fn starts(&self) -> &[StateId] {
        match &self.initial {
            Some(initial) => &initial.targets,
            None => self.children.get(..1).unwrap_or_default(),
        }
    }
}

impl Transition {
    /// With no guard, action or output.
    pub fn new(source: StateId, input: EventId, target: StateId) -> Self {
        Self {
            source,
            targets: smallvec![target],
            inputs: smallvec![input],
            trigger: None,
            joined: Box::default(),
            kind: TransitionKind::External,
            guard: Guard::TRUE,
            actions: Vec::new(),
            output: None,
            effect: None,
            description: String::new(),
            declared_at: None,
        }
    }

    /// The first target, which in a plain chart is the only one; with none, the source.
    pub fn target(&self) -> StateId {
        self.targets.first().copied().unwrap_or(self.source)
    }

    pub fn sources(&self) -> impl Iterator<Item = StateId> {
        std::iter::once(self.source).chain(self.joined.iter().copied())
    }

    /// The first input. In a plain chart there is exactly one.
    pub fn input(&self) -> Option<EventId> {
        self.inputs.first().copied()
    }
}

impl Variable {
    pub const UNSET: i64 = i64::MIN;
}

impl StateKind {
    pub const ALL: [Self; 6] = [
        Self::Basic,
        Self::Xor,
        Self::And,
        Self::Final,
        Self::ShallowHistory,
        Self::DeepHistory,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Basic => "BASIC",
            Self::Xor => "XOR",
            Self::And => "AND",
            Self::Final => "FINAL",
            Self::ShallowHistory => "HISTORY",
            Self::DeepHistory => "DEEP-HISTORY",
        }
    }

    pub fn is_history(self) -> bool {
        matches!(self, Self::ShallowHistory | Self::DeepHistory)
    }
}

impl EffectKind {
    pub const ALL: [Self; 17] = [
        Self::Acquire,
        Self::AcquireShared,
        Self::Release,
        Self::ReleaseShared,
        Self::Suspend,
        Self::Resume,
        Self::Send,
        Self::Receive,
        Self::Signal,
        Self::Lost,
        Self::Wait,
        Self::Spawn,
        Self::Start,
        Self::Join,
        Self::Refused,
        Self::Closed,
        Self::Exception,
    ];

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
            Self::FreeSchedule => (
                "Programs whose threads interleave more freely than their priorities and executors allow",
                "A schedule of the chart may be one that the firmware cannot follow.",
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
