//! Fields, and the two functions that give them their first values.

use super::modifiers::Modifiers;
use crate::anatomy::inside;
use crate::code::{is_literal_only, named_place};
use crate::lowerer::{Heading, Lowerer};
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

/// One step of an initialiser.
#[derive(Clone, Copy)]
enum Step<'t> {
    /// A declarator with a value, its index among the fields, and its whole declaration.
    Field(Node<'t>, usize, Node<'t>),
    EnumConstant(Node<'t>),
    Block(Node<'t>),
}

impl<'t> Step<'t> {
    fn node(self) -> Node<'t> {
        match self {
            Self::Field(node, ..) | Self::EnumConstant(node) | Self::Block(node) => node,
        }
    }
}

#[derive(Default)]
struct Steps<'t> {
    of_class: Vec<Step<'t>>,
    of_instance: Vec<Step<'t>>,
}

impl<'t> Lowerer<'t> {
    /// Returns the instance initialiser, if the class needs one.
    pub(super) fn fields_and_initializers(
        &mut self,
        class: TypeDeclId,
        members: &[Node<'t>],
    ) -> Option<FunctionId> {
        let mut steps = Steps::default();
        for &member in members {
            match member.kind() {
                Kind::Variables => self.fields(class, member, &mut steps),
                Kind::EnumConstant => {
                    self.enum_field(class, member);
                    steps.of_class.push(Step::EnumConstant(member));
                }
                Kind::StaticBlock => steps.of_class.extend(member.first_part().map(Step::Block)),
                Kind::Block => steps.of_instance.push(Step::Block(member)),
                _ => {}
            }
        }
        if !self.frames.is_empty() {
            for field in &self.ir.types[class].fields {
                self.bindings.hide(field.name);
            }
        }
        self.initializer(class, FunctionKind::StaticInitializer, &steps.of_class);
        self.initializer(class, FunctionKind::InstanceInitializer, &steps.of_instance)
    }

    fn fields(&mut self, class: TypeDeclId, node: Node<'t>, steps: &mut Steps<'t>) {
        let Modifiers {
            mut flags,
            annotations,
            ..
        } = Modifiers::of(node);
        if self.ir.types[class].kind == TypeKind::Interface {
            flags |= Flags::PUBLIC | Flags::STATIC | Flags::FINAL;
        }
        let written = self.written_or_unknown(node.child(Role::Type));
        for declarator in node.all_of_kind(Kind::Declarator) {
            let Some(name) = declarator.child(Role::Name) else {
                continue;
            };
            self.note_field(name.name());
            if flags.contains(Flags::FINAL) {
                self.note_final(declarator);
            }
            let value = declarator.child(Role::Value);
            let constant =
                value.filter(|&value| flags.contains(Flags::FINAL) && is_literal_only(value));
            let field = Field {
                name: name.name(),
                declared: self.with_dimensions(written, declarator),
                flags,
                literal: match constant.map(|constant| self.value(constant)) {
                    Some(Operand::Integer(value)) => Some(value),
                    _ => None,
                },
                attributes: annotations.clone(),
                name_span: name.span(),
            };
            let fields = &mut self.ir.types[class].fields;
            let step = value.map(|_| Step::Field(declarator, fields.len(), node));
            fields.push(field);
            if !flags.contains(Flags::STATIC) {
                steps.of_instance.extend(step);
            } else if constant.is_none() {
                steps.of_class.extend(step);
            }
        }
    }

    fn initializer(
        &mut self,
        class: TypeDeclId,
        kind: FunctionKind,
        steps: &[Step<'t>],
    ) -> Option<FunctionId> {
        let (first, last) = (steps.first()?.node(), steps.last()?.node());
        let mut flags = Flags::empty();
        flags.set(Flags::STATIC, kind == FunctionKind::StaticInitializer);
        let heading = Heading {
            name: Name::default(),
            kind,
            scope: self.ir.types[class].inner,
            flags,
            span: first.span().to(last.span()),
            name_span: first.children().next().unwrap_or(first).span(),
        };
        Some(self.member(heading, |this| {
            if let Some(anatomy) = this.code().anatomy() {
                anatomy.is_scattered = true;
            }
            for (index, &step) in steps.iter().enumerate() {
                let next = steps.get(index + 1).map(|it| it.node().span());
                match step {
                    Step::Field(declarator, index, declaration) => {
                        let is_run = this.is_run(class, index, declarator);
                        if is_run {
                            this.code().note_statement(declarator.span());
                        }
                        this.initialize_field(class, index, declarator);
                        let whole = declaration.span();
                        // An interface cannot have an initialiser block.
                        if is_run
                            && next.is_none_or(|it| !whole.contains(it))
                            && this.ir.types[class].kind != TypeKind::Interface
                        {
                            this.code().note_hook(whole, HookForm::AfterField);
                        }
                    }
                    Step::EnumConstant(constant) => {
                        this.enum_constant(class, constant);
                        if !matches!(steps.get(index + 1), Some(Step::EnumConstant(_))) {
                            this.note_last_constant(constant);
                        }
                    }
                    Step::Block(block) => {
                        this.note_scope(inside(block));
                        this.statement(block);
                    }
                }
            }
        }))
    }

    /// Whether the anatomy is wanted, and the field gets its value at run time for certain. An
    /// initialiser block for a constant could change the serial version of its class.
    fn is_run(&self, class: TypeDeclId, index: usize, declarator: Node<'t>) -> bool {
        let flags = self.ir.types[class].fields[index].flags;
        let value = declarator.child(Role::Value);
        self.records
            && !(flags.contains(Flags::STATIC | Flags::FINAL)
                && value.is_some_and(|it| self.may_be_constant(it)))
    }

    fn initialize_field(&mut self, class: TypeDeclId, index: usize, declarator: Node<'t>) {
        let Field { name, declared, .. } = self.ir.types[class].fields[index];
        if let Some(value) = declarator.child(Role::Value) {
            let value = self.initial_value(value, Some(declared));
            self.write_own_field(name, value, declarator.span());
        }
    }

    pub(super) fn write_own_field(&mut self, name: Name, value: Operand, span: Span) {
        let place = self.own_field(name);
        self.code()
            .emit(Op::Write { place, value }, span, span.start);
    }

    /// A field of the receiver or, where there is none, a static one.
    pub(super) fn own_field(&mut self, name: Name) -> Place {
        match self.code().body.receiver {
            Some(base) => Place::Field { base, name },
            None => named_place(name),
        }
    }
}
