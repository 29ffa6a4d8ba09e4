//! Real output against its schema, made strict: a key that the schema lacks is a failure.

use crate::common::{Outcome, Tree, fixture};
use crate::{setup, validate};
use serde_json::json;

/// Runs each command line in `tree`.
#[track_caller]
fn conforms(tree: &Tree, schema: &str, lines: &[&str]) {
    let document = |line: &&str| {
        let words = shlex::split(line).unwrap();
        let mut arguments = Vec::from_iter(words.iter().map(String::as_str));
        arguments.insert(1, "--format=json");
        let outcome = Outcome::of(&mut setup::threadchart(tree, &arguments));
        assert!(!outcome.stdout.is_empty(), "{line}: {}", outcome.stderr);
        (line.to_string(), outcome.json())
    };
    let documents = Vec::from_iter(lines.iter().map(document));
    validate("strictly", schema, &documents).exits(0);
}

/// Two threads that can deadlock, a decision, an assertion and a justified statement.
const BANK: &str = include_str!("../../fixtures/shipped/bank.rs");
const RUN_BANK: &str = "sh -c 'rustc --edition 2021 bank.rs && ./bank'";

fn models_and_bank() -> Tree {
    let tree = Tree::copy_of(&fixture("models"));
    tree.write("bank.rs", BANK);
    tree
}

#[test]
fn only_the_strict_form_refuses_a_later_key_and_both_miss_a_lost_one() {
    let mut document = models_and_bank().run(&["check", "--format=json"]).json();
    document["findings"][0]["related"][0]["later"] = json!(1);
    let mut documents = [("check".to_owned(), document)];
    validate("as-shipped", "check", &documents).exits(0);
    validate("strictly", "check", &documents)
        .exits(1)
        .complains("later");
    let finding = documents[0].1["findings"][0].as_object_mut().unwrap();
    finding.remove("line");
    for mode in ["as-shipped", "strictly"] {
        validate(mode, "check", &documents)
            .exits(1)
            .complains("line");
    }
}

#[test]
fn of_check() {
    let tree = Tree::new(&[("gone.rs", BANK), ("known.rs", BANK)]);
    tree.run(&["check", "--baseline=known.json", "--update-baseline"])
        .exits(0);
    tree.write("gone.rs", "fn main( {");
    tree.write("new.rs", BANK);
    let allowed = "JOURNAL.lock().unwrap(); // threadchart: allow(lock-order-cycle) rare";
    tree.write(
        "quiet.rs",
        BANK.replace("JOURNAL.lock().unwrap();", allowed),
    );
    conforms(&tree, "check", &["check --baseline known.json"]);
}

#[test]
fn of_requirements() {
    let lines = ["requirements --criteria all --prove"];
    conforms(&Tree::copy_of(&fixture("criteria")), "requirements", &lines);
}

#[test]
fn of_explore() {
    let lines = [
        "explore bank.rs",
        "explore protocol3.pnml --max-states 1000",
        "explore payload.scxml --max-states 2",
    ];
    conforms(&models_and_bank(), "explore", &lines);
}

#[test]
fn of_generate() {
    let lines = [
        "generate iso_transport.dot --method wp",
        "generate bank.rs --method tour",
        "generate bank.rs --criterion all-edges",
        "generate payload.scxml --purpose 'possibly output(frame)'",
        "generate payload.scxml --purpose 'EF false'",
    ];
    conforms(&models_and_bank(), "generate", &lines);
}

#[test]
fn of_verify() {
    let tree = models_and_bank();
    for file in ["schema.sql", "payment.sql", "payment.ctl"] {
        tree.write(
            file,
            std::fs::read(fixture("sql/payment").join(file)).unwrap(),
        );
    }
    let faulty =
        "CREATE PROCEDURE p @a int AS BEGIN BEGIN TRANSACTION; IF @a = 1 RETURN; COMMIT; END";
    tree.write("faulty.sql", faulty);
    let lines = [
        "verify bank.rs",
        "verify bank.rs --max-states 2",
        "verify payload.scxml --ctl 'exposing leads to output(frame)'",
        "verify payload.scxml --ctl 'possibly output(frame)'",
        "verify schema.sql payment.sql --properties payment.ctl",
        "verify faulty.sql",
    ];
    conforms(&tree, "verify", &lines);
}

#[test]
fn of_mutate() {
    let lines = [
        "mutate iso_transport.dot --tests iso_transport.tour.txt --sample 10",
        "mutate iso_transport.dot --rank --sample 10",
        "mutate iso_transport.dot --measures --operators TraArcDel",
        "mutate protocol3.pnml --complete --sample 5 --verbose",
        "mutate payload.scxml --strategy basic --complete --sample 2 --max-states 20",
        &format!("mutate bank.rs --sample 5 --cost 1 --timeout 2s -- {RUN_BANK}"),
    ];
    conforms(&models_and_bank(), "mutate", &lines);
}

#[test]
fn of_cover_and_report() {
    let lines = [
        &format!("cover --criteria all --steer --budget 1s -- {RUN_BANK}"),
        "report --fail-under 50",
    ];
    conforms(&Tree::new(&[("bank.rs", BANK)]), "cover", &lines);
}

#[test]
fn of_confirm() {
    let line = format!("confirm . -- {RUN_BANK}");
    conforms(&Tree::new(&[("bank.rs", BANK)]), "confirm", &[&line]);
}
