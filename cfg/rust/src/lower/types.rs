//! Written types, paths and generics.

use super::Lowering;
use super::kinds::{Kind, Role, Syntax};
use crate::deeper;
use crate::scan::PATH_JOINT;
use threadchart_ir::{Generic, ItemPath, Name, TypeRef, TypeRefId};
use threadchart_syntax::{Node, intern};

/// Arguments and components that nest deeper than this are unknown.
const MAX_NESTING: usize = 64;

impl<'t> Lowering<'t> {
    /// The type that fills `role` in `parent`.
    pub(super) fn type_in(&mut self, parent: Node<'t>, role: Role) -> Option<TypeRefId> {
        parent.child(role).map(|node| self.written_type(node))
    }

    pub(super) fn type_or_unknown(&mut self, parent: Node<'t>, role: Role) -> TypeRefId {
        self.nested_type(parent.child(role), 0)
    }

    pub(super) fn written_type(&mut self, node: Node<'t>) -> TypeRefId {
        deeper(|| self.nested_type(Some(node), 0))
    }

    /// The path of an expression or a pattern. Type arguments after its last name are left out.
    pub(super) fn item_path(&mut self, mut node: Node<'t>) -> ItemPath {
        if matches!(node.form(), Kind::Turbofish | Kind::Generic) {
            node = node.first().unwrap_or(node);
        }
        let qualifier = match is_joined(node) {
            true => {
                let mut whole = deeper(|| self.named_type(node, 0));
                if let TypeRef::Named { path, .. } = &mut whole {
                    *path = path[..path.len() - 1].into();
                }
                Some(self.ir.type_refs.intern(whole))
            }
            false => self.type_in(node, Role::Path),
        };
        ItemPath {
            qualifier,
            name: intern(last_segment(node)),
        }
    }

    /// The types of `: A + B`.
    pub(super) fn bounds(&mut self, owner: Node<'t>) -> Vec<TypeRefId> {
        self.types(owner.list(Role::Bounds), 0).into()
    }

    /// Gives the present scope the type parameters of `item`, and adds its `where` clause.
    pub(super) fn generics(&mut self, item: Node<'t>) {
        for parameter in type_parameters(item) {
            let generic = Generic {
                name: declared_name(parameter),
                bounds: self.bounds(parameter),
            };
            self.ir.scopes[self.context.scope].generics.push(generic);
        }
        for predicate in item
            .child_of(Kind::Where)
            .into_iter()
            .flat_map(Node::named_children)
        {
            let mut subject = predicate.child(Role::Left);
            if let Some(ranked) = subject.filter(|it| it.form() == Kind::HigherRanked) {
                subject = ranked.child(Role::Type);
            }
            let bounds = self.bounds(predicate);
            let own = self.context.scope;
            let scopes = &mut self.ir.scopes;
            // A method may bound a parameter of its impl.
            for scope in [Some(own), scopes[own].parent].into_iter().flatten() {
                let mut generics = scopes[scope].generics.iter_mut();
                if let Some(generic) =
                    generics.find(|it| Some(it.name.as_str()) == subject.map(Node::word))
                {
                    generic.bounds.extend(bounds);
                    break;
                }
            }
        }
    }

    fn types(&mut self, nodes: impl Iterator<Item = Node<'t>>, nesting: usize) -> Box<[TypeRefId]> {
        let is_type =
            |kind: Kind| !matches!(kind, Kind::NoType | Kind::Block) && !kind.is_literal();
        let types = nodes.filter(|node| is_type(node.form()));
        types
            .map(|node| self.nested_type(Some(node), nesting))
            .collect()
    }

    fn nested_type(&mut self, node: Option<Node<'t>>, nesting: usize) -> TypeRefId {
        let Some(node) = node.filter(|_| nesting < MAX_NESTING) else {
            return self.ir.type_refs.intern(TypeRef::Unknown);
        };
        let nesting = nesting + 1;
        let written = match node.form() {
            Kind::Segment if node.text() == "_" => TypeRef::Unknown,
            Kind::Identifier | Kind::SelfValue | Kind::Segment | Kind::Scoped | Kind::Generic => {
                self.named_type(node, nesting)
            }
            Kind::Primitive => TypeRef::Primitive(node.name()),
            Kind::UnitType => TypeRef::Primitive("()".into()),
            Kind::ReferenceType => {
                TypeRef::Reference(self.nested_type(node.child(Role::Type), nesting))
            }
            Kind::ArrayType => TypeRef::Array(self.nested_type(node.child(Role::Element), nesting)),
            Kind::TupleType if node.has_token(",") => {
                TypeRef::Tuple(self.types(node.named_children(), nesting))
            }
            Kind::TupleType | Kind::Bracketed => return self.nested_type(node.first(), nesting),
            Kind::HigherRanked | Kind::TypeBinding | Kind::Parameter => {
                return self.nested_type(node.child(Role::Type), nesting);
            }
            Kind::FunctionType if !self.notes.builtins.contains_key(&node.range().start) => {
                TypeRef::Function {
                    parameters: self.types(node.list(Role::Parameters), nesting),
                    result: node
                        .child(Role::ReturnType)
                        .map(|it| self.nested_type(Some(it), nesting)),
                }
            }
            Kind::TraitType | Kind::BoundedType => {
                TypeRef::Bounds(self.types(summands(node).into_iter(), nesting))
            }
            Kind::Qualified => TypeRef::AsTrait {
                subject: self.nested_type(node.child(Role::Type), nesting),
                as_trait: self.nested_type(node.child(Role::Alias), nesting),
            },
            _ => TypeRef::Unknown,
        };
        self.ir.type_refs.intern(written)
    }

    /// A path keeps the last type arguments that it has. `<T as Trait>::Item` reads as `T::Item`.
    fn named_type(&mut self, node: Node<'t>, nesting: usize) -> TypeRef {
        let (mut path, mut arguments) = (Vec::<Name>::new(), None);
        let mut rest = Some(node);
        while let Some(node) = rest {
            rest = match node.form() {
                Kind::Generic => {
                    arguments = arguments.or(node.child(Role::TypeArguments));
                    node.child(Role::Type)
                }
                Kind::Bracketed | Kind::Qualified => node.first(),
                Kind::Scoped => {
                    path.extend(segments_backwards(node).map(intern));
                    node.child(Role::Path)
                }
                Kind::Identifier | Kind::SelfValue | Kind::Segment | Kind::Primitive => {
                    path.extend(segments_backwards(node).map(intern));
                    None
                }
                _ => return TypeRef::Unknown,
            };
        }
        path.reverse();
        let written = || arguments.into_iter().flat_map(Node::named_children);
        let mut arguments = self.types(written(), nesting).into_vec();
        // A number that comes last, as a queue's capacity does, takes no type's position.
        let number = written().last().filter(|it| it.form() == Kind::Integer);
        arguments.extend(number.map(|it| self.ir.type_refs.intern(TypeRef::Primitive(it.name()))));
        TypeRef::Named {
            path: path.into(),
            arguments: arguments.into(),
        }
    }
}

/// The word that a path ends with, which may have several segments.
pub fn last_part(path: Node) -> Node {
    path.child(Role::Name).unwrap_or(path)
}

/// The segments of [`last_part`], last first.
pub fn segments_backwards(path: Node<'_>) -> impl Iterator<Item = &str> {
    let mut rest = Some(last_part(path).word());
    std::iter::from_fn(move || {
        let word = rest?;
        let split = (!word.is_ascii())
            .then(|| word.rsplit_once(PATH_JOINT))
            .flatten();
        rest = split.map(|(before, _)| before);
        Some(split.map_or(word, |(_, last)| last))
    })
}

/// Whether [`last_part`] has several segments.
pub fn is_joined(path: Node) -> bool {
    segments_backwards(path).nth(1).is_some()
}

pub fn last_segment(path: Node<'_>) -> &str {
    segments_backwards(path).next().unwrap_or("")
}

pub fn declared_name(declaration: Node) -> Name {
    intern(declaration.child(Role::Name).map_or("", Node::word))
}

pub fn type_parameters(item: Node) -> impl Iterator<Item = Node> {
    item.list(Role::TypeParameters)
        .filter(|it| it.form() == Kind::TypeParameter)
}

/// The traits of `dyn A + B`, however the grammar nests them.
fn summands(bounds: Node) -> Vec<Node> {
    let (mut found, mut pending) = (Vec::new(), vec![bounds]);
    while let Some(node) = pending.pop() {
        match node.form() {
            Kind::TraitType => pending.extend(node.child(Role::Trait)),
            Kind::BoundedType => pending.extend(node.named_children()),
            _ => found.push(node),
        }
    }
    found.reverse();
    found
}
