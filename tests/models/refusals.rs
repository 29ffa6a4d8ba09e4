//! A chart that cannot be read or run is refused with its file, line and cause.

use crate::common::{Tree, fixture};
use crate::scxml;

#[test]
fn what_is_outside_the_subset_is_named() {
    let on_entry = |action: &str| format!("<state id='s'><onentry>{action}</onentry></state>");
    let guarded =
        |condition: &str| format!("<state id='s'><transition cond=\"{condition}\"/></state>");
    let cases = [
        (
            "<script>x = 1</script>".to_owned(),
            "<script> is not supported",
        ),
        (
            "<state id='s'><invoke src='a'/></state>".to_owned(),
            "<invoke> is not supported",
        ),
        (
            on_entry("<foreach array='a' item='i'/>"),
            "<foreach> is not supported",
        ),
        (
            on_entry("<send event='e' delay='1s'/>"),
            "<send> with a delay",
        ),
        (
            on_entry("<assign location='n' expr='true'/>"),
            "`n` holds a number, and `true` is a truth value",
        ),
        (
            guarded("n == 'a'"),
            "in `n == 'a'`: strings are not supported",
        ),
        (
            guarded("n == 1.5"),
            "in `n == 1.5`: `1.5` is not a whole number",
        ),
        (
            guarded("_event.data"),
            "in `_event.data`: `_event.data` is not supported",
        ),
        (guarded("m"), "in `m`: no variable is called `m`"),
        (guarded("In('t')"), "in `In('t')`: no state is called `t`"),
        (
            "<state id='s'><transition taget='s'/></state>".to_owned(),
            "the attribute `taget` of <transition>",
        ),
        (
            "<state id='s'/><state id='s'/>".to_owned(),
            "a second state is called `s`",
        ),
        (
            "<state id='s' initial='t'/><state id='t'/>".to_owned(),
            "the initial state `t` is not within `s`",
        ),
        (
            "<state id='s'><transition target='s t'/></state><state id='t'/>".to_owned(),
            "the targets `s` and `t` are not in parallel",
        ),
    ];
    for (content, cause) in cases {
        let text = scxml(&format!(
            "<datamodel><data id='n' expr='0'/></datamodel>\n{content}"
        ));
        Tree::new(&[("a.scxml", &text)])
            .run(&["explore", "a.scxml"])
            .exits(2)
            .complains(&format!("a.scxml:3: {cause}"));
    }
}

#[test]
fn a_macrostep_with_no_result_is_shown_with_its_inputs() {
    for (transition, cause) in [
        (
            "<transition event='go'><raise event='echo'/></transition><transition event='echo'><raise event='echo'/></transition>",
            "the macrostep does not end",
        ),
        (
            "<transition event='go' cond='1 / 0'/>",
            "a transition from `b` meets a division by zero",
        ),
        (
            "<transition event='go' cond='n'/>",
            "a transition from `b` reads `n` before it has a value",
        ),
    ] {
        let states = format!(
            "<state id='a'><transition event='arm' target='b'/></state>\n<state id='b'>{transition}</state>"
        );
        let tree = Tree::new(&[(
            "a.scxml",
            &scxml(&format!("<datamodel><data id='n'/></datamodel>{states}")),
        )]);
        for command in [
            &["explore", "a.scxml"][..],
            &["generate", "a.scxml", "--method", "tour"],
        ] {
            tree.run(command)
                .exits(2)
                .complains(&format!("a.scxml:3: {cause}"))
                .complains("on the inputs arm, go");
        }
    }
}

#[test]
fn depth_has_a_limit() {
    let states = "<state>".repeat(5000) + &"</state>".repeat(5000);
    let [brackets, sum] =
        ["(", "1+"].map(|it| format!("<state><transition cond='{}1'/></state>", it.repeat(5000)));
    for content in [states, brackets, sum] {
        Tree::new(&[("a.scxml", &scxml(&content))])
            .run(&["explore", "a.scxml"])
            .exits(3)
            .complains("limit of 200");
    }
}

#[test]
fn other_xml_is_refused_by_name() {
    let tree = Tree::new(&[
        ("a.pcml", "<pcml version='4.0'><program name='p'/></pcml>"),
        ("pom.xml", "\n<project/>"),
    ]);
    tree.run(&["explore", "a.pcml"])
        .exits(2)
        .complains("a.pcml:1: this is IBM's PCML");
    tree.run(&["explore", "pom.xml"])
        .exits(2)
        .complains("pom.xml:2: the root element is <project>");
    tree.run(&["explore", "a.pcml", "."])
        .exits(2)
        .complains("must be the only input");
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let text = std::fs::read_to_string(fixture("models/payload.scxml")).unwrap();
    let tree = Tree::new(&[("clean.scxml", &text)]);
    let (before, after) = text.split_once("camera payload").unwrap();
    tree.write(
        "WINDOWS.SCXML",
        format!("\u{feff}\r\n{}", text.replace('\n', "\r\n\r\n")),
    );
    tree.write(
        "latin.Xml",
        [before.as_bytes(), b"cam\xe9ra", after.as_bytes()].concat(),
    );
    let exported = |file| {
        tree.run(&["export", file, "--format", "pcml"])
            .exits(0)
            .stdout
    };
    for file in ["WINDOWS.SCXML", "latin.Xml"] {
        assert_eq!(exported(file), exported("clean.scxml"), "{file}");
    }
}
