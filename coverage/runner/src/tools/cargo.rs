//! Keeps instrumented binaries out of a target folder that the user's own builds use.

use crate::Environment;
use crate::disk::{folder_of, real};
use crate::layout::cargo_configurations;
use crate::mirror::Mirror;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Each key under `[build]`, with the variables that override it, the strongest first.
const OUTPUT_FOLDERS: [(&str, &[&str]); 2] = [
    (
        "target-dir",
        &["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"],
    ),
    ("build-dir", &["CARGO_BUILD_BUILD_DIR"]),
];

pub fn keep_output_in_copy(mirror: &Mirror, spare: &Path, environment: &mut Environment) {
    let start = &mirror.layout.start;
    for (key, variables) in OUTPUT_FOLDERS {
        let from_variable = |name| Some(start.join(env::var_os(name).filter(|it| !it.is_empty())?));
        let chosen = (variables.iter().find_map(from_variable))
            .or_else(|| cargo_configurations(start).find_map(|file| configured(&file, key)));
        if let Some(folder) = chosen {
            // Scripts may look for binaries by a relative path.
            let counterpart = mirror.counterpart(&real(&folder));
            let is_template = folder.to_string_lossy().contains('{');
            let folder = counterpart
                .filter(|_| !is_template)
                .unwrap_or_else(|| spare.join(key));
            environment.insert(variables[0].into(), folder.into());
        }
    }
}

fn configured(file: &Path, key: &str) -> Option<PathBuf> {
    let settings: toml::Table = fs::read_to_string(file).ok()?.parse().ok()?;
    let folder = settings.get("build")?.get(key)?.as_str()?;
    Some(folder_of(folder_of(file)).join(folder))
}
