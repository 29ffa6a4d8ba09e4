//! `verify` on Transact-SQL, as a user sees it.

use crate::common::{Tree, fixture};
use crate::each;

const FAULTY: &str = "CREATE PROC p AS\nSELECT * FROM t WHERE x = NULL\n";

#[test]
fn a_violation_comes_with_its_lines_rows_and_script() {
    let tree = Tree::copy_of(&fixture("sql/payment"));
    let arguments = [
        "verify",
        "schema.sql",
        "payment.sql",
        "--properties",
        "payment.ctl",
    ];
    let outcome = tree
        .run(&arguments)
        .exits(1)
        .prints("Holds within these bounds");
    outcome
        .prints("it also has payment.credit")
        .prints("payment.sql:7")
        .prints("EXEC [find_payment] @student =");
    let arguments = [
        "verify",
        "schema.sql",
        "mended.sql",
        "--properties",
        "payment.ctl",
    ];
    assert_eq!(
        each(&tree.json(&arguments)["properties"], "verdict"),
        ["true"; 3]
    );
}

#[test]
fn a_file_as_the_tools_save_it_is_read() {
    let text = "\u{feff}USE [shop]\r\ngo\r\ncreate procedure [dbo].[P] as\r\nselect * from [dbo].[T] where [X] = null\r\nGO\r\n";
    let tree = Tree::new(&[]);
    tree.write(
        "db/P.SQL",
        Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    let report = tree
        .run(&["verify", "db", "--format", "json"])
        .exits(1)
        .json();
    assert_eq!(each(&report["findings"], "rule"), ["null-comparison"]);
    assert_eq!(report["findings"][0]["line"], 4);
}

#[test]
fn bad_input_is_named_and_stops_nothing_else() {
    let tree = Tree::new(&[
        ("a.sql", "SELECT FROM"),
        ("b.sql", FAULTY),
        ("c.sql", "CREATE PROC q @s text AS\nEXEC (@s)\nDELETE u"),
    ]);
    tree.run(&["verify", "a.sql"])
        .exits(2)
        .complains("a.sql:1:8: expected a value");
    tree.run(&["verify", "a.sql", "b.sql"])
        .exits(1)
        .complains("a.sql:1:8")
        .prints("b.sql:2");
    tree.write(
        "bare.sql",
        Vec::from_iter(FAULTY.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    tree.run(&["verify", "bare.sql"])
        .exits(2)
        .complains("UTF-16 with no byte-order mark");
    tree.write("b.prc", FAULTY);
    tree.run(&["verify", "b.prc"])
        .exits(2)
        .complains("also reads .sql files");
    tree.run(&["verify", "b.sql", "--max-memory", "1G"])
        .exits(2)
        .complains("--max-memory does not apply to SQL");
    tree.run(&["verify", "none.sql"])
        .exits(2)
        .complains("none.sql");
    tree.run(&["verify", "c.sql", "--ctl", "always @z = 1"])
        .exits(2)
        .complains("no variable is named `@z`");
    tree.run(&["verify", "c.sql", "--ctl", "never updates(u)"])
        .exits(3)
        .prints("c.sql:2: dynamic SQL");
}

#[test]
fn other_commands_leave_sql_alone() {
    let tree = Tree::new(&[
        (
            "Main.java",
            "class Main { public static void main(String[] a) {} }",
        ),
        ("p.sql", FAULTY),
    ]);
    for command in ["check", "analyze", "verify"] {
        let outcome = tree.run(&[command, "--format", "json"]).exits(0);
        assert!(!outcome.json().to_string().contains("p.sql") && !outcome.stderr.contains("p.sql"));
    }
}
