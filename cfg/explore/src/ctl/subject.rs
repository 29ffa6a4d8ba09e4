//! What the checker needs to know of a model.

use crate::{Condition, Deadlocks, Label, Limits, Progress, Successors, System};
use fixedbitset::FixedBitSet;
use threadchart_ir::IndexVec;
use threadchart_machine::VariableId;

/// What a step shows: for most models, the number of its label.
pub type Signal = usize;
/// Who is owed a turn under fairness: a thread, an input, a net's transition.
pub type Actor = usize;

/// A model, as a source of systems to explore.
pub trait Verifiable {
    /// With every state and every step.
    fn subject(&self) -> Box<dyn Subject + '_>;

    /// A model with fewer states, which the observer cannot tell from this one.
    fn reduced(&self, _observation: &Observation) -> Option<Box<dyn Verifiable + '_>> {
        None
    }

    /// Where there is a quicker way to its deadlocks than to visit every state.
    fn deadlocks(&self, _limits: Limits, _progress: Progress) -> Option<Deadlocks> {
        None
    }

    fn event_span(&self) -> EventSpan {
        EventSpan::UntilNextStep
    }
}

/// How long an event holds after its step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventSpan {
    UntilNextStep,
    /// In a state of its own, before anything else happens. Other threads' steps then have no part
    /// in ending it, so they can still be reordered.
    Instant,
}

/// All that a formula without `X` can tell of a model.
pub struct Observation<'a> {
    pub conditions: Vec<&'a Condition>,
    pub signals: FixedBitSet,
    /// It can tell when a choice is made, and not only which runs there are.
    pub sees_branching: bool,
    /// Only fair runs count.
    pub sees_fairness: bool,
}

/// A system whose states have values.
pub trait Subject: System {
    fn holds(&self, state: &[u64], condition: &Condition) -> bool;

    fn values(&self, state: &[u64]) -> IndexVec<VariableId, i64>;

    /// `None` for a step that no run has to take.
    fn actor(&self, label: Label) -> Option<Actor>;

    /// Shows `visit` each actor that can move, whether or not a reduction lets it.
    fn each_ready(&self, state: &[u64], scratch: &mut Successors, visit: &mut dyn FnMut(Actor)) {
        scratch.clear();
        self.successors(state, scratch);
        let actors = scratch.labels.iter().filter_map(|&it| self.actor(it));
        actors.for_each(visit);
    }

    fn each_signal(&self, _state: &[u64], label: Label, visit: &mut dyn FnMut(Signal)) {
        visit(label.index());
    }

    /// Adds the model's steps that one step of a reduced system stands for.
    fn unfold(&self, label: Label, steps: &mut Vec<Label>) {
        steps.push(label);
    }

    /// To be asked after an exploration, whose result is void if the model itself went wrong.
    fn fault(&mut self, _limits: Limits) -> Option<String> {
        None
    }

    /// Whether it has no step, not even one that is cut.
    fn is_dead(&self, state: &[u64], scratch: &mut Successors) -> bool {
        scratch.clear();
        self.successors(state, scratch);
        scratch.steps() == 0
    }
}
