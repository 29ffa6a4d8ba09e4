//! Drawings, read back from their SVG.

#[path = "../common/mod.rs"]
mod common;

mod export;
mod geometry;
mod random;
mod statuses;

use common::{Tree, fixture};
use geometry::{check, has_class, title};
use roxmltree::Document;
use std::path::Path;
use threadchart_criteria::{Criterion, Request, requirements};
use threadchart_draw::{Atlas, Charts, Detail, Drawing, Sequence, Status, Statuses, Subject};
use threadchart_machine::{Charter, Tracking, read_scxml};
use threadchart_pcfg::{Pcfg, Selection, ThreadGroups};
use threadchart_session::{Input, LinkOptions, Sources};

fn link(path: &Path) -> Pcfg {
    let input = Input {
        paths: vec![path.to_owned()],
        anatomy: true,
        ..Input::default()
    };
    let options = LinkOptions {
        entry: None,
        plain_accesses: true,
    };
    Sources::load(&input).unwrap().link(&options).unwrap().pcfg
}

fn request(criteria: &[Criterion]) -> Request {
    Request {
        criteria: criteria.to_vec(),
        ..Request::default()
    }
}

fn standalone(drawing: &Drawing) -> String {
    let mut svg = Vec::new();
    drawing.write_svg("a title", &mut svg).unwrap();
    String::from_utf8(svg).unwrap()
}

/// Those of the program and of every `step`th thread and object, with all statuses in turn.
fn drawings(pcfg: &Pcfg, step: usize) -> Vec<(String, Drawing)> {
    let listed = requirements(pcfg, &request(&Criterion::MEASURED));
    let statuses = Statuses::measured(listed.iter().zip(Status::ALL.into_iter().cycle()));
    let selection = Selection::all();
    let shared = pcfg.overview(&selection).shared;
    let atlas = Atlas::new(pcfg, &selection, &shared, &statuses);
    let chart = Charter::tracking(pcfg, Tracking::ControlOnly).whole(&selection);
    let (charts, groups) = (Charts::new(&atlas, &chart), ThreadGroups::new(pcfg));
    let threads = groups.iter().map(|it| Subject::Thread(it.leader()));
    let objects = shared.iter().map(|it| Subject::Object(it.objects[0]));
    let mut all = Vec::new();
    for subject in [Subject::Program]
        .into_iter()
        .chain(threads)
        .chain(objects)
        .step_by(step)
    {
        all.push((format!("map of {subject:?}"), atlas.map(subject)));
        for detail in [Detail::Folded, Detail::Unfolded] {
            let name = |what| format!("{detail:?} {what} of {subject:?}");
            all.extend(atlas.lanes(subject, detail).map(|it| (name("lanes"), it)));
            all.extend(
                charts
                    .regions(subject, detail)
                    .map(|it| (name("chart"), it)),
            );
        }
    }
    let functions = all[1].1.functions().to_vec();
    all.extend(
        functions
            .iter()
            .map(|&it| (format!("{it:?}"), atlas.function(it).unwrap())),
    );
    all
}

fn random_program(seed: u64, threads: usize, objects: usize) -> Pcfg {
    link(&Tree::new(&[("Main.java", &random::program(seed, threads, objects))]).path(""))
}

#[test]
fn nothing_overlaps_in_the_drawings_of_programs() {
    let examples = ["obc-java", "obc-rust"].map(|it| link(&fixture("examples").join(it)));
    let random = (0..5).map(|seed| random_program(seed, 2 + seed as usize, 1 + seed as usize % 3));
    for (number, pcfg) in examples.into_iter().chain(random).enumerate() {
        let all = drawings(&pcfg, 3);
        assert!(all.len() >= 10, "program {number}");
        for (name, drawing) in all {
            let name = format!("program {number}, {name}");
            assert!(check(drawing.inline(), &name) > 0, "{name}");
        }
    }
}

#[test]
fn a_large_program_is_folded_to_a_bounded_size_and_says_so() {
    let all = drawings(&random_program(1, 70, 8), 45);
    for (name, drawing) in all.iter().filter(|it| !it.0.starts_with("Unfolded")) {
        assert!(check(&standalone(drawing), name) < 400, "{name}");
    }
    assert!(all[0].1.notes()[0].starts_with("With 71 threads and 24 objects"));
    assert!(
        all[1]
            .1
            .notes()
            .contains(&"Left out: the lanes of 59 threads.".to_owned())
    );
    assert!(!all.iter().any(|it| it.0 == "Unfolded lanes of Program"));
}

#[test]
fn nothing_overlaps_in_random_statecharts_and_every_state_is_drawn() {
    for seed in 0..60 {
        let count = 2 + seed as usize % 25;
        let chart = read_scxml(&random::chart(seed, count)).unwrap();
        let svg = standalone(&threadchart_draw::statechart(&chart, Detail::Unfolded).unwrap());
        check(&svg, &format!("seed {seed}"));
        assert!(
            (0..count).all(|it| svg.contains(&format!(">s{it}</text>"))),
            "seed {seed}"
        );
    }
}

#[test]
fn the_same_source_gives_the_same_bytes_and_its_markup_stays_text() {
    let [first, second] = [(); 2].map(|()| drawings(&random_program(3, 3, 2), 4));
    for ((name, one), (_, other)) in first.iter().zip(&second) {
        assert_eq!(one.inline(), other.inline(), "{name}");
        let document = Document::parse(one.inline()).unwrap();
        let known = ["svg", "g", "title", "rect", "polygon", "path", "text"];
        let mut elements = document.descendants().filter(|it| it.is_element());
        assert!(
            elements.all(|it| known.contains(&it.tag_name().name())),
            "{name}"
        );
    }
    let all: String = first.iter().map(|it| it.1.inline()).collect();
    assert!(all.contains("&lt;b&gt;") && all.contains("&lt;/text&gt;&lt;script&gt;"));
    assert!(!all.contains(['\u{7}', '\u{202e}']));
}

/// The first lines of the titles of the nodes that have the class.
fn titles_of(svg: &str, class: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let nodes = document
        .descendants()
        .filter(|&it| has_class(it, "node") && has_class(it, class));
    nodes
        .map(|it| title(it).lines().next().unwrap().to_owned())
        .collect()
}

#[test]
fn a_deadlock_shows_the_locks_that_are_held_and_the_steps_that_block() {
    let pcfg = link(&fixture(
        "cases/check/java_class_monitor_versus_instance.java",
    ));
    let (selection, statuses) = (Selection::all(), Statuses::default());
    let atlas = Atlas::new(&pcfg, &selection, &[], &statuses);
    let rules: Vec<_> = threadchart_rules::RULES.iter().map(|it| &**it).collect();
    let findings = threadchart_rules::check(&pcfg, &rules);
    let drawing = Sequence::of_finding(&atlas, &findings[0]).draw();
    check(&standalone(&drawing), "the deadlock");
    let wrong = titles_of(drawing.inline(), "wrong");
    assert_eq!(
        wrong,
        ["Plugin.disable wants Plugin.class", "main wants spelling"]
    );
    assert_eq!(drawing.inline().matches(r#"class="bar""#).count(), 2);
}

#[test]
fn a_test_case_shows_each_step_and_a_bar_for_each_critical_section() {
    let pcfg = link(&fixture("examples/obc-java"));
    let (selection, statuses) = (Selection::all(), Statuses::default());
    let shared = pcfg.overview(&selection).shared;
    let atlas = Atlas::new(&pcfg, &selection, &shared, &statuses);
    let mut listed = requirements(&pcfg, &request(&[Criterion::AllEdgesS]));
    listed.truncate(3);
    let suite = threadchart_generate::cases::cases(&Charter::new(&pcfg), &listed);
    let case = &suite.cases[0];
    let sequence = Sequence::of_case(&atlas, case);
    let drawing = sequence.draw();
    let boxes = check(drawing.inline(), "the case");
    assert_eq!(boxes, case.steps.len() + sequence.lifelines.len());
    let opens = |action: &str| {
        ["locks ", "read-locks ", "retakes "]
            .iter()
            .any(|it| action.starts_with(it))
    };
    let sections = case.steps.iter().filter(|it| opens(&it.action)).count();
    assert!(sections > 0);
    assert_eq!(drawing.inline().matches(r#"class="bar""#).count(), sections);
}
