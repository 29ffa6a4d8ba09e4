//! Rust's paths, `use` declarations and aliases.

use super::crates::{Module, TOP};
use super::{MAX_DEPTH, Names};
use crate::{FieldId, FunctionKey, Ty, TypeId};
use smallvec::SmallVec;
use std::rc::Rc;
use threadchart_effects::{Kind, LibraryTypeId};
use threadchart_ir::{CrateKind, FileId, Flags, Import, Name, ScopeId, ScopeKind};

const MAX_ALTERNATIVES: usize = 8;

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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Query {
    scope: Module,
    name: Name,
    namespace: Namespace,
    sees_private: bool,
}

impl Found {
    fn of(item: Item) -> Self {
        Self {
            item: Some(item),
            ..Self::default()
        }
    }

    fn add_alternative(&mut self, other: Self) {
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

    fn is_nothing(&self) -> bool {
        self.item.is_none() && self.listed.is_none() && self.listed_function.is_none()
    }

    fn is_vague(&self) -> bool {
        let unlisted = self.listed.is_none() && self.listed_function.is_none();
        unlisted && matches!(self.item, None | Some(Item::Foreign { .. }))
    }
}

pub(super) type Globs<'c> = Rc<[(Found, &'c Import)]>;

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

    fn path_in(&mut self, from: Module, path: &[Name], namespace: Namespace) -> Found {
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

    fn in_scope(&mut self, query: Query) -> Found {
        // A module that imports nothing is answered at once, and is not worth remembering.
        let scopes = &self.ir(query.scope.0).scopes;
        if scopes
            .get(query.scope.1)
            .is_none_or(|scope| scope.imports.is_empty())
        {
            return self.declared_item(query).unwrap_or_default();
        }
        if let Some(known) = self.items.get(&query) {
            return known.clone();
        }
        if self.depth > MAX_DEPTH {
            return Found::default();
        }
        // Imports can form cycles, which stop at this.
        self.items.insert(query, Found::default());
        self.depth += 1;
        let found = match self.declared_item(query) {
            Some(mut found) => {
                // A function and a `use` of one name can only be `cfg` alternatives.
                if matches!(found.item, Some(Item::Functions(_))) {
                    let imports = scopes[query.scope.1].imports.iter();
                    for import in imports.filter(|it| {
                        it.binds == Some(query.name) && !it.flags.contains(Flags::NOT_BUILT)
                    }) {
                        found.add_alternative(self.path_in(
                            query.scope,
                            &import.path,
                            query.namespace,
                        ));
                    }
                }
                found
            }
            None => self.imported_item(query),
        };
        self.depth -= 1;
        self.items.insert(query, found.clone());
        found
    }

    fn declared_item(
        &self,
        Query {
            scope: (file, scope),
            name,
            namespace,
            ..
        }: Query,
    ) -> Option<Found> {
        let items = self.catalog.index.crates.files[file]
            .items
            .get(&(scope, name))?;
        let functions = items.iter().flat_map(|item| match item {
            Item::Functions(functions) if namespace == Namespace::Values => &functions[..],
            _ => &[],
        });
        let functions: SmallVec<_> = functions.copied().collect();
        if !functions.is_empty() {
            return Some(Found::of(Item::Functions(functions)));
        }
        let fitting = items.iter().filter(|item| match item {
            Item::Type(_) | Item::Alias(..) => true,
            Item::Module(..) => namespace == Namespace::Types,
            _ => namespace == Namespace::Values && !matches!(item, Item::Functions(_)),
        });
        let mut found = Found::of(
            fitting
                .clone()
                .min_by_key(|item| self.is_for_tests(item))?
                .clone(),
        );
        fitting
            .filter(|item| !self.is_for_tests(item))
            .for_each(|item| found.add_alternative(Found::of(item.clone())));
        Some(found)
    }

    fn imported_item(&mut self, query: Query) -> Found {
        let Query {
            scope: (file, scope),
            name,
            namespace,
            sees_private,
        } = query;
        let Some(declared) = self.ir(file).scopes.get(scope) else {
            return Found::default();
        };
        let is_visible = |import: &Import| {
            !import.flags.contains(Flags::NOT_BUILT)
                && (sees_private || !import.flags.contains(Flags::PRIVATE))
        };
        let mut candidates = Vec::new();
        for import in declared
            .imports
            .iter()
            .filter(|import| import.binds == Some(name) && is_visible(import))
        {
            let mut found = self.path_in((file, scope), &import.path, namespace);
            // `use other_crate as name;`
            if found.is_nothing()
                && namespace == Namespace::Types
                && matches!(import.path[..], [only] if only != name)
            {
                found = Found::of(Item::Foreign { standard: false });
            }
            candidates.push((found, import.flags));
        }
        if candidates.iter().all(|(found, _)| found.is_nothing()) {
            let globs = self.globs((file, scope));
            for (from, import) in globs.iter().filter(|(_, import)| is_visible(import)) {
                let found = match from.item {
                    Some(Item::Module(file, scope))
                        if from.listed.is_none() && from.others.is_empty() =>
                    {
                        let sees_private =
                            import.path.iter().all(|&it| it == "super" || it == "crate");
                        self.in_scope(Query {
                            scope: (file, scope),
                            name,
                            namespace,
                            sees_private,
                        })
                    }
                    _ => self.member(from, name, namespace),
                };
                if !found.is_nothing() {
                    candidates.push((found, import.flags));
                }
            }
        }
        // Of `cfg` alternatives, prefer one that is known, and that is not just for tests.
        let rank = |(found, flags): &(Found, Flags)| {
            let for_tests = found
                .item
                .as_ref()
                .is_some_and(|item| self.is_for_tests(item));
            (
                found.is_nothing(),
                for_tests || flags.contains(Flags::TEST_CODE),
                found.is_vague(),
            )
        };
        candidates.sort_by_key(rank);
        let best = candidates.first().map(rank);
        let mut equals = candidates
            .iter()
            .take_while(|it| Some(rank(it)) == best)
            .map(|(found, _)| found.clone());
        let mut found = equals.next().unwrap_or_default();
        equals.for_each(|other| found.add_alternative(other));
        found
    }

    /// What each `use …::*` of a scope imports from.
    fn globs(&mut self, (file, scope): Module) -> Globs<'c> {
        if let Some(known) = self.globs.get(&(file, scope)) {
            return Rc::clone(known);
        }
        let mut globs = Vec::new();
        self.globs.insert((file, scope), Rc::default());
        for import in self.ir(file).scopes[scope]
            .imports
            .iter()
            .filter(|it| it.binds.is_none())
        {
            let mut from = self.path_in((file, scope), &import.path, Namespace::Types);
            // Any name could come from a foreign glob, so it proves nothing.
            from.item
                .take_if(|item| matches!(item, Item::Foreign { .. }));
            globs.push((from, import));
            // A later glob's path may start with a name that an earlier one brings.
            self.globs.insert(
                (file, scope),
                globs.iter().take(MAX_ALTERNATIVES).cloned().collect(),
            );
        }
        self.globs.insert((file, scope), globs.into());
        Rc::clone(&self.globs[&(file, scope)])
    }

    fn is_for_tests(&self, item: &Item) -> bool {
        let catalog = self.catalog;
        let flags = match *item {
            Item::Module(file, scope) => {
                catalog.file_flags[file]
                    | self
                        .ir(file)
                        .scopes
                        .get(scope)
                        .map_or(Flags::empty(), |it| it.flags)
            }
            Item::Type(id) => catalog.type_flags(id),
            _ => Flags::empty(),
        };
        flags.contains(Flags::TEST_CODE)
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

/// In expressions such as `u32::from(x)`, these are plain identifiers.
fn is_primitive(name: Name) -> bool {
    let sized = name
        .strip_prefix(['u', 'i', 'f'])
        .is_some_and(|size| size == "size" || size.parse::<u8>().is_ok());
    sized || matches!(name.as_str(), "bool" | "char" | "str")
}
