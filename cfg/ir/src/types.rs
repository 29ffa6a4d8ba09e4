//! Types and paths as the source writes them.

use crate::{IndexVec, Name, ids};
use rustc_hash::FxHashMap;

ids!(pub TypeRefId);

/// A written type. Lifetimes and annotations are left out, and so are const arguments, but for a
/// last one that is a number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeRef {
    /// `Map.Entry<K, V>`, `mpsc::Sender<T>`, `Self`, `T`; also a module that qualifies an
    /// [`ItemPath`]. A leading `::` is dropped. `Item = T` is an argument `T`; a wildcard is its bound.
    Named {
        path: Box<[Name]>,
        arguments: Box<[TypeRefId]>,
    },
    /// Numbers, booleans, characters, `str`, `void`, `()` and `!`; a const argument.
    Primitive(Name),
    /// An array or a slice.
    Array(TypeRefId),
    Tuple(Box<[TypeRefId]>),
    /// A reference or a raw pointer.
    Reference(TypeRefId),
    /// `fn(A) -> R`, and the `Fn`, `FnMut` and `FnOnce` traits.
    Function {
        parameters: Box<[TypeRefId]>,
        result: Option<TypeRefId>,
    },
    /// `dyn A + B`, `impl A + B`, `A & B`.
    Bounds(Box<[TypeRefId]>),
    /// `<T as Trait>`.
    AsTrait {
        subject: TypeRefId,
        as_trait: TypeRefId,
    },
    /// `_`, `?`, or something that the front end could not read.
    Unknown,
}

/// The written types of one file, each stored once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypeRefs {
    types: IndexVec<TypeRefId, TypeRef>,
    ids: FxHashMap<TypeRef, TypeRefId>,
}

impl TypeRefs {
    pub fn intern(&mut self, written: TypeRef) -> TypeRefId {
        if let Some(&id) = self.ids.get(&written) {
            return id;
        }
        let id = self.types.push(written.clone());
        self.ids.insert(written, id);
        id
    }

    pub fn iter(&self) -> impl Iterator<Item = &TypeRef> {
        self.types.iter()
    }

    /// A type with one name and no arguments.
    pub fn simple(&mut self, name: Name) -> TypeRefId {
        self.intern(TypeRef::Named {
            path: Box::new([name]),
            arguments: Box::default(),
        })
    }

    /// Frees what only [`Self::intern`] needs.
    pub(crate) fn finish(&mut self) {
        self.ids = FxHashMap::default();
        self.types.shrink_to_fit();
    }
}

impl std::ops::Index<TypeRefId> for TypeRefs {
    type Output = TypeRef;

    fn index(&self, id: TypeRefId) -> &TypeRef {
        &self.types[id]
    }
}

/// A name that is not a local: `count`, `spawn`, `mpsc::channel`, `Vec::<T>::new`, `Mode::Safe`.
///
/// Java never has a qualifier, because `a.b` may be a field, a type or a package: it is a read of
/// `a`, then of its field `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemPath {
    pub qualifier: Option<TypeRefId>,
    pub name: Name,
}

/// A type parameter, with its bounds (those of `where` clauses too).
#[derive(Clone, Debug, PartialEq)]
pub struct Generic {
    pub name: Name,
    pub bounds: Vec<TypeRefId>,
}
