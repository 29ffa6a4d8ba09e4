//! `all-defs`: each definition of a variable reaches some use. One that has no use is not required.

use crate::dataflow::DefUse;
use crate::sink::Sink;
use crate::survey::Subject;
use crate::{Criterion, Kind, Stop};
use rustc_hash::FxHashSet;

pub fn require(subject: &Subject, chains: &DefUse, sink: &mut Sink) {
    let mut seen = FxHashSet::default();
    for (id, definition, _) in chains.of_variables() {
        if seen.insert(definition) {
            sink.add(
                subject.heading(Criterion::AllDefs, Kind::Definition),
                || {
                    let task = format!("use {}", definition.describe(subject.survey.pcfg));
                    let uses = chains.reached[id].iter().map(|&it| &chains.uses[it]);
                    let uses = uses.filter(|it| !it.span.is_empty());
                    let stops = uses.clone().map(|it| (it, Stop::Node(it.node)));
                    subject.details(
                        Some(chains.walk(&subject.graph, id, stops)),
                        || chains.aim(&subject.graph, id, uses.map(|it| (it, None))),
                        definition.span.start,
                        None,
                        &[definition.anchor(subject.survey)],
                        &task,
                    )
                },
            );
        }
    }
}
