//! `if` to `while` around a wait.
//!
//! A loop runs its test and its body again, so both must bear that: the test changes nothing and can
//! come out otherwise, and the body only waits.

use super::Fix;
use crate::graph;
use crate::text::span_in;
use threadchart_ir::{
    Block, Body, Callee, FunctionRef, InstructionId, Language, Location, Op, Span, Terminator,
};
use threadchart_pcfg::{Pcfg, Usage, tokens};
use threadchart_resolve::{Flow, Member, Source, Summary, Target, Ty, Var};

/// Methods that only look, by their whole name and by its first word.
const QUERIES: [&str; 9] = [
    "size", "len", "length", "load", "peek", "equals", "empty", "front", "first",
];
const QUERY_VERBS: [&str; 5] = ["is", "has", "get", "contains", "can"];

/// `test` is in the condition of the `if`.
pub fn fix(pcfg: &Pcfg, function: FunctionRef, wait: InstructionId, test: Location) -> Option<Fix> {
    let (file, own) = (
        &pcfg.workspace.files[function.file],
        pcfg.workspace.function(function),
    );
    let code: Vec<_> = tokens(own.span.text(&file.text))
        .map(|it| it.text)
        .collect();
    let offset = |index: usize| span_in(&file.text, code[index]).start;
    let decision = own
        .body
        .blocks
        .iter()
        .find_map(|block| match block.terminator {
            Terminator::Branch { decision, .. } if block.terminator_span.start == test.offset => {
                Some(decision)
            }
            _ => None,
        })?;
    let [first, end] = [decision.start, decision.end]
        .map(|at| code.partition_point(|it| span_in(&file.text, it).start < at));
    let keyword = code[..first]
        .iter()
        .rposition(|it| *it != "(")
        .filter(|&it| code[it] == "if")?;
    let condition = &code[first..end];
    let body_start = end + (first - keyword - 1);
    let (body, length) = statement(code.get(body_start..)?)?;
    let waits_inside = (offset(body_start)..offset(body_start + length - 1))
        .contains(&own.body.instructions[wait].at);
    let is_alone = matches!(code[..keyword].last(), Some(&(";" | "{" | "}" | ":")))
        && code.get(body_start + length) != Some(&"else");
    let can_end = match file.language {
        Language::Java => {
            is_java_wait(body)
                && can_change(&own.body, decision, condition, |part| {
                    reads_shared_state(pcfg, function, part)
                })
        }
        Language::Rust => rust_guard(body).is_some_and(|guard| {
            can_change(&own.body, decision, condition, |part| {
                tokens(part.text(&file.text)).any(|it| it.text == guard)
            })
        }),
    };
    let is_safe = waits_inside
        && is_alone
        && can_end
        && !condition.contains(&"let")
        && only_looks(&own.body, decision);
    is_safe.then(|| Fix {
        title: "Wait in a while loop".to_owned(),
        span: span_in(&file.text, code[keyword]),
        text: "while".to_owned(),
    })
}

/// What is inside the block or the plain statement that starts `code`, and its length in all.
fn statement<'a, 't>(code: &'a [&'t str]) -> Option<(&'a [&'t str], usize)> {
    if *code.first()? == "{" {
        let end = closing(code)?;
        return Some((&code[1..end], end + 1));
    }
    let end = code
        .iter()
        .position(|it| matches!(*it, ";" | "{"))
        .filter(|&it| code[it] == ";")?;
    Some((&code[..=end], end + 1))
}

/// The partner of the bracket that starts `code`.
fn closing(code: &[&str]) -> Option<usize> {
    let mut depth = 0;
    code.iter().position(|token| {
        depth += i32::from(matches!(*token, "(" | "{")) - i32::from(matches!(*token, ")" | "}"));
        depth == 0
    })
}

/// `a.b.wait();`, alone or in a `try` whose handlers all leave. One that goes on would either lose
/// an interrupt or spin on it.
fn is_java_wait(body: &[&str]) -> bool {
    let ["try", rest @ ..] = body else {
        return matches!(body, [receiver @ .., "(", ")", ";"] if is_path(receiver));
    };
    let Some((tried, length)) = statement(rest) else {
        return false;
    };
    let mut rest = &rest[length..];
    while let ["catch", clause @ ..] = rest
        && let Some(parameter) = closing(clause)
        && let Some((handler, length)) = statement(&clause[parameter + 1..])
        && !handler
            .iter()
            .any(|it| matches!(*it, "{" | "break" | "continue"))
        && let Some(["throw" | "return", ..]) = handler.split_inclusive(|it| *it == ";").next_back()
    {
        rest = &clause[parameter + 1 + length..];
    }
    rest.is_empty() && is_java_wait(tried)
}

/// The guard of `guard = signal.wait(guard).unwrap();` or `signal.wait(&mut guard);`. Any other form
/// would move it in the first round.
fn rust_guard<'t>(body: &[&'t str]) -> Option<&'t str> {
    let body = body.strip_suffix(&[";"]).unwrap_or(body);
    let (call, sequel) = body.split_at(body.iter().position(|it| *it == ")").unwrap_or(0));
    let guard = match call {
        [guard, "=", signal @ .., "(", given] if guard == given && is_path(signal) => guard,
        [signal @ .., "(", "&", "mut", guard] if is_path(signal) => guard,
        _ => return None,
    };
    let only_unwraps = matches!(
        sequel,
        [")"] | [")", "?"] | [")", ".", "unwrap" | "expect" | "unwrap_or_else", ..]
    );
    (only_unwraps && !sequel.contains(&";")).then_some(guard)
}

fn is_path(code: &[&str]) -> bool {
    let is_name = |token: &str| token.starts_with(|it: char| it.is_alphanumeric() || it == '_');
    code.iter().enumerate().all(|(index, it)| {
        if index % 2 == 0 {
            is_name(it)
        } else {
            *it == "."
        }
    })
}

fn only_looks(body: &Body, decision: Span) -> bool {
    let inside = body
        .instructions
        .iter()
        .filter(|it| decision.contains(it.span));
    inside.map(|it| &it.op).all(|op| match op {
        Op::Call {
            callee: Callee::Method { name, .. },
            ..
        } => is_query(name),
        Op::Call {
            callee: Callee::Named(path),
            ..
        } => is_query(&path.name),
        Op::Call { .. }
        | Op::New { .. }
        | Op::Write { .. }
        | Op::Opaque { .. }
        | Op::Await { .. } => false,
        _ => op.dest().is_none_or(|it| body.locals[it].name.is_none()),
    })
}

fn is_query(name: &str) -> bool {
    let verb = name
        .split(|it: char| it == '_' || it.is_uppercase())
        .next()
        .unwrap_or_default();
    QUERIES.contains(&name)
        || QUERY_VERBS.contains(&verb)
            && !name.to_lowercase().replace('_', "").starts_with("getand")
}

/// Whether another thread can make the test false. With an `||`, each part must be able to change.
fn can_change(
    body: &Body,
    decision: Span,
    condition: &[&str],
    part_can_change: impl Fn(Span) -> bool,
) -> bool {
    let is_part = |it: &&Block| matches!(it.terminator, Terminator::Branch { decision: own, .. } if own == decision);
    let mut parts = body
        .blocks
        .iter()
        .filter(is_part)
        .map(|it| it.terminator_span);
    match condition.contains(&"|") || condition.windows(2).any(|it| it == ["!", "("]) {
        true => parts.all(part_can_change),
        false => parts.any(part_can_change),
    }
}

/// It looks into an object that others can get, or reads a field that is written after its owner is made.
fn reads_shared_state(pcfg: &Pcfg, function: FunctionRef, part: Span) -> bool {
    let instructions = &pcfg.workspace.function(function).body.instructions;
    let Some(&frame) = pcfg.frames_of(function).first() else {
        return false;
    };
    let summary = pcfg.summary(frame);
    let is_written = |field| {
        graph::accesses_of(pcfg, field)
            .iter()
            .any(|it| it.usage == Usage::Write)
    };
    let can_differ = |flow: &Flow| match *flow {
        Flow::Call(ref call) => match call.receiver {
            Some(receiver) => is_live(summary, receiver),
            None => matches!(call.target, Target::Function(_)) && call.arguments.is_empty(),
        },
        Flow::Load {
            base,
            member: Member::Named(_),
            ..
        } => is_live(summary, base),
        _ => graph::field_of(flow).is_some_and(|it| is_written(it.0)),
    };
    let mut statements = summary.statements.iter();
    statements.any(|it| part.contains(instructions[it.at].span) && can_differ(&it.flow))
}

/// It is the object itself, and neither a copy that this function took nor a value such as a string.
fn is_live(summary: &Summary, var: Var) -> bool {
    let variable = &summary.variables[var];
    !matches!(variable.declared.ty, Ty::Plain(_))
        && matches!(
            variable.source,
            Source::Parameter(_) | Source::Captured | Source::Member(..) | Source::Static(_)
        )
}
