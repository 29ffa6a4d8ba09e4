//! The operators on critical sections.

use super::types::Variable;
use super::{class_body, effect, is_in_sequence, modifier, removal};
use crate::edit::one_line;
use crate::finder::{ALTERNATIVES, Change, Finder, quoted};
use crate::operations::Role;
use crate::syntax::Node;
use crate::{Edit, Operator};
use threadchart_ir::{Language, Span};

/// A `synchronized` statement, or the statements from a `lock()` to its last `unlock()`.
struct Section<'a> {
    first: Node<'a>,
    last: Node<'a>,
    /// The lock, each time that it is written.
    locks: Vec<Node<'a>>,
    /// The statements that run under it, if they are a plain sequence.
    guarded: Vec<Node<'a>>,
}

/// A lock that some section of a class takes, and that is no local.
#[derive(PartialEq)]
pub struct ClassLock {
    text: String,
    is_monitor: bool,
    /// The section is in static code.
    is_static: bool,
}

pub fn mutate(finder: &mut Finder) {
    let sections: Vec<_> = finder
        .nodes
        .iter()
        .filter_map(|it| Section::at(finder, *it))
        .collect();
    for (index, section) in sections.iter().enumerate() {
        section.drop(finder);
        section.narrow(finder);
        section.take_other(finder);
        let next = sections.get(index + 1);
        if let Some(inner) = next.filter(|it| it.first.start() < section.last.end()) {
            section.swap(finder, inner);
        }
    }
    synchronized_method(finder);
}

impl<'a> Section<'a> {
    fn at(finder: &Finder<'a>, first: Node<'a>) -> Option<Self> {
        if first.kind() == "synchronized_statement" {
            return opens(finder, first.parts().next()?).then_some(Self {
                first,
                last: first,
                locks: vec![first.children().next()?.bare()],
                guarded: first.child("body")?.children().collect(),
            });
        }
        let lock = operand(finder, first, Role::Acquires).filter(|_| is_in_sequence(first))?;
        let is_same = |it: &Node| it.spelling() == lock.spelling();
        let later = first
            .parent()
            .subtree()
            .filter(|it| it.start() >= first.end());
        let until_next = later
            .take_while(|it| !operand(finder, *it, Role::Acquires).is_some_and(|it| is_same(&it)));
        let unlocks: Vec<_> = until_next
            .filter_map(|it| operand(finder, it, Role::Releases).filter(is_same))
            .collect();
        let last = unlocks
            .last()?
            .ancestors()
            .find(|it| it.parent() == first.parent())?;
        let between = first
            .parent()
            .children()
            .filter(|it| it.start() >= first.end() && it.end() <= last.start());
        let mut guarded: Vec<_> = between.collect();
        match last.kind() {
            "try_statement" if guarded.is_empty() => guarded.extend(last.child("body")?.children()),
            "expression_statement" if unlocks.len() == 1 => {}
            _ => guarded.clear(),
        }
        let locks = [vec![lock], unlocks].concat();
        Some(Self {
            first,
            last,
            locks,
            guarded,
        })
    }

    fn is_monitor(&self) -> bool {
        self.first == self.last
    }

    fn whole(&self) -> Node<'a> {
        if self.is_monitor() {
            self.first
        } else {
            self.first.parent()
        }
    }

    fn drop(&self, finder: &mut Finder<'a>) -> Option<()> {
        let edits = match self.first.child("body") {
            Some(body) => vec![Edit::new(Span::new(self.first.start(), body.start()), "")],
            None => self
                .locks
                .iter()
                .flat_map(|it| removal(it.parent().parent()))
                .collect(),
        };
        let words = format!("do not lock {}", quoted(self.locks[0]));
        finder.add(
            Change::new(Operator::DropSection, self.first, words, edits),
            self.whole(),
        );
        Some(())
    }

    /// Moves the first statement before the section, or the last one after it.
    fn narrow(&self, finder: &mut Finder<'a>) -> Option<()> {
        let (&[first, .., last], true) = (&self.guarded[..], is_in_sequence(self.first)) else {
            return None;
        };
        for (moved, side) in [(first, "before"), (last, "after")] {
            let Some(text) = one_line(moved).filter(|_| can_move(finder, moved, &self.guarded))
            else {
                continue;
            };
            let inserted = match moved == first {
                true => Edit::statement_before(self.first, &text),
                false => Edit::statement_after(self.last, &text),
            };
            let words = format!(
                "move {} {side} the section of {}",
                quoted(moved),
                quoted(self.locks[0])
            );
            let change = Change::new(
                Operator::NarrowSection,
                moved,
                words,
                vec![inserted, Edit::delete(moved)],
            );
            finder.add(change, self.first.parent());
        }
        Some(())
    }

    fn swap(&self, finder: &mut Finder<'a>, inner: &Self) -> Option<()> {
        let (one, other) = (self.locks[0], inner.locks[0]);
        let is_made_inside = |it: Node| {
            Variable::named(it.text(), it)
                .is_some_and(|it| !it.is_field() && it.0.start() > one.start())
        };
        if self.is_monitor() != inner.is_monitor()
            || one.spelling() == other.spelling()
            || other.subtree().any(is_made_inside)
        {
            return None;
        }
        let edits = [
            self.renamed(&one_line(other)?),
            inner.renamed(&one_line(one)?),
        ]
        .concat();
        let whole = self
            .whole()
            .and_ancestors()
            .find(|it| edits.iter().all(|edit| it.span().contains(edit.span)))?;
        let words = format!("lock {} before {}", quoted(other), quoted(one));
        finder.add(Change::new(Operator::SwapLocks, one, words, edits), whole);
        Some(())
    }

    /// Tries the locks of the same sort that other sections of the class take.
    fn take_other(&self, finder: &mut Finder<'a>) -> Option<()> {
        let (own, class) = (self.locks[0], class_body(self.first)?);
        let shared = finder.class_locks;
        let mut known = shared.borrow_mut();
        let locks = known
            .entry(class.start())
            .or_insert_with(|| locks_of(finder, class));
        let is_usable = |it: &&ClassLock| {
            it.is_monitor == self.is_monitor() && (it.is_static || !finder.member.is_static())
        };
        let mut others = Vec::new();
        for lock in locks.iter().filter(is_usable) {
            others.extend((!others.contains(&lock.text)).then(|| lock.text.clone()));
        }
        let plain = |text: &str| {
            text.trim_start_matches("this.")
                .replace("readLock", "writeLock")
        };
        // To take the write lock in the place of its read lock is only slower.
        let is_other = |it: &String| {
            plain(it) != plain(own.text())
                || it.contains("readLock") && own.text().contains("writeLock")
        };
        for other in others.into_iter().filter(is_other).take(ALTERNATIVES) {
            let words = format!("lock `{other}` in the place of {}", quoted(own));
            finder.add(
                Change::new(Operator::OtherLock, own, words, self.renamed(&other)),
                self.whole(),
            );
        }
        Some(())
    }

    fn renamed(&self, lock: &str) -> Vec<Edit> {
        self.locks
            .iter()
            .map(|it| Edit::replace(*it, lock))
            .collect()
    }
}

/// Each once, in order.
fn locks_of<'a>(finder: &Finder<'a>, class: Node<'a>) -> Vec<ClassLock> {
    let mut locks = Vec::new();
    for node in class.subtree().filter(|it| class_body(*it) == Some(class)) {
        let member = finder.source.member_at(node);
        let is_static = member.is_some_and(|it| it.is_static());
        let is_modifier = node.kind() == "synchronized" && node.parent().kind() == "modifiers";
        let (text, is_monitor) = match Section::at(finder, node) {
            Some(section) if !section.locks[0].subtree().any(is_local) => {
                (one_line(section.locks[0]), section.is_monitor())
            }
            None if is_modifier && !is_static => (Some("this".to_owned()), true),
            _ => continue,
        };
        let lock = text.map(|text| ClassLock {
            text,
            is_monitor,
            is_static,
        });
        locks.extend(lock.filter(|it| !locks.contains(it)));
    }
    locks
}

/// No switch can take a modifier away.
fn synchronized_method(finder: &mut Finder) -> Option<()> {
    let member = finder.member;
    let keyword = modifier(member.node, "synchronized")
        .filter(|it| opens(finder, *it) && opens(finder, member.name))?;
    let statements: Vec<_> = member.body()?.children().collect();
    let words = format!("delete the `synchronized` of `{}`", member.name());
    finder.add_in(
        Change::new(
            Operator::DropSection,
            keyword,
            words,
            vec![Edit::delete(keyword)],
        ),
        None,
    );
    let [first, second, ..] = statements[..] else {
        return None;
    };
    let (last, last_but_one) = (*statements.last()?, statements[statements.len() - 2]);
    let monitor = if member.is_static() {
        format!("{}.class", member.owner)
    } else {
        "this".to_owned()
    };
    for (left_out, from, to) in [(first, second, last), (last, first, last_but_one)] {
        if can_move(finder, left_out, &statements) {
            let edits = vec![
                Edit::delete(keyword),
                Edit::statement_before(from, &format!("synchronized ({monitor}) {{")),
                Edit::statement_after(to, "}"),
            ];
            let words = format!(
                "leave {} out of the section of `{monitor}`",
                quoted(left_out)
            );
            finder.add_in(
                Change::new(Operator::NarrowSection, left_out, words, edits),
                None,
            );
        }
    }
    Some(())
}

/// False for a monitor that its thread is sure to hold already.
fn opens(finder: &Finder, keyword: Node) -> bool {
    finder.operations.has(keyword, Role::Acquires)
        || !finder.operations.has(keyword, Role::Reenters)
}

/// The receiver of a statement that is one call with this role.
fn operand<'a>(finder: &Finder, statement: Node<'a>, role: Role) -> Option<Node<'a>> {
    let call = effect(statement).filter(|it| it.kind() == "method_invocation")?;
    call.child("object").filter(|_| {
        call.child("name")
            .is_some_and(|it| finder.operations.has(it, role))
    })
}

/// Whether the statement can leave its section, and could then behave otherwise.
fn can_move(finder: &Finder, statement: Node, section: &[Node]) -> bool {
    let is_of_section = |it: Node| {
        let declared = Variable::named(it.text(), it).filter(|_| it.kind() == "identifier");
        declared.is_some_and(|it| it.0.parent() != statement && section.contains(&it.0.parent()))
    };
    let may_be_shared = |it: Node| {
        it.is(&["identifier", "field_access"]) && it.field() != "name" && !is_local(it)
            || it.kind() == "method_invocation"
    };
    let needs_lock = [Role::WaitsOnCondition, Role::Signals, Role::Releases];
    statement.subtree().any(may_be_shared)
        && !statement
            .subtree()
            .any(|it| is_of_section(it) || finder.project.is_check(it, Language::Java))
        && !finder.operations.any_in(statement, &needs_lock)
}

fn is_local(node: Node) -> bool {
    node.kind() == "identifier"
        && !matches!(node.field(), "name" | "field")
        && Variable::named(node.text(), node).is_some_and(|it| !it.is_field())
}
