//! Decides what becomes of each finding: its level, and whether a comment or the baseline silences it.

mod baseline;
mod identity;
mod invalid_suppression;
mod policy;
mod suppression;
mod unused_suppression;

pub use baseline::{Baseline, BaselineError};
pub use identity::{Fingerprint, Identity};
pub use policy::{CheckConfig, Policy};

use crate::Rule;
use identity::Fingerprints;
use std::path::Path;
use suppression::Suppressions;
use threadchart_ir::{Location, SourceFile, Span};
use threadchart_pcfg::{Finding, Pcfg};

pub(crate) static RULES: [&Rule; 2] = [&invalid_suppression::RULE, &unused_suppression::RULE];

/// What a run's findings are judged by.
pub struct Triage<'a> {
    pub policy: &'a Policy,
    /// The folder that identities name files from.
    pub root: &'a Path,
    pub baseline: Option<&'a Baseline>,
    /// A file's comments, which only its front end can tell from its strings.
    pub comments: fn(&SourceFile) -> Vec<Span>,
    /// Whether the run would find all that there is in a file, which may no longer exist. Elsewhere
    /// no suppression is unused, and no entry of the baseline stale.
    pub covers: &'a dyn Fn(&Path) -> bool,
}

#[derive(Default)]
pub struct Verdict {
    /// Sorted by place. Excluded findings are not here.
    pub findings: Vec<Judged>,
    pub has_baseline: bool,
    /// The entries of the baseline whose findings are gone.
    pub stale: Vec<Identity>,
    /// The entries that this run could not have found.
    unchecked: Vec<Identity>,
}

pub struct Judged {
    /// With the severity that the configuration gives its rule.
    pub finding: Finding,
    pub identity: Identity,
    pub fingerprint: Fingerprint,
    pub disposition: Disposition,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Disposition {
    Reported,
    InBaseline,
    Suppressed { comment: Location, reason: String },
}

impl Triage<'_> {
    /// Runs the rules that are on, and judges what they find.
    pub fn run(&self, pcfg: &Pcfg) -> Verdict {
        let (policy, comments) = (self.policy, self.comments);
        let (found, suppressions) = rayon::join(
            || policy.search(pcfg),
            || Suppressions::new(&pcfg.workspace, comments),
        );
        self.verdict(pcfg, found, suppressions)
    }

    /// Judges what [`Policy::search`] found.
    pub fn judge(&self, pcfg: &Pcfg, found: Vec<Finding>) -> Verdict {
        self.verdict(
            pcfg,
            found,
            Suppressions::new(&pcfg.workspace, self.comments),
        )
    }

    fn verdict(&self, pcfg: &Pcfg, found: Vec<Finding>, suppressions: Suppressions) -> Verdict {
        let mut unmatched = self.baseline.cloned().unwrap_or_default();
        let mut fingerprints = Fingerprints::default();
        let mut findings = Vec::new();
        for (mut finding, mut disposition) in self.suppress(pcfg, found, suppressions) {
            let file = &pcfg.workspace.files[finding.location.file].path;
            let Some(severity) = self.policy.severity_in(file, &finding) else {
                continue;
            };
            finding.severity = severity;
            let identity = Identity::new(&finding, file, self.root);
            if disposition == Disposition::Reported && unmatched.take(&identity) {
                disposition = Disposition::InBaseline;
            }
            findings.push(Judged {
                fingerprint: fingerprints.next(&identity),
                finding,
                identity,
                disposition,
            });
        }
        let (stale, unchecked) = unmatched.entries().cloned().partition(|entry| {
            !self.policy.is_off(&entry.rule) && (self.covers)(&self.root.join(&entry.file))
        });
        Verdict {
            findings,
            has_baseline: self.baseline.is_some(),
            stale,
            unchecked,
        }
    }

    fn suppress(
        &self,
        pcfg: &Pcfg,
        found: Vec<Finding>,
        mut suppressions: Suppressions,
    ) -> Vec<(Finding, Disposition)> {
        let judged = found.into_iter().map(|finding| {
            let disposition = suppressions.apply(&finding);
            (finding, disposition)
        });
        let mut all: Vec<_> = judged.collect();
        let faults = invalid_suppression::find(pcfg, &suppressions)
            .chain(unused_suppression::find(pcfg, &suppressions, self));
        all.extend(faults.map(|finding| (finding, Disposition::Reported)));
        all.sort_by_key(|(finding, _)| (finding.location, finding.rule));
        all
    }
}

impl Verdict {
    /// What is found now and not suppressed, with the old entries that the run could not check.
    pub fn updated_baseline(&self) -> Baseline {
        let kept = self.findings.iter().filter(|it| !it.is_suppressed());
        let entries = kept.map(|it| &it.identity).chain(&self.unchecked);
        entries.cloned().collect()
    }

    /// Makes it the verdict of a run against [`Self::updated_baseline`].
    pub fn accept(&mut self) {
        self.stale.clear();
        for judged in self.findings.iter_mut().filter(|it| !it.is_suppressed()) {
            judged.disposition = Disposition::InBaseline;
        }
    }
}

impl Judged {
    pub fn is_reported(&self) -> bool {
        self.disposition == Disposition::Reported
    }

    pub fn is_suppressed(&self) -> bool {
        matches!(self.disposition, Disposition::Suppressed { .. })
    }
}
