//! Takes an implementation through a test, to a verdict.

use super::{Observation, Test, TestState, TestVerdict};
use serde::Serialize;

/// What is under test. An error ends the run with no verdict.
pub trait Implementation {
    type Error;

    fn send(&mut self, input: &str) -> Result<(), Self::Error>;

    /// What has come already; silence if nothing has.
    fn poll(&mut self) -> Result<Heard, Self::Error>;

    /// Waits until the time-out.
    fn listen(&mut self) -> Result<Heard, Self::Error>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Heard {
    Output(String),
    Silence,
    /// With how it ended.
    Crash(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Judgement {
    pub verdict: TestVerdict,
    #[serde(flatten)]
    pub conclusion: Conclusion,
    pub trace: Vec<Turn>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "cause")]
pub enum Conclusion {
    /// The test came to a state with that verdict.
    Reached,
    /// The last observation is none of these. `None` is silence.
    Forbidden {
        allowed: Vec<Option<String>>,
    },
    /// It would be forbidden, had no earlier output crossed an input.
    Crossed,
    Crashed {
        ending: String,
    },
    StepLimit,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "kind", content = "line")]
pub enum Turn {
    Input(String),
    Output(String),
    Silence,
}

pub fn run<I: Implementation>(
    test: &Test,
    implementation: &mut I,
    most_steps: usize,
) -> Result<Judgement, I::Error> {
    let (mut state, mut trace) = (&test.states[0], Vec::new());
    // What may have been said before the inputs since the last observation arrived.
    let mut overtaking: Vec<&Observation> = Vec::new();
    let mut has_crossed = false;
    let (verdict, conclusion) = loop {
        match state.verdict {
            Some(verdict) => break (verdict, Conclusion::Reached),
            None if trace.len() >= most_steps => {
                break (TestVerdict::Inconclusive, Conclusion::StepLimit);
            }
            None => {}
        }
        let heard = match state.stimulus {
            Some(_) => implementation.poll()?,
            None => implementation.listen()?,
        };
        let (observation, turn) = match (heard, &state.stimulus) {
            (Heard::Crash(ending), _) => break (TestVerdict::Fail, Conclusion::Crashed { ending }),
            (Heard::Output(line), _) => (Observation::Output(line.clone()), Turn::Output(line)),
            (Heard::Silence, None) => (Observation::Silence, Turn::Silence),
            (Heard::Silence, Some((input, target))) => {
                implementation.send(input)?;
                trace.push(Turn::Input(input.clone()));
                overtaking.extend(state.observations.iter().map(|it| &it.0));
                state = &test.states[*target];
                continue;
            }
        };
        trace.push(turn);
        has_crossed |= observation != Observation::Silence && overtaking.contains(&&observation);
        overtaking.clear();
        match state.observations.iter().find(|it| it.0 == observation) {
            Some(&(_, target)) => state = &test.states[target],
            None => break (TestVerdict::Fail, forbidden(state)),
        }
    };
    let (verdict, conclusion) = match conclusion {
        Conclusion::Forbidden { .. } if has_crossed => {
            (TestVerdict::Inconclusive, Conclusion::Crossed)
        }
        _ => (verdict, conclusion),
    };
    Ok(Judgement {
        verdict,
        conclusion,
        trace,
    })
}

fn forbidden(state: &TestState) -> Conclusion {
    let allowed = state.observations.iter().map(|it| match &it.0 {
        Observation::Output(name) => Some(name.clone()),
        Observation::Silence => None,
    });
    Conclusion::Forbidden {
        allowed: allowed.collect(),
    }
}
