//! The schema of `threadchart.toml`, against the manual and against what threadchart reads.

use crate::common::Tree;
use crate::pages::Page;
use crate::validate;
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[test]
fn each_configuration_in_the_manual_is_valid() {
    let mut shown = Vec::new();
    // That page configures editors.
    for page in Page::all().iter().filter(|it| it.path != "docs/editors.md") {
        for (number, block) in page.code("toml").enumerate() {
            let settings: Value = toml::from_str(block).unwrap();
            // Stored files have a version.
            if settings.get("version").is_none() {
                shown.push((format!("{} {number}", page.path), settings));
            }
        }
    }
    assert!(shown.len() >= 6, "{shown:?}");
    validate("as-shipped", "config", &shown).exits(0);
}

#[test]
fn a_misspelt_key_is_invalid() {
    let settings = json!({"check": {"basline": "known.json"}});
    validate("as-shipped", "config", &[("typo".into(), settings)])
        .exits(1)
        .complains("basline");
}

/// threadchart's refusal of an unknown name lists those that it knows.
#[test]
fn it_has_the_keys_and_choices_that_threadchart_reads() {
    let tree = Tree::new(&[("main.rs", "fn main() {}")]);
    let schema = tree.run(&["schema", "config"]).exits(0).json();
    for (settings, pointer) in [
        ("x = 1", "/properties"),
        ("check.x = 1", "/definitions/check/properties"),
        ("cover.x = 1", "/definitions/cover/properties"),
        ("library.x = 1", "/definitions/library/properties"),
        (
            "library.java = [{x = 1}]",
            "/definitions/library_type/properties",
        ),
        (
            "library.entries = [{x = 1}]",
            "/definitions/entry/properties",
        ),
        (
            "library.java = [{kind = 'x'}]",
            "/definitions/library_type/properties/kind/enum",
        ),
        (
            "library.entries = [{role = 'x'}]",
            "/definitions/entry/properties/role/enum",
        ),
        (
            "check.levels.data-race = 'x'",
            "/definitions/check/properties/levels/additionalProperties/enum",
        ),
    ] {
        tree.write("threadchart.toml", settings);
        let refusal = tree.run(&["check"]).exits(2).complains("expected").stderr;
        let expected = refusal.split_once("expected").unwrap().1;
        let known = BTreeSet::from_iter(expected.split('`').skip(1).step_by(2));
        assert_eq!(names(schema.pointer(pointer).unwrap()), known, "{settings}");
    }
    let list = tree.run(&["explain"]).exits(0).stdout;
    let rules = (list.lines().skip(1)).filter_map(|it| it.split_whitespace().next());
    assert_eq!(
        names(&schema["definitions"]["rule"]["enum"]),
        rules.collect()
    );
}

fn names(keys_or_choices: &Value) -> BTreeSet<&str> {
    match keys_or_choices {
        Value::Array(choices) => choices.iter().filter_map(Value::as_str).collect(),
        keys => (keys.as_object().unwrap().keys().map(String::as_str)).collect(),
    }
}
