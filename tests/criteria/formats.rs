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
fn the_report_escapes_source_and_loads_nothing() {
    let source = RELAY.replace("\"sensor\"", "\"</script><b>sensor\"");
    let tree = Tree::new(&[("Relay.java", &source)]);
    tree.run(&["analyze", "--out", "out"]).exits(0);
    let page = tree.read("out/index.html");
    assert!(page.contains("&#60;/script&#62;&#60;b&#62;sensor"));
    assert_eq!(page.matches("</script>").count(), 1);
    assert!(!page.contains("src=") && !page.contains("://"));
    for requirement in requirements(&tree, &["Relay.java"]) {
        assert!(page.contains(text(&requirement["id"])));
    }
}

#[test]
fn the_report_says_when_it_cuts_a_list() {
    let source: String = (0..1_200)
        .map(|it| format!("fn f{it}() {{ g() }}\n"))
        .collect();
    let tree = Tree::new(&[("lib.rs", &source)]);
    tree.run(&["analyze", "--out", "out"]).exits(0);
    assert!(
        tree.read("out/index.html")
            .contains("This page holds 1000 of 1200.")
    );
}
