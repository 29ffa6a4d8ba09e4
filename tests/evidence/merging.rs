//! What several runs add up to.

use crate::common::Tree;
use crate::{SYSTEM, UNIT, measured, report, requirement, rewrite_run, setup, with_blank_run};
use serde_json::{Value, json};

#[test]
fn each_requirement_knows_its_runs_and_tests() {
    let tree = measured();
    let document = tree.json(&["report", UNIT, SYSTEM, UNIT]);
    let runs = document["runs"].as_array().unwrap();
    let endings = runs
        .iter()
        .map(|it| json!([it["name"], it["ending"], it["completeness"]]));
    assert_eq!(
        Value::from_iter(endings),
        json!([["unit", {"exit": 0}, "complete"], ["system", {"exit": 7}, "partial"]])
    );
    let credit = |criterion, text| {
        let found = requirement(&document, criterion, text);
        json!([found["status"], found["runs"], found["tests"]])
    };
    assert_eq!(
        credit("statement", "run `if armed"),
        json!(["covered", ["unit", "system"], ["cold", "hot"]])
    );
    assert_eq!(
        credit("statement", "run `return true"),
        json!(["covered", ["unit"], ["hot"]])
    );
    assert_eq!(credit("statement", "run `10`"), json!(["open", [], []]));
    report(&tree, &[]).exits(0).prints("exit 7, PARTIAL");
    report(&tree, &["--format", "lcov"]).complains("the run system is partial");
}

#[test]
fn a_condition_is_shown_by_evaluations_of_different_runs() {
    let tree = measured();
    let condition = |runs: &[&str], name| {
        requirement(&tree.json(&[&["report"], runs].concat()), "mcdc", name).clone()
    };
    for run in [UNIT, SYSTEM] {
        assert_eq!(condition(&[run], "`hot` alone")["status"], "open");
    }
    let hot = condition(&[], "`hot` alone");
    assert_eq!(hot["status"], "covered");
    assert_eq!(
        hot["pair"],
        json!([
            {"conditions": "TFF", "decision": false, "seen": true, "runs": ["system"], "tests": ["cold"]},
            {"conditions": "TT-", "decision": true, "seen": true, "runs": ["unit"], "tests": ["hot"]},
        ])
    );
    assert_eq!(condition(&[], "`forced` alone")["status"], "open");
    report(&tree, &[]).prints("TFF gives false (seen) in cold\n      TFT gives true (missing)");
}

#[test]
fn the_run_that_knows_most_decides() {
    let tree = measured();
    let id = requirement(&tree.json(&["report"]), "statement", "run `10`")["id"].clone();
    let say = |file, list: &str| {
        rewrite_run(&tree, file, |run| {
            let results = &mut run["results"];
            results["open"] = json!([]);
            results["not_built"] = json!([]);
            results["unmeasured"] = json!({});
            match list {
                "unmeasured" => results[list] = json!({"too cold": [id]}),
                "nothing" => {}
                _ => results[list] = json!([id]),
            }
        });
    };
    for (one, other, status) in [
        ("unmeasured", "open", "open"),
        ("open", "not_built", "open"),
        ("not_built", "unmeasured", "unmeasured"),
        ("not_built", "nothing", "not-built"),
        ("nothing", "nothing", "unmeasured"),
    ] {
        say(UNIT, one);
        say(SYSTEM, other);
        let document = tree.json(&["report"]);
        let found = requirement(&document, "statement", "run `10`");
        assert_eq!(found["status"], status, "{one} and {other}");
        assert_eq!(found["reason"].is_null(), status == "open");
    }
}

#[test]
fn runs_with_other_cfg_options_are_matched_by_place() {
    let source = "fn beep() {}
fn main() {
    #[cfg(loud)]
    beep(); // first
    beep(); // second
    #[cfg(quiet)]
    println!(); // never
}
";
    let tree = Tree::new(&[("main.rs", source)]);
    let options = ["--cfg", "!quiet", "--cfg"];
    setup::cover(
        &tree,
        &[&options[..], &["!loud"]].concat(),
        "rustc main.rs && ./main",
    )
    .exits(0);
    setup::cover(
        &tree,
        &[&options[..], &["loud"]].concat(),
        "rustc --cfg loud main.rs",
    )
    .exits(0);
    let document = tree.json(&["report"]);
    let statuses = |text| setup::statuses(&tree, &document, "statement", "main.rs", text);
    assert_eq!(statuses("// first"), ["open"]);
    assert_eq!(statuses("// second"), ["covered"]);
    assert!(statuses("// never").iter().all(|&it| it == "not-built"));
}

#[test]
fn ids_that_the_analysis_lacks_are_said() {
    let tree = measured();
    let stray = "r00000000000000aa";
    rewrite_run(&tree, UNIT, |run| {
        run["results"]["covered"][0]["ids"][0] = stray.into()
    });
    let outcome = report(&tree, &["--format", "json"]).exits(0);
    let warning = format!(
        "{UNIT} has results for 1 requirement that this analysis does not list, such as {stray}"
    );
    assert_eq!(
        outcome.complains(&warning).json()["runs"][0]["unknown_ids"],
        json!([stray])
    );
}

#[test]
fn what_happens_against_the_analysis_is_covered_and_is_our_fault() {
    let source = "class Turns {
    static final Object lock = new Object();
    static int turns;
    public static void main(String[] arguments) {
        synchronized (lock) { turns++; }
        new Thread(() -> { synchronized (lock) { turns++; } }).start();
    }
}";
    let tree = with_blank_run("Turns.java", source, &["all-edges-s"]);
    let find = |document: &Value| {
        let mut all = document["requirements"].as_array().unwrap().iter();
        let found = all.find(|it| it["kind"] == "lock" && it["to"]["line"] == 5);
        found.unwrap().clone()
    };
    let edge = find(&tree.json(&["report"]));
    assert_eq!(edge["status"], "infeasible");
    rewrite_run(&tree, UNIT, |run| {
        let handover = |kind, prediction| json!({"kind": kind, "from": edge["from"], "to": edge["to"], "prediction": prediction, "tests": ""});
        run["results"]["covered"] = json!([{"tests": "", "ids": [edge["id"]]}]);
        run["results"]["handovers"] = json!([
            handover("lock", "called-infeasible"),
            handover("signal", "missing"),
            handover("spawn", "predicted"),
        ]);
    });
    let document = tree.json(&["report"]);
    assert_eq!(find(&document)["status"], "covered");
    assert_eq!(find(&document)["called_infeasible"], edge["reason"]);
    assert_eq!(
        document["edges"],
        json!({"exercised": 3, "predicted": 1, "called_infeasible": 1, "unpredicted": 1})
    );
    report(&tree, &[])
        .prints("3 exercised, 1 predicted, 1 called infeasible, 1 not predicted")
        .prints("threadchart's fault")
        .prints("signal  Turns.java:6 -> Turns.java:5  not predicted");
    report(&tree, &["--format", "csv"]).complains("had not predicted");
}
