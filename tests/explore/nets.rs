//! Petri nets, read from PNML.

use crate::common::Tree;
use crate::{counts, explore};
use threadchart_machine::{read_pnml, write_pnml};

/// Five parts are packed in pairs, over two pages.
pub const PACKING: &str = r#"<?xml version="1.0"?>
<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">
 <net id="n" type="http://www.pnml.org/version-2009/grammar/ptnet">
  <page id="first">
   <place id="a"><name><text>parts &amp; */ pieces</text></name><initialMarking><text> 5 </text></initialMarking></place>
   <transition id="t"><name><text>pack</text></name></transition>
   <arc id="in" source="a" target="t"><inscription><text>2</text></inscription></arc>
   <arc id="out" source="t" target="far"/>
   <referencePlace id="far" ref="near"/>
   <toolspecific tool="editor" version="1"><place id="a"/></toolspecific>
   <page id="second">
    <referencePlace id="near" ref="boxes"/>
    <place id="boxes"/>
   </page>
  </page>
 </net>
</pnml>"#;

#[test]
fn a_net_is_counted_and_its_deadlock_is_shown() {
    let tree = Tree::new(&[("net.pnml", PACKING)]);
    let document = explore(&tree, &["net.pnml", "--no-reduce"]).exits(1).json();
    assert_eq!(
        (counts(&document), &document["complete"]),
        ([3, 2, 1], &true.into())
    );
    tree.run(&["explore", "net.pnml"])
        .prints("net.pnml: 3 states, 2 transitions, 1 deadlock\n")
        .prints("in 2 steps:\n  1  pack\n  2  pack\n")
        .prints("Dead state: parts & */ pieces = 1, boxes = 2");
}

#[test]
fn a_net_survives_a_round_trip() {
    let net = read_pnml(PACKING).unwrap();
    let mut written = Vec::new();
    write_pnml(&net, &mut written).unwrap();
    assert_eq!(read_pnml(str::from_utf8(&written).unwrap()), Ok(net));
}

#[test]
fn an_editor_s_habits_change_nothing() {
    let tree = Tree::new(&[]);
    let text = format!("\u{feff}\n{PACKING}").replace('\n', "\r\n");
    tree.write("NET.PNML", text);
    tree.write(
        "net.xml",
        [PACKING.as_bytes(), b"<!-- caf\xe9 -->"].concat(),
    );
    let capitals = PACKING
        .replace("initialM", "InitialM")
        .replace("<arc", "<Arc");
    tree.write("capitals.pnml", capitals.replace("</arc", "</Arc"));
    for file in ["NET.PNML", "net.xml", "capitals.pnml"] {
        assert_eq!(counts(&explore(&tree, &[file]).exits(1).json()), [3, 2, 1]);
    }
}

#[test]
fn an_unbounded_net_ends_at_a_limit() {
    let tree = Tree::new(&[(
        "net.pnml",
        &PACKING.replace(r#"source="a" target="t""#, r#"source="t" target="a""#),
    )]);
    let document = explore(&tree, &["net.pnml", "--max-states", "500"])
        .exits(3)
        .json();
    assert_eq!(
        (counts(&document), &document["complete"]),
        ([500, 500, 0], &false.into())
    );
    tree.run(&["explore", "net.pnml", "--no-reduce", "--max-memory", "64K"])
        .exits(3)
        .prints("the limit on memory was reached. Every state within");
}

#[test]
fn a_fault_is_named_with_its_line() {
    let faults = [
        ("grammar/ptnet", "grammar/symmetricnet", 3, "coloured net"),
        ("> 5 <", ">-5<", 5, "`-5`"),
        ("<text>2<", "<text>0<", 7, "at least 1"),
        (r#"target="far""#, r#"target="nowhere""#, 8, "`nowhere`"),
        (
            r#"target="far""#,
            r#"target="t""#,
            8,
            "a place and a transition",
        ),
        (
            r#"target="far""#,
            r#"target="far" type="inhibitor""#,
            8,
            "`inhibitor`",
        ),
        (r#"ref="boxes""#, r#"ref="far""#, 9, "circle"),
        (r#"<place id="boxes""#, r#"<place id="t""#, 13, "used twice"),
        (" </net>", "</net><net/>", 16, "second <net>"),
        ("</pnml>", "", 16, "not well-formed"),
    ];
    for (good, bad, line, cause) in faults {
        let tree = Tree::new(&[("net.pnml", &PACKING.replace(good, bad))]);
        explore(&tree, &["net.pnml"])
            .exits(2)
            .complains(&format!("net.pnml:{line}"))
            .complains(cause);
    }
}
