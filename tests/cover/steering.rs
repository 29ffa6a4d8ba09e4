//! `confirm`, `cover --steer` and `--replay`.

use crate::common::{Outcome, Tree, fixture};
use crate::setup::{Running, cover, send, threadchart};
use serde_json::Value;
use std::fs;

fn confirm(tree: &Tree, options: &[&str], script: &str) -> Outcome {
    let rest = ["--format", "json", "--", "sh", "-c", script];
    Outcome::of(&mut threadchart(
        tree,
        &[&["confirm"], options, &rest].concat(),
    ))
}

/// It compiles again only when the instrumented text has changed.
fn built(file: &str, build: &str, run: &str) -> String {
    format!("cmp -s {file} built || {{ {build} && cp {file} built; }}; {run}")
}

fn java(file: &str, class: &str) -> String {
    let build = format!("javac -J-XX:TieredStopAtLevel=1 -d out {file}");
    built(file, &build, &format!("exec java -cp out {class}"))
}

fn outcomes(document: &Value) -> Vec<(&str, &str)> {
    let findings = document["findings"].as_array().unwrap().iter();
    (findings.map(|it| {
        (
            it["rule"].as_str().unwrap(),
            it["outcome"].as_str().unwrap(),
        )
    }))
    .collect()
}

fn lines_of_threads(finding: &Value) -> Vec<u64> {
    let threads = finding["threads"].as_array().unwrap().iter();
    let mut lines: Vec<_> = threads.map(|it| it["line"].as_u64().unwrap()).collect();
    lines.sort_unstable();
    lines
}

#[test]
fn a_java_deadlock_is_confirmed_and_replayed_and_a_wrong_schedule_is_refused() {
    let file = "shipper.java";
    let source = fs::read_to_string(fixture(
        "cases/check/java_close_joins_worker_under_lock.java",
    ));
    let tree = Tree::new(&[(file, &source.unwrap())]);
    let script = format!("echo pid $$; {}", java(file, "LogShipper"));
    let first = confirm(&tree, &[], &script).exits(1);
    let document = first.json();
    assert_eq!(outcomes(&document), [("blocks-holding-lock", "confirmed")]);
    assert_eq!(lines_of_threads(&document["findings"][0]), [17, 37]);
    for pid in first
        .stderr
        .lines()
        .filter_map(|it| it.strip_prefix("pid "))
    {
        assert!(!send("0", pid), "process {pid} is still running");
    }

    let schedule = tree.read(document["findings"][0]["schedule"].as_str().unwrap());
    tree.write(
        "saved.toml",
        format!("\u{feff}{}\r\n", schedule.replace('\n', "\r\n")),
    );
    let again = confirm(&tree, &["--replay", "saved.toml"], &script).exits(1);
    assert_eq!(
        outcomes(&again.json()),
        [("blocks-holding-lock", "confirmed")]
    );

    for (old, new, complaint) in [
        ("threadchart-schedule", "other", ":1: not a schedule"),
        (
            "version = 1",
            "version = 2",
            ":2: this release reads version 1",
        ),
        ("java:17:", "java:16:", ":11: there is no operation at"),
        (
            "until_blocked",
            "until_stuck",
            ":12: unknown field `until_stuck`",
        ),
        (
            "limit_ms = 2000",
            "limit_ms = 9000000",
            ":13: `limit_ms` is at most",
        ),
        (
            "limit_ms",
            "objects = 'same'\nlimit_ms",
            ":11: a hold has at most one",
        ),
        ("[[hold]]", "[[hold", ":10: "),
    ] {
        tree.write("wrong.toml", schedule.replace(old, new));
        let refusal = confirm(&tree, &["--replay", "wrong.toml"], "false");
        refusal
            .exits(2)
            .complains(&format!("wrong.toml{complaint}"));
    }
    tree.write(file, tree.read(file) + "\n");
    let refusal = cover(&tree, &["--replay", "saved.toml"], "false").exits(2);
    refusal.complains(&format!(
        "saved.toml:8: it is for other source: {file} has changed"
    ));
}

#[test]
fn findings_that_the_run_does_not_bear_out_are_not_confirmed() {
    let tree = Tree::copy_of(&fixture("cover/steering/Alarms.java"));
    let document = confirm(&tree, &[], &java("Alarms.java", "Alarms"))
        .exits(0)
        .json();
    let expected = [
        ("data-race", "not-reproduced"),
        ("lock-order-cycle", "not-reproduced"),
        ("never-signalled", "not-reached"),
    ];
    assert_eq!(outcomes(&document), expected);
}

#[test]
fn steering_gains_the_other_order_and_reports_the_failure_with_its_schedule() {
    let tree = Tree::copy_of(&fixture("cover/steering/Rivals.java"));
    let script = java("Rivals.java", "Rivals");
    let options = ["--steer", "--budget", "10m", "--criteria", "all-edges-s"];
    let steered = cover(&tree, &options, &script).exits(1);
    let document = steered
        .complains("the command failed under steering")
        .json();
    let requirements = document["requirements"].as_array().unwrap().iter();
    let locks = requirements.filter(|it| it["kind"] == "lock");
    assert_eq!(
        locks.map(|it| &it["status"]).collect::<Vec<_>>(),
        ["covered"; 2]
    );
    let run = &document["runs"][0];
    assert_eq!(run["ending"]["exit"], 7);
    assert_eq!(run["steered"]["gained"].as_array().unwrap().len(), 1);
    assert!(
        tree.path(run["steered"]["schedule"].as_str().unwrap())
            .exists()
    );
    tree.run(&["report"]).exits(0).prints("steered");

    // The program itself checks that the held thread keeps its interrupt and its permit.
    tree.write(
        "in-vain.toml",
        fs::read(fixture("cover/steering/in-vain.toml")).unwrap(),
    );
    let options = ["--replay", "in-vain.toml", "--criteria", "all-edges-s"];
    let left = cover(&tree, &options, &format!("rm usual-order; {script}")).exits(1);
    assert_eq!(left.json()["runs"][0]["ending"]["exit"], 0);
    left.complains("left the schedule at hold 1, Rivals.java:13: no other thread blocked at");
}

/// In one project, since each compiles its own runtime.
#[test]
fn rust_is_driven_into_deadlocks_and_races_and_through_a_case() {
    let tree = Tree::new(&[]);
    let script = built("main.rs", "rustc --edition 2021 main.rs", "exec ./main");
    let load = |case: &str| tree.write("main.rs", fs::read(fixture(case)).unwrap());
    for (case, rule, lines) in [
        (
            "check/rust_order_inverted_arc_clones.rs",
            "lock-order-cycle",
            [11, 22],
        ),
        ("check/rust_both_receive_first.rs", "wait-cycle", [13, 19]),
        (
            "check/rust_static_mut_two_threads.rs",
            "data-race",
            [11, 11],
        ),
        (
            "steer/rust_read_again_behind_writer.rs",
            "double-lock",
            [6, 17],
        ),
    ] {
        load(&format!("cases/{case}"));
        let document = confirm(&tree, &[], &script).exits(1).json();
        assert_eq!(outcomes(&document), [(rule, "confirmed")]);
        let seen = lines_of_threads(&document["findings"][0]);
        assert_eq!(seen[..2], lines, "{case}");
    }

    load("cases/steer/rust_reply_awaited_after_unlock.rs");
    let cases = tree.json(&["generate", "--criterion", "all-edges-s"]);
    tree.write("cases.json", cases.to_string());
    let replay = ["--replay", "cases.json", "--case", "1"];
    let followed = cover(&tree, &replay, &script).exits(0);
    followed.complains("followed cases.json to its end");
    let left = cover(&tree, &replay, "true").exits(1);
    left.complains("the program left the case at step 1, main.rs:10:");

    let script = "if [ -e ran ]; then echo again $$; exec sleep 600; fi; touch ran";
    let arguments = ["cover", "--steer", "--", "sh", "-c", script];
    let mut running = Running::start(&mut threadchart(&tree, &arguments), "");
    let pid = running.says("again");
    running.stop("INT").exits(0).prints("steered");
    assert!(!send("0", &pid));
}
