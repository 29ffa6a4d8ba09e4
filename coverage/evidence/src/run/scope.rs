//! The options, besides the criteria, that decide what a run's requirements are.

use serde::{Deserialize, Serialize};

/// Paths are from the project's folder, with `/`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    pub paths: Vec<String>,
    /// Only one that the command line named.
    pub config: Option<String>,
    /// All that were on, `default` included. `None` leaves every feature open.
    pub features: Option<Vec<String>>,
    pub cfg: Vec<String>,
    pub entry: Option<String>,
    pub threads: Vec<String>,
    pub objects: Vec<String>,
    pub per_object: bool,
    pub conflicts_only: bool,
}

impl Scope {
    /// The scope that requires whatever either does.
    pub fn widened(self, other: &Self) -> Self {
        // An empty selection selects everything.
        let selection =
            |own: Vec<String>, others: &[String]| match own.is_empty() || others.is_empty() {
                true => Vec::new(),
                false => union(own, others),
            };
        let common = self.cfg.into_iter().filter(|it| other.cfg.contains(it));
        Self {
            paths: union(self.paths, &other.paths),
            config: self.config.or_else(|| other.config.clone()),
            features: self
                .features
                .filter(|it| Some(it) == other.features.as_ref()),
            cfg: common.collect(),
            entry: self.entry.filter(|it| Some(it) == other.entry.as_ref()),
            threads: selection(self.threads, &other.threads),
            objects: selection(self.objects, &other.objects),
            per_object: self.per_object && other.per_object,
            conflicts_only: self.conflicts_only && other.conflicts_only,
        }
    }

    /// Whether it leaves out some of what the files under its paths require.
    pub fn is_narrowed(&self) -> bool {
        self.entry.is_some() || !self.threads.is_empty() || !self.objects.is_empty()
    }
}

fn union(mut list: Vec<String>, more: &[String]) -> Vec<String> {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
    list
}
