//! Marks as unmeasured what the logs cannot speak for, since some code had no working probes.

use crate::Logs;
use std::collections::BTreeSet;
use threadchart_criteria::{Kind, Requirement, Status};
use threadchart_evidence::Measurement;
use threadchart_ir::{FileId, IndexVec, SourceFile};
use threadchart_pcfg::{EdgeKind, Pcfg};
use threadchart_probe::firmware::Crates;

const INERT: &str =
    "its crate was built for WebAssembly, for a target without `std`, or with a panic handler";
const UNSEEN_SECTION: &str = "its object is also used in a file that was left without probes";
const FIRMWARE: &str = "it is firmware, which only a target can run";

/// That no probe ran says nothing of code in which none could.
pub fn doubt_inert_crates(
    pcfg: &Pcfg,
    requirements: &[Requirement],
    logs: &Logs,
    measurement: &mut Measurement,
) {
    let crates = Crates::new(pcfg);
    let root_of = |it: &Requirement| pcfg.crate_roots[it.from.file];
    let has_run = |it: &&Requirement| {
        let logic = it.condition().map(|it| it.0.id);
        measurement.covered.contains_key(&it.id)
            || logic.is_some_and(|it| measurement.evaluations.contains_key(&it))
    };
    let ran = BTreeSet::from_iter(requirements.iter().filter(has_run).map(root_of));
    let is_inert = |source: &SourceFile| {
        !logs.inert_crates.is_empty()
            && source
                .path
                .canonicalize()
                .is_ok_and(|it| logs.inert_crates.contains(&it))
    };
    let reason = |(file, source): (FileId, &SourceFile)| match ran.contains(&file) {
        true => None,
        false if crates.is_in_program(file) => Some(FIRMWARE),
        false => is_inert(source).then_some(INERT),
    };
    let reasons: IndexVec<FileId, _> = pcfg.workspace.files.iter_enumerated().map(reason).collect();
    for requirement in requirements.iter().filter(|it| it.status == Status::Open) {
        if let Some(reason) = requirement
            .ends()
            .find_map(|it| reasons[pcfg.crate_roots[it.file]])
            && !measurement.covered.contains_key(&requirement.id)
        {
            measurement
                .unmeasured
                .insert(requirement.id, reason.to_owned());
        }
    }
}

/// Two sections that seem to follow each other may have had an unseen one between them, and a wait
/// may have been ended by an unseen signal.
pub fn doubt_unprobed_objects(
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
    let edges = pcfg.edge_bundles().iter().filter(|bundle| {
        let mut ends = bundle.from.iter().chain(&*bundle.to);
        depends_on_all(bundle.kind) && ends.any(|it| unprobed.contains(&it.location.file))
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
