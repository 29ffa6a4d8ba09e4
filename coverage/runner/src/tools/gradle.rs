//! Has Gradle run the tests every time, and its style checks never.

use crate::Layout;
use crate::disk::{self, folder_of, name_of};
use crate::error::Result;
use crate::layout::has_any;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use threadchart_session::{GRADLE_BUILD_FILES, GRADLE_SETTINGS_FILES};

/// A daemon would keep the environment of an earlier run, and outlive this one.
pub const OPTIONS: &str = "-Dorg.gradle.daemon=false -Dorg.gradle.caching=false";

const SCRIPT: &str = include_str!("threadchart.gradle");

/// Writes our script, and gives the line that applies it for the first file of each build. The
/// environment has no way to name an init script.
pub fn appendices(layout: &Layout, own: &Path) -> Result<FxHashMap<PathBuf, String>> {
    let script = own.join("threadchart.gradle");
    let quoted = format!("{script:?}").replace('$', "\\$");
    let mut appendices = FxHashMap::default();
    for file in layout.entries.keys().filter(|it| begins_build(it)) {
        let separator = if name_of(file).ends_with(".kts") {
            " ="
        } else {
            ":"
        };
        appendices.insert(file.clone(), format!("\napply(from{separator} {quoted})\n"));
    }
    if !appendices.is_empty() {
        disk::write_if_changed(&script, SCRIPT.as_bytes())?;
    }
    Ok(appendices)
}

fn begins_build(file: &Path) -> bool {
    let has_settings =
        || (folder_of(file).ancestors()).any(|it| has_any(it, &GRADLE_SETTINGS_FILES));
    let name = name_of(file);
    GRADLE_SETTINGS_FILES.contains(&name) || GRADLE_BUILD_FILES.contains(&name) && !has_settings()
}
