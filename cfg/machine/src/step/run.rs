//! One macrostep: microsteps until the chart has no event of its own left.

use super::entry::Entry;
use super::moment::Moment;
use super::{Configuration, Fault, Interpreter, Macrostep};
use crate::evaluate::{Undefined, Valuation};
use crate::{
    Action, EventId, Expression, Guard, Recipient, Semantics, StateId, StateKind, Statechart,
    Transition, Trigger, Variable, VariableId,
};
use std::collections::VecDeque;
use std::ops::Range;

/// A macrostep that takes more is held to be endless.
pub const MAX_MICROSTEPS: usize = 100_000;
/// The same goes for one that sends more events.
const MAX_EVENTS: usize = 10 * MAX_MICROSTEPS;

pub(super) struct Run<'a> {
    pub interpreter: &'a Interpreter<'a>,
    pub configuration: Configuration,
    /// Only in a step of a LES chart.
    pub moment: Option<Moment<'a>>,
    /// Events are known by the descriptors that match them.
    raised: VecDeque<&'a [EventId]>,
    sent: VecDeque<&'a [EventId]>,
    outputs: Vec<EventId>,
    events: usize,
}

/// A transition, and the positions of the states that it leaves.
type Firing<'a> = (&'a Transition, Range<usize>);

pub(crate) enum Trouble {
    Undefined(Undefined),
    Unset(VariableId),
    Outgrown(VariableId),
}

impl<'a> Run<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>, configuration: Configuration) -> Self {
        Self {
            interpreter,
            configuration,
            moment: None,
            raised: VecDeque::new(),
            sent: VecDeque::new(),
            outputs: Vec::new(),
            events: 0,
        }
    }

    pub fn start(mut self) -> Result<Macrostep, Fault> {
        let mut entry = Entry::new(self.interpreter);
        let all = self.interpreter.outline.subtree(Statechart::ROOT);
        entry.add(&self.configuration, &[Statechart::ROOT], all);
        self.enter(&entry)?;
        match self.interpreter.chart.semantics {
            Semantics::Harel => Ok(self.finish()),
            _ => self.settle(),
        }
    }

    pub fn react(mut self, input: &[EventId]) -> Result<Option<Macrostep>, Fault> {
        if self.has_halted() {
            return Ok(None);
        }
        let firings = self.select(Some(input))?;
        if firings.is_empty() {
            return Ok(None);
        }
        self.microstep(&firings)?;
        self.settle().map(Some)
    }

    fn settle(mut self) -> Result<Macrostep, Fault> {
        let mut microsteps = 0;
        while !self.has_halted() {
            let mut firings = self.select(None)?;
            while firings.is_empty()
                && let Some(event) = self.raised.pop_front().or_else(|| self.sent.pop_front())
            {
                firings = self.select(Some(event))?;
            }
            let Some(&(first, _)) = firings.first() else {
                return Ok(self.finish());
            };
            microsteps += 1;
            if microsteps > MAX_MICROSTEPS || self.events > MAX_EVENTS {
                return Err(self.endless(first));
            }
            self.microstep(&firings)?;
        }
        // The final state is left as the run ends, but stays on show.
        let interpreter = self.interpreter;
        for state in Vec::from_iter(interpreter.leaves(&self.configuration)) {
            self.run_in_state(state, &interpreter.chart.states[state].exit)?;
        }
        Ok(self.finish())
    }

    pub fn finish(self) -> Macrostep {
        Macrostep {
            configuration: self.configuration,
            outputs: self.outputs,
        }
    }

    fn has_halted(&self) -> bool {
        let states = &self.interpreter.chart.states;
        let top = self.interpreter.active(&self.configuration).nth(1);
        top.is_some_and(|it| states[it].kind == StateKind::Final)
    }

    /// Without an event, the transitions that need none.
    fn select(&self, event: Option<&[EventId]>) -> Result<Vec<Firing<'a>>, Fault> {
        let interpreter = self.interpreter;
        let mut offered: Vec<&Transition> = Vec::new();
        for leaf in interpreter.leaves(&self.configuration) {
            let states = std::iter::once(leaf).chain(interpreter.chart.ancestors(leaf));
            for transition in states.flat_map(|it| interpreter.leaving(it)) {
                let is_triggered = match event {
                    Some(descriptors) => {
                        transition.inputs.iter().any(|it| descriptors.contains(it))
                    }
                    None => transition.inputs.is_empty(),
                };
                if is_triggered
                    && self
                        .holds(&transition.guard)
                        .map_err(|it| self.in_transition(transition, it))?
                {
                    if !offered.iter().any(|it| std::ptr::eq(*it, transition)) {
                        offered.push(transition);
                    }
                    break;
                }
            }
        }
        Ok(self.without_conflicts(offered))
    }

    /// Of two that leave the same state the earlier wins, unless the later starts within its source.
    fn without_conflicts(&self, offered: Vec<&'a Transition>) -> Vec<Firing<'a>> {
        let mut kept: Vec<Firing> = Vec::new();
        for transition in offered {
            let domain = self.interpreter.domain(&self.configuration, transition);
            let conflicts =
                |other: &Firing| domain.start.max(other.1.start) < domain.end.min(other.1.end);
            let prevails = |other: &Firing| {
                self.interpreter
                    .outline
                    .is_within(transition.source, other.0.source)
            };
            if kept.iter().filter(|it| conflicts(it)).all(prevails) {
                kept.retain(|it| !conflicts(it));
                kept.push((transition, domain));
            }
        }
        kept
    }

    pub fn microstep(&mut self, firings: &[Firing<'a>]) -> Result<(), Fault> {
        self.exit(firings)?;
        let mut entry = Entry::new(self.interpreter);
        for (transition, domain) in firings {
            self.run(&transition.actions)
                .map_err(|it| self.in_transition(transition, it))?;
            if let Some(output) = transition.output {
                self.send(output, &Recipient::Internal);
            }
            entry.add(&self.configuration, &transition.targets, domain.clone());
        }
        self.enter(&entry)
    }

    fn exit(&mut self, firings: &[Firing]) -> Result<(), Fault> {
        let interpreter = self.interpreter;
        let (states, outline) = (&interpreter.chart.states, &interpreter.outline);
        let active = self.configuration.active.ones();
        let left = active.filter(|position| firings.iter().any(|it| it.1.contains(position)));
        let left = Vec::from_iter(left.map(|position| outline.states[position]));
        for (index, &parent) in left.iter().enumerate() {
            for &history in &states[parent].histories {
                let is_deep = states[history].kind == StateKind::DeepHistory;
                let within = left[index + 1..]
                    .iter()
                    .copied()
                    .take_while(|&it| outline.is_within(it, parent));
                let record = within.filter(|&it| is_deep || states[it].parent == Some(parent));
                self.configuration.records[interpreter.record_index(history)] = record.collect();
            }
        }
        for &state in left.iter().rev() {
            self.run_in_state(state, &states[state].exit)?;
            self.configuration.active.remove(outline.position(state));
        }
        Ok(())
    }

    fn enter(&mut self, entry: &Entry<'a>) -> Result<(), Fault> {
        let interpreter = self.interpreter;
        for position in entry.states.ones() {
            let id = interpreter.outline.states[position];
            let state = &interpreter.chart.states[id];
            self.configuration.active.insert(position);
            self.run_in_state(id, &state.entry)?;
            for (_, actions) in entry.defaults.iter().filter(|it| it.0 == id) {
                self.run_in_state(id, actions)?;
            }
            if state.kind == StateKind::Final {
                let parent = state.parent.unwrap_or(Statechart::ROOT);
                let around = interpreter.chart.states[parent].parent.filter(|&it| {
                    interpreter.chart.states[it].kind == StateKind::And
                        && interpreter.has_completed(&self.configuration, it)
                });
                let complete = std::iter::once(parent).chain(around);
                let events = complete.filter_map(|it| interpreter.alphabet.matching_done.get(&it));
                self.raised.extend(events.map(|it| &it[..]));
            }
        }
        Ok(())
    }

    fn run_in_state(&mut self, id: StateId, actions: &[Action]) -> Result<(), Fault> {
        let state = &self.interpreter.chart.states[id];
        let outcome = self.run(actions);
        outcome.map_err(|it| {
            self.fault(
                state.declared_at,
                format!("an action of `{}`", state.name),
                it,
            )
        })
    }

    fn run(&mut self, actions: &[Action]) -> Result<(), Trouble> {
        for action in actions {
            match action {
                Action::Assign(variable, value) => {
                    self.configuration.values[*variable] = match self.value(value) {
                        Err(Trouble::Undefined(Undefined::TooLarge)) => {
                            Err(Trouble::Outgrown(*variable))
                        }
                        other => other,
                    }?;
                }
                Action::If {
                    guard,
                    then,
                    otherwise,
                } => self.run(if self.holds(guard)? { then } else { otherwise })?,
                Action::Send(event, recipient) => self.send(*event, recipient),
                Action::Clear { state, is_deep } => self.clear(*state, *is_deep),
            }
        }
        Ok(())
    }

    fn clear(&mut self, state: StateId, is_deep: bool) {
        let interpreter = self.interpreter;
        let records = &mut self.configuration.records;
        for (&history, record) in interpreter.histories.iter().zip(records) {
            if interpreter.chart.states[history].parent == Some(state)
                || is_deep && interpreter.outline.is_within(history, state)
            {
                record.clear();
            }
        }
    }

    fn send(&mut self, event: EventId, recipient: &Recipient) {
        let alphabet = &self.interpreter.alphabet;
        self.events += 1;
        if alphabet.is_output(event, recipient) {
            self.outputs.push(event);
        }
        if let Some(moment) = &mut self.moment {
            return moment.events.push(event);
        }
        match recipient {
            Recipient::Internal => self.raised.push_back(&alphabet.matching[event]),
            Recipient::Own => self.sent.push_back(&alphabet.matching[event]),
            Recipient::Other(_) => {}
        }
    }

    fn endless(&self, transition: &Transition) -> Fault {
        let subject = self.subject(transition);
        Fault {
            line: transition.declared_at,
            cause: format!(
                "the macrostep does not end: {subject} keeps firing (the limit is {MAX_MICROSTEPS} microsteps)"
            ),
            outgrown: None,
        }
    }

    fn subject(&self, transition: &Transition) -> String {
        format!(
            "a transition from `{}`",
            self.interpreter.chart.states[transition.source].name
        )
    }

    pub fn in_transition(&self, transition: &Transition, trouble: Trouble) -> Fault {
        self.fault(transition.declared_at, self.subject(transition), trouble)
    }

    fn fault(&self, line: Option<u32>, subject: String, trouble: Trouble) -> Fault {
        let name = |variable: VariableId| &self.interpreter.chart.variables[variable].name;
        let (cause, outgrown) = match trouble {
            Trouble::Undefined(Undefined::Fraction) if self.moment.is_some() => (
                format!("{subject} divides with a remainder, and a REAL holds only whole numbers"),
                None,
            ),
            Trouble::Undefined(undefined) => (format!("{subject} meets {undefined}"), None),
            Trouble::Unset(it) => (
                format!("{subject} reads `{}` before it has a value", name(it)),
                None,
            ),
            Trouble::Outgrown(it) => (
                format!("{subject} takes `{}` beyond 2^53", name(it)),
                Some(it),
            ),
        };
        Fault {
            line,
            cause,
            outgrown,
        }
    }
}

impl Valuation for Run<'_> {
    type Error = Trouble;

    fn variable(&self, variable: VariableId) -> Result<i64, Trouble> {
        match self.configuration.values[variable] {
            Variable::UNSET => Err(Trouble::Unset(variable)),
            value => Ok(value),
        }
    }

    fn is_active(&self, state: StateId) -> Result<bool, Trouble> {
        let configuration = self
            .moment
            .as_ref()
            .map_or(&self.configuration, |it| it.before);
        Ok(self.interpreter.is_active(configuration, state))
    }

    fn current_value(&self, expression: &Expression) -> Result<i64, Trouble> {
        self.now().value(expression)
    }

    fn holds_currently(&self, guard: &Guard) -> Result<bool, Trouble> {
        self.now().holds(guard)
    }

    fn has_happened(&self, trigger: &Trigger) -> Result<bool, Trouble> {
        self.now().has_happened(trigger)
    }
}

impl From<Undefined> for Trouble {
    fn from(undefined: Undefined) -> Self {
        Self::Undefined(undefined)
    }
}
