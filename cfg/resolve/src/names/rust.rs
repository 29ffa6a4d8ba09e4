//! Rust's paths, followed segment by segment.

use super::Names;
use super::crates::{Module, TOP};
use super::rust_scopes::Query;
use crate::{FieldId, FunctionKey, TypeId};
use smallvec::SmallVec;
use threadchart_effects::{Kind, LibraryTypeId};
use threadchart_ir::{CrateKind, FileId, Name, ScopeId, ScopeKind};

pub(super) const MAX_ALTERNATIVES: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Item {
    Module(FileId, ScopeId),
    Type(TypeId),
    Alias(FileId, usize),
    Variant(TypeId, usize),
    /// Several are `cfg` alternatives.
    Functions(SmallVec<[FunctionKey; 2]>),
    Static(FieldId),
    /// From a crate whose source is not here.
    Foreign {
        standard: bool,
    },
}

/// A path can lead through the source and the table at once, when a listed crate is in the workspace.
#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    pub item: Option<Item>,
    /// What it means under other `cfg` settings.
    pub others: Vec<Item>,
    pub listed: Option<LibraryTypeId>,
    /// A function of the table, and what it belongs to.
    pub listed_function: Option<(LibraryTypeId, Name)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Types,
    Values,
}

impl Found {
    pub(super) fn of(item: Item) -> Self {
        Self {
            item: Some(item),
            ..Self::default()
        }
    }

    pub(super) fn add_alternative(&mut self, other: Self) {
        let mut items = other
            .item
            .into_iter()
            .chain(other.others)
            .filter(|it| !matches!(it, Item::Foreign { .. }));
        self.item = self.item.take().or_else(|| items.next());
        self.others.extend(
            items
                .filter(|it| Some(it) != self.item.as_ref())
                .take(MAX_ALTERNATIVES.saturating_sub(self.others.len())),
        );
    }

    pub(super) fn is_nothing(&self) -> bool {
        self.item.is_none() && self.listed.is_none() && self.listed_function.is_none()
    }

    pub(super) fn is_vague(&self) -> bool {
        let unlisted = self.listed.is_none() && self.listed_function.is_none();
        unlisted && matches!(self.item, None | Some(Item::Foreign { .. }))
    }
}

impl<'c> Names<'c> {
    pub fn path(&mut self, scope: ScopeId, path: &[Name], namespace: Namespace) -> Found {
        self.path_in((self.file, scope), path, namespace)
    }

    pub fn member(&mut self, of: &Found, name: Name, namespace: Namespace) -> Found {
        let library = self.catalog.library;
        let mut found = match of.item {
            Some(Item::Module(file, scope)) if name == "super" => self.parent_module((file, scope)),
            Some(Item::Module(file, scope)) => self.in_scope(Query {
                scope: (file, scope),
                name,
                namespace,
                sees_private: true,
            }),
            Some(Item::Type(id)) => self.variant(id, name).map(Found::of).unwrap_or_default(),
            Some(Item::Foreign { standard }) => Found::of(Item::Foreign { standard }),
            _ => Found::default(),
        };
        for other in &of.others {
            let more = self.member(&Found::of(other.clone()), name, namespace);
            found.add_alternative(more);
        }
        if let Some(listed) = of.listed {
            match namespace {
                Namespace::Types => found.listed = library.child(listed, name).or(found.listed),
                Namespace::Values if library.function(listed, name, usize::MAX).is_some() => {
                    found.listed_function = Some((listed, name));
                }
                Namespace::Values => {}
            }
        }
        found
    }

    pub fn variant(&self, of: TypeId, name: Name) -> Option<Item> {
        let index = self
            .catalog
            .declaration(of)?
            .variants
            .iter()
            .position(|it| it.name == name)?;
        Some(Item::Variant(of, index))
    }

    pub(super) fn path_in(&mut self, from: Module, path: &[Name], namespace: Namespace) -> Found {
        let namespace_at = |index| {
            if index + 1 == path.len() {
                namespace
            } else {
                Namespace::Types
            }
        };
        let Some(&first) = path.first() else {
            return Found::default();
        };
        let mut found = self.first_segment(from, first, namespace_at(0));
        if found.is_nothing() && path.len() > 1 {
            found = Found::of(Item::Foreign { standard: false });
        }
        for (index, &name) in path.iter().enumerate().skip(1) {
            found = if name == "self" {
                found
            } else {
                self.member(&found, name, namespace_at(index))
            };
        }
        self.put_nearest_first(&mut found, self.file);
        found
    }

    /// One platform's module means that platform's alternative.
    fn put_nearest_first(&self, found: &mut Found, user: FileId) {
        let (catalog, files) = (self.catalog, &self.catalog.workspace.files);
        let nearness = |item: &Item| {
            let file = match *item {
                Item::Module(file, _) | Item::Alias(file, _) => file,
                Item::Type(id) | Item::Variant(id, _) => match catalog.types[id].home {
                    crate::Home::Source(file, _) => file,
                    crate::Home::Library(_) => return 0,
                },
                _ => return 0,
            };
            let (own, other) = (
                files[user].shown_path.as_bytes(),
                files[file].shown_path.as_bytes(),
            );
            own.iter()
                .zip(other)
                .take_while(|(a, b)| a == b)
                .filter(|(byte, _)| **byte == b'/')
                .count()
        };
        for other in &mut found.others {
            if let Some(item) = found
                .item
                .as_mut()
                .filter(|item| nearness(other) > nearness(item))
            {
                std::mem::swap(item, other);
            }
        }
    }

    fn first_segment(&mut self, (file, scope): Module, name: Name, namespace: Namespace) -> Found {
        let root = self.catalog.index.crates.files[file].root.unwrap_or(file);
        let own = self.module_around((file, scope));
        match name.as_str() {
            "crate" | "$crate" => return Found::of(Item::Module(root, TOP)),
            "self" => return Found::of(Item::Module(own.0, own.1)),
            "super" => return self.parent_module(own),
            _ => {}
        }
        for scope in self.scopes(file, scope) {
            if !matches!(
                self.ir(file).scopes[scope].kind,
                ScopeKind::Impl(_) | ScopeKind::Type(_)
            ) {
                let found = self.in_scope(Query {
                    scope: (file, scope),
                    name,
                    namespace,
                    sees_private: true,
                });
                if !found.is_nothing() {
                    return found;
                }
            }
            if scope == own.1 {
                break;
            }
        }
        let mut found = match namespace {
            Namespace::Types => self.extern_crate(file, name),
            Namespace::Values => Found::default(),
        };
        if found.is_nothing() {
            let prelude = Found {
                listed: Some(self.builtins().prelude),
                ..Found::default()
            };
            found = self.member(&prelude, name, namespace);
        }
        // `extern crate`, and every `use` of the 2015 edition, start from the crate's root.
        if found.is_nothing()
            && namespace == Namespace::Types
            && name.starts_with(char::is_lowercase)
        {
            found = self.in_scope(Query {
                scope: (root, TOP),
                name,
                namespace,
                sees_private: true,
            });
        }
        found
    }

    fn extern_crate(&self, file: FileId, name: Name) -> Found {
        let (workspace, library) = (self.catalog.workspace, self.catalog.library);
        let package = &workspace.packages[workspace.files[file].package];
        let library_of = |package: &'_ threadchart_ir::Package| {
            let root = package
                .crates
                .iter()
                .find(|root| root.kind == CrateKind::Library)?;
            Some((root.name, root.file))
        };
        let dependency = package.dependencies.iter().find(|(used, _)| *used == name);
        let source = match dependency {
            Some(&(_, dependency)) => library_of(&workspace.packages[dependency]),
            None => library_of(package).filter(|(own, _)| *own == name),
        };
        let renamed = package.renamed.iter().find(|(used, _)| *used == name);
        let listed = library.child(self.builtins().root, renamed.map_or(name, |&(_, own)| own));
        let standard = |listed: LibraryTypeId| library.types[listed].kind == Some(Kind::Immediate);
        let item = match source {
            Some((_, root)) => Some(Item::Module(root, TOP)),
            None => listed.map(|listed| Item::Foreign {
                standard: standard(listed),
            }),
        };
        Found {
            item,
            listed,
            ..Found::default()
        }
    }

    fn module_around(&self, (file, scope): Module) -> Module {
        let scopes = &self.ir(file).scopes;
        let is_module = |&scope: &ScopeId| matches!(scopes[scope].kind, ScopeKind::Module(_));
        (
            file,
            self.scopes(file, scope).find(is_module).unwrap_or(TOP),
        )
    }

    fn parent_module(&self, (file, scope): Module) -> Found {
        let inline = self
            .ir(file)
            .scopes
            .get(scope)
            .and_then(|it| it.parent)
            .map(|parent| (file, parent));
        let parent = inline.or(self.catalog.index.crates.files[file].parent);
        let module = parent.map(|parent| self.module_around(parent));
        module
            .map(|(file, scope)| Found::of(Item::Module(file, scope)))
            .unwrap_or_default()
    }
}
