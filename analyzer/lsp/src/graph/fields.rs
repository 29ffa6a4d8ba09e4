//! Who touches a field, and what it holds.

use super::{Relevance, Use, held_at, sorted, threads_at};
use threadchart_ir::{FunctionKind, Op};
use threadchart_pcfg::{
    AccessPath, Datum, DatumKind, EventKind, ObjectId, PathRoot, Pcfg, ThreadId, Usage,
};
use threadchart_resolve::{FieldId, Flow, Member};

/// How many of the threads at a datum are tried in pairs.
const MAX_PAIRED_THREADS: usize = 32;

pub fn field_of(flow: &Flow) -> Option<(FieldId, Usage)> {
    match *flow {
        Flow::Load {
            member: Member::Field(field),
            ..
        }
        | Flow::LoadStatic { field, .. } => Some((field, Usage::Read)),
        Flow::Store {
            member: Member::Field(field),
            ..
        }
        | Flow::StoreStatic { field, .. } => Some((field, Usage::Write)),
        _ => None,
    }
}

/// The locks, channels and signals that are operated on through the field, sorted.
pub fn objects_in(pcfg: &Pcfg, field: FieldId) -> Vec<ObjectId> {
    let frames = pcfg
        .frames
        .indices()
        .filter(|&it| pcfg.frames[it].synchronises);
    let operated = frames
        .flat_map(|it| pcfg.events_of(it))
        .filter_map(|(at, event)| {
            let EventKind::Operation { action, objects } = &event.kind else {
                return None;
            };
            // A wait also releases a lock, which is not what the field holds.
            Usage::of(*action)?;
            let path = pcfg.path_of(at.frame, event.operand?)?;
            (last_field(&path) == Some(field)).then_some((at.frame, objects))
        });
    let mut operated = Vec::from_iter(operated);
    Relevance::keep_greatest(pcfg, &mut operated, |it| it.0);
    sorted(
        operated
            .into_iter()
            .flat_map(|it| it.1)
            .copied()
            .filter(|&it| pcfg.objects[it].kind.synchronises()),
    )
}

/// Without the stores that make its owner. For a collection or an atomic, what is done with that.
pub fn accesses_of(pcfg: &Pcfg, field: FieldId) -> Vec<Use> {
    let contents = data_in(pcfg, field)
        .filter(|it| !matches!(it.kind, DatumKind::Field | DatumKind::Volatile));
    let usage = |stores| if stores { Usage::Write } else { Usage::Read };
    let mut all = Vec::from_iter(
        contents
            .flat_map(|it| &it.accesses)
            .map(|it| (usage(it.stores()), it.at)),
    );
    let has_contents = !all.is_empty();
    for (key, summary) in pcfg.declarations.summaries.iter_enumerated() {
        let function = &pcfg.declarations.functions[key];
        for statement in &summary.statements {
            let Some((_, usage)) = field_of(&statement.flow).filter(|it| it.0 == field) else {
                continue;
            };
            let op = &pcfg.workspace.function(function.at).body.instructions[statement.at].op;
            let is_making = function.owner == pcfg.declarations.fields[field].owner
                && matches!(
                    function.kind,
                    FunctionKind::Constructor
                        | FunctionKind::InstanceInitializer
                        | FunctionKind::StaticInitializer
                );
            let counts = match usage {
                Usage::Write => matches!(op, Op::Write { .. }),
                _ => !has_contents,
            };
            if counts && !is_making {
                all.extend(
                    pcfg.frames_of(function.at)
                        .iter()
                        .map(|&frame| (usage, (frame, statement.at))),
                );
            }
        }
    }
    Use::gathered(pcfg, all)
}

/// Two threads can have the same one. Data that cannot race is not followed object by object; it
/// counts if several threads reach it and it is written only under a lock.
pub fn is_shared(pcfg: &Pcfg, field: FieldId, accesses: &[Use]) -> bool {
    let can_share = |datum: &Datum| {
        let moments = Vec::from_iter(datum.accesses.iter().map(|it| it.at));
        let threads = threads_at(pcfg, &moments);
        let first = || threads.iter().copied().take(MAX_PAIRED_THREADS);
        first().any(|one| first().any(|other| pcfg.can_share(one, other, &datum.object)))
    };
    let is_guarded = || {
        let moments = Vec::from_iter(accesses.iter().flat_map(|it| it.moments.iter().copied()));
        let mut writes = accesses
            .iter()
            .filter(|it| it.usage == Usage::Write)
            .peekable();
        are_several(pcfg, &threads_at(pcfg, &moments))
            && writes.peek().is_some()
            && writes.all(|it| !held_at(pcfg, &it.moments).always.is_empty())
    };
    data_in(pcfg, field).any(can_share) || is_guarded()
}

fn are_several(pcfg: &Pcfg, threads: &[ThreadId]) -> bool {
    threads.len() > 1
        || threads
            .iter()
            .any(|&it| pcfg.threads[it].instances.bound() != Some(1))
}

fn data_in(pcfg: &Pcfg, field: FieldId) -> impl Iterator<Item = &Datum> {
    pcfg.sharing
        .data
        .iter()
        .filter(move |it| it.field == Some(field))
}

/// A library's own slots, such as the two sides of a read-write lock, are looked through.
fn last_field(path: &AccessPath) -> Option<FieldId> {
    match (
        path.members
            .iter()
            .rfind(|it| !matches!(it, Member::Named(_))),
        path.root,
    ) {
        (Some(&Member::Field(field)), _) | (None, PathRoot::Static(field)) => Some(field),
        _ => None,
    }
}
