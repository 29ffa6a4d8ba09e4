//! Scores every case in `fixtures/cases/check`.

mod common;

use common::Tree;
use common::cases::{Mark, line_of, score, values};
use serde_json::Value;
use std::collections::BTreeSet;

#[test]
fn every_case_has_its_marked_findings_and_no_others() {
    score("check", faults);
}

fn faults(tree: &Tree, marks: &[Mark]) -> Vec<String> {
    let outcome = tree.run(&["check", ".", "--format", "json"]);
    if !matches!(outcome.status, Some(0 | 1)) {
        return vec![format!("exit {:?}: {}", outcome.status, outcome.stderr)];
    }
    let document = outcome.json();
    let findings = document["findings"].as_array().unwrap();
    let is_of = |finding: &Value, rules: &str| rules.split('|').any(|it| finding["rule"] == it);
    let expected = || values(marks, "expect");
    let mut missed: BTreeSet<_> = expected().map(|(rules, _)| rules).collect();
    let mut invented = Vec::new();
    for finding in findings {
        let places = finding["related"]
            .as_array()
            .unwrap()
            .iter()
            .chain([finding]);
        let lines: BTreeSet<_> = places.map(line_of).collect();
        for (rules, line) in expected() {
            if is_of(finding, rules) && lines.contains(line) {
                missed.remove(rules);
            }
        }
        if !(expected().chain(values(marks, "allow"))).any(|(rules, _)| is_of(finding, rules)) {
            invented.push(format!(
                "false {} at line {}",
                finding["rule"], finding["line"]
            ));
        }
    }
    let missed = missed.into_iter().map(|rules| format!("missed {rules}"));
    missed.chain(invented).collect()
}
