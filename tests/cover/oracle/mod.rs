//! What `cover` says of random programs, against what those programs print of themselves.

mod formula;
mod program;

use crate::common::{Tree, fixture};
use crate::setup::cover;
use formula::Evaluation;
use program::{Language, Program};
use serde_json::Value;
use std::collections::{BTreeMap, HashSet};

const CRITERIA: &str = "statement,decision,mcdc,all-edges,all-c-uses,all-p-uses";

/// What a run printed. Definitions are known by their lines, which are the values that they give.
#[derive(Default)]
struct Truth {
    lines: HashSet<usize>,
    /// Definition and use.
    computations: HashSet<(usize, usize)>,
    /// Line, leaf, value, and the definition that it read.
    tests: HashSet<(usize, usize, bool, usize)>,
    subjects: HashSet<(usize, usize)>,
    evaluations: BTreeMap<usize, HashSet<Evaluation>>,
    verdicts: HashSet<(usize, bool)>,
}

impl Truth {
    fn of(program: &Program, output: &str) -> Self {
        let (mut truth, mut open) = (Self::default(), Vec::new());
        for event in output.lines().filter_map(|it| it.strip_prefix("trace ")) {
            let numbers: Vec<usize> = event[2..]
                .split(' ')
                .map(|it| it.parse().unwrap())
                .collect();
            truth.lines.insert(numbers[0]);
            match (&event[..1], &numbers[..]) {
                ("u", &[line, value]) => drop(truth.computations.insert((value, line))),
                ("k", &[line, value]) => drop(truth.subjects.insert((line, value))),
                ("c", &[line, leaf, holds, value]) => {
                    truth.tests.insert((line, leaf, holds == 1, value));
                    open.push((leaf, holds == 1));
                    let row = open.iter().map(|&(leaf, it)| u32::from(it) << leaf).sum();
                    let (verdict, whole) = program.decisions[&line].0.evaluate(row);
                    if whole == open {
                        truth.verdicts.insert((line, verdict));
                        let seen = truth.evaluations.entry(line).or_default();
                        seen.insert(std::mem::take(&mut open));
                    }
                }
                _ => {}
            }
        }
        truth
    }

    /// `None` for a requirement that the program does not speak of.
    fn meets(&self, program: &Program, requirement: &Value) -> Option<bool> {
        let place = |end: &str| {
            let number = |name: &str| Some(requirement[end][name].as_u64()? as usize);
            let line = number("line")?;
            Some((line, &program.lines[line - 1][number("column")? - 1..]))
        };
        let ((line, text), kind) = (place("from")?, requirement["kind"].as_str()?);
        let leaf = |text: &str| {
            text.strip_prefix("c(")?
                .split(", ")
                .nth(1)?
                .parse::<usize>()
                .ok()
        };
        let has_test = |line, leaf, definition: Option<usize>| {
            let mut tests = self.tests.iter();
            tests.any(|it| {
                (it.0, it.1, it.2) == (line, leaf, kind == "true")
                    && definition.is_none_or(|own| own == it.3)
            })
        };
        Some(match (requirement["criterion"].as_str()?, kind) {
            ("statement", _) if text.contains(&format!("({line}")) => self.lines.contains(&line),
            ("decision", "arm") => {
                let (subject, values) = &program.arms[&place("to").map_or(line, |it| it.0)];
                values
                    .iter()
                    .any(|&it| self.subjects.contains(&(*subject, it)))
            }
            ("decision", _) => {
                program.decisions.get(&line)?;
                self.verdicts.contains(&(line, kind == "true"))
            }
            ("mcdc", _) => {
                let (formula, leaves) = program.decisions.get(&line)?;
                let own = leaf(text.trim_start_matches('!')).unwrap_or(0);
                let seen = self.evaluations.get(&line);
                seen.is_some_and(|seen| formula.is_shown(*leaves, own, seen))
            }
            ("all-edges", "true" | "false") => has_test(line, leaf(text)?, None),
            ("all-c-uses", _) => {
                let usage = place("to").filter(|it| it.1.starts_with("u("))?;
                self.computations.contains(&(line, usage.0))
            }
            ("all-p-uses", _) => {
                let (usage, text) = place("to")?;
                has_test(usage, leaf(text)?, Some(line))
            }
            _ => return None,
        })
    }
}

fn agrees(language: Language, name: &str, command: &str) {
    let seed = std::env::var("SEED").map_or(5, |it| it.parse().unwrap());
    let program = Program::new(language, seed, 25);
    let tree = Tree::copy_of(&fixture(&format!(
        "cover/oracle/{}",
        name.rsplit('.').next().unwrap()
    )));
    tree.write(name, program.lines.join("\n"));
    let outcome = cover(&tree, &["--criteria", CRITERIA], command).exits(0);
    let truth = Truth::of(&program, &outcome.stderr);
    let (mut checked, mut wrong) = (BTreeMap::new(), Vec::new());
    let report = outcome.json();
    let requirements = report["requirements"].as_array().unwrap().iter();
    for requirement in requirements.filter(|it| it["from"]["file"] == name) {
        if let Some(is_met) = truth.meets(&program, requirement) {
            *checked
                .entry((requirement["criterion"].to_string(), is_met))
                .or_insert(0) += 1;
            if requirement["status"] != if is_met { "covered" } else { "open" } {
                let [from, to] = ["from", "to"].map(|it| &requirement[it]["line"]);
                let [status, what] = ["status", "description"].map(|it| &requirement[it]);
                wrong.push(format!("{from} to {to} is {status}, not {is_met}: {what}"));
            }
        }
    }
    let numbered = (1..)
        .zip(&program.lines)
        .map(|(number, line)| format!("{number} {line}\n"));
    assert!(
        wrong.is_empty(),
        "{}{}",
        numbered.collect::<String>(),
        wrong.join("\n")
    );
    assert!(
        checked.len() == 12 && checked.values().all(|&it| it >= 30),
        "{checked:?}"
    );
}

#[test]
fn java_coverage_is_what_random_programs_did() {
    agrees(
        Language::Java,
        "Main.java",
        "javac -d out *.java && java -cp out Main",
    );
}

#[test]
fn rust_coverage_is_what_random_programs_did() {
    agrees(Language::Rust, "main.rs", "cargo run -q");
}
