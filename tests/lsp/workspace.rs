//! Folders, and what changes on disk.

use crate::common::Tree;
use crate::diagnostics::DEADLOCK;
use crate::editor::{Editor, IN_ORDER, REVERSED, add_deadlock, bank, folder, uri};
use serde_json::json;
use std::fs;

#[test]
fn folders_come_and_go_and_the_innermost_speaks_for_a_file() {
    let tree = Tree::new(&[(
        "outer/inner/threadchart.toml",
        "[check.levels]\nlock-order-cycle = 'note'",
    )]);
    add_deadlock(&tree, "outer/inner");
    add_deadlock(&tree, "other");
    fs::create_dir(tree.path("empty")).unwrap();
    let mut editor = Editor::with(
        &tree,
        json!({"rootUri": uri(&tree, "outer"), "capabilities": []}),
    );
    let mut change = |added: &[&str], removed: &[&str]| {
        let [added, removed] =
            [added, removed].map(|all| Vec::from_iter(all.iter().map(|it| folder(&tree, it))));
        editor.notify(
            "workspace/didChangeWorkspaceFolders",
            json!({"event": {"added": added, "removed": removed}}),
        );
        let shown = editor.settle().shown.iter();
        Vec::from_iter(shown.flat_map(|(file, all)| {
            all.iter()
                .map(move |it| format!("{file} {}", it["severity"]))
        }))
    };
    assert_eq!(change(&[], &[]), ["outer/inner/Auditor.java 1"]);
    assert_eq!(
        change(&["outer/inner", "other", "empty"], &[]),
        ["other/Auditor.java 1", "outer/inner/Auditor.java 3"]
    );
    assert_eq!(
        change(&[], &["outer", "outer/inner"]),
        ["other/Auditor.java 1"]
    );
    assert!(editor.take("window/showMessage").is_empty());
}

#[test]
fn with_no_folder_the_open_files_are_checked() {
    let tree = Tree::new(&[]);
    add_deadlock(&tree, "");
    let mut editor = Editor::with(&tree, json!({"rootUri": null, "capabilities": {}}));
    tree.files().iter().for_each(|it| editor.open(it));
    assert_eq!(editor.codes(), [DEADLOCK]);
    tree.files().iter().for_each(|it| editor.close(it));
    assert_eq!(editor.codes(), [""; 0]);
}

#[test]
fn a_file_is_the_same_through_a_link() {
    let tree = Tree::new(&[]);
    add_deadlock(&tree, "real");
    std::os::unix::fs::symlink("real", tree.path("link")).unwrap();
    let mut editor = Editor::with(
        &tree,
        json!({"rootPath": tree.path("link"), "capabilities": {}}),
    );
    assert_eq!(editor.codes(), [format!("link/{DEADLOCK}")]);
    editor.open("real/Auditor.java");
    assert_eq!(editor.codes(), [format!("real/{DEADLOCK}")]);
    editor.replace("real/Auditor.java", IN_ORDER, REVERSED);
    assert_eq!(editor.codes(), [""; 0]);
}

#[test]
fn source_configuration_and_baseline_follow_the_disk() {
    let tree = bank();
    let mut editor = Editor::new(&tree, json!({}));
    let mut save = |file: &str, text: &str| {
        tree.write(file, text);
        editor.changed_on_disk(file);
        editor.codes()
    };
    assert_eq!(
        save(
            "Teller.java",
            &tree.read("Teller.java").replace(IN_ORDER, REVERSED)
        ),
        [DEADLOCK]
    );
    tree.run(&["check", "--baseline", "known.json", "--update-baseline"])
        .exits(0);
    assert_eq!(
        save("threadchart.toml", "[check]\nbaseline = 'known.json'"),
        [""; 0]
    );
    assert_eq!(save("known.json", "{ broken"), ["known.json configuration"]);
    let broken = "[check]\nlevels = { 'é🛰' = 'off', data-race = 3 }";
    assert_eq!(
        save("threadchart.toml", broken),
        ["threadchart.toml configuration"]
    );
    assert_eq!(
        save("Bank.java", &(tree.read("Bank.java") + "\n")),
        ["threadchart.toml configuration"]
    );
    let complaint = &editor.shown["threadchart.toml"][0];
    assert!(broken.ends_with(&editor.under("threadchart.toml", &complaint["range"])));
    assert_eq!(complaint["range"]["start"]["line"], 1);
    assert_eq!(
        editor.take("window/showMessage").len(),
        2,
        "each failure is told once"
    );

    fs::remove_file(tree.path("threadchart.toml")).unwrap();
    editor.changed_on_disk("threadchart.toml");
    assert_eq!(editor.codes(), [DEADLOCK]);
    fs::remove_file(tree.path("Auditor.java")).unwrap();
    editor.changed_on_disk("Auditor.java");
    assert_eq!(editor.codes(), [""; 0]);
    let registered = json!(editor.take("client/registerCapability")).to_string();
    for pattern in ["**/*.java", "**/threadchart.toml", "**/known.json"] {
        assert!(registered.contains(pattern), "{registered}");
    }
}

#[test]
fn the_server_watches_for_a_client_that_cannot() {
    let tree = Tree::new(&[]);
    let mut editor = Editor::with(
        &tree,
        json!({"rootUri": uri(&tree, ""), "capabilities": {}}),
    );
    assert_eq!(editor.codes(), [""; 0]);
    add_deadlock(&tree, "new/folder");
    while !editor.shown.contains_key("new/folder/Auditor.java") {
        editor.receive();
    }
    tree.write("new/folder/Teller.java", bank().read("Teller.java"));
    while !editor.shown.is_empty() {
        editor.receive();
    }
    assert!(editor.take("client/registerCapability").is_empty());
}
