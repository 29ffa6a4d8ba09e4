//! Tells whether a chart is made of plain regions, as the chart of a program is.

use crate::{Action, Expression, Guard, Sort, State, StateId, StateKind, Statechart, Transition};
use fixedbitset::FixedBitSet;

impl Statechart {
    /// Whether each step is one transition, which alone has its input and leads from a basic
    /// state to a sibling. The data are counts, which are only added and subtracted. Such a chart
    /// needs none of SCXML's step algorithm.
    pub fn is_plain(&self) -> bool {
        self.declared_inputs.is_none()
            && self.states.iter().all(|it| self.is_plain_state(it))
            && self
                .transitions
                .iter()
                .all(|it| self.is_plain_transition(it))
            && self
                .variables
                .iter()
                .all(|it| it.sort == Sort::Count && it.initial >= 0)
            && self.has_private_inputs()
    }

    fn is_plain_state(&self, state: &State) -> bool {
        matches!(
            state.kind,
            StateKind::Basic | StateKind::Xor | StateKind::And
        ) && state.entry.is_empty()
            && state.exit.is_empty()
            && state.initial.as_ref().is_none_or(|initial| {
                initial.actions.is_empty()
                    && matches!(initial.targets[..], [only] if state.children.contains(&only))
            })
    }

    fn is_plain_transition(&self, transition: &Transition) -> bool {
        let (source, target) = (
            &self.states[transition.source],
            &self.states[transition.target()],
        );
        // SCXML runs the actions between the two states, when neither is active.
        let is_unmoved = |state: StateId| {
            state != transition.source
                && state != transition.target()
                && self.ancestors(state).all(|it| it != transition.target())
        };
        transition.targets.len() == 1
            && transition.inputs.len() == 1
            && source.children.is_empty()
            && source.parent == target.parent
            && source
                .parent
                .is_some_and(|it| self.states[it].kind == StateKind::Xor)
            && transition.guard.is_plain(&|_| true)
            && transition.actions.iter().all(|it| it.is_plain(&is_unmoved))
    }

    fn has_private_inputs(&self) -> bool {
        let mut heard = FixedBitSet::with_capacity(self.events.len());
        let mut inputs = self.transitions.iter().flat_map(|it| &it.inputs);
        let mut outputs = self.transitions.iter().filter_map(|it| it.output);
        !self.events.iter().any(|name| name.contains(['.', '*']))
            && inputs.all(|input| !heard.put(input.index()))
            && outputs.all(|output| !heard[output.index()])
    }
}

impl Action {
    fn is_plain(&self, may_test: &dyn Fn(StateId) -> bool) -> bool {
        match self {
            Self::Assign(_, value) => value.is_plain(),
            Self::If {
                guard,
                then,
                otherwise,
            } => {
                guard.is_plain(may_test)
                    && then.iter().chain(otherwise).all(|it| it.is_plain(may_test))
            }
            Self::Send(..) | Self::Clear { .. } => false,
        }
    }
}

impl Guard {
    fn is_plain(&self, may_test: &dyn Fn(StateId) -> bool) -> bool {
        match self {
            Self::Constant(_) => true,
            Self::Current(_) | Self::NotYet(_) => false,
            Self::In(state) => may_test(*state),
            Self::Compare(left, _, right) => left.is_plain() && right.is_plain(),
            Self::Not(inner) => inner.is_plain(may_test),
            Self::All(parts) | Self::Any(parts) => parts.iter().all(|it| it.is_plain(may_test)),
        }
    }
}

impl Expression {
    fn is_plain(&self) -> bool {
        match self {
            Self::Constant(_) | Self::Variable(_) => true,
            Self::Add(both) | Self::Subtract(both) => both.iter().all(Self::is_plain),
            Self::Apply(..) | Self::Choose(..) | Self::Current(_) => false,
        }
    }
}
