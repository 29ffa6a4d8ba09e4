//! The figures of Fabbri's thesis (1996), as its definitions give them.

use crate::{TOUR, W, id_of, json, list, models, mutate};
use serde_json::Value;

const INITIAL: &str = "protocol3.pnml --tests protocol3.initial.txt";

/// Each as `name generated/equivalent/live`.
fn rows(document: &Value) -> Vec<String> {
    let row = |it: &Value| {
        let [generated, equivalent, killed, live] =
            ["generated", "equivalent", "killed", "live"].map(|key| it[key].as_u64().unwrap());
        assert_eq!(generated, equivalent + killed + live);
        format!(
            "{} {generated}/{equivalent}/{live}",
            it["name"].as_str().unwrap()
        )
    };
    list(document, "operators").iter().map(row).collect()
}

#[test]
fn the_transport_protocol_gives_its_table_and_writes_nothing() {
    let tree = models();
    let files = tree.files();
    let mut expected = [
        "FSM-TraIniStaAlt 3/0/0",
        "FSM-TraArcDel 9/1/0",
        "FSM-TraEveDel 17/3/0",
        "FSM-TraEveIns 43/8/35",
        "FSM-TraEveAlt 91/15/0",
        "FSM-TraDesStaAlt 63/0/0",
        "FSM-OutAlt 160/0/0",
        "FSM-OutDel 18/0/0",
        "FSM-StaDel 1/0/0",
    ];
    let document = json(&tree, W);
    assert_eq!(rows(&document), expected);
    assert_eq!(
        (&document["version"], &document["score"]),
        (&1.into(), &0.9074.into())
    );

    expected[5] = "FSM-TraDesStaAlt 63/0/5";
    let document = json(&tree, TOUR);
    assert_eq!(rows(&document), expected);
    assert_eq!(document["score"], 0.8942);
    let survivors = list(&document, "mutants")[35..]
        .iter()
        .map(|it| it["change"].as_str().unwrap());
    let mut survivors = Vec::from_iter(survivors);
    survivors.sort_unstable();
    let expected = [
        "s1 -CC-> s1 goes to s3 instead",
        "s3 -CC/T_Cconf-> s4 goes to s2 instead",
        "s4 -N_Rind/T_Dind-> s1 goes to s2 instead",
        "s4 -N_Rind/T_Dind-> s1 goes to s3 instead",
        "s4 -N_Rind/T_Dind-> s1 goes to s4 instead",
    ];
    assert_eq!(survivors, expected);
    assert_eq!(tree.files(), files);
}

#[test]
fn seen_refusals_leave_no_equivalent_mutant() {
    let document = json(&models(), &format!("{W} --free-inputs refused"));
    assert_eq!(document["total"]["equivalent"], 0);
}

#[test]
fn the_protocol_net_gives_its_table() {
    let tree = models();
    let table = [
        ("InpDel", 17, [4, 2]),
        ("InpIns", 60, [1, 0]),
        ("InpShift", 144, [33, 12]),
        ("InpAlt", 90, [1, 0]),
        ("OutDel", 16, [1, 0]),
        ("OutIns", 61, [20, 9]),
        ("OutShift", 136, [29, 10]),
        ("OutAlt", 80, [1, 0]),
        ("MarkAlt", 19, [0, 0]),
    ];
    let suites = [("", 0.8555), (" --tests protocol3.more.txt", 0.9470)];
    for (column, (more, score)) in suites.into_iter().enumerate() {
        let document = json(&tree, &format!("{INITIAL}{more}"));
        let expected = table.map(|(name, all, live)| format!("PN-{name} {all}/0/{}", live[column]));
        assert_eq!(rows(&document), expected);
        assert_eq!(document["score"], score);
    }
    let document = json(&tree, "protocol3.pnml --status live");
    let lengths = list(&document, "mutants")
        .iter()
        .map(|it| list(&it["killing_test"], "inputs").len());
    assert!(lengths.max() <= Some(6) && document["total"]["live"] == 623);
}

#[test]
fn tokens_that_nothing_takes_do_not_hide_an_equivalence() {
    let document = json(&models(), "mobile_ip.pnml --complete");
    assert_eq!(
        [&document["total"]["equivalent"], &document["unknown"]],
        [10, 0]
    );
}

#[test]
fn arcs_at_a_clone_are_deleted_in_the_second_order() {
    let tree = models();
    let clones = json(&tree, &format!("{W} --operators state --status equivalent"));
    let bases = [
        (
            "every transition that gives ERR goes to s1', a clone of s1",
            5,
            2,
        ),
        (
            "every transition from s4 to s1 that gives N_Dreq goes to s1', a clone of s1",
            4,
            1,
        ),
    ];
    for (change, generated, killed) in bases {
        let base = id_of(&clones, change);
        let total = &json(
            &tree,
            &format!("{W} --second-order {base} --operators TraArcDel"),
        )["total"];
        let counts = [&total["generated"], &total["killed"], &total["equivalent"]];
        assert_eq!(counts, [generated, killed, 1]);
    }
}

#[test]
fn constrained_and_sampled_mutation_are_measured() {
    let tree = models();
    let document = json(
        &tree,
        &format!("{W} --measures --operators TraArcDel,fsm-traevedel,STADEL,OutAlt"),
    );
    let measures = &document["measures"];
    assert_eq!(
        [&document["score"], &measures["c2"], &measures["c3"]],
        [1.0, 53.83, 90.74]
    );
    let [reduced, full] = ["reduced", "full"].map(|it| measures[it]["inputs"].as_f64().unwrap());
    assert!(reduced == 66.0 && full > reduced);
    assert!((measures["c1"].as_f64().unwrap() - 100.0 * (1.0 - reduced / full)).abs() < 0.01);

    let sizes = |flags: &str| {
        let document = json(&tree, &format!("{W} --sample {flags}"));
        Vec::from_iter(
            list(&document, "operators")
                .iter()
                .map(|it| it["generated"].clone()),
        )
    };
    assert_eq!(sizes("10"), [1, 1, 2, 4, 9, 6, 16, 2, 1]);
    assert_eq!(
        sizes("output=100,50,StaDel=0"),
        [2, 5, 9, 22, 46, 32, 160, 18, 0]
    );
    let drawn = |flags: &str| json(&tree, &format!("{W} -v --sample {flags}"))["mutants"].clone();
    assert_eq!(drawn("10 --seed 1 --jobs 1"), drawn("10 --seed 1 --jobs 3"));
    assert_ne!(drawn("10 --seed 1"), drawn("10 --seed 2"));
}

#[test]
fn a_completed_suite_scores_one_when_it_is_read_back() {
    let tree = models();
    for given in [TOUR, INITIAL] {
        let model = given.split(' ').next().unwrap();
        let document = json(
            &tree,
            &format!("{given} --operators all --complete --save-tests all.txt"),
        );
        assert!(document["score"] == 1.0 && document["score_before"].as_f64() < Some(0.91));
        tree.write("all.json", document.to_string());
        for file in ["all.txt", "all.json"] {
            let again = mutate(
                &tree,
                &format!("{model} --operators all --tests {file} --fail-under 100"),
            );
            assert_eq!(again.exits(0).prints("Score 1.0000").stderr, "");
        }
    }
    mutate(&tree, &format!("{W} --fail-under 90.75"))
        .exits(1)
        .complains("0.9074 is under 90.75%");
    mutate(&tree, &format!("{W} --fail-under 90.74")).exits(0);
}

#[test]
fn each_ranked_suite_scores_as_its_own_run_does() {
    let tree = models();
    let document = json(&tree, &format!("{W} --rank"));
    let suites = list(&document["ranking"], "suites");
    assert_eq!(suites.len(), 15);
    assert!(suites.is_sorted_by_key(|it| (it["live"].as_u64(), it["inputs"].as_u64())));
    for suite in suites.iter().filter(|it| it["name"] != "your tests") {
        let flags = suite["name"].as_str().unwrap().split(' ');
        let generated = tree.json(&Vec::from_iter(
            ["generate", "iso_transport.dot"].into_iter().chain(flags),
        ));
        tree.write("suite.json", generated.to_string());
        let score = &json(&tree, "iso_transport.dot --tests suite.json")["score"];
        assert_eq!(
            [score, &generated["total_inputs"]],
            [&suite["score"], &suite["inputs"]]
        );
    }
}
