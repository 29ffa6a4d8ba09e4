//! Written types and type parameters.

use crate::lowerer::{Lowerer, nested};
use crate::node::{Kind, Node, Role};
use crate::source::DOT;
use threadchart_ir::*;

/// The names in `a.b.C`, whether it was parsed as a type, a name or an expression.
pub fn path_of(node: Node) -> Vec<Name> {
    let mut path = Vec::new();
    let mut rest = Some(node);
    while let Some(node) = rest {
        rest = match node.kind() {
            Kind::Identifier | Kind::TypeName => {
                let parts = node
                    .text()
                    .rsplit(|letter| letter == '.' || DOT.starts_with(letter));
                path.extend(parts.map(|part| threadchart_syntax::intern(part.trim_ascii())));
                None
            }
            Kind::ScopedName | Kind::FieldAccess => {
                path.extend(node.sound_parts().last().map(Node::name));
                node.first_part()
            }
            Kind::GenericType => node.first_part(),
            Kind::AnnotatedType => node.sound_parts().last(),
            _ => None,
        };
    }
    path.reverse();
    path
}

impl<'t> Lowerer<'t> {
    pub fn written(&mut self, node: Node<'t>) -> TypeRefId {
        let written = match node.kind() {
            Kind::Primitive => TypeRef::Primitive(node.name()),
            Kind::ArrayType => {
                let element = self.written_or_unknown(node.child(Role::Element));
                return self.with_dimensions(element, node);
            }
            Kind::AnnotatedType | Kind::Wildcard => {
                let inner = node.parts().find(|part| part.kind().is_type());
                return self.written_or_unknown(inner);
            }
            Kind::GenericType => {
                let list = node.sound_parts().nth(1);
                let arguments = nested(|| self.all_written(list)).into();
                TypeRef::Named {
                    path: path_of(node).into(),
                    arguments,
                }
            }
            _ => return self.named(path_of(node)),
        };
        self.ir.type_refs.intern(written)
    }

    pub fn written_or_unknown(&mut self, node: Option<Node<'t>>) -> TypeRefId {
        match node {
            Some(node) => self.written(node),
            None => self.ir.type_refs.intern(TypeRef::Unknown),
        }
    }

    pub fn named(&mut self, path: Vec<Name>) -> TypeRefId {
        self.ir.type_refs.intern(match path[..] {
            [] => TypeRef::Unknown,
            _ => TypeRef::Named {
                path: path.into(),
                arguments: Box::default(),
            },
        })
    }

    /// The types directly under `list`.
    pub fn all_written(&mut self, list: Option<Node<'t>>) -> Vec<TypeRefId> {
        let types = list
            .into_iter()
            .flat_map(Node::parts)
            .filter(|part| part.kind().is_type());
        types.map(|node| self.written(node)).collect()
    }

    /// The type of a variable, or `None` where it is `var` or left out.
    pub fn declared(&mut self, written: Option<Node<'t>>) -> Option<TypeRefId> {
        written
            .filter(|node| node.text() != "var")
            .map(|node| self.written(node))
    }

    pub fn array_of(&mut self, element: TypeRefId) -> TypeRefId {
        self.ir.type_refs.intern(TypeRef::Array(element))
    }

    /// Adds the `[]` pairs that `owner` has, as in `int[] x` and `int x[]`.
    pub fn with_dimensions(&mut self, element: TypeRefId, owner: Node<'t>) -> TypeRefId {
        let pairs = owner
            .all(Role::Dimensions)
            .flat_map(|list| list.all_of_kind(Kind::OpenBracket));
        pairs.fold(element, |element, _| self.array_of(element))
    }

    pub fn generics(&mut self, list: Node<'t>) -> Vec<Generic> {
        let generics = list.sound_parts().filter_map(|parameter| {
            Some(Generic {
                name: parameter.child_of_kind(Kind::TypeName)?.name(),
                bounds: self.all_written(parameter.child_of_kind(Kind::TypeBound)),
            })
        });
        generics.collect()
    }
}
