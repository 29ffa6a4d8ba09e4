//! `all-c-uses`: each definition of a variable reaches each computation that can use it.

use crate::dataflow::DefUse;
use crate::sink::Sink;
use crate::survey::Subject;
use crate::{Criterion, Kind, Stop};
use rustc_hash::FxHashSet;

pub fn require(subject: &Subject, chains: &DefUse, sink: &mut Sink) {
    let mut seen = FxHashSet::default();
    for (id, definition, usage) in chains.of_variables() {
        if usage.decides.is_none() && seen.insert((definition, usage.span)) {
            sink.add(
                subject.heading(Criterion::AllCUses, Kind::Computation),
                || {
                    let value = definition.describe(subject.survey.pcfg);
                    let task = format!("run `{}` with {value}", subject.quote(usage.span));
                    let anchors = [
                        definition.anchor(subject.survey),
                        subject.anchor(usage.span),
                    ];
                    let stop = std::iter::once((usage, Stop::Node(usage.node)));
                    subject.details(
                        Some(chains.walk(&subject.graph, id, stop)),
                        || chains.aim(&subject.graph, id, [(usage, None)]),
                        definition.span.start,
                        Some(usage.span.start),
                        &anchors,
                        &task,
                    )
                },
            );
        }
    }
}
