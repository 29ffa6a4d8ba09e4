//! `threadchart.toml`, and the flags that stand in for it.

use crate::common::Tree;
use crate::{files_read, tree_of};
use std::collections::BTreeSet;

#[test]
fn the_configuration_is_found_above_the_path() {
    let tree = tree_of(&[
        "app/Main.java",
        "app/gen/Made.java",
        "app/MainStub.java",
        "app/old/A.java",
    ]);
    tree.write(
        "threadchart.toml",
        "exclude = ['app/gen/**', '*Stub.java', './app/old']",
    );
    assert_eq!(files_read(&tree, &["app"]), ["app/Main.java"]);
    assert_eq!(
        files_read(&tree, &["app/MainStub.java"]),
        ["app/MainStub.java"]
    );
}

#[test]
fn the_config_flag_replaces_the_nearest_file() {
    let tree = tree_of(&["A.java", "B.java"]);
    tree.write("threadchart.toml", "exclude = ['A.java']");
    tree.write(
        "other.toml",
        "\u{feff}# Saved on Windows\r\nexclude = ['B.java']\r\n",
    );
    assert_eq!(files_read(&tree, &["--config", "other.toml"]), ["A.java"]);
}

#[test]
fn an_excluded_dependency_is_not_read() {
    let tree = tree_of(&["src/main.rs", "vendor/bus/src/lib.rs"]);
    tree.write(
        "Cargo.toml",
        "[package]\nname = 'app'\n[dependencies]\nbus.path = 'vendor/bus'",
    );
    tree.write("vendor/bus/Cargo.toml", "[package]\nname = 'bus'");
    assert_eq!(files_read(&tree, &["src"]).len(), 2);
    tree.write("threadchart.toml", "exclude = ['vendor']");
    assert_eq!(files_read(&tree, &["src"]), ["src/main.rs"]);
}

#[test]
fn a_mistake_is_named_with_its_line_and_cause() {
    let tree = tree_of(&["A.java"]);
    for (mistake, cause) in [
        ("exlude = []", "unknown field `exlude`"),
        ("features = 'flight'", "invalid type"),
        ("exclude = ['gen/[a']", "unclosed character class"),
        ("cfg = [", "unclosed array"),
        ("library.mutexes = []", "unknown field `mutexes`"),
    ] {
        tree.write("threadchart.toml", format!("# Settings\n{mistake}"));
        tree.run(&["analyze"])
            .exits(2)
            .complains("threadchart.toml:2:")
            .complains(cause);
    }
}

#[test]
fn arms_are_switched_off_only_when_asked() {
    let source = "#[cfg(feature = \"flight\")] fn a() { f(); }\n\
                  #[cfg(not(feature = \"flight\"))] fn b() { f(); }\n\
                  #[cfg(not(redundant))] fn c() { f(); }\n";
    let tree = Tree::new(&[("lib.rs", source)]);
    let lines_not_built = |flags: &[&str]| {
        let document = tree.json(&[&["requirements", "--criteria", "all-nodes"], flags].concat());
        let requirements = document["requirements"].as_array().unwrap().iter();
        let off = requirements.filter(|requirement| requirement["status"] == "not-built");
        let lines: BTreeSet<_> = off
            .map(|off| off["from"]["line"].as_u64().unwrap())
            .collect();
        Vec::from_iter(lines)
    };
    assert_eq!(lines_not_built(&[]), [0; 0]);
    assert_eq!(lines_not_built(&["--features", "ground,flight"]), [2]);
    assert_eq!(lines_not_built(&["--cfg", "redundant"]), [3]);
    tree.write(
        "threadchart.toml",
        "features = ['flight']\ncfg = ['redundant']",
    );
    assert_eq!(lines_not_built(&[]), [2, 3]);
    assert_eq!(lines_not_built(&["--features", ""]), [1, 3]);
}
