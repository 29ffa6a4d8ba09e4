//! `threadchart.toml`, merged with the command line.

use crate::problem::position;
use crate::read::read_text;
use crate::scope::{Scope, folder_of, resolve};
use crate::{CoverConfig, Error, Input};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use threadchart_effects::{Library, LibraryConfig};
use threadchart_ir::Language;
use threadchart_rules::triage::{CheckConfig, Policy};
use toml::Spanned;

const FILE_NAME: &str = "threadchart.toml";

pub struct Config {
    pub exclude: Gitignore,
    /// `None` leaves every feature open. Holds `default` unless that is switched off.
    pub features: Option<Vec<String>>,
    pub cfgs: Vec<String>,
    pub policy: Policy,
    /// Absolute.
    pub baseline: Option<PathBuf>,
    pub cover: CoverConfig,
    /// The file, if the command line named it.
    pub named: Option<PathBuf>,
    /// The file's, if there is one.
    pub folder: Option<PathBuf>,
    library: LibraryConfig,
    file: ConfigFile,
}

/// Kept for the places in error messages.
#[derive(Default)]
struct ConfigFile {
    shown_path: String,
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    exclude: Vec<Spanned<String>>,
    features: Option<Vec<String>>,
    cfg: Vec<String>,
    library: LibraryConfig,
    check: CheckConfig,
    cover: CoverConfig,
}

impl Config {
    pub fn load(scope: &Scope, input: &Input) -> Result<Self, Error> {
        let path = match &input.config {
            Some(path) => Some(scope.absolute(path)),
            None => (scope.roots[0].ancestors())
                .map(|folder| folder.join(FILE_NAME))
                .find(|path| path.is_file()),
        };
        let file = match &path {
            Some(path) => ConfigFile::read(scope, path)?,
            None => ConfigFile::default(),
        };
        let settings = file.settings()?;
        let folder = path.as_deref().map(folder_of);
        let base = folder.unwrap_or(Path::new(""));
        let exclude = file.exclusions(base, &settings.exclude)?;
        let policy = Policy::new(&settings.check, |globs| file.exclusions(base, globs))?;
        let baseline = match &input.baseline {
            Some(path) => Some(scope.absolute(path)),
            None => settings.check.baseline.map(|path| resolve(base, path)),
        };
        let mut cover = settings.cover;
        cover.justifications = cover.justifications.map(|path| resolve(base, path));
        let mut features = input.features.clone().or(settings.features);
        if input.no_default_features {
            features.get_or_insert_default();
        } else if let Some(features) = &mut features {
            features.push("default".to_owned());
        }
        Ok(Self {
            exclude,
            features,
            cfgs: [input.cfgs.clone(), settings.cfg].concat(),
            policy,
            baseline,
            cover,
            named: input.config.as_ref().and(path.clone()),
            folder: folder.map(Path::to_owned),
            library: settings.library,
            file,
        })
    }

    /// The file's; empty if there is none.
    pub fn text(&self) -> &str {
        &self.file.text
    }

    pub fn hosted_library(&self, languages: &[Language]) -> Result<Library, Error> {
        Library::load_hosted(languages, &self.library)
            .map_err(|error| self.file.error(error.span.start, error.message))
    }

    pub fn library(&self, languages: &[Language]) -> Result<Library, Error> {
        Library::load(languages, &self.library)
            .map_err(|error| self.file.error(error.span.start, error.message))
    }
}

impl ConfigFile {
    fn read(scope: &Scope, path: &Path) -> Result<Self, Error> {
        let shown_path = scope.show(path);
        match read_text(path) {
            Ok(text) => Ok(Self { shown_path, text }),
            Err(fault) => Err(Error::Path {
                path: shown_path,
                cause: fault.reason,
            }),
        }
    }

    fn settings(&self) -> Result<Settings, Error> {
        toml::from_str(&self.text)
            .map_err(|error| self.error(error.span().unwrap_or_default().start, error.message()))
    }

    fn exclusions(&self, folder: &Path, globs: &[Spanned<String>]) -> Result<Gitignore, Error> {
        let mut builder = GitignoreBuilder::new(folder);
        builder.allow_unclosed_class(false);
        for glob in globs {
            // People write `./gen`; a gitignore line says `/gen`.
            let line = glob.get_ref();
            let line = if line.starts_with("./") {
                &line[1..]
            } else {
                line
            };
            (builder.add_line(None, line)).map_err(|error| self.error(glob.span().start, error))?;
        }
        builder.build().map_err(|error| self.error(0, error))
    }

    fn error(&self, offset: usize, cause: impl ToString) -> Error {
        Error::Malformed {
            file: self.shown_path.clone(),
            at: position(&self.text, offset),
            cause: cause.to_string(),
        }
    }
}
