//! How many requirements have each outcome.

use crate::{Coverage, Item, Outcome, Percent};
use serde::Serialize;
use std::collections::BTreeMap;
use std::str::FromStr;
use threadchart_criteria::{Criterion, Kind, Requirement};
use threadchart_ir::FileId;
use threadchart_pcfg::EdgeKind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub covered: usize,
    pub open: usize,
    pub justified: usize,
    pub infeasible: usize,
    pub unmeasured: usize,
    pub not_built: usize,
}

/// What one line of the summary counts, and a gate can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Criterion(Criterion),
    /// A part of `all-edges-s`.
    Edges(EdgeKind),
    /// The lock edges in which one section writes what the other touches.
    Conflicts,
}

impl Tally {
    /// All but those that are infeasible or not built.
    pub fn required(self) -> usize {
        self.covered + self.open + self.justified + self.unmeasured
    }

    pub fn coverage(self) -> Option<Percent> {
        Percent::of(self.covered, self.required())
    }

    /// What a gate compares.
    pub fn gated(self) -> Option<Percent> {
        Percent::of(self.covered + self.justified, self.required())
    }

    fn add(&mut self, item: &Item) {
        *match item.outcome {
            Outcome::Covered => &mut self.covered,
            Outcome::Open => &mut self.open,
            Outcome::Justified(_) => &mut self.justified,
            Outcome::Infeasible(_) => &mut self.infeasible,
            Outcome::Unmeasured(_) => &mut self.unmeasured,
            Outcome::NotBuilt(_) => &mut self.not_built,
        } += 1;
    }
}

impl Topic {
    const PARTS: [Self; 6] = [
        Self::Edges(EdgeKind::Channel),
        Self::Edges(EdgeKind::Lock),
        Self::Conflicts,
        Self::Edges(EdgeKind::Signal),
        Self::Edges(EdgeKind::Spawn),
        Self::Edges(EdgeKind::Join),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Criterion(criterion) => criterion.name(),
            Self::Edges(kind) => kind.name(),
            Self::Conflicts => "conflict",
        }
    }

    pub fn criterion(self) -> Criterion {
        match self {
            Self::Criterion(criterion) => criterion,
            Self::Edges(_) | Self::Conflicts => Criterion::AllEdgesS,
        }
    }

    pub fn is_part(self) -> bool {
        !matches!(self, Self::Criterion(_))
    }

    fn includes(self, requirement: &Requirement) -> bool {
        requirement.criterion == self.criterion()
            && match self {
                Self::Criterion(_) => true,
                Self::Edges(kind) => requirement.kind == Kind::Sync(kind),
                Self::Conflicts => requirement.conflict,
            }
    }
}

impl FromStr for Topic {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let criteria = Criterion::ALL.map(Self::Criterion).into_iter();
        let mut all = criteria.chain(Self::PARTS);
        let names = Vec::from_iter(all.clone().map(Self::name)).join(", ");
        all.find(|it| it.name() == name)
            .ok_or_else(|| format!("`{name}` is no criterion or kind of edge; choose from {names}"))
    }
}

impl Coverage<'_> {
    /// Each criterion, followed by those of its parts that have any requirements.
    pub fn summary(&self) -> Vec<(Topic, Tally)> {
        let criteria = Criterion::ALL.into_iter();
        let criteria = criteria.filter(|it| self.listing.request.criteria.contains(it));
        let topics = criteria.flat_map(|criterion| {
            let parts = Topic::PARTS.into_iter();
            let parts = parts.filter(move |it| it.criterion() == criterion);
            std::iter::once(Topic::Criterion(criterion)).chain(parts)
        });
        let tallies = topics.map(|topic| {
            let mut tally = Tally::default();
            let items = self
                .items
                .iter()
                .filter(|it| topic.includes(it.requirement));
            items.for_each(|item| tally.add(item));
            (topic, tally)
        });
        tallies
            .filter(|&(topic, tally)| !topic.is_part() || tally != Tally::default())
            .collect()
    }

    /// Over all criteria. An edge counts where it starts.
    pub fn files(&self) -> BTreeMap<FileId, Tally> {
        let mut files = BTreeMap::<_, Tally>::new();
        for item in &self.items {
            files
                .entry(item.requirement.from.file)
                .or_default()
                .add(item);
        }
        files
    }
}
