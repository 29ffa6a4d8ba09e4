//! Code actions are applied, and their results compiled.

use crate::common::{Outcome, Tree, fixture};
use crate::editor::Editor;
use serde_json::{Value, json};
use std::process::Command;

fn actions_on(editor: &mut Editor, file: &str, finding: &Value) -> Vec<Value> {
    let params = json!({"textDocument": editor.document(file), "range": finding["range"], "context": {"diagnostics": [finding]}});
    editor
        .request("textDocument/codeAction", params)
        .as_array()
        .unwrap()
        .clone()
}

/// Mends each finding whose line is marked `// fix`, and suppresses the others.
fn mend_all(editor: &mut Editor, file: &str) {
    let marks = editor
        .text(file)
        .lines()
        .filter(|it| it.ends_with(" fix"))
        .count();
    for left in (1..=marks).rev() {
        let findings = editor.settle().shown[file].clone();
        assert_eq!(findings.len(), left, "{findings:#?}");
        let text = editor.text(file);
        let line = text
            .lines()
            .nth(findings[0]["range"]["start"]["line"].as_u64().unwrap() as usize)
            .unwrap();
        let actions = actions_on(editor, file, &findings[0]);
        assert_eq!(
            actions.len(),
            if line.ends_with("// fix") { 2 } else { 1 },
            "{line} in {findings:#?}"
        );
        let edit = match &actions[0]["edit"] {
            edit if edit["changes"].is_object() => edit["changes"]
                .as_object()
                .unwrap()
                .values()
                .next()
                .unwrap(),
            edit => &edit["documentChanges"][0]["edits"],
        };
        editor.edit(
            file,
            &edit[0]["range"],
            edit[0]["newText"].as_str().unwrap(),
        );
        if let Some(command) = actions[0].get("command") {
            assert_eq!(
                editor.under(file, &command["arguments"][0]["range"]),
                "TODO: say why this is safe"
            );
        }
    }
    assert!(!editor.settle().shown.contains_key(file));
}

#[test]
fn fixes_are_offered_where_they_are_safe_and_leave_code_that_compiles() {
    let tree = Tree::copy_of(&fixture("lsp/fixes"));
    tree.write("Fixes.java", tree.read("Fixes.java").replace('\n', "\r\n"));
    let modern = json!({"workspace": {"workspaceEdit": {"documentChanges": true}}, "window": {"showDocument": {"support": true}}});
    for (file, capabilities) in [("Fixes.java", modern), ("fixes.rs", json!({}))] {
        let mut editor = Editor::new(&tree, capabilities);
        editor.open(file);
        mend_all(&mut editor, file);
        tree.write(file, editor.text(file));
    }
    let java = tree.read("Fixes.java");
    assert_eq!(java.matches('\n').count(), java.matches("\r\n").count());
    let checked = tree.json(&["check"]);
    assert_eq!(checked["suppressed"].as_array().unwrap().len(), 13);
    let compilers: [&[&str]; 2] = [
        &["javac", "-encoding", "UTF-8", "Fixes.java"],
        &["rustc", "--edition=2021", "--emit=metadata", "fixes.rs"],
    ];
    for compiler in compilers {
        Outcome::of(
            Command::new(compiler[0])
                .args(&compiler[1..])
                .current_dir(tree.path("")),
        )
        .exits(0);
    }
}
