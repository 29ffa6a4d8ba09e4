//! Rust's module trees: which file is which module, and what each scope declares.

use super::Item;
use crate::Catalog;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::path::{Component, Path, PathBuf};
use threadchart_ir::{
    CrateKind, FileId, Flags, FunctionKind, IndexVec, Language, ModuleFile, Name, ScopeId,
    ScopeKind,
};

/// A file's top scope, or an inline module.
pub(super) type Module = (FileId, ScopeId);

pub(super) const TOP: ScopeId = ScopeId::from_raw_unchecked(0);

#[derive(Default)]
pub(super) struct Crates {
    pub files: IndexVec<FileId, ModuleInfo>,
}

#[derive(Default)]
pub(super) struct ModuleInfo {
    /// `cfg` alternatives and the two namespaces can give one name several items.
    pub items: FxHashMap<(ScopeId, Name), SmallVec<[Item; 1]>>,
    pub parent: Option<Module>,
    pub root: Option<FileId>,
}

impl Catalog<'_> {
    pub(super) fn index_crates(&mut self) {
        let files = &self.workspace.files;
        let rust = || {
            files
                .iter_enumerated()
                .filter(|(_, file)| file.language == Language::Rust)
        };
        if rust().next().is_none() {
            return;
        }
        self.index.crates.files = self
            .per_file(|file| self.items_of(file))
            .into_iter()
            .collect();
        for items in self
            .index
            .crates
            .files
            .iter()
            .flat_map(|file| file.items.values())
            .filter(|items| items.len() > 1)
        {
            let types = items.iter().filter_map(|item| match *item {
                Item::Type(id) => Some(id),
                _ => None,
            });
            for id in types.clone() {
                self.types[id].alternatives = types.clone().filter(|&other| other != id).collect();
            }
        }
        let by_path = rust().map(|(id, file)| (file.path.as_path(), id)).collect();
        let mut roots: Vec<_> = self
            .workspace
            .packages
            .iter()
            .flat_map(|it| &it.crates)
            .collect();
        roots.sort_by_key(|root| root.kind as u8);
        for root in roots {
            if root.kind == CrateKind::Test {
                self.file_flags[root.file] |= Flags::TEST_CODE;
            }
            self.grow_crate(root.file, root.name, &by_path);
        }
        // With no manifest, a file is a crate unless another declares it as a module.
        let has_manifest = |file: FileId| {
            !self.workspace.packages[files[file].package]
                .crates
                .is_empty()
        };
        let (strays, mut loose): (Vec<_>, Vec<_>) =
            rust().map(|(id, _)| id).partition(|&id| has_manifest(id));
        let declared: rustc_hash::FxHashSet<_> = loose
            .iter()
            .flat_map(|&file| {
                files[file]
                    .ir
                    .module_files
                    .iter()
                    .map(move |module| (file, module))
            })
            .flat_map(|(file, module)| {
                [true, false].map(|top| self.files_of(file, top, module, &by_path))
            })
            .flatten()
            .collect();
        loose.sort_by_key(|file| declared.contains(file));
        for file in loose {
            let stem = files[file].path.file_stem().unwrap_or_default();
            self.grow_crate(file, Name::from(&stem.to_string_lossy()), &by_path);
        }
        for file in strays {
            if self.index.crates.files[file].root.is_none() {
                self.file_flags[file] |= Flags::NOT_BUILT;
            }
        }
    }

    /// The root of the crate that a Rust file is in.
    pub fn crate_root(&self, file: FileId) -> FileId {
        let known = self.index.crates.files.get(file);
        known.and_then(|it| it.root).unwrap_or(file)
    }

    /// `None` for Java, and for Rust with no manifest.
    pub fn crate_kind(&self, file: FileId) -> Option<CrateKind> {
        let (workspace, root) = (self.workspace, self.crate_root(file));
        let mut crates = workspace.packages[workspace.files[file].package]
            .crates
            .iter();
        crates.find(|it| it.file == root).map(|it| it.kind)
    }

    fn grow_crate(&mut self, root: FileId, name: Name, by_path: &FxHashMap<&Path, FileId>) {
        if self.index.crates.files[root].root.replace(root).is_some() {
            return;
        }
        let mut pending = vec![(root, true, vec![name])];
        while let Some((file, owns_folder, path)) = pending.pop() {
            self.pair_listed_types(file, &path);
            for module in &self.workspace.files[file].ir.module_files {
                for child in self.files_of(file, owns_folder, module, by_path) {
                    let modules = &mut self.index.crates.files;
                    let item = Item::Module(child, TOP);
                    if !module.flags.contains(Flags::NOT_BUILT) {
                        modules[file]
                            .items
                            .entry((module.scope, module.name))
                            .or_default()
                            .push(item);
                    }
                    if modules[child].root.is_some() {
                        continue;
                    }
                    (modules[child].root, modules[child].parent) =
                        (Some(root), Some((file, module.scope)));
                    let inherited = self.file_flags[file] | module.flags;
                    self.file_flags[child] |= inherited & (Flags::TEST_CODE | Flags::NOT_BUILT);
                    let mut child_path =
                        [&path[..], &self.inline_path(file, module.scope)].concat();
                    child_path.push(module.name);
                    pending.push((child, !module.paths.is_empty(), child_path));
                }
            }
        }
    }

    /// The files that a `mod name;` line can mean.
    fn files_of(
        &self,
        file: FileId,
        owns_folder: bool,
        module: &ModuleFile,
        by_path: &FxHashMap<&Path, FileId>,
    ) -> Vec<FileId> {
        let path = &self.workspace.files[file].path;
        let beside = path.parent().unwrap_or(path);
        let inline = self.inline_path(file, module.scope);
        let mut folder = beside.to_owned();
        if !owns_folder && !path.ends_with("mod.rs") {
            folder.push(path.file_stem().unwrap_or_default());
        }
        folder.extend(inline.iter().map(Name::as_str));
        let name = module.name.trim_start_matches("r#");
        let usual = [
            folder.join(format!("{name}.rs")),
            folder.join(name).join("mod.rs"),
        ];
        let base = if inline.is_empty() { beside } else { &folder };
        let written = module
            .paths
            .iter()
            .map(|written| normalized(&base.join(written)));
        let found = written
            .chain(usual)
            .filter_map(|path| by_path.get(path.as_path()).copied());
        found.filter(|&found| found != file).collect()
    }

    fn inline_path(&self, file: FileId, scope: ScopeId) -> Vec<Name> {
        let scopes = &self.workspace.files[file].ir.scopes;
        let around = std::iter::successors(Some(scope), |&scope| scopes[scope].parent);
        let mut names: Vec<_> = around
            .filter_map(|scope| match scopes[scope].kind {
                ScopeKind::Module(name) => Some(name),
                _ => None,
            })
            .collect();
        names.reverse();
        names
    }

    /// A user's table entry stands in for the source type of that path.
    fn pair_listed_types(&mut self, file: FileId, path: &[Name]) {
        let library = self.library;
        let Some(module) = library.descend(library.builtins(Language::Rust).root, path) else {
            return;
        };
        for (id, declared) in self.workspace.files[file].ir.types.iter_enumerated() {
            let inline = library.descend(module, &self.inline_path(file, declared.scope));
            let listed = inline.and_then(|module| library.child(module, declared.name));
            if let Some(listed) = listed.filter(|&listed| library.types[listed].from_user) {
                self.pair_twins(self.type_in(file, id), self.type_of_library(listed));
            }
        }
    }

    fn items_of(&self, file: FileId) -> ModuleInfo {
        let (source, mut info) = (&self.workspace.files[file], ModuleInfo::default());
        if source.language != Language::Rust {
            return info;
        }
        let ir = &source.ir;
        let mut add = |scope, name, flags: Flags, item| {
            if !flags.contains(Flags::NOT_BUILT) {
                info.items.entry((scope, name)).or_default().push(item);
            }
        };
        for (id, scope) in ir.scopes.iter_enumerated() {
            if let (ScopeKind::Module(name), Some(parent)) = (scope.kind, scope.parent) {
                add(parent, name, scope.flags, Item::Module(file, id));
            }
        }
        for (id, declared) in ir.types.iter_enumerated() {
            add(
                declared.scope,
                declared.name,
                declared.flags,
                Item::Type(self.type_in(file, id)),
            );
        }
        for (index, alias) in ir.aliases.iter().enumerate() {
            add(
                alias.scope,
                alias.name,
                Flags::empty(),
                Item::Alias(file, index),
            );
        }
        for (index, item) in ir.statics.iter().enumerate() {
            add(
                item.scope,
                item.field.name,
                item.field.flags,
                Item::Static(self.firsts[file].field + index),
            );
        }
        for (id, function) in ir.functions.iter_enumerated() {
            if function.kind == FunctionKind::Named {
                let item = Item::Functions(smallvec![self.function_in(file, id)]);
                add(function.scope, function.name, function.flags, item);
            }
        }
        info
    }
}

fn normalized(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(clean.pop()),
            other => clean.push(other),
        }
    }
    clean
}
