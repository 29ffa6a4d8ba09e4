//! Reads a test case that `generate --format json` wrote.

use crate::atlas::Role;
use crate::{Atlas, ScheduleError};
use serde::Deserialize;
use std::path::Path;
use threadchart_ir::{FileId, Location};
use threadchart_pcfg::counted;

/// What a step's action says when it is an operation that has a gate.
const VERBS: [(Role, &str); 7] = [
    (Role::Lock, "locks|read-locks|fails to lock"),
    (
        Role::Send,
        "sends on|finds no room in|finds no receiver left on",
    ),
    (
        Role::Receive,
        "receives from|finds nothing in|finds no sender left on",
    ),
    (
        Role::Signal,
        "arrives at|counts down|gives a permit to|wakes|notifies|finds no waiter on",
    ),
    (Role::Wait, "waits on|frees|passes|gives up on"),
    (Role::Start, "starts"),
    (Role::Join, "joins"),
];

pub struct Case {
    /// The ids of its requirements.
    pub covers: Vec<String>,
    pub(super) turns: Vec<Turn>,
}

/// A step at which its thread can be held.
pub(super) struct Turn {
    /// Among all the steps, from 1.
    pub number: usize,
    pub thread: String,
    pub action: String,
    /// The operations on its line that it can be; never empty.
    pub places: Vec<Location>,
}

#[derive(Deserialize)]
struct Document {
    tests: Vec<Test>,
}

#[derive(Deserialize)]
struct Test {
    #[serde(default)]
    covers: Vec<String>,
    #[serde(default)]
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    thread: String,
    file: Option<String>,
    line: Option<u32>,
    action: String,
}

impl Case {
    /// Whether the text is JSON, and so no schedule.
    pub fn is_in(text: &str) -> bool {
        text.trim_start().starts_with('{')
    }

    /// `number` counts from 1, and may be left out where there is only one.
    pub fn read(text: &str, number: Option<usize>, atlas: &Atlas) -> Result<Self, ScheduleError> {
        let Document { mut tests } = serde_json::from_str(text).map_err(|error| {
            let cause = error.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default();
            let cause = format!("not what `generate --format json` writes: {cause}");
            ScheduleError::new(Some(error.line()), cause)
        })?;
        let count = tests.len();
        let index = number.or((count == 1).then_some(1)).unwrap_or(0);
        if !(1..=count).contains(&index) {
            let cases = counted(count, "case");
            let cause = format!("it has {cases}; choose one with --case, from 1");
            return Err(ScheduleError::new(None, cause));
        }
        let Test { covers, steps } = tests.swap_remove(index - 1);
        if steps.is_empty() {
            let cause =
                format!("case {index} has no steps; only a case for source can be replayed");
            return Err(ScheduleError::new(None, cause));
        }
        let mut turns = Vec::new();
        for (step, number) in steps.into_iter().zip(1..) {
            let turn = turn(step, number, &turns, atlas).map_err(|cause| {
                ScheduleError::new(None, format!("step {number} of case {index}: {cause}"))
            })?;
            turns.extend(turn);
        }
        Ok(Self { covers, turns })
    }
}

fn turn(
    step: Step,
    number: usize,
    earlier: &[Turn],
    atlas: &Atlas,
) -> Result<Option<Turn>, String> {
    let says = |verbs: &str| {
        verbs
            .split('|')
            .any(|it| step.action.starts_with(&format!("{it} ")))
    };
    let role = VERBS.iter().find(|it| says(it.1)).map(|it| it.0);
    let (Some(role), Some(path), Some(line)) = (role, &step.file, step.line) else {
        return Ok(None);
    };
    let file = find_file(path, atlas).ok_or(format!("{path} is not among the source"))?;
    let operations: Vec<_> = atlas.on_line(file, line).collect();
    let places: Vec<_> = (operations.iter().copied())
        .filter(|&it| atlas.has(it, role))
        .collect();
    if places.is_empty() && (role == Role::Lock || operations.is_empty() && role != Role::Start) {
        let action = &step.action;
        return Err(format!(
            "nothing at {path}:{line} {action}; the source has changed, so generate the cases again"
        ));
    }
    // One call both arrives at a barrier and passes it.
    let before = earlier.iter().rfind(|it| it.thread == step.thread);
    let ends_call = says("passes|gives up on")
        && before.is_some_and(|it| {
            it.places == places
                && (it.action.contains("waits on") || it.action.starts_with("arrives"))
        });
    Ok((!places.is_empty() && !ends_call).then_some(Turn {
        number,
        thread: step.thread,
        action: step.action,
        places,
    }))
}

/// The cases may have been made in another working directory.
fn find_file(path: &str, atlas: &Atlas) -> Option<FileId> {
    let files = atlas.pcfg.workspace.files.iter_enumerated();
    let ending = Path::new(path.trim_start_matches("../"));
    let exact = files.clone().find(|it| it.1.shown_path == path);
    let mut alike = files.filter(|it| it.1.path.ends_with(ending));
    let sole = alike.next().filter(|_| alike.next().is_none());
    Some(exact.or(sole)?.0)
}
