//! The packages and modules that coupling is counted between.

use std::collections::BTreeSet;
use std::path::Path;
use threadchart_ir::{CrateKind, FileId, IndexVec, Language, SourceFile, Workspace, ids};

ids!(pub ComponentId);

pub struct Components {
    /// Sorted.
    pub names: Vec<String>,
    pub of_file: IndexVec<FileId, ComponentId>,
}

impl Components {
    /// Java's packages, or its files where all lie in one package; and Rust's files, as modules.
    pub fn new(workspace: &Workspace) -> Self {
        let files = || workspace.files.iter();
        let java = files().filter(|it| it.language == Language::Java && !it.in_tests);
        let has_packages = BTreeSet::from_iter(java.map(|it| &it.ir.package)).len() > 1;
        let name = |file: &SourceFile| match file.language {
            Language::Java if !has_packages => stem(&file.path),
            Language::Java if file.ir.package.is_empty() => "(default package)".to_owned(),
            Language::Java => {
                Vec::from_iter(file.ir.package.iter().map(|it| it.as_str())).join(".")
            }
            Language::Rust => module(workspace, file),
        };
        let all: Vec<_> = files().map(name).collect();
        let names = Vec::from_iter(BTreeSet::from_iter(all.iter().cloned()));
        let position = |name: &String| ComponentId::new(names.partition_point(|it| it < name));
        Self {
            of_file: all.iter().map(position).collect(),
            names,
        }
    }
}

/// By its path below the nearest crate root, which is how nearly all modules are laid out.
fn module(workspace: &Workspace, file: &SourceFile) -> String {
    let crates = workspace.packages[file.package].crates.iter();
    let named = crates.filter_map(|root| {
        let root_path = &workspace.files[root.file].path;
        let below = file.path.strip_prefix(root_path.parent()?).ok()?;
        let mut segments = vec![root.name.to_string()];
        if *root_path == file.path && root.kind != CrateKind::Library {
            // A program often has the name of its package's library.
            segments[0] += &format!(" ({})", below.display());
        } else if *root_path != file.path {
            segments.extend(below.iter().map(|it| stem(Path::new(it))));
            segments.pop_if(|it| it == "mod");
        }
        Some(segments)
    });
    let shortest = named.min_by_key(Vec::len);
    shortest.map_or_else(|| file.shown_path.clone(), |it| it.join("::"))
}

fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}
