//! Random charts step as they do in an independent interpreter.

use crate::common::{Outcome, Tree};
use crate::random::Generator;
use crate::{node_folder, observe, read, written};
use serde_json::{Value, json};
use std::process::Command;
use threadchart_machine::write_scxml;

const CHARTS: u64 = 150;

#[test]
fn random_charts_step_as_in_scion() {
    let (mut plan, mut ours) = (Vec::new(), Vec::new());
    for seed in 0..CHARTS {
        let mut generator = Generator::new(seed).without_final_states();
        let (text, inputs) = (generator.chart(), generator.inputs());
        let chart = read(&text);
        let mut steps = observe(&chart, &inputs);
        // SCION does not say which raised events nothing heard.
        for step in &mut steps {
            step["outputs"]
                .as_array_mut()
                .unwrap()
                .retain(|it| it.as_str().unwrap().starts_with("out"));
        }
        // It would never return from an endless macrostep.
        if let Some(count) = steps.len().checked_sub(1) {
            let text = if seed % 2 == 0 {
                text
            } else {
                written(|out| write_scxml(&chart, out))
            };
            plan.push(json!({"seed": seed, "chart": text, "inputs": inputs[..count]}));
            ours.push(steps);
        }
    }
    let tree = Tree::new(&[("plan.json", &json!(plan).to_string())]);
    let mut node = Command::new("node");
    let replayed = Outcome::of(
        node.arg(node_folder().join("replay.js"))
            .arg(tree.path("plan.json")),
    )
    .exits(0);
    let theirs = Vec::from_iter(
        replayed
            .stdout
            .lines()
            .map(|line| serde_json::from_str::<Vec<Value>>(line).unwrap()),
    );
    assert_eq!(theirs.len(), ours.len());
    let differences =
        plan.iter()
            .zip(ours.iter().zip(&theirs))
            .filter_map(|(run, (ours, theirs))| {
                let step = ours
                    .iter()
                    .zip(theirs)
                    .position(|(ours, theirs)| ours != theirs)?;
                let (inputs, chart) = (
                    &run["inputs"].as_array().unwrap()[..step],
                    run["chart"].as_str().unwrap(),
                );
                let before = step
                    .checked_sub(1)
                    .map(|it| ours[it].to_string())
                    .unwrap_or_default();
                Some(format!(
                    "seed {}: {}\nbefore {before}\nours   {}\ntheirs {}\n{chart}",
                    run["seed"],
                    json!(inputs),
                    ours[step],
                    theirs[step]
                ))
            });
    let mut differences = Vec::from_iter(differences);
    differences.sort_by_key(String::len);
    assert!(
        differences.is_empty(),
        "{} charts differ\n{}",
        differences.len(),
        differences.join("\n\n")
    );
    let moves = ours
        .iter()
        .flat_map(|it| it.windows(2))
        .filter(|it| it[0]["states"] != it[1]["states"])
        .count();
    assert!(
        moves > 3 * CHARTS as usize,
        "only {moves} inputs moved a chart"
    );
}
