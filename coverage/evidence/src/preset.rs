//! The criteria and thresholds that the levels of common standards ask for.

use crate::{Coverage, Topic};
use threadchart_criteria::Criterion::{AllCommUses, AllEdgesS, Decision, Mcdc, Statement};
use threadchart_criteria::{Complexity, Criterion, complexities};
use threadchart_pcfg::EdgeKind::{Channel, Join, Signal, Spawn};

/// Our reading of one level. Meeting it shows no compliance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    pub title: &'static str,
    /// What must be covered or justified in full.
    topics: [&'static [Topic]; 2],
    pub most_complexity: Option<usize>,
}

const STATEMENTS: &[Topic] = &[Topic::Criterion(Statement)];
const DECISIONS: &[Topic] = &[Topic::Criterion(Statement), Topic::Criterion(Decision)];
const CONDITIONS: &[Topic] = &[
    Topic::Criterion(Statement),
    Topic::Criterion(Decision),
    Topic::Criterion(Mcdc),
];
/// The edges by which one thread gives another control or data. Two sections of a lock that touch
/// nothing in common give neither.
const COUPLING: &[Topic] = &[
    Topic::Edges(Channel),
    Topic::Conflicts,
    Topic::Edges(Signal),
    Topic::Edges(Spawn),
    Topic::Edges(Join),
];
const SHARING: &[Topic] = &[Topic::Criterion(AllEdgesS), Topic::Criterion(AllCommUses)];

impl Preset {
    pub const ALL: [Self; 7] = [
        Self::new("do-178c-a", "DO-178C, level A", [CONDITIONS, COUPLING]),
        Self::new("do-178c-b", "DO-178C, level B", [DECISIONS, COUPLING]),
        Self::new("do-178c-c", "DO-178C, level C", [STATEMENTS, COUPLING]),
        Self::new("amc-20-193", "AMC 20-193", [&[], SHARING]),
        Self::new("ecss-a", "ECSS-E-ST-40C, category A", [CONDITIONS, &[]]),
        Self::new("ecss-b", "ECSS-E-ST-40C, category B", [DECISIONS, &[]]),
        Self {
            most_complexity: Some(15),
            ..Self::new(
                "npr-7150.2",
                "NASA NPR 7150.2, safety-critical code",
                [CONDITIONS, &[]],
            )
        },
    ];

    const fn new(name: &'static str, title: &'static str, topics: [&'static [Topic]; 2]) -> Self {
        Self {
            name,
            title,
            topics,
            most_complexity: None,
        }
    }

    pub fn topics(self) -> impl Iterator<Item = Topic> {
        self.topics.into_iter().flatten().copied()
    }

    /// With repeats.
    pub fn criteria(self) -> impl Iterator<Item = Criterion> {
        self.topics().map(Topic::criterion)
    }

    /// The functions above its limit.
    pub fn too_complex(self, coverage: &Coverage) -> Vec<Complexity> {
        let Some(limit) = self.most_complexity else {
            return Vec::new();
        };
        let listing = coverage.listing;
        let mut functions = complexities(listing.pcfg, &listing.request.selection);
        functions.retain(|it| it.number > limit);
        functions
    }
}
