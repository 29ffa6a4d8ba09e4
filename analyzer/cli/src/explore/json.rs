//! The result of `explore` as JSON.

use super::{Part, Report};
use crate::output::write_json;
use serde::Serialize;
use std::io::{self, Write};
use threadchart_explore::{Limit, Reduction};
use threadchart_generate::story::Story;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    #[serde(flatten)]
    total: Figures<'a>,
    reduced: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    programs: Option<Vec<Program<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<&'a [String]>,
}

#[derive(Serialize)]
struct Program<'a> {
    name: &'a str,
    #[serde(flatten)]
    figures: Figures<'a>,
}

#[derive(Serialize)]
struct Figures<'a> {
    states: u64,
    transitions: u64,
    deadlocks: u64,
    complete: bool,
    limit: Option<Reached<'a>>,
    witness: Option<&'a Story>,
}

#[derive(Serialize)]
struct Reached<'a> {
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    counter: Option<&'a str>,
}

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let programs = report.parts.iter().map(|part| Program {
        name: &part.name,
        figures: Figures {
            states: part.counts.states,
            transitions: part.counts.transitions,
            deadlocks: part.counts.deadlocks,
            complete: part.counts.limit.is_none(),
            limit: reached(part),
            witness: part.story.as_ref(),
        },
    });
    let left_out = (report.left_out > 0).then_some(Reached {
        kind: "programs",
        counter: None,
    });
    let document = Document {
        version: 1,
        total: Figures {
            states: report.total(|it| it.states),
            transitions: report.total(|it| it.transitions),
            deadlocks: report.total(|it| it.deadlocks),
            complete: report.is_complete(),
            limit: report.parts.iter().find_map(reached).or(left_out),
            witness: report.parts.iter().find_map(|it| it.story.as_ref()),
        },
        reduced: report.reduction == Reduction::On,
        programs: report.notes.is_some().then(|| programs.collect()),
        notes: report.notes.as_deref(),
    };
    write_json(&document, out)
}

fn reached(part: &Part) -> Option<Reached<'_>> {
    let kind = match part.counts.limit? {
        Limit::States => "states",
        Limit::Memory => "memory",
        Limit::Count(_) => "count",
    };
    Some(Reached {
        kind,
        counter: part.counter.as_deref(),
    })
}
