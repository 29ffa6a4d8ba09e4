//! The rows for requirements.

use crate::page::Table;
use crate::sharing::all_names;
use std::cmp::Reverse;
use threadchart_criteria::{Kind, Requirement};
use threadchart_pcfg::{Pcfg, ShownLocation};

/// The most rows for one criterion.
const ROWS: usize = 1_000;

pub struct RequirementRow<'a> {
    pub requirement: &'a Requirement,
    /// Empty where the sentence names them all.
    pub threads: String,
    pub from: ShownLocation<'a>,
    pub to: Option<ShownLocation<'a>>,
}

/// Synchronisation edges come first, and what lies within one thread last.
pub fn table<'a>(pcfg: &'a Pcfg, requirements: &'a [Requirement]) -> Table<RequirementRow<'a>> {
    let mut groups: Vec<_> = requirements
        .chunk_by(|a, b| a.criterion == b.criterion)
        .collect();
    groups.sort_by_key(|group| {
        let between_threads =
            matches!(group[0].kind, Kind::Sync(_) | Kind::Memory) || group[0].via.is_some();
        Reverse((between_threads, between_threads && group[0].to.is_some()))
    });
    let listed = groups.into_iter().flat_map(|group| group.iter().take(ROWS));
    let rows = listed.map(|requirement| RequirementRow {
        requirement,
        threads: all_names(pcfg, &requirement.threads),
        from: pcfg.show(requirement.from),
        to: requirement.to.map(|at| pcfg.show(at)),
    });
    Table {
        rows: rows.collect(),
        total: requirements.len(),
    }
}
