//! Blocks, statements and their `cfg` alternatives.

use super::drops::Lifetime;
use super::kinds::{Kind, Role, Syntax};
use super::variables::Holds;
use super::{INHERITED, Lowering};
use crate::configuration::Predicate;
use crate::scan::Built;
use crate::{Edition, deeper};
use threadchart_ir::{Arm, LocalId, Obstacle, Op, Operand, Pattern, Span, SwitchKind, Terminator};
use threadchart_syntax::Node;

/// Where the value of an expression goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sink {
    /// Nowhere: its type is `()`.
    Unit,
    Local(LocalId),
}

/// Whether a statement is in every build.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Always,
    Alternative,
}

/// Neighbouring statements under one predicate.
struct Alternative<'n, 't> {
    predicate: Predicate,
    statements: &'n [Node<'t>],
}

/// Further alternatives start a new switch.
const MAX_ALTERNATIVES: usize = 32;

impl<'t> Lowering<'t> {
    /// Lowers an expression, and leaves its value in `sink`.
    pub(super) fn flow(&mut self, node: Node<'t>, sink: Sink) {
        let node = node.unparenthesized();
        deeper(|| match node.form() {
            Kind::Block => self.block(node, sink),
            Kind::KeywordBlock if node.has_token("const") => {
                self.without_probes(Obstacle::ConstContext, |this| {
                    (node.named_children()).for_each(|inner| this.flow(inner, sink));
                });
            }
            Kind::KeywordBlock => node
                .named_children()
                .for_each(|inner| self.flow(inner, sink)),
            Kind::If => self.if_expression(node, sink),
            Kind::Match => self.match_expression(node, sink),
            Kind::Loop | Kind::While | Kind::For => self.loop_expression(node, sink),
            _ => match self.select_arms(node) {
                Some(arms) => self.select(node, arms, sink),
                None => {
                    let value = self.value(node);
                    if sink != Sink::Unit {
                        self.deliver(value, sink, node.span());
                    }
                }
            },
        });
    }

    /// The same, in a temporary scope of its own.
    pub(super) fn scoped_flow(&mut self, node: Option<Node<'t>>, sink: Sink) {
        if let Some(node) = node {
            self.region(Lifetime::Temporaries, node.span(), |this| {
                this.flow(node, sink)
            });
        }
    }

    pub(super) fn deliver(&mut self, value: Operand, sink: Sink, span: Span) {
        if let (Sink::Local(dest), true) = (sink, self.frame.builder.is_open()) {
            if self.holds(value) == Holds::Anything {
                self.frame.holds[dest] = Holds::Anything;
            }
            self.emit(Op::Assign { dest, value }, span);
        }
    }

    fn block(&mut self, block: Node<'t>, sink: Sink) {
        self.breakable_block(block, sink, |this| {
            this.region(Lifetime::Variables, block.span(), |this| {
                this.statements_of(block, sink, Presence::Always);
            });
        });
    }

    fn statements_of(&mut self, block: Node<'t>, sink: Sink, presence: Presence) {
        let mut statements = Vec::new();
        for node in block.named_children() {
            match node.form() {
                kind if kind.is_item() => self.item(node),
                Kind::Label => {}
                // An opaque macro's statement has no node of its own.
                Kind::Empty
                    if statements
                        .last()
                        .is_none_or(|it: &Node| it.form() != Kind::Macro) => {}
                _ if self.keeps(node) => statements.push(node),
                _ => {}
            }
        }
        self.in_block(block, statements.last().copied(), |this| {
            this.row(&statements, sink, presence)
        });
        if statements.is_empty() {
            self.deliver(Operand::Other, sink, block.span());
        }
    }

    fn row(&mut self, mut rest: &[Node<'t>], sink: Sink, presence: Presence) {
        while let Some(&first) = rest.first() {
            let alternatives = self.alternatives(rest);
            let count: usize = alternatives.iter().map(|it| it.statements.len()).sum();
            rest = &rest[count.max(1)..];
            let sink = if rest.is_empty() { sink } else { Sink::Unit };
            match count {
                0 => self.statement(first, sink, presence, rest.is_empty()),
                _ => self.configuration_switch(&alternatives, sink),
            }
        }
    }

    fn statement(&mut self, node: Node<'t>, sink: Sink, presence: Presence, is_last: bool) {
        self.in_statement(node, |this| {
            this.run_statement(node, sink, presence, is_last)
        });
    }

    fn run_statement(&mut self, node: Node<'t>, sink: Sink, presence: Presence, is_last: bool) {
        let inherited = self.context.inherited;
        self.context.inherited |= self.attribute_flags(node) & INHERITED;
        let kind = node.form();
        let expression = node
            .first()
            .filter(|_| kind == Kind::Statement)
            .unwrap_or(node);
        let is_spliced = expression.form() == Kind::Block
            && self.notes.spliced.contains(&expression.range().start);
        let gives_value = !is_spliced
            && !matches!(kind, Kind::Let | Kind::Empty)
            && (kind != Kind::Statement || !node.has_token(";"));
        match kind {
            Kind::Let => self.let_statement(node, presence),
            Kind::Empty => {}
            _ if is_spliced => deeper(|| self.statements_of(expression, Sink::Unit, presence)),
            _ if !gives_value => {
                self.region(Lifetime::Temporaries, node.span(), |this| {
                    this.discard(expression)
                });
            }
            // Before 2024, the temporaries of a block's last expression outlive its variables.
            _ if is_last && self.edition < Edition::E2024 => self.flow(expression, sink),
            _ => self.scoped_flow(Some(expression), sink),
        }
        if !gives_value && sink != Sink::Unit {
            self.deliver(Operand::Other, sink, self.last_character(node.span()));
        }
        self.context.inherited = inherited;
    }

    /// What a syntax error left of some statements.
    pub(super) fn salvage(&mut self, error: Node<'t>) {
        let is_code = |node: &Node| node.children().next().is_some();
        for node in error.named_children().filter(is_code) {
            match node.form().is_item() {
                true => self.item(node),
                false => self.statement(node, Sink::Unit, Presence::Always, false),
            }
        }
    }

    /// Evaluates an expression whose value is dropped with the temporaries.
    fn discard(&mut self, node: Node<'t>) {
        if self.is_pinning(node) {
            return;
        }
        if let Operand::Local(local) = self.moved_value(node) {
            self.drop_temporary(local);
        }
    }

    /// The first statements, as far as no two of their predicates can hold together.
    fn alternatives<'n>(&self, mut statements: &'n [Node<'t>]) -> Vec<Alternative<'n, 't>> {
        let conditions = |node: &Node| {
            let attributes = self
                .attributes(*node)
                .filter(|it| it.built() == Built::Sometimes);
            attributes.map(|it| &it.conditions)
        };
        let mut found: Vec<Alternative> = Vec::new();
        while let Some(own) = statements.first().and_then(conditions) {
            let predicate = Predicate::All(own.clone());
            let overlaps = |earlier: &Alternative| {
                Predicate::All(vec![earlier.predicate.clone(), predicate.clone()]).is_satisfiable()
            };
            if found.len() == MAX_ALTERNATIVES || found.iter().any(overlaps) {
                break;
            }
            let count = statements
                .iter()
                .take_while(|&it| conditions(it) == Some(own))
                .count();
            let (run, rest) = statements.split_at(count);
            found.push(Alternative {
                predicate,
                statements: run,
            });
            statements = rest;
        }
        found
    }

    fn configuration_switch(&mut self, alternatives: &[Alternative<'_, 't>], sink: Sink) {
        let mut arms = Vec::new();
        for alternative in alternatives {
            let spans = alternative.statements.iter().map(|it| it.span());
            arms.push(Arm {
                patterns: Box::new([Pattern::Other]),
                target: self.new_block(),
                span: spans.reduce(Span::to).unwrap_or_default(),
            });
        }
        let targets: Vec<_> = arms.iter().map(|arm| arm.target).collect();
        let span = arms[0].span;
        // A block that has a value needs one of its last alternatives.
        let last = alternatives[0].statements.last();
        let gives_value = sink != Sink::Unit && last.is_some_and(|it| !it.has_token(";"));
        let none = Predicate::Any(alternatives.iter().map(|it| it.predicate.clone()).collect());
        let mut join = None;
        if !gives_value && none.negated().is_satisfiable() {
            arms.push(Arm {
                patterns: Box::default(),
                target: *join.insert(self.new_block()),
                span: Span::default(),
            });
        }
        let switch = Terminator::Switch {
            kind: SwitchKind::Configuration,
            subject: Operand::Other,
            arms: arms.into(),
        };
        self.terminate(switch, span);
        for (alternative, target) in alternatives.iter().zip(targets) {
            self.start(target);
            for (index, &node) in alternative.statements.iter().enumerate() {
                let is_last = index + 1 == alternative.statements.len();
                let sink = if is_last { sink } else { Sink::Unit };
                self.statement(node, sink, Presence::Alternative, false);
            }
            self.jump_to_join(&mut join);
        }
        self.resume(join);
    }

    /// The value of a block that holds one expression and nothing else needs no local of its own.
    pub(super) fn sole_expression(&self, block: Node<'t>) -> Option<Node<'t>> {
        let mut children = block.named_children();
        let only = children.next().filter(|_| children.next().is_none())?;
        let is_expression = !only.form().is_item()
            && !matches!(
                only.form(),
                Kind::Statement | Kind::Let | Kind::Empty | Kind::Label
            );
        (is_expression && self.attributes(only).is_none()).then_some(only)
    }

    pub(super) fn block_value(&mut self, node: Node<'t>) -> Operand {
        let span = node.span();
        match self
            .sole_expression(node)
            .filter(|_| node.form() == Kind::Block)
        {
            Some(only) => self.in_block(node, Some(only), |this| {
                this.in_statement(only, |this| match this.edition < Edition::E2024 {
                    true => this.moved_value(only),
                    false => {
                        this.region(Lifetime::Temporaries, span, |this| this.moved_value(only))
                    }
                })
            }),
            None => {
                let result = self.temporary(Holds::Plain, span);
                self.flow(node, Sink::Local(result));
                match self.frame.builder.is_open() {
                    true => Operand::Local(result),
                    false => Operand::Other,
                }
            }
        }
    }

    /// Lets the temporaries that `let x = &…` borrows live as long as the region at `region`.
    pub(super) fn extend_temporaries(&mut self, initializer: Node<'t>, region: usize) {
        let mut pending = vec![initializer];
        while let Some(node) = pending.pop() {
            match node.form() {
                Kind::Reference => {
                    let operand = node.child(Role::Value);
                    pending.extend(operand.map(|operand| self.extend_root(operand, region)));
                }
                Kind::Cast | Kind::FieldValue | Kind::MatchArm => {
                    pending.extend(node.child(Role::Value))
                }
                Kind::StructValue | Kind::Match => pending.extend(node.list(Role::Body)),
                Kind::If => pending.extend(node.named_children().skip(1)),
                Kind::Statement if node.has_token(";") => {}
                Kind::Block | Kind::KeywordBlock | Kind::Statement => {
                    pending.extend(node.named_children().last());
                }
                Kind::Parenthesized | Kind::Tuple | Kind::Array => {
                    pending.extend(node.named_children())
                }
                Kind::Call if super::call::constructs(node) => {
                    pending.extend(node.list(Role::Arguments))
                }
                _ => {}
            }
        }
    }

    /// Extends the temporary that a place is part of, and gives the expression of that temporary.
    pub(super) fn extend_root(&mut self, mut place: Node<'t>, region: usize) -> Node<'t> {
        while let Some(base) = super::expression::projected_from(place) {
            place = base;
        }
        self.extended.insert(place.id(), region);
        place
    }
}
