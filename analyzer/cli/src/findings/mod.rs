//! A run's findings, in each format.

mod excerpt;
mod github;
pub mod json;
mod sarif;
mod text;

use crate::output::brevity::{joined, tallied};
use crate::output::{Length, counted};
use std::collections::BTreeSet;
use threadchart_ir::Location;
use threadchart_pcfg::{EventKind, Finding, Pcfg, Selection, Severity, ShownGap, Step, StepKind};
use threadchart_rules::triage::{Disposition, Judged, Verdict};
use threadchart_session::Analysis;

/// How many calls of a longer run are kept at each of its ends.
const OUTER_CALLS: usize = 2;

pub struct Findings<'a> {
    pcfg: &'a Pcfg,
    verdict: &'a Verdict,
    /// Those that `--thread` and `--object` leave.
    selected: Vec<&'a Judged>,
    file_gaps: Vec<ShownGap<'a>>,
}

/// A part of a trace that has been cut short.
#[derive(Clone, Copy)]
enum Leg<'a> {
    Step(&'a Step),
    /// This many are left out.
    Calls(usize),
}

impl<'a> Findings<'a> {
    pub fn new(analysis: &'a Analysis, verdict: &'a Verdict, selection: &Selection) -> Self {
        let pcfg = &analysis.pcfg;
        let uses = selection.names_objects().then(|| uses(pcfg, selection));
        let is_selected = |judged: &&Judged| {
            let witness = &judged.finding.witness;
            let mut threads = witness.traces.iter().filter_map(|trace| trace.thread);
            (!selection.names_threads() || threads.any(|it| selection.has_thread(it)))
                && (uses.as_ref())
                    .is_none_or(|uses| witness.steps().any(|it| uses.contains(&it.location)))
        };
        Self {
            pcfg,
            verdict,
            selected: verdict.findings.iter().filter(is_selected).collect(),
            file_gaps: analysis.file_gaps(),
        }
    }

    /// Those that are neither suppressed nor in the baseline.
    pub fn reported(&self) -> impl Iterator<Item = &'a Finding> {
        self.judged().map(|it| &it.finding)
    }

    /// The same, with their fingerprints.
    pub fn judged(&self) -> impl Iterator<Item = &'a Judged> {
        self.selected.iter().copied().filter(|it| it.is_reported())
    }

    /// Those that a comment suppresses, with its reason.
    pub fn silenced(&self) -> impl Iterator<Item = (&'a Finding, &'a str)> {
        self.selected
            .iter()
            .filter_map(|&it| match &it.disposition {
                Disposition::Suppressed { reason, .. } => Some((&it.finding, reason.as_str())),
                _ => None,
            })
    }

    pub fn suppressed(&self) -> usize {
        self.selected.iter().filter(|it| it.is_suppressed()).count()
    }

    pub fn gaps(&self) -> impl Iterator<Item = ShownGap<'_>> {
        self.pcfg.shown_gaps(&self.file_gaps)
    }

    /// "2 errors, 1 note"; empty if nothing is reported.
    pub fn by_severity(&self) -> String {
        let severities = [Severity::Error, Severity::Warning, Severity::Note];
        let counts = severities.into_iter().filter_map(|severity| {
            let count = self.reported().filter(|it| it.severity == severity).count();
            (count > 0).then(|| counted(count, severity.name()))
        });
        joined(counts, ", ")
    }

    /// The line that ends the text.
    fn total(&self) -> String {
        let in_baseline = (self.selected.iter())
            .filter(|it| it.disposition == Disposition::InBaseline)
            .count();
        let reported = match self.by_severity() {
            none if none.is_empty() && in_baseline > 0 => "No new findings".to_owned(),
            none if none.is_empty() => "No findings".to_owned(),
            some => format!("Found {some}"),
        };
        let silenced = tallied([
            (self.suppressed(), "suppressed"),
            (in_baseline, "in the baseline"),
            (self.verdict.stale.len(), "stale in the baseline"),
        ]);
        let gaps = match self.gaps().count() {
            0 => String::new(),
            count => counted(count, "gap"),
        };
        joined([reported, silenced, gaps], "; ")
    }
}

/// The steps, without the middle of each long run of calls.
fn legs(steps: &[Step], length: Length) -> Vec<Leg<'_>> {
    let mut legs = Vec::new();
    for run in steps.chunk_by(|a, b| a.kind == StepKind::Calls && b.kind == StepKind::Calls) {
        if run.len() <= length.room(2 * OUTER_CALLS + 1) {
            legs.extend(run.iter().map(Leg::Step));
        } else {
            legs.extend(run[..OUTER_CALLS].iter().map(Leg::Step));
            legs.push(Leg::Calls(run.len() - 2 * OUTER_CALLS));
            legs.extend(run[run.len() - OUTER_CALLS..].iter().map(Leg::Step));
        }
    }
    legs
}

/// The places that act on a selected object.
fn uses(pcfg: &Pcfg, selection: &Selection) -> BTreeSet<Location> {
    let events = pcfg.frames.indices().flat_map(|it| pcfg.events_of(it));
    let selected = events.filter(|(_, event)| {
        matches!(&event.kind, EventKind::Operation { objects, .. }
            if objects.iter().any(|&it| selection.has_object(it)))
    });
    selected
        .map(|(at, _)| pcfg.location(pcfg.moment(at)))
        .collect()
}
