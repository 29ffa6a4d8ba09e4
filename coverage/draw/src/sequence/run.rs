//! A witness or a counter-example of a property as a sequence.

use super::{Deed, Lifeline, Party, Sequence, Standing, Step};
use crate::Atlas;
use threadchart_generate::cases;
use threadchart_generate::properties::{End, Run};

const WORLD: usize = 0;
const MODEL: usize = 1;

impl Sequence {
    /// The run of a program, without its straight lines of code.
    pub fn of_program_run(atlas: &Atlas, run: &Run) -> Self {
        let mut steps: Vec<cases::Step> = Vec::new();
        let first = run.steps.iter().flat_map(|it| &it.parts).next();
        for after in 0..=run.steps.len() {
            let near = steps.last().or(first).cloned();
            steps.extend(remarks(run, after).filter_map(|action| {
                Some(cases::Step {
                    action,
                    place: None,
                    reliance: None,
                    contact: None,
                    ..near.clone()?
                })
            }));
            let told = run.steps.get(after).filter(|it| !it.is_routine);
            steps.extend(told.into_iter().flat_map(|it| it.parts.clone()));
        }
        let mut sequence = Self::of_steps(atlas, &steps);
        for standing in run.state.iter().filter(|it| it.is_blocked) {
            let mut lifelines = sequence.lifelines.iter();
            let actor = lifelines.position(|it| Some(&it.name) == standing.thread.as_ref());
            sequence.steps.extend(actor.map(|actor| {
                Step {
                    actor,
                    label: standing.text.clone(),
                    place: standing
                        .file
                        .clone()
                        .zip(standing.line)
                        .map(|(file, line)| (file, line, None)),
                    deed: Deed::Local,
                    standing: if run.end == End::Deadlock {
                        Standing::Wrong
                    } else {
                        Standing::Plain
                    },
                }
            }));
        }
        sequence.notes.extend(run.end_sentence().map(str::to_owned));
        sequence
    }

    /// The run of a model, as an exchange with the world around it.
    pub fn of_model_run(name: &str, run: &Run) -> Self {
        let lifeline = |name: &str, noun: &str, party| Lifeline {
            name: name.to_owned(),
            noun: noun.to_owned(),
            party,
        };
        let step = |actor, label: &str, deed| Step {
            actor,
            label: label.to_owned(),
            place: None,
            deed,
            standing: Standing::Plain,
        };
        let mut steps = Vec::new();
        for after in 0..=run.steps.len() {
            steps.extend(remarks(run, after).map(|it| step(MODEL, &it, Deed::Local)));
            let Some(own) = run.steps.get(after) else {
                break;
            };
            steps.push(match &*own.event {
                "i" | "tau" => step(MODEL, &own.event, Deed::Local),
                output if output.contains('!') => step(MODEL, output, Deed::Gives(WORLD)),
                input => step(WORLD, input, Deed::Gives(MODEL)),
            });
            steps.extend(
                own.outputs
                    .iter()
                    .map(|it| step(MODEL, it, Deed::Gives(WORLD))),
            );
        }
        let last = run
            .state
            .iter()
            .map(|it| format!("Last state: {}", it.text));
        Self {
            lifelines: vec![
                lifeline("environment", "", Party::Object(None, None)),
                lifeline(name, "model", Party::Object(None, None)),
            ],
            steps,
            notes: run
                .end_sentence()
                .map(str::to_owned)
                .into_iter()
                .chain(last)
                .collect(),
        }
    }
}

/// What is said of the run once so many of its steps are done.
fn remarks(run: &Run, after: usize) -> impl Iterator<Item = String> {
    run.remarks(after).map(|it| format!("» {it}"))
}
