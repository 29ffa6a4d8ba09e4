//! Comments that silence findings.

use crate::common::Tree;
use crate::{INVERSION, RELOCK, rules_found};

const ALLOW: &str = "threadchart: allow(double-lock) it is meant to hang";
const NONE: [&str; 0] = [];

/// The rules that report once `old` is replaced by `new`, in which `ALLOW` stands for a directive.
fn rules_after(old: &str, new: &str) -> Vec<String> {
    assert!(RELOCK.contains(old));
    let source = RELOCK.replace(old, &new.replace("ALLOW", ALLOW));
    let mut rules = rules_found(&Tree::new(&[("lib.rs", &source)]), &[]);
    rules.sort();
    rules
}

#[test]
fn a_comment_covers_its_line_or_the_statement_below() {
    for (old, new) in [
        ("10;", "10; // ALLOW"),
        ("10;", "10; /* ALLOW */"),
        ("let seen", "// ALLOW\r\nlet seen"),
        ("*level.lock()", "// ALLOW\n// and more\n\n*level\n.lock()"),
        (
            "let seen",
            "// ALLOW\n#[allow(unused, dead_code)]\nlet seen",
        ),
    ] {
        assert_eq!(rules_after(old, new), NONE, "{new}");
    }
}

#[test]
fn a_comment_elsewhere_is_unused() {
    for (old, new) in [("pub fn", "// ALLOW\npub fn"), (") {", ") { // ALLOW")] {
        assert_eq!(rules_after(old, new), ["double-lock", "unused-suppression"]);
    }
}

#[test]
fn text_in_a_string_or_in_prose_is_no_suppression() {
    for new in [
        "10; \"// ALLOW\";",
        "10; r#\"\" // ALLOW\"#;",
        "10; // one could write ALLOW",
        "10; // threadchart: the tool that found this",
    ] {
        assert_eq!(rules_after("10;", new), ["double-lock"], "{new}");
    }
    let block = "class A { String s = \"\"\"\n \" // threadchart: allow(x)\n\"\"\"; }";
    assert_eq!(rules_found(&Tree::new(&[("A.java", block)]), &[]), NONE);
}

#[test]
fn a_faulty_comment_is_reported_and_silences_nothing() {
    for (directive, cause) in [
        ("allow(double-lock) --", "gives no reason"),
        ("allow(doublelock) why", "the nearest is `double-lock`"),
        ("allow double-lock", "cannot be read"),
        ("allow() why", "cannot be read"),
        ("allow(unused-suppression) why", "cannot silence"),
    ] {
        let source = RELOCK.replace("10;", &format!("10; // threadchart: {directive}"));
        let outcome = Tree::new(&[("lib.rs", &source)]).run(&["check"]).exits(1);
        outcome
            .prints("warning[invalid-suppression]")
            .prints(cause)
            .prints("error[double-lock]");
    }
}

#[test]
fn a_comment_above_annotations_covers_the_declaration() {
    let source = INVERSION.replace(
        "static void audit() { synchronized (ledger) { synchronized (accounts) {} } }",
        "// threadchart: allow(double-lock, lock-order-cycle): never run together\n\
         @SuppressWarnings({\"a\", \"b;\"})\n@Deprecated\n\
         static void audit() { synchronized (ledger) {\n synchronized (accounts) {} } }",
    );
    let document = Tree::new(&[("Bank.java", &source)]).json(&["check", "--fail-on", "error"]);
    assert_eq!(
        document["suppressed"][0]["suppression"]["reason"],
        "never run together"
    );
    assert_eq!(document["findings"][0]["rule"], "unused-suppression");
}

#[test]
fn a_comment_is_not_unused_where_its_rule_did_not_look() {
    let source = format!("fn main() {{}}\n#[cfg(unix)]\nfn f() {{\n // {ALLOW}\n g();\n}}");
    let tree = Tree::new(&[("main.rs", &source)]);
    assert_eq!(rules_found(&tree, &[]), ["unused-suppression"]);
    assert_eq!(rules_found(&tree, &["--entry", "main"]), NONE);
    assert_eq!(rules_found(&tree, &["--cfg", "!unix"]), NONE);
    tree.write("threadchart.toml", "check.levels.double-lock = 'off'");
    assert_eq!(rules_found(&tree, &[]), NONE);
}
