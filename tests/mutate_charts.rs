//! `mutate` on statecharts, as a user runs it.

mod common;

use common::{Outcome, Tree, fixture};
use serde_json::{Value, json};

const PROCESSOR_1_TAKES_NO_JOB: &str =
    "in free1 → busy1 on lambda[current(x > 0)], `x := x - 1` becomes `x := x - 0`";

/// One region tells the other when it first moves, and gives an output when it returns.
const RELAY: &str = "ESTADO top E SUBESTADOS p, q
ESTADO p OU SUBESTADOS p0, p1  ESTADO q OU SUBESTADOS q0, q1
ESTADO p0 ATOMO ESTADO p1 ATOMO ESTADO q0 ATOMO ESTADO q1 ATOMO;
EVENTO a ORIGEM p0 DESTINO p1 ACAO {go}
EVENTO b ORIGEM p1 DESTINO p0 ACAO {done}
EVENTO go ORIGEM q0 DESTINO q1;";

fn run(tree: &Tree, arguments: &str) -> Outcome {
    tree.run_line(&format!("mutate {arguments}"))
}

/// The status is 3 exactly if some mutant is unknown.
fn mutate(tree: &Tree, arguments: &str) -> Value {
    let outcome = run(tree, &format!("{arguments} --format json --verbose"));
    assert!(!outcome.stdout.is_empty(), "{}", outcome.stderr);
    let report = outcome.json();
    outcome.exits(if report["unknown"] == 0 { 0 } else { 3 });
    report
}

fn list<'a>(report: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    report[key].as_array().unwrap().iter()
}

fn statuses(report: &Value) -> Vec<String> {
    let told = list(report, "mutants").map(|it| format!("{} {}", it["status"], it["change"]));
    told.map(|it| it.replace('"', "")).collect()
}

#[test]
fn the_mutant_of_the_thesis_outlives_its_test_and_needs_an_empty_step_to_die() {
    let tree = Tree::copy_of(&fixture("models"));
    tree.write(
        "killer.json",
        r#"{"tests": [{"inputs": ["process", ["process"], "deliver1", []]}]}"#,
    );
    let mutant = |tests: &str| {
        let report = mutate(
            &tree,
            &format!("processors.les --operators TraConsAltCons {tests}"),
        );
        list(&report, "mutants")
            .find(|it| it["change"] == PROCESSOR_1_TAKES_NO_JOB)
            .unwrap()
            .clone()
    };
    let survivor = mutant("--tests processors.tests");
    assert_eq!(survivor["status"], "live");
    assert_eq!(
        survivor["killing_test"]["inputs"],
        json!(["process", "process+deliver2", "{}"])
    );
    assert_eq!(survivor["killing_test"]["is_shortest"], true);
    assert_eq!(
        mutant("--add-test process,process,deliver1")["status"],
        "live"
    );
    assert_eq!(
        mutant("--add-test process,process,deliver1,{}")["status"],
        "killed"
    );
    assert_eq!(mutant("--tests killer.json")["status"], "killed");
}

#[test]
fn the_watch_has_five_levels() {
    let tree = Tree::copy_of(&fixture("models"));
    let levels = |strategy: &str| {
        let flags = "--add-test insert --operators TraDefStaDel --sample 0 --max-states 1";
        let report = mutate(&tree, &format!("watch.les {flags} --strategy {strategy}"));
        let each = list(&report, "levels").map(|level| {
            let mut names =
                Vec::from_iter(list(level, "components").map(|it| it.as_str().unwrap()));
            names.sort_unstable();
            format!("{}: {}", level["level"], names.join(" "))
        });
        Vec::from_iter(each)
    };
    let first = "1: alarm1 alarm1_status alarm2 alarm2_status alarms_beep beep_test chime \
                 chime_status.enabled display light power run update update1 update2";
    assert_eq!(
        levels("basic"),
        [
            first,
            "2: chime_status out regular stopwatch",
            "3: displays",
            "4: main",
            "5: watch"
        ]
    );
    assert_eq!(
        levels("orthogonality"),
        [
            "1: ",
            "2: display_run",
            "3: regular_beep",
            "4: ",
            "5: alive"
        ]
    );
    assert_eq!(
        levels("history --direction top-down"),
        [
            "5: ",
            "4: ",
            "3: displays",
            "2: stopwatch",
            "1: alarm1 alarm2 chime update update1 update2"
        ]
    );
}

#[test]
fn each_level_is_scored_alone_and_deep_mutants_get_a_test() {
    let tree = Tree::copy_of(&fixture("models"));
    let flags = "watch.les --complete --operators HistDelSta --max-states 1 --strategy history";
    let report = mutate(&tree, &format!("{flags} --direction top-down --level 2,3"));
    let rows = list(&report, "groups")
        .map(|it| format!("{} {} {}", it["name"], it["generated"], it["killed"]));
    assert_eq!(
        Vec::from_iter(rows),
        [r#""level 3" 1 1"#, r#""level 2" 1 1"#]
    );
    run(&tree, &format!("{flags} --level 6"))
        .exits(2)
        .complains("from 1 to 5");
    run(&tree, &format!("{flags} --component stopwach"))
        .exits(2)
        .complains("did you mean `stopwatch`");
}

#[test]
fn what_kills_is_chosen() {
    let tree = Tree::new(&[("relay.les", RELAY)]);
    let fates = |flags: &str| {
        let report = mutate(
            &tree,
            &format!("relay.les --add-test a,b --operators TraActDel --component p{flags}"),
        );
        let mut fates = statuses(&report);
        fates.sort_by_key(|it| it.contains("done"));
        Vec::from_iter(fates.iter().map(|it| it.split(' ').next().unwrap())).join(" ")
    };
    assert_eq!(fates(""), "killed equivalent");
    assert_eq!(fates(" --kill component"), "equivalent equivalent");
    assert_eq!(fates(" --observe steps"), "killed killed");
}

#[test]
fn a_test_must_fit_the_chart() {
    let files = [
        ("relay.les", RELAY),
        ("own", "a\n\na, go"),
        ("typo", "{a, bb}"),
        ("set", "power+fault"),
    ];
    let tree = Tree::new(&files);
    tree.write(
        "payload.scxml",
        std::fs::read(fixture("models/payload.scxml")).unwrap(),
    );
    run(&tree, "relay.les --tests own")
        .exits(2)
        .complains("own:3: `go` is an event that the chart gives itself");
    run(&tree, "relay.les --tests typo")
        .exits(2)
        .complains("typo:1: `bb` is no input of the chart; did you mean `b`?");
    run(&tree, "payload.scxml --tests set")
        .exits(2)
        .complains("set:1: ");
}

#[test]
fn a_flat_file_gets_the_operators_of_machines() {
    let text = "estado m ou subestados s def estado s atomo; evento a origem s destino s acao {x};";
    let tree = Tree::new(&[("m.les", text)]);
    assert_eq!(
        mutate(&tree, "m.les --add-test a")["operators"][0]["name"],
        "FSM-TraIniStaAlt"
    );
    run(&tree, "m.les --add-test a --strategy basic")
        .exits(2)
        .complains("apply to statecharts");
}

#[test]
fn scxml_and_pcml_agree_and_a_completed_suite_kills_all_that_can_die() {
    let tree = Tree::copy_of(&fixture("models"));
    tree.write(
        "payload.pcml",
        tree.run(&["export", "payload.scxml", "--format", "pcml"])
            .exits(0)
            .stdout,
    );
    let [scxml, pcml] = ["scxml", "pcml"].map(|it| {
        mutate(
            &tree,
            &format!("payload.{it} --complete --save-tests {it}.txt"),
        )
    });
    assert_eq!(scxml["operators"], pcml["operators"]);
    assert!(list(&scxml, "groups").any(|it| it["name"] == "new conflict"));
    let again = mutate(&tree, "payload.scxml --tests pcml.txt");
    assert_eq!(again["total"], scxml["total"]);
    assert_eq!(again["total"]["live"], again["unknown"]);
}

#[test]
fn a_program_is_judged_by_the_cases_that_generate_writes() {
    let tree = Tree::copy_of(&fixture("examples/obc-java"));
    tree.write(
        "cases.json",
        tree.json(&["generate", ".", "--criterion", "all-edges-s"])
            .to_string(),
    );
    let report = mutate(
        &tree,
        ". --tests cases.json --operators TraArcDel,TraConsAltCons --sample 5",
    );
    assert!(
        report["notes"].to_string().contains("another chart"),
        "{}",
        report["notes"]
    );
    assert!(list(&report, "mutants").all(|it| it["change"].as_str().unwrap().contains(".java:")));
    let counts = ["killed", "live"].map(|status| {
        list(&report, "mutants")
            .filter(|it| it["status"] == status)
            .count()
    });
    assert!(counts[0] > 0 && counts[1] > 0, "{counts:?}");
    let deleted = mutate(
        &tree,
        ". --tests cases.json --operators TraArcDel --max-states 1",
    );
    let [unknown, all] =
        [&deleted["unknown"], &deleted["total"]["generated"]].map(|it| it.as_u64().unwrap());
    assert!(
        unknown * 10 < all,
        "no test for {unknown} of {all} transitions"
    );
}

#[test]
fn a_criterion_with_no_case_on_the_mutated_chart_is_not_ranked() {
    let tree = Tree::copy_of(&fixture("lsp/Relay.java"));
    let ranking = &mutate(&tree, ". --rank --operators TraArcDel")["ranking"];
    let [ranked, left_out] = ["suites", "left_out"].map(|it| ranking[it].to_string());
    assert!(ranked.contains("all-edges-s"), "{ranked}");
    assert!(left_out.contains("another chart"), "{left_out}");
}
