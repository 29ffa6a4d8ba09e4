//! What the inputs of a flattened program stand for.

use std::collections::BTreeMap;
use threadchart_machine::Statechart;

/// A program's inputs are bare labels, one for each step of a thread.
pub fn legend(chart: &Statechart) -> BTreeMap<String, String> {
    let entries = chart.transitions.iter().filter_map(|it| {
        let state = &chart.states[it.source];
        let thread = state
            .parent
            .map(|region| chart.states[region].description.clone());
        let place = state
            .source
            .as_ref()
            .map(|at| format!("{}:{}", at.file, at.line));
        let parts = [thread, place, Some(it.description.clone())]
            .into_iter()
            .flatten();
        let meaning = Vec::from_iter(parts.filter(|part| !part.is_empty())).join(", ");
        Some((chart.events[it.input()?].clone(), meaning))
    });
    entries.collect()
}
