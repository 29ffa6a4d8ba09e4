//! The text of each file, with the status and the requirements of its lines.

use super::decisions::{self, Decision};
use super::part::Part;
use super::records::{Context, status};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;
use threadchart_draw::Status;
use threadchart_ir::{FileId, IndexVec, Language};

#[derive(Serialize)]
struct Source<'a> {
    language: &'static str,
    text: &'a str,
    /// Each line that has requirements: its number, its status, and their places in the listing.
    lines: Vec<(u32, u8, Vec<usize>)>,
    decisions: Vec<Decision<'a>>,
}

pub fn parts(context: &Context) -> Vec<Part> {
    let files = &context.pcfg.workspace.files;
    let mut ends: IndexVec<FileId, Vec<_>> = files.iter().map(|_| Vec::new()).collect();
    for (number, it) in context.coverage.listing.requirements.iter().enumerate() {
        // Within a function, the far end is only where control goes on.
        let to = it.to.filter(|_| !it.criterion.is_local());
        for at in std::iter::once(it.from).chain(to) {
            ends[at.file].push((at.offset, number));
        }
    }
    let is_shown = shown_files(context);
    let ends = ends.raw.into_par_iter().enumerate();
    let shown = ends.filter(|(id, ends)| is_shown[*id] || !ends.is_empty());
    let parts = shown.map(|(id, ends)| {
        let source = Source::new(context, id.into(), &ends);
        Part::new(format!("source-{id}"), &source)
    });
    parts.collect()
}

/// Those that a page can point into. Tests and the rest of a dependency stay out of the report.
fn shown_files(context: &Context) -> IndexVec<FileId, bool> {
    let pcfg = context.pcfg;
    let files = pcfg.workspace.files.iter();
    let mut shown: IndexVec<_, _> = files.map(|it| it.in_scope && !it.in_tests).collect();
    let frames = pcfg.frames.iter();
    let frames = frames.filter(|it| context.is_listed_set[it.threads]);
    let findings = context.report.findings.iter();
    let steps = findings.flat_map(|it| {
        let steps = it.witness.steps().map(|step| step.location);
        steps.chain([it.location])
    });
    let objects = context.overview.shared.iter();
    let places = steps.chain(objects.map(|it| it.object(pcfg).created));
    for file in (frames.map(|it| it.function.file)).chain(places.map(|at| at.file)) {
        shown[file] = true;
    }
    shown
}

impl<'a> Source<'a> {
    fn new(context: &'a Context, id: FileId, ends: &[(u32, usize)]) -> Self {
        let file = &context.pcfg.workspace.files[id];
        let mut lines = BTreeMap::<_, Vec<_>>::new();
        for &(offset, number) in ends {
            let numbers = lines.entry(file.position(offset).line).or_default();
            if numbers.last() != Some(&number) {
                numbers.push(number);
            }
        }
        let lines = lines.into_iter().filter_map(|(line, numbers)| {
            let items = numbers.iter().map(|&it| &context.coverage.items[it]);
            let blend = Status::of_all(items.map(|it| status(&it.outcome)))?;
            Some((line, blend as u8, numbers))
        });
        Self {
            language: match file.language {
                Language::Java => "java",
                Language::Rust => "rust",
            },
            text: &file.text,
            lines: lines.collect(),
            decisions: decisions::tables(context, &Vec::from_iter(ends.iter().map(|it| it.1))),
        }
    }
}
