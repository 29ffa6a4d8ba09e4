//! Ids are unique, and follow a requirement through edits that leave it alone.

use crate::common::{Tree, fixture};
use crate::{RELAY, required, requirements, text};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

const ALL: &str = "all-nodes,all-edges,all-nodes-s,all-nodes-r,all-edges-s,all-defs,all-c-uses,all-p-uses,\
                   all-s-uses,all-s-c-uses,all-s-p-uses,all-comm-uses";

/// Each id with its sentence, less its white space and the digits of line numbers.
fn by_id(requirements: &[Value]) -> BTreeMap<String, String> {
    let entry = |it: &Value| {
        let sentence =
            text(&it["description"]).replace(|it: char| it == ' ' || it.is_ascii_digit(), "");
        (text(&it["id"]).to_owned(), sentence)
    };
    let entries: BTreeMap<_, _> = requirements.iter().map(entry).collect();
    assert_eq!(entries.len(), requirements.len(), "an id is repeated");
    entries
}

#[test]
fn ids_survive_reformatting_and_comments() {
    let before = required("Relay.java", RELAY, ALL);
    assert_eq!(
        before
            .iter()
            .map(|it| text(&it["criterion"]))
            .collect::<BTreeSet<_>>()
            .len(),
        12
    );
    let spread = RELAY
        .replace('(', " (\n/* why */ ")
        .replace(" {", "\n{")
        .replace(" + ", "+");
    assert_eq!(by_id(&required("Relay.java", &spread, ALL)), by_id(&before));
}

#[test]
fn ids_survive_new_code_elsewhere() {
    let edited = RELAY
        .replace(
            "    void sense() {",
            "    void sense(int times) { publish(times); }\n    void sense() {",
        )
        .replace("relay::sense", "() -> relay.sense()");
    let more = edited
        .replace(
            "    void log() {",
            "    int spare(int a) { return a > 0 ? 1 : 2; }\n    void log() {",
        )
        .replace("sent++;", "sent++; if (System.in == null) System.gc();");
    let after = by_id(&required("Relay.java", &more, ALL));
    for (id, sentence) in by_id(&required("Relay.java", &edited, ALL)) {
        assert!(after.contains_key(&id), "{sentence}");
    }
}

#[test]
fn ids_ignore_the_braces_and_commas_that_a_formatter_adds() {
    let ids = |source| {
        by_id(&required("lib.rs", source, "all-nodes,all-c-uses"))
            .into_keys()
            .collect::<Vec<_>>()
    };
    assert_eq!(
        ids("fn f(a: u8, b: u8) { g(a, b, |x| h(x)); }"),
        ids("fn f(\na: u8,\nb: u8,\n) {\ng(\na,\nb,\n|x| {\nh(x)\n},\n);\n}")
    );
}

#[test]
fn ids_are_the_same_in_any_folder() {
    let (here, there) = (Tree::copy_of(&fixture("examples")), Tree::new(&[]));
    for file in here.files() {
        there.write(format!("deeper/down/{file}"), here.read(&file));
    }
    let ids = |tree, path| {
        by_id(&requirements(tree, &[path, "--criteria", ALL]))
            .into_keys()
            .collect::<Vec<_>>()
    };
    assert!(ids(&here, ".").len() > 500);
    assert_eq!(ids(&here, "."), ids(&there, "deeper"));
}
