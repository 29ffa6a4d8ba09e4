//! The user's text stays text in the tables and in the report.

use crate::common::Tree;
use crate::{RELAY, requirements, text};

#[test]
fn csv_has_a_row_for_each_requirement_and_no_formula() {
    let source = RELAY
        .replace("\"sensor\"", "\"=1+1\"")
        .replace("\"logger\"", "\"@a, b\"");
    let tree = Tree::new(&[("+x/Relay.java", &source)]);
    let table = tree
        .run(&["requirements", "--format", "csv"])
        .exits(0)
        .stdout;
    let rows: Vec<_> = csv::Reader::from_reader(table.as_bytes())
        .into_records()
        .map(Result::unwrap)
        .collect();
    let listed = requirements(&tree, &[]);
    assert_eq!(rows.len(), listed.len());
    for (row, requirement) in rows.iter().zip(&listed) {
        assert_eq!(
            [&row[0], &row[15]],
            [text(&requirement["id"]), text(&requirement["description"])]
        );
        assert_eq!(&row[7], "'+x/Relay.java");
        assert!(
            !row.iter()
                .any(|cell| cell.starts_with(['=', '+', '-', '@'])),
            "{row:?}"
        );
    }
    assert!(rows.iter().any(|row| &row[14] == "'=1+1"));
}

#[test]
fn text_cannot_turn_the_direction_of_writing() {
    let source = RELAY.replace("\"sensor\"", "\"a\u{202e}b\"");
    let tree = Tree::new(&[("Relay.java", &source)]);
    let listed = tree.run(&["requirements"]).exits(0).prints("a\u{fffd}b");
    assert!(!listed.stdout.contains('\u{202e}'));
}
