//! What a Rust path in an expression or a pattern names.

use super::Summarizer;
use crate::names::{Found, Item, Namespace};
use crate::overloads::Candidates;
use crate::{FieldId, Ty, TypeId};
use threadchart_ir::{Flags, ItemPath, Name, TypeRef};

/// What a path in an expression names.
pub(super) enum Meaning {
    Functions(Candidates),
    Static(FieldId),
    /// A struct or a variant: its type, its first field and how many it has.
    Shape(TypeId, FieldId, usize),
    Listed(Ty, Name),
    /// A name under a type, which that type does not declare.
    Under(Ty),
    Foreign {
        standard: bool,
    },
}

impl Summarizer<'_, '_> {
    pub(super) fn meaning(&mut self, ItemPath { qualifier, name }: ItemPath) -> Meaning {
        let (catalog, scope) = (self.catalog, self.function.inner);
        let Some(qualifier) = qualifier else {
            if name == "Self" {
                let own = self.names.self_type(scope).head();
                return own.map_or(Meaning::Foreign { standard: true }, |id| {
                    self.shape(id, None)
                });
            }
            let found = self.names.path(scope, &[name], Namespace::Values);
            return self.meaning_of(found);
        };
        let written = &catalog.workspace.files[self.file].ir.type_refs[qualifier];
        let ty = match *written {
            TypeRef::AsTrait { as_trait, .. } if self.declares_method(as_trait, name) => {
                self.names.ty(scope, as_trait)
            }
            _ => self.names.ty(scope, qualifier),
        };
        let mut alternatives = Vec::new();
        if let TypeRef::Named { path, .. } = written
            && !matches!(ty, Ty::Parameter(..))
            && path.first().is_some_and(|first| *first != "Self")
        {
            let module = self.names.path(scope, path, Namespace::Types);
            alternatives.extend(module.others.iter().filter_map(|item| match *item {
                Item::Type(id) => Some(id),
                _ => None,
            }));
            let is_lowercase = path
                .last()
                .is_some_and(|last| last.starts_with(char::is_lowercase));
            if matches!(module.item, Some(Item::Module(..)))
                || is_lowercase && !matches!(ty, Ty::Plain(_))
            {
                let found = self.names.member(&module, name, Namespace::Values);
                return self.meaning_of(found);
            }
        }
        let owners = match &ty {
            Ty::Named(id, _) => vec![*id],
            Ty::Parameter(_, bounds) | Ty::Bounds(bounds) => {
                bounds.iter().filter_map(Ty::head).collect()
            }
            _ => Vec::new(),
        };
        for owner in owners {
            if let Some(Item::Variant(id, index)) = self.names.variant(owner, name) {
                return self.shape(id, Some(index));
            }
            let listed = catalog
                .library_id(owner)
                .and_then(|id| catalog.library.function(id, name, usize::MAX));
            if listed.is_some() {
                return Meaning::Listed(
                    if ty.head() == Some(owner) {
                        ty
                    } else {
                        Ty::named(owner)
                    },
                    name,
                );
            }
            let mut declared = catalog.visible_methods(owner, name);
            if declared
                .iter()
                .any(|&key| catalog.functions[key].owner == Some(owner))
            {
                declared.retain(|key| catalog.functions[*key].owner == Some(owner));
            }
            if !declared.is_empty() {
                if self.info.owner != Some(owner) {
                    declared.extend(
                        catalog.types[owner]
                            .alternatives
                            .iter()
                            .chain(&alternatives)
                            .flat_map(|&it| catalog.own_methods(it, name))
                            .copied(),
                    );
                }
                declared.sort_by_key(|&key| (catalog.functions[key].owner != Some(owner), key));
                declared.dedup();
                return Meaning::Functions(declared);
            }
            if let Some(field) = catalog
                .field(owner, name)
                .filter(|&it| catalog.fields[it].flags.contains(Flags::STATIC))
            {
                return Meaning::Static(field);
            }
        }
        Meaning::Under(ty)
    }

    fn declares_method(&mut self, of: threadchart_ir::TypeRefId, name: Name) -> bool {
        let (catalog, owner) = (self.catalog, self.names.ty(self.function.inner, of).head());
        owner.is_some_and(|owner| {
            catalog
                .own_methods(owner, name)
                .iter()
                .any(|&key| catalog.functions[key].has_receiver)
        })
    }

    fn meaning_of(&mut self, found: Found) -> Meaning {
        if let Some((owner, name)) = found.listed_function {
            return Meaning::Listed(Ty::named(self.catalog.type_of_library(owner)), name);
        }
        match found.item {
            Some(Item::Functions(mut keys)) => {
                for other in found.others {
                    if let Item::Functions(more) = other {
                        keys.extend(more);
                    }
                }
                keys.dedup();
                Meaning::Functions(keys)
            }
            Some(Item::Static(field)) => Meaning::Static(field),
            Some(Item::Type(id)) => self.shape(
                self.names
                    .nearest_alternative(id, (self.file, self.function.inner)),
                None,
            ),
            Some(Item::Variant(id, index)) => self.shape(id, Some(index)),
            Some(Item::Foreign { standard }) => Meaning::Foreign { standard },
            _ => Meaning::Foreign { standard: false },
        }
    }

    fn shape(&self, id: TypeId, variant: Option<usize>) -> Meaning {
        let Some(declared) = self.catalog.declaration(id) else {
            return Meaning::Foreign { standard: true };
        };
        let first = self.catalog.types[id].first_field;
        let Some(variant) = variant else {
            return Meaning::Shape(id, first, declared.fields.len());
        };
        let before: usize = declared.variants[..variant]
            .iter()
            .map(|it| it.fields.len())
            .sum();
        Meaning::Shape(
            id,
            first + declared.fields.len() + before,
            declared.variants[variant].fields.len(),
        )
    }
}
