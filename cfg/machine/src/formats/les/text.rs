//! Triggers, conditions and actions in the notation of LES.

use super::expressions::COMPARISONS;
use crate::{Action, Expression, Guard, Operator, Sort, StateId, Statechart, Trigger};

pub(in crate::formats) struct Les<'a>(pub &'a Statechart);

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Comparison,
    Sum,
    Product,
    Factor,
}

impl Les<'_> {
    pub fn trigger(&self, trigger: &Trigger) -> String {
        self.trigger_at(trigger, Level::Comparison)
    }

    pub fn guard(&self, guard: &Guard) -> String {
        self.guard_at(guard, Level::Comparison)
    }

    pub fn action(&self, action: &Action) -> String {
        match action {
            Action::Assign(variable, value) => {
                let variable = &self.0.variables[*variable];
                let value = match value {
                    Expression::Constant(value) => variable.sort.show(*value),
                    _ => self.value_at(value, Level::Comparison),
                };
                format!("{} := {value}", variable.name)
            }
            Action::Send(event, _) => self.0.events[*event].clone(),
            Action::Clear { state, is_deep } => {
                format!(
                    "clear({}{})",
                    self.state(*state),
                    if *is_deep { "*" } else { "" }
                )
            }
            Action::If { .. } => unreachable!("LES has no conditional action"),
        }
    }

    fn state(&self, state: StateId) -> &str {
        &self.0.states[state].name
    }

    fn trigger_at(&self, trigger: &Trigger, least: Level) -> String {
        let joined = |parts: &[Trigger], word, level, inner| {
            let parts = Vec::from_iter(parts.iter().map(|it| self.trigger_at(it, inner)));
            bracketed(parts.join(word), level, least)
        };
        match trigger {
            Trigger::Null => "lambda".to_owned(),
            Trigger::Event(event) => self.0.events[*event].clone(),
            Trigger::Becomes(value, guard) => format!("{value}({})", self.guard(guard)),
            Trigger::Changed(value) => {
                format!("changed({})", self.value_at(value, Level::Comparison))
            }
            Trigger::Exit(state) => format!("exit({})", self.state(*state)),
            Trigger::Entered(state) => format!("entered({})", self.state(*state)),
            Trigger::Guarded(inner, guard) => {
                format!(
                    "{}[{}]",
                    self.trigger_at(inner, Level::Factor),
                    self.guard(guard)
                )
            }
            Trigger::All(parts) => joined(parts, " and ", Level::Product, Level::Factor),
            Trigger::Any(parts) => joined(parts, " or ", Level::Sum, Level::Product),
        }
    }

    fn guard_at(&self, guard: &Guard, least: Level) -> String {
        let joined = |parts: &[Guard], word, level, inner| {
            let parts = parts.iter().enumerate();
            let parts =
                parts.map(|(at, it)| self.guard_at(it, if at == 0 { level } else { inner }));
            bracketed(Vec::from_iter(parts).join(word), level, least)
        };
        match guard {
            Guard::Constant(value) => value.to_string(),
            Guard::Compare(Expression::Variable(variable), ..)
                if self.0.variables[*variable].sort == Sort::Boolean =>
            {
                self.0.variables[*variable].name.clone()
            }
            Guard::Compare(left, comparison, right) => {
                let symbol = COMPARISONS
                    .iter()
                    .find(|it| it.1 == *comparison)
                    .map_or("", |it| it.0);
                let are_truths = left.as_truth().or(right.as_truth()).is_some();
                let [left, right] = [left, right].map(|it| match it {
                    Expression::Constant(value) if are_truths => Sort::Boolean.show(*value),
                    _ => self.value_at(it, Level::Sum),
                });
                bracketed(format!("{left} {symbol} {right}"), Level::Comparison, least)
            }
            Guard::In(state) => format!("in({})", self.state(*state)),
            Guard::Not(inner) => format!("not {}", self.guard_at(inner, Level::Factor)),
            Guard::All(parts) => joined(parts, " and ", Level::Product, Level::Factor),
            Guard::Any(parts) => joined(parts, " or ", Level::Sum, Level::Product),
            Guard::Current(inner) => format!("current({})", self.guard(inner)),
            Guard::NotYet(trigger) => format!("not-yet({})", self.trigger(trigger)),
        }
    }

    fn value_at(&self, value: &Expression, least: Level) -> String {
        let (both, symbol, level, right) = match value {
            Expression::Constant(value) => return value.to_string(),
            Expression::Variable(variable) => return self.0.variables[*variable].name.clone(),
            Expression::Choose(guard, _) => return self.guard_at(guard, least),
            Expression::Current(inner) => {
                return format!("current({})", self.value_at(inner, Level::Comparison));
            }
            Expression::Add(both) => (both, "+", Level::Sum, Level::Product),
            Expression::Subtract(both) => (both, "-", Level::Sum, Level::Product),
            Expression::Apply(Operator::Multiply, both) => {
                (both, "*", Level::Product, Level::Factor)
            }
            Expression::Apply(_, both) => (both, "/", Level::Product, Level::Factor),
        };
        let (left, right) = (
            self.value_at(&both[0], level),
            self.value_at(&both[1], right),
        );
        bracketed(format!("{left} {symbol} {right}"), level, least)
    }
}

fn bracketed(text: String, level: Level, least: Level) -> String {
    if level < least {
        format!("({text})")
    } else {
        text
    }
}
