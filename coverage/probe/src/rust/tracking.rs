//! Functions with `#[track_caller]`, for whose operations the compiler reports the function's call.

use super::operations::{callee_name, is_watched_name};
use threadchart_ir::{FunctionRef, InstructionId, InstructionRef, Location};
use threadchart_pcfg::{EventKind, Pcfg};

pub fn tracks_caller(pcfg: &Pcfg, function: FunctionRef) -> bool {
    let attributes = &pcfg.workspace.function(function).attributes;
    attributes.iter().any(|it| *it == "track_caller")
}

/// The operation that was reported at this instruction, if that is certain.
pub fn operation_behind(pcfg: &Pcfg, call: InstructionRef) -> Option<Location> {
    let mut callees = tracking_callees(pcfg, call.function, call.instruction);
    match callees.next() {
        None => Some(pcfg.workspace.location(call)),
        Some(first) => sole_operation(pcfg, first).filter(|_| callees.all(|it| it == first)),
    }
}

/// The only call of a function that can report the function's caller.
pub fn sole_operation(pcfg: &Pcfg, function: FunctionRef) -> Option<Location> {
    let mut sole = None;
    let instructions = &pcfg.workspace.function(function).body.instructions;
    for (id, instruction) in instructions.iter_enumerated() {
        let is_operation = callee_name(&instruction.op).is_some_and(is_watched_name);
        if tracking_callees(pcfg, function, id).next().is_some()
            || is_operation && sole.replace(instruction.at).is_some()
        {
            return None;
        }
    }
    Some(Location {
        file: function.file,
        offset: sole?,
    })
}

fn tracking_callees(
    pcfg: &Pcfg,
    function: FunctionRef,
    at: InstructionId,
) -> impl Iterator<Item = FunctionRef> {
    let frames = pcfg.frames_of(function).iter();
    let events = frames.flat_map(move |&frame| pcfg.frames[frame].events_at(at));
    let targets = events.flat_map(|event| match &event.kind {
        EventKind::Call { targets, .. } => &targets[..],
        _ => &[],
    });
    let callees = targets.map(|&target| pcfg.frames[target].function);
    callees.filter(|&callee| tracks_caller(pcfg, callee))
}
