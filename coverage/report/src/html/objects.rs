//! The list of shared objects, and the places that use each.

use super::records::{Context, Place, Ranges};
use serde::Serialize;
use threadchart_pcfg::{ObjectKind, Origin, SharedObject, series};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectRow<'a> {
    id: usize,
    name: &'a str,
    /// Empty where it has one name in all contexts.
    other_names: String,
    contexts: usize,
    kind: &'static str,
    synchronises: bool,
    /// Its type and size.
    traits: String,
    created: Place,
    warning: Option<&'static str>,
    threads: usize,
    places: usize,
}

/// One place that uses an object.
#[derive(Serialize)]
pub struct UseRow {
    usage: &'static str,
    at: Place,
    code: String,
    function: String,
    threads: Ranges,
}

pub fn rows<'a>(context: &'a Context) -> Vec<ObjectRow<'a>> {
    let shared = context.overview.shared.iter();
    shared.map(|it| row(context, it)).collect()
}

fn row<'a>(context: &'a Context, shared: &SharedObject) -> ObjectRow<'a> {
    let (pcfg, object) = (context.pcfg, shared.object(context.pcfg));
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
        id: shared.objects[0].index(),
        name: names[0],
        other_names: series(names[1..].iter().map(|&it| it.to_owned()), "and"),
        contexts: shared.contexts,
        kind: object.kind.name(),
        synchronises: object.kind.synchronises(),
        traits: Vec::from_iter(type_name.into_iter().chain(size)).join(", "),
        created: context.place(object.created),
        warning: shared.lacks.map(|end| end.describe()).or(declared),
        threads: context.thread_numbers(&shared.threads).len(),
        places: shared.operations.iter().map(|it| it.sites.len()).sum(),
    }
}

pub fn uses(context: &Context, shared: &SharedObject) -> Vec<UseRow> {
    let pcfg = context.pcfg;
    let uses = shared.operations.iter().flat_map(|operations| {
        operations.sites.iter().map(|site| UseRow {
            usage: operations.usage.name(),
            at: context.place(site.location),
            code: pcfg.quote_instruction(site.at),
            function: pcfg.workspace.function_name(site.at.function),
            threads: context.thread_rows(&pcfg.threads_in(site.thread_sets.iter().copied())),
        })
    });
    uses.collect()
}
