//! Keeps the rules' pages true, and `docs/rules.md` equal to them.

mod common;

use common::Tree;
use std::fmt::Write;
use std::path::Path;
use threadchart_rules::Rule;

const UPDATE: &str = "UPDATE_DOCS";

#[test]
fn the_reference_is_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules.md");
    if std::env::var_os(UPDATE).is_some() {
        std::fs::write(&path, reference()).unwrap();
    }
    let written = std::fs::read_to_string(path).unwrap();
    assert!(
        written.lines().eq(reference().lines()),
        "docs/rules.md is stale; run `{UPDATE}=1 cargo test --test rule_pages`"
    );
}

#[test]
fn each_example_is_judged_as_its_page_says() {
    let mut faults = Vec::new();
    for rule in Rule::all() {
        let page = rule.page();
        for heading in ["Reported", "Instead"] {
            let examples = examples(&page, heading);
            assert!(!examples.is_empty(), "{} lacks `{heading}`", rule.name);
            for (file, source) in examples {
                let tree = Tree::new(&[(file, source)]);
                let document = tree.run(&["check", "--format", "json"]).json();
                let found = document["findings"].as_array().unwrap();
                let found: Vec<_> = found
                    .iter()
                    .map(|it| it["rule"].as_str().unwrap())
                    .collect();
                let is_right = match heading {
                    "Reported" => found.contains(&rule.name),
                    _ => found.is_empty(),
                };
                let gaps = document["gaps"].as_array().unwrap();
                if !is_right || gaps.iter().any(|gap| gap["kind"] == "syntax") {
                    faults.push(format!(
                        "{}, {heading}, {file}: {found:?} {gaps:?}",
                        rule.name
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The fences under a heading, each with a name for its file.
fn examples<'a>(page: &'a str, heading: &str) -> Vec<(&'static str, &'a str)> {
    let sections = page.split("\n## ").filter(|it| it.starts_with(heading));
    let fences = sections.flat_map(|it| it.split("```").skip(1).step_by(2));
    let named = fences.map(|fence| match fence.split_once('\n').unwrap() {
        ("java", source) => ("Example.java", source),
        ("rust", source) => ("example.rs", source),
        (other, _) => panic!("a fence of `{other}` under `{heading}`"),
    });
    named.collect()
}

fn reference() -> String {
    let mut text = format!(
        "<!-- Written from the rules' doc comments by `{UPDATE}=1 cargo test --test rule_pages`. -->\n\n\
         # Rules\n\n\
         What [`check`](check.md) reports. `threadchart explain RULE` prints the same pages.\n\n\
         | Rule | Default level | Reports |\n|---|---|---|\n"
    );
    for rule in Rule::all() {
        let (name, level) = (rule.name, rule.severity.name());
        writeln!(
            text,
            "| [`{name}`](#{name}) | {level} | {} |",
            rule.summary()
        )
        .unwrap();
    }
    for rule in Rule::all() {
        let page = rule.page().replace("\n## ", "\n### ");
        write!(text, "\n## {}\n\n{page}", rule.name).unwrap();
    }
    text
}
