//! Shows how far a run has got: as a bar on a terminal, and elsewhere as a line now and then.

use crate::output::{grouped, to_stderr};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use threadchart_faults::MutantId;
use threadchart_trials::Verdict;

const TICK: Duration = Duration::from_millis(250);
const BETWEEN_LINES: Duration = Duration::from_secs(15);

/// It clears its line when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    step: String,
    /// Whether each that has a verdict has survived.
    judged: BTreeMap<MutantId, bool>,
    survivors: usize,
    last_line: Instant,
}

impl Progress {
    pub fn new(mutants: usize) -> Self {
        let style =
            ProgressStyle::with_template("{elapsed_precise} {bar:24} {pos}/{len} {wide_msg}");
        let bar = ProgressBar::new(mutants as u64).with_finish(ProgressFinish::AndClear);
        bar.set_style(style.expect("the template is ours"));
        bar.enable_steady_tick(TICK);
        Self {
            bar,
            step: String::new(),
            judged: BTreeMap::new(),
            survivors: 0,
            last_line: Instant::now(),
        }
    }

    pub fn begin(&mut self, step: &str) {
        if self.bar.is_hidden() && self.step != step {
            to_stderr("mutate", step);
            self.last_line = Instant::now();
        }
        step.clone_into(&mut self.step);
        self.bar.set_message(self.step.clone());
    }

    pub fn note(&mut self, mutant: MutantId, verdict: &Verdict) {
        let before = self.judged.insert(mutant, verdict.is_survival());
        self.survivors += usize::from(verdict.is_survival());
        self.survivors -= usize::from(before == Some(true));
        let survivors = grouped(self.survivors);
        self.bar.set_position(self.judged.len() as u64);
        self.bar
            .set_message(format!("{}; {survivors} survived", self.step));
        if self.bar.is_hidden() && self.last_line.elapsed() >= BETWEEN_LINES {
            let all = grouped(self.bar.length().unwrap_or_default());
            let judged = grouped(self.judged.len());
            to_stderr(
                "mutate",
                format_args!("{judged} of {all} judged; {survivors} survived"),
            );
            self.last_line = Instant::now();
        }
    }
}
