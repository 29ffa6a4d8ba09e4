//! Justifications in the file and in comments, through edits.

use crate::common::{Outcome, Tree};
use crate::{SYSTEM, UNIT, edit_and_measure, measured, replace, report, requirement, rewrite_run};
use serde_json::{Value, json};

const FILE: &str = "threadchart-justifications.toml";

fn justify(tree: &Tree, criterion: &str, text: &str, more: &[&str]) -> Outcome {
    let document = tree.json(&["report"]);
    let id = requirement(&document, criterion, text)["id"]
        .as_str()
        .unwrap();
    let grounds = [
        "--class",
        "dead-code",
        "--author",
        "test team",
        "--reason",
        "No \"mode\" is 0.",
    ];
    tree.run(&[&["justify", id], &grounds[..], more].concat())
}

/// The status of a requirement, and the standing of the first justification.
fn state(tree: &Tree, criterion: &str, text: &str) -> Value {
    let document = tree.json(&["report"]);
    json!([
        requirement(&document, criterion, text)["status"],
        document["justifications"][0]["standing"]
    ])
}

/// Puts a comment above some code, and then the stamp that `report` asks for into it.
fn comment(tree: &Tree, code: &str, what: &str) {
    let comment = format!("// threadchart: justify({what}; analysis; QA) Reviewed.\n{code}");
    edit_and_measure(tree, code, &comment);
    let outcome = report(tree, &[])
        .exits(0)
        .complains("excuses nothing until it has the stamp");
    assert!(!outcome.stdout.contains("Justified"));
    let stamp = outcome.stderr.split_whitespace().last().unwrap();
    edit_and_measure(tree, "QA)", &format!("QA; {stamp})"));
}

#[test]
fn what_is_justified_passes_a_gate_and_is_not_covered() {
    let tree = measured();
    report(&tree, &["--fail-under", "statement=100"]).exits(1);
    for text in ["run `10`", "run `7`", "run `return 0"] {
        justify(&tree, "statement", text, &[]).exits(0);
    }
    let document = tree.json(&["report", "--fail-under", "statement=100"]);
    let excused = requirement(&document, "statement", "run `7`");
    assert_eq!(excused["status"], "justified");
    assert_eq!(
        excused["reason"],
        "dead-code: No \"mode\" is 0. (test team)"
    );
    let mut summary = document["summary"].as_array().unwrap().iter();
    let line = summary.find(|it| it["criterion"] == "statement").unwrap();
    assert_eq!(
        json!([line["justified"], line["gated"], line["coverage"]]),
        json!([3, 100.0, 80.0])
    );
    justify(&tree, "statement", "run `30`", &[])
        .exits(2)
        .complains("is covered");
}

#[test]
fn an_entry_follows_its_requirement_until_its_function_changes() {
    let tree = measured();
    justify(&tree, "statement", "run `10`", &[]).exits(0);
    let state = || state(&tree, "statement", "run `10`");
    edit_and_measure(&tree, "fn opens", "\n\nfn unrelated() {}\nfn opens");
    edit_and_measure(&tree, "0 => 10,", "// Why.\n        0 =>\n 10,");
    assert_eq!(state(), json!(["justified", "in-force"]));

    edit_and_measure(&tree, "mode > 9", "mode > 8");
    assert_eq!(state(), json!(["open", "changed"]));
    report(&tree, &[])
        .exits(0)
        .complains(&format!("{FILE}:4: the code has changed"));

    replace(
        &tree,
        FILE,
        "[[justification]]",
        "# Board of 3 May\n[[justification]]",
    );
    justify(&tree, "statement", "run `10`", &[]).exits(0);
    assert_eq!(state(), json!(["justified", "in-force"]));
    assert_eq!(tree.read(FILE).matches("[[justification]]").count(), 1);
    assert!(tree.read(FILE).contains("# Board of 3 May"));

    edit_and_measure(&tree, " 10,", " 11,");
    report(&tree, &[])
        .exits(0)
        .complains("what this justification names is gone");
}

#[test]
fn an_entry_is_flagged_once_a_run_covers_it_and_idle_where_its_criterion_is_not_measured() {
    let tree = measured();
    justify(&tree, "mcdc", "`hot` alone", &["--run", UNIT]).exits(0);
    assert_eq!(
        state(&tree, "mcdc", "`hot` alone"),
        json!(["covered", "covered"])
    );
    report(&tree, &[]).complains("a run covered what this justification names");

    rewrite_run(&tree, SYSTEM, |run| run["criteria"] = json!(["statement"]));
    assert_eq!(
        tree.json(&["report", SYSTEM])["justifications"][0]["standing"],
        "idle"
    );
}

#[test]
fn an_edge_is_stamped_with_the_code_at_both_ends() {
    let source = "class Link {
    static final java.util.concurrent.BlockingQueue<Integer> queue = new java.util.concurrent.LinkedBlockingQueue<>();
    static void send() { queue.add(1); }
    public static void main(String[] arguments) throws Exception {
        new Thread(Link::send).start();
        queue.take();
    }
}";
    let tree = crate::with_blank_run("Link.java", source, &["all-edges-s"]);
    justify(&tree, "all-edges-s", "queue.take()", &[]).exits(0);
    let justifications = tree.read(FILE);
    for (old, new, standing) in [
        (
            "class Link {",
            "class Link { int spare() { return 1; }",
            "in-force",
        ),
        ("queue.add(1);", "queue.add(1); System.gc();", "changed"),
        ("queue.take();", "System.gc(); queue.take();", "changed"),
    ] {
        let tree = crate::with_blank_run("Link.java", &source.replace(old, new), &["all-edges-s"]);
        tree.write(FILE, &justifications);
        assert_eq!(
            state(&tree, "all-edges-s", "queue.take()")[1],
            standing,
            "{new}"
        );
    }
}

#[test]
fn a_comment_excuses_what_it_names_on_the_line_below() {
    let tree = measured();
    comment(&tree, "0 => 10,", "statement, decision:arm");
    for (criterion, text, status) in [
        ("statement", "run `10`", "justified"),
        ("decision", "the arm `0`", "justified"),
        ("statement", "run `return 0", "open"),
    ] {
        assert_eq!(
            state(&tree, criterion, text),
            json!([status, "in-force"]),
            "{text}"
        );
    }
    tree.run(&["check", "--fail-on", "note"]).exits(0);
    edit_and_measure(&tree, "mode > 9", "mode > 8");
    assert_eq!(
        state(&tree, "statement", "run `10`"),
        json!(["open", "changed"])
    );
}

#[test]
fn a_comment_on_a_function_reaches_all_of_it() {
    let tree = measured();
    comment(&tree, "fn level", "statement");
    for text in ["run `10`", "run `return 0"] {
        assert_eq!(
            state(&tree, "statement", text),
            json!(["justified", "covered"])
        );
    }
    assert_eq!(state(&tree, "statement", "run `30`")[0], "covered");
    assert_eq!(state(&tree, "statement", "run `7`")[0], "unmeasured");
}

#[test]
fn justify_prints_a_comment_that_is_ready_to_paste() {
    let tree = measured();
    let printed = justify(&tree, "mcdc", "`forced` alone", &["--comment"])
        .exits(0)
        .stdout;
    let comment = printed.strip_prefix("valve.rs:4: ").unwrap();
    edit_and_measure(&tree, "if armed", &format!("{comment}if armed"));
    assert_eq!(
        state(&tree, "mcdc", "`forced` alone"),
        json!(["justified", "in-force"])
    );
    assert_eq!(state(&tree, "mcdc", "`armed` alone")[0], "open");
    assert!(!tree.path(FILE).exists());
}

#[test]
fn a_mistake_is_named_with_file_line_and_cause() {
    let tree = measured();
    justify(&tree, "statement", "run `10`", &[]).exits(0);
    let good = tree.read(FILE);
    for (old, new, line, cause) in [
        (
            "version = 1",
            "version = 2\nnovelty = 1",
            1,
            "it is of version 2",
        ),
        ("dead-code", "lazy", 9, "`lazy` is not a class"),
        ("test team", " ", 10, "needs an author"),
        ("author =", "writer =", 10, "unknown field `writer`"),
        ("id = \"r", "id = \"", 4, "is not an id"),
        (
            "class =",
            "<<<<<<< HEAD\nclass =",
            9,
            "unresolved merge conflict",
        ),
    ] {
        tree.write(FILE, good.replace(old, new));
        report(&tree, &[])
            .exits(2)
            .complains(&format!("{FILE}:{line}:"))
            .complains(cause);
    }
    tree.write(FILE, format!("\u{feff}{}", good.replace('\n', "\r\n")));
    assert_eq!(state(&tree, "statement", "run `10`")[0], "justified");
    report(&tree, &["--justifications", "other.toml"])
        .exits(2)
        .complains("other.toml");

    edit_and_measure(
        &tree,
        "0 => 10,",
        "0 => 10, // threadchart: justify(statement) trust me",
    );
    report(&tree, &[])
        .exits(2)
        .complains("valve.rs:13:21: not a usable justification: write `threadchart: justify(");
}

#[test]
fn cover_asks_for_a_stamp_before_the_tests_take_their_time() {
    let source = "fn main() { println!(); } // threadchart: justify(statement; analysis; QA) Idle.";
    let tree = Tree::new(&[("idle.rs", source)]);
    let said = crate::setup::cover(&tree, &[], "echo STARTED")
        .exits(0)
        .stderr;
    let (before, _) = said.split_once("STARTED").unwrap();
    assert!(
        before.contains("idle.rs:1: this justification excuses nothing until"),
        "{said}"
    );
}
