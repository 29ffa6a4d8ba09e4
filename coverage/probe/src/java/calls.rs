//! A call as it is written, and what declared types say of it.

use super::watcher::{Step, Watcher};
use crate::insertions::{Layer, Number};
use threadchart_ir::{Body, Callee, FunctionId, FunctionKind, Instruction, LocalId, Name};
use threadchart_ir::{Op, Operand, Place, Span};
use threadchart_pcfg::{ObjectKind, Pcfg};
use threadchart_resolve::{Flow, Home, Selector, Target, TypeId, TypeInfo};

pub struct Shape<'a> {
    pub name: Name,
    pub callee: Callee,
    pub arguments: &'a [Operand],
}

pub struct Call<'s, 'a> {
    pcfg: &'a Pcfg,
    pub step: &'s Step<'a>,
    pub at: u32,
    pub name: &'static str,
    arguments: &'a [Operand],
    /// Not known for a method reference.
    pub arity: Option<usize>,
    pub receiver: Receiver,
    /// The receiver's type, if that is in the source or in the table.
    pub declared: Option<TypeId>,
    /// That type has the method in the source, so its signature may not be the JDK's.
    pub is_redeclared: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Receiver {
    Written(Span),
    /// `this` or `Outer.this`.
    Implied(String),
    Super,
    /// A class, or a name that may be one.
    Type(Span),
    /// A static method's, or an instance that has no name.
    None,
}

impl<'a> Shape<'a> {
    pub fn of(op: &'a Op) -> Option<Self> {
        let Op::Call {
            callee, arguments, ..
        } = op
        else {
            return None;
        };
        let name = match *callee {
            Callee::Method { name, .. } | Callee::SuperMethod(name) => name,
            Callee::Named(path) => path.name,
            _ => return None,
        };
        Some(Self {
            name,
            callee: *callee,
            arguments,
        })
    }
}

impl<'s, 'a> Call<'s, 'a> {
    /// `None` for a call that nobody wrote, such as the `close` of a resource.
    pub fn new(watcher: &Watcher<'_, 'a>, step: &'s Step<'a>) -> Option<Self> {
        let (shape, Instruction { at, span, .. }) =
            (Shape::of(&step.instruction.op)?, step.instruction);
        let (tokens, is_reference) = (
            &watcher.tokens,
            step.function.kind == FunctionKind::MethodReference,
        );
        let name = tokens.at(*at);
        if tokens.text(name) != shape.name.as_str() || !is_reference && tokens.text(name + 1) != "("
        {
            return None;
        }
        let mut summarised = step
            .flows()
            .filter_map(|flow| match flow {
                Flow::Call(call) => Some(call),
                _ => None,
            })
            .peekable();
        let var = summarised.peek().and_then(|call| call.receiver);
        let receiver = match shape.callee {
            Callee::Method { receiver, .. } => {
                let written = tokens.qualifier(span.start, name)?;
                if sets_up_mock(step, receiver) {
                    return None;
                }
                match var.is_some() || !is_reference && is_value(step, receiver) {
                    true => Receiver::Written(written),
                    false => Receiver::Type(written),
                }
            }
            Callee::SuperMethod(_) => Receiver::Super,
            _ => (var.and_then(|var| watcher.instance(step, var)))
                .map_or(Receiver::None, Receiver::Implied),
        };
        Some(Self {
            pcfg: watcher.pcfg,
            step,
            at: *at,
            name: shape.name.as_str(),
            arguments: shape.arguments,
            arity: (!is_reference).then_some(shape.arguments.len()),
            receiver,
            declared: var.and_then(|var| step.summary.variables[var].declared.ty.head()),
            is_redeclared: summarised.any(|call| {
                matches!(
                    call.target,
                    Target::Function(_)
                        | Target::Dispatch(Selector {
                            declared: Some(_),
                            ..
                        })
                )
            }),
        })
    }

    /// Whether it is one of these methods: `name`, or `name/2` for two arguments.
    pub fn is(&self, methods: &str) -> bool {
        methods
            .split_whitespace()
            .any(|method| match method.split_once('/') {
                Some((name, count)) => {
                    name == self.name && self.arity.is_none_or(|it| count.parse() == Ok(it))
                }
                None => method == self.name,
            })
    }

    /// Whether the receiver's type is, or descends from, one of these types of the JDK.
    pub fn is_on(&self, types: &str) -> bool {
        let all = &self.pcfg.declarations.types;
        let lineage = self
            .declared
            .iter()
            .flat_map(|id| std::iter::once(id).chain(&all[*id].ancestors));
        lineage
            .map(|&id| &all[id])
            .any(|it| is_listed(it) && types.split_whitespace().any(|name| it.name == name))
    }

    /// The same, or else the type is not known and `otherwise` holds.
    pub fn is_on_or(&self, types: &str, otherwise: bool) -> bool {
        self.is_on(types) || self.declared.is_none() && otherwise
    }

    pub fn acts_on(&self, kind: ObjectKind) -> bool {
        (self.step.operations(self.pcfg)).any(|(_, object)| object.kind == kind)
    }

    pub fn span(&self) -> Span {
        self.step.instruction.span
    }

    /// The lambda or method reference that is written as an argument.
    pub fn lambda(&self, index: usize) -> Option<FunctionId> {
        lambda_in(self.step, *self.arguments.get(index)?)
    }

    pub fn has_value_receiver(&self) -> bool {
        matches!(self.receiver, Receiver::Written(_) | Receiver::Implied(_))
    }
}

impl Watcher<'_, '_> {
    /// Passes the receiver through one of the stub's methods.
    pub fn pass_receiver(&mut self, call: &Call, method: &str, leading: impl std::fmt::Display) {
        match &call.receiver {
            Receiver::Written(span) => self.pass(*span, method, leading),
            Receiver::Implied(instance) => {
                let before = format!("{}.{method}({leading},{instance}).", self.stub);
                let name = self.tokens.span(self.tokens.at(call.at));
                self.draft
                    .wrap(name, Layer::Operation, before, String::new());
            }
            _ => {}
        }
    }

    /// Watches a call by passing its receiver through one of the stub's methods, if it has one.
    pub fn watch_receiver(&mut self, call: &Call, method: &str) {
        if let Some(site) = self.site_of(call) {
            self.pass_receiver(call, method, site);
        }
    }

    /// A number for the call, unless no probe can get at its receiver.
    pub fn site_of(&mut self, call: &Call) -> Option<Number> {
        let obstacle = match call.receiver {
            Receiver::Written(_) | Receiver::Implied(_) => return Some(self.site(call.at)),
            Receiver::Super => "no probe can come between `super` and its method",
            Receiver::Type(_) | Receiver::None => "no probe can name its receiver",
        };
        self.give_up(call.at, obstacle);
        None
    }

    /// Turns `Type::method` into a reference to a method of the stub that takes the receiver.
    pub fn watch_unbound(&mut self, call: &Call) -> bool {
        let Receiver::Type(written) = call.receiver else {
            return false;
        };
        if call.arity.is_some() || call.is_redeclared {
            return false;
        }
        let site = self.site(call.at);
        let before = format!("{}.unbound({site},(", self.stub);
        self.draft
            .wrap(written, Layer::Operation, before, ")null)".to_owned());
        true
    }

    pub fn arguments(&self, call: &Call) -> Option<Vec<Span>> {
        self.tokens
            .arguments(self.tokens.at(call.at) + 1, call.arity?)
    }
}

/// Whether the library table has the class.
pub fn is_listed(class: &TypeInfo) -> bool {
    matches!(class.home, Home::Library(_)) || class.twin.is_some()
}

pub fn lambda_in(step: &Step, argument: Operand) -> Option<FunctionId> {
    match definition(step, argument.local()?)? {
        Op::Closure { function, .. } => Some(*function),
        _ => None,
    }
}

/// What sets a temporary.
fn definition<'a>(step: &Step<'a>, local: LocalId) -> Option<&'a Op> {
    let body: &'a Body = &step.function.body;
    if body.locals[local].name.is_some() {
        return None;
    }
    let earlier = body.instructions.raw[..step.id.index()]
        .iter()
        .map(|it| &it.op);
    earlier.rev().find(|op| op.dest() == Some(local))
}

/// A mocking library takes the next call on such a receiver as a pattern, so no other may come first.
fn sets_up_mock(step: &Step, receiver: LocalId) -> bool {
    let shape = definition(step, receiver).and_then(Shape::of);
    shape.is_some_and(|it| ["verify", "when", "should"].contains(&it.name.as_str()))
}

/// Whether it is an expression by its form alone. A chain of names can be a class.
fn is_value(step: &Step, mut local: LocalId) -> bool {
    loop {
        match definition(step, local) {
            Some(Op::Read {
                place: Place::Field { base, .. },
                ..
            }) => local = *base,
            Some(Op::Read {
                place: Place::Named(_),
                ..
            }) => return false,
            _ => return true,
        }
    }
}
