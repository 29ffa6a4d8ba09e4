//! Analyses the source again as the runs did, and merges them.

use super::StoredRun;
use super::fit::{Fit, load};
use crate::{Analysis, Error, LinkOptions, Sources};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use threadchart_criteria::{self as criteria, Criterion, LockPairs, Request, Requirement};
use threadchart_evidence::{Admitted, Coverage, Listing, Scope, Translation};
use threadchart_pcfg::Selection;

/// The runs that count, and what they are held against.
pub struct Gathered {
    pub scope: Scope,
    project: PathBuf,
    study: Study,
    groups: Vec<(Translation, Vec<StoredRun>)>,
}

struct Study {
    analysis: Analysis,
    request: Request,
    requirements: Vec<Requirement>,
}

impl Gathered {
    /// `scope` is that of [`Fit::scope`].
    pub fn new(fit: Fit, scope: Scope) -> Result<Self, Error> {
        let Fit {
            project, groups, ..
        } = fit;
        let runs = groups.iter().flat_map(|it| &it.runs);
        let criteria = BTreeSet::from_iter(runs.flat_map(|it| it.run.criteria.iter().copied()));
        let (mut own, narrower): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|it| it.scope == scope);
        let (sources, own_runs) = match own.pop() {
            Some(group) => (group.sources, group.runs),
            None => (load(&project, &scope)?, Vec::new()),
        };
        let study = Study::new(sources, &scope, &criteria)?;
        let listing = study.listing(&project);
        let mut groups = vec![(Translation::identity(listing), own_runs)];
        for group in narrower {
            let theirs = Study::new(group.sources, &group.scope, &criteria)?;
            groups.push((
                Translation::between(theirs.listing(&project), listing),
                group.runs,
            ));
        }
        Ok(Self {
            scope,
            project,
            study,
            groups,
        })
    }

    pub fn analysis(&self) -> &Analysis {
        &self.study.analysis
    }

    pub fn merge(&self) -> Coverage<'_> {
        let runs = self.groups.iter().flat_map(|(translation, runs)| {
            runs.iter().map(move |stored| Admitted {
                file: &stored.file,
                run: &stored.run,
                translation,
            })
        });
        let mut runs: Vec<_> = runs.collect();
        runs.sort_by_key(|it| it.run.time);
        Coverage::merge(self.study.listing(&self.project), &runs)
    }
}

impl Study {
    fn new(sources: Sources, scope: &Scope, criteria: &BTreeSet<Criterion>) -> Result<Self, Error> {
        let analysis = sources.link(&LinkOptions {
            entry: scope.entry.clone(),
            plain_accesses: true,
        })?;
        let request = Request {
            criteria: criteria.iter().copied().collect(),
            selection: Selection::new(&analysis.pcfg, &scope.threads, &scope.objects)?,
            per_object: scope.per_object,
            lock_pairs: LockPairs::of(scope.conflicts_only),
        };
        Ok(Self {
            requirements: criteria::requirements(&analysis.pcfg, &request),
            analysis,
            request,
        })
    }

    fn listing<'a>(&'a self, project: &'a Path) -> Listing<'a> {
        Listing {
            project,
            pcfg: &self.analysis.pcfg,
            request: &self.request,
            requirements: &self.requirements,
        }
    }
}
