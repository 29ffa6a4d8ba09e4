//! The text that gets a probe, where the compiler cannot say which operation runs.

use threadchart_ir::{Instruction, Op, Span};

const AWAIT: &str = "await";

/// The future whose polls are this operation.
pub fn future(text: &str, instruction: &Instruction, callee: Option<&str>) -> Option<Span> {
    let Instruction { span, at, .. } = *instruction;
    match (&instruction.op, callee) {
        (Op::Await { .. }, _) if Span::new(at, span.end).text(text) == AWAIT => {
            let operand = Span::new(span.start, at).text(text).trim_end();
            let length = operand.strip_suffix('.')?.trim_end().len();
            Some(Span::new(span.start, span.start + length as u32))
        }
        // The `select!` of futures needs a trait that a probe would hide.
        (Op::Await { .. }, _) if !text.contains("fuse") && !text.contains("Fuse") => {
            let is_plain = |it: char| it.is_alphanumeric() || "_&. ".contains(it);
            let is_plain = span.text(text).replace("()", "").chars().all(is_plain);
            let follows = text.get(span.end as usize..)?.trim_start();
            let is_whole = follows.starts_with(['=', ',', ')', '}']);
            let is_argument = is_argument_of(&["select!", "join!"], text, span.start);
            (is_plain && is_whole && is_argument).then_some(span)
        }
        (Op::Call { .. }, Some(name @ "block_on")) => {
            let rest = Span::new(at, span.end).text(text).strip_prefix(name)?;
            let argument = rest.strip_prefix('(')?.strip_suffix(')')?;
            let argument = argument.trim_end().trim_end_matches(',');
            let start = at + name.len() as u32 + 1;
            Some(Span::new(start, start + argument.len() as u32))
        }
        // Such as `timeout(limit, receiver).await`.
        (Op::Call { .. }, Some(name)) => {
            let follows = text.get(span.end as usize..)?.trim_start();
            let is_awaited = follows.strip_prefix('.')?.starts_with(AWAIT);
            (is_awaited && text.get(at as usize..)?.starts_with(name)).then_some(span)
        }
        _ => None,
    }
}

/// Whether the operation at this offset is an arm of crossbeam's `select!`.
pub fn is_arm(text: &str, at: u32) -> bool {
    let is_method = Span::new(0, at).text(text).trim_end().ends_with('.');
    !is_method && is_argument_of(&["select!", "select_biased!"], text, at)
}

/// The channel of `recv(channel)` or `send(channel, message)`.
pub fn channel_of_arm(text: &str, at: u32) -> Option<Span> {
    let rest = text.get(at as usize..)?;
    let arguments = rest.strip_prefix("recv(").or(rest.strip_prefix("send("))?;
    let mut depth = 0;
    let length = arguments.find(|it| {
        depth += nesting(it);
        depth < 0 || depth == 0 && it == ','
    })?;
    let start = at + (rest.len() - arguments.len()) as u32;
    // A bracket or a comma may mean something else after one of these.
    let is_plain = !arguments[..length].contains(['<', '|', '"', '\'', '/']);
    is_plain.then_some(Span::new(start, start + length as u32))
}

/// Whether the innermost brackets around the offset belong to one of these macros.
fn is_argument_of(macros: &[&str], text: &str, offset: u32) -> bool {
    let (before, mut depth) = (Span::new(0, offset).text(text), 0);
    let opening = before.rfind(|it| {
        depth += nesting(it);
        depth > 0
    });
    let head = opening.map_or("", |at| before[..at].trim_end());
    macros.iter().any(|name| head.ends_with(name))
}

fn nesting(character: char) -> i32 {
    i32::from("([{".contains(character)) - i32::from(")]}".contains(character))
}
