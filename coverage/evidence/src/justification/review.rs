//! Holds each justification against the code and the coverage of today.

use super::{Choice, Justification, Reach, Stamp};
use crate::{Coverage, Listing, Outcome, Scope, path_from};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use threadchart_criteria::{Criterion, RequirementId};
use threadchart_ir::FileId;

#[derive(Clone, Debug)]
pub struct Review {
    pub justification: Justification,
    pub standing: Standing,
    /// Those that it names.
    pub requirements: Vec<RequirementId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It excuses what it names.
    InForce,
    /// A run covered some of what it names. It still excuses the rest.
    Covered,
    /// It excuses nothing until it has this stamp.
    Changed(Stamp),
    Unstamped(Stamp),
    /// It names nothing that exists.
    Gone,
    /// What it names is outside this report, infeasible or not built.
    Idle,
}

/// Finds requirements, by their indices in the listing.
struct Index<'a> {
    listing: Listing<'a>,
    by_id: FxHashMap<RequirementId, usize>,
    by_line: BTreeMap<(FileId, u32), Vec<usize>>,
    /// From the project's folder.
    files_in_scope: BTreeSet<String>,
}

impl Coverage<'_> {
    /// `scope` is the listing's. `exists` says whether a path from the project's folder does.
    pub fn justify(
        &mut self,
        all: Vec<Justification>,
        scope: &Scope,
        exists: impl Fn(&str) -> bool,
    ) {
        if all.is_empty() {
            return;
        }
        let index = Index::new(self.listing);
        for justification in all {
            let named = index.named_by(&justification);
            let standing = if !named.is_empty() {
                self.excuse(&justification, &named)
            } else if index.would_list(&justification, scope, &exists) {
                Standing::Gone
            } else {
                Standing::Idle
            };
            let ids = named.iter().map(|&it| self.listing.requirements[it].id);
            self.justifications.push(Review {
                justification,
                standing,
                requirements: ids.collect(),
            });
        }
    }

    fn excuse(&mut self, justification: &Justification, named: &BTreeSet<usize>) -> Standing {
        let items = || named.iter().map(|&it| &self.items[it]);
        let present = Stamp::of(
            &self.listing.pcfg.workspace,
            items().map(|it| it.requirement),
        );
        let standing = match justification.stamp {
            _ if items().all(|it| it.is_covered()) => return Standing::Covered,
            None => return Standing::Unstamped(present),
            Some(stamp) if stamp != present => return Standing::Changed(present),
            _ if items().any(|it| it.is_covered()) => Standing::Covered,
            _ if items().any(|it| it.is_required()) => Standing::InForce,
            _ => Standing::Idle,
        };
        let reason = Arc::<str>::from(justification.grounds.to_string());
        for &index in named {
            let outcome = &mut self.items[index].outcome;
            if matches!(outcome, Outcome::Open | Outcome::Unmeasured(_)) {
                *outcome = Outcome::Justified(Arc::clone(&reason));
            }
        }
        standing
    }
}

impl<'a> Index<'a> {
    fn new(listing: Listing<'a>) -> Self {
        let files = listing.pcfg.workspace.files.iter().filter(|it| it.in_scope);
        let mut index = Self {
            listing,
            by_id: FxHashMap::default(),
            by_line: BTreeMap::new(),
            files_in_scope: files
                .map(|it| path_from(listing.project, &it.path))
                .collect(),
        };
        for (number, requirement) in listing.requirements.iter().enumerate() {
            index.by_id.insert(requirement.id, number);
            for at in requirement.ends() {
                let line = (at.file, listing.pcfg.show(at).line);
                index.by_line.entry(line).or_default().push(number);
            }
        }
        index
    }

    fn named_by(&self, justification: &Justification) -> BTreeSet<usize> {
        let mut named = BTreeSet::new();
        for target in &justification.targets {
            let is_meant = |&&index: &&usize| target.includes(&self.listing.requirements[index]);
            match (&target.choice, &justification.reach) {
                (Choice::Id(id), _) => named.extend(self.by_id.get(id).filter(is_meant)),
                (_, Reach::Lines(file, lines)) => {
                    let near = self
                        .by_line
                        .range((*file, *lines.start())..=(*file, *lines.end()));
                    named.extend(near.flat_map(|(_, it)| it).filter(is_meant));
                }
                (_, Reach::Entry { .. }) => {}
            }
        }
        named
    }

    /// Whether the listing would have what the justification names, if that still existed.
    fn would_list(
        &self,
        justification: &Justification,
        scope: &Scope,
        exists: impl Fn(&str) -> bool,
    ) -> bool {
        let criteria = || justification.targets.iter().map(|it| it.criterion);
        let is_listed = |it: Criterion| {
            self.listing.request.criteria.contains(&it) && (it.is_local() || !scope.conflicts_only)
        };
        let is_in_view = match &justification.reach {
            Reach::Entry { file, .. } if !exists(file) => return true,
            Reach::Entry { file, per_object } => {
                self.files_in_scope.contains(file)
                    && (*per_object == scope.per_object || criteria().all(Criterion::is_local))
            }
            Reach::Lines(..) => true,
        };
        is_in_view && !scope.is_narrowed() && criteria().all(is_listed)
    }
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::InForce => "in-force",
            Self::Covered => "covered",
            Self::Changed(_) => "changed",
            Self::Unstamped(_) => "unstamped",
            Self::Gone => "gone",
            Self::Idle => "idle",
        }
    }

    /// What its author must do, if anything.
    pub fn flag(self) -> Option<String> {
        Some(match self {
            Self::InForce | Self::Idle => return None,
            Self::Covered => {
                "a run covered what this justification names; remove or narrow it".to_owned()
            }
            Self::Changed(stamp) => format!(
                "the code has changed, so this justification excuses nothing; if it still holds, set its stamp to {stamp}"
            ),
            Self::Unstamped(stamp) => format!(
                "this justification excuses nothing until it has the stamp of its code, which is {stamp}"
            ),
            Self::Gone => {
                "what this justification names is gone, or was never there; remove or correct it"
                    .to_owned()
            }
        })
    }
}
