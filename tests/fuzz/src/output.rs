//! What other programs write.

use crate::program::{SAMPLE, requirements};
use std::sync::LazyLock;
use threadchart_criteria::Criterion;
use threadchart_faults::{Catalog, Schema};
use threadchart_probe::messages::Interpreter;
use threadchart_probe::{Ledger, Log, Plan};
use threadchart_session::BuildScript;
use threadchart_trials::{ChangedLines, Results, first_compiler_error};

/// Of probes, of steered runs and of mutants; and the diagnostics of compilers.
pub fn logs(text: &str) {
    static SUBJECTS: LazyLock<[(Plan, Catalog); 2]> = LazyLock::new(|| {
        SAMPLE.each_ref().map(|pcfg| {
            let (criteria, ledger) = (&Criterion::ALL, &mut Ledger::default());
            let requirements = requirements(pcfg, criteria).leak();
            let plan = Plan::new(pcfg, criteria, requirements, &Default::default(), ledger);
            (plan, Catalog::new(pcfg, &Default::default()))
        })
    });
    for (pcfg, (plan, catalog)) in SAMPLE.iter().zip(&*SUBJECTS) {
        plan.judge([Log::parse(text)]);
        let mut interpreter = Interpreter::new(plan);
        for line in text.lines() {
            interpreter.read(line);
        }
        let mut schema = Schema::new(pcfg, catalog, catalog.mutants.indices());
        schema.observe([text]);
        schema.blame(text);
    }
    first_compiler_error(text);
}

/// Dumps of firmware, an editor's messages, diffs, build scripts and the results of a shard.
pub fn tools(mut bytes: &[u8]) {
    threadchart_probe::firmware::find_dumps(bytes);
    let text = &crate::text(bytes);
    while threadchart_lsp::read_message(&mut bytes).is_some() {}
    if let Ok(changed) = ChangedLines::read(text) {
        changed.of_file("/project/main.rs", "fn main() {}\n");
    }
    if let Ok(mut results) = Results::read(text) {
        results.merge(results.clone());
    }
    let script = BuildScript::new(text);
    let names = (script.projects().chain(script.project_accessors()))
        .chain(script.included())
        .chain(script.moved_projects().flatten())
        .chain(script.module_name())
        .chain(script.required_modules());
    names.for_each(drop);
}
