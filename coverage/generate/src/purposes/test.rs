//! A conformance test, and its `.aut` form, in which `!a` sends and `?x` expects.

use super::Size;
use super::purpose::{lts, renumbered};
use crate::TestCase;
use serde::Serialize;
use std::collections::VecDeque;
use threadchart_machine::Lts;

const SILENCE: &str = "DELTA";

/// State 0 is the initial one. Any observation that a state does not list fails.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    pub states: Vec<TestState>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestState {
    pub verdict: Option<TestVerdict>,
    pub stimulus: Option<(String, usize)>,
    /// Beside a stimulus: the outputs that may come before it is sent.
    pub observations: Vec<(Observation, usize)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Observation {
    Output(String),
    /// Quiescence: no output within the time-out.
    Silence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestVerdict {
    Pass,
    /// The implementation did nothing wrong, but took the run away from the purpose.
    Inconclusive,
    Fail,
}

impl TestVerdict {
    pub fn label(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Inconclusive => "INCONCLUSIVE",
            Self::Fail => "FAIL",
        }
    }
}

impl Observation {
    fn label(&self) -> String {
        match self {
            Self::Output(name) => format!("?{name}"),
            Self::Silence => SILENCE.to_owned(),
        }
    }
}

impl TestState {
    pub(super) fn of_verdict(verdict: TestVerdict) -> Self {
        Self {
            verdict: Some(verdict),
            ..Self::default()
        }
    }

    /// By their labels in the file.
    pub fn edges(&self) -> impl Iterator<Item = (String, usize)> {
        let stimulus = self.stimulus.iter().map(|it| (format!("!{}", it.0), it.1));
        stimulus.chain(self.observations.iter().map(|it| (it.0.label(), it.1)))
    }
}

impl Test {
    pub fn size(&self) -> Size {
        Size {
            states: self.states.len(),
            transitions: self.states.iter().map(|it| it.edges().count()).sum(),
        }
    }

    /// A shortest way to a pass, with the outputs that come before its first input.
    pub fn main_run(&self) -> (Vec<String>, TestCase) {
        let mut ways: Vec<Option<(usize, String)>> = vec![None; self.states.len()];
        let (mut pending, mut end) = (VecDeque::from([0]), 0);
        while let Some(state) = pending.pop_front() {
            if self.states[state].verdict == Some(TestVerdict::Pass) {
                end = state;
                break;
            }
            // An output that overtakes a stimulus is not the plan.
            let planned = if self.states[state].stimulus.is_some() {
                1
            } else {
                usize::MAX
            };
            for (label, target) in self.states[state].edges().take(planned) {
                if target != 0 && ways[target].is_none() {
                    ways[target] = Some((state, label));
                    pending.push_back(target);
                }
            }
        }
        let back = std::iter::successors(ways[end].as_ref(), |it| ways[it.0].as_ref());
        let (mut first, mut case) = (Vec::new(), TestCase::default());
        for (_, label) in Vec::from_iter(back).into_iter().rev() {
            if let Some(input) = label.strip_prefix('!') {
                case.inputs.push(input.to_owned());
                case.outputs.push(Vec::new());
            } else if let Some(output) = label.strip_prefix('?') {
                case.outputs
                    .last_mut()
                    .unwrap_or(&mut first)
                    .push(output.to_owned());
            }
        }
        (first, case)
    }

    pub fn to_lts(&self) -> Lts {
        let edges = self.states.iter().enumerate().flat_map(|(state, own)| {
            let mark = own.verdict.map(|it| (it.label().to_owned(), state));
            own.edges()
                .chain(mark)
                .map(move |(label, target)| (state, label, target))
        });
        lts(self.states.len(), edges)
    }

    pub fn from_lts(lts: &Lts) -> Result<Self, String> {
        let numbers = renumbered(lts);
        let mut states = vec![TestState::default(); numbers.len()];
        for (&source, &state) in &numbers {
            let (own, number) = (&mut states[state], source.index());
            for edge in lts.transitions_from(source) {
                let added = own.add(&lts.labels[edge.label], numbers[&edge.target]);
                added.map_err(|cause| format!("state {number} {cause}"))?;
            }
            if own.verdict.is_none() && own.edges().next().is_none() {
                return Err(format!("state {number} has no step and no verdict"));
            }
        }
        match states
            .iter()
            .any(|it| it.verdict == Some(TestVerdict::Pass))
        {
            true => Ok(Self { states }),
            false => Err(
                "no state that can be reached passes; mark one with a loop labelled PASS"
                    .to_owned(),
            ),
        }
    }
}

impl TestState {
    /// The error goes on from "state N".
    fn add(&mut self, label: &str, target: usize) -> Result<(), String> {
        let mut verdicts = [
            TestVerdict::Pass,
            TestVerdict::Inconclusive,
            TestVerdict::Fail,
        ]
        .into_iter();
        if let Some(verdict) = verdicts.find(|it| label.eq_ignore_ascii_case(it.label())) {
            return self
                .verdict
                .replace(verdict)
                .map_or(Ok(()), |_| Err("has two verdicts".to_owned()));
        }
        let observation = match label.split_at_checked(1) {
            Some(("!", input)) => {
                let other = self.stimulus.replace((input.to_owned(), target));
                return other.map_or(Ok(()), |it| {
                    Err(format!(
                        "sends both `{}` and `{input}`, and a test has no choice",
                        it.0
                    ))
                });
            }
            Some(("?", output)) => Observation::Output(output.to_owned()),
            _ if label.eq_ignore_ascii_case(SILENCE) || label == "δ" => Observation::Silence,
            _ => {
                return Err(format!(
                    "has the label `{label}`, and those of a test are `!INPUT`, `?OUTPUT`, {SILENCE}, PASS, INCONCLUSIVE and FAIL"
                ));
            }
        };
        if self.observations.iter().any(|it| it.0 == observation) {
            return Err(format!("has two steps for `{label}`"));
        }
        self.observations.push((observation, target));
        Ok(())
    }
}
