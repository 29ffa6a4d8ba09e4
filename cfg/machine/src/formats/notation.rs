//! Guards, actions and labels as text. Expressions are valid ECMAScript.

use crate::{Action, Comparison, Expression, Guard, State, Statechart, Transition};

impl Statechart {
    pub(super) fn expression_text(&self, expression: &Expression) -> String {
        let (sign, [left, right]) = match expression {
            Expression::Constant(value) => return value.to_string(),
            Expression::Variable(variable) => return self.variables[*variable].name.clone(),
            Expression::Add(operands) => ('+', &**operands),
            Expression::Subtract(operands) => ('-', &**operands),
            _ => return String::new(),
        };
        let is_sum = matches!(right, Expression::Add(_) | Expression::Subtract(_));
        let right = bracketed(self.expression_text(right), is_sum);
        format!("{} {sign} {right}", self.expression_text(left))
    }

    pub(super) fn guard_text(&self, guard: &Guard) -> String {
        let joined = |parts: &[Guard], operator| {
            let parts = parts.iter().map(|part| {
                let is_compound = matches!(part, Guard::All(_) | Guard::Any(_));
                bracketed(self.guard_text(part), is_compound)
            });
            parts.collect::<Vec<_>>().join(operator)
        };
        match guard {
            Guard::Constant(value) => value.to_string(),
            Guard::Compare(left, comparison, right) => {
                let [left, right] = [left, right].map(|side| self.expression_text(side));
                format!("{left} {} {right}", symbol(*comparison))
            }
            Guard::In(state) => format!("In('{}')", self.states[*state].name),
            Guard::Not(inner) => {
                let is_compound = !matches!(**inner, Guard::In(_));
                format!("!{}", bracketed(self.guard_text(inner), is_compound))
            }
            Guard::All(parts) => joined(parts, " && "),
            Guard::Any(parts) => joined(parts, " || "),
        }
    }

    /// `None` for a transition that is always enabled.
    pub(super) fn condition_text(&self, transition: &Transition) -> Option<String> {
        (transition.guard != Guard::TRUE).then(|| self.guard_text(&transition.guard))
    }

    pub(super) fn action_text(&self, action: &Action) -> String {
        match action {
            Action::Assign(variable, value) => {
                let name = &self.variables[*variable].name;
                format!("{name} = {}", self.expression_text(value))
            }
            Action::Send(event, _) => self.events[*event].clone(),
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

    fn actions_text(&self, actions: &[Action]) -> String {
        let texts: Vec<_> = actions.iter().map(|it| self.action_text(it)).collect();
        texts.join("; ")
    }

    /// The lines that a drawing shows on a transition.
    pub(super) fn transition_caption(&self, transition: &Transition) -> Vec<String> {
        let [input, output] =
            [transition.input(), transition.output].map(|it| it.map_or("", |it| &self.events[it]));
        let guard = self.condition_text(transition).map(|it| format!("[{it}]"));
        let lines = [
            format!("{input} / {output}"),
            transition.description.clone(),
            guard.unwrap_or_default(),
            self.actions_text(&transition.actions),
        ];
        lines.into_iter().filter(|it| !it.is_empty()).collect()
    }
}

impl State {
    /// The lines that a drawing shows in a state.
    pub(super) fn caption(&self) -> Vec<String> {
        let place = self.source.as_ref().map(|source| {
            let file = source.file.rsplit('/').next().unwrap_or_default();
            format!("{file}:{}", source.line)
        });
        let lines = [
            self.name.clone(),
            self.description.clone(),
            place.unwrap_or_default(),
        ];
        lines.into_iter().filter(|it| !it.is_empty()).collect()
    }
}

fn bracketed(text: String, needed: bool) -> String {
    if needed { format!("({text})") } else { text }
}

fn symbol(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "==",
        Comparison::NotEqual => "!=",
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
        Comparison::Greater => ">",
        Comparison::GreaterOrEqual => ">=",
    }
}
