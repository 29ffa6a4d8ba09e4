//! Times the tests with the assertions and without.

use super::Failure;
use super::crew::Job;
use super::examiner::Examiner;
use super::suite::{Batch, Kind};
use std::time::Duration;
use threadchart_faults::{Assertions, Schema};
use threadchart_trials::{Cost, Timing};

const USUAL_REPETITIONS: usize = 5;
/// Longer tests are timed only on request.
const QUICK: Duration = Duration::from_secs(3);
/// Short tests are run again until they have taken this long, which a clock's ticks can measure.
const LEAST_SAMPLE: Duration = Duration::from_millis(200);

/// The seconds of one run of the tests.
struct Sample {
    elapsed: f64,
    cpu: Option<f64>,
}

impl Examiner<'_> {
    /// How often to time the tests; 0 if there is nothing to learn, or it would take long.
    pub fn repetitions(&self) -> usize {
        let programs = &self.baseline.suite.programs;
        let took = self
            .workload()
            .into_iter()
            .map(|it| programs[it.program].usual.charged);
        let usual = if took.sum::<Duration>() <= QUICK {
            USUAL_REPETITIONS
        } else {
            0
        };
        match self.baseline.all.checks.is_empty() {
            true => 0,
            false => self.experiment.settings.repetitions.unwrap_or(usual),
        }
    }

    /// In a build with no mutants, whose switches would hide the cost. `None` if a run fails.
    pub fn cost(&self, job: &mut Job) -> Result<Option<Cost>, Failure> {
        let mut bare = Schema::new(self.experiment.pcfg, self.experiment.catalog, []);
        let (build, whole) = (&self.baseline.build, Batch::whole(self.baseline.whole));
        loop {
            self.experiment.workshop.write(&bare.rewritings())?;
            let built = match build {
                Some((task, _)) => job.run(task, &[], Default::default())?,
                None => self.run(job, None, &whole, Assertions::Abort)?,
            };
            if built.has_passed() {
                break;
            } else if !bare.blame(&built.output) {
                return Ok(None);
            }
        }
        let (repetitions, mut pairs) = (self.repetitions(), Vec::new());
        // The first is the warm-up. Each setting goes first in turn.
        for repetition in 0..=repetitions {
            let mut settings = [Assertions::Off, Assertions::Abort];
            settings.rotate_left(repetition % 2);
            let (Some(one), Some(other)) = (
                self.sample(job, settings[0])?,
                self.sample(job, settings[1])?,
            ) else {
                return Ok(None);
            };
            let mut pair = [one, other];
            pair.rotate_left(repetition % 2);
            pairs.extend((repetition > 0).then_some(pair));
        }
        let timing = |seconds: fn(&Sample) -> Option<f64>| {
            let pairs = pairs
                .iter()
                .map(|[off, on]| Some([seconds(off)?, seconds(on)?]));
            Timing::of(&pairs.collect::<Option<Vec<_>>>()?)
        };
        Ok(timing(|it| Some(it.elapsed)).map(|elapsed| Cost {
            repetitions,
            elapsed,
            cpu: timing(|it| it.cpu),
        }))
    }

    /// Cargo's test programs by themselves, or else the command.
    fn workload(&self) -> Vec<Batch> {
        let programs = self.baseline.suite.programs.iter().enumerate();
        let built = programs.filter(|it| it.1.kind == Kind::Built);
        let built = Vec::from_iter(built.map(|it| Batch::whole(it.0)));
        match built.is_empty() {
            true => vec![Batch::whole(self.baseline.whole)],
            false => built,
        }
    }

    fn sample(&self, job: &mut Job, assertions: Assertions) -> Result<Option<Sample>, Failure> {
        let (mut elapsed, mut cpu, mut rounds) = (Duration::ZERO, Some(Duration::ZERO), 0.0);
        while elapsed < LEAST_SAMPLE {
            for batch in self.workload() {
                let run = self.run(job, None, &batch, assertions)?;
                if !run.has_passed() {
                    return Ok(None);
                }
                elapsed += run.account.took;
                cpu = cpu.zip(run.account.cpu).map(|(sum, more)| sum + more);
            }
            rounds += 1.0;
        }
        Ok(Some(Sample {
            elapsed: elapsed.as_secs_f64() / rounds,
            cpu: cpu.map(|it| it.as_secs_f64() / rounds),
        }))
    }
}
