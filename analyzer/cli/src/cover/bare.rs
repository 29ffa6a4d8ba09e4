//! The crates in which the probes of a host cannot work.

use std::collections::BTreeSet;
use threadchart_criteria::{Requirement, Status};
use threadchart_evidence::Measurement;
use threadchart_ir::{FileId, IndexVec, SourceFile};
use threadchart_pcfg::Pcfg;
use threadchart_probe::firmware::Crates;
use threadchart_runner::Logs;

const INERT: &str =
    "its crate was built for WebAssembly, for a target without `std`, or with a panic handler";
const FIRMWARE: &str = "it is firmware, which only a target can run";

/// That no probe ran says nothing of code in which none could.
pub fn doubt(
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
        let mut places = std::iter::once(requirement.from).chain(requirement.to);
        if let Some(reason) = places.find_map(|it| reasons[pcfg.crate_roots[it.file]])
            && !measurement.covered.contains_key(&requirement.id)
        {
            measurement
                .unmeasured
                .insert(requirement.id, reason.to_owned());
        }
    }
}
