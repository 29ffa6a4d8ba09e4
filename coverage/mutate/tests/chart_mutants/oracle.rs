//! The verdicts on seeded random charts, against a search that takes no shortcut.

use crate::read;
use fastrand::Rng;
use std::collections::{BTreeSet, HashSet};
use threadchart_machine::{Configuration, EventId, Interpreter, Semantics, Statechart};
use threadchart_mutate::chart::{Chart, Moments, Plan};
use threadchart_mutate::{Analysis, Choice, Notation, Population, Suite, Verdict};

const SOURCES: [&str; 7] = ["p0", "p1", "s", "s0", "s1", "q0", "q1"];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn target(random: &mut Rng, source: &str, history: &'static str) -> &'static str {
    match source {
        "q0" | "q1" => pick(random, &["q0", "q1"]),
        _ => pick(random, &["p0", "p1", "s", "s0", "s1", history]),
    }
}

fn les(random: &mut Rng) -> String {
    let transitions = SOURCES.iter().chain(&["p0", "q0"]).map(|source| {
        let event = pick(
            random,
            &[
                "a",
                "a",
                "b",
                "b",
                "a and b",
                "go",
                "lambda",
                "en(q1) or b",
                "ex(p0)",
                "tr(f)",
            ],
        );
        let guard = pick(
            random,
            &["", "", "", "[f]", "[cr(f) or in(q1)]", "[ny(go)]", "[ok]"],
        );
        let action = pick(random, &["", "go", "f := not f", "g := f; out", "clear(s)"]);
        let target = target(random, source, "s/H");
        format!("EVENTO {event}{guard} ORIGEM {source} DESTINO {target} ACAO {{{action}}}\n")
    });
    format!(
        "BOOL f, g COND ok; ESTADO top E SUBESTADOS p, q ESTADO p OU SUBESTADOS p0, p1, s
        ESTADO s OU SUBESTADOS s0, s1 ESTADO q OU SUBESTADOS q0, q1 ESTADO p0 ATOMO ESTADO p1 ATOMO
        ESTADO s0 ATOMO ESTADO s1 ATOMO ESTADO q0 ATOMO ESTADO q1 ATOMO; {}",
        String::from_iter(transitions)
    )
}

/// Nothing that follows an input raises an event again, in the chart or in a mutant, so steps end.
fn scxml(random: &mut Rng) -> String {
    let [p0, p1, s, s0, s1, q0, q1] = SOURCES.map(|source| {
        let (events, actions): (&[_], &[_]) = match source {
            "q0" | "q1" => (
                &["a", "go", "go.on b"],
                &["", "<assign location='g' expr='f'/>"],
            ),
            _ => (
                &["a", "b", "a.x", "a b"],
                &[
                    "<raise event='go.on'/>",
                    "<assign location='f' expr='!f'/>",
                    "<send event='out' target='#_parent'/>",
                ],
            ),
        };
        let transitions = (0..random.usize(1..3)).map(|_| {
            let (event, action) = (pick(random, events), pick(random, actions));
            let guard = pick(random, &["", "", "cond='f'", "cond=\"!f || In('q1')\""]);
            format!(
                "<transition event='{event}' {guard} target='{}'>{action}</transition>",
                target(random, source, "h")
            )
        });
        String::from_iter(transitions)
    });
    format!(
        "<datamodel><data id='f' expr='false'/><data id='g' expr='false'/></datamodel><parallel id='top'>
        <state id='p'><state id='p0'>{p0}</state><state id='p1'><onexit><assign location='f' expr='true'/></onexit>{p1}</state>
        <state id='s'><history id='h'/>{s}<state id='s0'>{s0}</state><state id='s1'>{s1}</state></state></state>
        <state id='q'><state id='q0'>{q0}</state><state id='q1'>{q1}</state></state></parallel>"
    )
}

/// Like the chart of a program. Only the first region reads `own`, and no count grows.
fn plain(random: &mut Rng) -> String {
    let mut input = 0;
    let [p, q] = [("p", "own"), ("q", "both")].map(|(region, read)| {
        let states = (0..3).map(|state| {
            input += 1;
            let guard = [String::new(), format!("cond='{read} == 1'")][usize::from(state == 1)].clone();
            let (written, value) = (pick(random, &["own", "own", "both"]), pick(random, &["0", "1", read]));
            format!(
                "<state id='{region}{state}'><transition event='i{input}' {guard} target='{region}{}'>
                <assign location='{written}' expr='{value}'/></transition></state>",
                (state + 1) % 3
            )
        });
        String::from_iter(states)
    });
    format!(
        "<datamodel xmlns:tc='urn:threadchart:statechart:1'><data id='own' expr='1' tc:minimum='0'/>
        <data id='both' expr='1' tc:minimum='0'/></datamodel>
        <parallel id='top'><state id='p'>{p}</state><state id='q'>{q}</state></parallel>"
    )
}

/// The length of a shortest killing test, over every input or every set of inputs.
fn shortest_test(charts: [&Statechart; 2], moments: Moments) -> Option<usize> {
    let sides = charts.map(Interpreter::new);
    let has_sets = charts[0].semantics == Semantics::Harel;
    let mut inputs = Vec::from_iter(sides[0].inputs().iter().map(|&it| vec![it]));
    if has_sets {
        let events = BTreeSet::from_iter(
            sides[0]
                .inputs()
                .iter()
                .flat_map(|&it| sides[0].matching(it))
                .copied(),
        );
        let subset = |mask: usize| {
            events
                .iter()
                .enumerate()
                .filter(|it| mask >> it.0 & 1 == 1)
                .map(|it| *it.1)
                .collect()
        };
        inputs = (0..1 << events.len()).map(subset).collect();
    }
    let step = |side: usize, from: &Configuration, input: &[EventId]| {
        let events = if has_sets {
            input
        } else {
            sides[side].matching(input[0])
        };
        let step = sides[side].step_on(from, events, &mut Vec::new()).unwrap();
        step.map_or((from.clone(), Vec::new()), |it| {
            (it.configuration, it.outputs)
        })
    };
    let mut layer = vec![sides.each_ref().map(|it| it.start().unwrap().configuration)];
    let mut seen = HashSet::new();
    for length in 0.. {
        if layer
            .iter()
            .any(|it| sides[0].leaves(&it[0]).ne(sides[1].leaves(&it[1])))
        {
            return Some(length);
        }
        for pair in std::mem::take(&mut layer) {
            for input in &inputs {
                let [ours, its] = [0, 1].map(|side| step(side, &pair[side], input));
                if moments == Moments::Steps && ours.1 != its.1 {
                    return Some(length + 1);
                }
                layer.extend(Some([ours.0, its.0]).filter(|it| seen.insert(it.clone())));
            }
        }
        if layer.is_empty() {
            break;
        }
    }
    None
}

/// How many mutants were equivalent, and how many not.
fn compare(text: &str, moments: Moments) -> [usize; 2] {
    let chart = read(text);
    let model = Chart::new(
        &chart,
        Plan {
            moments,
            ..Plan::default()
        },
    );
    let operators = 0..Chart::OPERATORS.len();
    let changes = Vec::from_iter(operators.clone().flat_map(|it| model.changes(it)));
    let shortest = changes
        .iter()
        .map(|it| shortest_test([&chart, model.mutated(it).statechart()], moments));
    let shortest = Vec::from_iter(shortest);
    let population = || Population::new(&model, &Choice::of(operators.clone().collect())).unwrap();
    let ids = BTreeSet::from_iter((0..changes.len()).map({
        let population = population();
        move |it| population.id(it)
    }));
    assert_eq!(
        ids.len(),
        changes.len(),
        "two mutants share their words\n{text}"
    );
    // With a bound of one, it is the walks that find the tests.
    for bound in [10_000, 1] {
        model.with_behaviour(None, |original| {
            let mut analysis = Analysis::new(population(), Suite::new(original).unwrap(), bound);
            analysis.judge_all();
            for (index, (verdict, &shortest)) in analysis.verdicts.iter().zip(&shortest).enumerate()
            {
                let agrees = match verdict {
                    Verdict::Equivalent => shortest.is_none(),
                    Verdict::Live(it) if it.is_shortest => shortest == Some(it.inputs.len()),
                    Verdict::Live(_) | Verdict::Unknown => bound == 1,
                    Verdict::Killed(_) => false,
                };
                assert!(
                    agrees,
                    "{}: {verdict:?}, not {shortest:?}\n{text}",
                    analysis.population.words(index)
                );
            }
            analysis.complete();
            assert!(
                analysis.verdicts.iter().all(|it| it.witness().is_none()),
                "a test does not kill\n{text}"
            );
        });
    }
    let equivalent = shortest.iter().filter(|it| it.is_none()).count();
    [equivalent, shortest.len() - equivalent]
}

fn compare_seeds(generate: fn(&mut Rng) -> String) {
    let seeds = std::env::var("THREADCHART_MUTATION_SEEDS").map_or(2, |it| it.parse().unwrap());
    let mut counts = [0; 2];
    for seed in 0..seeds {
        let moments = [Moments::End, Moments::Steps][seed as usize % 2];
        let found = compare(&generate(&mut Rng::with_seed(seed)), moments);
        counts = [counts[0] + found[0], counts[1] + found[1]];
    }
    println!("{counts:?} equivalent and other mutants");
    assert!(counts[0] > 10 && counts[1] > 30, "{counts:?}");
}

#[test]
fn les_verdicts_are_those_of_a_plain_search() {
    compare_seeds(les);
}

#[test]
fn scxml_verdicts_are_those_of_a_plain_search() {
    compare_seeds(scxml);
}

#[test]
fn plain_verdicts_are_those_of_a_plain_search() {
    assert!(read(&plain(&mut Rng::with_seed(0))).is_plain());
    compare_seeds(plain);
}
