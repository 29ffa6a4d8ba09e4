//! Test cases for the synchronisation edges that are still open.

use super::figures::Figure;
use super::part::Part;
use super::records::Context;
use rayon::prelude::*;
use serde::Serialize;
use threadchart_criteria::{Criterion, Kind, Requirement};
use threadchart_draw::{Atlas, Sequence};
use threadchart_evidence::Outcome;
use threadchart_generate::cases::{Case, cases};
use threadchart_pcfg::EdgeKind;

/// Unless the user says otherwise, this many edges get a case in a program with a small chart.
const USUAL_EDGES: usize = 200;
/// In a chart with more states, the search would take longer than all the rest of the report.
const SMALL_CHART: usize = 20_000;

#[derive(Default)]
pub struct Generated {
    open: usize,
    /// The places of the edges that cases were sought for, in the listing.
    sought: Vec<usize>,
    cases: Vec<Case>,
}

pub struct Described<'a> {
    pub listed: Cases<'a>,
    pub parts: Vec<Part>,
}

#[derive(Serialize)]
pub struct Cases<'a> {
    open: usize,
    sought: usize,
    rows: Vec<CaseRow<'a>>,
}

#[derive(Serialize)]
struct CaseRow<'a> {
    /// `None` if it calls functions directly.
    program: Option<&'a str>,
    steps: usize,
    covers: Vec<usize>,
    /// What its steps take for granted, and how many do.
    reliances: Vec<(&'static str, usize)>,
}

#[derive(Serialize)]
struct CaseSheet<'a> {
    figure: Figure,
    steps: Vec<StepRow<'a>>,
}

#[derive(Serialize)]
struct StepRow<'a> {
    thread: &'a str,
    place: Option<&'a (String, u32)>,
    action: &'a str,
    reliance: Option<&'static str>,
    covers: Vec<usize>,
}

pub fn generate(context: &Context) -> Generated {
    let (report, items) = (context.report, &context.coverage.items);
    let is_open = |&number: &usize| {
        let item = &items[number];
        item.requirement.criterion == Criterion::AllEdgesS && item.outcome == Outcome::Open
    };
    let mut sought: Vec<_> = (0..items.len()).filter(is_open).collect();
    let open = sought.len();
    let is_small = report.chart.chart.states.len() <= SMALL_CHART;
    // Lock pairs are many, and would crowd the others out.
    sought.sort_by_key(|&it| items[it].requirement.kind == Kind::Sync(EdgeKind::Lock));
    sought.truncate(
        report
            .cases
            .unwrap_or(if is_small { USUAL_EDGES } else { 0 }),
    );
    let goals = sought.iter().map(|&it| items[it].requirement.clone());
    let goals: Vec<Requirement> = goals.collect();
    let cases = match goals.is_empty() {
        true => Vec::new(),
        false => cases(report.charter, &goals).cases,
    };
    Generated {
        open,
        sought,
        cases,
    }
}

pub fn describe<'a>(context: &'a Context, atlas: &Atlas, generated: &Generated) -> Described<'a> {
    let in_listing = |goals: &[usize]| goals.iter().map(|&it| generated.sought[it]).collect();
    let rows = generated.cases.iter().map(|case| {
        let reliances = case.reliances().into_iter();
        CaseRow {
            program: case.program.map(|it| &*context.pcfg.programs[it].name),
            steps: case.steps.len(),
            covers: in_listing(&case.covers),
            reliances: reliances.map(|(it, count)| (it.meaning(), count)).collect(),
        }
    });
    let cases = generated.cases.par_iter().enumerate();
    let parts = cases.map(|(number, case)| {
        let steps = case.steps.iter().map(|step| StepRow {
            thread: &step.thread,
            place: step.place.as_ref(),
            action: &step.action,
            reliance: step.reliance.map(|it| it.meaning()),
            covers: in_listing(&step.covers),
        });
        let sheet = CaseSheet {
            figure: Figure::of(&Sequence::of_case(atlas, case).draw()),
            steps: steps.collect(),
        };
        Part::new(format!("case-{number}"), &sheet)
    });
    Described {
        listed: Cases {
            open: generated.open,
            sought: generated.sought.len(),
            rows: rows.collect(),
        },
        parts: parts.collect(),
    }
}
