//! What the PCFG says that the calls of one file do, and the operators that need no more than that.

use crate::Operator;
use crate::finder::{Change, Finder, quoted};
use crate::source::Source;
use crate::syntax::Node;
use rustc_hash::FxHashMap;
use threadchart_pcfg::{Action, EventKind, ObjectKind, Waits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Waits for a lock for as long as it takes.
    Acquires,
    /// Takes a lock that its thread is sure to hold.
    Reenters,
    /// Opens a section, perhaps through a function that returns holding the lock.
    Opens,
    Releases,
    Sends,
    Signals,
    WaitsOnCondition,
    Starts,
    Joins,
}

/// By the offset of the operation's name.
pub struct Operations(FxHashMap<u32, Vec<Role>>);

impl Operations {
    pub fn new(source: &Source) -> Self {
        let (pcfg, mut all) = (source.pcfg, FxHashMap::<_, Vec<_>>::default());
        for function in pcfg.functions_in(source.id) {
            let instructions = &pcfg.workspace.function(function).body.instructions;
            for frame in pcfg.frames_of(function).iter().map(|it| &pcfg.frames[*it]) {
                let holds = frame.sections.iter().flat_map(|it| &it.holds);
                let opened = holds.map(|it| (it.opened, Role::Opens));
                let events = frame.events.iter().flat_map(|event| {
                    let own = roles(&event.kind, |it| pcfg.objects[it].kind);
                    own.iter().map(|role| (event.at, *role))
                });
                for (at, role) in events.chain(opened) {
                    let known = all.entry(instructions[at].at).or_default();
                    if !known.contains(&role) {
                        known.push(role);
                    }
                }
            }
        }
        Self(all)
    }

    /// Whether the operation that this token names has the role.
    pub fn has(&self, token: Node, role: Role) -> bool {
        self.0
            .get(&token.start())
            .is_some_and(|it| it.contains(&role))
    }

    pub fn any_in(&self, node: Node, roles: &[Role]) -> bool {
        node.subtree()
            .any(|it| roles.iter().any(|role| self.has(it, *role)))
    }

    /// The operator that drops the operation, if any does.
    pub fn dropping(&self, token: Node) -> Option<Operator> {
        let operators = [
            (Role::Sends, Operator::DropSend),
            (Role::Signals, Operator::DropSignal),
            (Role::Joins, Operator::DropJoin),
        ];
        let found = operators.into_iter().find(|it| self.has(token, it.0));
        // A call that starts the threads that it waits for, as `invokeAll` does, is more than a join.
        let does_more = self.has(token, Role::Starts) || token.text() == "scope";
        found.filter(|_| !does_more).map(|it| it.1)
    }
}

impl<'a> Finder<'a> {
    /// `notify-one`, if this name is that of a call which wakes all waiters.
    pub fn wake_one(&mut self, name: Node<'a>, call: Node<'a>) {
        let other = match name.text() {
            "notifyAll" => "notify",
            "signalAll" => "signal",
            "notify_all" | "notify_waiters" => "notify_one",
            _ => return,
        };
        if self.operations.has(name, Role::Signals) {
            self.add(Change::replacing(Operator::NotifyOne, name, other), call);
        }
    }

    /// `while-to-if`, if this name is that of a wait in a `while` that is never left by a jump.
    pub fn wait_once(&mut self, name: Node<'a>) -> Option<()> {
        let ends_search = [
            "while_statement",
            "for_statement",
            "enhanced_for_statement",
            "do_statement",
            "lambda_expression",
            "class_body",
            "while_expression",
            "for_expression",
            "loop_expression",
            "closure_expression",
            "function_item",
        ];
        let jumps = [
            "break_statement",
            "continue_statement",
            "break_expression",
            "continue_expression",
            "label",
        ];
        let repetition = name
            .enclosing(&ends_search)
            .filter(|_| self.operations.has(name, Role::WaitsOnCondition))?;
        let keyword = repetition
            .parts()
            .next()
            .filter(|it| it.kind() == "while")?;
        let condition = repetition.child("condition")?.bare();
        // Without braces, the new `if` could take an `else` for its own.
        if !repetition.holds(&jumps)
            && condition.text() != "true"
            && repetition.field() != "consequence"
        {
            let mut change = Change::replacing(Operator::WhileToIf, keyword, "if");
            change.words += &format!(" before {}", quoted(condition));
            self.add(change, repetition);
        }
        Some(())
    }
}

fn roles(
    event: &EventKind,
    kind_of: impl Fn(threadchart_pcfg::ObjectId) -> ObjectKind,
) -> &'static [Role] {
    match event {
        EventKind::Call { .. } => &[],
        EventKind::Spawn { .. } => &[Role::Starts],
        EventKind::Join { .. } => &[Role::Joins],
        EventKind::Operation { action, objects } => {
            let is_condition = objects
                .iter()
                .all(|it| kind_of(*it) == ObjectKind::Condition);
            match action {
                Action::Acquire(_, Waits::Forever) => &[Role::Acquires],
                Action::Reenter => &[Role::Reenters],
                Action::Release(_) => &[Role::Releases],
                Action::Send(_) => &[Role::Sends],
                Action::Signal(_) => &[Role::Signals],
                Action::Wait(_) if is_condition => &[Role::WaitsOnCondition],
                _ => &[],
            }
        }
    }
}
