//! The exact mutants of each operator, read off the mutated charts.

use crate::{operator, read};
use threadchart_machine::{StateId, StateKind, Statechart};
use threadchart_mutate::Notation;
use threadchart_mutate::chart::{Chart, NEW_CONFLICT, Plan};

/// The region `p` has a composite child, `s`.
const STATES: &str = "ESTADO top E SUBESTADOS p, q
    ESTADO p OU SUBESTADOS p0 DEF, p1, s  ESTADO s OU SUBESTADOS s0 DEF, t  ESTADO t OU SUBESTADOS t0 DEF
    ESTADO q OU SUBESTADOS q0 DEF, q1, q2
    ESTADO p0 ATOMO ESTADO p1 ATOMO ESTADO s0 ATOMO ESTADO t0 ATOMO
    ESTADO q0 ATOMO ESTADO q1 ATOMO ESTADO q2 ATOMO;";

/// Each transition is `source>target trigger // actions`.
fn les(transitions: &[&str]) -> String {
    let lines = transitions.iter().map(|it| {
        let (ends, label) = it.split_once(' ').unwrap();
        let (source, target) = ends.split_once('>').unwrap();
        let (trigger, actions) = label.split_once(" // ").unwrap_or((label, ""));
        format!("EVENTO {trigger} ORIGEM {source} DESTINO {target} ACAO {{{actions}}}\n")
    });
    format!(
        "INT x, y BOOL f, g REAL r; {STATES} {}",
        String::from_iter(lines)
    )
}

fn lines(chart: &Statechart) -> Vec<String> {
    let name = |state: StateId| match &chart.states[state] {
        it if it.kind == StateKind::DeepHistory => {
            format!("{}/H*", chart.states[it.parent.unwrap()].name)
        }
        it if it.kind == StateKind::ShallowHistory => {
            format!("{}/H", chart.states[it.parent.unwrap()].name)
        }
        it => it.name.clone(),
    };
    let names = |states: &[StateId]| Vec::from_iter(states.iter().map(|&it| name(it))).join(",");
    let transitions = chart.transitions.iter().map(|it| {
        format!(
            "{}>{} {}",
            name(it.source),
            names(&it.targets),
            chart.transition_caption(it).join(" // ")
        )
    });
    let states = chart
        .states
        .iter_enumerated()
        .filter(|it| it.1.kind == StateKind::Xor);
    let defaults = states.map(|(id, it)| format!("{} starts {}", name(id), names(it.starts())));
    let entries = chart
        .states
        .indices()
        .flat_map(|it| chart.state_caption(it).into_iter().skip(1));
    transitions.chain(defaults).chain(entries).collect()
}

/// For each mutant its new lines, and after a `-` the lost ones if they are more. A `!` marks a new conflict.
#[track_caller]
fn check_text(name: &str, text: &str, expected: &[&str]) {
    let chart = read(text);
    let (model, before) = (Chart::new(&chart, Plan::default()), lines(&chart));
    let found = model.changes(operator(name)).map(|change| {
        let after = lines(model.mutated(&change).statechart());
        let new = after.iter().filter(|it| !before.contains(it)).cloned();
        let lost = before
            .iter()
            .filter(|it| after.len() < before.len() && !after.contains(it));
        let mark = if model.groups(&change) == [NEW_CONFLICT] {
            "!"
        } else {
            ""
        };
        mark.to_owned() + &Vec::from_iter(new.chain(lost.map(|it| format!("-{it}")))).join(" | ")
    });
    assert_eq!(Vec::from_iter(found), expected, "{name}");
}

#[track_caller]
fn check(name: &str, transitions: &[&str], expected: &[&str]) {
    check_text(name, &les(transitions), expected);
}

/// On one transition, of which only the label is compared.
#[track_caller]
fn check_label(name: &str, label: &str, expected: &[&str]) {
    let expected = Vec::from_iter(expected.iter().map(|it| format!("p0>p1 {it}")));
    check(
        name,
        &[&format!("p0>p1 {label}")],
        &Vec::from_iter(expected.iter().map(String::as_str)),
    );
}

#[test]
fn there_are_37_and_each_alias_is_one_of_them() {
    assert_eq!(Chart::OPERATORS.len(), 37);
    for (alias, name) in [
        ("TraAssAlt", "ST-TraAssRelAlt"),
        ("HistTraDel", "HistDelTra"),
        ("st-trabrdesalt", "TraBrDestAlt"),
    ] {
        assert_eq!(operator(alias), operator(name));
    }
}

#[test]
fn another_default() {
    check(
        "TraDefStaDel",
        &[],
        &[
            "p starts p1",
            "p starts s",
            "s starts t",
            "q starts q1",
            "q starts q2",
        ],
    );
}

#[test]
fn a_deleted_transition() {
    check(
        "TraArcDel",
        &["p0>p1 a", "p0>p1 b"],
        &["-p0>p1 a", "-p0>p1 b"],
    );
}

#[test]
fn a_deleted_event() {
    check_label(
        "TraEveDel",
        "a and (b or c[f])",
        &["b or c[f]", "a and c[f]", "a and b"],
    );
    check(
        "TraEveDel",
        &["p0>p1 a[ny(b)]", "p1>p0 lambda"],
        &["-p0>p1 a[not-yet(b)]"],
    );
}

#[test]
fn an_inserted_event() {
    let chart = ["p0>p1 a // out", "p0>s b", "p1>s0 c", "q0>q1 d"];
    check(
        "TraEveIns",
        &chart,
        &["p0>p1 c", "p0>s c", "p1>s0 a", "p1>s0 b"],
    );
}

#[test]
fn another_event() {
    let chart = ["p0>p1 a", "p0>p1 b", "p0>s c", "q0>q1 d"];
    check(
        "TraEveAlt",
        &chart,
        &["!p0>p1 c", "!p0>p1 c", "!p0>s a", "!p0>s b"],
    );
}

#[test]
fn another_target() {
    check(
        "TraDesStaAlt",
        &["p0>s/H a", "p1>s0 b"],
        &["p0>p0 a", "p0>p1 a", "p1>t b"],
    );
}

#[test]
fn a_deleted_action() {
    check_label(
        "TraActDel",
        "a // out; x := 1; clear(s*)",
        &[
            "a // x := 1; clear(s*)",
            "a // out; clear(s*)",
            "a // out; x := 1",
        ],
    );
}

#[test]
fn another_action() {
    let chart = ["p0>p1 a // u; x := 1", "p1>p0 b // u; v", "q0>q1 c // w"];
    let expected = [
        "p0>p1 a // v; x := 1",
        "p0>p1 a // u; v",
        "p1>p0 b // x := 1; v",
        "p1>p0 b // u; x := 1",
    ];
    check("TraActAlt", &chart, &expected);
}

#[test]
fn merged_states() {
    let chart = [
        "q0>q1 a",
        "q1>q0 b",
        "q1>q1 c",
        "q1>t0 d",
        "p0>p0 e[in(q1)]",
    ];
    let expected = "p0>p0 e[in(q0)] | q0>q0 c | q0>t0 d | -p0>p0 e[in(q1)] | -q0>q1 a | -q1>q0 b | -q1>q1 c | -q1>t0 d";
    check("StaDel", &chart, &[expected]);
    check(
        "StaDel",
        &["p0>s a"],
        &["p starts s | -p0>s a | -p starts p0"],
    );
}

#[test]
fn a_deleted_expression() {
    let expected = [
        "lambda or a[f] // x := y",
        "true(x > y) or a // x := y",
        "true(x > y) or a[f]",
    ];
    check_label("TraExpDel", "tr(x > y) or a[f] // x := y", &expected);
}

#[test]
fn a_negated_condition() {
    let expected = [
        "a[not ((x > y) and f)] // g := not f",
        "a[not (x > y) and f] // g := not f",
        "a[(x > y) and f] // g := f",
    ];
    check_label("TraNegBoolExp", "a[(x > y) and f] // g := not f", &expected);
}

#[test]
fn regrouped_operators() {
    check_label(
        "TraAssRelAlt",
        "a // x := x * (y + 2)",
        &["a // x := x * y + 2"],
    );
    check_label(
        "TraAssRelAlt",
        "a // x := x - y - 2; y := x + y + 2",
        &["a // x := x - (y - 2); y := x + y + 2"],
    );
    check_label(
        "TraAssRelAlt",
        "a or b and c[f and (g or f)]",
        &[
            "(a or b) and c[f and (g or f)]",
            "a or b and c[f and g or f]",
        ],
    );
}

#[test]
fn another_arithmetic_operator() {
    check_label(
        "TraAritOperArit",
        "a[x / y > 0]",
        &["a[x + y > 0]", "a[x - y > 0]", "a[x * y > 0]"],
    );
    check_label(
        "TraAritOperArit",
        "a // x := x + y",
        &["a // x := x - y", "a // x := x * y", "a // x := x / y"],
    );
}

#[test]
fn another_comparison() {
    check_label(
        "TraRelOperRel",
        "a[x > y]",
        &[
            "a[x = y]",
            "a[x <> y]",
            "a[x < y]",
            "a[x <= y]",
            "a[x >= y]",
        ],
    );
    check_label("TraRelOperRel", "a[f = true]", &["a[f <> true]"]);
}

#[test]
fn another_connective() {
    check_label(
        "TraLogOperLog",
        "a or b[f and g]",
        &["a and b[f and g]", "a or b[f or g]"],
    );
}

#[test]
fn a_negated_variable() {
    check_label(
        "TraNegLogExp",
        "a[f or (x > 0)] // f := g",
        &[
            "a[not f or (x > 0)] // f := g",
            "a[f or (x > 0)] // f := not g",
        ],
    );
}

#[test]
fn a_variable_for_a_variable() {
    check_label(
        "TraVarAltVar",
        "a[f] // r := x + r",
        &["a[g] // r := x + r", "a[f] // r := y + r"],
    );
}

#[test]
fn a_constant_for_a_variable() {
    let chart = [
        "p0>p1 a[f] // x := y",
        "q0>q1 b // x := 7; y := -2; g := true",
    ];
    check(
        "TraVarAltCons",
        &chart,
        &[
            "p0>p1 a[true] // x := y",
            "p0>p1 a[f] // x := -2",
            "p0>p1 a[f] // x := 7",
        ],
    );
}

#[test]
fn a_constant_for_a_constant() {
    let expected = [
        "a[x > 0] // f := true",
        "a[x > -1] // f := true",
        "a[x > 1] // f := false",
    ];
    check_label("TraConsAltCons", "a[x > 1] // f := true", &expected);
}

#[test]
fn a_variable_for_a_constant() {
    check_label(
        "TraConsAltVar",
        "a // x := 3",
        &["a // x := x", "a // x := y", "a // x := r"],
    );
    check_label(
        "TraConsAltVar",
        "a // f := true",
        &["a // f := f", "a // f := g"],
    );
}

const ENTRIES: [&str; 3] = ["p0>s/H a", "p1>s/H b", "p1>s c"];

#[test]
fn an_entry_without_history() {
    check("HistDelTra", &ENTRIES, &["p0>s a", "p1>s b"]);
    check_text(
        "HistDelTra",
        &les(&[]).replace("s0 DEF", "s0 DEF/H"),
        &["s starts s0"],
    );
}

#[test]
fn swapped_entries() {
    check(
        "HistTraAltTra",
        &ENTRIES,
        &["p0>s a | p1>s/H c", "p1>s b | p1>s/H c"],
    );
}

#[test]
fn a_deleted_history() {
    check("HistDelSta", &ENTRIES, &["p0>s a | p1>s b"]);
}

#[test]
fn a_deeper_history() {
    check("HistHH*", &["p0>s/H a", "s0>t/H b"], &["p0>s/H* a"]);
}

#[test]
fn a_shallower_history() {
    check("HistH*H", &["p0>s/H* a", "s0>t/H b"], &["p0>s/H a"]);
}

#[test]
fn a_new_shallow_history() {
    check(
        "HisInsHSta",
        &["p0>s a", "p1>s b", "p1>s0 c", "s0>t d", "s0>t/H e"],
        &["p0>s/H a", "p1>s/H b"],
    );
}

#[test]
fn a_new_deep_history() {
    check("HisInsH*Sta", &["p0>s a", "s0>t b"], &["p0>s/H* a"]);
}

#[test]
fn a_deleted_in() {
    check_label(
        "TraCondInDel",
        "a[f and not in(q0)] or b[in(q1)]",
        &["a[f] or b[in(q1)]", "a[f and not in(q0)] or b"],
    );
}

#[test]
fn another_state_in_in() {
    check_label(
        "TraCondInStaAlt",
        "en(q0)[in(q1)]",
        &["entered(q0)[in(q0)]", "entered(q0)[in(q2)]"],
    );
}

#[test]
fn a_deleted_not_yet() {
    check_label(
        "TraCondNYDel",
        "a[ny(b) or f] or c[ny(b)]",
        &["a[f] or c[not-yet(b)]", "a[not-yet(b) or f] or c"],
    );
}

#[test]
fn another_event_in_not_yet() {
    check(
        "TraCondNYEveAlt",
        &["p0>p1 a[ny(b)]", "q0>q1 a // c"],
        &["p0>p1 a[not-yet(a)]", "p0>p1 a[not-yet(c)]"],
    );
}

#[test]
fn a_deleted_exit() {
    check(
        "TraEveExDel",
        &["p0>p1 ex(q0)[f]", "p1>p0 a and ex(q1) and en(q2)"],
        &["p0>p1 lambda[f]", "p1>p0 a and entered(q2)"],
    );
}

#[test]
fn another_state_in_exit() {
    check_label(
        "TraEveExStaAlt",
        "ex(q0) or en(q0)",
        &["exit(q1) or entered(q0)", "exit(q2) or entered(q0)"],
    );
}

#[test]
fn a_deleted_entered() {
    check(
        "TraEveEnDel",
        &["p0>p1 en(q0)", "p1>p0 ex(q1) or en(q2)"],
        &["p0>p1 lambda", "p1>p0 exit(q1)"],
    );
}

#[test]
fn another_state_in_entered() {
    check_label(
        "TraEveEnStaAlt",
        "ex(q0) or en(q0)",
        &["exit(q0) or entered(q1)", "exit(q0) or entered(q2)"],
    );
}

const BROADCAST: [&str; 6] = [
    "p0>p1 a // go; out",
    "p1>p0 b // x := 1",
    "s0>t c",
    "q0>q1 go",
    "q0>q2 d",
    "q1>q0 e[f]",
];

#[test]
fn another_sender() {
    check(
        "TraBrOrigAlt",
        &BROADCAST,
        &["p0>p1 a // out | p1>p0 b // x := 1; go"],
    );
}

#[test]
fn another_receiver() {
    check(
        "TraBrDestAlt",
        &BROADCAST,
        &["!q0>q2 d or go", "q1>q0 e[f] or go"],
    );
}

#[test]
fn a_conflict_needs_conditions_that_can_both_hold_and_must_be_new() {
    let expected = [
        "p0>p1 a[x = 1]",
        "!p0>p1 a[x <> 1]",
        "!p0>p1 a[x < 1]",
        "!p0>p1 a[x <= 1]",
        "p0>p1 a[x >= 1]",
    ];
    let apart = ["p0>p1 a[x > 1]", "p0>s a[x < 1]"];
    let others = [
        "p0>s a[x = 1]",
        "!p0>s a[x <> 1]",
        "p0>s a[x <= 1]",
        "!p0>s a[x > 1]",
        "!p0>s a[x >= 1]",
    ];
    check("TraRelOperRel", &apart, &[expected, others].concat());
    check(
        "TraNegLogExp",
        &["p0>p1 a[f]", "p0>s a"],
        &["p0>p1 a[not f]"],
    );
}

#[test]
fn scxml_has_its_own_notation_and_actions_on_states() {
    let text = "<datamodel><data id='n' expr='0'/></datamodel>
        <state id='a'><onentry><assign location='n' expr='n + 1'/></onentry>
          <transition event='x y' cond=\"n > 0 || In('b')\" target='b'><raise event='go.now'/></transition></state>
        <state id='b'><transition event='go' target='a'/></state>";
    let label = |events: &str, guard: &str| format!("a>b {events} // [{guard}] // raise go.now");
    check_text(
        "TraEveDel",
        text,
        &[
            &label("y", "n > 0 || In('b')"),
            &label("x", "n > 0 || In('b')"),
            "-b>a go",
        ],
    );
    check_text("TraLogOperLog", text, &[&label("x y", "n > 0 && In('b')")]);
    check_text(
        "TraBrDestAlt",
        text,
        &[&label("x y go", "n > 0 || In('b')")],
    );
    check_text(
        "TraAritOperArit",
        text,
        &[
            "entry: n = n - 1",
            "entry: n = n * 1",
            "entry: n = Math.trunc(n / 1)",
        ],
    );
}
