//! What `generate --criterion` prints, and what it refuses.

use crate::common::{Tree, fixture};
use crate::{list, text};

const HANDOVER: &str = "import java.util.concurrent.*;
class Main {
    static final BlockingQueue<String> jobs = new LinkedBlockingQueue<>();
    public static void main(String[] a) throws Exception {
        new Thread(() -> jobs.add(\"\"), \"feeder\").start();
        if (a.length > 0) {
            jobs.take();
        }
    }
    static int unused(int value) {
        return value > 0 ? 1 : 0;
    }
}";

fn handover() -> Tree {
    Tree::new(&[("Main.java", HANDOVER)])
}

#[test]
fn a_case_reads_as_steps_and_says_what_it_relies_on() {
    let outcome = handover()
        .run(&["generate", "--criterion", "all-edges-s"])
        .exits(0);
    outcome
        .prints("main    Main.java:6  ? true: a.length > 0")
        .prints("feeder  Main.java:5    sends on Main.jobs")
        .prints("? 1 step: a free choice")
        .prints("all-edges-s: 2 requirements; 2 covered by 1 case, 0 infeasible, 0 with neither");
}

#[test]
fn the_totals_are_those_of_the_exported_chart_and_its_flat_machine() {
    let tree = handover();
    let suite = tree.json(&[
        "generate",
        "--criterion",
        "all-edges-s",
        "--charts",
        "charts",
    ]);
    let explored = tree.json(&["explore", ".", "--no-reduce"]);
    for count in ["states", "transitions"] {
        assert_eq!(suite["flat"][count]["total"], explored[count]);
    }
    assert_eq!(
        tree.read("charts/chart-1.scxml"),
        tree.run(&["export", "--format", "scxml"]).stdout
    );
}

#[test]
fn code_that_no_entry_reaches_is_called_directly() {
    let suite = handover().json(&["generate", "--criterion", "all-p-uses"]);
    assert_eq!(suite["requirements"]["open"], 0);
    let direct = list(&suite["tests"])
        .iter()
        .find(|it| it["program"].is_null())
        .unwrap();
    assert_eq!(text(&direct["steps"][0]["action"]), "calls Main.unused");
}

#[test]
fn a_definition_that_is_always_overwritten_first_gets_no_case() {
    let source = "class Main { static synchronized void use(int it) { }
        public static void main(String[] a) {
            int value = 1;
            for (int i = 0; i < 2; i++) { value = 2; }
            use(value);
        } }";
    let suite =
        Tree::new(&[("Main.java", source)]).json(&["generate", "--criterion", "all-c-uses"]);
    let uncovered: Vec<_> = list(&suite["uncovered"])
        .iter()
        .map(|it| [&it["from"]["line"], &it["to"]["line"]])
        .collect();
    assert_eq!(uncovered, [[3, 5]]);
}

#[test]
fn a_criterion_that_no_chart_can_tell_is_refused_by_name() {
    let outcome = handover().run(&["generate", "--criterion", "all-comm-uses"]);
    outcome.exits(2).complains("no cases for `all-comm-uses`");
}

#[test]
fn cases_do_not_depend_on_the_number_of_jobs() {
    let tree = Tree::copy_of(&fixture("examples/obc-rust"));
    let [one, many] = ["1", "4"].map(|jobs| {
        tree.run(&[
            "generate",
            "--criterion",
            "all-nodes-r",
            "--thread",
            "dispatcher",
            "-j",
            jobs,
        ])
        .exits(0)
        .stdout
    });
    assert_eq!(one, many);
}
