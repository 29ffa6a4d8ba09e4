//! What to tell the user when a run did not go as it should.

use crate::output::{counted, printable, to_stderr};
use anyhow::Result;
use std::ffi::OsString;
use std::path::Path;
use threadchart_probe::Plan;
use threadchart_runner::{Begun, Blame, Ending, Outcome, Signals, Stage};

pub fn no_probe_ran() {
    to_stderr(
        "warning",
        "no probe ran, so nothing is covered: the command must build and run the code in the copy",
    );
}

pub fn failed_before_any_probe() {
    to_stderr(
        "warning",
        "the command failed, and no probe ran. If it passes in your own folder, that is a bug in \
         threadchart. Please report it; `--no-probes PATH` may get you past it",
    );
}

pub fn stragglers(count: usize) {
    if count > 0 {
        let jobs = counted(count, "background job");
        to_stderr(
            "note",
            format_args!("stopped {jobs} of the command; --linger waits longer"),
        );
    }
}

pub fn stale_code(remedy: &str) {
    let what = "code ran that was built from an earlier version of the source, and is not counted";
    to_stderr("warning", format_args!("{what}; {remedy}"));
}

pub fn outdated_leftover(run: &Begun, logs: &Path) {
    let (command, logs) = (printable(&run.command.join(" ")), logs.display());
    to_stderr(
        "warning",
        format_args!(
            "an earlier run of `{command}` was never recorded, and cannot be now: \
             the source or the options have changed. Its logs are in {logs}"
        ),
    );
}

/// Whether the command failed with a compiler's error that probes may have caused.
pub fn did_not_compile(outcome: &Outcome, plan: &Plan) -> bool {
    let errors = &outcome.compiler_errors;
    // A test may expect errors, in source of its own making.
    let is_in_source = errors.files.is_empty() || !rejected_files(outcome, plan).is_empty();
    matches!(outcome.ending, Ending::Failed(_)) && errors.any && is_in_source
}

pub fn blame(
    stage: &Stage,
    command: &[OsString],
    signals: &Signals,
    outcome: &Outcome,
    plan: &Plan,
) -> Result<()> {
    to_stderr("note", "the copy did not compile; trying without probes");
    let files = rejected_files(outcome, plan);
    let flags = files.iter().map(|it| format!("--no-probes {it}"));
    let flags = Some(flags.collect::<Vec<_>>().join(" ")).filter(|it| !it.is_empty());
    let way_on = format!(
        "Please report it. To go on, add `{}`, which leaves the requirements there unmeasured",
        flags.as_deref().unwrap_or("--no-probes PATH")
    );
    let message = match stage.blame(command, signals)? {
        Blame::Probes(build) => format!(
            "the instrumented copy does not compile, but `{build}` passes without probes: \
             this is a bug in threadchart. {way_on}"
        ),
        Blame::Project(build) => {
            format!(
                "`{build}` fails without probes too: the project does not compile, or needs a file that was not copied"
            )
        }
        Blame::Unknown => format!(
            "the instrumented copy does not compile. If the same build passes in your own folder, \
             that is a bug in threadchart. {way_on}"
        ),
    };
    to_stderr("error", printable(&message));
    Ok(())
}

fn rejected_files<'a>(outcome: &Outcome, plan: &Plan<'a>) -> Vec<&'a str> {
    let named = &outcome.compiler_errors.files;
    let files = plan.pcfg.workspace.files.iter().filter(|file| {
        // A compiler names a file from a folder that we do not know.
        let ends = named.iter().map(|it| {
            it.components()
                .skip_while(|it| it.as_os_str() == "." || it.as_os_str() == "..")
        });
        ends.map(std::path::PathBuf::from_iter)
            .any(|end| file.path.ends_with(end))
    });
    files.map(|it| it.shown_path.as_str()).collect()
}
