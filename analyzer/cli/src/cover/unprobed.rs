//! The files that are left without probes: on request, or because their very bytes matter.

use anyhow::{Result, bail};
use std::collections::BTreeSet;
use std::path::PathBuf;
use threadchart_ir::{FileId, Language, SourceFile};
use threadchart_pcfg::Pcfg;
use threadchart_session::resolve;

pub fn files(pcfg: &Pcfg, paths: &[PathBuf]) -> Result<BTreeSet<FileId>> {
    let here = std::env::current_dir()?;
    let kept = pcfg
        .workspace
        .files
        .iter_enumerated()
        .filter(|it| is_read_as_data(it.1));
    let mut found: BTreeSet<_> = kept.map(|it| it.0).collect();
    for path in paths {
        let whole = resolve(&here, path);
        let files = pcfg.workspace.files.iter_enumerated();
        let mut below = files.filter(|it| it.1.path.starts_with(&whole)).peekable();
        if below.peek().is_none() {
            bail!(
                "--no-probes {} names no source file of this run",
                path.display()
            );
        }
        found.extend(below.map(|it| it.0));
    }
    Ok(found)
}

fn is_read_as_data(file: &SourceFile) -> bool {
    let mut folders = file.path.ancestors().skip(1);
    match file.language {
        Language::Java => folders
            .any(|it| it.ends_with("src/test/resources") || it.ends_with("src/main/resources")),
        // The compiler's expected messages quote it, or Cargo checks it as vendored source.
        Language::Rust => {
            file.path.with_extension("stderr").exists()
                || folders.any(|it| it.join(".cargo-checksum.json").exists())
        }
    }
}
