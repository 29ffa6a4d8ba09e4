//! Constructors, written and implied, and their calls of `super(…)` and `this(…)`.

use super::class::Parameters;
use super::modifiers::{Modifiers, VISIBILITY};
use crate::anatomy::inside;
use crate::lowerer::{Heading, Lowerer};
use crate::node::{Kind, Node, Role};
use crate::source::CONSTRUCTOR;
use threadchart_ir::*;

/// The `super` or `this` of a call to another constructor.
pub fn constructor_call_keyword(call: Node) -> Option<Node> {
    match call.kind() {
        Kind::ConstructorCall => call.child(Role::Constructor),
        Kind::Call if call.child(Role::Name)?.text() == CONSTRUCTOR => {
            call.child_of_kind(Kind::Super).or(call.child(Role::Object))
        }
        _ => None,
    }
}

/// Whether a statement of a constructor is `super(…)` or `this(…)`.
fn delegation(statement: Node) -> Option<Kind> {
    let call = match statement.kind() {
        Kind::ExpressionStatement => statement.first_part()?,
        _ => statement,
    };
    constructor_call_keyword(call).map(Node::kind)
}

fn statements_of(constructor: Node) -> impl Iterator<Item = Node> {
    constructor
        .child(Role::Body)
        .into_iter()
        .flat_map(Node::parts)
}

impl<'t> Lowerer<'t> {
    pub(super) fn constructors(
        &mut self,
        class: TypeDeclId,
        members: &[Node<'t>],
        parameters: Option<Parameters<'t>>,
        initializer: Option<FunctionId>,
    ) {
        // In a record only the canonical constructor, the one that is implied, has no `this(…)`.
        let is_record = self.ir.types[class].kind == TypeKind::Record;
        let mut needs_implied = true;
        for &node in members {
            if matches!(node.kind(), Kind::Constructor | Kind::CompactConstructor) {
                let delegates = statements_of(node).find_map(delegation);
                needs_implied &= is_record && delegates == Some(Kind::This);
                let header = parameters.filter(|_| node.kind() == Kind::CompactConstructor);
                self.written_constructor(class, node, header, initializer);
            }
        }
        if needs_implied {
            self.implied_constructor(class, parameters, initializer);
        }
    }

    fn written_constructor(
        &mut self,
        class: TypeDeclId,
        node: Node<'t>,
        header: Option<Parameters<'t>>,
        initializer: Option<FunctionId>,
    ) {
        let Modifiers {
            mut flags,
            annotations,
            ..
        } = Modifiers::of(node);
        flags.set(
            Flags::PRIVATE,
            flags.contains(Flags::PRIVATE) || self.ir.types[class].kind == TypeKind::Enum,
        );
        let heading = self.heading(class, node, FunctionKind::Constructor, flags & VISIBILITY);
        self.member(heading, |this| {
            this.signature(node, annotations);
            let passed_on = this.implied_parameters(header);
            let mut rest = statements_of(node);
            let mut scope = node.child(Role::Body).map(inside).unwrap_or_default();
            match statements_of(node).position(|statement| delegation(statement).is_some()) {
                Some(before) => {
                    this.row(rest.by_ref().take(before));
                    if let Some(call) = rest.next() {
                        this.delegate(call, initializer);
                        scope.start = call.span().end;
                    }
                }
                None => this.implied_super(passed_on, initializer),
            }
            this.note_scope(scope);
            this.row(rest);
            this.store_components(header);
        });
    }

    fn delegate(&mut self, call: Node<'t>, initializer: Option<FunctionId>) {
        self.code().note_statement(call.span());
        self.statement(call);
        if delegation(call) == Some(Kind::Super) {
            self.call_initializer(initializer, call.span());
        }
    }

    fn implied_constructor(
        &mut self,
        class: TypeDeclId,
        parameters: Option<Parameters<'t>>,
        initializer: Option<FunctionId>,
    ) {
        let TypeDecl {
            name,
            kind,
            flags,
            name_span,
            ..
        } = self.ir.types[class];
        let visibility = if kind == TypeKind::Enum {
            Flags::PRIVATE
        } else {
            flags & VISIBILITY
        };
        let heading = Heading {
            kind: FunctionKind::Constructor,
            ..self.synthetic(class, name, visibility, name_span)
        };
        self.member(heading, |this| {
            let passed_on = this.implied_parameters(parameters);
            this.implied_super(passed_on, initializer);
            this.store_components(parameters);
        });
    }

    /// Declares them, and returns those that go on to the superclass.
    fn implied_parameters(&mut self, parameters: Option<Parameters<'t>>) -> Box<[Operand]> {
        match parameters {
            Some(Parameters::Components(header)) => self.parameters(header),
            Some(Parameters::ArgumentsOf(creation)) => {
                let code = self.code();
                let arguments = creation.all(Role::Arguments).flat_map(Node::sound_parts);
                code.body.parameters = arguments
                    .map(|argument| code.temporary(argument.span()))
                    .collect();
                return code
                    .body
                    .parameters
                    .iter()
                    .copied()
                    .map(Operand::Local)
                    .collect();
            }
            None => {}
        }
        Box::default()
    }

    fn implied_super(&mut self, arguments: Box<[Operand]>, initializer: Option<FunctionId>) {
        let span = self.current().name_span;
        self.emit_call(Callee::SuperConstructor, arguments, span, span.start);
        self.call_initializer(initializer, span);
    }

    fn call_initializer(&mut self, initializer: Option<FunctionId>, span: Span) {
        if let Some(function) = initializer {
            self.emit_call(
                Callee::Initializer(function),
                Box::default(),
                span,
                span.start,
            );
        }
    }

    fn store_components(&mut self, parameters: Option<Parameters<'t>>) {
        if let Some(Parameters::Components(_)) = parameters {
            for local in self.code().body.parameters.clone() {
                if let Local {
                    name: Some(name),
                    span,
                    ..
                } = self.code().body.locals[local]
                {
                    self.write_own_field(name, Operand::Local(local), span);
                }
            }
        }
    }
}
