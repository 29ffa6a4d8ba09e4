//! What the names in one file mean.

mod crates;
mod java;
mod rust;
mod rust_scopes;
mod rust_types;

pub(crate) use rust::{Found, Item, Namespace};

use crate::{Arguments, Catalog, Ty, TypeId};
use rustc_hash::FxHashMap;
use threadchart_effects::{Builtins, Kind};
use threadchart_ir::{
    FileId, FileIr, Flags, Language, Name, ScopeId, ScopeKind, TypeDecl, TypeRef, TypeRefId,
};

/// The workspace-wide tables behind [`Names`].
#[derive(Default)]
pub(crate) struct Index {
    packages: java::Packages,
    crates: crates::Crates,
}

/// Looks names up on behalf of one file, and remembers the answers.
pub(crate) struct Names<'c> {
    catalog: &'c Catalog<'c>,
    file: FileId,
    language: Language,
    types: FxHashMap<(FileId, ScopeId, TypeRefId), Ty>,
    classes: FxHashMap<(ScopeId, Name), Option<TypeId>>,
    items: FxHashMap<rust_scopes::Query, Found>,
    globs: FxHashMap<(FileId, ScopeId), rust_scopes::Globs<'c>>,
    depth: usize,
}

/// Types nested deeper than this, or aliases chained longer, are unknown.
const MAX_DEPTH: usize = 64;

impl Catalog<'_> {
    pub(crate) fn index_names(&mut self) {
        let own_flags = |file: &threadchart_ir::SourceFile| {
            let declared = file
                .ir
                .scopes
                .first()
                .map_or(Flags::empty(), |scope| scope.flags);
            if file.in_tests {
                declared | Flags::TEST_CODE
            } else {
                declared
            }
        };
        self.file_flags = self.workspace.files.iter().map(own_flags).collect();
        self.index_packages();
        self.index_crates();
    }

    fn pair_twins(&mut self, source: TypeId, listed: TypeId) {
        self.types[source].twin = Some(listed);
        self.types[listed].twin.get_or_insert(source);
    }
}

impl<'c> Names<'c> {
    pub fn new(catalog: &'c Catalog<'c>, file: FileId) -> Self {
        Self {
            catalog,
            file,
            language: catalog.workspace.files[file].language,
            types: FxHashMap::default(),
            classes: FxHashMap::default(),
            items: FxHashMap::default(),
            globs: FxHashMap::default(),
            depth: 0,
        }
    }

    pub fn ty(&mut self, scope: ScopeId, written: TypeRefId) -> Ty {
        self.ty_in(self.file, scope, written)
    }

    pub fn supertypes(&mut self, declared: &TypeDecl) -> Vec<Ty> {
        declared
            .supertypes
            .iter()
            .map(|&written| self.ty(declared.inner, written))
            .collect()
    }

    /// The type of `this` or `Self` in a scope.
    pub fn self_type(&mut self, scope: ScopeId) -> Ty {
        self.self_type_in(self.file, scope)
    }

    /// The type under which code uses a declaration: the table's, if it has one.
    pub fn used_as(&self, id: TypeId, arguments: impl IntoIterator<Item = Ty>) -> Ty {
        let catalog = self.catalog;
        let listed = catalog
            .library_id(id)
            .map(|_| id)
            .or(catalog.types[id].twin);
        match listed {
            Some(listed) if catalog.kind(listed) == Some(Kind::Plain) => {
                Ty::Plain(catalog.types[listed].name)
            }
            _ => Ty::applied(listed.unwrap_or(id), arguments),
        }
    }

    fn ir(&self, file: FileId) -> &'c FileIr {
        &self.catalog.workspace.files[file].ir
    }

    fn builtins(&self) -> Builtins {
        self.catalog.library.builtins(self.language)
    }

    fn scopes(&self, file: FileId, from: ScopeId) -> impl Iterator<Item = ScopeId> + use<'c> {
        let scopes = &self.ir(file).scopes;
        std::iter::successors(Some(from), move |&scope| scopes[scope].parent)
    }

    fn self_type_in(&mut self, file: FileId, scope: ScopeId) -> Ty {
        let ir = self.ir(file);
        for scope in self.scopes(file, scope) {
            match ir.scopes[scope].kind {
                ScopeKind::Type(declared) => {
                    let generics = ir.scopes[scope].generics.iter();
                    let arguments: Vec<_> = generics
                        .filter_map(|it| self.type_parameter(file, scope, it.name))
                        .collect();
                    return Ty::applied(self.catalog.type_in(file, declared), arguments);
                }
                ScopeKind::Impl(owner) => return self.ty_in(file, scope, ir.impls[owner].subject),
                _ => {}
            }
        }
        Ty::Unknown
    }

    fn ty_in(&mut self, file: FileId, scope: ScopeId, written: TypeRefId) -> Ty {
        if let TypeRef::Primitive(name) = self.ir(file).type_refs[written] {
            return Ty::Plain(name);
        }
        if let Some(known) = self.types.get(&(file, scope, written)) {
            return known.clone();
        }
        if self.depth > MAX_DEPTH {
            return Ty::Unknown;
        }
        // A bound such as `T extends Comparable<T>` comes back to itself, and stops at this.
        self.types.insert((file, scope, written), Ty::Unknown);
        self.depth += 1;
        let ty = self.resolve_type(file, scope, &self.ir(file).type_refs[written]);
        self.depth -= 1;
        self.types.insert((file, scope, written), ty.clone());
        ty
    }

    fn resolve_type(&mut self, file: FileId, scope: ScopeId, written: &TypeRef) -> Ty {
        let (catalog, builtins) = (self.catalog, self.builtins());
        let mut all = |written: &[TypeRefId]| -> Vec<Ty> {
            written
                .iter()
                .map(|&written| self.ty_in(file, scope, written))
                .collect()
        };
        match written {
            TypeRef::Primitive(name) => Ty::Plain(*name),
            TypeRef::Array(item) => {
                Ty::applied(catalog.type_of_library(builtins.array), all(&[*item]))
            }
            TypeRef::Tuple(items) => {
                Ty::applied(catalog.type_of_library(builtins.tuple), all(items))
            }
            TypeRef::Bounds(bounds) => {
                let mut bounds = all(bounds);
                bounds.retain(|bound| !matches!(bound, Ty::Foreign { standard: true, .. }));
                if bounds.len() == 1 {
                    bounds.remove(0)
                } else {
                    Ty::Bounds(bounds.into_iter().collect())
                }
            }
            TypeRef::Reference(inner) | TypeRef::AsTrait { subject: inner, .. } => {
                self.ty_in(file, scope, *inner)
            }
            TypeRef::Function { .. } => Ty::Closure,
            TypeRef::Unknown => Ty::Unknown,
            TypeRef::Named { path, arguments } => {
                let arguments = all(arguments);
                let Some(&first) = path.first() else {
                    return Ty::Unknown;
                };
                match (self.type_parameter(file, scope, first), self.language) {
                    (Some(parameter), _) if path.len() == 1 => parameter,
                    (Some(_), _) => Ty::Unknown,
                    (None, Language::Java) => match self.class(scope, path) {
                        Some(id) => self.used_as(id, arguments),
                        None => Ty::Foreign {
                            name: path[path.len() - 1],
                            standard: false,
                        },
                    },
                    (None, Language::Rust) => self.rust_type(file, scope, path, arguments),
                }
            }
        }
    }

    fn type_parameter(&mut self, file: FileId, from: ScopeId, name: Name) -> Option<Ty> {
        let ir = self.ir(file);
        let (scope, generic) = self.scopes(file, from).find_map(|scope| {
            Some((
                scope,
                ir.scopes[scope]
                    .generics
                    .iter()
                    .find(|generic| generic.name == name)?,
            ))
        })?;
        let bounds = generic
            .bounds
            .iter()
            .map(|&bound| match self.ty_in(file, scope, bound) {
                Ty::Named(id, _) => Ty::named(id),
                other => other,
            });
        Some(Ty::Parameter(name, bounds.collect::<Arguments>()))
    }
}
