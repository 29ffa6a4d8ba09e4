//! The criteria and their names.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Criterion {
    AllNodes,
    AllEdges,
    AllNodesS,
    AllNodesR,
    AllEdgesS,
    AllDefs,
    AllCUses,
    AllPUses,
    AllSUses,
    AllSCUses,
    AllSPUses,
    AllCommUses,
    LockContention,
    Statement,
    Decision,
    Mcdc,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a criterion; the criteria are {all}", all = Criterion::ALL.map(Criterion::name).join(", "))]
pub struct UnknownCriterion(pub String);

impl Criterion {
    /// The control-flow and synchronisation criteria.
    pub const DEFAULT: [Self; 5] = [
        Self::AllNodes,
        Self::AllEdges,
        Self::AllNodesS,
        Self::AllNodesR,
        Self::AllEdgesS,
    ];

    /// What `cover` measures unless told otherwise.
    pub const MEASURED: [Self; 3] = [Self::AllEdgesS, Self::Statement, Self::Decision];

    pub const ALL: [Self; 16] = [
        Self::AllNodes,
        Self::AllEdges,
        Self::AllNodesS,
        Self::AllNodesR,
        Self::AllEdgesS,
        Self::AllDefs,
        Self::AllCUses,
        Self::AllPUses,
        Self::AllSUses,
        Self::AllSCUses,
        Self::AllSPUses,
        Self::AllCommUses,
        Self::LockContention,
        Self::Statement,
        Self::Decision,
        Self::Mcdc,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::AllNodes => "all-nodes",
            Self::AllEdges => "all-edges",
            Self::AllNodesS => "all-nodes-s",
            Self::AllNodesR => "all-nodes-r",
            Self::AllEdgesS => "all-edges-s",
            Self::AllDefs => "all-defs",
            Self::AllCUses => "all-c-uses",
            Self::AllPUses => "all-p-uses",
            Self::AllSUses => "all-s-uses",
            Self::AllSCUses => "all-s-c-uses",
            Self::AllSPUses => "all-s-p-uses",
            Self::AllCommUses => "all-comm-uses",
            Self::LockContention => "lock-contention",
            Self::Statement => "statement",
            Self::Decision => "decision",
            Self::Mcdc => "mcdc",
        }
    }

    /// What it requires, in a few words.
    pub fn summary(self) -> &'static str {
        match self {
            Self::AllNodes => "each straight line of code",
            Self::AllEdges => "each branch, arm, catch and jump",
            Self::AllNodesS => "each place that starts a synchronisation edge",
            Self::AllNodesR => "each place that ends a synchronisation edge",
            Self::AllEdgesS => "each synchronisation edge between two threads",
            Self::AllDefs => "each definition of a variable, to some use",
            Self::AllCUses => "each definition, to each computation that uses it",
            Self::AllPUses => "each definition, to each branch that it decides",
            Self::AllSUses => "each definition, over each channel edge that carries it",
            Self::AllSCUses => "each sent definition, to each computation of the receiver",
            Self::AllSPUses => "each sent definition, to each branch of the receiver",
            Self::AllCommUses => "each write of shared data, to each read in another thread",
            Self::LockContention => "each taking of a lock, with it free and with a wait",
            Self::Statement => "each statement",
            Self::Decision => "each outcome of each test, switch and match",
            Self::Mcdc => "each condition, shown to decide its test alone",
        }
    }

    /// Whether listing it needs the reads and writes of plain fields. `all-edges-s` needs them to
    /// mark conflicting lock pairs.
    pub fn needs_plain_accesses(self) -> bool {
        matches!(self, Self::AllEdgesS | Self::AllCommUses)
    }

    /// Whether it looks at one function at a time.
    pub fn is_local(self) -> bool {
        use Criterion::*;
        self.needs_anatomy() || matches!(self, AllNodes | AllEdges | AllDefs | AllCUses | AllPUses)
    }

    /// Whether listing it needs source that was lowered with its anatomy.
    pub fn needs_anatomy(self) -> bool {
        matches!(self, Self::Statement | Self::Decision | Self::Mcdc)
    }
}

impl FromStr for Criterion {
    type Err = UnknownCriterion;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|it| it.name() == name);
        found.ok_or_else(|| UnknownCriterion(name.to_owned()))
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}
