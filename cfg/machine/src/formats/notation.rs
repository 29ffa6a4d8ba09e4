//! Guards, actions and labels as text. Expressions are valid ECMAScript, or LES in a LES chart.

use super::les::Les;
use super::operators::{INFIXES, Infix, Level};
use crate::{
    Action, Comparison, EventId, Expression, Guard, Operator, Recipient, Semantics, Sort, StateId,
    Statechart, Transition, Variable, VariableId,
};

/// A text, and the level of its outermost operator.
struct Phrase(String, Level);

impl Phrase {
    fn atom(text: impl ToString) -> Self {
        Self(text.to_string(), Level::Prefix)
    }

    fn at(self, level: Level) -> String {
        if self.1 < level {
            format!("({})", self.0)
        } else {
            self.0
        }
    }
}

impl Statechart {
    pub fn guard_text(&self, guard: &Guard) -> String {
        match self.semantics {
            Semantics::Harel => Les(self).guard(guard),
            _ => self.guard_phrase(guard).0,
        }
    }

    /// What fires the transition, without its guard. Empty for an eventless one of SCXML.
    pub fn trigger_text(&self, transition: &Transition) -> String {
        match &transition.trigger {
            Some(trigger) => Les(self).trigger(trigger),
            None => self.event_names(&transition.inputs),
        }
    }

    /// For the formats whose steps are SCXML's.
    pub(super) fn refuse_sets_of_events(&self) -> std::io::Result<()> {
        match self.semantics {
            Semantics::Harel => Err(std::io::Error::other(
                "the format has no steps that take a set of events",
            )),
            _ => Ok(()),
        }
    }

    /// `None` for a transition that is always enabled.
    pub(super) fn condition_text(&self, transition: &Transition) -> Option<String> {
        (transition.guard != Guard::TRUE).then(|| self.guard_text(&transition.guard))
    }

    /// What is assigned to the variable.
    pub(super) fn value_text(&self, variable: VariableId, value: &Expression) -> String {
        match (self.variables[variable].sort, value) {
            (sort, Expression::Constant(value)) => sort.show(*value),
            (Sort::Boolean, _) => match value.as_truth() {
                Some(guard) => self.guard_text(guard),
                None => format!("{} != 0", self.phrase(value).at(Level::Order)),
            },
            _ => self.phrase(value).0,
        }
    }

    pub fn action_text(&self, action: &Action) -> String {
        match action {
            Action::Clear { .. } => Les(self).action(action),
            _ if self.semantics == Semantics::Harel => Les(self).action(action),
            Action::Assign(variable, value) => {
                format!(
                    "{} = {}",
                    self.variables[*variable].name,
                    self.value_text(*variable, value)
                )
            }
            Action::Send(event, Recipient::Internal) => format!("raise {}", self.events[*event]),
            Action::Send(event, Recipient::Own) => format!("send {}", self.events[*event]),
            Action::Send(event, Recipient::Other(target)) => {
                format!("send {} to {target}", self.events[*event])
            }
            Action::If {
                guard,
                then,
                otherwise,
            } => {
                let (guard, then) = (self.guard_text(guard), self.actions_text(then));
                match self.actions_text(otherwise).as_str() {
                    "" => format!("if ({guard}) {{ {then} }}"),
                    otherwise => format!("if ({guard}) {{ {then} }} else {{ {otherwise} }}"),
                }
            }
        }
    }

    /// `None` for the default.
    pub(super) fn semantics_text(&self) -> Option<&'static str> {
        match self.semantics {
            Semantics::Scion => None,
            Semantics::W3c => Some("w3c"),
            Semantics::Harel => Some("les"),
        }
    }

    pub(super) fn state_names(&self, states: &[StateId]) -> String {
        Vec::from_iter(states.iter().map(|&it| self.states[it].name.as_str())).join(" ")
    }

    pub(super) fn event_names(&self, events: &[EventId]) -> String {
        Vec::from_iter(events.iter().map(|&it| self.events[it].as_str())).join(" ")
    }

    pub(super) fn actions_text(&self, actions: &[Action]) -> String {
        Vec::from_iter(actions.iter().map(|it| self.action_text(it))).join("; ")
    }

    fn phrase(&self, expression: &Expression) -> Phrase {
        let (operator, [left, right]) = match expression {
            Expression::Constant(value) => return Phrase::atom(value),
            Expression::Variable(variable) => return Phrase::atom(&self.variables[*variable].name),
            Expression::Add(both) => return self.infixed(&both[0], Infix::Add, &both[1]),
            Expression::Subtract(both) => return self.infixed(&both[0], Infix::Subtract, &both[1]),
            Expression::Choose(guard, both) => {
                let [then, otherwise] = both.each_ref().map(|it| self.phrase(it).at(Level::Or));
                let guard = self.guard_phrase(guard).at(Level::Or);
                return Phrase(format!("{guard} ? {then} : {otherwise}"), Level::Choice);
            }
            Expression::Current(inner) => return self.phrase(inner),
            Expression::Apply(operator, both) => (*operator, &**both),
        };
        let quotient = || self.infixed(left, Infix::Apply(Operator::Divide), right).0;
        let both = || format!("{}, {}", self.phrase(left).0, self.phrase(right).0);
        let (function, arguments) = match operator {
            Operator::DivideDown => ("floor", quotient()),
            Operator::DivideUp => ("ceil", quotient()),
            Operator::DivideTowardZero => ("trunc", quotient()),
            Operator::Power => ("pow", both()),
            Operator::Minimum => ("min", both()),
            Operator::Maximum => ("max", both()),
            Operator::Distance
                if *right == Expression::Constant(0)
                    && !matches!(left, Expression::Subtract(_)) =>
            {
                ("abs", self.phrase(left).0)
            }
            Operator::Distance => ("abs", self.infixed(left, Infix::Subtract, right).0),
            _ => return self.infixed(left, Infix::Apply(operator), right),
        };
        Phrase::atom(format!("Math.{function}({arguments})"))
    }

    fn infixed(&self, left: &Expression, infix: Infix, right: &Expression) -> Phrase {
        let entry = INFIXES.iter().find(|it| it.1 == infix);
        let (symbol, level) = entry.map_or(("", Level::Choice), |it| (it.0, it.2));
        let (left, right) = (
            self.phrase(left).at(level),
            self.phrase(right).at(level.of_right_operand()),
        );
        Phrase(format!("{left} {symbol} {right}"), level)
    }

    fn guard_phrase(&self, guard: &Guard) -> Phrase {
        let joined = |parts: &[Guard], symbol, level| {
            let parts = parts
                .iter()
                .map(|part| self.guard_phrase(part).at(Level::BitOr));
            Phrase(Vec::from_iter(parts).join(symbol), level)
        };
        match guard {
            Guard::Constant(value) => Phrase::atom(value),
            Guard::Compare(
                Expression::Variable(variable),
                Comparison::Equal,
                Expression::Constant(1),
            ) if self.variables[*variable].sort == Sort::Boolean => {
                Phrase::atom(&self.variables[*variable].name)
            }
            Guard::Compare(left, comparison, right) => {
                self.infixed(left, Infix::Compare(*comparison), right)
            }
            Guard::In(state) => Phrase::atom(match &self.states[*state].name {
                name if name.contains('\'') => format!("In(\"{name}\")"),
                name => format!("In('{name}')"),
            }),
            Guard::Not(inner) => {
                Phrase::atom(format!("!{}", self.guard_phrase(inner).at(Level::Prefix)))
            }
            Guard::Current(_) | Guard::NotYet(_) => Phrase::atom(Les(self).guard(guard)),
            Guard::All(parts) => joined(parts, " && ", Level::And),
            Guard::Any(parts) => joined(parts, " || ", Level::Or),
        }
    }
}

impl Variable {
    pub(super) fn initial_text(&self) -> Option<String> {
        (self.initial != Self::UNSET).then(|| self.sort.show(self.initial))
    }

    /// A maximum already says that it is a count.
    pub(super) fn least_text(&self) -> Option<&'static str> {
        (self.sort == Sort::Count && self.most.is_none()).then_some("0")
    }
}

impl Sort {
    pub fn show(self, value: i64) -> String {
        match self {
            Self::Boolean => (value != 0).to_string(),
            Self::Count | Self::Integer | Self::Real | Self::Text => value.to_string(),
        }
    }
}

impl Recipient {
    /// By the `target` of SCXML's `send`.
    pub(crate) fn at(address: &str) -> Self {
        match address.trim() {
            "" => Self::Own,
            "#_internal" | "_internal" => Self::Internal,
            other => Self::Other(other.into()),
        }
    }

    pub(super) fn address(&self) -> &str {
        match self {
            Self::Internal => "#_internal",
            Self::Own => "",
            Self::Other(address) => address,
        }
    }
}
