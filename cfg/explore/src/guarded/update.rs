//! What a command does to the variables.

use super::{Condition, Sum};
use crate::{Layout, Overflow};
use threadchart_machine::VariableId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Update {
    Set(VariableId, i64),
    Add(VariableId, i64),
    Assign(VariableId, Sum),
    If {
        condition: Condition,
        then: Vec<Update>,
        otherwise: Vec<Update>,
    },
}

impl Update {
    /// The simplest update that assigns the sum.
    pub fn assign(variable: VariableId, sum: Sum) -> Self {
        match sum.terms[..] {
            [] => Self::Set(variable, sum.constant),
            [(own, 1)] if own == variable => Self::Add(variable, sum.constant),
            _ => Self::Assign(variable, sum),
        }
    }

    /// Includes those within an `If`.
    pub fn each(updates: &[Self], visit: &mut impl FnMut(&Self)) {
        for update in updates {
            visit(update);
            if let Self::If {
                then, otherwise, ..
            } = update
            {
                Self::each(then, visit);
                Self::each(otherwise, visit);
            }
        }
    }

    /// Each that the updates read or write, as often as they name it.
    pub fn each_variable(updates: &[Self], visit: &mut impl FnMut(VariableId)) {
        Self::each(updates, &mut |update| match update {
            Self::Set(variable, _) | Self::Add(variable, _) => visit(*variable),
            Self::Assign(variable, sum) => sum.variables().chain([*variable]).for_each(&mut *visit),
            Self::If { condition, .. } => condition.each_variable(visit),
        });
    }

    pub fn run(updates: &[Self], layout: &Layout, state: &mut [u64]) -> Result<(), Overflow> {
        for update in updates {
            let read = |variable| layout.read(state, variable);
            let (variable, value) = match update {
                Self::Set(variable, value) => (*variable, *value),
                Self::Add(variable, amount) => (*variable, read(*variable).saturating_add(*amount)),
                Self::Assign(variable, sum) => (*variable, sum.value(&read)),
                Self::If {
                    condition,
                    then,
                    otherwise,
                } => {
                    let chosen = if condition.holds(&read) {
                        then
                    } else {
                        otherwise
                    };
                    Self::run(chosen, layout, state)?;
                    continue;
                }
            };
            layout.write(state, variable, value)?;
        }
        Ok(())
    }
}
