//! Which status each mark shows, and which edges the lanes hold.

use crate::common::{Tree, fixture};
use crate::geometry::{has_class, title};
use crate::{link, request, titles_of};
use roxmltree::Document;
use std::collections::BTreeSet;
use threadchart_criteria::{Criterion, Kind, requirements};
use threadchart_draw::{Atlas, Detail, Status, Statuses, Subject};
use threadchart_ir::Location;
use threadchart_pcfg::Selection;

const JAVA: &str = "class Main {
    public static void main(String[] all) {
        boolean empty = all.length == 0;
        if (!empty) {
            System.out.println(1);
        } else {
            System.out.println(2);
            System.out.println(3);
        }
    }
}";

#[test]
fn a_node_or_a_branch_is_covered_only_if_all_that_lies_in_it_is() {
    let pcfg = link(&Tree::new(&[("Main.java", JAVA)]).path(""));
    let listed = requirements(&pcfg, &request(&Criterion::MEASURED));
    // A run with no arguments, which line 7 ended.
    let statuses = Statuses::measured(listed.iter().map(|it| {
        let is_met = it.kind != Kind::True && ![5, 8].contains(&pcfg.show(it.from).line);
        (
            it,
            if is_met {
                Status::Covered
            } else {
                Status::Open
            },
        )
    }));
    let selection = Selection::all();
    let atlas = Atlas::new(&pcfg, &selection, &[], &statuses);
    let drawing = atlas.lanes(Subject::Program, Detail::Unfolded).unwrap();
    let lines = |class| -> Vec<_> {
        let titles = titles_of(drawing.inline(), class).into_iter();
        titles.map(|it| it[..1].to_owned()).collect()
    };
    assert_eq!(lines("open"), ["5"]);
    assert_eq!(lines("partly"), ["3", "7"]);
    assert_eq!(lines("covered"), [""; 0]);
    let document = Document::parse(drawing.inline()).unwrap();
    let targets = |class| -> Vec<_> {
        let edges = document
            .descendants()
            .filter(|&it| has_class(it, "edge") && has_class(it, class));
        edges.map(|it| it.attribute("data-to").unwrap()).collect()
    };
    assert_eq!(
        (targets("covered"), targets("open")),
        (vec!["0:7"], vec!["0:5"])
    );
}

#[test]
fn the_lanes_of_the_examples_have_each_required_edge_with_its_own_status() {
    for example in ["obc-java", "obc-rust"] {
        let pcfg = link(&fixture("examples").join(example));
        let listed = requirements(&pcfg, &request(&[Criterion::AllEdgesS]));
        let given: Vec<_> = listed
            .iter()
            .zip(
                [Status::Covered, Status::Open, Status::Justified]
                    .into_iter()
                    .cycle(),
            )
            .collect();
        let (selection, statuses) = (Selection::all(), Statuses::measured(given.iter().copied()));
        let shared = pcfg.overview(&selection).shared;
        let atlas = Atlas::new(&pcfg, &selection, &shared, &statuses);
        let place = |at: Location| format!("{}:{}", at.file.index(), pcfg.show(at).line);
        let wanted = given
            .iter()
            .map(|(it, status)| (place(it.from), place(it.to.unwrap()), status.name()));
        let mut drawn = BTreeSet::new();
        for thread in selection.shown_threads(&pcfg) {
            let drawing = atlas
                .lanes(Subject::Thread(thread), Detail::Folded)
                .unwrap();
            let document = Document::parse(drawing.inline()).unwrap();
            for edge in document.descendants().filter(|&it| has_class(it, "edge")) {
                let [from, to] =
                    ["data-at", "data-to"].map(|it| edge.attribute(it).unwrap().to_owned());
                let mut names = Status::ALL.into_iter().map(Status::name);
                let status = names.find(|it| has_class(edge, it)).unwrap();
                drawn.extend(
                    title(edge)
                        .contains('↔')
                        .then(|| (to.clone(), from.clone(), status)),
                );
                drawn.insert((from, to, status));
            }
        }
        assert_eq!(drawn, wanted.collect(), "{example}");
    }
}
