//! Modules, types, impls, statics and aliases.

use super::expression::integer;
use super::kinds::{Kind, Role, Syntax};
use super::types::{declared_name, type_parameters};
use super::{Context, INHERITED, Lowering, empty_scope};
use crate::deeper;
use crate::scan::Visibility;
use threadchart_ir::{
    Alias, Field, Flags, Impl, ModuleFile, Name, ScopeId, ScopeKind, Static, TypeDecl, TypeKind,
    Variant,
};
use threadchart_syntax::Node;

impl<'t> Lowering<'t> {
    pub(super) fn items(&mut self, list: Node<'t>) {
        list.named_children().for_each(|item| self.item(item));
    }

    pub(super) fn item(&mut self, item: Node<'t>) {
        let outer = self.context;
        let inside = item
            .child(Role::Body)
            .map_or(Flags::empty(), |it| self.attribute_flags(it));
        let flags = self.attribute_flags(item) | inside;
        self.context.inherited |= flags & INHERITED;
        self.context.of_members |= flags & Flags::THREAD_LOCAL;
        deeper(|| match item.form() {
            Kind::Function => self.function(item),
            Kind::Struct => self.type_declaration(item, TypeKind::Struct),
            Kind::Enum => self.type_declaration(item, TypeKind::Enum),
            Kind::Trait => self.type_declaration(item, TypeKind::Interface),
            Kind::Impl => self.implementation(item),
            Kind::Module => self.module(item),
            Kind::ExternBlock => self.members(item),
            Kind::Use | Kind::ExternCrate => self.import(item),
            Kind::Const | Kind::Static => self.static_item(item),
            Kind::Alias => self.alias(item),
            // What a syntax error left: it may hold whole items.
            _ => {
                self.context = outer;
                self.items(item);
            }
        });
        self.context = outer;
    }

    /// The flags that a declaration has by its visibility, its attributes and its place.
    pub(super) fn declaration_flags(&self, declaration: Node<'t>) -> Flags {
        let flags =
            self.context.inherited | self.context.of_members | self.attribute_flags(declaration);
        match self.visibility(declaration) {
            Visibility::Public => flags | Flags::PUBLIC,
            Visibility::Unwritten if !flags.contains(Flags::PUBLIC) => flags | Flags::PRIVATE,
            _ => flags,
        }
    }

    pub(super) fn visibility(&self, declaration: Node<'t>) -> Visibility {
        self.attributes(declaration)
            .map(|it| it.visibility)
            .unwrap_or_default()
    }

    pub(super) fn attribute_names(&self, declaration: Node<'t>) -> Vec<Name> {
        self.attributes(declaration)
            .map_or_else(Vec::new, |it| it.names.clone())
    }

    /// Goes on inside a new scope. [`Self::item`] comes back out of it.
    pub(super) fn enter_scope(&mut self, kind: ScopeKind) -> ScopeId {
        let Context {
            scope, inherited, ..
        } = self.context;
        self.context.scope = self
            .ir
            .scopes
            .push(empty_scope(Some(scope), kind, inherited));
        self.context.of_members = Flags::empty();
        self.context.scope
    }

    fn members(&mut self, item: Node<'t>) {
        item.list(Role::Body).for_each(|member| self.item(member));
    }

    fn module(&mut self, item: Node<'t>) {
        let name = declared_name(item);
        if item.child(Role::Body).is_some() {
            self.enter_scope(ScopeKind::Module(name));
            return self.members(item);
        }
        self.ir.module_files.push(ModuleFile {
            scope: self.context.scope,
            name,
            paths: self
                .attributes(item)
                .map_or_else(Vec::new, |it| it.paths.clone()),
            flags: self.declaration_flags(item),
        });
    }

    fn type_declaration(&mut self, item: Node<'t>, kind: TypeKind) {
        let id = self.ir.types.next_idx();
        let declaration = TypeDecl {
            name: declared_name(item),
            kind,
            scope: self.context.scope,
            flags: self.declaration_flags(item),
            inner: self.enter_scope(ScopeKind::Type(id)),
            supertypes: self.bounds(item),
            fields: Vec::new(),
            variants: Vec::new(),
            attributes: self.attribute_names(item),
            name_span: item.child(Role::Name).unwrap_or(item).span(),
        };
        self.ir.types.push(declaration);
        self.generics(item);
        if kind != TypeKind::Struct {
            self.context.of_members = Flags::PUBLIC;
        }
        match kind {
            TypeKind::Interface => self.members(item),
            TypeKind::Enum => {
                let variants = item.list(Role::Body).map(|variant| Variant {
                    name: declared_name(variant),
                    fields: self.fields(variant),
                });
                self.ir.types[id].variants = variants.collect();
            }
            _ => self.ir.types[id].fields = self.fields(item),
        }
    }

    fn fields(&mut self, owner: Node<'t>) -> Vec<Field> {
        let parts = owner
            .list(Role::Body)
            .filter(|part| part.form() != Kind::Error);
        if owner.child_of(Kind::NamedFields).is_some() {
            return parts.map(|field| self.named_field(field)).collect();
        }
        let mut fields = Vec::new();
        for part in parts {
            // One that is switched off takes no position.
            if !self.attribute_flags(part).contains(Flags::NOT_BUILT) {
                fields.push(Field {
                    name: position_name(fields.len()),
                    declared: self.written_type(part),
                    flags: self.declaration_flags(part),
                    literal: None,
                    attributes: self.attribute_names(part),
                    name_span: part.span(),
                });
            }
        }
        fields
    }

    fn named_field(&mut self, declaration: Node<'t>) -> Field {
        Field {
            name: declared_name(declaration),
            declared: self.type_or_unknown(declaration, Role::Type),
            flags: self.declaration_flags(declaration),
            literal: None,
            attributes: self.attribute_names(declaration),
            name_span: declaration.child(Role::Name).unwrap_or(declaration).span(),
        }
    }

    fn implementation(&mut self, item: Node<'t>) {
        // `impl !Trait for T` implements nothing.
        if item.has_token("!") {
            return;
        }
        let implementation = Impl {
            inner: self.enter_scope(ScopeKind::Impl(self.ir.impls.next_idx())),
            subject: self.type_or_unknown(item, Role::Type),
            of_trait: self.type_in(item, Role::Trait),
        };
        if implementation.of_trait.is_some() {
            self.context.of_members = Flags::PUBLIC;
        }
        self.ir.impls.push(implementation);
        self.generics(item);
        self.members(item);
    }

    fn static_item(&mut self, item: Node<'t>) {
        let mut field = self.named_field(item);
        field.flags |= Flags::STATIC
            | match item.form() {
                Kind::Const => Flags::CONSTANT | Flags::FINAL,
                _ if item.child_of(Kind::Mutable).is_some() => Flags::MUTABLE,
                _ => Flags::FINAL,
            };
        let value = item.child(Role::Value).map(Node::unparenthesized);
        let literal = value.and_then(integer);
        field.literal = literal.filter(|_| field.flags.contains(Flags::FINAL));
        let scope = self.context.scope;
        let computed = value.filter(|value| literal.is_none() && !value.form().is_literal());
        let initializer = computed.map(|value| self.static_initializer(item, &field, value));
        self.ir.statics.push(Static {
            scope,
            field,
            initializer,
        });
    }

    fn alias(&mut self, item: Node<'t>) {
        let alias = Alias {
            scope: self.context.scope,
            name: declared_name(item),
            generics: type_parameters(item).map(declared_name).collect(),
            target: self.type_or_unknown(item, Role::Type),
        };
        // An alias has no flags, so one that is switched off would hide the one that is built.
        if !self.context.inherited.contains(Flags::NOT_BUILT) {
            self.ir.aliases.push(alias);
        }
    }
}

/// The name of a positional field.
pub fn position_name(position: usize) -> Name {
    position.to_string().into()
}
