//! Runs the tests of one mutant, until both of its sightings are known.

use super::baseline::Baseline;
use super::crew::{Job, Remains};
use super::suite::Batch;
use super::workshop::Snapshot;
use super::{Experiment, Failure};
use crate::Ending;
use crate::process::warden::Close;
use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};
use threadchart_faults::{Assertions, Build, MutantId, Schema, Trial};
use threadchart_trials::{End, Judge, Observer, Ruling, Run, Sighting, Verdict};

pub struct Examiner<'a> {
    pub experiment: &'a Experiment<'a>,
    pub schema: &'a Schema<'a>,
    pub baseline: &'a Baseline,
    /// What the files are put back to after a failure. `None` where tests leave them alone.
    pub files: Option<Snapshot>,
    /// Whether each choice of tests passes with no mutant, as it need not if one prepares another.
    controls: Mutex<BTreeMap<Batch, bool>>,
    off: OnceLock<Assertions>,
}

impl<'a> Examiner<'a> {
    pub fn new(
        experiment: &'a Experiment<'a>,
        schema: &'a Schema<'a>,
        baseline: &'a Baseline,
        files: Option<Snapshot>,
    ) -> Self {
        Self {
            experiment,
            schema,
            baseline,
            files,
            controls: Mutex::default(),
            off: OnceLock::new(),
        }
    }

    pub fn judge(&self) -> Judge<'a> {
        Judge {
            pcfg: self.experiment.pcfg,
            catalog: self.experiment.catalog,
            baseline: &self.baseline.all,
        }
    }

    pub fn batches(&self, mutant: MutantId) -> Vec<Batch> {
        let Experiment { catalog, pcfg, .. } = *self.experiment;
        (self.baseline.suite).batches(mutant, self.schema, (catalog, &pcfg.workspace))
    }

    pub fn examine(
        &self,
        job: &mut Job,
        mutant: MutantId,
        batches: &[Batch],
    ) -> Result<Verdict, Failure> {
        let mut with: Option<Sighting> = None;
        for batch in batches {
            let ruling = self.hear(job, mutant, batch)?;
            match (&mut with, ruling.with) {
                (Some(first), Some(next)) => {
                    let fired = next.assertion.into_iter().chain(next.later);
                    (first.later).extend(fired.filter(|it| Some(*it) != first.assertion));
                }
                (None, next) => with = next,
                (Some(_), None) => {}
            }
            if let Some(without) = ruling.without {
                let with = with.unwrap_or_else(|| without.clone());
                return Ok(Verdict::Judged { with, without });
            }
        }
        let without = Sighting::by(Observer::Survived);
        let with = with.unwrap_or_else(|| without.clone());
        Ok(Verdict::Judged { with, without })
    }

    fn hear(&self, job: &mut Job, mutant: MutantId, batch: &Batch) -> Result<Ruling, Failure> {
        let run = self.run(job, Some(mutant), batch, Assertions::Log)?;
        if *self.schema.build(mutant) == Build::Alone && self.baseline.build.is_none() {
            self.experiment.refuse_uncompiled(&run)?;
        }
        let mut ruling = self.rule(batch, &run);
        if ruling.with.is_some() && !batch.tests.is_empty() && !self.passes(job, batch)? {
            return self.hear(job, mutant, &Batch::whole(batch.program));
        }
        if ruling.is_in_doubt {
            let off = self.off(job)?;
            let run = self.run(job, Some(mutant), batch, off)?;
            ruling.without = self.rule(batch, &run).without.map(|it| match it.observer {
                // This check is evaluated for its side effect.
                Observer::CrashInCheck => Sighting {
                    observer: Observer::RuntimeError,
                    assertion: None,
                    later: Default::default(),
                    ..it
                },
                _ => it,
            });
        }
        Ok(ruling)
    }

    pub fn run(
        &self,
        job: &mut Job,
        mutant: Option<MutantId>,
        batch: &Batch,
        assertions: Assertions,
    ) -> Result<Remains, Failure> {
        let variables = self.schema.environment(&Trial {
            mutant,
            assertions,
            surveys: false,
            baseline: Some(&self.baseline.all),
        });
        let run = self.baseline.suite.run(job, batch, &variables)?;
        if let Some(files) = &self.files {
            self.experiment.workshop.tidy(files)?;
        }
        Ok(run)
    }

    fn rule(&self, batch: &Batch, run: &Remains) -> Ruling {
        self.judge().rule(Run {
            end: end_of(run),
            output: &run.output,
            observations: self.schema.observe(run.logs.iter().map(String::as_str)),
            harness: self.baseline.suite.harness(batch),
        })
    }

    fn passes(&self, job: &mut Job, batch: &Batch) -> Result<bool, Failure> {
        let controls = || self.controls.lock().unwrap_or_else(|it| it.into_inner());
        if let Some(&known) = controls().get(batch) {
            return Ok(known);
        }
        let run = self.run(job, None, batch, Assertions::Log)?;
        let passes = self.rule(batch, &run).with.is_none();
        controls().insert(batch.clone(), passes);
        Ok(passes)
    }

    /// The first run that fails, of all the programs with no mutant.
    pub fn failing(
        &self,
        job: &mut Job,
        assertions: Assertions,
    ) -> Result<Option<Remains>, Failure> {
        for program in 0..self.baseline.whole.max(1) {
            let run = self.run(job, None, &Batch::whole(program), assertions)?;
            if !run.has_passed() {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// How to switch the assertions off. The tests may need something that a check does.
    pub fn off(&self, job: &mut Job) -> Result<Assertions, Failure> {
        if let Some(&off) = self.off.get() {
            return Ok(off);
        }
        let has_checks = !self.baseline.all.checks.is_empty();
        let needs_them = has_checks && self.failing(job, Assertions::Off)?.is_some();
        let off = if needs_them {
            Assertions::Muted
        } else {
            Assertions::Off
        };
        Ok(*self.off.get_or_init(|| off))
    }

    pub fn needs_checks(&self) -> bool {
        matches!(self.off.get(), Some(Assertions::Muted))
    }
}

pub fn end_of(run: &Remains) -> End {
    match run.account.close {
        Close::Ended(Ending::Passed) => End::Passed,
        Close::Ended(Ending::Failed(_)) | Close::LastWords => End::Failed,
        Close::Ended(Ending::Killed(signal) | Ending::Stopped(signal)) => End::Crashed(signal),
        Close::TimeIsUp => End::TimeIsUp,
        Close::OutOfMemory => End::OutOfMemory,
        Close::Flooded => End::Flooded,
    }
}
