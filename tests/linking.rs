//! Programs, order, gaps and the user's library table. `edges.rs` scores the edges themselves.

mod common;

use common::Tree;
use serde_json::Value;

/// Each edge of a kind as `from line->to line`, with `!` after an infeasible one.
fn edges(tree: &Tree, kind: &str, options: &[&str]) -> Vec<String> {
    let document = tree.json(&[&["requirements", "--criteria", "all-edges-s"], options].concat());
    let all = document["requirements"].as_array().unwrap().iter();
    let show = |edge: &Value| {
        let mark = if edge["status"] == "infeasible" {
            "!"
        } else {
            ""
        };
        format!("{}->{}{mark}", edge["from"]["line"], edge["to"]["line"])
    };
    let mut edges: Vec<_> = all.filter(|edge| edge["kind"] == kind).map(show).collect();
    edges.sort();
    edges
}

fn gaps(tree: &Tree, options: &[&str]) -> Vec<String> {
    let document = tree.json(&[&["analyze"], options].concat());
    let all = document["gaps"].as_array().unwrap().iter();
    all.map(|gap| format!("{}: {}", gap["line"], gap["reason"].as_str().unwrap()))
        .collect()
}

/// The first TOML block of the table's manual page.
fn documented_table() -> &'static str {
    first_table(include_str!("../docs/library-table.md"))
}

fn first_table(page: &str) -> &str {
    page.split("```toml")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
}

const OWN_PRIMITIVES: &str = "import acme.os.*;
class Main {
    public static void main(String[] args) {
        Mailbox commands = new Mailbox(), log = new Mailbox();
        Scheduler.launch(() -> commands.fetch());
        commands.post(1);
        log.post(2);
    }
}";

#[test]
fn the_documented_table_makes_a_users_own_queue_and_scheduler_known() {
    let tree = Tree::new(&[("Main.java", OWN_PRIMITIVES)]);
    assert!(edges(&tree, "channel", &[]).is_empty());
    tree.write("threadchart.toml", documented_table());
    assert_eq!(edges(&tree, "channel", &[]), ["6->5"]);
    assert_eq!(edges(&tree, "spawn", &[]), ["5->5"]);
}

#[test]
fn a_configured_entry_is_a_thread_on_the_programs_own_instance() {
    let source = "class Radio {
        synchronized void onFrame() {}
        synchronized void reset() {}
        public static void main(String[] args) { new Radio().reset(); }
    }";
    let tree = Tree::new(&[("Radio.java", source)]);
    assert!(edges(&tree, "lock", &[]).is_empty());
    tree.write("threadchart.toml", documented_table());
    assert_eq!(edges(&tree, "lock", &[]), ["2->2", "2->3", "3->2"]);
}

#[test]
fn an_entry_for_a_wrapper_moves_its_sections_to_its_callers() {
    let source = "pub struct Mutex<T>(std::sync::Mutex<T>);
    impl<T> Mutex<T> {
        fn new(value: T) -> Self { Self(std::sync::Mutex::new(value)) }
        fn lock(&self) -> std::sync::MutexGuard<'_, T> { self.0.lock().unwrap() }
    }
    fn main() {
        let count = Mutex::new(0);
        std::thread::scope(|scope| {
            scope.spawn(|| *count.lock() += 1);
            scope.spawn(|| *count.lock() -= 1);
        });
    }";
    let tree = Tree::new(&[("rtos.rs", source)]);
    assert_eq!(edges(&tree, "lock", &[]), ["4->4"]);
    tree.write("threadchart.toml", documented_table());
    assert_eq!(edges(&tree, "lock", &[]), ["10->9", "9->10"]);
}

#[test]
fn start_and_join_order_makes_edges_infeasible() {
    let source = "use std::sync::{Arc, Mutex};
    fn main() {
        let count = Arc::new(Mutex::new(0));
        *count.lock().unwrap() = 1;
        let shared = count.clone();
        let worker = std::thread::spawn(move || *shared.lock().unwrap() += 1);
        worker.join().unwrap();
        *count.lock().unwrap() = 0;
    }";
    let tree = Tree::new(&[("main.rs", source)]);
    assert_eq!(
        edges(&tree, "lock", &[]),
        ["4->6", "6->4!", "6->8", "8->6!"]
    );
}

#[test]
fn a_join_that_may_time_out_or_be_skipped_orders_nothing() {
    for join in [
        "worker.join(10);",
        "if (args.length > 0) worker.join();",
        "try { risky(); worker.join(); } catch (RuntimeException e) {}",
    ] {
        let source = format!(
            "class Main {{
                static synchronized void work() {{}}
                static synchronized void report() {{}}
                static void risky() {{}}
                public static void main(String[] args) throws Exception {{
                    Thread worker = new Thread(Main::work);
                    worker.start();
                    {join}
                    report();
                }}
            }}"
        );
        let tree = Tree::new(&[("Main.java", &source)]);
        assert_eq!(edges(&tree, "lock", &[]), ["2->3", "3->2"], "{join}");
    }
}

#[test]
fn the_join_of_a_thread_that_cannot_end_is_infeasible() {
    let source = "fn serve() { loop { std::thread::yield_now(); } }
    fn main() {
        let endless = std::thread::spawn(|| serve());
        let brief = std::thread::spawn(|| ());
        brief.join().unwrap();
        endless.join().unwrap();
    }";
    assert_eq!(
        edges(&Tree::new(&[("main.rs", source)]), "join", &[]),
        ["3->6!", "4->5"]
    );
}

#[test]
fn a_thread_that_stores_its_own_handle_can_be_joined_by_it() {
    let source = "class Main implements Runnable {
        volatile Thread runner;
        synchronized void work() {}
        public void run() { runner = Thread.currentThread(); work(); }
        synchronized void stop() throws Exception { if (runner != null) runner.join(); }
        public static void main(String[] args) throws Exception {
            Main server = new Main();
            new Thread(server).start();
            new Thread(() -> Thread.currentThread().getName()).start();
            server.stop();
        }
    }";
    let tree = Tree::new(&[("Main.java", source)]);
    assert_eq!(edges(&tree, "join", &[]), ["4->5"]);
    assert_eq!(edges(&tree, "lock", &[]), ["3->5", "5->3"]);
}

#[test]
fn the_callers_of_a_thread_factory_keep_their_own_tasks_when_contexts_run_out() {
    let calls = "first(); second();".repeat(450);
    let source = format!(
        "class Main {{
            static Thread make(Runnable task) {{ return new Thread(task); }}
            static Thread daemon(Runnable task) {{ Thread it = make(task); it.setDaemon(true); return it; }}
            static void first() {{ daemon(() -> System.gc()).start(); }}
            static void second() {{ daemon(() -> System.gc()).start(); }}
            public static void main(String[] args) {{ {calls} }}
        }}"
    );
    let tree = Tree::new(&[("Main.java", &source)]);
    assert_eq!(edges(&tree, "spawn", &[]), ["4->4", "5->5"]);
}

#[test]
fn what_a_users_function_returns_has_the_type_that_it_declares() {
    let source = "import java.util.concurrent.*;
    import java.util.function.*;
    public class Retry {
        public void after(Function<String, CompletableFuture<String>> attempt) {
            attempt.apply(null).thenRun(() -> System.gc());
        }
    }";
    let tree = Tree::new(&[("Retry.java", source)]);
    assert_eq!(edges(&tree, "spawn", &[]), ["5->5"]);
}

#[test]
fn tests_need_no_annotation_of_their_own_in_testng_and_junit_3() {
    let tree = Tree::new(&[
        (
            "PumpTest.java",
            "@Test public class PumpTest {
                @BeforeMethod public void prime() {}
                @DataProvider public Object[][] rates() { return null; }
                public void starts() {}
                void helps() {}
            }",
        ),
        (
            "ValveTest.java",
            "import junit.framework.TestCase;
            public class ValveTest extends TestCase {
                public void testOpens() {}
                public void helps() {}
            }",
        ),
        (
            "MemoryCheck.java",
            "public class MemoryCheck extends TestCase { public void testBank() {} }",
        ),
    ]);
    let document = tree.json(&["analyze"]);
    let programs = document["programs"].as_array().unwrap().iter();
    let tests = programs.filter(|it| it["kind"] == "test");
    assert_eq!(
        Vec::from_iter(tests.map(|it| &it["name"])),
        ["PumpTest.starts", "ValveTest.testOpens"]
    );
}

#[test]
fn large_code_has_no_race_with_what_its_users_do_in_init() {
    let filler: String = (0..1000).map(|it| format!("void f{it}() {{}}")).collect();
    let source = format!(
        "@ThreadSafe public class Index {{
            private String name;
            private int count;
            public void init(String given) {{ name = given; }}
            public void add() {{ count++; }}
            public synchronized String describe() {{ return name + count; }}
        }}
        class Rest {{ {filler} }}"
    );
    let outcome = Tree::new(&[("Index.java", &source)]).run(&["check", "--format", "json"]);
    let document = outcome.json();
    let findings = document["findings"].as_array().unwrap().iter();
    assert_eq!(Vec::from_iter(findings.map(|it| &it["line"])), [5]);
}

#[test]
fn the_workers_that_a_factory_makes_for_a_pool_are_no_gap() {
    let source = "import java.util.concurrent.*;
    class Main implements ThreadFactory {
        public Thread newThread(Runnable worker) { return new Thread(worker); }
        public static void main(String[] args) {
            Executors.newCachedThreadPool(new Main()).execute(() -> System.gc());
            Executors.newCachedThreadPool(it -> new Thread(it)).execute(() -> System.gc());
            new Thread(() -> System.gc());
        }
    }";
    let gaps = gaps(&Tree::new(&[("Main.java", source)]), &[]);
    assert!(
        matches!(&gaps[..], [only] if only.starts_with("7: ")),
        "{gaps:?}"
    );
}

#[test]
fn a_closure_handed_to_unseen_code_is_a_thread_and_a_gap() {
    let source = "fn main() {
        let (tx, rx) = std::sync::mpsc::channel();
        gpio::on_edge(move || tx.send(1).unwrap());
        rx.recv().unwrap();
    }";
    let tree = Tree::new(&[("main.rs", source)]);
    assert_eq!(edges(&tree, "channel", &[]), ["3->4"]);
    let gaps = gaps(&tree, &[]);
    assert!(
        matches!(&gaps[..], [only] if only.starts_with("3: ") && only.contains("any thread")),
        "{gaps:?}"
    );
}

#[test]
fn a_channel_that_comes_back_from_unseen_code_may_be_one_that_went_in() {
    let source = "use std::sync::mpsc::{Sender, channel};
    fn main() {
        let (tx, rx) = channel();
        registry::put(tx);
        std::thread::spawn(|| {
            let found: Sender<u8> = registry::get();
            found.send(1).unwrap();
        });
        rx.recv().unwrap();
    }";
    assert_eq!(
        edges(&Tree::new(&[("main.rs", source)]), "channel", &[]),
        ["7->9"]
    );
}

#[test]
fn a_lock_of_unknown_origin_is_a_gap_and_lowers_the_resolved_share() {
    let source = "import java.util.concurrent.locks.*;
    class Main {
        public static void main(String[] args) {
            Lock found = vendor.Registry.lock();
            found.lock();
            new ReentrantLock().lock();
        }
    }";
    let tree = Tree::new(&[("Main.java", source)]);
    assert!(
        gaps(&tree, &[])
            .iter()
            .any(|gap| gap.starts_with("5: ") && gap.contains("only by its declaration"))
    );
    let resolution = &tree.json(&["analyze"])["resolution"];
    assert_eq!(resolution["resolved"], 1);
    assert!(resolution["operations"].as_u64() >= Some(2));
}

#[test]
fn entry_leaves_out_the_other_programs_and_their_gaps() {
    let program = |name: &str| {
        format!(
            "class {name} {{
                static synchronized void work() {{}}
                public static void main(String[] args) {{ new Thread({name}::work).start(); work(); }}
            }}"
        )
    };
    let tree = Tree::new(&[("A.java", &program("A")), ("B.java", &program("B"))]);
    assert_eq!(edges(&tree, "lock", &[]).len(), 2);
    assert_eq!(edges(&tree, "lock", &["--entry", "A"]).len(), 1);
    assert_eq!(gaps(&tree, &["--entry", "A"]), [""; 0]);
    assert!(edges(&tree, "lock", &["--entry", "library"]).is_empty());
}

#[test]
fn cyclic_declarations_and_objects_end() {
    let java = "class A extends B { A next = new A(); public synchronized void f() { next.f(); } }
        class B extends A implements Runnable { public void run() { Thread t = new Thread(this); t = new Thread(t); t.start(); } }";
    let rust = "pub use self::a::*; mod a { pub use super::*; pub type T = U; pub type U = T; }
        #[derive(Default)] pub struct Node { next: Box<Node>, lock: std::sync::Mutex<T> }
        impl std::ops::Deref for Node { type Target = Node; fn deref(&self) -> &Node { &self.next } }
        pub fn f() { let node = Node::default(); node.missing.absent(); let _held = node.next.next.lock.lock(); }";
    let tree = Tree::new(&[("A.java", java), ("lib.rs", rust)]);
    assert_eq!(
        tree.json(&["analyze"])["resolution"],
        serde_json::json!({"operations": 2, "resolved": 2})
    );
}

#[test]
fn a_spent_budget_is_a_gap() {
    let additions = "locks.add(new Object());\n".repeat(200);
    let source = format!(
        "class Main {{
            public static void main(String[] args) {{
                java.util.List<Object> locks = new java.util.ArrayList<>();
                for (Object lock : locks) synchronized (lock) {{}}
                {additions}
            }}
        }}"
    );
    let gaps = gaps(&Tree::new(&[("Main.java", &source)]), &[]);
    assert!(
        matches!(&gaps[..], [only] if only.starts_with("4: ") && only.contains("more objects")),
        "{gaps:?}"
    );
}

#[test]
fn a_call_through_many_wrappers_of_each_other_ends() {
    let wrappers = (0..40).map(|n| {
        format!(
            "struct W{n}; impl std::ops::Deref for W{n} {{ type Target = Box<dyn Any>;
                fn deref(&self) -> &Self::Target {{ &ALL[{n}] }} }}\n"
        )
    });
    let all: Vec<_> = (0..40).map(|n| format!("Box::new(W{n})")).collect();
    let source = format!(
        "{} static ALL: [Box<dyn Any>; 40] = [{}];
        fn main() {{ W0.absent(); drop(std::sync::Mutex::new(0).lock()); }}",
        String::from_iter(wrappers),
        all.join(", ")
    );
    let summary = Tree::new(&[("main.rs", &source)]).json(&["analyze"]);
    assert_eq!(summary["resolution"]["resolved"], 1);
}

fn case(path: &str) -> Tree {
    let source = std::fs::read_to_string(common::fixture(&format!("cases/{path}"))).unwrap();
    Tree::new(&[("main.rs", &source)])
}

/// Each thread as `name kind priority`.
fn placements(tree: &Tree) -> Vec<String> {
    let document = tree.json(&["analyze"]);
    let all = document["threads"].as_array().unwrap().iter();
    let show =
        |it: &Value| format!("{} {} {}", it["name"], it["kind"], it["priority"]).replace('"', "");
    let mut threads: Vec<_> = all.map(show).collect();
    threads.sort();
    threads
}

#[test]
fn firmware_has_its_tasks_and_handlers_with_their_priorities() {
    let rtic = case("edges/rust_rtic_resources_and_channel.rs");
    assert_eq!(
        placements(&rtic),
        [
            "idle task 0",
            "init main setup",
            "log task 1",
            "mix task 2",
            "tick handler 3"
        ]
    );
    rtic.run(&["analyze"])
        .exits(0)
        .prints("handler, priority 3")
        .prints("channel(4)");
    assert_eq!(
        placements(&case("edges/rust_embassy_executors_and_primitives.rs")),
        [
            "SWI0 handler interrupt",
            "calm task 0",
            "closure in main spawned 0",
            "far task 0",
            "main main 0",
            "urgent task interrupt"
        ]
    );
}

const TWO_HANDLERS: &str = "static mut LEVEL: u32 = 0;
#[entry]
fn main() -> ! { loop {} }
#[interrupt]
unsafe fn TIM2() { LEVEL += 1 }
#[interrupt]
unsafe fn USART1() { LEVEL = 0 }";

#[test]
fn handlers_race_with_each_other_once_the_documented_table_ranks_them() {
    let tree = Tree::new(&[("main.rs", TWO_HANDLERS)]);
    tree.run(&["check"]).exits(0);
    let page = include_str!("../docs/firmware-analysis.md");
    tree.write("threadchart.toml", first_table(page));
    tree.run(&["check"]).exits(1).prints(
        "by handler `TIM2` (priority 1) with nothing to keep out handler `USART1` (priority 2)",
    );
}

#[test]
fn the_chart_of_firmware_keeps_ceilings_and_proves_nothing() {
    let ceilings = case("check/rust_rtic_ceilings_and_equal_priorities.rs");
    // A handler that can always run again would hide a deadlock.
    let source = ceilings
        .read("main.rs")
        .replace("binds = GPIOA, ", "")
        .replace("binds = GPIOB, ", "")
        .replace("binds = GPIOC, ", "");
    ceilings.write(
        "main.rs",
        source.replace("track::spawn().ok();", "track::spawn(); park::spawn();"),
    );
    ceilings
        .run(&["explore", "."])
        .exits(0)
        .prints("no deadlock")
        .prints("interleave more freely");
    let proved = ceilings.json(&["requirements", "--criteria=all-edges-s", "--prove"]);
    let all = proved["requirements"].as_array().unwrap();
    assert!(all.len() == 6 && all.iter().all(|it| it["status"] == "open"));
    let tests = ceilings.json(&["generate", ".", "--criterion=all-edges-s"]);
    assert!(!tests["tests"].as_array().unwrap().is_empty());
    for (name, status) in [
        ("embassy_async_mutexes_cross", 1),
        ("handler_spins_on_lock_of_main", 1),
        ("handler_spins_on_masked_lock", 0),
    ] {
        case(&format!("check/rust_{name}.rs"))
            .run(&["explore", "."])
            .exits(status);
    }
}

#[test]
fn an_application_in_a_macro_or_half_written_is_still_read() {
    let source = case("edges/rust_rtic_resources_and_channel.rs").read("main.rs");
    let application = &source[source.find("#[rtic::app").unwrap()..];
    let wrapped = format!("cfg_if::cfg_if! {{ if #[cfg(flight)] {{ {application} }} }}");
    let tree = Tree::new(&[("main.rs", &wrapped)]);
    assert_eq!(placements(&tree).len(), 5);
    for end in (0..application.len()).step_by(37) {
        tree.write(format!("cut_{end}.rs"), &application[..end]);
    }
    tree.run(&["analyze"]).exits(0);
}
