//! `all-edges`: each edge of each function's flow graph is taken.

use crate::sink::Sink;
use crate::survey::Subject;
use crate::{Criterion, Goal, Stop, Walk, wording};
use threadchart_pcfg::{FlowEdgeKind, Role};

pub fn require(subject: &Subject, sink: &mut Sink) {
    let (pcfg, graph) = (subject.survey.pcfg, &subject.graph);
    for edge in graph.edges.iter().filter(|edge| edge.role == Role::Written) {
        sink.add(
            subject.heading(Criterion::AllEdges, edge.kind.into()),
            || {
                let own = pcfg.edge_span(subject.at, graph, edge);
                let to = graph.nodes[graph.next_written(edge.to).unwrap_or(edge.to)].head;
                // A branch is the same branch whatever follows it.
                let mut anchors = vec![subject.anchor(own)];
                anchors.extend((edge.kind == FlowEdgeKind::Next).then(|| subject.anchor(to)));
                let task = wording::taking(pcfg, subject.at, graph, edge);
                let walk = Walk::to(subject.at, Stop::at_edge(graph, edge));
                let aim = || subject.pass(Goal::of_edge(subject.body(), graph, edge));
                subject.details(Some(walk), aim, own.start, Some(to.start), &anchors, &task)
            },
        );
    }
}
