//! Rust's written types and aliases.

use super::Names;
use super::crates::{Module, TOP};
use super::rust::{Item, Namespace};
use crate::{Ty, TypeId};
use threadchart_ir::{FileId, Name, ScopeId};

impl<'c> Names<'c> {
    pub(super) fn rust_type(
        &mut self,
        file: FileId,
        scope: ScopeId,
        path: &[Name],
        arguments: Vec<Ty>,
    ) -> Ty {
        match path {
            [only] if *only == "Self" => return self.self_type_in(file, scope),
            [first, name] if *first == "Self" => {
                let items = &self.catalog.index.crates.files[file].items;
                return match self
                    .scopes(file, scope)
                    .find_map(|scope| items.get(&(scope, *name))?.first())
                {
                    Some(&Item::Alias(file, index)) => self.alias(file, index, &arguments),
                    _ => Ty::Unknown,
                };
            }
            _ => {}
        }
        let found = self.path_in((file, scope), path, Namespace::Types);
        let name = path[path.len() - 1];
        let catalog = self.catalog;
        match (
            found
                .listed
                .filter(|&listed| catalog.library.types[listed].listed),
            found.item,
        ) {
            (Some(listed), _) => self.used_as(catalog.type_of_library(listed), arguments),
            (None, Some(Item::Type(id))) => {
                self.used_as(self.nearest_alternative(id, (file, scope)), arguments)
            }
            (None, Some(Item::Alias(file, index))) => self.alias(file, index, &arguments),
            // Most crates have such an alias, and it holds its first argument.
            _ if name == "Result" && path.len() > 1 => {
                self.rust_type(file, TOP, &[name], arguments)
            }
            (None, Some(Item::Foreign { standard })) => {
                match self.lock_by_name(name).filter(|_| !standard) {
                    Some(lock) => self.used_as(lock, arguments),
                    None => Ty::Foreign { name, standard },
                }
            }
            _ if path.len() == 1 && is_primitive(name) => Ty::Plain(name),
            _ => Ty::Foreign {
                name,
                standard: path.len() == 1,
            },
        }
    }

    /// Code that follows one of several declarations in their own file is taken to mean that one.
    pub fn nearest_alternative(&self, id: TypeId, (file, scope): Module) -> TypeId {
        let catalog = self.catalog;
        let precedes = |&id: &TypeId| {
            matches!(catalog.types[id].home, crate::Home::Source(own, _) if own == file)
                && catalog.declaration(id).is_some_and(|it| it.inner <= scope)
        };
        catalog.types[id]
            .alternatives
            .iter()
            .copied()
            .chain([id])
            .filter(precedes)
            .max()
            .unwrap_or(id)
    }

    /// Crates often pass on a lock under their own path, and keep its name.
    fn lock_by_name(&self, name: Name) -> Option<TypeId> {
        let library = self.catalog.library;
        let unseen = library.type_near(self.builtins().any, Name::from("unseen"))?;
        Some(self.catalog.type_of_library(library.child(unseen, name)?))
    }

    fn alias(&mut self, file: FileId, index: usize, arguments: &[Ty]) -> Ty {
        let alias = &self.ir(file).aliases[index];
        let target = self.ty_in(file, alias.scope, alias.target);
        // An alias has no scope of its own, so its parameters were read as unknown names.
        fn apply(ty: &Ty, generics: &[Name], arguments: &[Ty]) -> Ty {
            match ty {
                Ty::Foreign { name, .. } if generics.contains(name) => {
                    let given = generics.iter().zip(arguments).find(|(own, _)| *own == name);
                    given.map(|(_, ty)| ty.clone()).unwrap_or_default()
                }
                Ty::Named(id, inner) => {
                    Ty::applied(*id, inner.iter().map(|ty| apply(ty, generics, arguments)))
                }
                _ => ty.clone(),
            }
        }
        if alias.generics.is_empty() {
            target
        } else {
            apply(&target, &alias.generics, arguments)
        }
    }
}

/// In expressions such as `u32::from(x)`, these are plain identifiers.
fn is_primitive(name: Name) -> bool {
    let sized = name
        .strip_prefix(['u', 'i', 'f'])
        .is_some_and(|size| size == "size" || size.parse::<u8>().is_ok());
    sized || matches!(name.as_str(), "bool" | "char" | "str")
}
