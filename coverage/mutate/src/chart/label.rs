//! From a chart's triggers and actions to terms, and back.

use super::term::{Kind, Term};
use threadchart_machine::{
    Action, EventId, Expression, Guard, Recipient, Semantics, Sort, Statechart, Transition,
    Trigger, VariableId,
};

/// A longer row of one connective is split in halves, to keep the tree shallow.
const LONGEST_ROW: usize = 32;

pub struct Terms<'a> {
    pub chart: &'a Statechart,
    /// In the chart of a program, an output only names its transition, and is no action.
    pub is_program: bool,
}

impl Terms<'_> {
    pub fn of_transition(&self, transition: &Transition) -> Term {
        let mut trigger = match (&transition.trigger, &transition.inputs[..]) {
            (Some(trigger), _) => self.trigger(trigger),
            (None, []) => Kind::Null.leaf(),
            (None, events) => row(&Kind::EitherEvent, events, &|&it| Kind::Event(it).leaf()),
        };
        if transition.guard != Guard::TRUE {
            trigger = Kind::Guarded.of([trigger, self.guard(&transition.guard)]);
        }
        let mut actions = self.actions(&transition.actions);
        let output = transition.output.filter(|_| !self.is_program);
        actions
            .parts
            .extend(output.map(|it| Kind::Send(it, Recipient::Internal).leaf()));
        Kind::Label.of([trigger, actions])
    }

    /// The transition with another label.
    pub fn relabel(&self, mut transition: Transition, label: &Term) -> Transition {
        self.retrigger(&mut transition, &label.parts[0]);
        transition.actions = label.parts[1].to_actions();
        transition.output = transition.output.filter(|_| self.is_program);
        transition
    }

    pub fn retrigger(&self, transition: &mut Transition, trigger: &Term) {
        if self.chart.semantics == Semantics::Harel {
            transition.trigger = Some(Box::new(trigger.to_trigger()));
            return;
        }
        transition.inputs = trigger
            .nodes()
            .iter()
            .filter_map(|it| it.term.event())
            .collect();
        transition.guard = match trigger.kind {
            Kind::Guarded => trigger.parts[1].to_guard(),
            _ => Guard::TRUE,
        };
    }

    pub fn actions(&self, actions: &[Action]) -> Term {
        Kind::Actions.of(actions.iter().map(|action| match action {
            Action::Assign(variable, value) => {
                let is_truth = self.chart.variables[*variable].sort == Sort::Boolean;
                Kind::Assign(*variable).of([self.operand(value, is_truth)])
            }
            Action::If {
                guard,
                then,
                otherwise,
            } => Kind::If.of([
                self.guard(guard),
                self.actions(then),
                self.actions(otherwise),
            ]),
            Action::Send(event, recipient) => Kind::Send(*event, recipient.clone()).leaf(),
            Action::Clear { state, is_deep } => Kind::Clear(*state, *is_deep).leaf(),
        }))
    }

    fn trigger(&self, trigger: &Trigger) -> Term {
        match trigger {
            Trigger::Null => Kind::Null.leaf(),
            Trigger::Event(event) => Kind::Event(*event).leaf(),
            Trigger::Becomes(value, guard) => Kind::Becomes(*value).of([self.guard(guard)]),
            Trigger::Changed(value) => Kind::Changed.of([self.value(value)]),
            Trigger::Exit(state) => Kind::Exit(*state).leaf(),
            Trigger::Entered(state) => Kind::Entered(*state).leaf(),
            Trigger::Guarded(inner, guard) => {
                Kind::Guarded.of([self.trigger(inner), self.guard(guard)])
            }
            Trigger::All(parts) => row(&Kind::BothEvents, parts, &|it| self.trigger(it)),
            Trigger::Any(parts) => row(&Kind::EitherEvent, parts, &|it| self.trigger(it)),
        }
    }

    fn guard(&self, guard: &Guard) -> Term {
        match guard {
            Guard::Constant(value) => Kind::Truth(*value).leaf(),
            Guard::Compare(Expression::Variable(variable), ..)
                if self.chart.variables[*variable].sort == Sort::Boolean =>
            {
                Kind::Flag(*variable).leaf()
            }
            Guard::Compare(left, comparison, right) => {
                let are_truths = self.chart.semantics == Semantics::Harel
                    && left.as_truth().or(right.as_truth()).is_some();
                Kind::Compare(*comparison).of([left, right].map(|it| self.operand(it, are_truths)))
            }
            Guard::In(state) => Kind::In(*state).leaf(),
            Guard::Not(inner) => Kind::Not.of([self.guard(inner)]),
            Guard::All(parts) | Guard::Any(parts) if parts.is_empty() => {
                Kind::Truth(matches!(guard, Guard::All(_))).leaf()
            }
            Guard::All(parts) => row(&Kind::And, parts, &|it| self.guard(it)),
            Guard::Any(parts) => row(&Kind::Or, parts, &|it| self.guard(it)),
            Guard::Current(inner) => Kind::CurrentTruth.of([self.guard(inner)]),
            Guard::NotYet(trigger) => Kind::NotYet.of([self.trigger(trigger)]),
        }
    }

    fn operand(&self, value: &Expression, is_truth: bool) -> Term {
        match value {
            Expression::Constant(value) if is_truth => Kind::Truth(*value != 0).leaf(),
            _ => self.value(value),
        }
    }

    fn value(&self, value: &Expression) -> Term {
        if let Some(guard) = value.as_truth() {
            return self.guard(guard);
        }
        let pair = |both: &[Expression; 2]| both.each_ref().map(|it| self.value(it));
        match value {
            Expression::Constant(value) => Kind::Number(*value).leaf(),
            Expression::Variable(variable) => Kind::Variable(*variable).leaf(),
            Expression::Add(both) => Kind::Add.of(pair(both)),
            Expression::Subtract(both) => Kind::Subtract.of(pair(both)),
            Expression::Apply(operator, both) => Kind::Apply(*operator).of(pair(both)),
            Expression::Choose(guard, both) => {
                Kind::Choose.of([self.guard(guard)].into_iter().chain(pair(both)))
            }
            Expression::Current(inner) => Kind::CurrentValue.of([self.value(inner)]),
        }
    }
}

/// `parts` is not empty.
fn row<T>(connective: &Kind, parts: &[T], term: &dyn Fn(&T) -> Term) -> Term {
    let (left, right) = match parts.len() {
        1 => return term(&parts[0]),
        count if count > LONGEST_ROW => parts.split_at(count / 2),
        count => parts.split_at(count - 1),
    };
    connective
        .clone()
        .of([left, right].map(|it| row(connective, it, term)))
}

impl Term {
    pub fn event(&self) -> Option<EventId> {
        match self.kind {
            Kind::Event(event) => Some(event),
            _ => None,
        }
    }

    pub fn flag(&self) -> Option<VariableId> {
        match self.kind {
            Kind::Flag(variable) => Some(variable),
            _ => None,
        }
    }

    /// The event that this action gives the chart itself.
    pub fn sent_within(&self) -> Option<EventId> {
        match self.kind {
            Kind::Send(event, Recipient::Internal | Recipient::Own) => Some(event),
            _ => None,
        }
    }

    pub fn to_actions(&self) -> Vec<Action> {
        self.parts.iter().map(Self::to_action).collect()
    }

    pub fn to_action(&self) -> Action {
        match &self.kind {
            Kind::Assign(variable) => Action::Assign(*variable, self.parts[0].to_value()),
            Kind::If => Action::If {
                guard: self.parts[0].to_guard(),
                then: self.parts[1].to_actions(),
                otherwise: self.parts[2].to_actions(),
            },
            Kind::Send(event, recipient) => Action::Send(*event, recipient.clone()),
            &Kind::Clear(state, is_deep) => Action::Clear { state, is_deep },
            other => unreachable!("{other:?} is no action"),
        }
    }

    pub fn to_guard(&self) -> Guard {
        let inner = || Box::new(self.parts[0].to_guard());
        match self.kind {
            Kind::Truth(value) => Guard::Constant(value),
            Kind::Flag(variable) => variable.is(1),
            Kind::Compare(comparison) => Guard::Compare(
                self.parts[0].to_value(),
                comparison,
                self.parts[1].to_value(),
            ),
            Kind::In(state) => Guard::In(state),
            Kind::Not => Guard::Not(inner()),
            Kind::And => Guard::All(self.operands(Self::to_guard)),
            Kind::Or => Guard::Any(self.operands(Self::to_guard)),
            Kind::CurrentTruth => Guard::Current(inner()),
            Kind::NotYet => Guard::NotYet(Box::new(self.parts[0].to_trigger())),
            ref other => unreachable!("{other:?} is no condition"),
        }
    }

    fn to_trigger(&self) -> Trigger {
        match self.kind {
            Kind::Null => Trigger::Null,
            Kind::Event(event) => Trigger::Event(event),
            Kind::Becomes(value) => Trigger::Becomes(value, self.parts[0].to_guard()),
            Kind::Changed => Trigger::Changed(self.parts[0].to_value()),
            Kind::Exit(state) => Trigger::Exit(state),
            Kind::Entered(state) => Trigger::Entered(state),
            Kind::Guarded => Trigger::Guarded(
                Box::new(self.parts[0].to_trigger()),
                self.parts[1].to_guard(),
            ),
            Kind::BothEvents => Trigger::All(self.operands(Self::to_trigger)),
            Kind::EitherEvent => Trigger::Any(self.operands(Self::to_trigger)),
            ref other => unreachable!("{other:?} is no trigger"),
        }
    }

    fn to_value(&self) -> Expression {
        let pair = |from: usize| Box::new([from, from + 1].map(|it| self.parts[it].to_value()));
        match self.kind {
            Kind::Number(value) => Expression::Constant(value),
            Kind::Variable(variable) => Expression::Variable(variable),
            Kind::Add => Expression::Add(pair(0)),
            Kind::Subtract => Expression::Subtract(pair(0)),
            Kind::Apply(operator) => Expression::Apply(operator, pair(0)),
            Kind::Choose => Expression::Choose(Box::new(self.parts[0].to_guard()), pair(1)),
            Kind::CurrentValue => Expression::Current(Box::new(self.parts[0].to_value())),
            _ => Expression::of_truth(self.to_guard()),
        }
    }

    /// Those of a row of one connective.
    fn operands<T>(&self, convert: fn(&Self) -> T) -> Vec<T> {
        let mut operands = match &self.parts[0] {
            first if first.kind == self.kind => first.operands(convert),
            first => vec![convert(first)],
        };
        operands.push(convert(&self.parts[1]));
        operands
    }
}
