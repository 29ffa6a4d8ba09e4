//! Mutants that no switch can hold, each of which needs a build.

use super::crew::{Job, Remains};
use super::examiner::Examiner;
use super::suite::{Batch, Kind};
use super::{Experiment, Failure};
use crate::CompilerErrors;
use crate::process::warden::{Close, Limits};
use std::time::Duration;
use threadchart_faults::MutantId;
use threadchart_ir::{Language, SourceFile};
use threadchart_probe::Rewriting;
use threadchart_trials::{Verdict, first_compiler_error};

/// A build may take this many times as long as the first, and this much more.
const BUILD_TIME: (u32, Duration) = (4, Duration::from_secs(120));

impl Examiner<'_> {
    /// `others` are the rewritings that every file has meanwhile.
    pub fn examine_alone(
        &self,
        job: &mut Job,
        mutant: MutantId,
        others: &[(&SourceFile, Rewriting)],
    ) -> Result<Verdict, Failure> {
        let own = self.schema.alone(mutant);
        self.experiment
            .workshop
            .write(others.iter().chain([&own]))?;
        let verdict = self
            .build(job)
            .and_then(|()| self.examine(job, mutant, &self.rebuilt(mutant)));
        match verdict {
            Err(Failure::NotCompiled(message)) => Ok(Verdict::NotCompiled(message)),
            other => other,
        }
    }

    /// Compiles what has changed, unless the tests do that themselves.
    fn build(&self, job: &mut Job) -> Result<(), Failure> {
        let Some((task, usual)) = &self.baseline.build else {
            return Ok(());
        };
        let limits = Limits {
            time: Some(usual.took * BUILD_TIME.0 + BUILD_TIME.1),
            busy: None,
            memory: None,
            ..self.baseline.suite.limits(usual)
        };
        let run = job.run(task, &[], limits)?;
        self.experiment.refuse_uncompiled(&run)?;
        match run.account.close {
            _ if run.has_passed() => Ok(()),
            Close::Ended(_) => Err(Failure::NotCompiled("the build fails".to_owned())),
            _ => Err(Failure::NotCompiled("the build does not end".to_owned())),
        }
    }

    /// Whole programs, since no choice of tests can be tried without the mutant now.
    fn rebuilt(&self, mutant: MutantId) -> Vec<Batch> {
        let (programs, whole) = (&self.baseline.suite.programs, self.baseline.whole);
        if self.experiment.runs_in_compiler(mutant) {
            return vec![Batch::whole(whole)];
        }
        // A recorded doctest still has the old code.
        let batches = self
            .batches(mutant)
            .into_iter()
            .map(|it| match programs[it.program].kind {
                Kind::Built => Batch::whole(it.program),
                Kind::Command | Kind::Doctest => Batch::whole(whole),
            });
        let mut batches = Vec::from_iter(batches);
        batches.dedup();
        batches
    }
}

impl Experiment<'_> {
    /// Its code runs while other code is compiled, when no switch is set.
    pub(super) fn runs_in_compiler(&self, mutant: MutantId) -> bool {
        let files = &self.pcfg.workspace.files;
        let file = &files[self.catalog.mutants[mutant].location.file];
        let crates = &self.pcfg.workspace.packages[file.package].crates;
        let defines_macro = |text: &str| text.contains("#[proc_macro");
        file.language == Language::Rust
            && (crates.iter().any(|it| defines_macro(&files[it.file].text))
                || file.path.ends_with("build.rs")
                    && file.path.with_file_name("Cargo.toml").exists())
    }

    pub(super) fn refuse_uncompiled(&self, run: &Remains) -> Result<(), Failure> {
        if run.has_passed() || !CompilerErrors::are_in(&run.output) {
            return Ok(());
        }
        Err(Failure::NotCompiled(
            first_compiler_error(&run.output).unwrap_or_default(),
        ))
    }
}
