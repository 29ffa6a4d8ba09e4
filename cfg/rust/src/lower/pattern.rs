//! Reads patterns into a form that says at once what each part tests and binds.

use super::Lowering;
use super::item::position_name;
use super::kinds::{Kind, Role, Syntax};
use super::types::is_joined;
use crate::deeper;
use threadchart_ir::{IndexVec, ItemPath, LocalId, Name, Operand, Pattern, Place, Span, ids};
use threadchart_syntax::Node;

ids!(pub PartId);

pub type Patterns<'t> = IndexVec<PartId, Part<'t>>;

/// A pattern, or a part of one.
pub struct Part<'t> {
    pub form: Form<'t>,
    /// What the value itself is tested for.
    pub shape: Option<Shape<'t>>,
    pub components: Vec<(Step, PartId)>,
    pub span: Span,
    /// It or a component tests something.
    pub tests: bool,
    /// It or a component binds a variable.
    pub binds: bool,
    /// It or a component binds a variable by value.
    pub moves: bool,
    /// It or a component binds a variable by `ref`.
    pub borrows: bool,
    /// Its variables take all of the value, so that nothing is left to drop.
    pub consumes: bool,
}

#[derive(Clone, Copy)]
pub enum Form<'t> {
    Binding {
        name: Node<'t>,
        mode: Mode,
    },
    /// One of the components fits.
    Alternatives,
    /// All of the components fit.
    Structure,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Value,
    Reference { mutable: bool },
}

#[derive(Clone, Copy)]
pub struct Shape<'t> {
    pub pattern: Pattern,
    /// Two shapes with different keys fit different values. Ranges and constants have none.
    pub key: Option<&'t str>,
}

/// The way from a value to one of its components.
#[derive(Clone, Copy)]
pub enum Step {
    Same,
    Field(Name),
    Variant(ItemPath, Name),
    Element(Operand),
    Deref,
}

impl Step {
    pub fn from(self, base: LocalId) -> Place {
        match self {
            Self::Same => Place::Local(base),
            Self::Field(name) => Place::Field { base, name },
            Self::Variant(variant, name) => Place::Variant {
                base,
                variant,
                name,
            },
            Self::Element(index) => Place::Element { base, index },
            Self::Deref => Place::Deref(base),
        }
    }

    /// The step to a component of a tuple, of a slice, or of the tuple struct at `path`. One that
    /// comes after `..` has no known position, and takes a name that no field has.
    pub fn positional(position: Option<usize>, is_slice: bool, path: Option<ItemPath>) -> Self {
        let name = position.map_or_else(|| "..".into(), position_name);
        match path {
            Some(path) => Self::Variant(path, name),
            None if is_slice => {
                Self::Element(position.map_or(Operand::Other, |it| Operand::Integer(it as i32)))
            }
            None => Self::Field(name),
        }
    }
}

const UNKNOWN: Shape = Shape {
    pattern: Pattern::Other,
    key: None,
};

impl<'t> Lowering<'t> {
    /// A pattern that is missing reads as `_`.
    pub(super) fn pattern(&mut self, node: Option<Node<'t>>) -> PartId {
        match node {
            Some(node) => deeper(|| self.part(node, Mode::Value)),
            None => self.add_part(Form::Structure, None, Vec::new(), Span::default()),
        }
    }

    /// The alternatives of a pattern, or the pattern alone.
    pub(super) fn alternatives_of(&self, id: PartId) -> Vec<PartId> {
        match &self.patterns[id] {
            Part {
                form: Form::Alternatives,
                components,
                ..
            } => components.iter().map(|&(_, part)| part).collect(),
            _ => vec![id],
        }
    }

    fn part(&mut self, node: Node<'t>, mode: Mode) -> PartId {
        let (span, inner) = (node.span(), node.named_children().last());
        let (shape, components) = match node.form() {
            Kind::Identifier
                if !node.word().starts_with(char::is_uppercase) && !is_joined(node) =>
            {
                return self.add_part(Form::Binding { name: node, mode }, None, Vec::new(), span);
            }
            Kind::CapturedPattern => {
                let (name, whole) = (node.first().unwrap_or(node), self.pattern(inner));
                let shape = None;
                return self.add_part(
                    Form::Binding { name, mode },
                    shape,
                    vec![(Step::Same, whole)],
                    span,
                );
            }
            Kind::RefPattern | Kind::MutPattern if let Some(inner) = inner => {
                let mode = match (node.form(), mode) {
                    (Kind::RefPattern, _) => Mode::Reference { mutable: false },
                    (_, Mode::Reference { .. }) => Mode::Reference { mutable: true },
                    (_, Mode::Value) => Mode::Value,
                };
                return deeper(|| self.part(inner, mode));
            }
            Kind::OrPattern => return self.or_pattern(node),
            Kind::TuplePattern if is_parenthesized(node) => {
                return self.pattern(elements(node).next());
            }
            Kind::TuplePattern => (None, self.positional(node, None)),
            Kind::SlicePattern => (Some(UNKNOWN), self.positional(node, None)),
            Kind::TupleStructPattern if self.notes.builtins.contains_key(&node.range().start) => {
                (Some(UNKNOWN), Vec::new())
            }
            Kind::TupleStructPattern | Kind::StructPattern => {
                let path = self.item_path(node.child(Role::Type).unwrap_or(node));
                let components = match node.form() {
                    Kind::StructPattern => self.field_patterns(node, path),
                    _ => self.positional(node, Some(path)),
                };
                (self.named_shape(path), components)
            }
            Kind::ReferencePattern => (None, vec![(Step::Deref, self.pattern(inner))]),
            Kind::Identifier | Kind::Scoped | Kind::Turbofish => {
                let path = self.item_path(node);
                (self.named_shape(path), Vec::new())
            }
            kind if kind.is_literal() => {
                let pattern = Pattern::Literal(self.literal(node));
                let key = Some(span.text(self.source)).filter(|text| !text.is_empty());
                (Some(Shape { pattern, key }), Vec::new())
            }
            _ if !node.is_named() || node.form() == Kind::RestPattern => (None, Vec::new()),
            _ => (Some(UNKNOWN), Vec::new()),
        };
        let id = self.add_part(Form::Structure, shape, components, span);
        self.patterns[id].consumes &= node.child_of(Kind::RestPattern).is_none();
        id
    }

    /// None for a struct, which has no other shape.
    fn named_shape(&self, path: ItemPath) -> Option<Shape<'t>> {
        let name = path.name.as_str();
        if name == "Self" || path.qualifier.is_none() && self.notes.structs.contains(name) {
            return None;
        }
        let is_constant = name.len() > 1 && !name.contains(char::is_lowercase);
        Some(Shape {
            pattern: Pattern::Named(path),
            key: (!is_constant).then_some(name),
        })
    }

    fn or_pattern(&mut self, node: Node<'t>) -> PartId {
        let (mut alternatives, mut pending) = (Vec::new(), vec![node]);
        while let Some(node) = pending.pop() {
            match node.form() {
                Kind::OrPattern => pending.extend(elements(node)),
                _ => alternatives.push(node),
            }
        }
        let parts = alternatives
            .into_iter()
            .rev()
            .map(|it| (Step::Same, self.pattern(Some(it))));
        let components = parts.collect();
        self.add_part(Form::Alternatives, None, components, node.span())
    }

    fn positional(&mut self, node: Node<'t>, path: Option<ItemPath>) -> Vec<(Step, PartId)> {
        let (mut components, mut position) = (Vec::new(), Some(0));
        for element in elements(node) {
            let is_rest = element.form() == Kind::RestPattern;
            if is_rest
                || element.child_of(Kind::RestPattern).is_some()
                    && element.form() == Kind::CapturedPattern
            {
                position = None;
                components.extend((!is_rest).then(|| (Step::Same, self.pattern(Some(element)))));
                continue;
            }
            let step = Step::positional(position, node.form() == Kind::SlicePattern, path);
            components.push((step, self.pattern(Some(element))));
            position = position.map(|position| position + 1);
        }
        components
    }

    fn field_patterns(&mut self, node: Node<'t>, path: ItemPath) -> Vec<(Step, PartId)> {
        let mut components = Vec::new();
        for field in self.built(node.children().filter(|it| it.form() == Kind::FieldPattern)) {
            let Some(name) = field.child(Role::Name) else {
                continue;
            };
            let mutable = field.child_of(Kind::Mutable).is_some();
            let mode = if field.has_token("ref") {
                Mode::Reference { mutable }
            } else {
                Mode::Value
            };
            let part = match field.child(Role::Pattern) {
                Some(pattern) => self.pattern(Some(pattern)),
                None => self.add_part(Form::Binding { name, mode }, None, Vec::new(), name.span()),
            };
            components.push((Step::Variant(path, name.name()), part));
        }
        components
    }

    fn add_part(
        &mut self,
        form: Form<'t>,
        shape: Option<Shape<'t>>,
        components: Vec<(Step, PartId)>,
        span: Span,
    ) -> PartId {
        let parts = || components.iter().map(|&(_, part)| &self.patterns[part]);
        let mode = match form {
            Form::Binding { mode, .. } => Some(mode),
            _ => None,
        };
        let by_value = mode == Some(Mode::Value);
        let tests = match form {
            Form::Alternatives => parts().all(|part| part.tests),
            _ => shape.is_some() || parts().any(|part| part.tests),
        };
        let part = Part {
            tests,
            binds: mode.is_some() || parts().any(|part| part.binds),
            moves: by_value || parts().any(|part| part.moves),
            borrows: mode.is_some() && !by_value || parts().any(|part| part.borrows),
            consumes: by_value || !components.is_empty() && parts().all(|part| part.consumes),
            form,
            shape,
            components,
            span,
        };
        self.patterns.push(part)
    }
}

/// The patterns in a list. The grammar has no named node for `_`.
pub fn elements(list: Node) -> impl Iterator<Item = Node> {
    let is_element = |it: &Node| it.role() != Role::Type && (it.is_named() || it.text() == "_");
    list.children().filter(is_element)
}

fn is_parenthesized(tuple: Node) -> bool {
    !tuple.has_token(",")
        && elements(tuple)
            .next()
            .is_some_and(|it| it.form() != Kind::RestPattern)
}
