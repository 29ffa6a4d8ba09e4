//! The purposes of Silva's thesis, and those that users write.

use crate::common::{Tree, fixture};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const INTERFACE: [&str; 14] = [
    "--inputs",
    "CN:I.rcv1",
    "--inputs",
    "*disconnect",
    "--outputs",
    "HA:MN*",
    "--outputs",
    "FA:MN*",
    "--outputs",
    "MN:HA*",
    "--outputs",
    "MN:FA?*",
    "--outputs",
    "MN:CN*",
];

fn of_mobile_ip(tree: &Tree, aim: &str) -> Value {
    tree.json(
        &[
            &[
                "generate",
                "mobile_ip.pnml",
                "--purpose",
                aim,
                "--out",
                "out",
            ],
            &INTERFACE[..],
        ]
        .concat(),
    )
}

/// Each sequence of named edges to an end, with the end.
fn ways(purpose: &Value) -> BTreeSet<String> {
    let (mut ways, mut pending) = (BTreeSet::new(), vec![(json!(0), String::new())]);
    while let Some((state, way)) = pending.pop() {
        let ends = ["accept", "refuse"].into_iter();
        ways.extend(
            ends.filter(|it| purpose[it].as_array().unwrap().contains(&state))
                .map(|it| format!("{way}{it}")),
        );
        for edge in purpose["transitions"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["source"] == state)
        {
            match edge["label"].as_str().unwrap() {
                "*" => assert_eq!(edge["target"], state),
                label => pending.push((edge["target"].clone(), format!("{way}{label} "))),
            }
        }
    }
    ways
}

#[test]
fn the_synthesis_example_has_seven_states_and_ten_edges() {
    let (mut lines, mut states) = (Vec::new(), 3);
    let paths = [
        ("xyz", 1),
        ("abfg", 1),
        ("cgf", 1),
        ("xk", 2),
        ("dij", 2),
        ("hji", 2),
    ];
    for (path, end) in paths {
        let mut source = 0;
        for (index, action) in path.char_indices() {
            states += usize::from(index + 1 < path.len());
            let target = if index + 1 < path.len() {
                states - 1
            } else {
                end
            };
            lines.push(format!("({source}, \"{action}\", {target})"));
            source = target;
        }
    }
    let model = format!("des (0, {}, {states})\n{}\n", lines.len(), lines.join("\n"));
    let found = Tree::new(&[("paths.aut", &model)]).json(&[
        "generate",
        "paths.aut",
        "--purpose",
        "EU(!s2, s1)",
    ]);
    let expected = [
        "z accept",
        "f g accept",
        "g f accept",
        "k refuse",
        "i j refuse",
        "j i refuse",
    ];
    assert_eq!(ways(&found["purpose"]), expected.map(str::to_owned).into());
    assert_eq!(found["purpose"]["states"], 7);
    assert_eq!(
        [
            &found["examples"]["count"],
            &found["counter_examples"]["count"]
        ],
        [3, 3]
    );
}

#[test]
fn the_purposes_for_mobile_ip_are_those_of_the_thesis() {
    let tree = Tree::copy_of(&fixture("models/mobile_ip.pnml"));
    let purposes: [(&str, &[&str]); 6] = [
        ("EU(!abroad, sent)", &["S accept", "D refuse"]),
        ("AF in_internet", &["CN:I.rcv1 accept"]),
        (
            "EU(home, EU(home & sent, received))",
            &["S R accept", "D refuse", "S D refuse"],
        ),
        ("EU(home, EU(abroad, notified))", &["D FA:MN.rcvADV accept"]),
        (
            "EU(home, EU(sent, sent & abroad & EF fired(MN:FA?rcv1)))",
            &["S D MN:FA?rcv1 accept", "D refuse", "S R refuse"],
        ),
        // As the thesis writes it, the inner until also holds once the node has left.
        (
            "EU(home, EU(sent, abroad & EF fired(MN:FA?rcv1)))",
            &["S D MN:FA?rcv1 accept", "D MN:FA?rcv1 accept", "S R refuse"],
        ),
    ];
    let spelt = |way: &&str| {
        let words = way.split(' ').map(|word| match word {
            "S" => "HA:MN.rcv1",
            "D" => "M:HA!disconnect",
            "R" => "MN:HA?rcv1",
            other => other,
        });
        Vec::from_iter(words).join(" ")
    };
    for (formula, expected) in purposes {
        let found = of_mobile_ip(&tree, formula);
        assert_eq!(found["purpose"]["origin"], "synthesised", "{formula}");
        assert_eq!(
            ways(&found["purpose"]),
            expected.iter().map(spelt).collect(),
            "{formula}"
        );
        // The purpose that was written gives the same test when it is read.
        tree.write("purpose.aut", tree.read("out/purpose.aut"));
        assert_eq!(
            of_mobile_ip(&tree, "purpose.aut")["test_case"],
            found["test_case"],
            "{formula}"
        );
    }
    assert_eq!(
        of_mobile_ip(&tree, "AF in_internet")["test_case"]["inconclusive"],
        json!([])
    );
    let literal = of_mobile_ip(&tree, "EG EF (home & sent -> EF received)");
    assert_eq!(literal["purpose"]["origin"], "path-graph");
    for drawing in ["out/purpose.svg", "out/test.svg"] {
        roxmltree::Document::parse(&tree.read(drawing)).unwrap();
    }
}

#[test]
fn what_has_no_short_purpose_falls_back_or_is_refused() {
    let tree = Tree::copy_of(&fixture("models/payload.scxml"));
    let run = |aim| {
        tree.run(&[
            "generate",
            "payload.scxml",
            "--purpose",
            aim,
            "--format",
            "json",
        ])
    };
    // A counter reaches its limit by an action that otherwise changes nothing.
    let counted = run("EF stored == 2").exits(0).json();
    assert_eq!(counted["purpose"]["origin"], "path-graph");
    let inputs = json!(["power", "shoot", "shutter", "shoot", "shutter"]);
    assert_eq!(counted["tests"][0]["inputs"], inputs);
    let on_one_run = tree.json(&[
        "generate",
        "payload.scxml",
        "--purpose",
        "EF stored == 2",
        "--max-states",
        "5",
    ]);
    assert_eq!(on_one_run["tests"], counted["tests"]);
    let next = run("EX on").exits(0).json();
    assert!(
        next["purpose"]["transitions"]
            .as_array()
            .unwrap()
            .contains(&json!({"source": 0, "label": "*", "target": 2}))
    );
    assert_eq!(
        run("AG (sending -> EF frame)").exits(0).json()["tests"][0]["outputs"][3],
        json!(["frame"])
    );
    assert_eq!(
        run("AG !safe").exits(1).json()["witness"]["steps"][1]["event"],
        "fault"
    );
    run("EF safe & EF retired")
        .exits(2)
        .complains("a purpose of its own");
    tree.write(
        "own.aut",
        "des (0, 4, 3)\n(0, fault, 1)\n(1, \"!awake\", 2)\n(2, ACCEPT, 2)\n(0, \"*\", 0)\n",
    );
    assert_eq!(
        run("own.aut").exits(0).json()["tests"][0]["inputs"],
        json!(["power", "fault", "recover"])
    );
    tree.write("own.aut", tree.read("own.aut").replace("fault", "fualt"));
    run("own.aut").exits(2).complains("the nearest is `fault`");
}
