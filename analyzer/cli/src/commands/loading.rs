//! From the flags to the analysis that most commands start with.

use crate::arguments::{Criteria, Source};
use crate::output::warn_of_each;
use anyhow::Result;
use threadchart_criteria::{LockPairs, Request};
use threadchart_pcfg::Selection;
use threadchart_session::{Analysis, LinkOptions, Sources};

/// Whether linking also records the reads and writes of plain fields, which takes time.
#[derive(PartialEq, Eq)]
pub enum Accesses {
    Synchronising,
    Plain,
}

pub fn load(source: &Source, accesses: Accesses) -> Result<(&'static Analysis, Selection)> {
    link(Sources::load(&source.input())?, source, accesses)
}

pub fn load_for(
    criteria: &Criteria,
    source: &Source,
    accesses: Accesses,
) -> Result<(&'static Analysis, Selection)> {
    let mut input = source.input();
    input.anatomy = criteria.chosen().iter().any(|it| it.needs_anatomy());
    link(Sources::load(&input)?, source, accesses)
}

/// The analysis is never freed: taking it apart would only delay the exit.
pub fn link(
    sources: Sources,
    source: &Source,
    accesses: Accesses,
) -> Result<(&'static Analysis, Selection)> {
    warn_of_each(&sources.problems);
    let analysis = Box::leak(Box::new(sources.link(&LinkOptions {
        entry: source.entry.clone(),
        plain_accesses: accesses == Accesses::Plain,
    })?));
    let selection = Selection::new(&analysis.pcfg, &source.threads, &source.objects)?;
    Ok((analysis, selection))
}

pub fn request(options: &Criteria, selection: Selection) -> Request {
    Request {
        criteria: options.chosen(),
        selection,
        per_object: options.per_object,
        lock_pairs: LockPairs::of(options.conflicts_only),
    }
}
