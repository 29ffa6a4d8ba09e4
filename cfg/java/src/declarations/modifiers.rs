//! Modifiers and annotations.

use super::path_of;
use crate::node::{Kind, Node, Role};
use threadchart_ir::{Flags, Name, Span};

pub const VISIBILITY: Flags = Flags::PUBLIC.union(Flags::PROTECTED).union(Flags::PRIVATE);

#[derive(Default)]
pub struct Modifiers {
    pub flags: Flags,
    pub annotations: Vec<Name>,
    /// The keyword of a `synchronized` method.
    pub synchronized: Option<Span>,
}

impl Modifiers {
    pub fn of(declaration: Node) -> Self {
        let mut modifiers = Self::default();
        let list = declaration
            .children()
            .next()
            .filter(|first| first.kind() == Kind::Modifiers);
        for word in list.into_iter().flat_map(Node::children) {
            match word.kind() {
                Kind::Public => modifiers.flags |= Flags::PUBLIC,
                Kind::Protected => modifiers.flags |= Flags::PROTECTED,
                Kind::Private => modifiers.flags |= Flags::PRIVATE,
                Kind::Abstract => modifiers.flags |= Flags::ABSTRACT,
                Kind::Static => modifiers.flags |= Flags::STATIC,
                Kind::Final => modifiers.flags |= Flags::FINAL,
                Kind::Volatile => modifiers.flags |= Flags::VOLATILE,
                Kind::SynchronizedKeyword => modifiers.synchronized = Some(word.span()),
                Kind::Annotation => {
                    let name = word.child(Role::Name).and_then(|name| path_of(name).pop());
                    modifiers.annotations.extend(name);
                }
                _ => {}
            }
        }
        modifiers
    }
}
