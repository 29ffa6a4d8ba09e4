//! The HTML report. Rust works out what is shown and draws it; the scripts in `page/` lay it out.
//!
//! The file holds a catalogue, which every page needs, and compressed parts that are unpacked when
//! a page asks for them. `page/model.d.ts` describes both.

mod cases;
mod catalogue;
mod coupling;
mod decisions;
mod document;
mod evidence;
mod figures;
mod findings;
mod index;
mod objects;
mod part;
mod records;
mod source;
mod threads;

use catalogue::Catalogue;
use figures::Figures;
use records::Context;
use serde::Serialize;
use std::io::{self, Write};
use threadchart_draw::Atlas;
use threadchart_evidence::{Check, Coverage, Preset, Scope};
use threadchart_machine::{Charter, TracedChart};
use threadchart_pcfg::{Finding, ShownGap};
use threadchart_trials::Summary;

/// What the analysis found, and what runs measured, if there were any.
#[derive(Clone, Copy)]
pub struct Report<'a> {
    /// The name of what was analysed.
    pub title: &'a str,
    pub scope: &'a Scope,
    pub revision: Option<&'a Revision>,
    pub coverage: &'a Coverage<'a>,
    pub checks: &'a [Check],
    pub presets: &'a [Preset],
    /// Those of files that are not in the graph.
    pub file_gaps: &'a [ShownGap<'a>],
    pub findings: &'a [&'a Finding],
    /// Those that a comment silences, with its reason.
    pub suppressed: &'a [(&'a Finding, &'a str)],
    pub charter: &'a Charter<'a>,
    pub chart: &'a TracedChart,
    /// The most open edges to generate test cases for. `None` chooses by the size of the program.
    pub cases: Option<usize>,
    pub mutants: Option<&'a Summary<'a>>,
}

/// The commit that the source was checked out from.
#[derive(Serialize)]
pub struct Revision {
    pub commit: String,
    /// The analysed files that are changed since, or are not in it.
    pub differing: Vec<String>,
}

/// Give it a buffered `out`.
pub fn write_html(report: &Report, out: impl Write) -> io::Result<()> {
    let context = &Context::new(report);
    let atlas = &Atlas::new(
        context.pcfg,
        context.selection,
        &context.overview.shared,
        &context.statuses,
    );
    let ((mut parts, cases), others) = rayon::join(
        || {
            let figures = Figures::new(context, atlas);
            let (suite, parts) = rayon::join(|| cases::generate(context), || figures.parts());
            (parts, cases::describe(context, atlas, &suite))
        },
        || {
            [
                index::parts(context),
                coupling::parts(context),
                findings::parts(context, atlas),
                vec![evidence::part(context)],
            ]
        },
    );
    parts.extend(others.into_iter().flatten());
    parts.extend(cases.parts);
    parts.extend(report.mutants.map(|it| part::Part::new("mutation", it)));
    parts.extend(source::parts(context));
    document::write(&Catalogue::new(context, cases.listed), &parts, out)
}
