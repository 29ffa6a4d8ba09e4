//! The short cuts that reads of busy data take neither lose an edge nor claim one.

use crate::common::{Tree, list};
use crate::setup::cover;
use std::collections::BTreeSet;

const OPTIONS: [&str; 3] = [".", "--criteria", "all-comm-uses"];

/// The lines of each covered write and its read.
fn covered_pairs(document: &serde_json::Value) -> BTreeSet<(u64, u64)> {
    let line = |location: &serde_json::Value| location["line"].as_u64().unwrap();
    (list(&document["requirements"]).iter())
        .filter(|it| it["kind"] == "memory" && it["status"] == "covered")
        .map(|it| (line(&it["from"]), line(&it["to"])))
        .collect()
}

/// The program prints `saw WRITE READ` for each pair of lines.
fn printed_pairs(output: &str) -> BTreeSet<(u64, u64)> {
    let pairs = output.lines().filter_map(|it| it.strip_prefix("saw "));
    let pairs = pairs.map(|it| it.split_once(' ').unwrap());
    pairs
        .map(|(write, read)| (write.parse().unwrap(), read.parse().unwrap()))
        .collect()
}

#[test]
fn each_rust_load_that_races_with_stores_pairs_with_the_one_that_it_saw() {
    const LOADS: usize = 300;
    // Each runs once, so that a later round cannot make up for a lost edge.
    let loads = "seen.push((LINE.load(Ordering::Relaxed), line!()));\n".repeat(LOADS);
    let main = format!(
        r#"
        use std::sync::atomic::{{AtomicU32, Ordering}};
        static LINE: AtomicU32 = AtomicU32::new(0);
        fn main() {{
            std::thread::spawn(|| loop {{
                LINE.store(line!(), Ordering::Relaxed);
                LINE.store(line!(), Ordering::Relaxed);
            }});
            let mut seen = Vec::new();
            while seen.is_empty() {{
                seen.extend(Some((LINE.load(Ordering::Relaxed), line!())).filter(|it| it.0 != 0));
            }}
            {loads}
            for (write, read) in seen {{
                println!("saw {{}} {{}}", write, read);
            }}
        }}"#
    );
    let tree = Tree::new(&[("main.rs", &main)]);
    let outcome = cover(&tree, &OPTIONS, "rustc main.rs && ./main").exits(0);
    let seen = printed_pairs(&outcome.stderr);
    assert_eq!(seen.len(), LOADS + 1);
    assert_eq!(covered_pairs(&outcome.json()), seen);
}

#[test]
fn a_java_read_that_is_old_news_still_notices_other_objects_and_other_writes() {
    let main = r#"public class Main {
        Object value;
        Object read() { return value; }
        static void inThread(Runnable job) throws Exception {
            Thread thread = new Thread(job);
            thread.start();
            thread.join();
        }
        public static void main(String[] arguments) throws Exception {
            Main busy = new Main(), other = new Main();
            inThread(() -> { for (int i = 0; i < 1000; i++) busy.value = new Object(); });
            inThread(() -> { other.value = "of another object"; });
            for (int i = 0; i < 100_000; i++) busy.read();
            other.read();
            inThread(() -> { busy.value = "from another place"; });
            busy.read();
            inThread(() -> { busy.value = "hidden"; });
            Main.class.getDeclaredField("value").set(busy, "by reflection");
            busy.read();
        }
    }"#;
    let tree = Tree::new(&[("Main.java", main)]);
    let document = cover(&tree, &OPTIONS, "java Main.java").exits(0).json();
    assert_eq!(covered_pairs(&document), [(11, 3), (12, 3), (15, 3)].into());
}

#[test]
fn the_jit_keeps_the_java_runtime_out_of_the_programs_methods() {
    let main = r#"public class Main {
        static int count;
        public static void main(String[] arguments) throws Exception {
            Thread counter = new Thread(() -> { for (int i = 0; i < 50_000; i++) count = i; });
            counter.start();
            counter.join();
            System.out.println(count);
        }
    }"#;
    let tree = Tree::new(&[("Main.java", main)]);
    let script = "javac Main.java && java -Xbatch -XX:+UnlockDiagnosticVMOptions -XX:+PrintInlining \
        -cp . Main | grep AccessHook::accept";
    let outcome = cover(&tree, &OPTIONS, script).exits(0);
    outcome.complains("don't inline by annotation");
}
