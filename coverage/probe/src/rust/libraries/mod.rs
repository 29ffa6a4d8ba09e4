//! Operations on other libraries than `std`, which the build compiles with hooks.

mod fallback;
mod operands;
mod table;

pub(crate) use fallback::Builds;
pub use table::is_watched_name;

use super::RUNTIME;
use super::operations::{callee_name, library_path};
use crate::draft::{Draft, Meaning, Reason};
use crate::flow;
use crate::insertions::{Layer, Number};
use table::Library;
use threadchart_ir::{FunctionRef, Instruction, Span};
use threadchart_pcfg::{Action, Event, EventKind, Pcfg};

/// The futures that no call makes for one wait alone, and what passes a poll on to them.
const POLLED: [&str; 3] = [
    "tokio::sync::oneshot::Receiver",
    "tokio::task::JoinHandle",
    "tokio::time",
];

const NO_PLACE: &str = "a library does this work, and does not say for which call";
const DROPPED: &str = "a run cannot tell where a permit is dropped";
const MIXED: &str = "what is awaited here can also be the project's own code";

/// `None` if the operation is not on one of these libraries.
pub fn watch(
    draft: &mut Draft,
    function: FunctionRef,
    instruction: &Instruction,
    event: &Event,
) -> Option<Result<(), Reason>> {
    let path = library_path(draft.pcfg, event);
    if path.is_empty() && is_signal(event) {
        return Some(Err(DROPPED.into()));
    }
    let library = Library::of(&path)?;
    // Another calling context has been here.
    if draft.ends.contains_key(&instruction.at) {
        return Some(Ok(()));
    }
    let (file, callee) = (draft.file, callee_name(&instruction.op));
    let (text, at) = (&file.text, instruction.at);
    let watched = if path.starts_with("crossbeam_channel") && operands::is_arm(text, at) {
        let channel = operands::channel_of_arm(text, at);
        let texts = |number| (format!("*{RUNTIME}::libraries::arm({number},&("), "))");
        probe(draft, function, at, channel, texts)
    } else if POLLED.contains(&&*path) && !matches!(callee, Some("try_recv" | "blocking_recv")) {
        let future = operands::future(text, instruction, callee);
        let texts = |number| (format!("{RUNTIME}::libraries::awaited({number},"), ")");
        match runs_own_code(draft.pcfg, function, event) {
            true => Err(MIXED.into()),
            false => probe(draft, function, at, future, texts),
        }
    } else if callee.is_some_and(|it| library.reports(it)) {
        Ok(())
    } else {
        Err(NO_PLACE.into())
    };
    Some(watched)
}

fn is_signal(event: &Event) -> bool {
    let EventKind::Operation { action, .. } = event.kind else {
        return false;
    };
    matches!(action, Action::Signal(_))
}

/// `texts` gives what stands before and after the operand.
fn probe(
    draft: &mut Draft,
    function: FunctionRef,
    at: u32,
    operand: Option<Span>,
    texts: impl FnOnce(Number) -> (String, &'static str),
) -> Result<(), Reason> {
    flow::anatomy(draft, function.function)?;
    let operand = operand.ok_or(NO_PLACE)?;
    let (before, after) = texts(draft.number(Meaning::Site(at)));
    draft.wrap(operand, Layer::Operation, before, after.into());
    Ok(())
}

/// What that code awaits would be taken for this operation.
fn runs_own_code(pcfg: &Pcfg, function: FunctionRef, event: &Event) -> bool {
    let frames = pcfg.frames_of(function).iter();
    let mut events = frames.flat_map(|&frame| pcfg.frames[frame].events_at(event.at));
    events.any(|it| matches!(it.kind, EventKind::Call { .. }))
}
