//! The projects of a Gradle build that one of them depends on.

use super::read_script;
use crate::discover::{GRADLE_BUILD_FILES, GRADLE_SETTINGS_FILES};
use crate::plan::Plan;
use crate::scope::{folder_of, resolve};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

/// The settings that have been read, by their file.
#[derive(Default)]
pub struct Builds(FxHashMap<PathBuf, Settings>);

#[derive(Default)]
struct Settings {
    /// By [`accessor_key`].
    included: FxHashMap<String, String>,
    moved: FxHashMap<String, PathBuf>,
}

impl Builds {
    pub fn dependencies(&mut self, plan: &mut Plan, folder: &Path) -> Vec<PathBuf> {
        let Some(script) =
            first_file(folder, GRADLE_BUILD_FILES).and_then(|path| read_script(plan, &path))
        else {
            return Vec::new();
        };
        let settings_file = folder
            .ancestors()
            .find_map(|folder| first_file(folder, GRADLE_SETTINGS_FILES));
        let root = folder_of(settings_file.as_deref().unwrap_or(folder));
        let settings = match &settings_file {
            Some(path) => &*self
                .0
                .entry(path.clone())
                .or_insert_with(|| Settings::read(plan, path)),
            None => &Settings::default(),
        };
        let accessed = script
            .project_accessors()
            .filter_map(|accessor| settings.included.get(&accessor_key(accessor)));
        let projects = script.projects().chain(accessed.map(String::as_str));
        let folders = projects.map(|project| match settings.moved.get(project) {
            Some(folder) => folder.clone(),
            None => resolve(root, project.replace(':', "/")),
        });
        folders.collect()
    }
}

impl Settings {
    fn read(plan: &mut Plan, path: &Path) -> Self {
        let Some(script) = read_script(plan, path) else {
            return Self::default();
        };
        Self {
            included: (script.included())
                .map(|project| (accessor_key(project), project.to_owned()))
                .collect(),
            moved: (script.moved_projects())
                .map(|[project, folder]| (project.to_owned(), resolve(folder_of(path), folder)))
                .collect(),
        }
    }
}

/// The same for the project `core:bus-api` and its accessor `core.busApi`.
fn accessor_key(name: &str) -> String {
    name.replace(['-', '_'], "")
        .replace(':', ".")
        .to_lowercase()
}

pub fn first_file(folder: &Path, names: [&str; 2]) -> Option<PathBuf> {
    names
        .map(|name| folder.join(name))
        .into_iter()
        .find(|path| path.is_file())
}
