//! Scores every case in `fixtures/cases/edges`; `fixtures/cases/README.md` explains the marks.

mod common;

use common::{Tree, fixture};
use regex::Regex;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

#[test]
fn every_case_has_exactly_its_marked_edges() {
    let cases = std::fs::read_dir(fixture("cases/edges")).unwrap();
    let cases: BTreeSet<_> = cases.map(|entry| entry.unwrap().path()).collect();
    assert!(!cases.is_empty());
    let wrong: Vec<_> = (cases.iter())
        .map(|case| (case.file_name().unwrap().display(), faults(case)))
        .filter(|(_, faults)| !faults.is_empty())
        .map(|(name, faults)| format!("{name}: {}", faults.join("; ")))
        .collect();
    assert!(
        wrong.is_empty(),
        "{} of {} cases are wrong:\n{}",
        wrong.len(),
        cases.len(),
        wrong.join("\n")
    );
}

#[derive(Default)]
struct Marks {
    /// By file and line.
    sites: BTreeMap<(String, u64), String>,
    edges: BTreeSet<String>,
}

fn faults(case: &Path) -> Vec<String> {
    let tree = Tree::copy_of(case);
    let marks = Marks::take(&tree);
    if marks.sites.is_empty() {
        return vec!["no line is named".to_owned()];
    }
    let outcome = tree.run(&[
        "requirements",
        ".",
        "--criteria",
        "all-edges-s",
        "--format",
        "json",
    ]);
    if outcome.status != Some(0) {
        return vec![format!("exit {:?}: {}", outcome.status, outcome.stderr)];
    }
    let document = outcome.json();
    let found: BTreeSet<_> = (document["requirements"].as_array().unwrap().iter())
        .filter(|edge| edge["criterion"] == "all-edges-s" && edge["status"] != "infeasible")
        .filter_map(|edge| {
            Some(format!(
                "{}->{}",
                marks.site(&edge["from"])?,
                marks.site(&edge["to"])?
            ))
        })
        .collect();
    let missed = marks
        .edges
        .difference(&found)
        .map(|edge| format!("missed {edge}"));
    let invented = found
        .difference(&marks.edges)
        .map(|edge| format!("false {edge}"));
    missed.chain(invented).collect()
}

impl Marks {
    /// Also removes them from the files, so that the analysis cannot profit from them.
    fn take(tree: &Tree) -> Self {
        let mark = Regex::new(r"//\s*(site|edges):([^/]*)").unwrap();
        let mut marks = Self::default();
        for file in tree.files() {
            if !file.ends_with(".java") && !file.ends_with(".rs") {
                continue;
            }
            let mut unmarked = String::new();
            for (line, number) in tree.read(&file).lines().zip(1..) {
                for (_, [kind, value]) in mark.captures_iter(line).map(|found| found.extract()) {
                    let value = value.replace(' ', "");
                    if kind == "site" {
                        marks.sites.insert((file.clone(), number), value);
                    } else {
                        let edges = value.split(',').filter(|edge| !edge.is_empty());
                        marks.edges.extend(edges.map(str::to_owned));
                    }
                }
                unmarked += &mark.replace_all(line, "");
                unmarked.push('\n');
            }
            tree.write(&file, unmarked);
        }
        marks
    }

    fn site(&self, location: &Value) -> Option<&String> {
        let file = location["file"].as_str().unwrap().to_owned();
        self.sites.get(&(file, location["line"].as_u64().unwrap()))
    }
}
