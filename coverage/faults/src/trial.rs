//! One run of the switchable copy, and the environment that asks for it.

use crate::{MutantId, Observations, Observer, Schema};
use std::collections::BTreeSet;

/// A mutant may take this many times the steps of the baseline, and this many more.
const STEP_FACTOR: u64 = 50;
const SPARE_STEPS: u64 = 20_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertions {
    /// Only those with a side effect are evaluated, and their result is ignored.
    Off,
    /// All are evaluated, and ignored.
    Muted,
    /// A violation is logged, and the program goes on.
    Log,
    /// A violation is logged, and then throws or panics.
    Abort,
}

#[derive(Clone, Copy, Debug)]
pub struct Trial<'a> {
    pub mutant: Option<MutantId>,
    pub assertions: Assertions,
    /// Logs the sites that each test reaches, and counts checks and steps.
    pub surveys: bool,
    /// A survey with no mutant. It gives the limit of steps, and the violations that tests expect.
    pub baseline: Option<&'a Observations>,
}

impl Schema<'_> {
    /// A variable that has no part in the trial is empty.
    pub fn environment(&self, trial: &Trial) -> Vec<(&'static str, String)> {
        let mutant = trial
            .mutant
            .and_then(|it| Some(format!("{}:{}", self.switch(it)?, it.index() + 1)));
        let assertions = match trial.assertions {
            Assertions::Off => "off",
            Assertions::Muted => "muted",
            Assertions::Log => "log",
            Assertions::Abort => "abort",
        };
        let events = trial.baseline.iter().flat_map(|it| &it.events);
        let expected = events.filter_map(|event| match event.observer {
            Observer::Assertion(check) | Observer::CrashInCheck(check) => {
                let number = event.test.map_or(0, |it| it.index() + 1);
                let pair = format!("{number}:{}", check.index() + 1);
                Some(match event.detail.rsplit_once("called at lines ") {
                    Some((_, caller)) => format!("{pair},{pair}@{caller}"),
                    None => pair,
                })
            }
            _ => None,
        });
        let expected = Vec::from_iter(expected.collect::<BTreeSet<_>>());
        let baseline = trial.baseline.filter(|_| trial.mutant.is_some());
        let limit = baseline.map(|it| it.steps * STEP_FACTOR + SPARE_STEPS);
        vec![
            ("THREADCHART_MUTANT", mutant.unwrap_or_default()),
            ("THREADCHART_ASSERTIONS", assertions.to_owned()),
            (
                "THREADCHART_SURVEY",
                if trial.surveys { "1" } else { "" }.to_owned(),
            ),
            ("THREADCHART_EXPECTED", expected.join(",")),
            (
                "THREADCHART_STEPS",
                limit.map(|it| it.to_string()).unwrap_or_default(),
            ),
        ]
    }
}
