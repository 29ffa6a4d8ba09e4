//! Java's packages, imports and nested classes.

use super::Names;
use crate::{Catalog, Home, TypeId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use threadchart_effects::LibraryTypeId;
use threadchart_ir::{Flags, Import, Language, Name, ScopeId, ScopeKind};

/// Top-level classes by package and name. Modules may repeat a name.
#[derive(Default)]
pub(super) struct Packages {
    classes: FxHashMap<Vec<Name>, FxHashMap<Name, SmallVec<[TypeId; 1]>>>,
    /// The package that every file imports.
    implied: Vec<Name>,
}

impl Catalog<'_> {
    pub(super) fn index_packages(&mut self) {
        let root = self.library.builtins(Language::Java).root;
        self.index.packages.implied = ["java", "lang"].map(Name::from).into();
        for (file, source) in self.workspace.files.iter_enumerated() {
            if source.language != Language::Java {
                continue;
            }
            let listed_package = self.library.descend(root, &source.ir.package);
            for (id, declared) in source.ir.types.iter_enumerated() {
                if source.ir.scopes[declared.scope].kind == ScopeKind::File {
                    let own = self.type_in(file, id);
                    let package = self
                        .index
                        .packages
                        .classes
                        .entry(source.ir.package.clone())
                        .or_default();
                    package.entry(declared.name).or_default().push(own);
                    if let Some(listed_package) = listed_package {
                        self.pair_with_child(own, listed_package);
                    }
                }
            }
        }
    }

    fn pair_with_child(&mut self, source: TypeId, parent: LibraryTypeId) {
        let Some(listed) = self.library.child(parent, self.types[source].name) else {
            return;
        };
        if self.library.types[listed].listed {
            self.pair_twins(source, self.type_of_library(listed));
        }
        for (_, nested) in self.types[source].nested.clone() {
            self.pair_with_child(nested, listed);
        }
    }
}

impl<'c> Names<'c> {
    /// A simple or qualified class name.
    pub fn class(&mut self, scope: ScopeId, path: &[Name]) -> Option<TypeId> {
        let (&first, rest) = path.split_first()?;
        match self.simple_class(scope, first) {
            Some(outer) => rest
                .iter()
                .try_fold(outer, |outer, &name| self.member_class(outer, name)),
            None => self.qualified_class(path),
        }
    }

    pub fn member_class(&self, outer: TypeId, name: Name) -> Option<TypeId> {
        let catalog = self.catalog;
        catalog.lineage(outer).find_map(|owner| {
            let nested = &catalog.types[catalog.source_of(owner)].nested;
            let declared = nested
                .iter()
                .find(|(own, _)| *own == name)
                .map(|&(_, id)| id);
            declared.or_else(|| self.listed_class(catalog.library_id(owner)?, name))
        })
    }

    pub fn class_in_package(&self, package: &[Name], name: Name) -> Option<TypeId> {
        let catalog = self.catalog;
        let classes = catalog
            .index
            .packages
            .classes
            .get(package)
            .and_then(|classes| classes.get(&name));
        let declared = classes.and_then(|all| match all[..] {
            [only] => Some(only),
            _ => all.iter().copied().min_by_key(|&id| self.distance(id)),
        });
        declared.or_else(|| {
            self.listed_class(
                catalog.library.descend(self.builtins().root, package)?,
                name,
            )
        })
    }

    /// The classes from which a static import may bring `name`.
    pub fn static_import_sources(&self, name: Name) -> impl Iterator<Item = TypeId> {
        let imports = self
            .imports()
            .filter(|import| import.flags.contains(Flags::STATIC));
        imports.filter_map(move |import| match import.binds {
            None => self.qualified_class(&import.path),
            Some(bound) if bound == name => self.qualified_class(import.path.split_last()?.1),
            Some(_) => None,
        })
    }

    fn simple_class(&mut self, scope: ScopeId, name: Name) -> Option<TypeId> {
        if let Some(&known) = self.classes.get(&(scope, name)) {
            return known;
        }
        let (catalog, ir) = (self.catalog, self.ir(self.file));
        let declared_here = || {
            let mut types = ir.types.iter_enumerated();
            let found =
                types.find(|(_, declared)| declared.scope == scope && declared.name == name);
            found.map(|(id, _)| catalog.type_in(self.file, id))
        };
        let here = match ir.scopes[scope].kind {
            ScopeKind::Type(owner) => self.member_class(catalog.type_in(self.file, owner), name),
            _ => declared_here(),
        };
        let found = here.or_else(|| match ir.scopes[scope].parent {
            Some(parent) => {
                stacker::maybe_grow(64 << 10, 4 << 20, || self.simple_class(parent, name))
            }
            None => self.imported_class(name),
        });
        self.classes.insert((scope, name), found);
        found
    }

    fn imported_class(&self, name: Name) -> Option<TypeId> {
        if let Some(import) = self.imports().find(|import| import.binds == Some(name)) {
            return self.qualified_class(&import.path);
        }
        let on_demand = |import: &Import| {
            self.class_in_package(&import.path, name)
                .or_else(|| self.member_class(self.qualified_class(&import.path)?, name))
        };
        self.class_in_package(&self.ir(self.file).package, name)
            .or_else(|| {
                self.imports()
                    .filter(|import| import.binds.is_none())
                    .find_map(on_demand)
            })
            .or_else(|| self.class_in_package(&self.catalog.index.packages.implied, name))
    }

    fn qualified_class(&self, path: &[Name]) -> Option<TypeId> {
        (1..path.len()).rev().find_map(|split| {
            let outer = self.class_in_package(&path[..split], path[split])?;
            path[split + 1..]
                .iter()
                .try_fold(outer, |outer, &name| self.member_class(outer, name))
        })
    }

    fn listed_class(&self, parent: LibraryTypeId, name: Name) -> Option<TypeId> {
        let library = self.catalog.library;
        let child = library
            .child(parent, name)
            .filter(|&child| library.types[child].listed)?;
        Some(self.catalog.type_of_library(child))
    }

    fn imports(&self) -> impl Iterator<Item = &'c Import> + use<'c> {
        self.ir(self.file)
            .scopes
            .first()
            .into_iter()
            .flat_map(|scope| &scope.imports)
    }

    /// Orders classes of one name: own module, its dependencies, others; then the nearest folder.
    fn distance(&self, id: TypeId) -> (u8, std::cmp::Reverse<usize>) {
        let workspace = self.catalog.workspace;
        let Home::Source(file, _) = self.catalog.types[id].home else {
            return Default::default();
        };
        let (own, other) = (&workspace.files[self.file], &workspace.files[file]);
        let dependencies = &workspace.packages[own.package].dependencies;
        let rank = match other.package {
            package if package == own.package => 0,
            package if dependencies.iter().any(|&(_, used)| used == package) => 1,
            _ => 2,
        };
        let common = own
            .shown_path
            .bytes()
            .zip(other.shown_path.bytes())
            .take_while(|(a, b)| a == b);
        (rank, std::cmp::Reverse(common.count()))
    }
}
