//! The steps of a test: one event, or in LES a set of them.

use super::anatomy::Anatomy;
use crate::test_file::unknown_input;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeSet;
use threadchart_machine::{EMPTY_STEP, EventId, Interpreter, Statechart};

/// Sorted events.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step(pub(super) SmallVec<[EventId; 4]>);

/// The events that can come from outside.
pub struct Alphabet {
    pub events: BTreeSet<EventId>,
    by_name: FxHashMap<String, EventId>,
}

impl Step {
    pub(super) fn of(events: impl IntoIterator<Item = EventId>) -> Self {
        let mut events = SmallVec::from_iter(events);
        events.sort_unstable();
        events.dedup();
        Self(events)
    }

    pub(super) fn name(&self, chart: &Statechart) -> String {
        match Vec::from_iter(self.0.iter().map(|&it| &*chart.events[it])) {
            names if names.is_empty() => EMPTY_STEP.to_owned(),
            names => names.join("+"),
        }
    }
}

impl Alphabet {
    pub fn new(anatomy: &Anatomy, interpreter: &Interpreter) -> Self {
        let inputs = interpreter.inputs().iter().copied();
        let is_single =
            |&input: &EventId| !anatomy.is_les() || interpreter.matching(input) == [input];
        let events = BTreeSet::from_iter(inputs.filter(is_single));
        let by_name = events
            .iter()
            .map(|&it| (anatomy.chart.events[it].clone(), it))
            .collect();
        Self { events, by_name }
    }

    /// `a`, `a+b`, `{a, b}`, `a and b` or `{}`. The error is a cause.
    pub fn read(&self, anatomy: &Anatomy, text: &str) -> Result<Step, String> {
        let text = text.trim();
        if let Some(&event) = self.by_name.get(text) {
            return Ok(Step::of([event]));
        }
        let inner = text
            .strip_prefix('{')
            .and_then(|it| it.strip_suffix('}'))
            .unwrap_or(text);
        let names = inner
            .split([',', '+', '&', '∧'])
            .flat_map(|it| it.split(" and "));
        let names = names
            .map(str::trim)
            .filter(|it| !["", "lambda", "λ"].contains(it));
        let events = names.map(|name| self.event(anatomy, name));
        let step = Step::of(events.collect::<Result<Vec<_>, _>>()?);
        match anatomy.is_les() || step.0.len() == 1 {
            true => Ok(step),
            false => Err(format!(
                "a step of this chart is one event, and `{text}` is not; only LES takes sets"
            )),
        }
    }

    fn event(&self, anatomy: &Anatomy, name: &str) -> Result<EventId, String> {
        let named = |name: &str| self.by_name.get(name).copied();
        let is_own = anatomy
            .broadcasts
            .keys()
            .any(|&it| anatomy.chart.events[it] == name);
        // In SCXML, `key.a` does what `key` does, unless a transition names it.
        let mut prefixes = name
            .rmatch_indices('.')
            .map(|it| &name[..it.0])
            .chain(["*"]);
        let found = named(name).or_else(|| match anatomy.is_les() {
            true if name.contains('(') => named(&name.replace(' ', "").to_lowercase()),
            false if !is_own => prefixes.find_map(named),
            _ => None,
        });
        found.ok_or_else(|| match is_own {
            true => format!("`{name}` is an event that the chart gives itself, and no input"),
            false => unknown_input(name, "input of the chart", self.by_name.keys()),
        })
    }
}
