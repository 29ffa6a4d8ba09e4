//! What reports of coverage need from outside the graph: settings, comments and justifications.

use crate::check::comments;
use crate::read::read_text;
use crate::{Analysis, Error, Project};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use threadchart_evidence::{Gate, Scope, path_from};
use threadchart_pcfg::{Directive, directives};

/// `[cover]` in `threadchart.toml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CoverConfig {
    pub fail_under: Gate,
    /// From the configuration's folder; absolute once that is loaded.
    pub justifications: Option<PathBuf>,
}

/// The options that the source was read with, those of the configuration included.
pub(crate) struct Reading {
    /// Absolute, if the command line named one.
    pub config: Option<PathBuf>,
    pub features: Option<Vec<String>>,
    pub cfgs: Vec<String>,
}

impl Project {
    /// The part of a run's scope that reading the source settles, with paths from `folder`.
    pub fn run_scope(&self, folder: &Path) -> Scope {
        let mut features = self.reading.features.clone();
        if let Some(features) = &mut features {
            features.sort_unstable();
            features.dedup();
        }
        // The first of two that contradict each other wins, so their order stays.
        let mut cfg = Vec::new();
        for option in &self.reading.cfgs {
            if !cfg.contains(option) {
                cfg.push(option.clone());
            }
        }
        Scope {
            paths: self
                .scope
                .roots
                .iter()
                .map(|it| path_from(folder, it))
                .collect(),
            config: self.reading.config.as_ref().map(|it| path_from(folder, it)),
            features,
            cfg,
            ..Scope::default()
        }
    }

    /// A folder by the links that the user's first path goes through, as the paths of source files are.
    pub fn as_reached<'a>(&'a self, real: &'a Path) -> &'a Path {
        let is_same = |it: &&Path| it.canonicalize().is_ok_and(|it| it == real);
        self.scope.roots[0]
            .ancestors()
            .find(is_same)
            .unwrap_or(real)
    }

    /// As output shows it.
    pub fn show(&self, path: &Path) -> String {
        self.scope.show(&self.scope.absolute(path))
    }

    /// Decodes a file as source is decoded.
    pub fn read(&self, path: &Path) -> Result<String, Error> {
        read_text(path).map_err(|fault| Error::Path {
            path: self.show(path),
            cause: fault.reason,
        })
    }
}

impl Analysis {
    pub fn directives(&self) -> Vec<Directive<'_>> {
        directives(&self.pcfg.workspace, comments)
    }
}
