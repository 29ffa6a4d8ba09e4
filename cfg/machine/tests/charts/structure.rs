//! Regions, states, inlining and its bounds.

use crate::source::{java, listing, rust};
use threadchart_machine::{Approximation, StateKind, Statechart};

const RELAY: &str = r#"
    static final BlockingQueue<String> frames = new ArrayBlockingQueue<>(2);
    static final Object log = new Object();
    static void note() {
        synchronized (log) { }
    }
    static void relay() {
        if (frames.poll() != null) {
            note(); // reached
        }
    }
    public static void main(String[] a) throws Exception {
        Thread relay = new Thread(Main::relay, "relay");
        relay.start();
        frames.put(a[0]);
        note();
        relay.join();
    }
"#;

fn regions(chart: &Statechart) -> Vec<&str> {
    let regions = chart
        .states
        .iter()
        .filter(|it| it.name.starts_with("THREAD"));
    let regions = regions.filter(|it| it.kind == StateKind::Xor);
    regions.map(|it| it.description.as_str()).collect()
}

#[test]
fn each_thread_is_a_region_with_its_callees_inlined() {
    insta::assert_snapshot!(listing(&java(RELAY).chart()));
}

#[test]
fn the_environment_stands_in_for_a_thread_that_was_narrowed_away() {
    let source = java(RELAY);
    let chart = source.narrowed(&["relay"], &[]);
    assert_eq!(regions(&chart), ["relay", "environment"]);
    source.check_chart(&chart);
    insta::assert_snapshot!(listing(&chart));
}

#[test]
fn narrowing_to_an_object_leaves_out_the_others() {
    let chart = java(RELAY).narrowed(&[], &["frames"]);
    let listed = listing(&chart);
    assert!(listed.contains("sends on Main.frames"), "{listed}");
    assert!(!listed.contains("calls Main.note"), "{listed}");
}

#[test]
fn source_without_threads_has_one_state_for_each_node() {
    let source = java(
        "
        int sign(int value) {
            if (value < 0) {
                return -1;
            }
            return 1;
        }
        ",
    );
    insta::assert_snapshot!(listing(&source.chart()));
}

#[test]
fn programs_are_alternatives() {
    let main = |name| {
        format!(
            "static class {name} {{ public static void main(String[] a) {{\n System.exit(0); // alone\n }} }}"
        )
    };
    let source = java(&(main("First") + &main("Second")));
    let chart = source.chart();
    source.check_chart(&chart);
    insta::assert_snapshot!(listing(&chart));
}

#[test]
fn a_literal_count_of_instances_is_kept_up_to_a_cap() {
    let instances = |bound: &str| {
        let source = rust(&format!(
            "fn main() {{ for _ in 0..{bound} {{ thread::spawn(|| ()); }} }}"
        ));
        let chart = source.chart();
        let is_noted = chart
            .approximations
            .contains_key(&Approximation::FewerInstances);
        (regions(&chart).len() - 1, is_noted)
    };
    assert_eq!(instances("3"), (3, false));
    assert_eq!(instances("100"), (8, true));
    assert_eq!(instances("std::env::args().count()"), (2, true));
}

#[test]
fn recursion_is_cut() {
    let source = rust(
        "
        static LOCK: Mutex<u32> = Mutex::new(0);
        fn descend() {
            if *LOCK.lock().unwrap() > 0 {
                descend();
            }
        }
        fn main() {
            descend();
        }
        ",
    );
    let chart = source.chart();
    assert!(
        chart
            .approximations
            .contains_key(&Approximation::RecursionCut)
    );
    source.check_chart(&chart);
}

#[test]
fn calls_that_double_at_each_level_come_to_share_their_callees() {
    let levels = (1..40).map(|it| format!("static void f{it}() {{ f{0}(); f{0}(); }}\n", it - 1));
    let ends = "static synchronized void f0() { } public static void main(String[] a) { f39(); }";
    let chart = java(&(levels.collect::<String>() + ends)).chart();
    let approximations: Vec<_> = chart.approximations.keys().collect();
    assert_eq!(approximations, [&Approximation::SharedCallee]);
    assert!(
        chart.transitions.len() < 100_000,
        "{}",
        chart.transitions.len()
    );
    assert!(chart.notes().any(|it| it.contains("over-approximates")));
    assert!(
        chart
            .transitions
            .iter()
            .any(|it| it.description.starts_with("locks"))
    );
}

#[test]
fn past_the_budget_threads_are_left_out_and_the_environment_stands_in() {
    let branches = "if (a.length > 0) { queue.add(a[0]); }".repeat(200);
    let starts = "new Thread(() -> produce(a)).start();".repeat(300);
    let chart = java(&format!(
        "static final BlockingQueue<String> queue = new LinkedBlockingQueue<>();
        static void produce(String[] a) {{ {branches} }}
        public static void main(String[] a) throws Exception {{ {starts} queue.take(); }}"
    ))
    .chart();
    let left_out = chart.approximations[&Approximation::ThreadLeftOut];
    let regions = regions(&chart);
    assert_eq!(regions.len() + left_out, 302);
    assert_eq!(regions.last(), Some(&"environment"));
    assert!(chart.transitions.len() < 70_000);
}

#[test]
fn a_large_thread_among_many_small_ones_is_whole_if_all_fit() {
    let starts = "new Thread(() -> step(a)).start();".repeat(40);
    let steps = "step(a);".repeat(150);
    let branches = "if (a.length > 0) { queue.add(a[0]); }".repeat(8);
    let chart = java(&format!(
        "static final BlockingQueue<String> queue = new LinkedBlockingQueue<>();
        static void step(String[] a) {{ {branches} }}
        public static void main(String[] a) {{ {starts} {steps} }}"
    ))
    .chart();
    assert!(chart.approximations.is_empty());
    assert!(chart.transitions.len() > 3000);
}
