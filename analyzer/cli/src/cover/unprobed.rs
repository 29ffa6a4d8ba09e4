//! The files that are left without probes: on request, or because their very bytes matter.

use anyhow::{Result, bail};
use std::collections::BTreeSet;
use std::path::PathBuf;
use threadchart_criteria::{Kind, Requirement};
use threadchart_evidence::Measurement;
use threadchart_ir::{FileId, Language, SourceFile};
use threadchart_pcfg::{EdgeKind, Pcfg};
use threadchart_session::resolve;

const UNSEEN_SECTION: &str = "its object is also used in a file that was left without probes";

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

/// Two sections that seem to follow each other may have had an unseen one between them, and a wait
/// may have been ended by an unseen signal.
pub fn withdraw_doubtful(
    pcfg: &Pcfg,
    unprobed: &BTreeSet<FileId>,
    requirements: &[Requirement],
    measurement: &mut Measurement,
) {
    let depends_on_all = |kind| matches!(kind, EdgeKind::Lock | EdgeKind::Signal);
    let pairs = |it: &&Requirement| {
        matches!(it.kind, Kind::Sync(kind) if depends_on_all(kind)) && it.to.is_some()
    };
    if unprobed.is_empty() || !requirements.iter().any(|it| pairs(&it)) {
        return;
    }
    let edges = pcfg.sync_edges().iter().filter(|edge| {
        let ends = [edge.from.location.file, edge.to.location.file];
        depends_on_all(edge.kind) && ends.iter().any(|it| unprobed.contains(it))
    });
    let objects: BTreeSet<_> = edges.flat_map(|edge| &edge.objects).collect();
    for requirement in requirements.iter().filter(pairs) {
        if requirement.objects.iter().any(|it| objects.contains(it)) {
            measurement.covered.remove(&requirement.id);
            (measurement.unmeasured.entry(requirement.id))
                .or_insert_with(|| UNSEEN_SECTION.to_owned());
        }
    }
}
