//! Cases, proofs and deadlocks of random programs, against an interpreter that knows no chart.

use crate::common::Tree;
use crate::interpreter::{Edge, all_runs, runs_of};
use crate::program::{Language, Program, WORKERS};
use crate::{line, list, replay, text};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

const SEEDS: u64 = 16;
const OPERATIONS: [&str; 11] = [
    "locks ",
    "sends on ",
    "receives from ",
    "counts down ",
    "passes ",
    "gives a permit ",
    "wakes ",
    "finds no waiter ",
    "starts ",
    "joins ",
    "read-locks ",
];

#[derive(Debug, Default)]
struct Totals {
    happening: usize,
    covered: usize,
    impossible: usize,
    proved: usize,
    deadlocking: usize,
}

#[test]
fn java_programs_get_true_cases_and_proofs() {
    check_all(Language::Java);
}

#[test]
fn rust_programs_get_true_cases_and_proofs() {
    check_all(Language::Rust);
}

/// `THREADCHART_SEEDS` asks for more.
fn check_all(language: Language) {
    let seeds = std::env::var("THREADCHART_SEEDS").map_or(SEEDS, |it| it.parse().unwrap());
    let mut totals = Totals::default();
    (0..seeds).for_each(|seed| check(&Program::random(language, seed), &mut totals));
    println!("{totals:?}");
    assert!(totals.covered * 100 >= totals.happening * 95, "{totals:?}");
    assert!(
        totals.proved * 2 >= totals.impossible && totals.proved > 0,
        "{totals:?}"
    );
    assert!(
        (1..seeds as usize).contains(&totals.deadlocking),
        "{totals:?}"
    );
}

fn check(program: &Program, totals: &mut Totals) {
    let (source, tree) = (
        &program.source,
        Tree::new(&[(program.file, &program.source)]),
    );
    let (happening, deadlocks) = all_runs(program);
    let explored = tree.run(&["explore", "."]);
    assert_eq!(
        explored.status,
        Some(i32::from(deadlocks)),
        "{source}\n{explored:?}"
    );
    totals.deadlocking += usize::from(deadlocks);

    let listed = tree.json(&["requirements", "--criteria", "all-edges-s", "--prove"]);
    let listed: BTreeMap<_, _> = list(&listed["requirements"])
        .iter()
        .map(|it| (text(&it["id"]), it))
        .collect();
    let suite = replay::generated(&tree, "all-edges-s");
    let mut covered = BTreeSet::new();
    for case in list(&suite["tests"]) {
        let claimed: Vec<_> = list(&case["covers"])
            .iter()
            .map(|id| listed[text(id)])
            .collect();
        assert!(
            claimed.iter().all(|it| it["status"] == "open"),
            "{source}\n{claimed:?}"
        );
        // The interpreter raises no exceptions.
        if !list(&case["relies_on"]).contains(&"exception".into()) {
            let claimed: BTreeSet<_> = claimed.into_iter().map(edge).collect();
            let runs = runs_of(program, &operations(case));
            assert!(
                runs.iter().any(|it| it.is_superset(&claimed)),
                "{source}\n{case:#}\n{claimed:?}\n{runs:?}"
            );
            covered.extend(claimed);
        }
    }
    for requirement in listed.values() {
        let is_infeasible = requirement["status"] == "infeasible";
        if happening.contains(&edge(requirement)) {
            assert!(!is_infeasible, "{source}\n{requirement}");
        } else if !is_infeasible || text(&requirement["reason"]).starts_with("proved") {
            totals.impossible += 1;
            totals.proved += usize::from(is_infeasible);
        }
    }
    totals.happening += happening.len();
    totals.covered += covered.len();
}

fn edge(requirement: &Value) -> Edge {
    let mut kinds = ["channel", "lock", "signal", "spawn", "join"].into_iter();
    let kind = kinds.find(|&it| requirement["kind"] == it).unwrap();
    (kind, line(&requirement["from"]), line(&requirement["to"]))
}

fn operations(case: &Value) -> Vec<(usize, u64)> {
    let steps = list(&case["steps"]).iter();
    let steps = steps.filter(|step| {
        OPERATIONS
            .iter()
            .any(|it| text(&step["action"]).starts_with(it))
    });
    let thread = |step: &Value| {
        text(&step["thread"])
            .strip_prefix('t')
            .map_or(WORKERS, |it| it.parse().unwrap())
    };
    steps.map(|it| (thread(it), line(it))).collect()
}
