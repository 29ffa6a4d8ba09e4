//! Edges of plain handlers and of Embassy. Comments in the fixture name their ends.

use crate::board::cargo;
use crate::common::{Tree, fixture};
use crate::setup::statuses;
use serde_json::Value;

const HANDLERS: [(&str, &str); 2] = [
    ("covered", "four>rest one>first outer>count two>rest"),
    (
        "open",
        "count>count count>outer four>first one>rest refused>first refused>rest two>first",
    ),
];

const TASKS: [(&str, &str); 3] = [
    (
        "covered",
        "bus>bus from-task>of-task from-timer>of-timer kept>job-1 latest>done start-1>worker \
         start-2>worker start-sorter>sorter waited>job-2",
    ),
    (
        "open",
        "cancelled>job-1 cancelled>job-2 from-task>of-timer from-timer>of-task kept>job-2 log>log \
         overwritten>done start-never>worker waited>job-1",
    ),
    ("unmeasured", "after-clear>uncleared cleared>uncleared"),
];

#[test]
fn only_the_edges_that_happened_are_covered() {
    let tree = Tree::copy_of(&fixture("cover/firmware"));
    tree.run(&["instrument", "--criteria=all", "--out", "probed"])
        .exits(0)
        .prints("bytes of RAM");
    for (binary, expected) in [("handlers", &HANDLERS[..]), ("tasks", &TASKS)] {
        let run = cargo(&tree.path("probed"), &format!("run --bin {binary}"));
        tree.write("run.log", run.stdout + &run.stderr);
        let document = tree.json(&["report", "run.log"]);
        assert_eq!(document["edges"]["unpredicted"], 0);
        for (status, edges) in expected {
            let file = format!("src/bin/{binary}.rs");
            assert_eq!(
                named_edges(&tree, &document, &file, status),
                *edges,
                "{status}"
            );
        }
        let sink = statuses(&tree, &document, "statement", "src/lib.rs", "@print");
        assert_eq!(sink, ["open"]);
    }
    cargo(
        &tree.path("probed"),
        "clippy -p __threadchart -- -D warnings",
    );
}

#[test]
fn a_request_for_a_dump_must_be_well_formed_and_well_placed() {
    let tree = Tree::copy_of(&fixture("cover/firmware"));
    let source = tree.read("src/lib.rs");
    for (text, cause) in [
        (
            "fn f() {\n// threadchart: dump\n}",
            "write `// threadchart: dump(",
        ),
        (
            "\n// threadchart: dump(semihosting)\n",
            "a dump can be asked for only where",
        ),
        (
            "const fn f() {\n// threadchart: dump(semihosting)\n}",
            "a dump can be asked for only",
        ),
    ] {
        tree.write("src/lib.rs", format!("{source}{text}"));
        let place = format!("src/lib.rs:{}: {cause}", source.lines().count() + 2);
        tree.run(&["instrument", "--out", "probed"])
            .exits(2)
            .complains(&place);
    }
}

fn named_edges(tree: &Tree, document: &Value, file: &str, status: &str) -> String {
    let source = tree.read(file);
    let name = |place: &Value| {
        let line = source
            .lines()
            .nth(place["line"].as_u64().unwrap() as usize - 1);
        let (_, rest) = line.unwrap().split_once('@').unwrap();
        rest.split(' ').next().unwrap()
    };
    let all = document["requirements"].as_array().unwrap().iter();
    let edges = all.filter(|it| {
        it["criterion"] == "all-edges-s" && it["from"]["file"] == file && it["status"] == status
    });
    let mut names =
        Vec::from_iter(edges.map(|it| format!("{}>{}", name(&it["from"]), name(&it["to"]))));
    names.sort();
    names.join(" ")
}
