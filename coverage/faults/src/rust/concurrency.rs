//! The concurrency operators. Data in a lock cannot be reached without it, so most sections can be
//! split or ended early, but not dropped.

use super::items::alike;
use super::{CLOSURES, attributes, method, removal, statements, unwrapped};
use crate::edit::one_line;
use crate::finder::{ALTERNATIVES, Change, Finder, quoted};
use crate::operations::Role;
use crate::syntax::Node;
use crate::{Edit, Operator};

/// A `let` that keeps a lock's guard.
struct Guard<'a> {
    declaration: Node<'a>,
    name: &'a str,
    /// The statements after it in its block, up to one that drops it.
    rest: Vec<Node<'a>>,
    dropped_by: Option<Node<'a>>,
}

pub fn mutate(finder: &mut Finder) {
    let mut guards = Vec::new();
    for call in finder.nodes.clone() {
        let named = method(call).map(|it| it.1).or_else(|| match call.kind() {
            "await_expression" => call.part("await"),
            "call_expression" => call
                .child("function")
                .map(|it| it.child("name").unwrap_or(it)),
            _ => None,
        });
        let Some(name) = named else { continue };
        guards.extend(Guard::made_by(finder, call, name));
        finder.wake_one(name, call);
        finder.wait_once(name);
        other_lock(finder, call);
        if let Some(operator) = finder.operations.dropping(name) {
            drop_operation(finder, operator, unwrapped(call));
        }
    }
    guards.dedup_by(|one, other| one.declaration == other.declaration);
    for (index, guard) in guards.iter().enumerate() {
        guard.drop(finder);
        guard.end_early(finder);
        guard.split(finder);
        if let Some(inner) = guards[index + 1..]
            .iter()
            .find(|it| guard.rest.contains(&it.declaration))
        {
            guard.swap(finder, inner);
        }
    }
}

impl<'a> Guard<'a> {
    fn made_by(finder: &Finder<'a>, call: Node<'a>, name: Node<'a>) -> Option<Self> {
        let declaration = unwrapped(call).parent();
        let opens = [Role::Opens, Role::Acquires]
            .iter()
            .any(|it| finder.operations.has(name, *it));
        let pattern = declaration
            .child("pattern")
            .filter(|it| it.kind() == "identifier")?;
        if !opens
            || declaration.kind() != "let_declaration"
            || attributes(declaration).next().is_some()
        {
            return None;
        }
        let later = statements(declaration.parent()).filter(|it| it.start() >= declaration.end());
        let mut rest: Vec<_> = later.collect();
        let ending = format!("drop({});", pattern.text());
        let end = rest
            .iter()
            .position(|it| it.spelling().rsplit("::").next() == Some(&ending));
        let dropped_by = end.map(|it| rest[it]);
        rest.truncate(end.unwrap_or(rest.len()));
        Some(Self {
            declaration,
            name: pattern.text(),
            rest,
            dropped_by,
        })
    }

    fn is_used_in(&self, statement: Node) -> bool {
        // A format string can name it too.
        statement.mentions(self.name).next().is_some()
            || statement.text().contains(&format!("{{{}", self.name))
    }

    fn is_moved_in(&self, statement: Node) -> bool {
        let is_given = |it: Node| {
            it.parent().is(&[
                "arguments",
                "block",
                "return_expression",
                "field_initializer",
                "shorthand_field_initializer",
                "tuple_expression",
            ])
        };
        let gets_it_back = |it: Node| {
            it.enclosing(&["assignment_expression"])
                .is_some_and(|it| it.text_of("left") == self.name)
        };
        statement
            .mentions(self.name)
            .any(|it| is_given(it) && !gets_it_back(it))
    }

    fn add(
        &self,
        finder: &mut Finder<'a>,
        operator: Operator,
        at: Node<'a>,
        words: String,
        edits: Vec<Edit>,
    ) {
        finder.add(
            Change::new(operator, at, words, edits),
            self.declaration.parent(),
        );
    }

    fn drop(&self, finder: &mut Finder<'a>) {
        if !self.rest.iter().any(|it| self.is_used_in(*it)) {
            let edits = [self.declaration]
                .into_iter()
                .chain(self.dropped_by)
                .map(Edit::delete);
            let words = format!("do not take the guard `{}`", self.name);
            self.add(
                finder,
                Operator::DropSection,
                self.declaration,
                words,
                edits.collect(),
            );
        }
    }

    /// Drops the guard after its last use or, if it has none, before its last statement.
    fn end_early(&self, finder: &mut Finder<'a>) -> Option<()> {
        let last_use = self.rest.iter().rposition(|it| self.is_used_in(*it));
        let kept = last_use.map_or(self.rest.len().checked_sub(1)?, |it| it + 1);
        let (&next, outside) = (
            self.rest.get(kept).filter(|_| kept > 0)?,
            &self.rest[kept..],
        );
        // To notify after the unlock is as good as before it.
        let acts = |it: &Node| {
            let is_call = |it: Node| {
                it.kind() == "call_expression" && !it.text().starts_with(char::is_uppercase)
            };
            (it.subtree().any(is_call)
                || it.holds(&["assignment_expression", "compound_assignment_expr"]))
                && !finder.operations.any_in(*it, &[Role::Signals])
        };
        if !outside.iter().any(acts) || self.rest.iter().any(|it| self.is_moved_in(*it)) {
            return None;
        }
        let first = attributes(next).last().unwrap_or(next);
        let mut edits = vec![Edit::statement_before(
            first,
            &format!("drop({});", self.name),
        )];
        edits.extend(self.dropped_by.map(Edit::delete));
        let words = format!("drop `{}` before {}", self.name, quoted(next));
        self.add(finder, Operator::NarrowSection, next, words, edits);
        Some(())
    }

    /// Unlocks and locks again between two uses.
    fn split(&self, finder: &mut Finder<'a>) -> Option<()> {
        let again = format!("drop({}); {}", self.name, one_line(self.declaration)?);
        let mut uses: Vec<_> = self
            .rest
            .iter()
            .filter(|it| self.is_used_in(**it))
            .collect();
        uses.truncate(
            uses.iter()
                .position(|it| self.is_moved_in(**it))
                .map_or(uses.len(), |it| it + 1),
        );
        for &next in uses.into_iter().skip(1).take(ALTERNATIVES) {
            let edit = Edit::statement_before(attributes(next).last().unwrap_or(next), &again);
            let words = format!(
                "unlock `{}` and lock it again before {}",
                self.name,
                quoted(next)
            );
            self.add(finder, Operator::NarrowSection, next, words, vec![edit]);
        }
        Some(())
    }

    fn swap(&self, finder: &mut Finder<'a>, inner: &Self) -> Option<()> {
        let between = self.rest.iter().take_while(|it| **it != inner.declaration);
        let patterns = between
            .chain([&self.declaration])
            .filter_map(|it| it.child("pattern"));
        let mut names = patterns
            .flat_map(Node::subtree)
            .filter(|it| it.kind() == "identifier");
        if names.any(|it| inner.declaration.mentions(it.text()).next().is_some()) {
            return None;
        }
        let moved = Edit::statement_before(self.declaration, &one_line(inner.declaration)?);
        let words = format!("take `{}` before `{}`", inner.name, self.name);
        self.add(
            finder,
            Operator::SwapLocks,
            self.declaration,
            words,
            vec![moved, Edit::delete(inner.declaration)],
        );
        Some(())
    }
}

fn other_lock<'a>(finder: &mut Finder<'a>, call: Node<'a>) -> Option<()> {
    let (lock, _) = method(call).filter(|it| finder.operations.has(it.1, Role::Acquires))?;
    for other in alike(finder, lock) {
        let name = lock.child("field").unwrap_or(lock);
        let words = format!("lock `{other}` in the place of {}", quoted(name));
        finder.add(
            Change::new(
                Operator::OtherLock,
                name,
                words,
                vec![Edit::replace(name, other)],
            ),
            call,
        );
    }
    Some(())
}

fn drop_operation<'a>(finder: &mut Finder<'a>, operator: Operator, whole: Node<'a>) -> Option<()> {
    let parent = whole.parent();
    let is_ignored = parent.kind() == "let_declaration" && parent.text_of("pattern") == "_";
    if is_ignored || parent.kind() == "expression_statement" {
        finder.add(Change::deleting(operator, parent, removal(parent)), parent);
        return Some(());
    }
    let is_unit = |it: (Node, Node)| match operator {
        Operator::DropSend => matches!(it.1.text(), "unwrap" | "expect"),
        _ => it.1.text().starts_with("notify_"),
    };
    let (changed, before, after) = match method(parent.parent()).map(|it| it.1.text()) {
        Some("is_ok") => (parent.parent(), "(true || ", ")"),
        Some("is_err") => (parent.parent(), "(false && ", ")"),
        _ if method(whole).is_some_and(is_unit)
            && (parent.is(&["block", "match_arm"]) || parent.is(CLOSURES)) =>
        {
            (whole, "if false { ", " }")
        }
        _ => return None,
    };
    let words = format!("skip {}, as if it had succeeded", quoted(whole));
    finder.add(
        Change::new(operator, whole, words, Edit::around(changed, before, after)),
        changed,
    );
    Some(())
}
