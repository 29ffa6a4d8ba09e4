//! The steps of a LES chart are those that docs/les.md describes.

use crate::common::fixture;
use std::collections::{BTreeSet, HashSet};
use threadchart_machine::{EventId, Interpreter, Model, Statechart, read_les};

/// Two regions, each with two states.
const REGIONS: &str = "ESTADO top OU SUBESTADOS both DEF, off  ESTADO both E SUBESTADOS p, q
    ESTADO p OU SUBESTADOS p0 DEF, p1  ESTADO q OU SUBESTADOS q0 DEF, q1
    ESTADO p0 ATOMO ESTADO p1 ATOMO ESTADO q0 ATOMO ESTADO q1 ATOMO ESTADO off ATOMO;";

fn chart(text: &str) -> Statechart {
    match read_les(text) {
        Ok(Model::Statechart(chart)) => chart,
        other => panic!("{other:?}"),
    }
}

/// The configuration after each step. Steps have spaces between them.
fn trace(text: &str, steps: &str) -> Vec<String> {
    let chart = chart(text);
    let interpreter = Interpreter::new(&chart);
    let mut now = interpreter.start().unwrap().configuration;
    let each = steps.split(' ').map(|step| {
        let names = step.split('+').filter(|it| *it != "{}");
        let events =
            Vec::from_iter(names.map(|name| chart.events.position(|it| it == name).unwrap()));
        if let Some(step) = interpreter.step_on(&now, &events, &mut Vec::new()).unwrap() {
            now = step.configuration;
        }
        interpreter.describe(&now)
    });
    each.collect()
}

fn in_regions(declarations: &str, transitions: &str, steps: &str) -> String {
    trace(&format!("{declarations} {REGIONS} {transitions}"), steps).join(" | ")
}

#[test]
fn the_two_processors_take_the_steps_of_the_thesis() {
    let text = std::fs::read_to_string(fixture("models/processors.les")).unwrap();
    assert_eq!(
        trace(&text, "process process process process+deliver2 {}"),
        [
            "queue free1 busy2 x=0",
            "queue busy1 busy2 x=0",
            "queue busy1 busy2 x=1",
            "queue busy1 free2 x=2",
            "queue busy1 busy2 x=1",
        ]
    );
}

#[test]
fn a_region_moves_once_in_a_step() {
    let loops = "EVENTO a ORIGEM p0 DESTINO p1 EVENTO lambda ORIGEM p1 DESTINO p0";
    assert_eq!(in_regions("", loops, "a {}"), "p1 q0 | p0 q0");
}

#[test]
fn the_outer_source_wins_then_the_later_region_then_the_earlier_line() {
    let outer = "EVENTO a ORIGEM p0 DESTINO p1 EVENTO a ORIGEM both DESTINO off";
    assert_eq!(in_regions("", outer, "a"), "off");
    let regions = "EVENTO a ORIGEM p0 DESTINO off EVENTO a ORIGEM q0 DESTINO q1";
    assert_eq!(in_regions("", regions, "a"), "p0 q1");
    let lines = "EVENTO a ORIGEM p0 DESTINO p1 EVENTO b ORIGEM p0 DESTINO off";
    assert_eq!(in_regions("", lines, "b+a"), "p1 q0");
}

#[test]
fn only_current_and_not_yet_see_the_order_within_a_step() {
    let after = |guard: &str| {
        let transitions = format!(
            "EVENTO a ORIGEM q0 DESTINO q1 ACAO {{x := 1; go}} EVENTO a[{guard}] ORIGEM p0 DESTINO p1"
        );
        in_regions("INT x;", &transitions, "a").starts_with("p1")
    };
    let holding = [
        "x = 0",
        "cr(x) = 1",
        "cr(x = 1)",
        "in(q0)",
        "cr(in(q1))",
        "not ny(go)",
    ];
    assert_eq!(holding.map(after), [true; 6]);
    let failing = [
        "x = 1",
        "cr(x = 0)",
        "in(q1)",
        "ny(go)",
        "ny(a)",
        "not-yet(exit(q0))",
    ];
    assert_eq!(failing.map(after), [false; 6]);
}

#[test]
fn a_parallel_region_hears_what_a_step_does() {
    let hears = |trigger: &str| {
        let transitions = format!(
            "EVENTO a ORIGEM p0 DESTINO p1 ACAO {{x := 1; go}} EVENTO {trigger} ORIGEM q0 DESTINO q1"
        );
        in_regions("INT x;", &transitions, "a").contains("q1")
    };
    let heard = [
        "go",
        "go and a",
        "tr(x > 0)",
        "fs(x = 0)",
        "ch(x)",
        "ex(p0)",
        "en(p1)",
    ];
    assert_eq!(heard.map(hears), [true; 7]);
    let unheard = [
        "go and b",
        "tr(x < 2)",
        "fs(x > 0)",
        "ch(x * 0)",
        "ex(p)",
        "en(p0)",
        "ex(p1)",
    ];
    assert_eq!(unheard.map(hears), [false; 7]);
}

#[test]
fn a_transition_can_join_and_fork() {
    let transitions = "EVENTO a ORIGEM p0, q1 DESTINO off EVENTO b ORIGEM q0 DESTINO q1
        EVENTO a ORIGEM off DESTINO p1, q1";
    assert_eq!(
        in_regions("", transitions, "a b a a"),
        "p0 q0 | p0 q1 | off | p1 q1"
    );
}

#[test]
fn the_environment_sets_a_condition_that_no_action_assigns() {
    let transitions = "EVENTO a[ok] ORIGEM p0 DESTINO p1 EVENTO fs(ok) ORIGEM q0 DESTINO q1";
    assert_eq!(
        in_regions("COND ok;", transitions, "a a+ok {}"),
        "p0 q0 ok=false | p1 q0 ok=true | p1 q1 ok=false"
    );
}

#[test]
fn histories_restore_one_level_or_all_until_they_are_cleared() {
    let last = |default: &str, back: &str| {
        let text = format!(
            "ESTADO top OU SUBESTADOS s DEF, off ESTADO s OU SUBESTADOS s0 {default}, t
            ESTADO t OU SUBESTADOS t0 DEF, t1 ESTADO s0 ATOMO ESTADO t0 ATOMO ESTADO t1 ATOMO ESTADO off ATOMO;
            EVENTO a ORIGEM s0 DESTINO t1 EVENTO b ORIGEM s DESTINO off EVENTO c ORIGEM off DESTINO {back};"
        );
        trace(&text, "a b c")[2][..2].to_owned()
    };
    assert_eq!(last("DEF", "s"), "s0");
    assert_eq!(last("DEF", "s/H"), "t0");
    assert_eq!(last("DEF", "s/H*"), "t1");
    assert_eq!(last("DEF/H", "s"), "t0");
    assert_eq!(last("DEF/H*", "s"), "t1");
    assert_eq!(last("DEF/H", "s EVENTO d ORIGEM off DESTINO s/H"), "s0");
    assert_eq!(last("DEF", "s/H* ACAO {clear(s)}"), "s0");
    assert_eq!(last("DEF", "s/H* ACAO {clear(top)}"), "t1");
    assert_eq!(last("DEF", "s/H* ACAO {clear(top*)}"), "s0");
}

#[test]
fn the_listed_sets_make_every_step_that_any_set_can() {
    let chart = chart(&format!(
        "BOOL f COND ok; {REGIONS}
        EVENTO a and b ORIGEM p0 DESTINO p1 ACAO {{f := not f}} EVENTO c[ny(d)] ORIGEM p1 DESTINO p0 ACAO {{go}}
        EVENTO go or e[ok] ORIGEM q0 DESTINO q1 EVENTO lambda[cr(f)] or g ORIGEM q1 DESTINO q0
        EVENTO h[f] ORIGEM both DESTINO off EVENTO e ORIGEM off DESTINO both"
    ));
    let interpreter = Interpreter::new(&chart);
    let listed = Vec::from_iter(
        interpreter
            .inputs()
            .iter()
            .map(|&it| interpreter.matching(it).to_vec()),
    );
    let events = BTreeSet::from_iter(listed.concat());
    let subset = |mask: usize| {
        let chosen = events.iter().enumerate().filter(|it| mask >> it.0 & 1 == 1);
        Vec::from_iter(chosen.map(|it| *it.1))
    };
    let all = Vec::from_iter((0..1 << events.len()).map(subset));
    assert!(events.len() == 8 && listed.len() < all.len());
    let mut open = vec![interpreter.start().unwrap().configuration];
    let mut seen = HashSet::new();
    while let Some(from) = open.pop() {
        let targets = |sets: &[Vec<EventId>]| -> HashSet<_> {
            let steps = sets
                .iter()
                .filter_map(|it| interpreter.step_on(&from, it, &mut Vec::new()).unwrap());
            steps.map(|it| it.configuration).collect()
        };
        assert_eq!(targets(&listed), targets(&all));
        open.extend(
            targets(&all)
                .into_iter()
                .filter(|it| seen.insert(it.clone())),
        );
    }
    assert!(seen.len() > 10);
}
