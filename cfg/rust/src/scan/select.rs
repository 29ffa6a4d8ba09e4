//! Rewrites the `select!` of crossbeam, tokio and futures as a `match`.

use super::builtin::{Builtin, without_bias};
use super::fragment;
use super::invocation::Invocation;
use super::rewrite::Rewriter;
use super::token::{Token, Trees};

struct SelectArm<'t, 'a> {
    /// All that comes before the arrow.
    head: &'t [Token<'a>],
    pattern: &'t [Token<'a>],
    operation: Operation<'t, 'a>,
    /// What is evaluated before any arm is chosen: a precondition or a timeout.
    condition: &'t [Token<'a>],
    body: &'t [Token<'a>],
}

enum Operation<'t, 'a> {
    /// `recv(channel)` or `send(channel, message)`.
    Channel {
        method: Token<'a>,
        channel: &'t [Token<'a>],
        message: &'t [Token<'a>],
    },
    Future(&'t [Token<'a>]),
    Default,
}

impl<'a> Rewriter<'_, 'a> {
    /// False, with nothing written, if the arguments are not arms.
    pub(super) fn select(&mut self, invocation: &Invocation<'_, 'a>) -> bool {
        let Some(arms) = arms(without_bias(invocation.arguments)) else {
            return false;
        };
        self.open_call(invocation, Builtin::Select);
        self.writer.insert("match () {", invocation.span.start);
        for arm in arms {
            let head = arm.head.span();
            // The parentheses give the pattern the span of the whole head.
            self.writer
                .insert(if arm.pattern.is_empty() { "(_" } else { "(" }, head.start);
            self.expressions(arm.pattern);
            self.writer.insert(") if [", head.end);
            self.operation(&arm.operation, head.end);
            self.writer.insert(",", head.end);
            self.expressions(arm.condition);
            self.writer.insert("] =>", head.end);
            self.expressions(arm.body);
            self.writer.insert(",", arm.body.span().end);
        }
        self.writer.insert("})", invocation.span.end);
        true
    }

    fn operation(&mut self, operation: &Operation<'_, 'a>, end: u32) {
        match *operation {
            Operation::Channel {
                method,
                channel,
                message,
            } => {
                self.writer.insert("(", method.offset);
                self.expressions(channel);
                self.writer.insert(").", channel.span().end);
                self.writer.token(&method);
                self.writer.insert("(", channel.span().end);
                self.expressions(message);
                self.writer.insert(")", end);
            }
            Operation::Future(future) => {
                self.writer.insert("(", future.span().start);
                self.expressions(future);
                self.writer.insert(").await", future.span().end);
            }
            Operation::Default => {
                self.writer.insert("()", end);
            }
        }
    }
}

fn arms<'t, 'a>(mut tokens: &'t [Token<'a>]) -> Option<Vec<SelectArm<'t, 'a>>> {
    let mut arms = Vec::new();
    while !tokens.is_empty() {
        let arrow = tokens.until(0, &["=>"]);
        let body = tokens.starting_at(arrow + 1);
        let end = body_end(body)?;
        arms.push(arm(&tokens[..arrow], &body[..end])?);
        tokens = body.starting_at(end + usize::from(body.text_at(end) == ","));
    }
    (!arms.is_empty()).then_some(arms)
}

/// No comma is needed after a block.
fn body_end(tokens: &[Token]) -> Option<usize> {
    let after_block = tokens.after(0);
    if tokens.text_at(0) == "{" && !matches!(tokens.text_at(after_block), "." | "?") {
        return Some(after_block);
    }
    fragment::expression(tokens, 0)
}

fn arm<'t, 'a>(head: &'t [Token<'a>], body: &'t [Token<'a>]) -> Option<SelectArm<'t, 'a>> {
    let equals = head.until(0, &["="]);
    let (pattern, operation, condition): (&[Token], _, &[Token]) = match head.text_at(0) {
        _ if equals < head.len() => {
            let end = fragment::expression(head, equals + 1)?;
            let future = Operation::Future(&head[equals + 1..end]);
            (&head[..equals], future, head.starting_at(end + 2))
        }
        "default" | "else" | "complete" => (&[], Operation::Default, head.inside(1)),
        "recv" | "send" => {
            let arguments = fragment::expressions(head.inside(1))?;
            let operation = Operation::Channel {
                method: head[0],
                channel: arguments.first()?,
                message: arguments.get(1).copied().unwrap_or(&[]),
            };
            (head.starting_at(head.after(1) + 1), operation, &[])
        }
        _ => return None,
    };
    Some(SelectArm {
        head,
        pattern,
        operation,
        condition,
        body,
    })
}
