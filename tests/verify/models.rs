//! Properties of each kind of model file.

use crate::common::{Tree, fixture};
use crate::{each, verdict};
use serde_json::json;

const DOOR: &str = r#"digraph {
  __start0 -> shut; shut -> open [label="push/creak"]; open -> shut [label="pull/"];
  open -> open [label="wait/"]; attic -> shut [label="pull/"];
}"#;
const COUNTER: &str = r#"<pnml><net id="n" type="http://www.pnml.org/version-2009/grammar/ptnet"><page id="p">
  <place id="heap"/><transition id="add"/><arc id="a" source="add" target="heap"/></page></net></pnml>"#;

fn tree() -> Tree {
    let tree = Tree::copy_of(&fixture("models"));
    tree.write("door.dot", DOOR);
    tree.write("counter.pnml", COUNTER);
    tree.write(
        "echo.aut",
        "des (0, 3, 3)\n(0, \"?ping\", 1)\n(1, \"!pong\", 0)\n(1, i, 2)\n",
    );
    tree.run(&[
        "export",
        "payload.scxml",
        "--format",
        "pcml",
        "--out",
        "payload.pcml",
    ])
    .exits(0);
    tree
}

#[test]
fn each_format_has_its_own_names() {
    let tree = tree();
    let cases = [
        ("payload.scxml", "AG (stored <= 2 & (idle -> on))", true),
        ("payload.scxml", "AG (output(frame) -> input(ack))", true),
        ("payload.pcml", "shutter precedes frame", true),
        ("payload.scxml", "AG (retired <-> terminated)", true),
        ("payload.scxml", "never In('safe') && stored == 2", false),
        ("mobile_ip.pnml", "AG home + abroad = 1", true),
        (
            "mobile_ip.pnml",
            "AG (enabled(M:HA!disconnect) <-> home)",
            true,
        ),
        (
            "mobile_ip.pnml",
            "\"FA:MN.rcvADV\" precedes fired(*:FA?rcv1)",
            true,
        ),
        ("mobile_ip.pnml", "AG EF initial", false),
        ("mobile_ip.pnml", "AG tokens(at_*, sent) <= 1", true),
        ("door.dot", "AG (shut -> AX (open & creak))", true),
        ("door.dot", "possibly attic", false),
        (
            "echo.aut",
            "input(ping) leads to output(pong) | deadlock",
            true,
        ),
        ("echo.aut", "AG (s2 -> EX s2 & !EF pong)", true),
        ("echo.aut", "AG !deadlock", false),
    ];
    for (input, formula, holds) in cases {
        assert_eq!(
            verdict(&tree, input, formula, &[])["holds"],
            holds,
            "{formula}"
        );
    }
}

#[test]
fn a_lasso_names_who_starves_and_fairness_leaves_it_out() {
    let tree = tree();
    let run = &verdict(&tree, "door.dot", "open leads to shut", &[])["witness"];
    assert_eq!(each(&run["steps"], "event"), ["push", "wait"]);
    assert_eq!(
        (&run["loop_start"], &run["starved"], &run["shortest"]),
        (&json!(1), &json!(["pull"]), &json!(true))
    );
    assert_eq!(
        verdict(&tree, "door.dot", "open leads to shut", &["--fair"])["holds"],
        true
    );
    let outcome = tree.run(&[
        "verify",
        "door.dot",
        "--ctl",
        "AG (open -> AF shut)",
        "--diagrams",
        "out",
    ]);
    outcome
        .exits(1)
        .prints("again and again")
        .prints("pull could move and never does");
    let drawing = tree.read("out/1-AG-open-AF-shut.svg");
    roxmltree::Document::parse(&drawing).unwrap();
    assert!(drawing.contains("creak"));
}

#[test]
fn an_endless_model_is_decided_only_as_far_as_its_first_states_allow() {
    let (tree, limit) = (tree(), ["--max-states", "500"]);
    let of = |formula| verdict(&tree, "counter.pnml", formula, &limit);
    assert_eq!(of("AF heap == 100")["holds"], true);
    assert_eq!(
        of("AG heap < 100")["witness"]["steps"]
            .as_array()
            .unwrap()
            .len(),
        100
    );
    for formula in [
        "AG heap >= 0",
        "EF deadlock",
        "EG true & AG EF heap > 3",
        "EG heap >= 0",
    ] {
        assert_eq!(of(formula)["limit"]["kind"], "states", "{formula}");
    }
}

#[test]
fn a_file_of_properties_gates_and_reports_vacuity() {
    let tree = tree();
    let text = "\u{feff}# The door.\r\nlet moving = push & !shut\r\n\r\nit creaks: always  # only then\r\n    creak -> moving\r\nfairness weak\r\nit shuts: open leads to shut\r\nattic leads to open\r\n";
    tree.write("door.ctl", text);
    let run = |flags: &[&str]| {
        tree.run(&[&["verify", "door.dot", "--properties", "door.ctl"], flags].concat())
    };
    run(&[])
        .exits(0)
        .prints("it shuts")
        .prints("No state has attic.")
        .prints("3 true");
    run(&["--deny-vacuous"]).exits(1);
    tree.write("door.ctl", text.replace("to shut", "to schut"));
    run(&[])
        .exits(2)
        .complains("door.ctl:7:25: no state or label is named `schut`; the nearest is `shut`");
    tree.write("door.ctl", "# nothing\n");
    run(&[]).exits(2).complains("has no property");
    tree.run(&["verify", "door.dot", "--ctl", "AG !dedlock"])
        .exits(2)
        .complains("column 5")
        .complains("`deadlock`");
}

#[test]
fn with_no_property_it_looks_for_deadlocks_and_remarks_on_dead_parts() {
    let tree = tree();
    tree.run(&["verify", "door.dot"])
        .exits(0)
        .prints("true: no deadlock")
        .prints("the state attic is never reached");
    tree.run(&["verify", "echo.aut"])
        .exits(1)
        .prints("The run ends in a deadlock.");
}
