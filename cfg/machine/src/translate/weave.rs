//! Lays a frame's assignments in among the stages of its events.

use super::data::{Assignment, Hook, append};
use super::scope::Scope;
use super::stages::{Choice, Stages};
use super::step::{Operation, Outcome, Step};
use std::collections::BTreeMap;
use threadchart_ir::InstructionId;
use threadchart_pcfg::{FlowGraph, FrameId};

pub(super) fn weave(
    scope: &Scope,
    frame: FrameId,
    graph: &FlowGraph,
    all: &mut BTreeMap<InstructionId, Stages>,
) {
    let (data, body) = (scope.data, scope.pcfg.body(frame));
    if !data.involves(frame) {
        return;
    }
    for at in body.instructions.indices() {
        for choice in all
            .get_mut(&at)
            .into_iter()
            .flat_map(|it| it.stages.iter_mut().flatten())
        {
            if let Some(hook) = hook_of(choice, at) {
                choice
                    .assignments
                    .extend_from_slice(data.assignments(frame, hook));
            }
        }
        let after = data.assignments(frame, Hook::After(at));
        if !after.is_empty() {
            let stages = &mut all.entry(at).or_default().stages;
            stages.push(vec![Choice::assigning(after, stages.len() + 1)]);
        }
    }
    for node in graph.nodes.indices() {
        let mut host: Option<InstructionId> = None;
        for &at in graph.instructions(node) {
            // An exception must be able to leave with some assignments made and others not.
            if scope.is_envelope() && body.instructions[at].op.can_throw() {
                host = None;
            }
            let Some(mut own) = all.remove(&at) else {
                continue;
            };
            let is_taken = own.is_silent()
                && host.and_then(|it| all.get_mut(&it)).is_some_and(|host| {
                    absorb(scope, &mut host.stages, &own.stages[0][0].assignments)
                });
            if !is_taken {
                absorb_last(scope, &mut own);
                all.insert(at, own);
                host = Some(at)
                    .filter(|_| !scope.is_envelope() || !body.instructions[at].op.can_throw());
            }
        }
    }
}

fn hook_of(choice: &Choice, at: InstructionId) -> Option<Hook> {
    let at = choice.site.unwrap_or(at);
    match &choice.step {
        Step::Call(routine) => Some(Hook::Call(at, routine.frame?)),
        Step::Operation(
            Operation::Send {
                outcome: Outcome::Done,
                ..
            },
            _,
        ) => Some(Hook::Sent(at)),
        Step::Operation(Operation::Receive(Outcome::Done), _) => Some(Hook::Received(at)),
        Step::Operation(Operation::Receive(_), _) => Some(Hook::Missed(at)),
        _ => None,
    }
}

/// Makes an instruction's own assignments a part of its operation, where that is safe.
fn absorb_last(scope: &Scope, own: &mut Stages) {
    if let Some((last, earlier @ [_, ..])) = own.stages.split_last_mut()
        && let [choice] = &last[..]
        && choice.is_silent()
        && absorb(scope, earlier, &choice.assignments)
    {
        own.stages.pop();
    }
}

/// Adds the assignments to each way in which the stages end, unless another thread could tell.
fn absorb(scope: &Scope, stages: &mut [Vec<Choice>], assignments: &[Assignment]) -> bool {
    let (end, is_exposed) = (stages.len(), scope.data.is_exposed(assignments));
    let mut last: Vec<_> = stages
        .iter_mut()
        .flatten()
        .filter(|it| it.to == end)
        .collect();
    let fits = |choice: &&mut Choice| match choice.step {
        Step::Call(_) => false,
        Step::Pass => !is_exposed || !scope.data.is_exposed(&choice.assignments),
        _ => !is_exposed,
    };
    let is_safe = last.iter().all(fits);
    for choice in last.iter_mut().filter(|_| is_safe) {
        append(&mut choice.assignments, assignments);
    }
    is_safe
}
