//! The rows for threads and for the objects that they share.

use crate::page::Table;
use threadchart_pcfg::{
    ObjectKind, Origin, Pcfg, SharedObject, ShownLocation, ThreadGroup, ThreadGroups, ThreadId,
    series,
};

/// The most places listed for one way of using one object.
const SITES: usize = 12;
/// The most threads listed in one row.
const THREADS: usize = 12;

pub struct ThreadRow<'a> {
    pub name: &'a str,
    pub kind: &'static str,
    pub instances: String,
    pub contexts: usize,
    pub runs: String,
    pub start: Option<ShownLocation<'a>>,
    pub can_end: bool,
}

pub struct ObjectRow<'a> {
    pub name: &'a str,
    /// Empty where it has one name in all contexts.
    pub other_names: String,
    pub contexts: usize,
    pub kind: &'static str,
    /// Its type and size.
    pub traits: String,
    pub created: ShownLocation<'a>,
    pub warning: Option<&'static str>,
    pub usages: Vec<UsageRow<'a>>,
}

pub struct UsageRow<'a> {
    /// "sent by a and b".
    pub summary: String,
    /// Empty where the summary names them all.
    pub threads: String,
    pub sites: Table<(ShownLocation<'a>, String)>,
}

/// The threads of a list that is too long for a sentence to name.
pub fn all_names(pcfg: &Pcfg, threads: &[ThreadId]) -> String {
    if threads.len() <= 4 {
        return String::new();
    }
    let names = threads
        .iter()
        .take(THREADS)
        .map(|&it| pcfg.threads[it].name.as_str());
    let names: Vec<_> = names
        .chain((threads.len() > THREADS).then_some("…"))
        .collect();
    names.join(", ")
}

pub fn thread_row<'a>(pcfg: &'a Pcfg, group: &ThreadGroup) -> ThreadRow<'a> {
    ThreadRow {
        name: &pcfg.threads[group.leader()].name,
        kind: group.kind.name(),
        instances: group.instances(pcfg),
        contexts: group.threads.len(),
        runs: series(group.entry_names(pcfg), "and"),
        start: group.place(pcfg).map(|at| pcfg.show(at)),
        can_end: group.can_end(pcfg),
    }
}

pub fn object_row<'a>(
    pcfg: &'a Pcfg,
    groups: &ThreadGroups,
    shared: &SharedObject,
) -> ObjectRow<'a> {
    let object = shared.object(pcfg);
    let usages = shared.operations.iter().map(|operations| {
        let leaders = groups.leaders(operations.threads.iter().copied());
        let threads = leaders.iter().map(|&it| pcfg.threads[it].name.clone());
        let sites = operations
            .sites
            .iter()
            .map(|site| (pcfg.show(site.location), pcfg.quote_instruction(site.at)));
        UsageRow {
            summary: format!(
                "{} by {}",
                operations.usage.participle(),
                series(threads, "and")
            ),
            threads: all_names(pcfg, &leaders),
            sites: Table::first(SITES, sites),
        }
    });
    let measure = match object.kind {
        ObjectKind::Latch => "count",
        ObjectKind::Semaphore => "permits",
        ObjectKind::Barrier => "parties",
        _ => "capacity",
    };
    let declared = (object.origin == Origin::Declared).then_some("known only by its declaration");
    let size = shared.size(pcfg).map(|size| format!("{measure} {size}"));
    // A channel that is made as two ends has the type of one of them, which would mislead.
    let is_an_end = object.kind == ObjectKind::Channel && object.type_name.ends_with("Receiver");
    let type_name = (!is_an_end && !object.type_name.is_empty()).then(|| object.type_name.clone());
    let names = shared.names(pcfg);
    ObjectRow {
        name: names[0],
        other_names: series(names[1..].iter().map(|&it| it.to_owned()), "and"),
        contexts: shared.contexts,
        kind: object.kind.name(),
        traits: Vec::from_iter(type_name.into_iter().chain(size)).join(", "),
        created: pcfg.show(object.created),
        warning: shared.lacks.map(|end| end.describe()).or(declared),
        usages: usages.collect(),
    }
}
