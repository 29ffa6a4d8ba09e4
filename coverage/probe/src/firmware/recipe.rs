//! What a dump says of its own making, so that the source alone is enough to read it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use threadchart_criteria::Criterion;
use threadchart_evidence::Scope;
use threadchart_ir::Workspace;
use xxhash_rust::xxh3::Xxh3;

const WHOLE_PROJECT: &str = ".";

/// The options that the copy was instrumented with. Paths are from the project's folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    #[serde(skip)]
    pub criteria: Vec<Criterion>,
    #[serde(flatten)]
    pub scope: Scope,
    pub no_probes: Vec<String>,
}

impl Recipe {
    /// A bit for each criterion, and then JSON for whatever is not the default. It is kept in RAM.
    pub(super) fn encode(&self) -> Vec<u8> {
        let all = Criterion::ALL.iter().enumerate();
        let chosen = all.filter(|it| self.criteria.contains(it.1));
        let bits = chosen.fold(0u32, |bits, it| bits | 1 << it.0);
        let mut bytes = bits.to_le_bytes().to_vec();
        if let Ok(Value::Object(mut fields)) = serde_json::to_value(self) {
            let usual = serde_json::to_value(Self::usual()).unwrap_or_default();
            fields.retain(|name, value| usual[name] != *value);
            if !fields.is_empty() {
                bytes.extend(Value::Object(fields).to_string().bytes());
            }
        }
        bytes
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let (bits, fields) = bytes.split_first_chunk()?;
        let mut recipe = match fields {
            [] => Self::default(),
            _ => serde_json::from_slice(fields).ok()?,
        };
        if recipe.scope.paths.is_empty() {
            recipe.scope.paths = Self::usual().scope.paths;
        }
        let all = Criterion::ALL.into_iter().enumerate();
        let chosen = all.filter(|it| u32::from_le_bytes(*bits) >> it.0 & 1 == 1);
        recipe.criteria = chosen.map(|it| it.1).collect();
        Some(recipe)
    }

    fn usual() -> Self {
        let mut recipe = Self::default();
        recipe.scope.paths.push(WHOLE_PROJECT.to_owned());
        recipe
    }
}

/// Neither the checkout's place, its line ends nor its folders of tests make a difference.
pub fn source_hash(workspace: &Workspace) -> u64 {
    let mut hash = Xxh3::new();
    for file in workspace.files.iter().filter(|it| !it.in_tests) {
        hash.update(file.text.replace("\r\n", "\n").as_bytes());
        hash.update(&[0]);
    }
    hash.digest()
}
