//! Expressions that are evaluated for their value: names, operators and casts.

use super::literal::fold;
use super::pattern::has_pattern;
use crate::declarations::path_of;
use crate::lowerer::{Lowerer, nested};
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

pub fn operator(token: Kind) -> Operator {
    match token {
        Kind::Plus => Operator::Add,
        Kind::Minus => Operator::Subtract,
        Kind::Equal => Operator::Equal,
        Kind::NotEqual => Operator::NotEqual,
        Kind::Less => Operator::Less,
        Kind::LessOrEqual => Operator::LessOrEqual,
        Kind::Greater => Operator::Greater,
        Kind::GreaterOrEqual => Operator::GreaterOrEqual,
        Kind::Not => Operator::Not,
        _ => Operator::Other,
    }
}

impl<'t> Lowerer<'t> {
    pub fn value(&mut self, node: Node<'t>) -> Operand {
        let node = node.without_parentheses();
        if node.kind().is_literal() {
            self.literal(node)
        } else {
            nested(|| self.compound_value(node))
        }
    }

    pub(super) fn value_or_other(&mut self, node: Option<Node<'t>>) -> Operand {
        node.map_or(Operand::Other, |node| self.value(node))
    }

    fn compound_value(&mut self, node: Node<'t>) -> Operand {
        Operand::Local(match node.kind() {
            Kind::Identifier | Kind::FieldAccess | Kind::ArrayAccess => {
                match self.place(node, node) {
                    (Place::Local(local), _) => local,
                    (place, name) => self.read(place, node.span(), name.start()),
                }
            }
            Kind::This | Kind::Super => {
                return self
                    .code()
                    .body
                    .receiver
                    .map_or(Operand::Other, Operand::Local);
            }
            Kind::Call | Kind::ConstructorCall => self.call(node),
            Kind::New => self.new_object(node),
            Kind::NewArray | Kind::ArrayInitializer => self.array(node, None),
            Kind::Assignment => return self.assignment(node),
            Kind::Update => return self.update_for_value(node),
            Kind::Binary if matches!(node.operator(), Kind::And | Kind::Or) => {
                self.keeping_constant(node, |this| this.truth_value(node))
            }
            Kind::Binary => return self.binary(node),
            Kind::Unary => return self.unary(node),
            Kind::Ternary => self.keeping_constant(node, |this| this.ternary(node)),
            Kind::InstanceOf if has_pattern(node) => self.truth_value(node),
            Kind::InstanceOf => self.type_test(node).outcome,
            Kind::Cast => return self.cast(node),
            Kind::Lambda => self.lambda(node),
            Kind::MethodReference => self.method_reference(node),
            Kind::Switch => self.switch_value(node),
            Kind::ClassLiteral => {
                let class = Class::Written(self.written_or_unknown(node.first_part()));
                self.produce(node.span(), node.start(), |dest| Op::ClassLiteral {
                    dest,
                    class,
                })
            }
            _ => return Operand::Other,
        })
    }

    /// What `node` names, and the part of it to report. The rest of `whole` cannot change its base.
    pub(super) fn place(&mut self, node: Node<'t>, whole: Node<'t>) -> (Place, Node<'t>) {
        match (node.kind(), node.child(Role::Field)) {
            (Kind::Identifier, _) => (self.place_of_name(node.name()), node),
            (Kind::FieldAccess, Some(field)) if field.kind() == Kind::This => {
                (Place::Local(self.outer_this(node)), node)
            }
            (Kind::FieldAccess, Some(field)) => {
                let qualified_super = node
                    .all_of_kind(Kind::Super)
                    .any(|part| part.role() != Role::Object);
                let base = if qualified_super {
                    self.outer_this(node)
                } else {
                    self.base(node.child(Role::Object), whole)
                };
                (
                    Place::Field {
                        base,
                        name: field.name(),
                    },
                    field,
                )
            }
            (Kind::ArrayAccess, _) => {
                let base = self.base(node.child(Role::Array), whole);
                let index = self.operand(node.child(Role::Index), whole);
                (Place::Element { base, index }, node)
            }
            _ => (Place::Local(self.base(Some(node), whole)), node),
        }
    }

    pub fn read(&mut self, place: Place, span: Span, at: u32) -> LocalId {
        match place {
            Place::Local(local) => local,
            _ => self.produce(span, at, |dest| Op::Read { dest, place }),
        }
    }

    fn outer_this(&mut self, access: Node<'t>) -> LocalId {
        let class = self.named(access.child(Role::Object).map(path_of).unwrap_or_default());
        self.produce(access.span(), access.start(), |dest| Op::OuterThis {
            dest,
            class,
        })
    }

    fn binary(&mut self, node: Node<'t>) -> Operand {
        let left = self.operand(node.child(Role::Left), node);
        let right = self.value_or_other(node.child(Role::Right));
        match [left, right].map(Operand::local) {
            [None, None] => fold(node.operator(), left, right),
            _ => self.compute(operator(node.operator()), [left, right], node),
        }
    }

    fn unary(&mut self, node: Node<'t>) -> Operand {
        match (
            node.operator(),
            self.value_or_other(node.child(Role::Operand)),
        ) {
            (Kind::Not, Operand::Boolean(value)) => Operand::Boolean(!value),
            (Kind::Not, value @ Operand::Local(_)) => {
                self.compute(Operator::Not, [value, Operand::Other], node)
            }
            (_, value @ Operand::Local(_)) => {
                self.compute(Operator::Other, [value, Operand::Other], node)
            }
            (sign, literal) => fold(sign, Operand::Integer(0), literal),
        }
    }

    pub(super) fn compute(
        &mut self,
        operator: Operator,
        operands: [Operand; 2],
        node: Node<'t>,
    ) -> Operand {
        let span = node.span();
        Operand::Local(self.produce(span, span.start, |dest| Op::Compute {
            dest,
            operator,
            operands,
        }))
    }

    fn cast(&mut self, node: Node<'t>) -> Operand {
        let value = self.value_or_other(node.child(Role::Value));
        if value.local().is_none() && node.all(Role::Type).all(|to| to.kind() == Kind::Primitive) {
            // These are the same number in every primitive type.
            return if matches!(value, Operand::Integer(0..=127)) {
                value
            } else {
                Operand::Other
            };
        }
        let types: Vec<_> = node.all(Role::Type).map(|to| self.written(to)).collect();
        let to = match types[..] {
            [only] => only,
            _ => self.ir.type_refs.intern(TypeRef::Bounds(types.into())),
        };
        let span = node.span();
        Operand::Local(self.produce(span, span.start, |dest| Op::Cast { dest, value, to }))
    }
}
