//! The list of findings, and the witness of each.

use super::figures::Figure;
use super::part::Part;
use super::records::{Context, Place};
use rayon::prelude::*;
use serde::Serialize;
use threadchart_draw::{Atlas, Sequence};
use threadchart_pcfg::{Finding, ShownLocation, Step};

#[derive(Serialize)]
pub struct FindingRow<'a> {
    pub rule: &'static str,
    severity: &'static str,
    pub message: &'a str,
    at: Place,
    #[serde(skip)]
    pub shown: ShownLocation<'a>,
    threads: Vec<usize>,
    /// Why a comment silences it.
    reason: Option<&'a str>,
}

#[derive(Serialize)]
struct Witness<'a> {
    figure: Figure,
    help: &'a str,
    /// Each thread's title and steps, and then the notes.
    traces: Vec<(String, Vec<StepRow<'a>>)>,
}

#[derive(Serialize)]
struct StepRow<'a> {
    kind: &'static str,
    message: &'a str,
    at: Place,
}

pub fn row<'a>(
    context: &'a Context,
    finding: &'a Finding,
    reason: Option<&'a str>,
) -> FindingRow<'a> {
    let traces = finding.witness.traces.iter();
    FindingRow {
        rule: finding.rule,
        severity: finding.severity.name(),
        message: &finding.message,
        at: context.place(finding.location),
        shown: context.pcfg.show(finding.location),
        threads: context.thread_numbers(&Vec::from_iter(traces.filter_map(|it| it.thread))),
        reason,
    }
}

pub fn parts(context: &Context, atlas: &Atlas) -> Vec<Part> {
    let findings = context.report.findings.par_iter().enumerate();
    let parts = findings.map(|(number, finding)| {
        let notes = &finding.witness.notes;
        let traces = context.pcfg.titled_traces(&finding.witness).into_iter();
        let traces = traces
            .map(|(title, trace)| (title, steps(context, &trace.steps)))
            .chain((!notes.is_empty()).then(|| ("notes".to_owned(), steps(context, notes))));
        let witness = Witness {
            figure: Figure::of(&Sequence::of_finding(atlas, finding).draw()),
            help: &finding.help,
            traces: traces.collect(),
        };
        Part::new(format!("finding-{number}"), &witness)
    });
    parts.collect()
}

fn steps<'a>(context: &Context, steps: &'a [Step]) -> Vec<StepRow<'a>> {
    let rows = steps.iter().map(|step| StepRow {
        kind: step.kind.name(),
        message: &step.message,
        at: context.place(step.location),
    });
    rows.collect()
}
