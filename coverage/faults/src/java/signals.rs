//! The operators on waits, signals, sends and joins.

use super::{effect, removal};
use crate::finder::{Change, Finder, quoted};
use crate::syntax::Node;
use crate::{Edit, Operator};

pub fn mutate(finder: &mut Finder) {
    for call in finder.nodes.clone() {
        let Some(name) = call
            .child("name")
            .filter(|_| call.kind() == "method_invocation")
        else {
            continue;
        };
        finder.wake_one(name, call);
        finder.wait_once(name);
        match finder.operations.dropping(name) {
            Some(operator) if effect(call.parent()) == Some(call) => {
                let statement = call.parent();
                finder.add(
                    Change::deleting(operator, statement, removal(statement)),
                    statement,
                );
            }
            Some(Operator::DropSend) => offer(finder, call),
            _ => {}
        }
    }
}

/// A send whose result is tested seems to have succeeded.
fn offer<'a>(finder: &mut Finder<'a>, call: Node<'a>) {
    let place = call.parenthesized();
    if place.field() == "condition"
        || place
            .parent()
            .is(&["unary_expression", "binary_expression"])
    {
        let words = format!("skip {}, as if it had succeeded", quoted(call));
        finder.add(
            Change::new(
                Operator::DropSend,
                call,
                words,
                Edit::around(call, "(true || ", ")"),
            ),
            call,
        );
    }
}
