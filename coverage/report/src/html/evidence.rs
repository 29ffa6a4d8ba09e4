//! What a reviewer needs besides the totals: runs, justifications, hashes and complexity.

use super::part::Part;
use super::records::{Context, Place};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::cmp::Reverse;
use threadchart_criteria::{Criterion, complexities};
use threadchart_evidence::{Completeness, Fault, Time, text_hash};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PresetRow {
    name: &'static str,
    title: &'static str,
    most_complexity: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunRow<'a> {
    name: &'a str,
    tool: &'a str,
    command: String,
    time: Time,
    ending: String,
    is_partial: bool,
    /// If threads were held in it: how many requirements it met only so.
    steered: Option<usize>,
    criteria: &'a [Criterion],
    tests: usize,
    /// How many of its results are for requirements that this analysis does not list.
    unknown: usize,
}

#[derive(Serialize)]
pub struct JustificationRow<'a> {
    file: &'a str,
    line: u32,
    class: &'static str,
    author: &'a str,
    reason: &'a str,
    standing: &'static str,
    flag: Option<String>,
    requirements: Vec<usize>,
}

#[derive(Serialize)]
struct Evidence {
    /// Of each file that was read.
    hashes: Vec<String>,
    /// The most complex come first.
    functions: Vec<(String, Place, usize)>,
    faults: Vec<Fault>,
}

pub fn presets(context: &Context) -> Vec<PresetRow> {
    let rows = context.report.presets.iter().map(|preset| PresetRow {
        name: preset.name,
        title: preset.title,
        most_complexity: preset.most_complexity,
    });
    rows.collect()
}

pub fn runs<'a>(context: &'a Context) -> Vec<RunRow<'a>> {
    let rows = context.coverage.runs.iter().map(|merged| {
        let run = merged.run;
        RunRow {
            name: merged.label,
            tool: &run.tool,
            command: run.command_line(),
            time: run.time,
            ending: run.ending.to_string(),
            is_partial: run.completeness == Completeness::Partial,
            steered: run.steered.as_ref().map(|it| it.gained.len()),
            criteria: &run.criteria,
            tests: run.results.test_count(),
            unknown: merged.unknown_ids.len(),
        }
    });
    rows.collect()
}

pub fn justifications<'a>(context: &'a Context) -> Vec<JustificationRow<'a>> {
    let coverage = context.coverage;
    if coverage.justifications.is_empty() {
        return Vec::new();
    }
    let ids = coverage.listing.requirements.iter().map(|it| it.id);
    let numbers: FxHashMap<_, _> = ids.zip(0..).collect();
    let rows = coverage.justifications.iter().map(|review| {
        let (written, named) = (&review.justification, review.requirements.iter());
        JustificationRow {
            file: &written.file,
            line: written.position.line,
            class: written.grounds.class.name(),
            author: written.grounds.author.as_str(),
            reason: written.grounds.reason.as_str(),
            standing: review.standing.name(),
            flag: review.standing.flag(),
            requirements: named.filter_map(|it| numbers.get(it).copied()).collect(),
        }
    });
    rows.collect()
}

pub fn part(context: &Context) -> Part {
    let workspace = &context.pcfg.workspace;
    let mut measured = complexities(context.pcfg, context.selection);
    measured.sort_by_key(|it| Reverse(it.number));
    let functions = measured.par_iter().map(|it| {
        let name = workspace.function_name(it.function);
        (name, context.place(it.location), it.number)
    });
    let files = workspace.files.raw.par_iter();
    let evidence = Evidence {
        hashes: files.map(|it| text_hash(&it.text)).collect(),
        functions: functions.collect(),
        faults: context.coverage.faults(),
    };
    Part::new("evidence", &evidence)
}
