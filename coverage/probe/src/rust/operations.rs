//! Which operations of a file the runtime will see.

use super::libraries;
use super::tracking::{sole_operation, tracks_caller};
use crate::draft::{Draft, Reason};
use threadchart_ir::{Callee, FileId, FunctionRef, Instruction, Op};
use threadchart_pcfg::{Action, Event, EventKind, Pcfg};

/// The types and modules that have stand-ins, and the functions of these that report their caller.
const WATCHED: &[(&str, &[&str])] = &[
    ("std::sync::Barrier", &["wait"]),
    (
        "std::sync::Condvar",
        &[
            "notify_all",
            "notify_one",
            "wait",
            "wait_timeout",
            "wait_timeout_ms",
            "wait_timeout_while",
            "wait_while",
        ],
    ),
    ("std::sync::Mutex", &["lock", "try_lock"]),
    (
        "std::sync::RwLock",
        &["read", "try_read", "try_write", "write"],
    ),
    (
        "std::sync::mpsc::Receiver",
        &[
            "for",
            "into_iter",
            "iter",
            "recv",
            "recv_timeout",
            "try_iter",
            "try_recv",
        ],
    ),
    ("std::sync::mpsc::Sender", &["send"]),
    ("std::sync::mpsc::SyncSender", &["send", "try_send"]),
    ("std::thread", &["scope", "spawn"]),
    (
        "std::thread::Builder",
        &["spawn", "spawn_scoped", "spawn_unchecked"],
    ),
    ("std::thread::JoinHandle", &["join"]),
    ("std::thread::Scope", &["spawn"]),
    ("std::thread::ScopedJoinHandle", &["join"]),
];

const INDIRECT: &str = "a library makes this call, and does not say from where";
const TRACKS_CALLER: &str =
    "its function has `#[track_caller]`, and a run cannot tell this from its other calls";

pub fn note_ends(draft: &mut Draft) {
    let pcfg = draft.pcfg;
    for (function, instruction, event) in operations(pcfg, draft.id) {
        let watched = libraries::watch(draft, function, instruction, event)
            .unwrap_or_else(|| watched(pcfg, event, callee_name(&instruction.op)));
        let is_hidden = tracks_caller(pcfg, function) && sole_operation(pcfg, function).is_none();
        let watched = watched.and(if is_hidden {
            Err(TRACKS_CALLER.into())
        } else {
            Ok(())
        });
        draft.note_end(instruction.at, watched);
    }
}

/// Whether a function of this name can report its caller.
pub fn is_watched_name(name: &str) -> bool {
    WATCHED.iter().any(|entry| entry.1.contains(&name)) || libraries::is_watched_name(name)
}

/// Where edges between threads can start or end, once for each calling context.
pub fn operations(
    pcfg: &Pcfg,
    file: FileId,
) -> impl Iterator<Item = (FunctionRef, &Instruction, &Event)> {
    pcfg.functions_in(file).flat_map(move |id| {
        let function = pcfg.workspace.function(id);
        let frames = pcfg.frames_of(id).iter();
        let events = frames.flat_map(|&frame| &pcfg.frames[frame].events);
        let ends = events.filter(|event| is_end(event));
        ends.map(move |event| (id, &function.body.instructions[event.at], event))
    })
}

/// As the table has it, where a loop calls `for`.
pub fn callee_name(op: &Op) -> Option<&str> {
    match op {
        Op::Next { .. } => Some("for"),
        Op::Call { callee, .. } => match callee {
            Callee::Method { name, .. } => Some(name),
            Callee::Named(path) => Some(&path.name),
            _ => None,
        },
        _ => None,
    }
}

fn is_end(event: &Event) -> bool {
    use Action::*;
    match event.kind {
        EventKind::Operation { action, .. } => matches!(
            action,
            Acquire(..) | Send(_) | Receive(_) | Drain(_) | Signal(_) | Wait(_)
        ),
        EventKind::Spawn { .. } | EventKind::Join { .. } => event.library.is_some(),
        EventKind::Call { .. } => false,
    }
}

fn watched(pcfg: &Pcfg, event: &Event, callee: Option<&str>) -> Result<(), Reason> {
    let path = library_path(pcfg, event);
    match WATCHED.iter().find(|entry| entry.0 == path) {
        Some((_, functions)) if callee.is_some_and(|it| functions.contains(&it)) => Ok(()),
        Some(_) => Err(INDIRECT.into()),
        None if path.is_empty() || path.starts_with("builtin") => {
            Err("the library of this operation is not watched".into())
        }
        None => Err(format!("`{path}` is not watched").into()),
    }
}

/// Such as `std::sync::Mutex`. Empty if no table type was called.
pub fn library_path(pcfg: &Pcfg, event: &Event) -> String {
    event
        .library
        .map_or(String::new(), |it| type_path(pcfg, it.index()))
}

/// The same for a type by its number. Those of the table come first.
pub fn type_path(pcfg: &Pcfg, index: usize) -> String {
    let types = &pcfg.library.types;
    let upwards = std::iter::successors(types.indices().nth(index), |&id| types[id].parent);
    let mut names: Vec<_> = upwards.map(|id| types[id].name.as_str()).collect();
    names.pop();
    names.reverse();
    names.join("::")
}
