//! The RTIC example, from source to report by each way out.

use crate::board::{cargo, cargo_line, save_ram};
use crate::captures;
use crate::common::{Tree, fixture};
use crate::setup::{cover, statuses};
use serde_json::Value;

const CRITERIA: &str = "--criteria=statement,decision,mcdc,all-edges-s";

#[test]
fn the_example_is_measured_by_uart_semihosting_and_memory() {
    let tree = Tree::copy_of(&fixture("examples/eps-firmware"));
    let written = tree.json(&["instrument", CRITERIA, "--out", "probed"]);
    let run = cargo(&tree.path("probed"), "run");
    let own_output = run.stdout.lines().filter(|it| !it.starts_with("tcov1:"));
    assert_eq!(Vec::from_iter(own_output), ["payload off", "payload on"]);
    tree.write("uart.log", &run.stdout);
    tree.write("console.log", &run.stderr);
    save_ram("eps-firmware", &tree.path("ram.bin"));

    for (dump, has_reached_exit) in [
        ("uart.log", false),
        ("console.log", true),
        ("ram.bin", true),
    ] {
        check_orbit(&tree, &tree.json(&["report", dump]), has_reached_exit);
    }
    let dump_bytes = written["firmware"]["dump_bytes"].as_u64().unwrap();
    captures::check_logs(&tree, &run.stdout);
    captures::check_memory(&tree, dump_bytes as usize);
    captures::check_other_source(&tree);

    let measured = cover(&tree, &[CRITERIA], &cargo_line("run")).exits(0);
    check_orbit(&tree, &measured.json(), true);
    check_merging_with_the_host(&tree);
}

/// The expectations were worked out from the example's table of readings.
#[track_caller]
fn check_orbit(tree: &Tree, document: &Value, has_reached_exit: bool) {
    let source = |place: &Value| {
        let text = tree.read(place["file"].as_str().unwrap());
        let line = text
            .lines()
            .nth(place["line"].as_u64().unwrap() as usize - 1);
        line.unwrap().trim().to_owned()
    };
    let of = |criterion: &str, status: &str| {
        let all = document["requirements"].as_array().unwrap().iter();
        Vec::from_iter(all.filter(|it| it["criterion"] == criterion && it["status"] == status))
    };
    let mut open = vec![
        "cx.local.trips.try_send(Event::Overcurrent).ok();",
        "Event::Overcurrent => Mode::Shed,",
        "loop {",
        "debug::exit(debug::EXIT_FAILURE);",
    ];
    if !has_reached_exit {
        open.splice(..0, ["loop {", "debug::exit(debug::EXIT_SUCCESS);"]);
    }
    let statements = of("statement", "open").into_iter();
    assert_eq!(
        Vec::from_iter(statements.map(|it| source(&it["from"]))),
        open
    );
    assert_eq!(of("statement", "unmeasured").len(), 1, "the `const fn`");

    let conditions = statuses(tree, document, "mcdc", "power/src/lib.rs", "is_low &&");
    assert_eq!(
        conditions,
        ["covered", "covered", "open"],
        "it is never hot"
    );

    let edges = |status| {
        let ends = |it: &Value| {
            format!(
                "{} {} -> {}",
                it["kind"].as_str().unwrap(),
                source(&it["from"]),
                source(&it["to"])
            )
        };
        let mut edges = Vec::from_iter(of("all-edges-s", status).into_iter().map(ends));
        edges.sort();
        edges
    };
    let expected = [
        ["channel cx.local.samples", "events.recv()"],
        ["lock let has_changed", "match cx.shared.mode.lock"],
        ["lock match cx.shared.mode.lock", "let has_changed"],
        ["spawn announce::spawn", "async fn announce"],
        ["spawn regulate::spawn", "async fn regulate"],
        ["channel cx.local.trips", "events.recv()"],
    ];
    let found = [edges("covered"), edges("open"), edges("unmeasured")];
    assert_eq!(found.each_ref().map(Vec::len), [5, 1, 0], "{found:#?}");
    for (edge, [from, to]) in found.concat().iter().zip(expected) {
        assert!(edge.starts_with(from) && edge.contains(to), "{edge}");
    }
}

/// The host's test has the hot battery, and the target has the rest of that condition's pair.
fn check_merging_with_the_host(tree: &Tree) {
    let script = "cargo test --lib -p power --target \"$(rustc --print host-tuple)\"";
    let host = cover(tree, &[CRITERIA], script).exits(0).json();
    let hot = |document| statuses(tree, document, "mcdc", "power/src/lib.rs", "is_low &&")[2];
    let firmware = |document| statuses(tree, document, "statement", "src/main.rs", "step += 1");
    assert_eq!((hot(&host), firmware(&host)), ("open", vec!["unmeasured"]));
    let merged = tree.json(&["report"]);
    assert_eq!(
        (hot(&merged), firmware(&merged)),
        ("covered", vec!["covered"])
    );
}
