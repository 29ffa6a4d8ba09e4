//! `[check]` in `threadchart.toml`: which rules report where, and how loudly.

use crate::Rule;
use ignore::gitignore::Gitignore;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use threadchart_pcfg::{Finding, Pcfg, Severity};
use toml::Spanned;

type Globs = Vec<Spanned<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckConfig {
    /// From the configuration's folder.
    pub baseline: Option<PathBuf>,
    exclude: Globs,
    levels: BTreeMap<RuleName, Level>,
    exclude_by_rule: BTreeMap<RuleName, Globs>,
}

pub struct Policy {
    levels: BTreeMap<&'static str, Level>,
    exclude: Gitignore,
    exclude_by_rule: BTreeMap<&'static str, Gitignore>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Off,
    Note,
    Warning,
    Error,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RuleName(&'static str);

impl<'de> Deserialize<'de> for RuleName {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rule = Rule::named(&String::deserialize(deserializer)?);
        Ok(Self(rule.map_err(serde::de::Error::custom)?.name))
    }
}

impl Policy {
    /// `compile` reads patterns as the rest of the configuration does.
    pub fn new<E>(
        config: &CheckConfig,
        compile: impl Fn(&[Spanned<String>]) -> Result<Gitignore, E>,
    ) -> Result<Self, E> {
        let levels = config.levels.iter().map(|(rule, &level)| (rule.0, level));
        let by_rule = (config.exclude_by_rule.iter())
            .map(|(rule, globs)| compile(globs).map(|globs| (rule.0, globs)));
        Ok(Self {
            levels: levels.collect(),
            exclude: compile(&config.exclude)?,
            exclude_by_rule: by_rule.collect::<Result<_, _>>()?,
        })
    }

    /// The findings of the rules that are on.
    pub fn search(&self, pcfg: &Pcfg) -> Vec<Finding> {
        let rules = Vec::from_iter(Rule::all().filter(|rule| !self.is_off(rule.name)));
        crate::check(pcfg, &rules)
    }

    pub(super) fn is_off(&self, rule: &str) -> bool {
        self.levels.get(rule) == Some(&Level::Off)
    }

    /// `None` if the finding's rule is off, or does not report in this file.
    pub(super) fn severity_in(&self, file: &Path, finding: &Finding) -> Option<Severity> {
        let own = self.exclude_by_rule.get(finding.rule);
        if excludes(&self.exclude, file) || own.is_some_and(|globs| excludes(globs, file)) {
            return None;
        }
        match self.levels.get(finding.rule) {
            None => Some(finding.severity),
            Some(Level::Off) => None,
            Some(Level::Note) => Some(Severity::Note),
            Some(Level::Warning) => Some(Severity::Warning),
            Some(Level::Error) => Some(Severity::Error),
        }
    }
}

/// The pattern that matches nearest to the file decides.
fn excludes(globs: &Gitignore, file: &Path) -> bool {
    let below = (file.ancestors()).take_while(|path| !globs.path().starts_with(path));
    let mut matches = below.map(|path| globs.matched(path, path != file));
    matches
        .find(|it| !it.is_none())
        .is_some_and(|it| it.is_ignore())
}
