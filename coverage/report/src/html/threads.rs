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
    kind: String,
    instances: String,
    contexts: usize,
    runs: String,
    start: Option<Place>,
    /// The only thread that starts it.
    parent: Option<usize>,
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
        let parent = pcfg.threads[group.leader()].parent;
        let parent = parent.filter(|_| group.threads.len() == 1);
        ThreadRow {
            id: group.leader().index(),
            name: &pcfg.threads[group.leader()].name,
            kind: pcfg.describe_kind(group.leader()),
            instances: group.instances(pcfg),
            contexts: group.threads.len(),
            runs: series(group.entry_names(pcfg), "and"),
            start: group.place(pcfg).map(|at| context.place(at)),
            parent: parent.map(|it| context.groups.of(it.0).leader().index()),
            can_end: group.can_end(pcfg),
            programs: programs.map(|it| it.index()).collect(),
            has_page: with_page.contains(&group.leader()),
        }
    });
    rows.collect()
}
