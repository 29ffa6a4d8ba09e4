//! Properties of source, and which verdicts are said to carry over to the program.

use crate::common::{Tree, fixture};
use crate::{each, verdict};

/// `count` does not synchronise, so only a property brings it into the chart.
const GUARDED: &str = "public class Main {
    static final Object gate = new Object();
    static int total;
    static void count() {
        total++;
    }
    public static void main(String[] arguments) {
        new Thread(() -> { synchronized (gate) { count(); } }, \"left\").start();
        new Thread(() -> { synchronized (gate) { count(); } }, \"right\").start();
    }
}";

const PIPELINE: &str = "use std::sync::mpsc::sync_channel;
use std::thread::Builder;
fn main() {
    let (orders, inbox) = sync_channel(1);
    let (replies, answers) = sync_channel(1);
    let worker = Builder::new().name(\"worker\".into()).spawn(move || {
        for order in inbox {
            replies.send(order).unwrap();
        }
    }).unwrap();
    Builder::new().name(\"clock\".into()).spawn(|| loop { std::thread::yield_now() }).unwrap();
    orders.send(1).unwrap();
    answers.recv().unwrap();
    drop(orders);
    worker.join().unwrap();
}";

fn outcome(tree: &Tree, formula: &str, flags: &[&str]) -> String {
    let verdict = verdict(tree, ".", formula, flags);
    format!("{} {}", verdict["verdict"], verdict["scope"]).replace('"', "")
}

#[test]
fn a_verdict_carries_over_only_by_a_proof_or_by_a_forced_run() {
    let excluded = "never in(left, count) & at(right, Main.java:5)";
    let unlocked = GUARDED.replacen("synchronized (gate) { count(); }", "count();", 1);
    let by_data = GUARDED.replacen(
        "synchronized (gate) { count(); }",
        "if (arguments.length > 7) count();",
        1,
    );
    // The chart gives these two regions, and a third thread would lack one.
    let many = GUARDED.replacen("new Thread", "while (Math.random() < 0.5) new Thread", 1);
    // Only an exception gets round the lock, and the usual chart throws none.
    let in_handler = GUARDED.replacen(
        "synchronized (gate) { count(); }",
        "try { System.gc(); } catch (RuntimeException e) { count(); }",
        1,
    );
    let variants = [
        (GUARDED, "true program"),
        (&unlocked, "false program"),
        (&by_data, "false model"),
        (&many, "true model"),
        (&in_handler, "true model"),
    ];
    for (source, expected) in variants {
        assert_eq!(
            outcome(&Tree::new(&[("Main.java", source)]), excluded, &[]),
            expected,
            "{source}"
        );
    }
    let tree = Tree::new(&[("Main.java", GUARDED)]);
    let formulas = [
        ("always in(count) -> held(gate)", "true program"),
        (
            "possibly holds(left, gate) & holds(right, gate)",
            "false program",
        ),
        ("possibly holds(left, gate) & blocked(right)", "true model"),
        ("possibly ended(right) & !running(left)", "true program"),
        ("AG !deadlock", "true model"),
        ("eventually terminated", "true model"),
        ("EF EX held(gate)", "true model"),
    ];
    for (formula, expected) in formulas {
        assert_eq!(outcome(&tree, formula, &[]), expected, "{formula}");
    }
    for (formula, cause) in [
        (
            "EF held(gaet)",
            "column 9: no lock is named `gaet`; the nearest is `Main.gate`",
        ),
        ("EF in(left, cuont)", "the nearest is `Main.count`"),
        (
            "EF at(Main.java:90)",
            "no thread runs any code at Main.java:90",
        ),
        ("EF gate", "`held(gate)`"),
    ] {
        tree.run(&["verify", ".", "--ctl", formula])
            .exits(2)
            .complains(cause);
    }
}

#[test]
fn an_order_is_answered_on_fair_runs() {
    let tree = Tree::new(&[("main.rs", PIPELINE)]);
    let answered = "sends(orders) leads to receives(answers)";
    let run = &verdict(&tree, ".", answered, &[])["witness"];
    let (threads, start) = (
        each(&run["steps"], "thread"),
        run["loop_start"].as_u64().unwrap(),
    );
    assert!(
        threads[start as usize..].iter().all(|&it| it == "clock"),
        "{run}"
    );
    assert_eq!(outcome(&tree, answered, &["--fair"]), "true model");
    // The clock never ends, but the process does.
    assert_eq!(outcome(&tree, "AF terminated", &["--fair"]), "true model");
    assert_eq!(
        outcome(&tree, "sends(orders) precedes full(replies)", &[]),
        "true program"
    );
    tree.run(&["verify", ".", "--ctl", answered, "--diagrams", "out"])
        .exits(1)
        .prints("main.rs:12");
    roxmltree::Document::parse(&tree.read("out/1-sends-orders-leads-to-receives-answers.svg"))
        .unwrap();
    let generated = tree.json(&["generate", ".", "--purpose", "possibly full(replies)"]);
    let last = generated["tests"][0]["inputs"]
        .as_array()
        .unwrap()
        .last()
        .unwrap();
    assert!(
        generated["legend"][last.as_str().unwrap()]
            .as_str()
            .unwrap()
            .contains("sends on")
    );
}

#[test]
fn the_built_in_properties_find_a_deadlock_that_a_busy_thread_hides() {
    let source = "public class Main {
        static final Object a = new Object(), b = new Object();
        public static void main(String[] arguments) {
            new Thread(() -> { synchronized (a) { synchronized (b) { } } }).start();
            new Thread(() -> { synchronized (b) { synchronized (a) { } } }).start();
            while (true) { Thread.yield(); }
        }
    }";
    let outcome = Tree::new(&[("Main.java", source)])
        .run(&["verify"])
        .exits(1);
    outcome
        .prints("true: no deadlock")
        .prints("FALSE: no lock is held for good");
}

#[test]
fn the_example_meets_its_properties() {
    let tree = Tree::copy_of(&fixture("examples/obc-java"));
    let report = tree.json(&[
        "verify",
        ".",
        "--properties",
        "properties.ctl",
        "--deny-vacuous",
    ]);
    assert!(each(&report["properties"], "scope").contains(&"program"));
}
