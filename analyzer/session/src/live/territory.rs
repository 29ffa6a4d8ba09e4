//! Which changes on disk can matter.

use crate::buffers::real_path;
use crate::discover::{GRADLE_BUILD_FILES, language_of};
use crate::plan::Plan;
use crate::scope::folder_of;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Globs for the files whose changes matter. A baseline may have any name: see
/// [`super::Live::named_files`].
pub const WATCHED_PATTERNS: [&str; 9] = [
    "**/*.java",
    "**/*.rs",
    "**/threadchart.toml",
    "**/Cargo.toml",
    "**/pom.xml",
    "**/{build,settings}.gradle",
    "**/{build,settings}.gradle.kts",
    "**/.gitignore",
    "**/.ignore",
];

/// With [`GRADLE_BUILD_FILES`]: the files that say which source is read, and how.
const SETTINGS: [&str; 11] = [
    "threadchart.toml",
    "Cargo.toml",
    "pom.xml",
    "settings.gradle",
    "settings.gradle.kts",
    "module-info.java",
    ".gitignore",
    ".ignore",
    ".git",
    ".git/info/exclude",
    "CACHEDIR.TAG",
];

/// All paths are real.
#[derive(Default)]
pub struct Territory {
    /// Where new source would be read: the user's paths, the folders that were walked, and those of
    /// packages.
    inside: BTreeSet<PathBuf>,
    /// Those too that lead there, in which settings may lie.
    folders: BTreeSet<PathBuf>,
}

/// The names of one entry of a folder, which may be a link, and may be gone.
pub struct Entry {
    pub path: PathBuf,
    pub in_real_folder: PathBuf,
    pub real: PathBuf,
}

impl Entry {
    pub fn new(path: PathBuf) -> Self {
        let mut in_real_folder = real_path(folder_of(&path));
        in_real_folder.extend(path.file_name());
        Self {
            real: real_path(&in_real_folder),
            in_real_folder,
            path,
        }
    }
}

impl Territory {
    pub fn of(plan: &Plan) -> Self {
        let mut territory = Self::default();
        plan.folders.iter().for_each(|it| territory.add_real(it));
        let packages = plan.packages.iter().filter_map(|it| it.folder.as_ref());
        (packages.chain(&plan.scope.roots)).for_each(|it| territory.add(it));
        for file in plan.files.iter().filter(|it| it.path != it.real) {
            territory.add_real(&file.real);
        }
        territory
    }

    /// A file or a folder, which need not exist.
    pub fn add(&mut self, path: &Path) {
        self.add_real(&real_path(path));
        self.add_way_to(&real_path(folder_of(path)));
    }

    fn add_real(&mut self, real: &Path) {
        self.inside.insert(real.to_owned());
        self.add_way_to(real);
    }

    fn add_way_to(&mut self, real: &Path) {
        for above in real.ancestors() {
            if !self.folders.insert(above.to_owned()) {
                break;
            }
        }
    }

    /// Those that exist.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.folders
            .iter()
            .map(PathBuf::as_path)
            .filter(|it| it.is_dir())
    }

    /// Whether a change of this entry of a real folder may change which files are read, or how.
    pub fn is_touched_by(&self, entry: &Path) -> bool {
        let is_inside = || entry.ancestors().any(|it| self.inside.contains(it));
        is_setting(entry)
            || self.folders.contains(entry)
            || (language_of(entry).is_some() || entry.is_dir()) && is_inside()
    }
}

pub fn is_setting(path: &Path) -> bool {
    (SETTINGS.iter().chain(&GRADLE_BUILD_FILES)).any(|name| path.ends_with(name))
}
