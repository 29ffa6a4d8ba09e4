//! `run()` to `start()`.

use super::Fix;
use crate::text;
use threadchart_ir::{FunctionRef, InstructionId};
use threadchart_pcfg::{Loops, Pcfg};
use threadchart_resolve::{Call, Flow, Making, Source, Summary, Target, TypeId, Var};

/// A thread can be started only once. So this function must have made it, for this call alone.
pub fn fix(pcfg: &Pcfg, function: FunctionRef, at: InstructionId) -> Option<Fix> {
    let (text, body) = (
        &pcfg.workspace.files[function.file].text,
        &pcfg.workspace.function(function).body,
    );
    let name = text::word(text, body.instructions[at].at);
    let key = pcfg
        .declarations
        .functions
        .position(|it| it.at == function)?;
    let summary = &pcfg.declarations.summaries[key];
    let thread = calls(summary).find(|it| it.0 == at)?.1.receiver?;
    let (made, class) = making(summary, thread)?;
    let loops = Loops::of(body);
    let mut others = calls(summary).filter(|it| it.0 != at && it.1.receiver == Some(thread));
    let is_safe = name.text(text) == "run"
        && loops.around(made) == loops.around(at)
        && !others.any(|it| runs_or_starts(it.1))
        && !is_handed_on(summary, thread)
        && !has_its_own_start(pcfg, class);
    is_safe.then(|| Fix {
        title: "Call start() in place of run()".to_owned(),
        span: name,
        text: "start".to_owned(),
    })
}

fn calls(summary: &Summary) -> impl Iterator<Item = (InstructionId, &Call)> {
    summary.statements.iter().filter_map(|it| match &it.flow {
        Flow::Call(call) => Some((it.at, &**call)),
        _ => None,
    })
}

/// The `new` that is the variable's only value.
fn making(summary: &Summary, thread: Var) -> Option<(InstructionId, TypeId)> {
    if summary.variables[thread].source == Source::Several {
        return None;
    }
    summary.statements.iter().find_map(|it| match it.flow {
        Flow::Make {
            dest,
            what: Making::Instance(class),
        } if dest == thread => Some((it.at, class)),
        _ => None,
    })
}

fn runs_or_starts(call: &Call) -> bool {
    matches!(call.target, Target::Dispatch(selector) if selector.name == "run" || selector.name == "start")
}

fn is_handed_on(summary: &Summary, thread: Var) -> bool {
    let is_given = |flow: &Flow| match flow {
        Flow::Copy { source, .. } => *source == thread,
        Flow::Store { value, .. } | Flow::StoreStatic { value, .. } => *value == Some(thread),
        Flow::Call(call) => call.arguments.iter().any(|it| it.var == Some(thread)),
        _ => false,
    };
    summary.statements.iter().any(|it| is_given(&it.flow))
}

/// The class overrides `start`, or calls it.
fn has_its_own_start(pcfg: &Pcfg, class: TypeId) -> bool {
    let declarations = &pcfg.declarations;
    let lineage = declarations.types[class].ancestors.iter().chain([&class]);
    lineage.flat_map(|&it| &declarations.types[it].members).any(|&member| {
        declarations.functions[member].name == "start"
            || calls(&declarations.summaries[member])
                .any(|it| matches!(it.1.target, Target::Dispatch(selector) if selector.name == "start"))
    })
}
