//! What each command writes, and where.

use crate::common::{Outcome, Tree, fixture};
use crate::{JAVA, RUST, column};
use std::process::Stdio;

const REPORT: [&str; 5] = [
    "index.html",
    "pcfg.json",
    "requirements.json",
    "statechart.pcml",
    "statechart.scxml",
];

#[test]
fn out_holds_what_the_other_commands_print() {
    let tree = Tree::new(&[("Main.java", JAVA)]);
    tree.write("new/out/pcfg.json", "from an earlier run");
    let summary = tree.run(&["analyze", "--out", "new/out"]).exits(0).stdout;
    assert_eq!(summary, tree.run(&["analyze"]).stdout);
    assert_eq!(
        tree.files()[1..],
        REPORT.map(|name| format!("new/out/{name}"))
    );
    for (name, command, format) in [
        ("pcfg.json", "export", "json"),
        ("requirements.json", "requirements", "json"),
        ("statechart.pcml", "export", "pcml"),
        ("statechart.scxml", "export", "scxml"),
    ] {
        let printed = tree.run(&[command, "--format", format]).exits(0).stdout;
        assert_eq!(tree.read(format!("new/out/{name}")), printed, "{name}");
    }
}

#[test]
fn an_output_that_cannot_be_written_is_an_error() {
    let tree = Tree::new(&[("Main.java", JAVA)]);
    tree.run(&["analyze", "--out", "Main.java"])
        .exits(2)
        .complains("cannot write Main.java");
    assert_eq!(tree.files(), ["Main.java"]);
    assert_eq!(tree.read("Main.java"), JAVA);
}

#[test]
fn every_json_document_has_a_version() {
    let tree = Tree::new(&[("main.rs", RUST)]);
    for command in [
        &["analyze"][..],
        &["requirements"],
        &["export"],
        &["export", "--view", "statechart"],
    ] {
        assert_eq!(tree.json(command)["version"], 1, "{command:?}");
    }
}

#[test]
fn export_writes_each_view_in_the_formats_that_it_has() {
    let tree = Tree::new(&[("main.rs", RUST)]);
    for (format, view, mark) in [
        ("dot", "pcfg", "digraph"),
        ("dot", "statechart", "digraph"),
        ("mermaid", "pcfg", "flowchart"),
        ("mermaid", "statechart", "stateDiagram"),
        ("pcml", "statechart", "<PcML"),
        ("scxml", "statechart", "<scxml"),
    ] {
        let arguments = [
            "export", "--format", format, "--view", view, "--out", "chart",
        ];
        assert_eq!(tree.run(&arguments).exits(0).stdout, "");
        assert!(tree.read("chart").contains(mark), "{format} {view}");
    }
    tree.run(&["export", "--format", "scxml", "--view", "pcfg"])
        .exits(2)
        .complains("--view statechart");
}

#[test]
fn requirements_are_the_same_in_every_format() {
    let tree = Tree::new(&[("main.rs", RUST)]);
    let document = tree.json(&["requirements"]);
    let ids = column(&document["requirements"], "id");
    assert!(!ids.is_empty());
    for format in ["text", "csv"] {
        let printed = tree
            .run(&["requirements", "--format", format])
            .exits(0)
            .stdout;
        assert!(ids.iter().all(|id| printed.contains(id)), "{printed}");
    }
}

#[test]
fn analyze_counts_what_requirements_lists() {
    let tree = Tree::copy_of(&fixture("examples"));
    let criteria = [
        "--criteria",
        "all-edges-s,all-comm-uses,all-nodes,all-c-uses",
    ];
    let listed = tree.json(&[&["requirements"][..], &criteria].concat());
    let summary = tree.json(&[&["analyze"][..], &criteria].concat());
    assert_eq!(
        column(&summary["criteria"], "criterion"),
        ["all-nodes", "all-edges-s", "all-c-uses", "all-comm-uses"]
    );
    for count in summary["criteria"].as_array().unwrap() {
        let requirements = listed["requirements"].as_array().unwrap().iter();
        let open = requirements
            .filter(|it| it["criterion"] == count["criterion"] && it["status"] == "open");
        assert_eq!(count["open"], open.count(), "{count}");
    }
}

#[test]
fn entry_selects_one_program() {
    let tree = Tree::new(&[
        ("Main.java", JAVA),
        ("Spare.java", &JAVA.replace("Main", "Spare")),
    ]);
    assert_eq!(
        column(&tree.json(&["analyze"])["programs"], "name"),
        ["Main.main", "Spare.main"]
    );
    assert_eq!(
        column(
            &tree.json(&["analyze", "--entry", "Spare.main"])["programs"],
            "name"
        ),
        ["Spare.main"]
    );
    tree.run(&["analyze", "--entry", "Other.main"])
        .exits(2)
        .complains("Spare.main");
}

#[test]
fn output_is_the_same_whatever_the_number_of_jobs() {
    let tree = Tree::copy_of(&fixture(""));
    let run = |jobs| {
        let paths = ["analyze", "examples", "cases/edges", "--cases", "8"];
        let options = ["--format", "json", "--out", jobs, "--jobs", jobs];
        let summary = tree.run(&[&paths[..], &options].concat()).exits(0);
        (
            summary.stdout,
            REPORT.map(|name| tree.read(format!("{jobs}/{name}"))),
        )
    };
    assert!(run("1") == run("7"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let tree = Tree::new(&[("main.rs", RUST)]);
    for arguments in [
        &["analyze"][..],
        &["requirements", "--format", "csv"],
        &["export", "--format", "scxml"],
        &["completions", "bash"],
        &["man"],
        &["schema", "check"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::of(tree.command(arguments).stdout(Stdio::from(writer)));
        assert_eq!(outcome.exits(0).stderr, "");
    }
}

#[test]
fn completions_know_the_commands_and_the_criteria() {
    Tree::new(&[])
        .run(&["completions", "bash"])
        .exits(0)
        .prints("requirements")
        .prints("all-edges-s");
}

#[cfg(unix)]
#[test]
fn a_folder_that_a_full_disk_left_unclaimed_can_be_instrumented_into() {
    let tree = Tree::new(&[
        ("project/main.rs", RUST),
        ("copy/.threadchart/threadchart-project", ""),
    ]);
    tree.run(&["instrument", "project", "--out", "copy"])
        .exits(0);
}
