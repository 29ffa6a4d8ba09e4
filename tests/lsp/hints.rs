//! Open requirements of recorded runs.

use crate::common::{Tree, fixture};
use crate::editor::Editor;
use serde_json::json;

/// `FILE:LINE TEXT` of each.
fn hints(editor: &mut Editor) -> Vec<String> {
    let shown = editor.settle().shown.clone();
    let all = shown
        .iter()
        .flat_map(|(file, all)| all.iter().map(move |it| (file, it)));
    let hints = all.map(|(file, hint)| {
        assert_eq!(
            (&hint["severity"], &hint["code"]),
            (&json!(4), &json!("statement"))
        );
        editor.quote(&json!({"uri": editor.document(file)["uri"], "range": hint["range"]}))
    });
    hints.collect()
}

#[test]
fn open_requirements_show_only_in_files_that_are_as_they_were_measured() {
    let tree = Tree::copy_of(&fixture("lsp/gauge"));
    let (gauge, limits) = (tree.read("Gauge.java"), tree.read("Limits.java"));
    tree.write("Limits.java", limits.replace('\n', "\r\n"));
    let editor = &mut Editor::new(&tree, json!({}));
    editor.open("Gauge.java");
    // Some editors drop the carriage returns.
    editor.open_with("Limits.java", &limits);
    assert_eq!(hints(editor), [""; 0]);

    let tests = "javac -encoding UTF-8 *.java && java Gauge";
    let report = tree
        .run(&[
            "cover",
            ".",
            "--criteria",
            "statement",
            "--format",
            "json",
            "--",
            "sh",
            "-c",
            tests,
        ])
        .exits(0)
        .json();
    let open = report["requirements"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["status"] == "open");
    let ids = Vec::from_iter(open.map(|it| it["id"].as_str().unwrap()));
    while editor.shown.len() < 2 {
        editor.receive();
    }
    let all = ["Gauge.java:4 System", "Limits.java:4 return"];
    assert_eq!(hints(editor), all);
    assert!(
        editor.shown["Gauge.java"][0]["message"]
            .as_str()
            .unwrap()
            .contains(ids[0])
    );

    editor.replace("Gauge.java", "hot", "warm");
    assert_eq!(hints(editor), all[1..]);
    editor.replace("Gauge.java", "warm", "hot");
    assert_eq!(hints(editor), all);

    tree.run(&[
        "justify",
        ids[0],
        "--class",
        "missing-test",
        "--reason",
        "only with arguments",
        "--author",
        "tests",
    ])
    .exits(0);
    while editor.shown.contains_key("Gauge.java") {
        editor.receive();
    }
    assert_eq!(hints(editor), all[1..]);

    tree.write("Gauge.java", gauge.replace("hot", "warm"));
    let editor = &mut Editor::new(&tree, json!({}));
    editor.open("Limits.java");
    assert_eq!(hints(editor), [""; 0], "`report` would not count the run");
}
