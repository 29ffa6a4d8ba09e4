//! Functions, closures, async blocks and the initialisers of statics.

use super::Lowering;
use super::anatomy::Setting;
use super::block::Sink;
use super::drops::{Lifetime, Regions};
use super::kinds::{Kind, Role, Syntax};
use super::loops::JumpTarget;
use super::types::{declared_name, type_parameters};
use super::variables::{Holds, Variable};
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_ir::{
    Body, BodyBuilder, Field, Flags, Function, FunctionId, FunctionKind, IndexVec, LocalId, Name,
    Op, Operand, ScopeKind, Span, Terminator, TypeRef,
};
use threadchart_syntax::Node;

/// A function that is being written.
#[derive(Default)]
pub struct Frame<'t> {
    pub id: Option<FunctionId>,
    pub builder: BodyBuilder,
    pub holds: IndexVec<LocalId, Holds>,
    pub regions: Regions,
    pub targets: Vec<JumpTarget<'t>>,
    pub captures: FxHashMap<Variable, LocalId>,
    /// The index of the outermost frame whose variables it sees.
    pub outermost_visible: usize,
    /// Holds the value of a `return` while locals are dropped.
    pub result: Option<LocalId>,
    /// The variables of `let x;`, which no assignment can find set.
    pub set_once: FxHashSet<LocalId>,
    pub setting: Setting,
}

impl<'t> Lowering<'t> {
    pub(super) fn function(&mut self, item: Node<'t>) {
        let body = item.child(Role::Body);
        let mut function = self.blank_function(FunctionKind::Named, item);
        function.name = declared_name(item);
        function.attributes = self.attribute_names(item);
        function.pool_size = self.attributes(item).and_then(|it| it.pool_size);
        function.result = self.type_in(item, Role::ReturnType);
        function.flags = self.declaration_flags(item) | parameter_flags(item);
        function.flags.set(Flags::ABSTRACT, body.is_none());
        let modifiers = item.child_of(Kind::Modifiers);
        function.flags.set(
            Flags::ASYNC,
            modifiers.is_some_and(|it| it.has_token("async")),
        );
        if type_parameters(item).next().is_some() || body.is_some_and(declares_items) {
            function.inner = self.enter_scope(ScopeKind::Function(self.ir.functions.next_idx()));
        }
        self.generics(item);
        self.context.of_members = Flags::empty();
        let gives_value = function.result.is_some();
        self.write_function(function, item, body, gives_value);
    }

    pub(super) fn static_initializer(
        &mut self,
        item: Node<'t>,
        field: &Field,
        value: Node<'t>,
    ) -> FunctionId {
        let mut function = self.blank_function(FunctionKind::StaticInitializer, item);
        function.flags |= Flags::STATIC;
        function.result = Some(field.declared);
        if declares_items(value) {
            function.inner = self.enter_scope(ScopeKind::Function(self.ir.functions.next_idx()));
        }
        self.context.of_members = Flags::empty();
        self.write_function(function, item, Some(value), true)
    }

    /// A closure or an async block.
    pub(super) fn closure(&mut self, node: Node<'t>) -> Operand {
        let (kind, body) = match node.form() {
            Kind::Closure => (FunctionKind::Closure, node.child(Role::Body)),
            _ => (FunctionKind::AsyncBlock, node.first()),
        };
        let mut function = self.blank_function(kind, node);
        function.enclosing = self.frame.id;
        function.result = self.type_in(node, Role::ReturnType);
        function.flags.set(
            Flags::ASYNC,
            kind == FunctionKind::Closure && node.has_token("async"),
        );
        let function = self.write_function(function, node, body, true);
        let moves = node.has_token("move");
        Operand::Local(self.set(Holds::Anything, node.span(), |dest| Op::Closure {
            dest,
            function,
            moves,
        }))
    }

    fn blank_function(&self, kind: FunctionKind, node: Node<'t>) -> Function {
        let first_token = || node.descendants().find(|it| it.children().next().is_none());
        let name_span = node
            .child(Role::Name)
            .or_else(first_token)
            .unwrap_or(node)
            .span();
        // What a macro's body declares has no text of its own, but still needs a last byte.
        let span = node.span().to(name_span);
        let first_end = self.source.ceil_char_boundary(span.start as usize + 1) as u32;
        Function {
            name: Name::default(),
            kind,
            scope: self.context.scope,
            inner: self.context.scope,
            enclosing: None,
            flags: self.context.inherited,
            attributes: Vec::new(),
            pool_size: None,
            result: None,
            body: Body::default(),
            span: span.to(Span::new(span.start, first_end)),
            name_span,
        }
    }

    fn write_function(
        &mut self,
        function: Function,
        item: Node<'t>,
        body: Option<Node<'t>>,
        gives_value: bool,
    ) -> FunctionId {
        let span = function.span;
        let outermost_visible = match function.enclosing {
            Some(_) => self.frame.outermost_visible,
            None => self.outer_frames.len() + 1,
        };
        let id = self.ir.functions.next_idx();
        let frame = Frame {
            id: Some(id),
            outermost_visible,
            ..Frame::default()
        };
        self.outer_frames
            .push(std::mem::replace(&mut self.frame, frame));
        self.note_function(&function, item, body);
        self.ir.functions.push(function);
        let value = self.region(Lifetime::Temporaries, span, |this| {
            let all = item
                .child(Role::Parameters)
                .into_iter()
                .flat_map(Node::children);
            for parameter in all.filter(|it| it.is_named() || it.text() == "_") {
                if !this.attribute_flags(parameter).contains(Flags::NOT_BUILT) {
                    this.parameter(parameter);
                }
            }
            match body {
                Some(body) if gives_value => return this.moved_value(body),
                Some(body) => this.flow(body, Sink::Unit),
                None => {}
            }
            Operand::Other
        });
        self.terminate(Terminator::Return(value), Span::default());
        let outer = self.outer_frames.pop().unwrap_or_default();
        let mut written = std::mem::replace(&mut self.frame, outer).builder.finish();
        if body.is_none() {
            (written.blocks, written.instructions) = Default::default();
        }
        self.ir.functions[id].body = written;
        id
    }

    fn parameter(&mut self, parameter: Node<'t>) {
        let (pattern, declared) = match parameter.form() {
            Kind::Parameter => (
                parameter.child(Role::Pattern),
                self.type_in(parameter, Role::Type),
            ),
            Kind::SelfParameter => (parameter.child_of(Kind::SelfValue), None),
            Kind::VariadicParameter | Kind::Error => return,
            // The 2015 edition lets a trait's method give a type alone.
            Kind::Segment | Kind::Generic | Kind::Primitive | Kind::ReferenceType => {
                (None, Some(self.written_type(parameter)))
            }
            _ => (Some(parameter), None),
        };
        if let Some(name) = pattern.filter(|name| name.form() == Kind::SelfValue) {
            let local = self.variable(
                name,
                if borrows(parameter) {
                    Holds::Plain
                } else {
                    Holds::Anything
                },
            );
            self.declare_type(local, declared);
            self.make_visible(self.spelling(name), local);
            self.drop_variable(local);
            self.frame.builder.body.receiver = Some(local);
            return;
        }
        let pattern = self.pattern(pattern);
        let declared = declared.filter(|&it| self.ir.type_refs[it] != TypeRef::Unknown);
        let local = self.receiving_local(pattern, Holds::Anything, parameter.span());
        self.declare_type(local, declared);
        self.frame.builder.body.parameters.push(local);
        self.receive(pattern, local);
    }
}

fn declares_items(body: Node) -> bool {
    body.descendants().any(|node| node.form().is_item())
}

/// Whether a receiver is a reference, pinned or not.
fn borrows(receiver: Node) -> bool {
    receiver
        .descendants()
        .any(|node| !node.is_named() && node.text() == "&")
}

fn parameter_flags(function: Node) -> Flags {
    let mut parameters = function.list(Role::Parameters);
    let receiver = parameters
        .clone()
        .next()
        .filter(|it| it.child_of(Kind::SelfValue).is_some());
    let mut flags = match receiver {
        None => Flags::STATIC,
        Some(receiver) if !borrows(receiver) => Flags::CONSUMES_RECEIVER,
        Some(receiver) => {
            let mut from_ampersand = receiver.descendants().skip_while(|it| it.text() != "&");
            match from_ampersand.any(|it| it.form() == Kind::Mutable) {
                true => Flags::MUTABLE,
                false => Flags::empty(),
            }
        }
    };
    flags.set(
        Flags::VARIADIC,
        parameters.any(|it| it.form() == Kind::VariadicParameter),
    );
    flags
}
