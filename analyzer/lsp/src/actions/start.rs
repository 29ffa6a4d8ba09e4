//! `run()` to `start()`.

use super::Fix;
use crate::text;
use threadchart_ir::{FunctionRef, InstructionId, Op, TypeRef};
use threadchart_pcfg::{Loops, Pcfg};
use threadchart_resolve::{Call, Flow, Home, Making, Source, Summary, Target, TypeId, Var};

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
        && !has_its_own_start(pcfg, class)
        && is_typed_as_thread(pcfg, function, at, class);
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

/// A thread in a variable of the type `Runnable` has no `start` for the compiler.
fn is_typed_as_thread(
    pcfg: &Pcfg,
    function: FunctionRef,
    at: InstructionId,
    class: TypeId,
) -> bool {
    let (body, types) = (
        &pcfg.workspace.function(function).body,
        &pcfg.declarations.types,
    );
    let Some((receiver, _)) = body.instructions[at].op.method() else {
        return false;
    };
    let lineage = |of: TypeId| types[of].ancestors.iter().copied().chain([of]);
    let is_thread = |of: TypeId| {
        lineage(of)
            .any(|it| matches!(types[it].home, Home::Library(id) if pcfg.library.is_thread(id)))
    };
    let written = &pcfg.workspace.files[function.file].ir.type_refs;
    match body.locals[receiver].declared.map(|it| &written[it]) {
        Some(TypeRef::Named { path, .. }) => {
            lineage(class).any(|it| path.last() == Some(&types[it].name) && is_thread(it))
        }
        _ => !(body.instructions.iter())
            .any(|it| matches!(it.op, Op::Cast { dest, .. } if dest == receiver)),
    }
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
