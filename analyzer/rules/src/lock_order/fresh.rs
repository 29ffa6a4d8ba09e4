//! Whether a lock belongs to an object that no other thread has yet.

use crate::route::path_at_top;
use threadchart_ir::{FunctionKind, InstructionId};
use threadchart_pcfg::{AccessPath, EventKind, EventRef, FrameId, ObjectId, PathRoot, Pcfg};
use threadchart_resolve::{Flow, Making, Var};

/// `stack` is the calls down to the lock's use, and `path` is in the terms of the last.
pub(super) fn is_unpublished(
    pcfg: &Pcfg,
    stack: &[EventRef],
    path: AccessPath,
    objects: &[ObjectId],
) -> bool {
    let Some(AccessPath {
        root: PathRoot::Variable(frame, var),
        members,
    }) = path_at_top(pcfg, stack, path)
    else {
        return false;
    };
    let Some(depth) = stack.iter().position(|it| it.frame == frame) else {
        return false;
    };
    let constructs = |frame: FrameId| {
        matches!(
            pcfg.declarations.functions[pcfg.frames[frame].key].kind,
            FunctionKind::Constructor | FunctionKind::InstanceInitializer
        )
    };
    // A field may hold a lock that the constructor was given.
    let is_own = match members.len() {
        0 => true,
        1 => objects
            .iter()
            .all(|&it| pcfg.objects[it].made.is_some_and(|it| constructs(it.0))),
        _ => false,
    };
    let mut earlier = stack[depth + 1..]
        .iter()
        .flat_map(|it| &pcfg.frames[it.frame].events[..it.index as usize]);
    // A factory may also publish what it makes, which small programs cannot afford to overlook.
    let factories = if pcfg.is_coarse { 2 } else { 0 };
    let is_made_here = made_at(pcfg, frame, var, factories)
        .is_some_and(|made| !is_passed_on(pcfg, (frame, var), made, pcfg.event(stack[depth]).at));
    is_own && is_made_here && !earlier.any(|it| matches!(it.kind, EventKind::Spawn { .. }))
}

/// The `new` that a variable is set by, or the call of a factory.
fn made_at(pcfg: &Pcfg, frame: FrameId, var: Var, factories: usize) -> Option<InstructionId> {
    let mut statements = pcfg.summary(frame).statements.iter();
    let making = statements.find(
        |it| matches!(it.flow, Flow::Make { dest, what: Making::Instance(_) } if dest == var),
    );
    let returns_new = |&callee: &FrameId| {
        let summary = pcfg.summary(callee);
        let mut returned = summary
            .statements
            .iter()
            .filter_map(|it| match it.flow {
                Flow::Copy { dest, source } if Some(dest) == summary.result => Some(source),
                _ => None,
            })
            .peekable();
        returned.peek().is_some()
            && returned.all(|it| made_at(pcfg, callee, it, factories - 1).is_some())
    };
    making.map(|it| it.at).or_else(|| {
        let (at, _) = pcfg
            .summary(frame)
            .call_that_sets(var)
            .filter(|_| factories > 0)?;
        let mut callees = pcfg.frames[frame]
            .events_at(at)
            .iter()
            .flat_map(|it| it.targets())
            .peekable();
        (callees.peek().is_some() && callees.all(returns_new)).then_some(at)
    })
}

fn is_passed_on(
    pcfg: &Pcfg,
    (frame, var): (FrameId, Var),
    made: InstructionId,
    used: InstructionId,
) -> bool {
    let mut between = pcfg
        .summary(frame)
        .statements
        .iter()
        .filter(|it| made < it.at && it.at < used);
    between.any(|it| match &it.flow {
        Flow::Call(call) => {
            call.receiver == Some(var) || call.arguments.iter().any(|it| it.var == Some(var))
        }
        Flow::Store { value, .. } | Flow::StoreStatic { value, .. } => *value == Some(var),
        Flow::Make {
            what: Making::Closure(_),
            ..
        } => true,
        // An anonymous class captures as a closure does.
        Flow::Make {
            what: Making::Instance(ty),
            ..
        } => pcfg.declarations.types[*ty].name.is_empty(),
        _ => false,
    })
}
