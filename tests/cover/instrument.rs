//! `instrument`, and reading the logs of its copy.

use crate::common::{Outcome, Tree};
use crate::copy::MAIN;
use crate::setup::statuses;
use std::process::Command;

#[test]
fn the_copy_is_built_by_hand_and_its_logs_are_read() {
    let tree = Tree::new(&[("Main.java", MAIN), ("notes/mine.txt", "mine")]);
    for occupied in [".", "..", "notes", "Main.java"] {
        tree.run(&["instrument", "--out", occupied])
            .exits(2)
            .complains("choose a new folder");
    }
    let instrument = || {
        tree.run(&["instrument", "--criteria=statement", "--out", "the copy"])
            .exits(0)
    };
    instrument();
    // The first copy is neither analysed nor copied by the second run.
    let advice = instrument().prints("into 1 file.").stdout;
    assert!(!tree.path("the copy/the copy").exists());
    assert_eq!(tree.read("Main.java"), MAIN);

    let enter = advice.lines().find(|it| it.starts_with("  cd ")).unwrap();
    let script = format!("{enter} && javac -J-XX:TieredStopAtLevel=1 Main.java && java Main");
    Outcome::of(Command::new("sh").args(["-c", &script])).exits(0);
    let document = tree.json(&["cover", "--logs", "the copy"]);
    assert_eq!(
        statuses(&tree, &document, "statement", "Main.java", "println"),
        ["covered"]
    );

    tree.write("Main.java", MAIN.replace("println", "flush"));
    tree.run(&["cover", "--logs", "the copy"])
        .exits(2)
        .complains("other source");
    tree.run(&["cover", "--logs", "notes"])
        .exits(2)
        .complains("was not written by");
}
