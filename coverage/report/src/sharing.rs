//! The rows for threads and for the objects that they share.

use crate::page::Table;
use threadchart_pcfg::{
    Instances, ObjectKind, Origin, Pcfg, SharedObject, ShownLocation, ThreadId, series,
};

/// The most places listed for one way of using one object.
const SITES: usize = 12;
/// The most threads listed in one row.
const THREADS: usize = 12;

pub struct ThreadRow<'a> {
    pub name: &'a str,
    pub kind: &'static str,
    pub instances: String,
    pub runs: String,
    pub start: Option<ShownLocation<'a>>,
    pub can_end: bool,
}

pub struct ObjectRow<'a> {
    pub name: &'a str,
    pub kind: &'static str,
    pub type_name: &'a str,
    pub size: Option<String>,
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

pub fn thread_row(pcfg: &Pcfg, id: ThreadId) -> ThreadRow<'_> {
    let thread = &pcfg.threads[id];
    let entries = thread
        .entries
        .iter()
        .map(|&it| pcfg.workspace.function_name(pcfg.frames[it].function));
    ThreadRow {
        name: &thread.name,
        kind: thread.kind.name(),
        instances: match thread.instances {
            Instances::One => "1".to_owned(),
            Instances::Many(count) => count.map_or("many".to_owned(), |count| count.to_string()),
        },
        runs: series(entries, "and"),
        start: thread
            .start
            .map(|at| pcfg.show(pcfg.workspace.location(at))),
        can_end: thread.can_end,
    }
}

pub fn object_row<'a>(pcfg: &'a Pcfg, shared: &SharedObject) -> ObjectRow<'a> {
    let object = shared.object(pcfg);
    let usages = shared.operations.iter().map(|operations| {
        let threads = operations
            .threads
            .iter()
            .map(|&it| pcfg.threads[it].name.clone());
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
            threads: all_names(pcfg, &operations.threads),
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
    ObjectRow {
        name: &object.name,
        kind: object.kind.name(),
        type_name: &object.type_name,
        size: object.size.map(|size| format!("{measure} {size}")),
        created: pcfg.show(object.created),
        warning: shared.lacks.map(|end| end.describe()).or(declared),
        usages: usages.collect(),
    }
}
