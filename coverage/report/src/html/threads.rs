//! The list of threads.

use super::records::{Context, Place};
use serde::Serialize;
use std::collections::BTreeSet;
use threadchart_pcfg::series;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadRow<'a> {
    id: usize,
    name: &'a str,
    kind: &'static str,
    instances: String,
    contexts: usize,
    runs: String,
    start: Option<Place>,
    can_end: bool,
    /// Threads meet only if they have one of these in common.
    programs: BTreeSet<usize>,
    /// Otherwise it is outside the selection, and is only named.
    has_page: bool,
}

pub fn rows<'a>(context: &'a Context) -> Vec<ThreadRow<'a>> {
    let pcfg = context.pcfg;
    let with_page = BTreeSet::from_iter(&context.threads);
    let named = context.groups.iter();
    let named = named.filter(|it| context.is_named(it.leader()));
    let rows = named.map(|group| {
        let members = group.threads.iter();
        let programs = members.flat_map(|&it| &pcfg.threads[it].programs);
        ThreadRow {
            id: group.leader().index(),
            name: &pcfg.threads[group.leader()].name,
            kind: group.kind.name(),
            instances: group.instances(pcfg),
            contexts: group.threads.len(),
            runs: series(group.entry_names(pcfg), "and"),
            start: group.place(pcfg).map(|at| context.place(at)),
            can_end: group.can_end(pcfg),
            programs: programs.map(|it| it.index()).collect(),
            has_page: with_page.contains(&group.leader()),
        }
    });
    rows.collect()
}
