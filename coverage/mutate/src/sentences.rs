//! What an outcome says in words, the same in text and on the page.

use crate::{Measures, Outcome, Status};
use threadchart_pcfg::{amount, grouped};

impl Outcome {
    /// "405 mutants of a Mealy machine, against 22 tests of 66 inputs".
    pub fn subject(&self, noun: &str) -> String {
        format!(
            "{} of {noun}, against {} of {}",
            amount(self.tally.total().generated, "mutant"),
            amount(self.tests.len(), "test"),
            amount(self.total_inputs(), "input")
        )
    }

    /// The score, and what a reader must know to trust it.
    pub fn conclusions(&self) -> Vec<String> {
        let score = self.tally.score();
        let mut sentences = vec![match score.killable {
            0 => "There is no score, because there is no mutant that could be killed.".to_owned(),
            killable => format!(
                "Score {score}: the suite kills {} of {}, leaving out the equivalent ones.",
                grouped(score.killed),
                amount(killable, "mutant")
            ),
        }];
        if let Some(before) = self.score_before {
            let inputs = amount(
                self.added().map(|it| it.inputs.len()).sum::<usize>(),
                "input",
            );
            sentences.push(match self.added().count() {
                0 => "There was no test to add.".to_owned(),
                tests => format!(
                    "It was {before} before {} of {inputs} completed the suite.",
                    amount(tests, "test")
                ),
            });
        }
        if self.marked > 0 {
            let marked = amount(self.marked, "mutant");
            sentences.push(format!(
                "The equivalent ones include {marked} that only a mark makes so."
            ));
        }
        if self.unknown > 0 {
            sentences.push(format!(
                "For {}, the search found neither a killing test nor a proof of equivalence within {} (--max-states).",
                amount(self.unknown, "live mutant"),
                amount(self.max_states, "state")
            ));
        }
        sentences
    }
}

impl Status {
    /// Above a list of mutants.
    pub fn heading(self) -> &'static str {
        match self {
            Self::Live => "Live, each with a test that kills it (--complete adds them)",
            Self::Unknown => "Live, and perhaps equivalent",
            Self::Marked => "Marked as equivalent",
            Self::Equivalent => "Equivalent: no test can kill them",
            Self::Killed => "Killed",
        }
    }
}

impl Measures {
    /// The name, the value and the meaning of each.
    pub fn rows(&self) -> [(&'static str, String, String); 3] {
        let percent = |it: Option<f64>| it.map_or("-".to_owned(), |it| format!("{it:.2}%"));
        let (reduced, full) = (self.reduced, self.full);
        let sizes = format!(
            "fewer inputs in an adequate suite: {:.1} for {:.1}, in {:.1} tests for {:.1}",
            reduced.inputs, full.inputs, reduced.tests, full.tests
        );
        let [some, all] = [reduced, full].map(|it| grouped(it.mutants));
        let strength = "of all mutants that are not equivalent die by such a suite";
        [
            ("C1", percent(self.c1), sizes),
            (
                "C2",
                percent(self.c2),
                format!("fewer mutants to examine: {some} for {all}"),
            ),
            ("C3", percent(self.c3), strength.to_owned()),
        ]
    }
}
