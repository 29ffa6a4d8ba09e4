//! `all-p-uses`: each definition of a variable reaches each outcome of each test that can use it.

use crate::dataflow::{DefUse, outcomes};
use crate::sink::Sink;
use crate::survey::Subject;
use crate::{Criterion, Kind, Stop, wording};
use rustc_hash::FxHashSet;

pub fn require(subject: &Subject, chains: &DefUse, sink: &mut Sink) {
    let (pcfg, graph) = (subject.survey.pcfg, &subject.graph);
    let mut seen = FxHashSet::default();
    for (id, definition, usage) in chains.of_variables() {
        for edge in usage
            .decides
            .into_iter()
            .flat_map(|node| outcomes(graph, node))
        {
            let (kind, span) = (
                Kind::from(edge.kind),
                pcfg.edge_span(subject.at, graph, edge),
            );
            if !span.is_empty() && seen.insert((definition, kind, span)) {
                sink.add(subject.heading(Criterion::AllPUses, kind), || {
                    let taking = wording::taking(pcfg, subject.at, graph, edge);
                    let task = format!("{taking} with {}", definition.describe(pcfg));
                    let anchors = [definition.anchor(subject.survey), subject.anchor(span)];
                    let stop = std::iter::once((usage, Stop::at_edge(graph, edge)));
                    let walk = chains.walk(graph, id, stop);
                    subject.details(
                        Some(walk),
                        || chains.aim(graph, id, [(usage, Some(edge))]),
                        definition.span.start,
                        Some(span.start),
                        &anchors,
                        &task,
                    )
                });
            }
        }
    }
}
