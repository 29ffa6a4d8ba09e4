//! Model files: statecharts step as SCXML says, survive each format, and are refused with a reason.

#[path = "../common/mod.rs"]
mod common;
mod export;
mod framework;
mod les;
mod les_steps;
mod random;
mod refusals;
mod round_trips;
mod scion;
mod steps;

use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use threadchart_machine::{
    Configuration, Interpreter, Macrostep, Sort, Statechart, Variable, read_scxml,
};

/// Where the scripts for Node.js are.
fn node_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scxml")
}

fn scxml(content: &str) -> String {
    format!(
        "<scxml xmlns='http://www.w3.org/2005/07/scxml' version='1.0' datamodel='ecmascript'>\n{content}</scxml>"
    )
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn read(text: &str) -> Statechart {
    read_scxml(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// The `states`, `data` and `outputs` at the start and after each input, up to the first fault.
fn observe(chart: &Statechart, inputs: &[&str]) -> Vec<Value> {
    let mut chart = chart.clone();
    let inputs = inputs.iter().map(|&name| {
        let known = chart.events.position(|it| it == name);
        known.unwrap_or_else(|| chart.events.push(name.to_owned()))
    });
    let inputs = Vec::from_iter(inputs);
    let interpreter = Interpreter::new(&chart);
    let mut steps = Vec::from_iter(interpreter.start());
    for input in inputs {
        let Some(Macrostep { configuration, .. }) = steps.last() else {
            break;
        };
        let Ok(step) = interpreter.step(configuration, input) else {
            break;
        };
        steps.push(step.unwrap_or_else(|| Macrostep {
            configuration: configuration.clone(),
            outputs: Vec::new(),
        }));
    }
    let seen = steps.iter().map(
        |Macrostep {
             configuration,
             outputs,
         }| {
            assert_eq!(
                interpreter.configuration_of(&interpreter.to_slots(configuration)),
                *configuration
            );
            let mut states = Vec::from_iter(
                interpreter
                    .leaves(configuration)
                    .map(|it| &chart.states[it].name),
            );
            states.sort();
            let outputs = Vec::from_iter(outputs.iter().map(|&it| &chart.events[it]));
            json!({"states": states, "data": data(&chart, configuration), "outputs": outputs})
        },
    );
    seen.collect()
}

fn data(chart: &Statechart, configuration: &Configuration) -> Value {
    let values = chart
        .variables
        .iter()
        .zip(&configuration.values)
        .filter(|it| *it.1 != Variable::UNSET);
    let values = values.map(|(it, &value)| match it.sort {
        Sort::Boolean => (&it.name, json!(value == 1)),
        _ => (&it.name, json!(value)),
    });
    values.collect()
}
