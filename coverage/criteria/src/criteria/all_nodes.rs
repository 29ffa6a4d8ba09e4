//! `all-nodes`: each node of each function's flow graph is run.

use crate::sink::{Details, Heading, Sink};
use crate::survey::{Subject, Survey};
use crate::{Criterion, Goal, Kind, Status, Stop, Walk, wording};
use smallvec::smallvec;
use std::cell::LazyCell;
use std::sync::Arc;
use threadchart_ir::{FileId, Flags, Location};
use threadchart_pcfg::{FlowEdgeKind, Role, tokens};

pub fn require(subject: &Subject, sink: &mut Sink) {
    let (pcfg, graph) = (subject.survey.pcfg, &subject.graph);
    let name = pcfg.workspace.function(subject.at).name_span;
    let ways_in = LazyCell::new(|| graph.incoming());
    let nodes = graph.nodes.iter_enumerated();
    for (id, node) in nodes.filter(|(_, node)| node.role == Role::Written) {
        sink.add(subject.heading(Criterion::AllNodes, Kind::Node), || {
            let code = subject.quote(node.head);
            let task = match ways_in[id][..] {
                _ if node.head == name => "enter the function".to_owned(),
                // A lone word, such as `break`, does not say which one it is.
                [edge]
                    if edge.role == Role::Written
                        && tokens(&code).count() == 1
                        && edge.kind != FlowEdgeKind::Next =>
                {
                    format!(
                        "{}, to get to `{code}`",
                        wording::taking(pcfg, subject.at, graph, edge)
                    )
                }
                _ => format!("run `{code}`"),
            };
            let walk = Walk::to(subject.at, Stop::Node(id));
            subject.details(
                Some(walk),
                || subject.pass(Goal::of_node(subject.body(), graph, id)),
                node.head.start,
                None,
                &[subject.anchor(node.head)],
                &task,
            )
        });
    }
}

/// Code whose `cfg` is switched off has no flow graph, so each piece of it is one node.
pub fn list_switched_off(survey: &Survey, file: FileId, sink: &mut Sink) {
    let pcfg = survey.pcfg;
    let source = &pcfg.workspace.files[file];
    if !source.in_scope || pcfg.file_flags[file].contains(Flags::TEST_CODE) {
        return;
    }
    let anchors = LazyCell::new(|| survey.anchors().switched_off(file));
    let selection = &survey.request.selection;
    for (index, &span) in source.ir.switched_off.iter().enumerate() {
        let from = Location {
            file,
            offset: span.start,
        };
        let is_listed = pcfg
            .function_at(from)
            .map_or(selection.is_all(), |function| {
                !survey.pcfg.is_test_code(function) && selection.has_function(function)
            });
        if !is_listed {
            continue;
        }
        let heading = Heading {
            criterion: Criterion::AllNodes,
            kind: Kind::Node,
            status: Status::NotBuilt,
            unreached: true,
        };
        sink.add(heading, || Details {
            from,
            to: None,
            via: None,
            walk: None,
            aim: None,
            anchors: smallvec![anchors[index]],
            conflict: false,
            description: format!("In a build that has it, run `{}`.", pcfg.quote(file, span))
                .into(),
            objects: Default::default(),
            threads: Arc::default(),
        });
    }
}
