//! The engine's own kinds of system, as the checker sees them.

use super::{Actor, EventSpan, Observation, Signal, Subject, Verifiable};
use crate::reduce::{Ample, Stubborn};
use crate::{
    ChartError, Commands, Condition, Deadlocks, Graph, Label, Limits, Macrosteps, Overflow, Packed,
    Progress, Reduction, Repacking, Successors, System, deadlocks,
};
use threadchart_ir::IndexVec;
use threadchart_machine::{Statechart, VariableId};

/// Guarded commands: a net, a plain statechart or a program.
pub struct Guarded {
    pub commands: Commands,
    /// By label.
    pub actors: Vec<Option<Actor>>,
    /// Nothing moves once this holds. It must imply the commands' `end`, and stay true.
    pub halt: Condition,
    pub event_span: EventSpan,
}

/// A statechart that is not plain. Its variables keep their ids, and after them each state has one
/// that is 1 while it is active. The signals are its events as inputs, and then all again as outputs.
pub struct ChartSubject<'a>(&'a Statechart);

struct Running<'a> {
    model: &'a Guarded,
    packed: Packed<'a>,
    /// Packs states in the same way.
    reduction: Option<(&'a Ample, Stubborn<'a>)>,
}

struct Reduced<'a>(&'a Guarded, Ample);

impl Verifiable for Reduced<'_> {
    fn subject(&self) -> Box<dyn Subject + '_> {
        let Self(model, ample) = self;
        Box::new(Running {
            model,
            packed: Packed::new(&model.commands),
            reduction: Some((ample, ample.system())),
        })
    }

    fn event_span(&self) -> EventSpan {
        self.0.event_span
    }
}

impl Verifiable for Guarded {
    fn subject(&self) -> Box<dyn Subject + '_> {
        Box::new(Running {
            model: self,
            packed: Packed::new(&self.commands),
            reduction: None,
        })
    }

    fn reduced(&self, observation: &Observation) -> Option<Box<dyn Verifiable + '_>> {
        Some(Box::new(Reduced(self, Ample::new(self, observation)?)))
    }

    fn deadlocks(&self, limits: Limits, progress: Progress) -> Option<Deadlocks> {
        Some(deadlocks(&self.commands, Reduction::On, limits, progress))
    }

    fn event_span(&self) -> EventSpan {
        self.event_span
    }
}

impl Running<'_> {
    fn has_halted(&self, state: &[u64]) -> bool {
        self.model.halt != Condition::FALSE && self.packed.holds(state, &self.model.halt)
    }
}

impl System for Running<'_> {
    fn initial(&self) -> Vec<u64> {
        self.packed.initial()
    }

    fn successors(&self, state: &[u64], out: &mut Successors) {
        match &self.reduction {
            _ if self.has_halted(state) => {}
            Some((_, stubborn)) => stubborn.successors(state, out),
            None => self.packed.successors(state, out),
        }
    }

    fn is_proper_end(&self, state: &[u64]) -> bool {
        self.packed.is_proper_end(state)
    }

    fn widen(&mut self, overflows: &[Overflow]) -> Option<Repacking> {
        if let Some((_, stubborn)) = &mut self.reduction {
            stubborn.widen(overflows);
        }
        self.packed.widen(overflows)
    }
}

impl Subject for Running<'_> {
    fn holds(&self, state: &[u64], condition: &Condition) -> bool {
        self.packed.holds(state, condition)
    }

    fn values(&self, state: &[u64]) -> IndexVec<VariableId, i64> {
        self.packed.layout().unpack(state)
    }

    fn actor(&self, label: Label) -> Option<Actor> {
        self.model.actors[label.index()]
    }

    fn is_dead(&self, state: &[u64], _: &mut Successors) -> bool {
        self.has_halted(state) || !self.packed.has_enabled(state)
    }

    fn each_ready(&self, state: &[u64], _: &mut Successors, visit: &mut dyn FnMut(Actor)) {
        if !self.has_halted(state) {
            self.packed.each_enabled(state, |command| {
                let actor = self.actor(self.model.commands.commands[command].label);
                actor.into_iter().for_each(&mut *visit);
            });
        }
    }

    fn unfold(&self, label: Label, steps: &mut Vec<Label>) {
        match &self.reduction {
            Some((ample, _)) => ample.unfold(label, steps),
            None => steps.push(label),
        }
    }
}

/// Its one variable is the number of the state.
impl Verifiable for Graph<'_> {
    fn subject(&self) -> Box<dyn Subject + '_> {
        Box::new(*self)
    }
}

impl Subject for Graph<'_> {
    fn holds(&self, state: &[u64], condition: &Condition) -> bool {
        condition.holds(&|_| state[0] as i64)
    }

    fn values(&self, state: &[u64]) -> IndexVec<VariableId, i64> {
        [state[0] as i64].into_iter().collect()
    }

    fn actor(&self, label: Label) -> Option<Actor> {
        Some(match self {
            Self::Mealy(mealy) => mealy.transitions()[label.index()].input.index(),
            Self::Lts(lts) => lts.transitions[label.index()].label.index(),
        })
    }
}

impl<'a> ChartSubject<'a> {
    pub fn new(chart: &'a Statechart) -> Result<Self, ChartError> {
        Macrosteps::new(chart).map(|_| Self(chart))
    }
}

impl Verifiable for ChartSubject<'_> {
    fn subject(&self) -> Box<dyn Subject + '_> {
        Box::new(Macrosteps::new(self.0).expect("the chart has started before"))
    }
}

impl Subject for Macrosteps<'_> {
    fn holds(&self, state: &[u64], condition: &Condition) -> bool {
        let values = self.values(state);
        condition.holds(&|it| values[it])
    }

    fn values(&self, state: &[u64]) -> IndexVec<VariableId, i64> {
        let configuration = self.configuration(state);
        let states = self.interpreter.chart.states.indices();
        let active = states.map(|it| self.interpreter.is_active(&configuration, it).into());
        configuration.values.iter().copied().chain(active).collect()
    }

    fn actor(&self, label: Label) -> Option<Actor> {
        Some(label.index())
    }

    fn each_signal(&self, state: &[u64], label: Label, visit: &mut dyn FnMut(Signal)) {
        let input = self.interpreter.inputs()[label.index()];
        visit(input.index());
        if let Ok(Some(step)) = self.interpreter.step(&self.configuration(state), input) {
            let first = self.interpreter.chart.events.len();
            step.outputs.iter().for_each(|it| visit(first + it.index()));
        }
    }

    fn fault(&mut self, limits: Limits) -> Option<String> {
        self.check(limits).err().map(|it| it.to_string())
    }
}
