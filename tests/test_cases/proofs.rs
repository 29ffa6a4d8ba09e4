//! What `--prove` rules out, and when it must not.

use crate::common::Tree;
use crate::{line, list, text};
use serde_json::Value;

fn java(members: &str, worker: &str, main: &str) -> String {
    format!(
        "import java.util.concurrent.*; class Main {{ static final Object lock = new Object(); {members}
        public static void main(String[] a) throws Exception {{
        new Thread(() -> {{ try {{ {worker}
        }} catch (InterruptedException e) {{ }} }}).start(); {main}
        }} }}"
    )
}

/// What becomes of the edge from the line that ends in `// from` to the one that ends in `// to`:
/// `proved`, or why not.
fn verdict(file: &str, source: &str) -> String {
    let listed = Tree::new(&[(file, source)]).json(&[
        "requirements",
        "--criteria",
        "all-edges-s",
        "--prove",
    ]);
    let is_at = |location: &Value, mark| {
        source
            .lines()
            .nth(line(location) as usize - 1)
            .unwrap()
            .ends_with(mark)
    };
    let mut edges = list(&listed["requirements"]).iter();
    let edge = edges
        .find(|it| is_at(&it["from"], "// from") && is_at(&it["to"], "// to"))
        .unwrap();
    match edge["reason"].as_str() {
        Some(reason) => reason.split(':').next().unwrap().to_owned(),
        None => text(&edge["unproved"]).to_owned(),
    }
}

/// `main` takes the lock after `waits`, and the worker before `signals`.
fn ordered_by(members: &str, signals: &str, waits: &str) -> String {
    let worker = format!("\nsynchronized (lock) {{ }} // to\n{signals} Thread.sleep(1);");
    verdict(
        "Main.java",
        &java(
            members,
            &worker,
            &format!("{waits}\nsynchronized (lock) {{ }} // from"),
        ),
    )
}

const LATCH: &str = "static final CountDownLatch done = new CountDownLatch(1);";
const QUEUE: &str = "static final BlockingQueue<String> queue = new LinkedBlockingQueue<>();";

#[test]
fn a_latch_a_message_or_a_flag_orders_two_sections() {
    assert_eq!(
        ordered_by(LATCH, "done.countDown();", "done.await();"),
        "proved"
    );
    assert_eq!(
        ordered_by(QUEUE, "queue.put(\"\");", "queue.take();"),
        "proved"
    );
    assert_eq!(
        ordered_by(
            "static volatile boolean done;",
            "done = true;",
            "while (!done) { }"
        ),
        "proved"
    );
}

#[test]
fn a_wait_that_can_end_otherwise_orders_nothing() {
    let waits = [
        "done.await(1, TimeUnit.SECONDS);",
        "try { done.await(); } catch (InterruptedException e) { }",
    ];
    for waits in waits {
        assert!(
            ordered_by(LATCH, "done.countDown();", waits).contains("has a run"),
            "{waits}"
        );
    }
    let written_elsewhere =
        "static volatile boolean done; static void set(String[] a) { done = a.length > 0; }";
    assert!(
        ordered_by(
            written_elsewhere,
            "done = true;",
            "set(a); while (!done) { }"
        )
        .contains("has a run")
    );
}

#[test]
fn a_racy_flag_or_a_queue_that_starts_full_proves_nothing() {
    assert_ne!(
        ordered_by("static boolean done;", "done = true;", "while (!done) { }"),
        "proved"
    );
    let filled = QUEUE.replace("<>()", "<>(java.util.List.of(\"\"))");
    assert_ne!(
        ordered_by(&filled, "queue.put(\"\");", "queue.take();"),
        "proved"
    );
}

#[test]
fn messages_keep_their_order() {
    let source = java(
        QUEUE,
        "queue.put(\"\");\nqueue.put(\"\"); // from",
        "\nqueue.take(); // to\nqueue.take();",
    );
    assert_eq!(verdict("Main.java", &source), "proved");
    let by_priority = source.replace("LinkedBlockingQueue", "PriorityBlockingQueue");
    assert!(verdict("Main.java", &by_priority).contains("does not follow"));
}

#[test]
fn a_notification_that_comes_before_the_wait_can_begin_meets_none() {
    let worker =
        "synchronized (lock) {\nlock.notifyAll(); // from\n} done.countDown(); Thread.sleep(1);";
    let main = "done.await(); synchronized (lock) {\nlock.wait(10); // to\n}";
    assert_eq!(verdict("Main.java", &java(LATCH, worker, main)), "proved");
}

#[test]
fn a_section_between_two_others_keeps_them_apart() {
    let source = "use std::sync::Mutex; static LOCK: Mutex<u32> = Mutex::new(0);
        fn main() {
            let worker = std::thread::spawn(|| {
                *LOCK.lock().unwrap() = 1; // from
                *LOCK.lock().unwrap() = 2;
            });
            let _ = worker.join();
            *LOCK.lock().unwrap() = 3; // to
        }";
    assert_eq!(verdict("main.rs", source), "proved");
    let may_panic = source.replace("= 2;", "= std::env::var(\"N\").unwrap().parse().unwrap();");
    assert!(verdict("main.rs", &may_panic).contains("has a run"));
}

#[test]
fn threads_without_a_bound_prove_nothing() {
    let members = "static final Semaphore turn = new Semaphore(0);";
    let waits = "for (String it : a) { new Thread(() -> turn.release()).start(); } turn.acquire(); turn.acquire(); turn.acquire();";
    assert!(ordered_by(members, "", waits).contains("more instances"));
}
