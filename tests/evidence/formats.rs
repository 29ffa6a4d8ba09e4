//! Text, CSV, LCOV and Cobertura, and cyclomatic complexity.

use crate::common::{Outcome, Tree};
use crate::{UNIT, measured, report, requirement, rewrite_run, with_blank_run};
use serde_json::json;
use std::process::Command;

fn printed(tree: &Tree, format: &str) -> String {
    report(tree, &["--format", format]).exits(0).stdout
}

/// With the statement `10` justified.
fn measured_and_justified() -> Tree {
    let tree = measured();
    let document = tree.json(&["report"]);
    let id = requirement(&document, "statement", "run `10`")["id"]
        .as_str()
        .unwrap();
    tree.run(&[
        "justify",
        id,
        "--class",
        "analysis",
        "--author",
        "QA",
        "--reason",
        "No mode 0",
    ])
    .exits(0);
    tree
}

#[test]
fn genhtml_reads_the_lcov_and_no_line_claims_too_much() {
    let tree = measured_and_justified();
    let tracefile = printed(&tree, "lcov");
    let expected = [
        "SF:valve.rs",
        "FN:3,opens",
        "FNDA:1,opens",
        "FNDA:0,spare",
        "DA:4,1",
        // One of its two statements ran; one is justified; one is unmeasured.
        "DA:11,0",
        "DA:13,0",
        "DA:19,0",
        "BRDA:11,0,0,0",
        "BRDA:11,0,1,1",
        "BRF:6",
        "BRH:4",
    ];
    for record in expected {
        assert!(
            tracefile.lines().any(|it| it == record),
            "no {record} in:\n{tracefile}"
        );
    }
    tree.write("lcov.info", tracefile);
    let mut genhtml = Command::new("genhtml");
    genhtml.args([
        "--branch-coverage",
        "--output-directory",
        "html",
        "lcov.info",
    ]);
    let version = Outcome::of(Command::new("genhtml").arg("--version")).stdout;
    if !version.contains("version 1.") {
        genhtml.args(["--ignore-errors", "inconsistent"]);
    }
    Outcome::of(genhtml.current_dir(tree.path("")))
        .exits(0)
        .prints("(10 of 13 lines)")
        .prints("(4 of 5 functions)")
        .prints("(4 of 6 branches)");
}

#[test]
fn cobertura_has_the_same_lines_and_branches() {
    let text = printed(&measured_and_justified(), "cobertura");
    let document = roxmltree::Document::parse(&text).unwrap();
    let root = document.root_element();
    let totals = [
        "lines-covered",
        "lines-valid",
        "branches-covered",
        "branches-valid",
        "branch-rate",
    ];
    assert_eq!(
        totals.map(|it| root.attribute(it).unwrap()),
        ["10", "13", "4", "6", "0.666666"]
    );
    let class = root
        .descendants()
        .find(|it| it.has_tag_name("class"))
        .unwrap();
    assert_eq!(class.attribute("filename"), Some("valve.rs"));
    let lines = class
        .children()
        .find(|it| it.has_tag_name("lines"))
        .unwrap();
    let line = |number| {
        let line = lines
            .children()
            .find(|it| it.attribute("number") == Some(number));
        ["hits", "condition-coverage"].map(|it| line.unwrap().attribute(it).unwrap_or(""))
    };
    assert_eq!(line("4"), ["1", "100% (2/2)"]);
    assert_eq!(line("11"), ["0", "50% (1/2)"]);
    assert_eq!([line("13"), line("19")], [["0", ""]; 2]);
}

#[test]
fn lines_need_statements() {
    let tree = with_blank_run("idle.rs", "fn main() {}", &["decision"]);
    report(&tree, &["--format", "lcov"])
        .exits(2)
        .complains("`statement` is not measured");
}

#[test]
fn csv_has_a_row_for_each_requirement() {
    let tree = measured_and_justified();
    let text = printed(&tree, "csv");
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let rows: Vec<std::collections::BTreeMap<String, String>> =
        reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(
        rows.len(),
        tree.json(&["report"])["requirements"]
            .as_array()
            .unwrap()
            .len()
    );
    let row = |text| {
        rows.iter()
            .find(|it| it["description"].contains(text))
            .unwrap()
    };
    let hot = ["status", "runs", "tests", "pair"].map(|it| &row("`hot` alone")[it]);
    assert_eq!(
        hot,
        [
            "covered",
            "unit; system",
            "cold; hot",
            "TFF gives false (seen); TT- gives true (seen)"
        ]
    );
    assert_eq!(row("run `10`")["reason"], "analysis: No mode 0 (QA)");
}

#[test]
fn a_report_never_takes_the_place_of_source() {
    for file in ["main.rs", "MAIN.RS"] {
        let tree = with_blank_run(file, "fn main() {}", &["statement"]);
        report(&tree, &["--out", file])
            .exits(2)
            .complains("would be lost");
        assert_eq!(tree.read(file), "fn main() {}");
    }
}

#[test]
fn users_text_stays_text() {
    let file = "=a<b&\"c\u{1b}[2J\nDA:9,1.rs";
    let tree = with_blank_run(file, "fn main() { println!(); }", &["statement"]);
    let id = tree.json(&["report"])["requirements"][0]["id"].clone();
    rewrite_run(&tree, UNIT, |run| {
        run["name"] = "=cmd\u{1b}[31m".into();
        run["command"] = json!(["\u{1b}]0;title\u{7}"]);
        run["results"]["tests"] = json!(["@SUM(A1)"]);
        run["results"]["covered"] = json!([{"tests": "0", "ids": [id]}]);
    });
    let text = report(&tree, &["--verbose"]).exits(0).stdout;
    assert!(
        !text.contains(|it: char| it.is_control() && it != '\n'),
        "{text:?}"
    );
    assert!(
        !printed(&tree, "lcov")
            .lines()
            .any(|it| it.starts_with("DA:9"))
    );

    let xml = printed(&tree, "cobertura");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let name = document
        .descendants()
        .find_map(|it| it.attribute("filename"));
    assert_eq!(name, Some("=a<b&\"c\u{fffd}[2J\u{fffd}DA:9,1.rs"));

    let table = printed(&tree, "csv");
    let row = csv::Reader::from_reader(table.as_bytes())
        .into_records()
        .next()
        .unwrap()
        .unwrap();
    assert!(
        row.iter().all(|cell| !cell.starts_with(['=', '@'])),
        "{row:?}"
    );
}

#[test]
fn long_lists_are_cut_unless_verbose() {
    let source = format!("fn main() {{\n{}}}", "    println!();\n".repeat(40));
    let tree = with_blank_run("long.rs", &source, &["statement"]);
    let document = tree.json(&["report"]);
    let mut ids: Vec<_> = document["requirements"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["id"])
        .collect();
    rewrite_run(&tree, UNIT, |run| {
        run["results"]["tests"] = (10..40).map(|it| format!("t{it}")).collect();
        run["results"]["covered"] = json!([{"tests": "0-29", "ids": [ids.remove(0)]}]);
        run["results"]["open"] = json!(ids);
    });
    let listed = |outcome: Outcome| outcome.stdout.matches("run `println!()").count();
    assert_eq!(
        listed(report(&tree, &[]).prints("and 33 more; --verbose lists them")),
        6
    );
    assert_eq!(listed(report(&tree, &["--verbose"])), 39);
    assert_eq!(tree.json(&["report"])["requirements"][0]["more_tests"], 6);
    assert_eq!(
        tree.json(&["report", "--verbose"])["requirements"][0]["tests"][29],
        "t39"
    );
}

#[track_caller]
fn assert_complexities(file: &str, source: &str, expected: &[u64]) {
    let document = with_blank_run(file, source, &["statement"]).json(&["report"]);
    let mut functions = document["functions"].as_array().unwrap().clone();
    functions.sort_by_key(|it| (it["line"].as_u64(), it["column"].as_u64()));
    let numbers = functions
        .iter()
        .map(|it| it["complexity"].as_u64().unwrap());
    assert_eq!(Vec::from_iter(numbers), expected, "{functions:#?}");
}

#[test]
fn complexity_counts_each_written_choice_once() {
    let java = "abstract class Shapes {
        abstract void none();
        void straight() { none(); none(); }
        int conditions(boolean a, boolean b) { return a && b || !a ? 1 : 0; }
        void loops(int[] all) { for (int one : all) { while (one-- > 0) none(); } }
        void arms(int x) { switch (x) { case 1: none(); break; case 2: none(); } }
        void catches() { try { none(); none(); } catch (Error e) { none(); } catch (Exception e) {} }
        void cleans(boolean a) { try { if (a) return; none(); } finally { if (a) none(); } }
        void closes(java.io.StringReader r) { try (r) { synchronized (this) { none(); } } }
        Runnable closure(boolean a) { return () -> { if (a) none(); }; }
        void endless() { while (true) none(); }
    }";
    assert_complexities("Shapes.java", java, &[1, 4, 3, 3, 3, 3, 1, 1, 2, 1]);
    let rust = "
        fn tried(a: Option<u8>) -> Option<u8> { Some(a? + 1) }
        fn arms(a: Option<u8>) -> u8 { match a { Some(0) => 1, Some(b) if b > 9 => 2, _ => 3 } }
        fn loops(a: &[u8]) { for b in a { let 1 = b else { return }; } }
        #[test] fn exempt() { if true {} }";
    assert_complexities("shapes.rs", rust, &[2, 5, 3]);
    report(&measured(), &[]).prints("Highest cyclomatic complexity\n    4  opens");
}
