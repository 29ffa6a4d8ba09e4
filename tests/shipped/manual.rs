//! `man`, read by groff.

use crate::command_names;
use crate::common::{Outcome, Tree};
use std::process::Command;

#[test]
fn each_command_has_a_page_that_groff_sets_without_a_warning() {
    let tree = Tree::new(&[]);
    tree.run(&["man", "--out", "man1"]).exits(0);
    let names = command_names().into_iter();
    let pages = names.map(|it| format!("man1/threadchart-{it}.1"));
    let mut pages = Vec::from_iter(pages.chain(["man1/threadchart.1".to_owned()]));
    pages.sort();
    assert_eq!(tree.files(), pages);

    let mut groff = Command::new("groff");
    groff.args(["-man", "-ww", "-Tutf8", "-P-cbou"]).args(pages);
    let set = Outcome::of(groff.current_dir(tree.path(""))).exits(0);
    let set = set.prints("threadchart-check(1)").prints("--deny-gaps");
    assert_eq!(set.stderr, "");
}

#[test]
fn one_page_goes_to_standard_output() {
    let tree = Tree::new(&[]);
    tree.run(&["man"]).exits(0).prints(".TH threadchart 1");
    tree.run(&["man", "cover"])
        .exits(0)
        .prints(".TH threadchart-cover 1");
    tree.run(&["man", "chekc"])
        .exits(2)
        .complains("no command `chekc`");
}
