//! However an editor saved a file, the result is the same.

use crate::common::{Tree, fixture};
use crate::{JAVA, RUST};

fn requirements(encode: impl Fn(&str) -> Vec<u8>) -> serde_json::Value {
    let tree = Tree::new(&[]);
    tree.write("Main.java", encode(JAVA));
    tree.write("main.rs", encode(RUST));
    assert_eq!(tree.json(&["analyze"])["gaps"], serde_json::json!([]));
    tree.json(&["requirements"])
}

#[track_caller]
fn assert_same_as_utf8(encode: impl Fn(&str) -> Vec<u8>) {
    let clean = requirements(|text| text.into());
    assert!(!clean["requirements"].as_array().unwrap().is_empty());
    assert_eq!(requirements(encode), clean);
}

fn with_mark(text: &str) -> String {
    format!("\u{feff}{text}")
}

#[test]
fn a_byte_order_mark_changes_nothing() {
    assert_same_as_utf8(|text| with_mark(text).into());
}

#[test]
fn utf16_changes_nothing() {
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_same_as_utf8(|text| with_mark(text).encode_utf16().flat_map(unit).collect());
    }
}

#[test]
fn latin1_comments_change_nothing() {
    assert_same_as_utf8(|text| text.chars().map(|letter| letter as u8).collect());
}

#[test]
fn windows_line_ends_change_nothing() {
    assert_same_as_utf8(|text| text.replace('\n', "\r\n").into());
}

#[test]
fn bare_carriage_returns_are_a_gap_where_a_rust_comment_hides_the_rest() {
    let [java, rust] = [JAVA, RUST].map(|text| text.replace('\n', "\r"));
    let plain = rust.replace("// télémétrie", "");
    let tree = Tree::new(&[
        ("Main.java", &java),
        ("main.rs", &rust),
        ("plain.rs", &plain),
    ]);
    let document = tree.json(&["analyze"]);
    let gaps = document["gaps"].as_array().unwrap();
    let unread: Vec<_> = gaps.iter().filter(|it| it["kind"] == "unread").collect();
    assert_eq!(unread.len(), 1, "{gaps:?}");
    assert!(
        unread[0]["file"] == "main.rs" && unread[0]["line"] == 5,
        "{gaps:?}"
    );
}

#[test]
fn utf16_with_no_mark_is_named_and_not_passed_as_clean() {
    let tree = Tree::new(&[("main.rs", RUST)]);
    let bytes = Vec::from_iter(JAVA.encode_utf16().flat_map(u16::to_le_bytes));
    tree.write("Main.java", bytes);
    (tree.run(&["check"]))
        .complains("Main.java: is not text")
        .complains("UTF-16 with no byte-order mark");
}

#[test]
fn a_run_may_be_saved_as_utf16() {
    let tree = Tree::copy_of(&fixture("evidence/first-format"));
    let clean = tree.json(&["report", "run.json"]);
    let text = with_mark(&tree.read("run.json"));
    let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    tree.write("run.json", bytes);
    assert_eq!(tree.json(&["report", "run.json"]), clean);
}

#[test]
fn a_comment_in_a_gradle_script_ends_at_a_bare_carriage_return() {
    let script = "// The bus.\rdependencies { implementation project(':bus') }\r";
    let tree = Tree::new(&[
        ("settings.gradle", "include 'app', 'bus'"),
        ("app/build.gradle", script),
        ("app/src/main/java/Main.java", JAVA),
        ("bus/build.gradle", ""),
        ("bus/src/main/java/Bus.java", "class Bus {}"),
    ]);
    (tree.run(&["analyze", "app"]).exits(0)).prints("1 more read for linking");
}

#[test]
fn a_feature_that_seems_unknown_comes_with_the_manifest_that_was_not_read() {
    let manifest = "[package]\rname = 'a'\r[features]\rflight = []\r";
    let tree = Tree::new(&[("Cargo.toml", manifest), ("src/main.rs", RUST)]);
    (tree.run(&["check", "--features", "flight"]).exits(2))
        .complains("no package has a feature `flight`")
        .complains("carriage return");
}
