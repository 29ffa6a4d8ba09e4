//! Probes around the reads and writes of shared atomics, fields and collections.

mod access;
mod statics;
mod syntax;

use super::RUNTIME;
use crate::draft::{Draft, Meaning, Reason};
use crate::insertions::Layer;
use access::Access;
use rustc_hash::FxHashSet;
use syntax::{Form, Subject};
use threadchart_ir::FileId;
use threadchart_pcfg::{Action, EventKind, ObjectId, Pcfg};

const UNSEEN_WRITE: &str = "another write of this data cannot be watched";

pub fn watch(draft: &mut Draft) {
    let accesses = access::in_file(draft);
    let read = accesses.iter().filter(|it| it.reads);
    let read = read.flat_map(|it| &it.objects).copied().collect();
    let obscured = obscured(draft, &read);
    for mut access in accesses {
        let is_obscured = access.reads && access.objects.iter().any(|it| obscured.contains(it));
        access.reads &= !is_obscured;
        let placed = access.form(draft).map(|form| place(draft, &access, &form));
        let watched = match is_obscured {
            true => placed.and(Err::<(), Reason>(UNSEEN_WRITE.into())),
            false => placed,
        };
        draft.note_end(access.instruction.at, watched);
    }
}

/// Puts gates before the accesses that are to have one, and have no probe yet.
pub fn gate(draft: &mut Draft) {
    if draft.gates.is_none_or(|it| it.accesses.is_empty()) {
        return;
    }
    for access in access::in_file(draft) {
        let at = access.instruction.at;
        // The probe of a plain assignment comes after it.
        if draft.lacks_gate(at)
            && statics::gate(draft, &access).is_none()
            && !access.only_assigns()
            && let Ok(form) = access.form(draft)
        {
            place(draft, &access, &form);
            draft.note_end(at, Ok(()));
        }
    }
}

/// Those of `objects` with a write that has no probe: a read could be credited to an earlier one.
fn obscured(draft: &Draft, objects: &FxHashSet<ObjectId>) -> FxHashSet<ObjectId> {
    let mut obscured = FxHashSet::default();
    for file in files_that_write(draft.pcfg, objects) {
        let other = Draft::new(draft.pcfg, file, draft.criteria, draft.platform);
        let writes = access::in_file(&other).into_iter().filter(|it| it.writes);
        let relevant = writes.filter(|it| it.objects.iter().any(|it| objects.contains(it)));
        let unwatched = relevant.filter(|it| it.form(&other).is_err());
        obscured.extend(unwatched.flat_map(|it| it.objects));
    }
    obscured
}

fn files_that_write(pcfg: &Pcfg, data: &FxHashSet<ObjectId>) -> FxHashSet<FileId> {
    let writes = |kind: &EventKind| match kind {
        EventKind::Operation { action, objects } => {
            *action == Action::Write && objects.iter().any(|it| data.contains(it))
        }
        _ => false,
    };
    let frames = pcfg.frames.iter().take_while(|_| !data.is_empty());
    let writers = frames.filter(|frame| frame.events.iter().any(|it| writes(&it.kind)));
    writers.map(|frame| frame.function.file).collect()
}

fn place(draft: &mut Draft, access: &Access, form: &Form) {
    let number = draft.number(Meaning::Site(access.instruction.at));
    let flags = access.flags().map(|it| format!("{RUNTIME}::memory::{it}"));
    let how = flags.fold("0".to_owned(), |all, flag| format!("{all}|{flag}"));
    let (sort, done) = (access.sort(), access.ending());
    let Subject { value, path } = &form.subject;
    let mut wrap = |span, before, after| draft.wrap(span, Layer::Operation, before, after);
    if let Some(ordering) = form.ordering.filter(|_| form.is_repeatable) {
        let end = format!(";if {RUNTIME}::loaded({number}){{break __tc_loaded}}}})");
        wrap(form.whole, "(loop{let __tc_loaded=".into(), end);
        let glance = format!("{RUNTIME}::glance!({number},{how},{path},");
        return wrap(ordering, glance, ")".into());
    }
    wrap(
        form.whole,
        format!("{RUNTIME}::{done}({number},"),
        ")".into(),
    );
    let begin = format!("{RUNTIME}::begin!({number},{how},{sort},{path})");
    match value {
        Some(value) => {
            let tap = format!("{RUNTIME}::tap!({number},{how},{sort},");
            wrap(*value, tap, format!(",{path})"));
        }
        // What is assigned to may have been moved from, and has no address until then.
        None if access.only_assigns() => wrap(form.whole, "(".into(), format!(",{begin}).0")),
        None => wrap(form.whole, format!("({begin},"), ").1".into()),
    }
    if let Some(ordering) = form.ordering {
        wrap(ordering, format!("{RUNTIME}::hold({number},"), ")".into());
    }
}
