//! Builds the copy with its mutants, and runs the tests with none switched on.

use super::crew::{Crew, Remains};
use super::steps::{Steps, Tool};
use super::suite::{Batch, Kind, Program, Suite, recorder};
use super::{Experiment, Failure, News};
use crate::disk;
use crate::error::At;
use crate::process::warden::{Account, Close, Limits, Task};
use crate::{CompilerErrors, Ending};
use regex::Regex;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;
use threadchart_faults::{Assertions, Observations, Schema, Trial};
use threadchart_trials::Judge;

/// Added to `--timeout` for the first run, which may compile.
const TIME_TO_BUILD: Duration = Duration::from_secs(300);
const MOST_OUTPUT: u64 = 1 << 30;

/// Code with one of these may use files, ports or processes that two runs would share.
static SHARING: LazyLock<Regex> = LazyLock::new(|| {
    let rust = r"\bfs::|\bFile::|OpenOptions|Listener::|Socket::|Stream::connect|Command::";
    let java =
        r"\bjava\.(?:io\.(?:File|RandomAccess|\*)|nio\.(?:file|channels)|net|sql)|ProcessBuilder";
    Regex::new(&format!("{rust}|{java}")).expect("the pattern is ours")
});

pub struct Baseline {
    /// What compiles a change, if the tests do not do so themselves.
    pub build: Option<(Task, Account)>,
    pub suite: Suite,
    /// The position in the suite of a program that runs every test.
    pub whole: usize,
    /// Of one run of the command.
    pub once: Observations,
    /// Of every run with no mutant.
    pub all: Observations,
}

struct FirstRun {
    steps: Steps,
    build: Option<(Task, Account)>,
    remains: Remains,
}

/// What the runtimes are told for a run that only looks.
fn surveying(schema: &Schema) -> Vec<(&'static str, String)> {
    schema.environment(&Trial {
        mutant: None,
        assertions: Assertions::Abort,
        surveys: true,
        baseline: None,
    })
}

impl Experiment<'_> {
    pub(super) fn baseline(
        &self,
        crew: &mut Crew,
        schema: &mut Schema,
        tell: &mut dyn FnMut(News),
    ) -> Result<Baseline, Failure> {
        let (whole, records) = (self.workshop.task(self.command)?, self.records());
        let FirstRun {
            steps,
            build,
            remains,
        } = self.first_run(crew, schema, &whole, tell)?;
        let mut logs = Vec::new();
        let test = Task {
            command: steps.test,
            ..whole
        };
        let suite = self.suite(schema, steps.tool, test, remains, &records, &mut logs)?;
        let mut baseline = Baseline {
            build,
            whole: suite.programs.len() - 1,
            suite,
            once: schema.observe(logs.iter().map(String::as_str)),
            all: schema.observe([]),
        };
        tell(News::Step("finding the tests that reach each mutant"));
        logs.extend(self.rehearse(crew, schema, &mut baseline.suite)?);
        logs.extend((baseline.suite).survey_tests(crew, schema, &surveying(schema))?);
        baseline.all = schema.observe(logs.iter().map(String::as_str));
        Ok(baseline)
    }

    /// Builds and tests until that passes, leaving out the mutants that do not compile.
    fn first_run(
        &self,
        crew: &mut Crew,
        schema: &mut Schema,
        whole: &Task,
        tell: &mut dyn FnMut(News),
    ) -> Result<FirstRun, Failure> {
        let records = self.records();
        let task = |command| Task {
            command,
            ..whole.clone()
        };
        let mut steps = Steps::of(&whole.command, &whole.folder);
        let limits = Limits {
            time: self
                .settings
                .allowance
                .time
                .map(|it| it.saturating_add(TIME_TO_BUILD)),
            output: Some(MOST_OUTPUT),
            ..Limits::default()
        };
        loop {
            self.workshop.write(&schema.rewritings())?;
            disk::remove(&records)?;
            disk::make_folder(&records, None)?;
            let (mut build, mut failed) = (None, None);
            if let Some(command) = steps.build.clone() {
                tell(News::Step("building with the mutants"));
                let built = crew
                    .first()
                    .run(&task(command.clone()), &[], limits.clone())?;
                build = Some((task(command), built.account));
                failed = Some(built).filter(|it| !it.has_passed());
            }
            let run = match failed {
                Some(failed) => failed,
                None => {
                    tell(News::Step("running the tests with no mutant"));
                    let test = match steps.tool {
                        Tool::Cargo => {
                            recorder::with_recorder(&steps.test, &records).at(&records)?
                        }
                        _ => steps.test.clone(),
                    };
                    (crew.first()).run(&task(test), &surveying(schema), limits.clone())?
                }
            };
            if run.has_passed() {
                return Ok(FirstRun {
                    steps,
                    build,
                    remains: run,
                });
            }
            // A doctest's error may be in a file that is no source.
            let has_errors = CompilerErrors::are_in(&run.output) || run.output.contains("error[E");
            if !(has_errors && schema.blame(&run.output)) {
                tell(News::Step("running the command on the source as it is"));
                self.workshop.write([])?;
                let plain = crew.first().run(whole, &[], limits.clone())?;
                if !plain.has_passed() {
                    return Err(Failure::Baseline(self.complaint(&plain)));
                } else if steps.tool == Tool::Unknown {
                    return Err(self.failure_with_switches(schema, &run));
                }
                tell(News::Step(
                    "the command fails in parts, so each mutant gets all of it",
                ));
                steps = Steps::whole(&whole.command);
            }
        }
    }

    /// The recorded programs, and then the command itself, for all that it ran besides them.
    fn suite(
        &self,
        schema: &Schema,
        tool: Tool,
        test: Task,
        first: Remains,
        records: &Path,
        logs: &mut Vec<String>,
    ) -> Result<Suite, Failure> {
        let mut programs = Vec::new();
        let mut add = |task, kind, usual, own: Vec<String>| {
            programs.push(Program::new(task, kind, usual, schema, &own));
            logs.extend(own);
        };
        for (record, own) in recorder::read(records)? {
            let kind = if record.is_doctest {
                Kind::Doctest
            } else {
                Kind::Built
            };
            let close = Close::Ended(match record.status {
                Some(0) => Ending::Passed,
                Some(status) => Ending::Failed(status),
                // One that should panic, and aborts.
                None => Ending::Killed(rustix::process::Signal::ABORT.as_raw()),
            });
            add(
                record.task,
                kind,
                Account {
                    close,
                    ..first.account
                },
                own,
            );
        }
        add(test, Kind::Command, first.account, first.logs);
        Ok(Suite {
            tool,
            programs,
            allowance: self.settings.allowance,
        })
    }

    /// Runs each program once more, as mutants will: that times it with nothing left to compile, and
    /// shows whether several jobs can run it at once. Gives the logs.
    fn rehearse(
        &self,
        crew: &mut Crew,
        schema: &Schema,
        suite: &mut Suite,
    ) -> Result<Vec<String>, Failure> {
        let is_recorded = suite.programs.len() > 1;
        let needed =
            Vec::from_iter((0..suite.programs.len() - usize::from(is_recorded)).map(Batch::whole));
        let (variables, before, mut logs) =
            (surveying(schema), self.workshop.snapshot(), Vec::new());
        for batch in &needed {
            let run = suite.run(crew.first(), batch, &variables)?;
            if !run.has_passed() {
                return Err(match run.account.close {
                    Close::Ended(_) => Failure::Unsteady(self.complaint(&run)),
                    _ => Failure::Baseline(self.complaint(&run)),
                });
            }
            let usual = &mut suite.programs[batch.program].usual;
            *usual = Account {
                close: usual.close,
                ..run.account
            };
            logs.extend(run.logs);
        }
        // A build tool locks its folder, and writes its reports there.
        let has_unrecorded_code = suite.programs.last().is_some_and(|it| it.has_logs);
        let is_direct = suite.tool == Tool::Programs || is_recorded && !has_unrecorded_code;
        let mut files = self.pcfg.workspace.files.iter();
        let words = suite.programs.iter().flat_map(|it| &it.task.command);
        let writes = words
            .map(|it| it.replace(">&", "").replace("/dev/null", "&"))
            .any(|it| {
                let mut targets = it.split('>').skip(1).map(str::trim_start);
                targets.any(|it| !it.starts_with('&'))
            });
        let is_safe = self.settings.is_parallel
            || !writes
                && self.workshop.snapshot() == before
                && !files.any(|it| SHARING.is_match(&it.text));
        if is_direct && is_safe && self.settings.jobs > 1 {
            crew.resize(self.settings.jobs)?;
            let twice = Vec::from_iter(needed.iter().flat_map(|it| [it, it]));
            let mut all_pass = true;
            let run = |job: &mut _, batch: &&Batch| suite.run(job, batch, &variables);
            crew.share(&twice, run, |_, run| all_pass &= run.has_passed())?;
            crew.resize(if all_pass { self.settings.jobs } else { 1 })?;
        }
        Ok(logs)
    }

    fn failure_with_switches(&self, schema: &Schema, run: &Remains) -> Failure {
        let seen = schema.observe(run.logs.iter().map(String::as_str));
        match seen.events.iter().rev().find_map(Judge::assertion_of) {
            Some(number) => Failure::Assertion {
                place: (self.pcfg.workspace).describe(self.catalog.assertions.raw[number].location),
                complaint: self.complaint(run),
            },
            None => Failure::Switches(self.complaint(run)),
        }
    }
}
