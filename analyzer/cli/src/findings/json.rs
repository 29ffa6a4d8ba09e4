//! Findings as JSON.

use super::Findings;
use crate::output::write_json;
use serde::Serialize;
use std::io::{self, Write};
use threadchart_pcfg::{ShownGap, ShownLocation, Step};
use threadchart_rules::triage::{Disposition, Fingerprint, Identity, Judged};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    #[serde(flatten)]
    lists: Lists<'a>,
    in_baseline: Vec<Record<'a>>,
    stale_in_baseline: &'a [Identity],
    gaps: Vec<ShownGap<'a>>,
}

/// What `check` and `analyze` both give.
#[derive(Serialize)]
pub struct Lists<'a> {
    findings: Vec<Record<'a>>,
    suppressed: Vec<Record<'a>>,
}

#[derive(Serialize)]
pub struct Record<'a> {
    rule: &'static str,
    severity: &'static str,
    message: &'a str,
    #[serde(flatten)]
    at: ShownLocation<'a>,
    help: &'a str,
    fingerprint: Fingerprint,
    #[serde(skip_serializing_if = "Option::is_none")]
    suppression: Option<Suppression<'a>>,
    related: Vec<Related<'a>>,
    witness: Witness<'a>,
}

#[derive(Serialize)]
struct Suppression<'a> {
    #[serde(flatten)]
    at: ShownLocation<'a>,
    reason: &'a str,
}

#[derive(Serialize)]
struct Related<'a> {
    #[serde(flatten)]
    at: ShownLocation<'a>,
    message: String,
}

#[derive(Serialize)]
struct Witness<'a> {
    threads: Vec<Trace<'a>>,
    notes: Vec<ShownStep<'a>>,
}

#[derive(Serialize)]
struct Trace<'a> {
    /// `None` in code that no entry reaches.
    thread: Option<&'a str>,
    steps: Vec<ShownStep<'a>>,
}

#[derive(Serialize)]
struct ShownStep<'a> {
    kind: &'static str,
    #[serde(flatten)]
    at: ShownLocation<'a>,
    message: &'a str,
}

impl<'a> Findings<'a> {
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let document = Document {
            version: 1,
            lists: self.lists(),
            in_baseline: self.records(|it| it.disposition == Disposition::InBaseline),
            stale_in_baseline: &self.verdict.stale,
            gaps: self.gaps().collect(),
        };
        write_json(&document, out)
    }

    pub fn lists(&self) -> Lists<'a> {
        Lists {
            findings: self.records(Judged::is_reported),
            suppressed: self.records(Judged::is_suppressed),
        }
    }

    fn records(&self, is_wanted: fn(&Judged) -> bool) -> Vec<Record<'a>> {
        let wanted = self.selected.iter().filter(|it| is_wanted(it));
        wanted.map(|it| self.record(it)).collect()
    }

    pub fn record(&self, judged: &'a Judged) -> Record<'a> {
        let (pcfg, finding) = (self.pcfg, &judged.finding);
        let shown = |step: &'a Step| ShownStep {
            kind: step.kind.name(),
            at: pcfg.show(step.location),
            message: &step.message,
        };
        let threads = finding.witness.traces.iter().map(|trace| Trace {
            thread: trace.thread.map(|it| pcfg.threads[it].name.as_str()),
            steps: trace.steps.iter().map(shown).collect(),
        });
        let related = pcfg
            .related(&finding.witness)
            .into_iter()
            .map(|(at, message)| Related {
                at: pcfg.show(at),
                message,
            });
        Record {
            rule: finding.rule,
            severity: finding.severity.name(),
            message: &finding.message,
            at: pcfg.show(finding.location),
            help: &finding.help,
            fingerprint: judged.fingerprint,
            suppression: match &judged.disposition {
                Disposition::Suppressed { comment, reason } => Some(Suppression {
                    at: pcfg.show(*comment),
                    reason,
                }),
                _ => None,
            },
            related: related.collect(),
            witness: Witness {
                threads: threads.collect(),
                notes: finding.witness.notes.iter().map(shown).collect(),
            },
        }
    }
}
