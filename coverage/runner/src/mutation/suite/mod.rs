//! The programs that the command's tests are in, and which tests a mutant needs.

pub mod recorder;
mod selection;

use super::Failure;
use super::crew::{Crew, Remains};
use super::steps::Tool;
use crate::Ending;
use crate::process::warden::{Account, Close, Limits, Task};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use threadchart_faults::{Catalog, MutantId, Observations, Reach, Schema, TestId};
use threadchart_ir::Workspace;
use threadchart_trials::{FAILED_TEST, Harness};

/// A run may take this many times as long as with no mutant, and this much more.
const TIME: (u32, Duration) = (4, Duration::from_secs(5));
/// The same for computing: a test may well wait out a time-out of its own, but not spin as long.
const BUSY: (u32, Duration) = (4, Duration::from_secs(2));
const MEMORY: (u64, u64) = (4, 1 << 30);
const OUTPUT: (u64, u64) = (4, 16 << 20);
/// Of the names in one command line.
const MOST_NAME_BYTES: usize = 100_000;

pub struct Suite {
    pub tool: Tool,
    pub programs: Vec<Program>,
    /// From the user, in place of the usual limits.
    pub allowance: Allowance,
}

#[derive(Clone, Copy, Default)]
pub struct Allowance {
    pub time: Option<Duration>,
    pub memory: Option<u64>,
}

pub struct Program {
    pub task: Task,
    pub kind: Kind,
    /// Of a run with no mutant.
    pub usual: Account,
    survey: Observations,
    /// It has run some of the rewritten code.
    pub has_logs: bool,
    /// Those of Rust's harness, if each passes in a process of its own.
    tests: Vec<Test>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The user's, or the part of it that tests.
    Command,
    /// One that Cargo has built, and builds again in the same place.
    Built,
    Doctest,
}

struct Test {
    name: String,
    charged: Duration,
    survey: Observations,
}

/// One run of a program.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Batch {
    pub program: usize,
    /// None means all, as the command runs them.
    pub tests: Vec<String>,
}

impl Program {
    pub fn new(task: Task, kind: Kind, usual: Account, schema: &Schema, logs: &[String]) -> Self {
        Self {
            task,
            kind,
            usual,
            survey: schema.observe(logs.iter().map(String::as_str)),
            has_logs: !logs.is_empty(),
            tests: Vec::new(),
        }
    }

    /// The Java tests among `reaching`, if leaving out the others saves a third of the time.
    fn worth_choosing(&self, reaching: &[TestId], names: impl Fn(TestId) -> String) -> Vec<String> {
        let starts = &self.survey.starts;
        let others = starts
            .windows(2)
            .filter(|it| !reaching.contains(&it[0].test));
        let saved: u64 = others
            .map(|it| it[1].millis.saturating_sub(it[0].millis))
            .sum();
        if Duration::from_millis(saved) < self.usual.took / 3 {
            return Vec::new();
        }
        let chosen = starts.iter().filter(|it| reaching.contains(&it.test));
        let chosen = chosen.map(|it| format!("{}#{}", it.class, names(it.test)));
        Vec::from_iter(BTreeSet::from_iter(chosen))
    }
}

impl Batch {
    pub fn whole(program: usize) -> Self {
        let tests = Vec::new();
        Self { program, tests }
    }
}

impl Suite {
    /// Runs each test of Rust's harness in a process of its own, so that it reaches even what is
    /// worked out once and kept. Gives their logs.
    pub fn survey_tests(
        &mut self,
        crew: &mut Crew,
        schema: &Schema,
        variables: &[(&str, String)],
    ) -> Result<Vec<String>, Failure> {
        let mut batches = Vec::new();
        for (number, program) in self.programs.iter().enumerate() {
            if program.kind == Kind::Built && program.has_logs {
                let (mut task, limits) = self.order(&Batch::whole(number));
                task.command = selection::listing(&task.command);
                let answer = crew.first().run(&task, variables, limits)?;
                let names = selection::listed(&answer.output).filter(|_| answer.has_passed());
                batches.extend(names.into_iter().flatten().map(|name| Batch {
                    program: number,
                    tests: vec![name],
                }));
            }
        }
        let (mut runs, mut logs) = (BTreeMap::new(), Vec::new());
        let run = |job: &mut _, batch: &Batch| self.run(job, batch, variables);
        crew.share(&batches, run, |it, run| drop(runs.insert(it.clone(), run)))?;
        let failed = runs.iter().filter(|it| !it.1.has_passed());
        let entangled = BTreeSet::from_iter(failed.map(|it| it.0.program));
        for (mut batch, run) in runs {
            if !entangled.contains(&batch.program) {
                self.programs[batch.program].tests.push(Test {
                    name: batch.tests.remove(0),
                    charged: run.account.charged,
                    survey: schema.observe(run.logs.iter().map(String::as_str)),
                });
                logs.extend(run.logs.iter().map(|it| it.replace('\0', "")));
            }
        }
        Ok(logs)
    }

    /// In the order in which to run them. None if no test reaches it.
    pub fn batches(
        &self,
        mutant: MutantId,
        schema: &Schema,
        (catalog, workspace): (&Catalog, &Workspace),
    ) -> Vec<Batch> {
        let reaches = |survey| !matches!(schema.reach(mutant, survey), Reach::Unreached);
        let name = |test: TestId| workspace.function(catalog.tests[test]).name.to_string();
        let mut batches = Vec::new();
        for (number, program) in self.programs.iter().enumerate() {
            let reaching = program.tests.iter().filter(|it| reaches(&it.survey));
            let mut tests = Vec::from_iter(reaching.map(|it| it.name.clone()));
            let can_narrow = selection::can_narrow(self.tool, &program.task.command);
            // A Java test does not reach what an earlier one has worked out, so all get their turn.
            let needs_all = match schema.reach(mutant, &program.survey) {
                Reach::Unreached => false,
                Reach::Tests(reaching) if can_narrow => {
                    tests = program.worth_choosing(&reaching, name);
                    true
                }
                _ => tests.is_empty(),
            };
            let is_too_long = tests.iter().map(String::len).sum::<usize>() > MOST_NAME_BYTES;
            if !tests.is_empty() && !is_too_long {
                let program = number;
                batches.push(Batch { program, tests });
            }
            batches.extend((needs_all || is_too_long).then(|| Batch::whole(number)));
        }
        batches
    }

    pub fn run(
        &self,
        job: &mut super::crew::Job,
        batch: &Batch,
        variables: &[(&str, String)],
    ) -> Result<Remains, Failure> {
        let (task, limits) = self.order(batch);
        let mut remains = job.run(&task, variables, limits)?;
        let (usual, close) = (
            self.programs[batch.program].usual,
            &mut remains.account.close,
        );
        if *close == usual.close {
            *close = Close::Ended(Ending::Passed);
        } else if *close == Close::Ended(Ending::Passed) {
            *close = Close::Ended(Ending::Failed(0));
        }
        Ok(remains)
    }

    pub fn harness(&self, batch: &Batch) -> Harness {
        match self.programs[batch.program].kind {
            Kind::Built if !batch.tests.is_empty() => Harness::InTurn,
            Kind::Doctest => Harness::Doctest,
            _ => Harness::Other,
        }
    }

    fn order(&self, batch: &Batch) -> (Task, Limits) {
        let program = &self.programs[batch.program];
        let (mut task, usual) = (program.task.clone(), program.usual);
        if !batch.tests.is_empty() {
            task.command = selection::narrowed(self.tool, &task.command, &batch.tests);
        }
        if self.tool == Tool::Maven {
            (task.command).push("-Dsurefire.skipAfterFailureCount=1".to_owned());
        }
        let chosen = BTreeSet::from_iter(&batch.tests);
        let chosen = program.tests.iter().filter(|it| chosen.contains(&it.name));
        let charged = chosen.map(|it| it.charged).reduce(|sum, it| sum + it);
        let limits = self.limits(&Account {
            charged: charged.unwrap_or(usual.charged),
            ..usual
        });
        let last_words = (self.harness(batch) == Harness::InTurn).then(|| FAILED_TEST.to_owned());
        (
            task,
            Limits {
                last_words,
                ..limits
            },
        )
    }

    /// For something that usually goes like this.
    pub fn limits(&self, usual: &Account) -> Limits {
        let Allowance { time, memory } = self.allowance;
        Limits {
            time: time.or(Some(usual.charged * TIME.0 + TIME.1)),
            busy: time.or(Some(usual.charged * BUSY.0 + BUSY.1)),
            memory: memory.or(Some(usual.memory * MEMORY.0 + MEMORY.1)),
            output: Some(usual.output * OUTPUT.0 + OUTPUT.1),
            last_words: None,
        }
    }
}
