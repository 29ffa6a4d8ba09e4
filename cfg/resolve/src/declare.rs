//! Builds the catalog: ids first, then inheritance, then signatures.

use crate::catalog::{FirstIds, Methods};
use crate::names::{Index, Names};
use crate::{Catalog, FieldId, FieldInfo, FunctionInfo, FunctionKey, Home, Ty, TypeId, TypeInfo};
use rayon::prelude::*;
use threadchart_effects::Library;
use threadchart_ir::{
    Field, FileId, FunctionKind, FunctionRef, IndexVec, Language, Location, Name, ScopeId,
    ScopeKind, TypeDecl, TypeKind, Workspace,
};

/// Only generated or cyclic hierarchies come near this.
const MAX_ANCESTORS: usize = 200;

impl<'a> Catalog<'a> {
    pub fn new(workspace: &'a Workspace, library: &'a Library) -> Self {
        let mut catalog = Self {
            workspace,
            library,
            types: IndexVec::new(),
            functions: IndexVec::new(),
            fields: IndexVec::new(),
            file_flags: IndexVec::new(),
            firsts: IndexVec::new(),
            index: Index::default(),
            has_destructors: false,
            loose_methods: Methods::default(),
        };
        catalog.number_declarations();
        catalog.index_names();
        // A supertype may be a member type that an enclosing class inherits, hence twice.
        catalog.resolve_supertypes(|_| true);
        catalog.resolve_supertypes(|info| info.has_foreign_ancestor && info.outer.is_some());
        catalog.resolve_signatures();
        catalog.attach_impls();
        for id in catalog.types.indices() {
            for ancestor in catalog.types[id].ancestors.clone() {
                catalog.types[ancestor].descendants.push(id);
            }
        }
        catalog
    }

    pub(crate) fn per_file<T: Send>(&self, job: impl Fn(FileId) -> T + Sync) -> Vec<T> {
        (0..self.workspace.files.len())
            .into_par_iter()
            .map(|file| job(FileId::new(file)))
            .collect()
    }

    fn number_declarations(&mut self) {
        let mut field = FieldId::new(0);
        for (id, listed) in self.library.types.iter_enumerated() {
            let mut info = TypeInfo::new(listed.name, listed.language, Home::Library(id), field);
            let ancestors = listed.ancestors.iter().map(|&id| self.type_of_library(id));
            info.kind = listed.kind;
            info.supertypes = ancestors.map(Ty::named).collect();
            self.types.push(info);
        }
        let mut function = FunctionKey::new(0);
        for (file, source) in self.workspace.files.iter_enumerated() {
            self.firsts.push(FirstIds {
                of_type: self.types.next_idx(),
                function,
                field,
            });
            function += source.ir.functions.len();
            field += source.ir.statics.len();
            for (id, declared) in source.ir.types.iter_enumerated() {
                let home = Home::Source(file, id);
                self.types
                    .push(TypeInfo::new(declared.name, source.language, home, field));
                field += all_fields(declared).count();
            }
            for (id, declared) in source.ir.types.iter_enumerated() {
                let (own, outer) = (
                    self.type_in(file, id),
                    self.type_around(file, declared.scope),
                );
                self.types[own].outer = outer;
                if let (Some(outer), ScopeKind::Type(_)) =
                    (outer, source.ir.scopes[declared.scope].kind)
                {
                    self.types[outer].nested.push((declared.name, own));
                }
            }
        }
    }

    pub(crate) fn type_around(&self, file: FileId, scope: ScopeId) -> Option<TypeId> {
        let scopes = &self.workspace.files[file].ir.scopes;
        std::iter::successors(Some(scope), |&scope| scopes[scope].parent).find_map(|scope| {
            match scopes[scope].kind {
                ScopeKind::Type(declared) => Some(self.type_in(file, declared)),
                _ => None,
            }
        })
    }

    fn resolve_supertypes(&mut self, wanted: impl Fn(&TypeInfo) -> bool + Sync) {
        let resolved = self.per_file(|file| {
            let mut names = Names::new(self, file);
            let declarations = self.workspace.files[file].ir.types.iter_enumerated();
            let declarations =
                declarations.map(|(id, declared)| (self.type_in(file, id), declared));
            declarations
                .filter(|(id, _)| wanted(&self.types[*id]))
                .map(|(id, declared)| (id, names.supertypes(declared)))
                .collect::<Vec<_>>()
        });
        for (id, supertypes) in resolved.into_iter().flatten() {
            self.types[id].supertypes = supertypes;
        }
        self.close_ancestors();
    }

    fn close_ancestors(&mut self) {
        let ids = (0..self.types.len()).into_par_iter().map(TypeId::new);
        let closed: Vec<_> = ids.map(|id| self.ancestors_of(id)).collect();
        for (info, (ancestors, foreign)) in self.types.iter_mut().zip(closed) {
            let mut listed = ancestors
                .iter()
                .filter_map(|it| self.library.types.raw.get(it.index()));
            info.kind = info.kind.or_else(|| listed.find_map(|it| it.kind));
            (info.ancestors, info.has_foreign_ancestor) = (ancestors, foreign);
        }
    }

    fn ancestors_of(&self, id: TypeId) -> (Vec<TypeId>, bool) {
        let (mut found, mut foreign) = (Vec::new(), false);
        let mut pending: Vec<_> = self.types[id].supertypes.iter().rev().collect();
        // Depth first, so that the chain of superclasses comes before any interface.
        while let Some(supertype) = pending.pop().filter(|_| found.len() < MAX_ANCESTORS) {
            match *supertype {
                Ty::Named(next, _) if next != id && !found.contains(&next) => {
                    found.push(next);
                    pending.extend(self.types[next].supertypes.iter().rev());
                }
                Ty::Foreign {
                    standard: false, ..
                } => foreign = true,
                _ => {}
            }
        }
        let is_interface = |&id: &TypeId| {
            self.declaration(id)
                .is_some_and(|declared| declared.kind == TypeKind::Interface)
        };
        found.sort_by_key(is_interface);
        (found, foreign)
    }

    fn resolve_signatures(&mut self) {
        let resolved = self.per_file(|file| {
            let mut names = Names::new(self, file);
            (
                self.functions_of(file, &mut names),
                self.fields_of(file, &mut names),
            )
        });
        self.functions
            .reserve(resolved.iter().map(|(functions, _)| functions.len()).sum());
        for (functions, fields) in resolved {
            self.functions.extend(functions);
            self.fields.extend(fields);
        }
        for (key, function) in self.functions.iter_enumerated() {
            match (function.owner, function.kind) {
                (Some(owner), FunctionKind::StaticInitializer) => {
                    self.types[owner].static_initializer = Some(key);
                }
                (Some(owner), FunctionKind::Named | FunctionKind::Constructor) => {
                    self.types[owner].members.push(key);
                }
                (None, FunctionKind::Named) if function.of_trait.is_some() => {
                    self.loose_methods
                        .entry(function.name)
                        .or_default()
                        .push(key);
                }
                _ => {}
            }
        }
        let (functions, fields, workspace) = (&self.functions, &self.fields, self.workspace);
        self.types.raw.par_iter_mut().for_each(|info| {
            for &key in &info.members {
                let name = match functions[key].kind {
                    FunctionKind::Constructor => *crate::ty::NAMELESS,
                    _ => functions[key].name,
                };
                info.methods.entry(name).or_default().push(key);
            }
            if let Home::Source(file, declared) = info.home {
                let count = workspace.files[file].ir.types[declared].fields.len();
                let own = (0..count).map(|index| info.first_field + index);
                info.fields
                    .extend(own.map(|field| (fields[field].name, field)));
            }
        });
    }

    fn functions_of(&self, file: FileId, names: &mut Names) -> Vec<FunctionInfo> {
        let ir = &self.workspace.files[file].ir;
        let describe = |(id, function): (_, &threadchart_ir::Function)| {
            let is_closure = matches!(
                function.kind,
                FunctionKind::Closure | FunctionKind::AsyncBlock | FunctionKind::MethodReference
            );
            let (subject, of_trait) = match ir.scopes[function.scope].kind {
                _ if is_closure => (Ty::Unknown, None),
                ScopeKind::Type(_) => (names.self_type(function.scope), None),
                ScopeKind::Impl(owner) => {
                    let of_trait = ir.impls[owner].of_trait;
                    (
                        names.self_type(function.scope),
                        of_trait.map(|it| names.ty(function.scope, it)),
                    )
                }
                _ => (Ty::Unknown, None),
            };
            let mut written = |written: Option<_>| written.map(|it| names.ty(function.inner, it));
            let parameters = function.body.parameters.iter();
            let parameters = parameters.map(|&local| function.body.locals[local].declared);
            let parameters = parameters
                .map(|it| written(it).unwrap_or_default())
                .collect();
            let infers_result = is_closure || function.kind == FunctionKind::StaticInitializer;
            let unwritten = if infers_result {
                Ty::Unknown
            } else {
                Ty::plain()
            };
            FunctionInfo {
                at: FunctionRef { file, function: id },
                name: function.name,
                kind: function.kind,
                flags: function.flags | self.file_flags[file],
                owner: match self.content(&subject) {
                    Ty::Named(owner, _) => Some(*owner),
                    Ty::Bounds(_) => subject.head(),
                    _ => None,
                },
                is_enclosed: function.enclosing.is_some(),
                pool_size: function.pool_size,
                has_receiver: !is_closure && function.body.receiver.is_some(),
                result: written(function.result).unwrap_or(unwritten),
                subject,
                of_trait,
                parameters,
            }
        };
        ir.functions.iter_enumerated().map(describe).collect()
    }

    fn fields_of(&self, file: FileId, names: &mut Names) -> Vec<FieldInfo> {
        let source = &self.workspace.files[file];
        let mut describe = |field: &Field, scope, owner| FieldInfo {
            name: field.name,
            owner,
            declared: self.declared(names.ty(scope, field.declared), source.language),
            flags: field.flags,
            literal: field.literal,
            is_reference: matches!(
                source.ir.type_refs[field.declared],
                threadchart_ir::TypeRef::Reference(_)
            ),
            initializer: None,
            location: Location {
                file,
                offset: field.name_span.start,
            },
        };
        let mut fields = Vec::new();
        for item in &source.ir.statics {
            let mut info = describe(&item.field, item.scope, None);
            info.flags |= threadchart_ir::Flags::STATIC;
            info.initializer = item
                .initializer
                .map(|function| self.function_in(file, function));
            fields.push(info);
        }
        for (id, declared) in source.ir.types.iter_enumerated() {
            let owner = Some(self.type_in(file, id));
            fields.extend(all_fields(declared).map(|field| describe(field, declared.inner, owner)));
        }
        fields
    }

    /// Follows an edit that moved a file's fields.
    pub(crate) fn place_fields(&mut self, file: FileId) {
        let ir = &self.workspace.files[file].ir;
        let statics = ir.statics.iter().map(|it| &it.field);
        let fields = statics.chain(ir.types.iter().flat_map(all_fields));
        let infos = &mut self.fields.raw[self.firsts[file].field.index()..];
        for (info, field) in infos.iter_mut().zip(fields) {
            info.location.offset = field.name_span.start;
        }
    }

    /// Gives Rust's types their traits, associated constants and conversions.
    fn attach_impls(&mut self) {
        let impls = self.per_file(|file| {
            let (ir, mut names) = (&self.workspace.files[file].ir, Names::new(self, file));
            let mut statics: rustc_hash::FxHashMap<_, Vec<_>> = Default::default();
            for (index, item) in ir.statics.iter().enumerate() {
                statics
                    .entry(item.scope)
                    .or_default()
                    .push(self.firsts[file].field + index);
            }
            let resolve = |owner: &threadchart_ir::Impl| {
                let subject = names.self_type(owner.inner);
                let subject = match *self.content(&subject) {
                    Ty::Named(subject, _) => Some(subject),
                    _ => None,
                };
                let constants = statics.remove(&owner.inner).unwrap_or_default();
                (
                    subject,
                    owner.of_trait.map(|it| names.ty(owner.inner, it)),
                    constants,
                )
            };
            ir.impls.iter().map(resolve).collect::<Vec<_>>()
        });
        let mut any = false;
        for (subject, of_trait, constants) in impls.into_iter().flatten() {
            any = true;
            let Some(subject) = subject else {
                // An impl for every type brings the trait's own methods along.
                for &key in of_trait
                    .as_ref()
                    .and_then(Ty::head)
                    .map_or(&[][..], |id| &self.types[id].members)
                {
                    let methods = self
                        .loose_methods
                        .entry(self.functions[key].name)
                        .or_default();
                    if !methods.contains(&key)
                        && !methods
                            .iter()
                            .any(|&it| self.functions[it].of_trait == of_trait)
                    {
                        methods.push(key);
                    }
                }
                continue;
            };
            self.types[subject].supertypes.extend(of_trait);
            for field in constants {
                self.types[subject]
                    .fields
                    .insert(self.fields[field].name, field);
            }
        }
        if !any {
            return;
        }
        self.close_ancestors();
        self.find_droppable_types();
        let conversions = ["from", "try_from"].map(Name::from);

        for (key, function) in self.functions.iter_enumerated() {
            if conversions.contains(&function.name)
                && function.of_trait.is_some()
                && self.workspace.files[function.at.file].language == Language::Rust
                && let Some(&Ty::Named(taken, _)) =
                    function.parameters.first().map(|ty| self.content(ty))
            {
                self.types[taken].conversions.push(key);
            }
        }
    }
}

impl TypeInfo {
    fn new(name: Name, language: Language, home: Home, first_field: FieldId) -> Self {
        Self {
            name,
            language,
            home,
            twin: None,
            alternatives: Vec::new(),
            outer: None,
            supertypes: Vec::new(),
            ancestors: Vec::new(),
            descendants: Vec::new(),
            has_foreign_ancestor: false,
            kind: None,
            needs_drop: false,
            nested: Vec::new(),
            methods: Methods::default(),
            members: Vec::new(),
            fields: Default::default(),
            first_field,
            conversions: Vec::new(),
            static_initializer: None,
        }
    }
}

fn all_fields(declared: &TypeDecl) -> impl Iterator<Item = &Field> {
    declared
        .fields
        .iter()
        .chain(declared.variants.iter().flat_map(|variant| &variant.fields))
}
