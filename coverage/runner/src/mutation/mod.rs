//! Runs a command's tests against mutants of the source.
//!
//! A [`Workshop`] holds the copy. An [`Experiment`] builds it once with every mutant behind a
//! switch, learns from a baseline which tests reach each, and then runs only those.

mod alone;
mod baseline;
mod crew;
mod examiner;
mod failure;
mod fingerprint;
mod script;
mod steered;
mod steps;
mod suite;
mod timing;
mod workshop;

pub use failure::{Complaint, Failure};
pub use fingerprint::fingerprint;
pub use suite::Allowance;
pub use workshop::Workshop;

use crate::disk;
use crate::process::warden;
use crew::Crew;
use examiner::Examiner;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use suite::recorder;
use threadchart_faults::{Assertions, Build, Catalog, Family, MutantId, Schema};
use threadchart_pcfg::Pcfg;
use threadchart_session::{Input, NotBuilt};
use threadchart_trials::{Judge, Observer, Results, Sighting, Verdict};

pub struct Experiment<'a> {
    pub workshop: &'a Workshop<'a>,
    pub input: &'a Input,
    pub pcfg: &'a Pcfg,
    pub catalog: &'a Catalog,
    pub command: &'a [OsString],
    pub settings: Settings,
}

pub struct Settings {
    pub allowance: Allowance,
    pub jobs: usize,
    /// The user says that runs of the tests do not disturb each other.
    pub is_parallel: bool,
    /// Of the timing. `None` chooses by how long the tests take.
    pub repetitions: Option<usize>,
    pub steering: Option<Steering>,
}

pub struct Steering {
    /// Of `cover --steer`, for each mutant.
    pub budget: Duration,
    /// The source to analyse, by absolute paths.
    pub paths: Vec<PathBuf>,
}

pub enum News<'a> {
    Step(&'a str),
    /// This mutant's verdict is now among the results.
    Judged(MutantId, &'a Results),
}

/// Does a warden's or a recorder's work, if this process was started as one.
pub fn as_assistant() -> Option<ExitCode> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let result = match arguments.first()?.to_str()? {
        warden::ROLE => warden::serve().map(|()| ExitCode::SUCCESS),
        recorder::ROLE => recorder::record(&arguments[1..]),
        _ => return None,
    };
    Some(result.unwrap_or_else(|error| {
        let _ = writeln!(
            io::stderr(),
            "error: threadchart could not run a test: {error}"
        );
        ExitCode::FAILURE
    }))
}

impl Settings {
    /// Whether the user asks for a timing that `results` could have, and do not.
    pub fn lack_cost(&self, results: &Results) -> bool {
        self.repetitions.is_some_and(|it| it > 0)
            && results.cost.is_none()
            && !results.checks.is_empty()
    }

    /// Whether a run would add to what `results` say of this mutant.
    pub fn leave_open(&self, mutant: &threadchart_faults::Mutant, results: &Results) -> bool {
        results.verdicts.get(&mutant.id).is_none_or(|verdict| {
            self.steering.is_some()
                && verdict.is_survival()
                && mutant.operator.family() == Family::Concurrency
                && !results.steered.contains(&mutant.id)
        })
    }
}

impl Experiment<'_> {
    /// Adds to `results` what they lack of `chosen`. After a failure they hold what was found.
    pub fn conduct(
        &self,
        chosen: &[MutantId],
        results: &mut Results,
        tell: &mut dyn FnMut(News),
    ) -> Result<(), Failure> {
        let outcome = self.conduct_in_copy(chosen, results, tell);
        // Each doctest among them is a whole program.
        disk::remove(&self.records())?;
        outcome
    }

    fn conduct_in_copy(
        &self,
        chosen: &[MutantId],
        results: &mut Results,
        tell: &mut dyn FnMut(News),
    ) -> Result<(), Failure> {
        let mutants = &self.catalog.mutants;
        let is_new = |it: &MutantId| !results.verdicts.contains_key(&mutants[*it].id);
        let new = Vec::from_iter(chosen.iter().copied().filter(is_new));
        let mut crew = Crew::new(self.workshop.stage.own.join("jobs"))?;
        let mut schema = Schema::new(self.pcfg, self.catalog, new.iter().copied());
        let baseline = self.baseline(&mut crew, &mut schema, tell)?;
        let checks = baseline.once.checks.iter();
        results.checks = checks.map(|(id, &count)| (id.index(), count)).collect();
        results.expected = baseline
            .all
            .events
            .iter()
            .filter_map(Judge::assertion_of)
            .collect();

        let files = (crew.jobs.len() == 1).then(|| self.workshop.snapshot());
        let examiner = Examiner::new(self, &schema, &baseline, files);
        self.judge_all(&examiner, &mut crew, &new, results, tell)?;
        if results.cost.is_none() && examiner.repetitions() > 0 {
            tell(News::Step("timing the assertions"));
            results.cost = examiner.cost(crew.first())?;
            let note = "the assertions have no cost to show: a test failed while they were timed";
            results
                .notes
                .extend(results.cost.is_none().then(|| note.to_owned()));
        }
        if examiner.needs_checks() {
            let note = "the tests need a side effect of some assertion, so without assertions each \
                        is still evaluated, and its answer ignored";
            results.notes.insert(note.to_owned());
        }
        self.steer_survivors(&examiner, &mut crew, chosen, results, tell)
    }

    fn judge_all(
        &self,
        examiner: &Examiner,
        crew: &mut Crew,
        new: &[MutantId],
        results: &mut Results,
        tell: &mut dyn FnMut(News),
    ) -> Result<(), Failure> {
        let mutants = &self.catalog.mutants;
        let not_built = NotBuilt::find(self.input, self.pcfg, &self.workshop.rust_builds());
        let not_built = not_built.unwrap_or_default();
        let (mut switched, mut alone) = (Vec::new(), Vec::new());
        for &id in new {
            let verdict = match examiner.schema.build(id) {
                Build::Discarded(message) => Some(Verdict::NotCompiled(message.to_string())),
                _ if not_built.holds(mutants[id].location) => Some(Verdict::NotBuilt),
                _ if self.runs_in_compiler(id) => None,
                _ if examiner.batches(id).is_empty() => {
                    Some(Verdict::alike(Sighting::by(Observer::Unreached)))
                }
                Build::Alone => None,
                Build::Switched => {
                    switched.push(id);
                    continue;
                }
            };
            match verdict {
                Some(verdict) => self.record(id, verdict, results, tell),
                None => alone.push(id),
            }
        }

        tell(News::Step("running the mutants"));
        let examine =
            |job: &mut _, &id: &MutantId| examiner.examine(job, id, &examiner.batches(id));
        crew.share(&switched, examine, |&id, it| {
            self.record(id, it, results, tell)
        })?;
        if !switched.is_empty() {
            self.control(examiner, crew, &switched, results)?;
        }
        if !alone.is_empty() {
            tell(News::Step("building the mutants that have no switch"));
            examiner.off(crew.first())?;
            let others = examiner.schema.rewritings();
            for id in alone {
                let verdict = examiner.examine_alone(crew.first(), id, &others)?;
                self.record(id, verdict, results, tell);
            }
        }
        Ok(())
    }

    /// Runs the tests with no mutant again, as one may have spoilt something outside the copy.
    fn control(
        &self,
        examiner: &Examiner,
        crew: &mut Crew,
        judged: &[MutantId],
        results: &mut Results,
    ) -> Result<(), Failure> {
        if examiner.failing(crew.first(), Assertions::Log)?.is_none() {
            return Ok(());
        }
        let Some(run) = examiner.failing(crew.first(), Assertions::Log)? else {
            let note = "a test failed once with no mutant, so some kills may be by chance";
            results.notes.insert(note.to_owned());
            return Ok(());
        };
        for id in judged.iter().map(|&it| &self.catalog.mutants[it].id) {
            if !results.verdicts[id].is_survival() {
                results.verdicts.remove(id);
            }
        }
        Err(Failure::Unsteady(self.complaint(&run)))
    }

    fn steer_survivors(
        &self,
        examiner: &Examiner,
        crew: &mut Crew,
        chosen: &[MutantId],
        results: &mut Results,
        tell: &mut dyn FnMut(News),
    ) -> Result<(), Failure> {
        let mutants = &self.catalog.mutants;
        let is_open = |it: &&MutantId| self.settings.leave_open(&mutants[**it], results);
        let open = Vec::from_iter(chosen.iter().filter(is_open));
        let Some(steering) = self.settings.steering.as_ref().filter(|_| !open.is_empty()) else {
            return Ok(());
        };
        tell(News::Step("steering the program with no mutant"));
        let ways = examiner.ways(crew.first(), steering)?;
        if ways.len() < 2 {
            let note = "with no mutant, the command fails under `confirm` or `cover --steer`, so \
                        mutants were not steered in that way";
            results.notes.insert(note.to_owned());
        }
        tell(News::Step(
            "steering the concurrency mutants that have survived",
        ));
        for &id in open {
            let verdict = examiner.examine_steered(crew.first(), id, (steering, &ways))?;
            results.steered.insert(mutants[id].id.clone());
            let survival = || Verdict::alike(Sighting::by(Observer::Survived));
            self.record(id, verdict.unwrap_or_else(survival), results, tell);
        }
        Ok(())
    }

    fn record(
        &self,
        id: MutantId,
        verdict: Verdict,
        results: &mut Results,
        tell: &mut dyn FnMut(News),
    ) {
        results
            .verdicts
            .insert(self.catalog.mutants[id].id.clone(), verdict);
        tell(News::Judged(id, results));
    }

    fn records(&self) -> PathBuf {
        self.workshop.stage.own.join("records")
    }
}
