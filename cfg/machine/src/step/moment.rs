//! One step of a LES chart: a set of events, and a chain of transitions that leave no state twice.

use super::Configuration;
use super::run::{Run, Trouble};
use crate::evaluate::Valuation;
use crate::{
    EventId, Expression, Fault, Guard, Macrostep, StateId, Transition, Trigger, VariableId,
};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::ops::Range;

/// What has happened so far in the step.
pub(super) struct Moment<'a> {
    pub before: &'a Configuration,
    /// Those that came from outside, and those that actions have given.
    pub events: SmallVec<[EventId; 8]>,
    /// For each transition that has fired, the positions of the states that it could leave or enter.
    domains: Vec<Range<usize>>,
    missed: RefCell<Vec<EventId>>,
}

/// When an expression is read.
#[derive(Clone, Copy)]
enum Tense {
    /// As the last step ended.
    Before,
    /// The same, but with the conditions that the environment has set for this step.
    Start,
    Now,
}

#[derive(Clone, Copy)]
pub(super) struct View<'r, 'a> {
    run: &'r Run<'a>,
    tense: Tense,
}

impl<'a> Run<'a> {
    /// `None` if nothing fires and no condition changes.
    pub fn react_to_set(
        mut self,
        before: &'a Configuration,
        events: &[EventId],
        missed: &mut Vec<EventId>,
    ) -> Result<Option<Macrostep>, Fault> {
        let moment = Moment {
            before,
            events: events.into(),
            domains: Vec::new(),
            missed: RefCell::default(),
        };
        for &(variable, event) in &self.interpreter.alphabet.sensed {
            self.configuration.values[variable] = moment.has(event).into();
        }
        self.moment = Some(moment);
        let fired = self.fire_all();
        missed.extend(
            self.moment
                .take()
                .into_iter()
                .flat_map(|it| it.missed.into_inner()),
        );
        Ok((fired? > 0 || self.configuration != *before).then(|| self.finish()))
    }

    pub fn now(&self) -> View<'_, 'a> {
        self.view(Tense::Now)
    }

    fn view(&self, tense: Tense) -> View<'_, 'a> {
        View { run: self, tense }
    }

    /// How many have fired.
    fn fire_all(&mut self) -> Result<usize, Fault> {
        let (mut waiting, mut fired) = (self.candidates(), 0);
        while let Some(at) = self.first_enabled(&waiting)? {
            let (transition, domain) = waiting[at].clone();
            waiting.retain(|(_, other)| domain.start.max(other.start) >= domain.end.min(other.end));
            self.microstep(&[(transition, domain.clone())])?;
            self.moment
                .iter_mut()
                .for_each(|it| it.domains.push(domain.clone()));
            fired += 1;
        }
        Ok(fired)
    }

    /// By priority: the outer source, then the later region, then the order of the file.
    fn candidates(&self) -> Vec<(&'a Transition, Range<usize>)> {
        let (interpreter, from) = (self.interpreter, &self.configuration);
        let mut sources = Vec::from_iter(interpreter.active(from));
        sources.sort_by_key(|&it| {
            let depth = interpreter.chart.ancestors(it).count();
            (depth, Reverse(interpreter.outline.position(it)))
        });
        let transitions = sources.into_iter().flat_map(|it| interpreter.leaving(it));
        transitions
            .filter(|it| it.joined.iter().all(|&it| interpreter.is_active(from, it)))
            .map(|it| (it, interpreter.domain(from, it)))
            .collect()
    }

    fn first_enabled(
        &self,
        waiting: &[(&Transition, Range<usize>)],
    ) -> Result<Option<usize>, Fault> {
        for (at, (transition, _)) in waiting.iter().enumerate() {
            let trigger = transition.trigger.as_deref().unwrap_or(&Trigger::Null);
            let verdict = self.view(Tense::Start).has_happened(trigger);
            if verdict.map_err(|it| self.in_transition(transition, it))? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }
}

impl Moment<'_> {
    fn has(&self, event: EventId) -> bool {
        let is_there = self.events.contains(&event);
        if !is_there {
            self.missed.borrow_mut().push(event);
        }
        is_there
    }
}

impl View<'_, '_> {
    fn configuration(&self) -> &Configuration {
        match (&self.run.moment, self.tense) {
            (Some(moment), Tense::Before | Tense::Start) => moment.before,
            _ => &self.run.configuration,
        }
    }

    /// Whether a transition of this step has left or entered the state, which is active in this view.
    fn has_moved(&self, state: StateId) -> Result<bool, Trouble> {
        let position = self.run.interpreter.outline.position(state);
        let mut domains = self.run.moment.iter().flat_map(|it| &it.domains);
        Ok(self.is_active(state)? && domains.any(|it| it.contains(&position)))
    }

    /// Whether some part comes out as `wanted`. Later ones are not looked at.
    fn some_is(&self, parts: &[Trigger], wanted: bool) -> Result<bool, Trouble> {
        for part in parts {
            if self.has_happened(part)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Valuation for View<'_, '_> {
    type Error = Trouble;

    fn variable(&self, variable: VariableId) -> Result<i64, Trouble> {
        let mut sensed = self.run.interpreter.alphabet.sensed.iter();
        match self.tense {
            Tense::Before => Ok(self.configuration().values[variable]),
            Tense::Start if !sensed.any(|it| it.0 == variable) => {
                Ok(self.configuration().values[variable])
            }
            Tense::Start | Tense::Now => self.run.variable(variable),
        }
    }

    fn is_active(&self, state: StateId) -> Result<bool, Trouble> {
        Ok(self.run.interpreter.is_active(self.configuration(), state))
    }

    fn current_value(&self, expression: &Expression) -> Result<i64, Trouble> {
        match self.tense {
            Tense::Before => self.value(expression),
            _ => self.run.now().value(expression),
        }
    }

    fn holds_currently(&self, guard: &Guard) -> Result<bool, Trouble> {
        match self.tense {
            Tense::Before => self.holds(guard),
            _ => self.run.now().holds(guard),
        }
    }

    fn has_happened(&self, trigger: &Trigger) -> Result<bool, Trouble> {
        let (before, now) = (self.run.view(Tense::Before), self.run.now());
        Ok(match trigger {
            Trigger::Null => true,
            _ if matches!(self.tense, Tense::Before) => false,
            Trigger::Event(event) => self.run.moment.iter().any(|it| it.has(*event)),
            Trigger::Becomes(value, guard) => {
                now.holds(guard)? == *value && before.holds(guard)? != *value
            }
            Trigger::Changed(value) => now.value(value)? != before.value(value)?,
            Trigger::Exit(state) => before.has_moved(*state)?,
            Trigger::Entered(state) => now.has_moved(*state)?,
            Trigger::Guarded(inner, guard) => self.has_happened(inner)? && self.holds(guard)?,
            Trigger::All(parts) => !self.some_is(parts, false)?,
            Trigger::Any(parts) => self.some_is(parts, true)?,
        })
    }
}
