//! Source programs: what counts as a deadlock, and how one is told.

use crate::common::Tree;
use crate::{counts, explore};

const INVERSION: &str = r#"class Main {
    static final Object a = new Object(), b = new Object();
    public static void main(String[] arguments) {
        new Thread(() -> {
            synchronized (b) {
                synchronized (a) { }
            }
        }, "radio").start();
        synchronized (a) {
            synchronized (b) { }
        }
    }
}"#;

#[test]
fn a_deadlock_is_told_by_thread_and_line() {
    let tree = Tree::new(&[("Main.java", INVERSION)]);
    let document = explore(&tree, &[]).exits(1).json();
    let stuck = document["witness"]["stuck"].as_array().unwrap();
    assert_eq!(Vec::from_iter(stuck.iter().map(|it| &it["line"])), [10, 6]);
    assert_eq!(stuck[0]["held_by"][0], "radio");
    tree.run(&["explore"])
        .prints("held by radio")
        .prints("The verdict is of the model");
}

#[test]
fn threads_that_all_end_are_no_deadlock() {
    let tree = Tree::new(&[("Main.java", &INVERSION.replace("(b)", "(a)"))]);
    let [whole, reduced] =
        [&["--no-reduce"][..], &[]].map(|it| counts(&explore(&tree, it).exits(0).json()));
    assert!(reduced[0] < whole[0]);
}

#[test]
fn a_waiting_thread_hangs_java_and_ends_with_a_rust_main() {
    let java = "class Main { public static void main(String[] arguments) {
        var gate = new java.util.concurrent.Semaphore(0);
        new Thread(() -> gate.acquireUninterruptibly()).start();
    } }";
    let rust = "fn main() {
        let gate = std::sync::Barrier::new(2);
        let waiter = std::thread::spawn(move || { gate.wait(); });
    }";
    let joined = rust.replace("});", "}); waiter.join().unwrap();");
    for (file, text, status) in [
        ("Main.java", java, 1),
        ("main.rs", rust, 0),
        ("main.rs", &joined, 1),
    ] {
        explore(&Tree::new(&[(file, text)]), &[]).exits(status);
    }
}

#[test]
fn programs_are_explored_one_by_one() {
    let sound = INVERSION.replace("Main", "Sound").replace("(b)", "(a)");
    let tree = Tree::new(&[("Main.java", INVERSION), ("Sound.java", &sound)]);
    let document = explore(&tree, &[]).exits(1).json();
    let programs = document["programs"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(programs.iter().map(|it| &it["deadlocks"])),
        [1, 0]
    );
}

#[test]
fn a_queue_that_grows_without_end_is_a_limit() {
    let java = "class Main { public static void main(String[] arguments) {
        var queue = new java.util.concurrent.LinkedBlockingQueue<String>();
        new Thread(() -> { while (true) queue.poll(); }).start();
        while (true) queue.add(\"ping\");
    } }";
    let tree = Tree::new(&[("Main.java", java)]);
    let document = explore(&tree, &["--no-reduce"]).exits(3).json();
    assert_eq!(document["limit"]["counter"], "queue_messages");
}

/// Thirty races, one after another, each of which leaves one of two values behind.
fn races_in_turn(ending: &str) -> Tree {
    let phases = (0..30).map(|it| {
        format!(
            "static volatile boolean up{it};
            static void race{it}() throws Exception {{
                Thread rival = new Thread(() -> up{it} = true);
                rival.start();
                up{it} = false;
                rival.join();
                if (up{it}) {{ synchronized (Main.class) {{ }} }}
            }}"
        )
    });
    let calls = String::from_iter((0..30).map(|it| format!("race{it}();")));
    let main =
        format!("public static void main(String[] a) throws Exception {{ {calls} {ending} }}");
    let source = format!("class Main {{ {} {main} }}", String::from_iter(phases));
    Tree::new(&[("Main.java", &source)])
}

#[test]
fn what_a_finished_phase_leaves_behind_does_not_multiply_the_states() {
    let tree = races_in_turn("");
    explore(&tree, &["--max-states", "5000"]).exits(0);
    tree.run_line("verify --max-states 5000").exits(0);
    explore(&tree, &["--max-states", "5000", "--no-reduce"]).exits(3);
}

#[test]
fn a_deadlock_is_shown_even_where_its_kin_are_too_many_to_count() {
    let tree = races_in_turn("new java.util.concurrent.Semaphore(0).acquire();");
    let document = explore(&tree, &["--max-states", "5000"]).exits(1).json();
    assert_eq!(document["complete"], false);
    assert_eq!(document["witness"]["stuck"][0]["thread"], "main");
}
