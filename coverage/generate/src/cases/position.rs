//! Where each thread of a program stands, and what its variables hold.

use super::stage::{Move, Stage};
use threadchart_ir::IndexVec;
use threadchart_machine::{Action, Expression, Guard, RegionId, StateId, VariableId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub states: IndexVec<RegionId, StateId>,
    pub values: IndexVec<VariableId, i64>,
}

impl Position {
    pub fn initial(stage: &Stage) -> Self {
        let variables = &stage.traced.chart.variables;
        Self {
            states: stage
                .program
                .regions
                .iter()
                .map(|it| it.states.start)
                .collect(),
            values: variables.iter().map(|it| it.initial).collect(),
        }
    }

    /// `step` leaves a state that is active.
    pub fn allows(&self, stage: &Stage, step: Move) -> bool {
        self.holds(stage, &stage.transition(step).guard)
    }

    pub fn fire(&mut self, stage: &Stage, step: Move) {
        let transition = stage.transition(step);
        self.perform(stage, &transition.actions);
        self.states[stage.mover(step)] = transition.target();
    }

    pub fn holds(&self, stage: &Stage, guard: &Guard) -> bool {
        match guard {
            Guard::Constant(value) => *value,
            Guard::Compare(left, comparison, right) => {
                comparison.holds(self.value(left), self.value(right))
            }
            Guard::In(state) => self.states[stage.region_of(*state)] == *state,
            Guard::Current(_) | Guard::NotYet(_) => unreachable!("the chart is plain"),
            Guard::Not(inner) => !self.holds(stage, inner),
            Guard::All(parts) => parts.iter().all(|it| self.holds(stage, it)),
            Guard::Any(parts) => parts.iter().any(|it| self.holds(stage, it)),
        }
    }

    fn value(&self, expression: &Expression) -> i64 {
        match expression {
            Expression::Constant(value) => *value,
            Expression::Variable(variable) => self.values[*variable],
            Expression::Add(both) => self.value(&both[0]) + self.value(&both[1]),
            Expression::Subtract(both) => self.value(&both[0]) - self.value(&both[1]),
            // The chart of a program only adds and subtracts.
            Expression::Apply(..) | Expression::Choose(..) | Expression::Current(_) => 0,
        }
    }

    fn perform(&mut self, stage: &Stage, actions: &[Action]) {
        for action in actions {
            match action {
                Action::Assign(variable, value) => self.values[*variable] = self.value(value),
                Action::If { guard, then, .. } if self.holds(stage, guard) => {
                    self.perform(stage, then)
                }
                Action::If { otherwise, .. } => self.perform(stage, otherwise),
                Action::Send(..) | Action::Clear { .. } => {}
            }
        }
    }
}
