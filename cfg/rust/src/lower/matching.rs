//! `match`, `matches!` and `select!`.

use super::Lowering;
use super::block::Sink;
use super::drops::{Destination, Lifetime};
use super::kinds::{Kind, Role, Syntax};
use super::pattern::{Form, PartId, Shape};
use super::unpack::{Binding, Failure, Subject};
use super::variables::Holds;
use crate::scan::Builtin;
use threadchart_ir::{Arm, BlockId, Choice, Operand, Pattern, Span, SwitchKind, Terminator};
use threadchart_syntax::Node;

struct MatchArm<'t> {
    node: Node<'t>,
    pattern: PartId,
    /// The outermost shape of each alternative; none if any value has the shape.
    shapes: Vec<Shape<'t>>,
    guard: Option<Node<'t>>,
    span: Span,
    /// Entered when the value has one of the shapes.
    target: BlockId,
    /// Entered from an earlier arm, when the shapes are still to be tested.
    retest: Option<BlockId>,
}

impl MatchArm<'_> {
    /// Whether a value may have the shapes of both arms.
    fn overlaps(&self, other: &Self) -> bool {
        let meet = |one: &Shape, other: &Shape| one.key.zip(other.key).is_none_or(|(a, b)| a == b);
        self.shapes.is_empty()
            || other.shapes.is_empty()
            || self
                .shapes
                .iter()
                .any(|one| other.shapes.iter().any(|other| meet(one, other)))
    }

    /// Whether every value that has a shape of `other` has one of this arm.
    fn covers(&self, other: &Self) -> bool {
        let has =
            |shape: &Shape| shape.key.is_some() && self.shapes.iter().any(|it| it.key == shape.key);
        self.shapes.is_empty() || !other.shapes.is_empty() && other.shapes.iter().all(has)
    }
}

/// How many later arms are looked at for one that can still match.
const MAX_SKIPPED: usize = 256;

impl<'t> Lowering<'t> {
    pub(super) fn match_expression(&mut self, node: Node<'t>, sink: Sink) {
        let Some(value) = node.child(Role::Value) else {
            return;
        };
        let subject = self.subject(value);
        let nodes = self.built(arms_of(node));
        let mut arms: Vec<_> = nodes.into_iter().map(|arm| self.match_arm(arm)).collect();
        let cases = arms.iter().map(|arm| Arm {
            patterns: arm.shapes.iter().map(|shape| shape.pattern).collect(),
            target: arm.target,
            span: arm.span,
        });
        let terminator = match arms.is_empty() {
            true => Terminator::Unreachable,
            false => Terminator::Switch {
                kind: SwitchKind::Value,
                subject: Operand::Local(subject.local),
                arms: cases.collect(),
            },
        };
        self.terminate(terminator, value.span());
        let (mut join, mut choices) = (None, Vec::new());
        for index in 0..arms.len() {
            self.retest(&mut arms[index..], subject);
            self.start(arms[index].target);
            choices.extend(self.enter_arm(&mut arms[index..], subject, sink));
            self.jump_to_join(&mut join);
        }
        if self.has_own_token(node, "match") {
            self.frame.builder.note_arms(value.span(), choices);
        }
        self.resume(join);
    }

    fn match_arm(&mut self, node: Node<'t>) -> MatchArm<'t> {
        let (written, guard) = head_of(node);
        let pattern = self.pattern(written);
        let alternatives = self.alternatives_of(pattern).into_iter();
        let shapes: Option<_> = alternatives.map(|it| self.patterns[it].shape).collect();
        MatchArm {
            node,
            pattern,
            shapes: shapes.unwrap_or_default(),
            guard,
            span: written.unwrap_or(node).span(),
            target: self.new_block(),
            retest: None,
        }
    }

    /// Tests the shapes of the first of `arms` for the earlier arms that failed.
    fn retest(&mut self, arms: &mut [MatchArm<'t>], subject: Subject) {
        let Some(retest) = arms[0].retest else { return };
        self.start(retest);
        let (span, count) = (arms[0].span, arms[0].shapes.len());
        for index in 0..count {
            let is_last = index + 1 == count;
            let block = if is_last {
                self.entry_with_test(&mut arms[1..])
            } else {
                self.new_block()
            };
            let failure = Failure {
                block,
                decision: span,
            };
            self.test_shape(arms[0].shapes[index].pattern, subject.local, span, failure);
            self.frame.builder.jump(arms[0].target);
            self.resume((!is_last).then_some(block));
        }
    }

    /// The way into the first of `arms` for a value of any shape. The last arm takes all that is left.
    fn entry_with_test(&mut self, arms: &mut [MatchArm<'t>]) -> BlockId {
        if arms.len() == 1 || arms[0].shapes.is_empty() {
            return arms[0].target;
        }
        *arms[0].retest.get_or_insert_with(|| self.new_block())
    }

    /// Where a value goes that has the shape of the first of `arms`, but does not match it.
    fn fallback(&mut self, arms: &mut [MatchArm<'t>]) -> Option<BlockId> {
        let is_candidate = |&index: &usize| index > MAX_SKIPPED || arms[index].overlaps(&arms[0]);
        let mut candidates = (1..arms.len()).filter(is_candidate);
        let next = candidates.next()?;
        if arms[next].covers(&arms[0]) || candidates.next().is_none() {
            return Some(arms[next].target);
        }
        Some(self.entry_with_test(&mut arms[next..]))
    }

    fn enter_arm(
        &mut self,
        arms: &mut [MatchArm<'t>],
        subject: Subject,
        sink: Sink,
    ) -> Option<Choice> {
        let MatchArm {
            node,
            pattern,
            guard,
            span,
            ..
        } = arms[0];
        let tests_inside = |&id: &PartId| {
            let mut components = self.patterns[id].components.iter();
            components.any(|&(_, component)| self.patterns[component].tests)
        };
        let is_partial = self.patterns[pattern].tests
            && (arms[0].shapes.is_empty()
                || self.alternatives_of(pattern).iter().any(tests_inside));
        let fallback = (is_partial || guard.is_some())
            .then(|| self.fallback(arms))
            .flatten();
        if let Some(block) = fallback.filter(|_| is_partial) {
            let failure = Failure {
                block,
                decision: span,
            };
            match self.patterns[pattern].form {
                Form::Alternatives => self.test(pattern, subject.local, failure),
                _ => self.test_components(pattern, subject.local, failure),
            }
        }
        let guard = guard.map(|guard| {
            let block = fallback.unwrap_or_else(|| self.new_block());
            (guard, Destination::Block(block, self.frame.regions.depth()))
        });
        let body = node.child(Role::Value);
        self.region(Lifetime::Temporaries, body.unwrap_or(node).span(), |this| {
            this.bind_guarded(pattern, subject, guard);
            let chosen = this.frame.builder.spot();
            if this.has_own_token(node, "=>") {
                this.note_arm_body(body);
            }
            if let Some(body) = body {
                this.flow(body, sink);
            }
            chosen.map(|spot| Choice { label: span, spot })
        })
    }

    /// A guard sees the variables by reference; they are moved only when it holds.
    fn bind_guarded(
        &mut self,
        pattern: PartId,
        subject: Subject,
        guard: Option<(Node<'t>, Destination)>,
    ) {
        let Some((guard, otherwise)) = guard else {
            return self.bind_and_declare(pattern, subject);
        };
        let moves =
            self.patterns[pattern].moves && self.frame.holds[subject.local] == Holds::Anything;
        let mut bindings = Vec::new();
        self.bind(
            pattern,
            subject,
            if moves {
                Binding::Borrowed
            } else {
                Binding::AsWritten
            },
            &mut bindings,
        );
        for &(spelling, local) in &bindings {
            self.make_visible(spelling, local);
        }
        self.require(Some(guard), otherwise);
        if moves {
            self.bind(pattern, subject, Binding::AsWritten, &mut bindings);
        }
        bindings
            .iter()
            .for_each(|&(_, local)| self.drop_variable(local));
    }

    /// Goes on if a `matches!` holds.
    pub(super) fn require_match(&mut self, call: Node<'t>, otherwise: Destination, decision: Span) {
        let Some(inner) = call.list(Role::Arguments).next() else {
            return;
        };
        let (Some(value), Some(arm)) = (inner.child(Role::Value), arms_of(inner).next()) else {
            return;
        };
        let subject = self.subject(value);
        let (written, guard) = head_of(arm);
        let pattern = self.pattern(written);
        let block = self.way_to(otherwise);
        self.test(pattern, subject.local, Failure { block, decision });
        self.bind_guarded(pattern, subject, guard.map(|guard| (guard, otherwise)));
    }

    pub(super) fn select_arms(&mut self, node: Node<'t>) -> Option<Vec<Node<'t>>> {
        self.builtin_of(node)
            .filter(|&builtin| builtin == Builtin::Select)?;
        Some(self.built(node.list(Role::Arguments).flat_map(arms_of)))
    }

    pub(super) fn select(&mut self, node: Node<'t>, arms: Vec<Node<'t>>, sink: Sink) {
        let (mut cases, mut parts) = (Vec::new(), Vec::new());
        for arm in arms {
            let (written, guard) = head_of(arm);
            let mut operands = guard.into_iter().flat_map(Node::named_children);
            let operation = operands.next().filter(|it| it.form() != Kind::Unit);
            for condition in operands {
                self.region(Lifetime::Temporaries, condition.span(), |this| {
                    this.value(condition)
                });
            }
            let target = self.new_block();
            parts.push((arm, self.pattern(written), operation, target));
            cases.push(Arm {
                patterns: operation.map(|_| Pattern::Other).into_iter().collect(),
                target,
                span: written.unwrap_or(arm).span(),
            });
        }
        // An arm whose result does not fit its pattern leaves the choice to the others.
        let is_partial = |pattern: PartId| self.patterns[pattern].tests;
        let again = parts
            .iter()
            .any(|&(_, pattern, ..)| is_partial(pattern))
            .then(|| self.new_block());
        self.resume(again);
        let switch = Terminator::Switch {
            kind: SwitchKind::Select,
            subject: Operand::Other,
            arms: cases.into(),
        };
        self.terminate(switch, node.span());
        let (mut join, depth) = (None, self.frame.regions.depth());
        let mut choices = Vec::new();
        for (arm, pattern, operation, target) in parts {
            self.start(target);
            let body = arm.child(Role::Value);
            self.region(Lifetime::Temporaries, body.unwrap_or(arm).span(), |this| {
                if let Some(operation) = operation {
                    let subject = this.subject(operation);
                    if let Some(again) = again.filter(|_| this.patterns[pattern].tests) {
                        let block = this.way_to(Destination::Block(again, depth));
                        let decision = this.patterns[pattern].span;
                        this.test(pattern, subject.local, Failure { block, decision });
                    }
                    this.bind_and_declare(pattern, subject);
                }
                let label = head_of(arm).0.unwrap_or(arm).span();
                choices.extend(this.frame.builder.spot().map(|spot| Choice { label, spot }));
                this.note_arm_body(body);
                this.scoped_flow(body, sink);
            });
            self.jump_to_join(&mut join);
        }
        if self.extent(node).is_some() {
            self.frame.builder.note_arms(node.span(), choices);
        }
        self.resume(join);
    }
}

fn arms_of(node: Node) -> impl Iterator<Item = Node> {
    node.list(Role::Body)
        .filter(|arm| arm.form() == Kind::MatchArm)
}

/// The pattern and the guard of an arm.
fn head_of(arm: Node) -> (Option<Node>, Option<Node>) {
    let head = arm.child(Role::Pattern);
    (
        head.and_then(|it| it.children().next()),
        head.and_then(|it| it.child(Role::Condition)),
    )
}
