//! The exact mutants of each operator. `1a/xy>2` goes from 1 to 2 on `a`, and gives `x` and `y`.

use crate::{difference, mutants};
use threadchart_machine::{Mealy, read_mealy_dot};
use threadchart_mutate::{FreeInputs, Machine};

/// Input `b` is free in 2.
const SMALL: &str = "1a/x>2 1b/xy>2 2a/>1";
const FAN: &str = "1a/x>2 1b/x>2 1c/y>2 2a/>2 2b/y>1";

fn machine(transitions: &str) -> Machine {
    let edges = transitions.split(' ').map(|it| {
        let (label, target) = it[1..].split_once('>').unwrap();
        let outputs = Vec::from_iter(label[2..].chars().map(String::from)).join(",");
        format!(
            "{} -> {target} [label=\"{}{outputs}\"]\n",
            &it[..1],
            &label[..2]
        )
    });
    let text = format!("digraph {{\n__start0 -> 1\n{}}}", String::from_iter(edges));
    Machine::new(read_mealy_dot(&text).unwrap(), FreeInputs::Ignored).unwrap()
}

fn facts(mealy: &Mealy) -> Vec<String> {
    let transitions = mealy.transitions().iter().map(|it| {
        let [source, target] = [it.source, it.target].map(|it| mealy.states.name(it));
        let outputs = String::from_iter(mealy.output_names(it.response));
        format!("{source}{}/{outputs}>{target}", mealy.inputs[it.input])
    });
    transitions
        .chain([format!("start{}", mealy.states.name(mealy.initial))])
        .collect()
}

#[track_caller]
fn check(operator: &str, transitions: &str, expected: &[&str]) {
    let model = machine(transitions);
    let before = facts(model.mealy());
    let mut expected = expected.to_vec();
    expected.sort_unstable();
    assert_eq!(
        mutants(&model, operator, |it| difference(
            &before,
            &facts(it.mealy())
        )),
        expected
    );
}

#[test]
fn another_state_becomes_initial() {
    check(
        "TraIniStaAlt",
        "1a/>2 2a/>3",
        &["-start1 +start2", "-start1 +start3"],
    );
}

#[test]
fn an_arc_is_deleted_whole() {
    check("TraArcDel", SMALL, &["-1a/x>2 -1b/xy>2", "-2a/>1"]);
}

#[test]
fn a_transition_is_deleted_only_from_an_arc_of_several() {
    check("TraEveDel", SMALL, &["-1a/x>2", "-1b/xy>2"]);
}

#[test]
fn a_silent_transition_is_added_to_an_arc_on_a_free_input() {
    check("TraEveIns", SMALL, &["+2b/>1"]);
    check("TraEveIns", FAN, &["+2c/>1", "+2c/>2"]);
}

#[test]
fn an_input_is_replaced_by_a_free_one() {
    check("TraEveAlt", FAN, &["-2a/>2 +2c/>2", "-2b/y>1 +2c/y>1"]);
}

#[test]
fn a_transition_goes_to_each_other_state() {
    check(
        "TraDesStaAlt",
        SMALL,
        &["-1a/x>2 +1a/x>1", "-1b/xy>2 +1b/xy>1", "-2a/>1 +2a/>2"],
    );
}

#[test]
fn an_output_is_replaced_by_one_that_the_transition_lacks() {
    let expected = [
        "-1a/xy>1 +1a/zy>1",
        "-1a/xy>1 +1a/xz>1",
        "-1b/z>1 +1b/x>1",
        "-1b/z>1 +1b/y>1",
    ];
    check("OutAlt", "1a/xy>1 1b/z>1 1c/>1", &expected);
}

#[test]
fn each_output_is_deleted() {
    check(
        "OutDel",
        SMALL,
        &["-1a/x>2 +1a/>2", "-1b/xy>2 +1b/x>2", "-1b/xy>2 +1b/y>2"],
    );
}

#[test]
fn joined_states_merge_unless_that_leaves_a_choice() {
    // Merging 2 and 3 would give `c` two effects.
    let expected = [
        "-1a/x>2 -2a/>1 -2b/y>3 -2c/>2 +1b/y>3 +1c/>1",
        "-2b/y>3 -3c/x>1 +2b/y>1",
    ];
    check("StaDel", "1a/x>2 2a/>1 2b/y>3 2c/>2 3c/x>1", &expected);
    // Two transitions that become the same are no choice.
    check("StaDel", "1a/>2 1b/x>1 2b/x>2", &["-1a/>2 -2b/x>2"]);
}

#[test]
fn the_transitions_with_one_output_go_to_a_clone_if_they_share_a_target() {
    check(
        "StaInsOutSep",
        FAN,
        &["-1a/x>2 -1b/x>2 +1a/x>2' +1b/x>2' +2'a/>2' +2'b/y>1"],
    );
}

#[test]
fn one_transition_of_several_goes_to_a_clone() {
    check(
        "StaInsTraSep",
        SMALL,
        &["-1a/x>2 +1a/x>2' +2'a/>1", "-1b/xy>2 +1b/xy>2' +2'a/>1"],
    );
}

#[test]
fn an_arc_with_more_inputs_than_outputs_is_parted_by_output() {
    let expected = [
        "-1a/x>2 -1b/x>2 +1a/x>2' +1b/x>2' +2'a/>2' +2'b/y>1",
        "-1c/y>2 +1c/y>2' +2'a/>2' +2'b/y>1",
    ];
    check("StaInsTraOutSep", FAN, &expected);
    check("StaInsTraOutSep", SMALL, &[]);
    check("StaInsTraOutSep", "1a/x>2 1b/x>2", &[]);
}

#[test]
fn a_new_state_takes_over_each_part_of_a_next_arc() {
    let expected = [
        "-1a/>2 -2a/x>3 +1a/>2' +2'a/x>3",
        "-1a/>2 -2b/y>3 +1a/>2' +2'b/y>3",
        "-1a/>2 -2a/x>3 -2b/y>3 +1a/>2' +2'a/x>3 +2'b/y>3",
    ];
    check("StaInsTraComb", "1a/>2 2a/x>3 2b/y>3", &expected);
    check("StaInsTraComb", "1a/x>1", &["-1a/x>1 +1'a/x>1'"]);
}
