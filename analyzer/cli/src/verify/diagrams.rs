//! `verify --diagrams`: a sequence diagram for each run.

use super::Entry;
use crate::input::Input;
use crate::output::{to_file, to_stderr};
use anyhow::Result;
use std::path::Path;
use threadchart_draw::{Atlas, Sequence, Statuses};
use threadchart_generate::properties::{Outcome, Run};

/// The most words of a property's name in that of its file.
const MOST_WORDS: usize = 8;

pub(super) fn write(input: &Input, title: &str, entries: &[Entry], folder: &Path) -> Result<()> {
    let Input::Program(analysis, selection, _) = input else {
        return write_each(entries, folder, |run| Sequence::of_model_run(title, run));
    };
    let (shared, statuses) = (
        analysis.pcfg.overview(selection).shared,
        Statuses::default(),
    );
    let atlas = Atlas::new(&analysis.pcfg, selection, &shared, &statuses).with_paths();
    write_each(entries, folder, |run| Sequence::of_program_run(&atlas, run))
}

fn write_each(entries: &[Entry], folder: &Path, sequence: impl Fn(&Run) -> Sequence) -> Result<()> {
    for (number, Entry { verdict, .. }) in (1..).zip(entries) {
        let Some(run) = &verdict.witness else {
            continue;
        };
        let name = verdict.name.as_ref().unwrap_or(&verdict.property);
        let words = name
            .split(|it: char| !it.is_ascii_alphanumeric())
            .filter(|it| !it.is_empty());
        let stem = String::from_iter(words.take(MOST_WORDS).map(|it| format!("-{it:.20}")));
        let path = folder.join(format!("{number}{stem}.svg"));
        let what = if verdict.outcome == Outcome::True {
            "Witness"
        } else {
            "Counter-example"
        };
        to_file(&path, |out| {
            sequence(run)
                .draw()
                .write_svg(&format!("{what}: {name}"), out)
        })?;
        to_stderr("diagram", path.display());
    }
    Ok(())
}
