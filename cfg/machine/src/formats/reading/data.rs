//! The variables, conditions and assignments of a chart that is being read.

use super::script::{self, Refusal, Term};
use super::tokens::is_name;
use super::{Draft, quoted};
use crate::evaluate::{LARGEST_INTEGER, Undefined, Valuation};
use crate::{Action, Guard, ReadError, Sort, StateId, Variable, VariableId};
use roxmltree::Node;

/// A variable, as a file gives it.
pub(in crate::formats) struct Declaration<'a> {
    pub name: &'a str,
    pub initial: Option<&'a str>,
    pub least: Option<&'a str>,
    pub most: Option<&'a str>,
    pub description: Option<&'a str>,
}

/// Why an initial value cannot be worked out.
pub(crate) struct NoValue(String);

impl<'a> Draft<'a> {
    pub fn declare(&mut self, node: Node, declaration: Declaration<'a>) -> Result<(), ReadError> {
        let name = declaration.name.trim();
        if !is_name(name) || ["true", "false", "In", "Math"].contains(&name) {
            return Err(self.error(node, format!("{} cannot name a variable", quoted(name))));
        }
        let most = self
            .number::<i64>(node, declaration.most)?
            .map(|it| it.clamp(0, LARGEST_INTEGER));
        let is_count = most.is_some() || self.number::<i64>(node, declaration.least)? == Some(0);
        let mut variable = Variable {
            name: name.to_owned(),
            sort: if is_count { Sort::Count } else { Sort::Integer },
            initial: Variable::UNSET,
            most,
            description: Self::one_line(declaration.description),
        };
        if let Some(text) = declaration.initial.filter(|it| !it.trim().is_empty()) {
            let term = self.term(node, text)?;
            if term.is_truth() {
                (variable.sort, variable.most) = (Sort::Boolean, None);
            }
            let value = term
                .into_number()
                .map_err(|it| self.refusal(node, text, it))?;
            variable.initial = self
                .value(&value)
                .map_err(|it| self.refusal(node, text, Refusal::Unusable(it.0)))?;
            if variable.sort == Sort::Count
                && !(0..=most.unwrap_or(i64::MAX)).contains(&variable.initial)
            {
                return Err(self.error(node, format!("{} starts outside its bounds", quoted(name))));
            }
        }
        match self
            .variables
            .insert(name, self.chart.variables.push(variable))
        {
            Some(_) => Err(self.error(
                node,
                format!("a second variable is called {}", quoted(name)),
            )),
            None => Ok(()),
        }
    }

    /// A variable with no initial value is boolean if it is assigned a truth value. Takes the
    /// variable and the value of each assignment.
    pub fn infer_sorts(&mut self, assignments: impl Iterator<Item = (&'a str, &'a str)>) {
        if self
            .chart
            .variables
            .iter()
            .all(|it| it.initial != Variable::UNSET)
        {
            return;
        }
        for (name, value) in assignments {
            if let Ok(id) = self.variable_named(name.trim())
                && self.chart.variables[id].initial == Variable::UNSET
                && script::parse(self, value).is_ok_and(|it| it.is_truth())
            {
                self.chart.variables[id].sort = Sort::Boolean;
            }
        }
    }

    pub fn guard(&self, node: Node, text: Option<&str>) -> Result<Guard, ReadError> {
        match text.filter(|it| !it.trim().is_empty()) {
            Some(text) => self.term(node, text).map(Term::into_guard),
            None => Ok(Guard::TRUE),
        }
    }

    pub fn assignment(&self, node: Node, name: &str, text: &str) -> Result<Action, ReadError> {
        let variable = self
            .variable_named(name.trim())
            .map_err(|cause| self.error(node, cause))?;
        let term = self.term(node, text)?;
        let is_boolean = self.chart.variables[variable].sort == Sort::Boolean;
        let is_truth = term.is_truth();
        let value = term
            .into_number()
            .map_err(|it| self.refusal(node, text, it))?;
        if is_boolean != is_truth {
            let [held, given] =
                [is_boolean, is_truth].map(|it| if it { "a truth value" } else { "a number" });
            return Err(self.error(
                node,
                format!(
                    "{} holds {held}, and {} is {given}",
                    quoted(name),
                    quoted(text)
                ),
            ));
        }
        Ok(Action::Assign(variable, value))
    }

    pub(super) fn variable_named(&self, name: &str) -> Result<VariableId, String> {
        let variable = self.variables.get(name).copied();
        variable.ok_or_else(|| format!("no variable is called {}", quoted(name)))
    }

    fn term(&self, node: Node, text: &str) -> Result<Term, ReadError> {
        script::parse(self, text).map_err(|it| self.refusal(node, text, it))
    }

    fn refusal(&self, node: Node, text: &str, refusal: Refusal) -> ReadError {
        let is_limit = matches!(refusal, Refusal::TooDeep);
        let error = self.error(node, format!("in {}: {}", quoted(text), refusal.cause()));
        if is_limit { error.into_limit() } else { error }
    }
}

/// Before the start, when no state is active.
impl Valuation for Draft<'_> {
    type Error = NoValue;

    fn variable(&self, id: VariableId) -> Result<i64, NoValue> {
        let variable = &self.chart.variables[id];
        match variable.initial {
            Variable::UNSET => Err(NoValue(format!("`{}` has no value yet", variable.name))),
            value => Ok(value),
        }
    }

    fn is_active(&self, _: StateId) -> Result<bool, NoValue> {
        Ok(false)
    }
}

impl From<Undefined> for NoValue {
    fn from(undefined: Undefined) -> Self {
        Self(undefined.to_string())
    }
}
