//! LES files through the command line.

use crate::common::{Tree, fixture};
use serde_json::json;

const LAMP: &str = "BOOL armed;
ESTADO top E SUBESTADOS switch, lamp
ESTADO switch OU SUBESTADOS off DEF, on
ESTADO lamp OU SUBESTADOS off DEF, on
ESTADO switch.off ATOMO ESTADO switch.on ATOMO ESTADO lamp.off ATOMO ESTADO lamp.on ATOMO;
EVENTO left and right ORIGEM switch.off DESTINO on AÇÃO {armed := true; power}
EVENTO power ORIGEM lamp.off DESTINO on AÇÃO {click};
";

#[test]
fn a_flat_file_is_a_machine_in_the_spelling_of_the_thesis_too() {
    let text = "estado protocolo ou subestados estado_1; estado_2 def
        estado estado_1 atomo estado estado_2 atomo ;
        evento cr origem estado_1 destino estado_1
        evento cc origem estado_2 destino estado_1:acao {ERR; cr} ;";
    let machine = Tree::new(&[("m.LES", text)]).json(&["export", "m.LES"]);
    assert_eq!(machine["initial"], "estado_2");
    assert_eq!(
        machine["transitions"][1],
        json!({"source": "estado_2", "input": "cc", "outputs": ["ERR", "cr"], "target": "estado_1"})
    );
}

#[test]
fn each_command_tries_the_sets_of_events() {
    let tree = Tree::new(&[("m.les", LAMP)]);
    tree.run(&["explore", "m.les"])
        .exits(1)
        .prints("2 states")
        .prints("left+right");
    let formula = "EF (input(left) & output(click) & in(lamp.on))";
    tree.run(&["verify", "m.les", "--ctl", formula]).exits(0);
    tree.run(&["verify", "m.les", "--ctl", "AG armed == 0"])
        .exits(1);
    let suite = tree.json(&["generate", "m.les", "--method", "tour"]);
    assert_eq!(suite["tests"][0]["inputs"], json!(["left+right"]));
    assert_eq!(suite["tests"][0]["outputs"], json!([["click"]]));
}

#[test]
fn a_chart_is_drawn_in_its_own_notation_and_refused_where_steps_differ() {
    let tree = Tree::copy_of(&fixture("models/processors.les"));
    for format in ["json", "dot", "mermaid", "svg"] {
        tree.run(&["export", "processors.les", "--format", format])
            .exits(0)
            .prints("current(x");
    }
    for format in ["scxml", "pcml", "pnml"] {
        tree.run(&["export", "processors.les", "--format", format])
            .exits(2)
            .complains("--view flat");
    }
}

#[test]
fn a_malformed_file_is_refused_with_its_line() {
    let cases = [
        (
            "BOOL armed",
            "BOOL armed, armed",
            "1: `armed` is declared twice",
        ),
        (
            "switch, lamp",
            "switch, lamp, fan",
            "2: no `ESTADO` declares `fan`",
        ),
        (
            "switch, lamp",
            "switch",
            "4: `lamp` is not within the root `top`",
        ),
        (
            "switch, lamp",
            "switch DEF, lamp",
            "2: an `E` state has no default",
        ),
        (
            "lamp OU SUBESTADOS off",
            "lamp OU SUBESTADOS top, off",
            "4: `top` has a place",
        ),
        (
            "lamp OU",
            "lamp OR",
            "4: `ATOMO`, `OU` or `E` is needed, not `OR`",
        ),
        (
            "ORIGEM lamp.off",
            "ORIGEM off",
            "7: `off` may be `switch.off` or `lamp.off`",
        ),
        (
            "ORIGEM lamp.off",
            "ORIGEM lamp.dim",
            "7: no state is called `lamp.dim`",
        ),
        (
            "ORIGEM lamp.off",
            "ORIGEM lamp.off, lamp.on",
            "7: `lamp.off` and `lamp.on` are not in parallel",
        ),
        (
            "on AÇÃO {click}",
            "on/H",
            "7: only an `OU` state has a history",
        ),
        (
            "{click};",
            "{click",
            "7: the file ends where `;` or `}` is needed",
        ),
        (
            "armed := true",
            "armed := 1",
            "6: a truth value is needed here, not a number",
        ),
        ("armed := true", "count := 1", "6: `count` is not declared"),
        ("EVENTO power", "EVENTO armed", "7: `armed` is a variable"),
        (
            "EVENTO power",
            "EVENTO power[1 < 2 and armed]",
            "7: `and` joins conditions",
        ),
        (
            "EVENTO power",
            "EVENTO t-out(5 days)",
            "7: a timeout is a number and",
        ),
    ];
    for (old, new, message) in cases {
        let tree = Tree::new(&[("m.les", &LAMP.replace(old, new))]);
        tree.run(&["explore", "m.les"])
            .exits(2)
            .complains(&format!("m.les:{message}"));
    }
}

#[test]
fn limits_give_status_3() {
    let deep = format!("EVENTO {}power{}", "(".repeat(5000), ")".repeat(5000));
    let wide = Vec::from_iter((0..20).map(|it| format!("e{it}"))).join(" and ");
    for (new, message) in [
        (deep, "nests deeper"),
        (format!("EVENTO {wide}"), "sets of events"),
    ] {
        let tree = Tree::new(&[("m.les", &LAMP.replace("EVENTO power", &new))]);
        tree.run(&["explore", "m.les"]).exits(3).complains(message);
    }
}
