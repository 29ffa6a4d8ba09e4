//! What of the user's disk a build needs, and where its command runs.

mod git;
mod references;
mod roots;
mod survey;

pub(crate) use references::is_build_script;
pub(crate) use roots::{cargo_configurations, has_any};

use crate::disk::{folder_of, real};
use crate::error::{At, Result};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use survey::{Need, Survey};
use threadchart_ir::{Language, Workspace};
use threadchart_session::resolve;

/// Every path in it is absolute, and has no link but at its end.
pub struct Layout {
    /// The root of the build that holds the user's first path.
    pub project: PathBuf,
    /// The folder in whose counterpart the command runs.
    pub start: PathBuf,
    pub warnings: Vec<String>,
    pub(crate) working_directory: PathBuf,
    /// The files and folders that are copied, with all that is below them.
    pub(crate) trees: Vec<PathBuf>,
    pub(crate) entries: BTreeMap<PathBuf, Entry>,
    pub(crate) languages: Vec<Language>,
}

#[derive(Clone, Debug)]
pub(crate) enum Entry {
    Folder,
    File,
    /// With what it leads to.
    Link(PathBuf),
    /// A file that the user has somewhere else.
    CopyOf(PathBuf),
    Written(Vec<u8>),
}

/// Whether to copy more than the build is known to need.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Build,
    /// Also the rest of a small repository, since tests find data by paths that they compute.
    Repository,
}

impl Layout {
    /// `command` may be empty.
    pub fn survey(
        paths: &[PathBuf],
        workspace: &Workspace,
        command: &[OsString],
        extent: Extent,
    ) -> Result<Self> {
        let working_directory = std::env::current_dir().at(Path::new("."))?;
        let given = paths.iter().map(|path| resolve(&working_directory, path));
        let given: Vec<_> = given.collect();
        let first = real(given.first().unwrap_or(&working_directory));
        let first = if first.is_dir() {
            &first
        } else {
            folder_of(&first)
        };
        let words = references::command_words(command);
        let (project, start) = roots::project_and_start(first, &working_directory, &words);

        let mut survey = Survey::new(workspace, &project);
        survey.take_project();
        for path in &given {
            survey.take_with_build(path);
        }
        let repository = project.ancestors().find(|it| it.join(".git").exists());
        if let Some(repository) = repository.filter(|_| extent == Extent::Repository) {
            survey.take_surroundings(repository);
        }
        for word in words.iter().filter(|word| word.contains("../")) {
            survey.take_reference(&start, word);
        }
        for file in &workspace.files {
            survey.take_source(file);
        }
        for setting in roots::settings_above(&start) {
            survey.take(&setting, Need::Certain);
        }
        let (trees, mut entries, warnings) = survey.finish();
        // It may lie among build output.
        entries.entry(start.clone()).or_insert(Entry::Folder);
        if let Some(repository) = repository {
            git::add_stand_in(&repository.join(".git"), &mut entries);
        }
        let is_used = |it: &Language| workspace.files.iter().any(|file| file.language == *it);
        let languages = [Language::Java, Language::Rust].into_iter().filter(is_used);
        Ok(Self {
            project,
            start,
            warnings,
            working_directory,
            trees,
            entries,
            languages: languages.collect(),
        })
    }

    pub(crate) fn holds(&self, path: &Path) -> bool {
        self.trees.iter().any(|tree| path.starts_with(tree))
    }

    /// The deepest folder that holds every tree.
    pub(crate) fn common_folder(&self) -> &Path {
        let holds_all = |it: &&Path| self.trees.iter().all(|tree| tree.starts_with(it));
        (self.project.ancestors().find(holds_all)).unwrap_or(&self.project)
    }

    pub(crate) fn leave_out(&mut self, folder: &Path) {
        self.entries.retain(|path, _| !path.starts_with(folder));
    }
}
