//! The exact mutants of each operator. `AA>t` is an arc of weight 2 from A to t; `A*2` two tokens.

use crate::{difference, mutants};
use threadchart_machine::{Net, NetArc, NetPlace, NetTransition, PlaceId};
use threadchart_mutate::PetriNet;

/// t takes two from A and gives to B; u takes from A and B, and gives to B and two to C.
fn net() -> PetriNet {
    let arcs = |arcs: &[(usize, u32)]| {
        let arc = |&(place, weight)| NetArc {
            place: PlaceId::new(place),
            weight,
        };
        arcs.iter().map(arc).collect()
    };
    let place = |(name, tokens): (&str, u32)| NetPlace {
        name: name.to_owned(),
        tokens,
    };
    let transition = |name: &str, inputs, outputs| NetTransition {
        name: name.to_owned(),
        inputs: arcs(inputs),
        outputs: arcs(outputs),
    };
    let transitions = [
        transition("t", &[(0, 2)], &[(1, 1)]),
        transition("u", &[(0, 1), (1, 1)], &[(1, 1), (2, 2)]),
    ];
    PetriNet::new(Net {
        name: String::new(),
        places: [("A", 2), ("B", 0), ("C", 0)]
            .into_iter()
            .map(place)
            .collect(),
        transitions: transitions.into_iter().collect(),
    })
}

fn facts(net: &Net) -> Vec<String> {
    let end = |it: &NetArc| net.places[it.place].name.repeat(it.weight as usize);
    let marked = net.places.iter().filter(|it| it.tokens > 0);
    let mut facts = Vec::from_iter(marked.map(|it| format!("{}*{}", it.name, it.tokens)));
    for NetTransition {
        name,
        inputs,
        outputs,
    } in &net.transitions
    {
        assert!(inputs.is_sorted_by_key(|it| it.place) && outputs.is_sorted_by_key(|it| it.place));
        facts.extend(inputs.iter().map(|it| format!("{}>{name}", end(it))));
        facts.extend(outputs.iter().map(|it| format!("{name}>{}", end(it))));
    }
    facts
}

#[track_caller]
fn check(operator: &str, expected: &[&str]) {
    let model = net();
    let before = facts(model.net());
    let mut expected = expected.to_vec();
    expected.sort_unstable();
    assert_eq!(
        mutants(&model, operator, |it| difference(&before, &facts(it.net()))),
        expected
    );
}

#[test]
fn each_input_is_deleted() {
    check("InpDel", &["-AA>t", "-A>u", "-B>u"]);
}

#[test]
fn each_lacking_input_is_added() {
    check("InpIns", &["+B>t", "+C>t", "+C>u"]);
}

#[test]
fn an_input_moves_only_to_a_transition_that_lacks_it() {
    check("InpShift", &["-B>u +B>t"]);
}

#[test]
fn an_input_is_replaced_and_keeps_its_weight() {
    check(
        "InpAlt",
        &["-AA>t +BB>t", "-AA>t +CC>t", "-A>u +C>u", "-B>u +C>u"],
    );
}

#[test]
fn each_output_is_deleted() {
    check("OutDel", &["-t>B", "-u>B", "-u>CC"]);
}

#[test]
fn each_lacking_output_is_added() {
    check("OutIns", &["+t>A", "+t>C", "+u>A"]);
}

#[test]
fn an_output_moves_with_its_weight() {
    check("OutShift", &["-u>CC +t>CC"]);
}

#[test]
fn an_output_is_replaced() {
    check(
        "OutAlt",
        &["-t>B +t>A", "-t>B +t>C", "-u>B +u>A", "-u>CC +u>AA"],
    );
}

#[test]
fn a_place_is_marked_or_emptied_or_one_token_moves() {
    check(
        "MarkAlt",
        &["+B*1", "+C*1", "-A*2", "-A*2 +A*1 +B*1", "-A*2 +A*1 +C*1"],
    );
}
