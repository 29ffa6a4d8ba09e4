//! Scores a folder of cases; `fixtures/cases/README.md` explains their marks.

use super::{Outcome, Tree, fixture};
use regex::Regex;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// A file and a line.
pub type Line = (String, u64);

/// `// kind: value, value`
pub struct Mark {
    pub kind: String,
    pub values: Vec<String>,
    pub line: Line,
}

/// Fails with the faults of every case that has some. `faults` gets a copy without the marks, so
/// that the analysis cannot profit from them.
pub fn score(folder: &str, faults: impl Fn(&Tree, &[Mark]) -> Vec<String>) {
    let cases = std::fs::read_dir(fixture("cases").join(folder)).unwrap();
    let cases: BTreeSet<_> = cases.map(|entry| entry.unwrap().path()).collect();
    assert!(!cases.is_empty());
    let mut wrong = Vec::new();
    for case in &cases {
        let tree = Tree::copy_of(case);
        let faults = faults(&tree, &take_marks(&tree));
        if !faults.is_empty() {
            let name = case.file_name().unwrap().display();
            wrong.push(format!("{name}: {}", faults.join("; ")));
        }
    }
    assert!(
        wrong.is_empty(),
        "{} of {} cases are wrong:\n{}",
        wrong.len(),
        cases.len(),
        wrong.join("\n")
    );
}

/// How the edges between named lines whose status `counts` differ from those marked as `kind`.
pub fn edge_faults(
    outcome: &Outcome,
    marks: &[Mark],
    kind: &str,
    counts: impl Fn(&Value) -> bool,
) -> Vec<String> {
    let sites: BTreeMap<_, _> = values(marks, "site")
        .map(|(name, line)| (line, name))
        .collect();
    if sites.is_empty() {
        return vec!["no line is named".to_owned()];
    }
    if outcome.status != Some(0) {
        return vec![format!("exit {:?}: {}", outcome.status, outcome.stderr)];
    }
    let document = outcome.json();
    let site = |location: &Value| sites.get(&line_of(location));
    let found: BTreeSet<_> = (document["requirements"].as_array().unwrap().iter())
        .filter(|edge| edge["criterion"] == "all-edges-s" && counts(&edge["status"]))
        .filter_map(|edge| Some(format!("{}->{}", site(&edge["from"])?, site(&edge["to"])?)))
        .collect();
    let marked: BTreeSet<_> = values(marks, kind)
        .map(|(edge, _)| edge.to_owned())
        .collect();
    let missed = marked
        .difference(&found)
        .map(|edge| format!("missed {edge}"));
    let invented = found
        .difference(&marked)
        .map(|edge| format!("false {edge}"));
    missed.chain(invented).collect()
}

/// Each value of the marks of one kind, with its line.
pub fn values<'a>(marks: &'a [Mark], kind: &str) -> impl Iterator<Item = (&'a str, &'a Line)> {
    let own = marks.iter().filter(move |mark| mark.kind == kind);
    own.flat_map(|mark| mark.values.iter().map(|it| (it.as_str(), &mark.line)))
}

pub fn line_of(location: &Value) -> Line {
    let file = location["file"].as_str().unwrap().to_owned();
    (file, location["line"].as_u64().unwrap())
}

pub fn take_marks(tree: &Tree) -> Vec<Mark> {
    let mark = Regex::new(r"//\s*(expect|allow|site|edges|covered):([^/]*)").unwrap();
    let mut marks = Vec::new();
    for file in tree.files() {
        if !file.ends_with(".java") && !file.ends_with(".rs") {
            continue;
        }
        let mut unmarked = String::new();
        for (line, number) in tree.read(&file).lines().zip(1..) {
            for (_, [kind, list]) in mark.captures_iter(line).map(|found| found.extract()) {
                let values = list.split(',').map(|value| value.replace(' ', ""));
                marks.push(Mark {
                    kind: kind.to_owned(),
                    values: values.filter(|value| !value.is_empty()).collect(),
                    line: (file.clone(), number),
                });
            }
            unmarked += &mark.replace_all(line, "");
            unmarked.push('\n');
        }
        tree.write(&file, unmarked);
    }
    marks
}
