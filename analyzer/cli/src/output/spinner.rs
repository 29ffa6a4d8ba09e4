//! Shows how far a long run has got, if standard error is a terminal.

use super::{grouped, printable};
use indicatif::{ProgressBar, ProgressFinish};
use std::time::Duration;

/// A run that is shorter shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);

/// It clears its line when it is dropped.
pub struct Spinner(ProgressBar);

impl Spinner {
    pub fn new() -> Self {
        Self(ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, name: &str, states: u64) {
        let elapsed = self.0.elapsed();
        if elapsed >= PATIENCE && !self.0.is_hidden() {
            let (name, states) = (printable(name), grouped(states));
            self.0
                .set_message(format!("{name}: {states} states, {} s", elapsed.as_secs()));
            self.0.tick();
        }
    }
}
