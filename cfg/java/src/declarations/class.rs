//! Classes, interfaces, enums and records: top-level, nested, local and anonymous.

use super::modifiers::Modifiers;
use crate::lowerer::{Heading, Lowerer, nested};
use crate::node::{Kind, Node, Role};
use threadchart_ir::*;

pub struct ClassHeading {
    pub name: Name,
    pub kind: TypeKind,
    pub scope: ScopeId,
    pub flags: Flags,
    pub name_span: Span,
}

/// Where the parameters of a class's implied constructor come from.
#[derive(Clone, Copy)]
pub enum Parameters<'t> {
    /// The header of a record.
    Components(Node<'t>),
    /// The `new` or enum constant that makes an anonymous class.
    ArgumentsOf(Node<'t>),
}

/// The declarations in a body, with those that can be saved from what the parser skipped.
pub fn members_of(body: Node) -> Vec<Node> {
    let mut members = Vec::new();
    let mut open = vec![body.parts()];
    while let Some(parts) = open.last_mut() {
        match parts.next() {
            Some(part) if matches!(part.kind(), Kind::Error | Kind::EnumMembers) => {
                open.push(part.parts())
            }
            Some(part) => members.push(part),
            None => drop(open.pop()),
        }
    }
    members
}

impl<'t> Lowerer<'t> {
    pub fn named_type(&mut self, node: Node<'t>, scope: ScopeId, implied: Flags) {
        let Some(name) = node.child(Role::Name) else {
            return;
        };
        let modifiers = Modifiers::of(node);
        let (kind, of_kind) = match node.kind() {
            Kind::Interface => (TypeKind::Interface, Flags::STATIC),
            Kind::Enum => (TypeKind::Enum, Flags::STATIC),
            Kind::Record => (TypeKind::Record, Flags::STATIC | Flags::FINAL),
            _ => (TypeKind::Class, Flags::empty()),
        };
        let class = self.declare_class(ClassHeading {
            name: name.name(),
            kind,
            scope,
            flags: modifiers.flags | implied | of_kind,
            name_span: name.span(),
        });
        if let Some(list) = node.child(Role::TypeParameters) {
            let inner = self.ir.types[class].inner;
            self.ir.scopes[inner].generics = self.generics(list);
        }
        let mut supertypes = self.all_written(node.child_of_kind(Kind::Superclass));
        supertypes.extend(
            self.all_written(
                node.child_of_kind(Kind::Interfaces)
                    .and_then(Node::first_part),
            ),
        );
        self.ir.types[class].supertypes = supertypes;
        self.ir.types[class].attributes = modifiers.annotations;
        let members = node.child(Role::Body).map(members_of).unwrap_or_default();
        let components = node.child(Role::Parameters).map(Parameters::Components);
        self.class_members(class, &members, components);
    }

    pub fn local_type(&mut self, node: Node<'t>) {
        self.once(
            node,
            |copies| &mut copies.local_types,
            |this| {
                let (scope, implied) = (this.own_scope(), this.static_if_no_receiver());
                this.named_type(node, scope, implied);
            },
        );
    }

    /// The class that `creation` makes: anonymous if it has a body, or else `plain`.
    pub fn class_made_by(&mut self, creation: Node<'t>, plain: Class, name_span: Span) -> Class {
        let Some(body) = creation.child_of_kind(Kind::ClassBody) else {
            return plain;
        };
        Class::Declared(self.once(
            body,
            |copies| &mut copies.anonymous_classes,
            |this| {
                let heading = ClassHeading {
                    name: Name::default(),
                    kind: TypeKind::Class,
                    scope: this.own_scope(),
                    flags: this.static_if_no_receiver(),
                    name_span,
                };
                let class = this.declare_class(heading);
                this.ir.types[class].supertypes = vec![match plain {
                    Class::Written(written) => written,
                    Class::Declared(declared) => this.own_type(declared),
                }];
                this.class_members(
                    class,
                    &members_of(body),
                    Some(Parameters::ArgumentsOf(creation)),
                );
                class
            },
        ))
    }

    pub(super) fn declare_class(&mut self, heading: ClassHeading) -> TypeDeclId {
        let flags = heading.flags | self.inherited_flags();
        let kind = ScopeKind::Type(self.ir.types.next_idx());
        let inner = self.new_scope(Some(heading.scope), kind, flags);
        self.ir.types.push(TypeDecl {
            name: heading.name,
            kind: heading.kind,
            scope: heading.scope,
            inner,
            flags,
            supertypes: Vec::new(),
            fields: Vec::new(),
            variants: Vec::new(),
            attributes: Vec::new(),
            name_span: heading.name_span,
        })
    }

    pub(super) fn class_members(
        &mut self,
        class: TypeDeclId,
        members: &[Node<'t>],
        parameters: Option<Parameters<'t>>,
    ) {
        nested(|| {
            self.scoped(|this| {
                if let Some(Parameters::Components(header)) = parameters {
                    this.record_fields(class, header);
                }
                let initializer = this.fields_and_initializers(class, members);
                let &TypeDecl { kind, inner, .. } = &this.ir.types[class];
                let mut implied = Flags::empty();
                if kind == TypeKind::Interface {
                    implied = Flags::PUBLIC | Flags::STATIC;
                } else {
                    this.constructors(class, members, parameters, initializer);
                }
                for &member in members {
                    match member.kind() {
                        Kind::Method => this.method(class, member),
                        kind if kind.declares_type() => this.named_type(member, inner, implied),
                        _ => {}
                    }
                }
                match kind {
                    TypeKind::Record => this.record_accessors(class, members),
                    TypeKind::Enum => this.enum_methods(class, members),
                    _ => {}
                }
            })
        });
    }

    /// Writes a function of `class`, which has a receiver unless it is static.
    pub(super) fn member(&mut self, heading: Heading, write: impl FnOnce(&mut Self)) -> FunctionId {
        let (is_static, span) = (heading.flags.contains(Flags::STATIC), heading.name_span);
        self.function(heading, |this| {
            if !is_static {
                let code = this.code();
                code.body.receiver =
                    Some(code.variable(threadchart_syntax::intern("this"), None, span));
            }
            write(this);
        })
    }

    /// The heading of a member that nobody wrote, which is reported at `span`.
    pub(super) fn synthetic(
        &self,
        class: TypeDeclId,
        name: Name,
        flags: Flags,
        span: Span,
    ) -> Heading {
        Heading {
            name,
            kind: FunctionKind::Named,
            scope: self.ir.types[class].inner,
            flags: flags | Flags::SYNTHETIC,
            span,
            name_span: span,
        }
    }

    pub(super) fn own_type(&mut self, class: TypeDeclId) -> TypeRefId {
        self.ir.type_refs.simple(self.ir.types[class].name)
    }

    fn static_if_no_receiver(&mut self) -> Flags {
        match self.code().body.receiver {
            Some(_) => Flags::empty(),
            None => Flags::STATIC,
        }
    }
}
