//! The criteria on synchronisation edges, and the flags that narrow them.

use crate::common::{Tree, fixture};
use crate::{RELAY, list, marks, required, requirements, text};
use serde_json::{Value, json};

fn relay(arguments: &[&str]) -> Vec<Value> {
    let tree = Tree::new(&[("Relay.java", RELAY)]);
    requirements(&tree, &[&["--criteria", "all-edges-s"], arguments].concat())
}

#[test]
fn a_requirement_names_its_threads_its_object_and_its_code() {
    let [edge] = &relay(&["--object", "readings"])[..] else {
        panic!("the queue has one edge");
    };
    assert_eq!(
        edge["description"],
        "Have thread `sensor` send on channel `relay.readings` at `readings.offer(reading + 1)` in `Relay.publish`, \
         and thread `logger` receive that message at `readings.remove()` in `Relay.next`."
    );
    assert_eq!(edge["threads"], json!(["sensor", "logger"]));
    assert_eq!(edge["objects"][0]["line"], 6);
}

#[test]
fn send_and_receive_nodes_are_the_ends_of_the_edges() {
    let edges = relay(&[]);
    for (criterion, end) in [("all-nodes-s", "from"), ("all-nodes-r", "to")] {
        let mut ends: Vec<_> = edges.iter().map(|it| it[end].to_string()).collect();
        ends.sort();
        ends.dedup();
        let nodes = required("Relay.java", RELAY, criterion);
        let mut nodes: Vec<_> = nodes.iter().map(|it| it["from"].to_string()).collect();
        nodes.sort();
        assert_eq!(nodes, ends);
    }
}

#[test]
fn conflicting_lock_pairs_come_first_and_can_be_listed_alone() {
    let all = relay(&["--object", "tally"]);
    let conflicts: Vec<_> = all.iter().map(|it| it["conflict"] == true).collect();
    assert_eq!(conflicts, [true, true, false, false]);
    assert_eq!(
        marks(RELAY, &all[..2]),
        ["lock count-sent->report", "lock report->count-sent"]
    );
    assert_eq!(relay(&["--object", "tally", "--conflicts-only"]), all[..2]);
}

#[test]
fn a_write_through_a_guard_conflicts_with_every_section() {
    let source = "use std::sync::Mutex;
    struct State { level: u32, log: Vec<u32> }
    static STATE: Mutex<State> = Mutex::new(State { level: 0, log: Vec::new() });
    fn main() {
        std::thread::spawn(|| {
            STATE.lock().unwrap().level += 1; // assign
            STATE.lock().unwrap().log.push(1); // push
            let length = STATE.lock().unwrap().log.len(); // length
        });
        let level = STATE.lock().unwrap().level; // read
    }";
    let tree = Tree::new(&[("main.rs", source)]);
    let pairs = requirements(
        &tree,
        &[
            "--criteria",
            "all-edges-s",
            "--object",
            "STATE",
            "--conflicts-only",
        ],
    );
    assert_eq!(
        marks(source, &pairs),
        [
            "lock assign->read",
            "lock push->read",
            "lock read->assign",
            "lock read->push"
        ]
    );
}

#[test]
fn per_object_keeps_two_instances_apart() {
    let source = "public class Bus {
        static class Sensor {
            synchronized void sample() {}
        }
        public static void main(String[] arguments) {
            Sensor left = new Sensor();
            Sensor right = new Sensor();
            new Thread(() -> { left.sample(); right.sample(); }).start();
            left.sample();
            right.sample();
        }
    }";
    let tree = Tree::new(&[("Bus.java", source)]);
    let objects = |flags: &[&str]| {
        let edges = requirements(&tree, &[&["--criteria", "all-edges-s"], flags].concat());
        let locks = edges.iter().filter(|it| it["kind"] == "lock");
        locks
            .map(|it| {
                list(&it["objects"])
                    .iter()
                    .map(|it| it["line"].clone())
                    .collect::<Value>()
            })
            .collect::<Value>()
    };
    assert_eq!(objects(&[]), json!([[6, 7]]));
    assert_eq!(objects(&["--per-object"]), json!([[6], [7]]));
}

#[test]
fn a_thread_is_chosen_by_name_by_part_of_it_or_by_place() {
    let exact = relay(&["--thread", "logger"]);
    assert!(
        exact
            .iter()
            .all(|it| list(&it["threads"]).contains(&json!("logger")))
    );
    assert!(!exact.is_empty() && exact.len() < relay(&[]).len());
    assert_eq!(relay(&["--thread", "logg"]), exact);
    assert_eq!(relay(&["--thread", "Relay.java:16"]), exact);
    let tree = Tree::new(&[("Relay.java", RELAY)]);
    tree.run(&["requirements", "--object", "raedings"])
        .exits(2)
        .complains("the nearest names are `relay.readings`");
}

#[test]
fn the_summary_counts_what_the_list_holds() {
    let tree = Tree::copy_of(&fixture("examples"));
    let listed = requirements(&tree, &[]);
    let summary = tree.json(&["analyze"]);
    assert_eq!(list(&summary["criteria"]).len(), 5);
    for count in list(&summary["criteria"]) {
        let open = listed
            .iter()
            .filter(|it| it["criterion"] == count["criterion"] && it["status"] == "open")
            .count();
        assert!(
            open > 0 && count["open"] == open,
            "{}",
            text(&count["criterion"])
        );
    }
}
