//! Switch statements and expressions, with colons or arrows.

use super::condition::Fork;
use super::exits::{Breakable, Landings};
use super::pattern::components;
use crate::declarations::path_of;
use crate::lowerer::Lowerer;
use crate::node::{Kind, Node, Role};
use crate::source::ALTERNATIVES;
use threadchart_ir::*;

/// Labels that lead to the same code, and that code.
struct Case<'t> {
    labels: Vec<Node<'t>>,
    statements: Vec<Node<'t>>,
    is_rule: bool,
    target: BlockId,
}

impl<'t> Case<'t> {
    fn choices(&self) -> impl Iterator<Item = Node<'t>> {
        let parts = self.labels.iter().flat_map(|label| label.sound_parts());
        parts.filter(|part| part.kind() != Kind::Guard)
    }

    fn guard(&self) -> Option<Node<'t>> {
        self.labels.last()?.child_of_kind(Kind::Guard)
    }

    /// The grammar reads the `default` of `case null, default` as a name.
    fn is_default(&self) -> bool {
        self.labels.iter().any(|label| label.first_part().is_none())
            || self.choices().any(|choice| choice.text() == "default")
    }

    /// Java checks that a switch with such a case leaves no value out.
    fn needs_exhaustive_switch(&self) -> bool {
        self.choices()
            .any(|choice| matches!(choice.kind(), Kind::Pattern | Kind::Call | Kind::Null))
    }

    fn span(&self) -> Span {
        self.labels
            .iter()
            .map(|label| label.span())
            .reduce(Span::to)
            .unwrap_or_default()
    }
}

/// What the cases of one switch choose between.
#[derive(Clone, Copy)]
struct Subject {
    local: LocalId,
    span: Span,
}

impl<'t> Lowerer<'t> {
    pub(super) fn switch_statement(&mut self, node: Node<'t>) {
        self.switch(node, Breakable::Switch);
    }

    pub(super) fn switch_value(&mut self, node: Node<'t>) -> LocalId {
        let result = self.code().temporary(node.span());
        self.switch(node, Breakable::Value(result));
        if !self.code().is_open() {
            self.assign(result, Operand::Other, node.span());
        }
        result
    }

    /// Ends the open block, and returns the target of each arm.
    pub(super) fn emit_switch(
        &mut self,
        kind: SwitchKind,
        subject: Operand,
        arms: Box<[Arm]>,
        span: Span,
    ) -> Vec<BlockId> {
        let targets = arms.iter().map(|arm| arm.target).collect();
        self.code().terminate(
            Terminator::Switch {
                kind,
                subject,
                arms,
            },
            span,
        );
        targets
    }

    fn switch(&mut self, node: Node<'t>, kind: Breakable) {
        let written = node
            .child(Role::Condition)
            .unwrap_or(node)
            .without_parentheses();
        let subject = Subject {
            local: self.base(node.child(Role::Condition), written),
            span: written.span(),
        };
        let cases = self.cases(node);
        let is_exhaustive =
            kind != Breakable::Switch || cases.iter().any(Case::needs_exhaustive_switch);
        let mut exit = None;
        let default = match cases.iter().find(|case| case.is_default()) {
            Some(case) => Some((case.target, case.span())),
            None if is_exhaustive && cases.last().is_some_and(|last| last.guard().is_none()) => {
                None
            }
            None => Some((*exit.insert(self.code().new_block()), Span::default())),
        };
        let since = self.code().progress();
        let retries = self.dispatch(subject, &cases, default);
        let mut choices = Vec::new();
        let labelled = cases.iter().filter(|case| case.guard().is_none());
        let labelled = labelled.map(|case| (case.target, case.span()));
        for (target, label) in labelled.chain(default.filter(|it| it.1.is_empty())) {
            let spots = self.code().edges_into(target, since).into_iter();
            choices.extend(spots.map(|spot| Choice { label, spot }));
        }
        let landings = self.breakable(kind, Landings { exit, next: None }, |this| {
            this.scoped(|this| {
                let mut retries = retries.into_iter();
                for case in &cases {
                    let retry = case.guard().and_then(|_| retries.next());
                    choices.extend(this.case(case, subject, retry, kind));
                }
            });
        });
        self.code().note_arms(subject.span, choices);
        self.resume(landings.exit);
    }

    fn cases(&mut self, switch: Node<'t>) -> Vec<Case<'t>> {
        let mut cases = Vec::<Case>::new();
        for group in switch.all(Role::Body).flat_map(Node::parts) {
            for part in group.parts() {
                match (part.kind(), cases.last_mut()) {
                    (Kind::SwitchLabel, Some(case))
                        if case.statements.is_empty() && case.guard().is_none() =>
                    {
                        case.labels.push(part);
                    }
                    (Kind::SwitchLabel, _) => cases.push(Case {
                        labels: vec![part],
                        statements: Vec::new(),
                        is_rule: group.kind() == Kind::SwitchRule,
                        target: self.code().new_block(),
                    }),
                    (_, Some(case)) => case.statements.push(part),
                    (_, None) => {}
                }
            }
        }
        cases
    }

    /// Writes one switch up to each guard, and one for the rest. Returns, for each guard, the block
    /// that tries the cases after it.
    fn dispatch(
        &mut self,
        subject: Subject,
        cases: &[Case<'t>],
        default: Option<(BlockId, Span)>,
    ) -> Vec<BlockId> {
        let (mut arms, mut retries) = (Vec::new(), Vec::new());
        let otherwise = |(target, span)| Arm {
            patterns: Box::default(),
            target,
            span,
        };
        let value = Operand::Local(subject.local);
        for case in cases {
            if !case.is_default() {
                let mut patterns = Vec::new();
                case.choices()
                    .for_each(|choice| self.shapes(choice, &mut patterns));
                arms.push(Arm {
                    patterns: patterns.into(),
                    target: case.target,
                    span: case.span(),
                });
            }
            if case.guard().is_some() {
                let retry = self.code().new_block();
                arms.push(otherwise((retry, Span::default())));
                self.emit_switch(
                    SwitchKind::Value,
                    value,
                    arms.drain(..).collect(),
                    subject.span,
                );
                self.code().start(retry);
                retries.push(retry);
            }
        }
        arms.extend(default.map(otherwise));
        self.emit_switch(SwitchKind::Value, value, arms.into(), subject.span);
        retries
    }

    fn shapes(&mut self, choice: Node<'t>, patterns: &mut Vec<Pattern>) {
        let pattern = match choice.kind() {
            Kind::Pattern => match choice.first_part() {
                Some(list) if is_alternatives(list) => {
                    return patterns.extend(components(list).map(|one| self.type_pattern(one)));
                }
                Some(one) => self.type_pattern(one),
                None => Pattern::Other,
            },
            // A record pattern that binds nothing, `Empty()`, looks like a call.
            Kind::Call => {
                let names = choice.all(Role::Object).chain(choice.all(Role::Name));
                Pattern::Type(self.named(names.flat_map(path_of).collect()))
            }
            Kind::Identifier | Kind::FieldAccess => match path_of(choice).pop() {
                Some(name) => Pattern::Named(ItemPath {
                    qualifier: None,
                    name,
                }),
                None => Pattern::Other,
            },
            _ if super::is_literal_only(choice) => Pattern::Literal(self.value(choice)),
            _ => Pattern::Other,
        };
        patterns.push(pattern);
    }

    fn type_pattern(&mut self, pattern: Node<'t>) -> Pattern {
        Pattern::Type(self.written_or_unknown(pattern.first_part()))
    }

    /// Gives the choice of a case that has a guard, which is made only when that holds.
    fn case(
        &mut self,
        case: &Case<'t>,
        subject: Subject,
        retry: Option<BlockId>,
        kind: Breakable,
    ) -> Option<Choice> {
        self.code().start(case.target);
        let mut bound = Vec::new();
        let patterns = case
            .choices()
            .filter(|choice| choice.kind() == Kind::Pattern);
        for pattern in patterns
            .filter_map(Node::first_part)
            .filter(|&pattern| !is_alternatives(pattern))
        {
            self.destructure(pattern, subject.local, &mut bound);
        }
        if let (Some(guard), Some(otherwise)) = (case.guard(), retry) {
            let fork = Fork {
                then: self.code().new_block(),
                otherwise,
            };
            let matched = self.seeing(&bound, |this| this.decision(guard.first_part(), fork));
            bound.extend(matched.when_true);
            self.code().start(fork.then);
        }
        let chosen = retry.and(self.code().spot());
        let lower = |this: &mut Self| match case.statements[..] {
            [value]
                if case.is_rule
                    && kind != Breakable::Switch
                    && value.kind() == Kind::ExpressionStatement =>
            {
                this.code().note_braces(value.span(), Braces::Yield);
                this.note_statement(value);
                this.yield_value(value.first_part(), value.span());
            }
            [statement] if case.is_rule => this.lone_statement(statement),
            _ => this.row(case.statements.iter().copied()),
        };
        // A variable that one `case …:` declares is still in scope in the next.
        if bound.is_empty() {
            lower(self);
        } else {
            self.seeing(&bound, lower);
        }
        if case.is_rule {
            self.leave_innermost();
        }
        let label = case.span();
        chosen.map(|spot| Choice { label, spot })
    }
}

fn is_alternatives(pattern: Node) -> bool {
    pattern
        .first_part()
        .is_some_and(|name| name.text() == ALTERNATIVES)
}
