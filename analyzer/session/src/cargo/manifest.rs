//! The parts of `Cargo.toml` that linking needs.

use crate::problem::{Fault, ProblemKind};
use crate::read::read_text;
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use std::path::Path;

pub const FILE_NAME: &str = "Cargo.toml";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Manifest {
    #[serde(alias = "project")]
    pub package: Option<PackageSection>,
    pub workspace: Option<WorkspaceSection>,
    pub lib: Option<Target>,
    pub bin: Vec<Target>,
    pub example: Vec<Target>,
    pub test: Vec<Target>,
    pub bench: Vec<Target>,
    pub features: BTreeMap<String, Vec<String>>,
    /// By registry.
    pub patch: BTreeMap<String, Dependencies>,
    dependencies: Dependencies,
    #[serde(alias = "dev_dependencies")]
    dev_dependencies: Dependencies,
    #[serde(alias = "build_dependencies")]
    build_dependencies: Dependencies,
    /// `[target.'cfg(…)']`, which holds tables of dependencies.
    target: BTreeMap<String, Manifest>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PackageSection {
    pub name: Option<String>,
    pub edition: Option<EditionField>,
    /// The path to the workspace's root.
    pub workspace: Option<String>,
    pub build: Option<BuildField>,
    pub autolib: Option<bool>,
    pub autobins: Option<bool>,
    pub autoexamples: Option<bool>,
    pub autotests: Option<bool>,
    pub autobenches: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WorkspaceSection {
    pub package: PackageSection,
    pub dependencies: Dependencies,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum EditionField {
    Year(String),
    Inherited {
        #[serde(rename = "workspace")]
        _workspace: IgnoredAny,
    },
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a path, `true` or `false`")]
pub enum BuildField {
    Path(String),
    Enabled(bool),
}

#[derive(Default, Deserialize)]
pub struct Target {
    pub name: Option<String>,
    pub path: Option<String>,
}

pub type Dependencies = BTreeMap<String, DependencyField>;

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a version, or a table that describes a dependency"
)]
pub enum DependencyField {
    Version(#[allow(dead_code, reason = "only its type is checked")] String),
    Detailed(Detail),
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Detail {
    pub path: Option<String>,
    pub package: Option<String>,
    pub workspace: bool,
    pub optional: bool,
    pub features: Vec<String>,
    #[serde(alias = "default_features")]
    pub default_features: Option<bool>,
}

/// Which of a package's crates a dependency serves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Serves {
    All,
    /// Tests, examples, benchmarks or the build script.
    Tools,
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self, Fault> {
        let text = read_text(path)?;
        toml::from_str(&text).map_err(|error| {
            let reason = format!("{}; Cargo's usual layout is assumed", error.message());
            let offset = error.span().unwrap_or_default().start;
            Fault::new(ProblemKind::Manifest, reason).at(&text, offset)
        })
    }

    /// For every platform.
    pub fn all_dependencies(&self) -> impl Iterator<Item = (&String, Detail, Serves)> {
        let tables = std::iter::once(self).chain(self.target.values());
        let tables = tables.flat_map(|tables| {
            [
                (&tables.dependencies, Serves::All),
                (&tables.dev_dependencies, Serves::Tools),
                (&tables.build_dependencies, Serves::Tools),
            ]
        });
        tables.flat_map(|(table, serves)| {
            table
                .iter()
                .map(move |(key, field)| (key, field.detail(), serves))
        })
    }
}

impl DependencyField {
    pub fn detail(&self) -> Detail {
        match self {
            Self::Version(_) => Detail::default(),
            Self::Detailed(detail) => detail.clone(),
        }
    }
}
