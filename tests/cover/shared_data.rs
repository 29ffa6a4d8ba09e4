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
fn a_java_read_that_has_grown_old_still_notices_a_new_write_and_a_hidden_one() {
    let main = r#"public class Main {
        static Object value;
        static Object read() { return value; }
        static void inThread(Runnable job) throws Exception {
            Thread thread = new Thread(job);
            thread.start();
            thread.join();
        }
        public static void main(String[] arguments) throws Exception {
            inThread(() -> { for (int i = 0; i < 1000; i++) value = new Object(); });
            for (int i = 0; i < 100_000; i++) read();
            inThread(() -> { value = "seen"; });
            read();
            inThread(() -> { value = "hidden"; });
            Main.class.getDeclaredField("value").set(null, "by reflection");
            read();
        }
    }"#;
    let tree = Tree::new(&[("Main.java", main)]);
    let document = cover(&tree, &OPTIONS, "java Main.java").exits(0).json();
    assert_eq!(covered_pairs(&document), [(10, 3), (12, 3)].into());
}
