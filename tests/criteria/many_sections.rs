//! Places that are alike share their edges, and places that differ do not.

use crate::common::Tree;
use crate::{list, marks, required};

fn sections(count: usize) -> String {
    let sections = "synchronized (Main.class) { total++; }\n".repeat(count);
    format!(
        "class Main {{ static int total;\nstatic void work() {{\n{sections}}}\n\
         public static void main(String[] a) {{ new Thread(Main::work).start(); work(); }} }}\n"
    )
}

#[test]
fn the_pairs_of_two_thousand_sections_are_counted() {
    let tree = Tree::new(&[("Main.java", &sections(2000))]);
    let summary = tree.json(&["analyze", "--criteria", "all-edges-s"]);
    assert_eq!(summary["criteria"][0]["open"], 2000 * 2000 + 1);
}

#[test]
fn too_many_pairs_to_list_are_refused() {
    let tree = Tree::new(&[("Main.java", &sections(3200))]);
    (tree.run(&["requirements"]).exits(3)).complains("10,240,001 edges between threads");
}

#[test]
fn a_case_takes_many_pairs_in_turn() {
    let tree = Tree::new(&[("Main.java", &sections(25))]);
    let suite = tree.json(&["generate", "--criterion", "all-edges-s"]);
    assert_eq!(suite["requirements"]["covered"], 25 * 25 + 1);
    assert!(list(&suite["tests"]).len() < 100);
}

#[test]
fn sections_on_either_side_of_a_start_or_a_join_keep_their_own_edges() {
    let source = "class Main {
        public static void main(String[] a) throws Exception {
            Thread other = new Thread(() -> {
                synchronized (Main.class) {} // other
            });
            synchronized (Main.class) {} // before
            other.start();
            synchronized (Main.class) {} // first
            synchronized (Main.class) {} // second
            other.join();
            synchronized (Main.class) {} // after
        }
    }";
    let mut open = required("Main.java", source, "all-edges-s");
    open.retain(|it| it["kind"] == "lock" && it["status"] == "open");
    assert_eq!(
        marks(source, &open),
        [
            "lock before->other",
            "lock first->other",
            "lock other->after",
            "lock other->first",
            "lock other->second",
            "lock second->other",
        ]
    );
}
