//! What reports of coverage need from outside the graph: settings, comments and justifications.

use crate::check::comments;
use crate::{Analysis, Error, Project};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use threadchart_evidence::justification::{read_comments, read_file};
use threadchart_evidence::{Coverage, Gate, Scope, path_from};
use threadchart_pcfg::{Directive, directives};

/// In the project's folder.
const JUSTIFICATIONS_FILE: &str = "threadchart-justifications.toml";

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

    /// The configuration's, or else the usual one in the folder that was measured. It may not exist.
    pub fn justifications_path(&self, measured: &Path) -> PathBuf {
        let named = self.cover.justifications.clone();
        named.unwrap_or_else(|| measured.join(JUSTIFICATIONS_FILE))
    }
}

impl Analysis {
    pub fn directives(&self) -> Vec<Directive<'_>> {
        directives(&self.pcfg.workspace, comments)
    }

    /// Applies the justifications of comments, and those of the file `named` or else the project's.
    pub fn justify(
        &self,
        named: Option<&Path>,
        scope: &Scope,
        coverage: &mut Coverage,
    ) -> Result<(), Error> {
        let (workspace, project) = (&self.pcfg.workspace, coverage.listing.project);
        let mut all = read_comments(workspace, &directives(workspace, comments))
            .map_err(Error::Justification)?;
        let usual = self.project.justifications_path(project);
        // The configuration may name the file before `justify` first writes it.
        if let Some(path) = named.or(usual.exists().then_some(&usual)) {
            let text = self.project.read(path)?;
            all.extend(read_file(&self.project.show(path), &text).map_err(Error::Justification)?);
        }
        coverage.justify(all, scope, |file| project.join(file).exists());
        Ok(())
    }
}
