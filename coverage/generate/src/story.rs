//! A way to a deadlock, in the model's own terms.

use serde::Serialize;
use std::collections::BTreeMap;
use threadchart_explore::{ProcessId, Regions, Witness};
use threadchart_machine::{EffectKind, Net, Repose, StateId, Transition};

#[derive(Serialize)]
pub struct Story {
    pub steps: Vec<Step>,
    /// No deadlock is nearer.
    pub shortest: bool,
    /// Of a chart of regions: those that are not at rest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stuck: Vec<Stuck>,
    /// Of any other model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
}

#[derive(Serialize)]
pub struct Step {
    /// An input, or a net's transition.
    pub event: String,
    #[serde(flatten)]
    pub at: Option<Position>,
    /// The operation or the branch. Empty where a thread only moves on.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub does: String,
}

#[derive(Serialize)]
pub struct Stuck {
    #[serde(flatten)]
    pub at: Position,
    /// The steps that it cannot take.
    pub blocked: Vec<String>,
    /// The threads that hold a lock which it asks for.
    pub held_by: Vec<String>,
}

#[derive(Serialize)]
pub struct Position {
    pub thread: String,
    pub state: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub code: String,
}

/// Who holds each lock, once for each time that it took it.
type Holders<'a> = BTreeMap<&'a str, Vec<ProcessId>>;

impl Story {
    pub fn of_events(events: impl Iterator<Item = String>, state: String) -> Self {
        let steps = events.map(|event| Step {
            event,
            at: None,
            does: String::new(),
        });
        Self {
            steps: steps.collect(),
            shortest: true,
            stuck: Vec::new(),
            state: Some(state),
        }
    }

    pub fn of_net(net: &Net, witness: &Witness) -> Self {
        let firings = witness
            .labels
            .iter()
            .map(|it| net.transitions[it.index()].name.clone());
        let state = net.describe(witness.values.iter().copied());
        Self {
            shortest: witness.is_shortest,
            ..Self::of_events(firings, state)
        }
    }

    pub fn of_regions(regions: &Regions, witness: &Witness) -> Self {
        let chart = regions.chart;
        let mut holders = Holders::new();
        let mut steps = Vec::new();
        for label in &witness.labels {
            let transition = &chart.transitions[label.index()];
            let Some((process, _)) = regions.location(transition.source) else {
                continue;
            };
            follow_locks(&mut holders, process, transition);
            let at = Position::new(regions, process, transition.source);
            let event = transition
                .input()
                .map(|it| chart.events[it].clone())
                .unwrap_or_default();
            let does = match at.file {
                None if transition.description.is_empty() => {
                    format!("{event} → {}", chart.states[transition.target()].name)
                }
                _ => transition.description.clone(),
            };
            steps.push(Step {
                event,
                at: Some(at),
                does,
            });
        }
        let value = |variable| witness.values[variable];
        let stuck = regions.regions.indices().filter_map(|process| {
            let state = regions.state_of(process, value);
            let is_stuck = chart.repose(state) == Repose::Busy
                && chart.states[state].children.is_empty()
                && regions.is_active(state).holds(&value);
            is_stuck.then(|| Stuck::new(regions, process, state, &holders))
        });
        Self {
            steps,
            shortest: witness.is_shortest,
            stuck: stuck.collect(),
            state: None,
        }
    }
}

impl Stuck {
    fn new(regions: &Regions, process: ProcessId, state: StateId, holders: &Holders) -> Self {
        let (mut blocked, mut held_by) = (Vec::new(), Vec::new());
        for transition in regions.chart.transitions_from(state) {
            let effect = transition.effect.as_ref();
            if effect
                .is_some_and(|it| matches!(it.kind, EffectKind::Exception | EffectKind::Closed))
            {
                continue;
            }
            // The branch that would follow the operation comes after a semicolon.
            blocked.extend(
                transition
                    .description
                    .split("; ")
                    .next()
                    .filter(|it| !it.is_empty())
                    .map(str::to_owned),
            );
            let locks = effect.into_iter().flat_map(|it| &it.subjects);
            held_by.extend(
                locks
                    .filter_map(|it| holders.get(it.as_str()))
                    .flatten()
                    .map(|&it| thread(regions, it)),
            );
        }
        for list in [&mut blocked, &mut held_by] {
            list.sort();
            list.dedup();
        }
        Self {
            at: Position::new(regions, process, state),
            blocked,
            held_by,
        }
    }
}

impl Position {
    fn new(regions: &Regions, process: ProcessId, state: StateId) -> Self {
        let state = &regions.chart.states[state];
        Self {
            thread: thread(regions, process),
            state: state.name.clone(),
            file: state.source.as_ref().map(|it| it.file.clone()),
            line: state.source.as_ref().map(|it| it.line),
            code: state.description.clone(),
        }
    }

    pub fn place(&self) -> String {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{file}:{line}"),
            _ => self.state.clone(),
        }
    }
}

fn thread(regions: &Regions, process: ProcessId) -> String {
    let region = &regions.chart.states[regions.regions[process]];
    if region.description.is_empty() {
        &region.name
    } else {
        &region.description
    }
    .clone()
}

fn follow_locks<'a>(holders: &mut Holders<'a>, process: ProcessId, transition: &'a Transition) {
    use EffectKind::{Acquire, AcquireShared, Release, ReleaseShared, Resume, Suspend};
    let Some(effect) = &transition.effect else {
        return;
    };
    // Where a wait may free any of several locks, the chart's text does not say which it did.
    if let [lock] = &effect.subjects[..] {
        let holders = holders.entry(lock).or_default();
        match (effect.kind, holders.iter().position(|&it| it == process)) {
            (Acquire | AcquireShared | Resume, _) => holders.push(process),
            (Release | ReleaseShared, Some(at)) => _ = holders.remove(at),
            (Suspend, _) => holders.retain(|&it| it != process),
            _ => {}
        }
    } else if effect.kind == Suspend {
        for lock in &effect.subjects {
            holders.entry(lock).or_default().retain(|&it| it != process);
        }
    }
}
