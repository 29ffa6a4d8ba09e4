//! Source that the command changed in the copy. What ran there is not the user's code.

use crate::output::{printable, to_stderr};
use threadchart_evidence::Measurement;
use threadchart_ir::FileId;
use threadchart_probe::Plan;

const ALTERED: &str = "the command changed its file";

/// `hashes` are those of each file before and after the run. A file that is gone was not changed.
pub fn withdraw(plan: &Plan, hashes: [&[Option<u64>]; 2], measurement: &mut Measurement) {
    let is_altered = |file: FileId| {
        let [before, after] = hashes.map(|it| it[file.index()]);
        after.is_some() && before != after
    };
    for (_, file) in (plan.pcfg.workspace.files.iter_enumerated()).filter(|it| is_altered(it.0)) {
        let name = printable(&file.shown_path);
        to_stderr(
            "warning",
            format_args!("the command changed {name}, so its coverage does not count"),
        );
    }
    for requirement in plan.requirements {
        if requirement.ends().any(|it| is_altered(it.file)) {
            measurement.covered.remove(&requirement.id);
            if let Some((logic, _)) = requirement.condition() {
                measurement.evaluations.remove(&logic.id);
            }
            (measurement.unmeasured).insert(requirement.id, ALTERED.to_owned());
        }
    }
}
