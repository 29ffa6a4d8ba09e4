//! Which of a model's actions are inputs, which are outputs, and which no one outside can see.

use crate::properties::Exchange;
use crate::properties::names::matches_wildcards;

/// Labels, in which `*` stands for any text. They decide before the marks in a label do.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Input(String),
    Output(String),
}

/// Without the `?` or `!` at either end.
pub fn unmarked(label: &str) -> &str {
    let name = label
        .strip_prefix(['?', '!'])
        .or(label.strip_suffix(['?', '!']));
    name.map(str::trim)
        .filter(|it| !it.is_empty())
        .unwrap_or(label)
}

impl Interface {
    pub fn is_empty(&self) -> bool {
        self.inputs.is_empty() && self.outputs.is_empty()
    }

    /// In order; none for an internal step.
    pub(super) fn actions(&self, exchange: &Exchange) -> Vec<Action> {
        let label = match exchange {
            Exchange::Action(label) => label,
            Exchange::Firing(name) if self.is_empty() => return vec![Action::Input(name.clone())],
            Exchange::Firing(name) => name,
            Exchange::Reaction(input, outputs) => {
                let outputs = outputs.iter().cloned().map(Action::Output);
                return [Action::Input(input.clone())]
                    .into_iter()
                    .chain(outputs)
                    .collect();
            }
        };
        let name = unmarked(label).to_owned();
        let is_among = |patterns: &[String]| patterns.iter().any(|it| names(it, label));
        Vec::from_iter(match (self.inputs.is_empty(), self.outputs.is_empty()) {
            _ if is_among(&self.inputs) => Some(Action::Input(name)),
            _ if is_among(&self.outputs) => Some(Action::Output(name)),
            (false, false) => None,
            _ if matches!(label.as_str(), "i" | "tau") => None,
            _ if label.contains('!') => Some(Action::Output(name)),
            (false, true) if !label.contains('?') => Some(Action::Output(name)),
            _ => Some(Action::Input(name)),
        })
    }
}

pub(super) fn names(pattern: &str, label: &str) -> bool {
    matches_wildcards(pattern, label) || matches_wildcards(pattern, unmarked(label))
}

impl Action {
    pub fn name(&self) -> &str {
        let (Self::Input(name) | Self::Output(name)) = self;
        name
    }

    /// `a`, `?a` and `a?` all name the input `a`.
    pub fn is_named(&self, pattern: &str) -> bool {
        let other = if matches!(self, Self::Input(_)) {
            '!'
        } else {
            '?'
        };
        let is_other = pattern.starts_with(other) || pattern.ends_with(other);
        !is_other && matches_wildcards(unmarked(pattern), self.name())
    }
}
