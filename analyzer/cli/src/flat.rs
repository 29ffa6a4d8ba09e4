//! Any model as a flat machine, by way of the engine.

use crate::output::{printable, to_stderr};
use anyhow::{Context, Error, Result, anyhow};
use std::borrow::Cow;
use threadchart_explore::{ChartError, Compiled, Flat, Limit, Limits, Macrosteps};
use threadchart_machine::{Lts, Mealy, Model};

/// A part of a flat machine would pass for the whole.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct TooLarge(pub String);

pub struct Flattener<'a> {
    pub model: &'a Model,
    /// The input, as the user wrote it.
    pub title: String,
    pub limits: Limits,
}

impl<'a> Flattener<'a> {
    /// As much as the limits allow, with a note on how a transition system was read.
    pub fn within_limits(&self) -> Result<(Flat<Cow<'a, Mealy>>, Option<String>)> {
        let whole = |machine| Flat {
            machine,
            limit: None,
        };
        let Flat { machine, limit } = match self.model {
            Model::Mealy(machine) => return Ok((whole(Cow::Borrowed(machine)), None)),
            Model::Lts(system) => {
                let (machine, note) = system.to_mealy_with_note();
                return Ok((whole(Cow::Owned(machine)), note));
            }
            Model::Statechart(chart) if !chart.is_plain() => {
                let flat = Macrosteps::new(chart).and_then(|mut it| it.to_mealy(self.limits));
                flat.map_err(|it| in_file(&self.title, &it))?
            }
            model => Compiled::new(model)
                .context("the model cannot be flattened")?
                .to_mealy(self.limits),
        };
        Ok((
            Flat {
                machine: Cow::Owned(machine),
                limit,
            },
            None,
        ))
    }

    /// All of it, or [`TooLarge`].
    pub fn mealy(&self) -> Result<Cow<'a, Mealy>> {
        let (flat, note) = self.within_limits()?;
        note.inspect(|note| to_stderr("note", printable(note)));
        match flat.limit {
            None => Ok(flat.machine),
            Some(limit) => Err(self.too_large(limit, flat.machine.states.count()).into()),
        }
    }

    pub fn lts(&self) -> Result<Cow<'a, Lts>> {
        match self.model {
            Model::Lts(system) => Ok(Cow::Borrowed(system)),
            _ => Ok(Cow::Owned(self.mealy()?.to_lts())),
        }
    }

    fn too_large(&self, limit: Limit, states: usize) -> TooLarge {
        let is_program = matches!(self.model, Model::Statechart(chart) if chart.states.iter().any(|it| it.source.is_some()));
        let narrow = if is_program {
            "; --entry and --thread narrow a program"
        } else {
            ""
        };
        let cause = match (limit, self.model) {
            (Limit::States, _) => format!("has more than {states} states; raise --max-states"),
            (Limit::Memory, _) => {
                format!("fills its memory after {states} states; raise --max-memory")
            }
            (Limit::Count(counter), Model::Statechart(chart))
                if counter < chart.variables.len() =>
            {
                format!(
                    "has no end in sight, because `{}` keeps growing",
                    chart.variables[counter].name
                )
            }
            (Limit::Count(_), _) => "has no end in sight, because a count keeps growing".to_owned(),
        };
        TooLarge(printable(&format!(
            "{}: the flat machine {cause}{narrow}",
            self.title
        )))
    }
}

pub fn in_file(file: &str, error: &ChartError) -> Error {
    match printable(&format!("{file}:{error}")) {
        message if error.is_limit => TooLarge(message).into(),
        message => anyhow!(message),
    }
}
