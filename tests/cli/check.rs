//! `check` and `explain`: the gate, the text, and the settings under `[check]`.

use crate::common::{Outcome, Tree};
use crate::{INVERSION, JAVA, RELOCK, column, rules_found};

#[test]
fn correct_code_passes() {
    let outcome = Tree::new(&[("Main.java", JAVA)]).run(&["check"]).exits(0);
    assert_eq!(outcome.stdout, "No findings\n");
}

#[test]
fn the_text_shows_each_thread_then_the_help_then_the_total() {
    let tree = Tree::new(&[("Bank.java", INVERSION)]);
    let text = tree.run(&["check"]).exits(1).stdout;
    assert!(text.starts_with("error[lock-order-cycle]: "), "{text}");
    for part in [
        "\nthread `teller`\n",
        "\nthread `auditor`\n",
        "synchronized (",
        "\nhelp: ",
    ] {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
    assert!(text.ends_with("\n\nFound 1 error\n"), "{text}");
}

#[test]
fn json_has_the_witness_by_thread_and_flat() {
    let tree = Tree::new(&[("Bank.java", INVERSION)]);
    let document = tree.json(&["check", "--fail-on", "never"]);
    let finding = &document["findings"][0];
    assert_eq!(finding["severity"], "error");
    assert_ne!(finding["help"], "");
    let threads = &finding["witness"]["threads"];
    let mut names = column(threads, "thread");
    names.sort_unstable();
    assert_eq!(names, ["auditor", "teller"]);
    let kinds = column(&threads[0]["steps"], "kind");
    assert!(kinds.starts_with(&["starts"]) && kinds.ends_with(&["holds", "acts"]));
    let related = column(&finding["related"], "message");
    assert!(
        related.contains(&"thread `teller` starts here"),
        "{related:?}"
    );
}

#[test]
fn the_gate_follows_the_level_and_fail_on() {
    let tree = Tree::new(&[("lib.rs", RELOCK)]);
    for (level, statuses) in [
        ("off", [0, 0, 0, 0]),
        ("note", [1, 0, 0, 0]),
        ("warning", [1, 1, 0, 0]),
        ("error", [1, 1, 1, 0]),
    ] {
        tree.write(
            "threadchart.toml",
            format!("[check.levels]\ndouble-lock = '{level}'"),
        );
        for (fail_on, status) in ["note", "warning", "error", "never"]
            .into_iter()
            .zip(statuses)
        {
            tree.run(&["check", "--fail-on", fail_on]).exits(status);
        }
        tree.run(&["check"]).exits(statuses[1]);
    }
}

#[test]
fn gaps_fail_only_when_denied() {
    let tree = Tree::new(&[("A.java", "class A { void f() { int = ; } }")]);
    tree.run(&["check"]).exits(0).prints("No findings; 1 gap");
    tree.run(&["check", "--deny-gaps"])
        .exits(1)
        .prints("syntax  A.java:1");
}

#[test]
fn a_refused_file_gives_3_with_the_other_findings() {
    let tree = Tree::new(&[("lib.rs", RELOCK)]);
    let huge = std::fs::File::create(tree.path("Huge.java")).unwrap();
    huge.set_len(threadchart_session::MAX_FILE_BYTES + 1)
        .unwrap();
    tree.run(&["check"]).exits(3).prints("error[double-lock]");
}

#[test]
fn excludes_hide_findings_of_all_rules_or_of_one() {
    let tree = Tree::new(&[("old/lib.rs", RELOCK), ("old/Bank.java", INVERSION)]);
    for (config, left) in [
        ("[check]\nexclude = ['old/']", &[][..]),
        ("[check]\nexclude = ['./old', '!lib.rs']", &["double-lock"]),
        (
            "[check.exclude_by_rule]\ndouble-lock = ['old/**']",
            &["lock-order-cycle"],
        ),
    ] {
        tree.write("threadchart.toml", config);
        assert_eq!(rules_found(&tree, &[]), left, "{config}");
    }
}

#[test]
fn a_bad_setting_is_named_with_its_line() {
    let tree = Tree::new(&[("lib.rs", RELOCK)]);
    for (config, cause) in [
        (
            "[check.levels]\ndouble_lock = 'off'",
            "the nearest is `double-lock`",
        ),
        ("[check.levels]\ndouble-lock = 'loud'", "`warning`"),
        ("[check]\nexclude = ['a[']", "a["),
        ("[check]\nbase = 'x'", "`baseline`"),
    ] {
        tree.write("threadchart.toml", config);
        tree.run(&["check"])
            .exits(2)
            .complains("threadchart.toml:2:")
            .complains(cause);
    }
}

#[test]
fn a_thread_or_an_object_narrows_the_findings() {
    let tree = Tree::new(&[("lib.rs", RELOCK), ("Bank.java", INVERSION)]);
    assert_eq!(rules_found(&tree, &[]).len(), 2);
    assert_eq!(
        rules_found(&tree, &["--thread", "teller"]),
        ["lock-order-cycle"]
    );
    assert_eq!(rules_found(&tree, &["--object", "level"]), ["double-lock"]);
}

#[test]
fn source_cannot_steer_or_flood_the_terminal() {
    let padding = format!("/* \u{1b}[2J\u{202e}\u{9b}{}\u{7} */", "é".repeat(50_000));
    let source = RELOCK.replace('\n', &padding);
    let tree = Tree::new(&[("lib.rs", &source)]);
    let text = tree.run(&["check"]).exits(1).prints("level.lock()").stdout;
    assert!(text.len() < 4_000, "{text}");
    let column = source[..source.find("lock()").unwrap()].chars().count() + 1;
    assert!(text.contains(&format!(" lib.rs:1:{column}\n")), "{text}");
    assert!(!text.contains(['\u{1b}', '\u{202e}', '\u{9b}', '\u{7}']));
}

#[test]
fn colour_can_be_forced() {
    let tree = Tree::new(&[("lib.rs", RELOCK)]);
    let mut command = tree.command(&["check"]);
    Outcome::of(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1")).prints("\u{1b}[");
}

#[test]
fn a_long_call_chain_is_cut_unless_verbose() {
    let calls = (0..12).map(|it| format!("fn f{it}(m: &Mutex<u32>) {{ f{}(m) }}\n", it + 1));
    let source = RELOCK.replace("pub fn top_up", "fn f12")
        + &calls.collect::<String>()
        + "fn main() { f0(&Mutex::new(0)) }";
    let tree = Tree::new(&[("main.rs", &source)]);
    assert!(
        !tree
            .run(&["check"])
            .prints("… 9 more calls")
            .stdout
            .contains("`f6`")
    );
    tree.run(&["check", "--verbose"]).prints("calls `f6`");
}

#[test]
fn github_annotations_are_one_escaped_line_each() {
    let tree = Tree::new(&[("a,b%.rs", RELOCK)]);
    let text = tree.run(&["check", "--format", "github"]).exits(1).stdout;
    let lines: Vec<_> = text.lines().collect();
    assert!(
        lines[0].starts_with("::error file=a%2Cb%25.rs,line=5,col="),
        "{text}"
    );
    assert!(lines[0].contains("(a,b%25.rs:4)%0A"), "{text}");
    assert_eq!(lines[1..], ["Found 1 error"]);
}

#[test]
fn analyze_lists_findings_and_does_not_gate() {
    let quiet = RELOCK.replace("10;", "10; // threadchart: allow(double-lock) a test");
    let tree = Tree::new(&[("Bank.java", INVERSION), ("lib.rs", &quiet)]);
    let outcome = tree.run(&["analyze", "--out", "report"]).exits(0);
    outcome.prints("Findings: 1 error; 1 suppressed\n  error  lock-order-cycle  Bank.java:");
    let page = tree.read("report/index.html");
    assert!(page.contains("<td>lock-order-cycle") && !page.contains("<td>double-lock"));
    assert_eq!(
        column(&tree.json(&["analyze"])["findings"], "rule"),
        ["lock-order-cycle"]
    );
}

#[test]
fn explain_lists_shows_and_corrects() {
    let tree = Tree::new(&[]);
    tree.run(&["explain"])
        .exits(0)
        .prints("double-lock")
        .prints("unused-suppression");
    tree.run(&["explain", "double-lock"])
        .exits(0)
        .prints("## Instead");
    tree.run(&["explain", "doubel-lock"])
        .exits(2)
        .complains("the nearest is `double-lock`");
}
