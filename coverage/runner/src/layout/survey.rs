//! Lists the files to copy, and follows what they refer to.

use super::references::{is_build_script, outward_part, words};
use super::roots::{BUILD_FILES, build_root, has_any, is_shared_folder};
use super::{Entry, git};
use crate::disk::{folder_of, name_of, real};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use threadchart_ir::{Language, SourceFile, Workspace};
use threadchart_session::{is_build_output, resolve};
use walkdir::{DirEntry, WalkDir};

/// What is only perhaps needed is copied up to this size.
const SMALL_FILES: usize = 20_000;
const SMALL_BYTES: u64 = 256 << 20;

/// What lies here is installed software, which is used where it is.
const SYSTEM_FOLDERS: [&str; 11] = [
    "/bin", "/dev", "/etc", "/lib", "/nix", "/opt", "/proc", "/run", "/sbin", "/sys", "/usr",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Certain,
    Possible,
}

pub struct Survey<'a> {
    project: &'a Path,
    trees: Vec<PathBuf>,
    entries: BTreeMap<PathBuf, Entry>,
    warnings: Vec<String>,
    /// Followed last, when it is known what is copied anyway.
    links: Vec<PathBuf>,
    scripts: Vec<PathBuf>,
    /// Named by a relative path, which must lead to them even if they are not copied.
    referenced: BTreeSet<PathBuf>,
    too_large: FxHashSet<PathBuf>,
    java_classes: FxHashSet<&'a str>,
}

impl<'a> Survey<'a> {
    pub fn new(workspace: &'a Workspace, project: &'a Path) -> Self {
        let names = workspace.files.iter().map(|it| name_of(&it.path));
        Self {
            project,
            trees: Vec::new(),
            entries: BTreeMap::new(),
            warnings: Vec::new(),
            links: Vec::new(),
            scripts: Vec::new(),
            referenced: BTreeSet::new(),
            too_large: FxHashSet::default(),
            java_classes: names.filter_map(|it| it.strip_suffix(".java")).collect(),
        }
    }

    pub fn take(&mut self, path: &Path, need: Need) {
        self.take_links_on_the_way(path);
        let path = real(path);
        if self.holds(&path) || self.too_large.contains(&path) {
            return;
        }
        if need == Need::Possible && !self.is_small(&path) {
            self.too_large.insert(path);
            return;
        }
        let found: Vec<_> = self.walk(&path).collect();
        found.into_iter().for_each(|found| self.add(found));
        self.trees.retain(|tree| !tree.starts_with(&path));
        self.trees.push(path);
    }

    /// A file that lies loose in the home folder brings only the files beside it.
    pub fn take_project(&mut self) {
        if !is_shared_folder(self.project) || has_any(self.project, &BUILD_FILES) {
            return self.take(self.project, Need::Certain);
        }
        for found in WalkDir::new(self.project)
            .max_depth(1)
            .into_iter()
            .flatten()
        {
            let is_hidden = name_of(found.path()).starts_with('.');
            if found.file_type().is_file() && !is_hidden && self.is_input(&found) {
                self.take(found.path(), Need::Possible);
            }
        }
    }

    pub fn take_with_build(&mut self, path: &Path) {
        if let Some(root) = build_root(&real(path)) {
            self.take(root, Need::Certain);
        }
        self.take(path, Need::Certain);
    }

    /// What its scripts refer to is of no concern to our build.
    pub fn take_surroundings(&mut self, folder: &Path) {
        if !is_shared_folder(folder) {
            let own_scripts = self.scripts.len();
            self.take(folder, Need::Possible);
            self.scripts.truncate(own_scripts);
        }
    }

    pub fn take_source(&mut self, file: &SourceFile) {
        if !matches!(self.entries.get(&file.path), Some(Entry::File)) {
            let path = real(&file.path);
            let home = build_root(&path).unwrap_or(folder_of(&path));
            if !self.holds(&path) && !is_shared_folder(home) {
                self.take(home, Need::Possible);
            }
            self.take(&file.path, Need::Certain);
            // It may lie among build output.
            self.entries.insert(path, Entry::File);
        }
        if (file.language == Language::Rust || file.in_tests) && file.text.contains("../") {
            let folder = folder_of(&file.path);
            let module = folder.ancestors().find(|it| has_any(it, &BUILD_FILES));
            for word in file
                .text
                .split('"')
                .filter(|it| it.trim_start_matches('/').starts_with("../"))
            {
                // `include_str!` starts from the file; a running test, from its module.
                for base in module.into_iter().chain([folder]) {
                    self.take_reference(base, word);
                }
            }
        }
    }

    /// Takes what `word` names, if it is a path that leads out of `base`.
    pub fn take_reference(&mut self, base: &Path, word: &str) {
        let outward = outward_part(word);
        let Some(path) = outward.or(word.starts_with('/').then_some(word)) else {
            return;
        };
        let path = resolve(base, path);
        if !path.exists() || is_shared_folder(&path) {
            return;
        }
        let is_module = has_any(&path, &BUILD_FILES) || BUILD_FILES.contains(&name_of(&path));
        if is_module && (outward.is_some() || !self.is_installed(&path)) {
            self.take_with_build(&path);
        } else if outward.is_some() && !base.starts_with(&path) && !is_build_output(&path) {
            // A script often reads the files beside it.
            let folder = folder_of(&path);
            if is_build_script(&path) && !is_tool(&path) && !base.starts_with(folder) {
                self.take(folder, Need::Possible);
            }
            if !is_tool(&path) {
                self.take(&path, Need::Possible);
            }
            self.referenced
                .insert(real(folder).join(path.file_name().unwrap_or_default()));
        }
    }

    pub fn finish(mut self) -> (Vec<PathBuf>, BTreeMap<PathBuf, Entry>, Vec<String>) {
        loop {
            if let Some(script) = self.scripts.pop() {
                self.follow_script(&script);
            } else if let Some(link) = self.links.pop() {
                self.follow_link(&link);
            } else {
                break;
            }
        }
        for path in std::mem::take(&mut self.referenced) {
            let is_above = self.trees.iter().any(|tree| tree.starts_with(&path));
            if !self.holds(&path) && !is_above && !self.entries.contains_key(&path) {
                self.warn_if_too_large(&path);
                self.entries.insert(path.clone(), Entry::Link(path));
            }
        }
        (self.trees, self.entries, self.warnings)
    }

    fn follow_script(&mut self, script: &Path) {
        let base = match folder_of(script) {
            hidden if matches!(name_of(hidden), ".cargo" | ".mvn") => folder_of(hidden),
            folder => folder,
        };
        let text = fs::read(script).unwrap_or_default();
        // A shell script that names another build by its whole path means to use it as it is.
        let runs_tools = name_of(script).ends_with(".sh");
        for word in words(&String::from_utf8_lossy(&text)) {
            if !runs_tools || outward_part(word).is_some() {
                self.take_reference(base, word);
            }
        }
    }

    fn follow_link(&mut self, link: &Path) {
        let Ok(target) = link.canonicalize() else {
            return;
        };
        let stays = link.starts_with(&target) || self.is_installed(&target) || is_tool(&target);
        if !stays {
            self.take(&target, Need::Possible);
            self.warn_if_too_large(&target);
        }
    }

    fn warn_if_too_large(&mut self, path: &Path) {
        if self.too_large.contains(path) && !self.holds(path) {
            let path = path.display();
            (self.warnings).push(format!(
                "{path} is too large to copy; the command uses the original"
            ));
        }
    }

    fn add(&mut self, found: walkdir::Result<DirEntry>) {
        let found = match found {
            Ok(found) => found,
            Err(error) => return self.warnings.push(format!("not copied: {error}")),
        };
        let (kind, path) = (found.file_type(), found.into_path());
        if self.entries.contains_key(&path) {
            return;
        }
        if kind.is_symlink() {
            self.links.push(path.clone());
            self.add_link(path);
        } else if kind.is_dir() {
            git::add_stand_in(&path.join(".git"), &mut self.entries);
            self.entries.insert(path, Entry::Folder);
        } else if kind.is_file() {
            self.scripts
                .extend(is_build_script(&path).then(|| path.clone()));
            self.entries.insert(path, Entry::File);
        }
    }

    fn add_link(&mut self, link: PathBuf) {
        if let Ok(text) = link.read_link() {
            let target = real(&folder_of(&link).join(text));
            self.entries.insert(link, Entry::Link(target));
        }
    }

    fn take_links_on_the_way(&mut self, path: &Path) {
        for link in path.ancestors().filter(|it| it.is_symlink()) {
            self.add_link(real(folder_of(link)).join(link.file_name().unwrap_or_default()));
        }
    }

    fn holds(&self, path: &Path) -> bool {
        self.trees.iter().any(|tree| path.starts_with(tree))
    }

    fn is_installed(&self, path: &Path) -> bool {
        (SYSTEM_FOLDERS.iter()).any(|it| path.starts_with(it) && !self.project.starts_with(it))
    }

    fn is_small(&self, path: &Path) -> bool {
        let mut bytes = 0;
        self.walk(path).flatten().enumerate().all(|(count, found)| {
            bytes += found.metadata().map_or(0, |it| it.len());
            count < SMALL_FILES && bytes < SMALL_BYTES
        })
    }

    /// Without the trees that were taken before.
    fn walk(&self, path: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
        let is_taken = |it: &DirEntry| self.trees.iter().any(|tree| tree == it.path());
        let is_wanted = move |it: &DirEntry| it.depth() == 0 || self.is_input(it) && !is_taken(it);
        WalkDir::new(path).into_iter().filter_entry(is_wanted)
    }

    fn is_input(&self, found: &DirEntry) -> bool {
        let (path, name) = (found.path(), name_of(found.path()));
        if matches!(name, ".git" | ".gradle" | crate::OWN_FOLDER) {
            return false;
        }
        if !found.file_type().is_file() {
            return !is_build_output(path);
        }
        // A class that was compiled from the source has no probes, and must not be run in its place.
        let class = name
            .strip_suffix(".class")
            .and_then(|it| it.split('$').next());
        !class.is_some_and(|it| self.java_classes.contains(it))
            || path.iter().any(|folder| folder == "resources")
    }
}

/// An installed program finds its libraries from where it really is, so it is not copied alone.
fn is_tool(path: &Path) -> bool {
    let is_program = |it: fs::Metadata| it.is_file() && it.permissions().mode() & 0o111 != 0;
    name_of(folder_of(path)) == "bin" && path.metadata().is_ok_and(is_program)
}
