//! Sessions: their tests, marks and results, and how they resume and merge.

use crate::common::{Outcome, Tree};
use crate::{TOUR, W, id_of, json, list, models, mutate};
use std::process::Command;

const AGAIN: &str = "iso_transport.dot --session s";
const STRAY: &str = "add s1 -T_Dreq-> s2, with no output";

fn session() -> Tree {
    let tree = models();
    mutate(&tree, &format!("{W} --session s")).exits(0);
    tree
}

#[test]
fn tests_are_imported_once_and_added() {
    let tree = session();
    assert_eq!(json(&tree, AGAIN)["operators"], json(&tree, W)["operators"]);
    let files = ["s/tests.txt", "s/results.tsv"].map(|it| tree.read(it));
    json(&tree, &format!("{W} --session s"));
    assert_eq!(
        ["s/tests.txt", "s/results.tsv"].map(|it| tree.read(it)),
        files
    );

    let added = mutate(&tree, &format!("{AGAIN} --add-test T_Dreq,T_Creq")).exits(0);
    added
        .complains("on T_Dreq it gives nothing; on T_Creq it gives CR")
        .prints("kills 345 of 378");
    assert_eq!(
        tree.read("s/tests.txt"),
        format!("{}T_Dreq,T_Creq\n", files[0])
    );
    assert_eq!(json(&tree, &format!("{AGAIN} --complete"))["score"], 1.0);
    assert_eq!(
        json(&tree, "iso_transport.dot --tests s/tests.txt")["score"],
        1.0
    );
}

#[test]
fn disabling_a_test_revives_the_mutants_that_only_it_killed() {
    let tree = session();
    let before = json(&tree, AGAIN);
    let last = list(&before, "tests").last().unwrap();
    assert_eq!(last["place"], "s/tests.txt:23");
    let all = tree.read("iso_transport.w.txt");
    tree.write("fewer.txt", all.trim_end().rsplit_once('\n').unwrap().0);
    let expected = json(&tree, "iso_transport.dot --tests fewer.txt");
    assert!(expected["score"].as_f64() < before["score"].as_f64());

    let disabled = json(
        &tree,
        &format!("{AGAIN} --disable {}", last["id"].as_str().unwrap()),
    );
    assert_eq!(
        [&disabled["operators"], &disabled["mutants"]],
        [&expected["operators"], &expected["mutants"]]
    );
    assert_eq!(
        json(&tree, &format!("{W} --session s"))["score"],
        expected["score"]
    );
    assert_eq!(
        json(&tree, &format!("{AGAIN} --enable 23"))["score"],
        before["score"]
    );
    assert_eq!(
        json(&tree, &format!("{AGAIN} --remove 23"))["score"],
        expected["score"]
    );
    mutate(&tree, &format!("{AGAIN} --remove 1"))
        .exits(2)
        .complains("no test with the id or line `1`");
}

#[test]
fn a_mutant_is_shown_beside_the_model_with_its_killers() {
    let tree = models();
    let id = id_of(
        &json(&tree, &format!("{W} --status killed")),
        "s2 -T_Cresp/CC-> s4 does not give CC",
    );
    let shown = &json(&tree, &format!("{W} --show {id}"))["mutants"][0];
    assert_eq!(list(shown, "killed_by"), [7, 15, 16, 17, 18, 19, 20, 21]);
    let text = mutate(&tree, &format!("{W} --show {id}")).exits(0);
    text.prints("killed by iso_transport.w.txt:8, ")
        .prints("T_Cresp  gives CC      gives nothing");
}

#[test]
fn a_mark_lasts_and_is_doubted_when_it_is_wrong() {
    let tree = session();
    let id = id_of(&json(&tree, AGAIN), STRAY);
    let marking = mutate(
        &tree,
        &format!("{AGAIN} --mark-equivalent {id} --reason unspecified"),
    );
    marking.exits(0).complains("there is a test that kills it");
    let document = json(&tree, &format!("{AGAIN} --status marked"));
    assert_eq!(
        [&document["total"]["equivalent"], &document["marked"]],
        [28, 1]
    );
    assert_eq!(document["mutants"][0]["reason"], "unspecified");

    // The id does not depend on the order of the model's lines.
    let mut lines = Vec::from_iter(tree.read("iso_transport.dot").lines().map(str::to_owned));
    let edges = Vec::from_iter(lines.extract_if(.., |it| it.contains('/') && it.contains("->")));
    lines.splice(lines.len() - 1..lines.len() - 1, edges.into_iter().rev());
    tree.write("iso_transport.dot", lines.join("\n"));
    assert_eq!(json(&tree, AGAIN)["marked"], 1);
    assert_eq!(
        json(&tree, &format!("{AGAIN} --unmark {id}"))["score"],
        0.9074
    );
    mutate(&tree, &format!("{AGAIN} --mark-equivalent x"))
        .exits(2)
        .complains("no mutant of this run");
}

#[test]
fn a_mark_whose_mutant_is_gone_is_named() {
    let tree = session();
    let id = id_of(&json(&tree, AGAIN), STRAY);
    let marking = mutate(&tree, &format!("{AGAIN} --mark-equivalent {id}")).exits(0);
    let sampled = mutate(&tree, &format!("{AGAIN} --sample 1")).exits(0);
    assert!(!(marking.stderr + &sampled.stderr).contains("--unmark"));
    let renamed = tree.read("iso_transport.dot").replace("s2", "waiting");
    tree.write("iso_transport.dot", renamed);
    mutate(&tree, AGAIN)
        .exits(0)
        .complains(&format!("no mutant for 1 mark ({id})"));
}

#[test]
fn a_run_resumes_from_what_is_stored_of_the_same_model() {
    let tree = session();
    let (whole, expected) = (
        tree.read("s/results.tsv"),
        json(&tree, &format!("{AGAIN} -v")),
    );
    tree.write(
        "s/results.tsv",
        Vec::from_iter(whole.lines().take(100)).join("\n"),
    );
    assert_eq!(json(&tree, &format!("{AGAIN} -v")), expected);
    assert_eq!(tree.read("s/results.tsv"), whole);

    // A planted verdict shows that a stored mutant does not run again.
    let line = whole.lines().find(|it| it.contains("\tlive\t")).unwrap();
    tree.write(
        "s/results.tsv",
        whole.replace(
            line,
            &format!("{}\tequivalent", line.split_once("\tlive").unwrap().0),
        ),
    );
    assert_eq!(json(&tree, AGAIN)["total"]["equivalent"], 28);
    tree.write(
        "iso_transport.dot",
        tree.read("iso_transport.dot").replace("T_Cconf", "Confirm"),
    );
    assert_eq!(json(&tree, AGAIN)["total"]["equivalent"], 27);

    tree.write("s/results.tsv", whole.replace("version = 1", "version = 2"));
    mutate(&tree, AGAIN)
        .exits(2)
        .complains("results.tsv:1: it is of version 2");
}

#[test]
fn the_sessions_of_two_branches_merge() {
    let tree = models();
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        ]);
        Outcome::of(git.args(arguments.split(' ')).current_dir(tree.path(""))).exits(0);
    };
    let commit = |flags: &str| {
        json(&tree, &format!("{AGAIN} {flags}"));
        git("add .");
        git("commit -m session");
    };
    git("init -b one");
    commit("--tests iso_transport.tour.txt --add-test CR,T_Dreq");
    let id = id_of(&json(&tree, TOUR), STRAY);
    git("branch two");
    commit(&format!("--add-test N_Dind,CR --mark-equivalent {id}"));
    git("checkout two");
    commit("--tests iso_transport.w.txt --disable 3");
    git("merge --no-edit one");

    let merged = json(&tree, AGAIN);
    assert_eq!(
        (list(&merged, "tests").len(), &merged["marked"]),
        (24, &1.into())
    );
    std::fs::remove_file(tree.path("s/results.tsv")).unwrap();
    assert_eq!(json(&tree, AGAIN)["operators"], merged["operators"]);
}

#[test]
fn a_mutant_that_two_branches_marked_keeps_both_reasons() {
    let tree = session();
    let id = id_of(&json(&tree, AGAIN), STRAY);
    mutate(
        &tree,
        &format!("{AGAIN} --mark-equivalent {id} --reason unused"),
    )
    .exits(0);
    let marks = tree.read("s/equivalent.toml");
    tree.write("s/equivalent.toml", format!("{marks}{id} = \"harmless\"\n"));
    mutate(&tree, &format!("{AGAIN} --status marked"))
        .exits(0)
        .prints("unused; harmless");
}

#[test]
fn no_output_takes_the_place_of_an_input() {
    let tree = session();
    let files = ["iso_transport.dot", "iso_transport.w.txt", "s/tests.txt"];
    let before = files.map(|it| tree.read(it));
    for (flag, file) in [
        ("--out", 0),
        ("--out", 1),
        ("--out", 2),
        ("--save-tests", 0),
        ("--save-tests", 2),
    ] {
        let line = format!("{W} --session s {flag} ./{}", files[file]);
        mutate(&tree, &line).exits(2).complains("would be lost");
    }
    tree.run(&["export", files[0], "--format", "aut", "--out", files[0]])
        .exits(2);
    assert_eq!(files.map(|it| tree.read(it)), before);
}

#[test]
fn a_suite_that_is_completed_in_place_keeps_its_own_lines() {
    let tree = models();
    let own = "# By hand\r\n# disabled: CR,DR\r\nCR, T_Cresp";
    tree.write("own.txt", own);
    let line = "iso_transport.dot --tests own.txt";
    mutate(&tree, &format!("{line} --complete --save-tests own.txt")).exits(0);
    let completed = tree.read("own.txt");
    assert!(completed.starts_with(&format!("{own}\r\n")), "{completed}");
    assert_eq!(json(&tree, line)["score"], 1.0);
    mutate(&tree, &format!("{line} --complete --save-tests own.txt")).exits(0);
    assert_eq!(tree.read("own.txt"), completed);
}
