//! What properties are asked of: a model file, or each program of some source.

use super::Formulas;
use crate::explore::{DEFAULT_PROGRAM_STATES, default_states};
use crate::flat::in_file;
use crate::input::Input;
use crate::output::printable;
use anyhow::{Error, Result, anyhow, ensure};
use threadchart_generate::properties::{Bounds, Checkable, Programs, checkable};
use threadchart_machine::{Approximation, Model, Statechart};

pub struct Subjects<'a> {
    /// The input, as the user wrote it.
    pub title: String,
    kind: Kind<'a>,
}

enum Kind<'a> {
    File(&'a Model),
    Source(Box<Programs<'a>>),
}

pub struct Named<'a> {
    pub program: Option<String>,
    pub model: Box<dyn Checkable + 'a>,
}

impl<'a> Subjects<'a> {
    pub fn new(input: &'a Input, title: String, formulas: &Formulas) -> Self {
        let kind = match input {
            Input::File(file) => Kind::File(&file.model),
            Input::Program(analysis, selection, tracking) => {
                let programs =
                    Programs::new(&analysis.pcfg, selection, *tracking, &formulas.properties);
                Kind::Source(Box::new(programs))
            }
        };
        Self { title, kind }
    }

    /// At least one.
    pub fn models(&self, bounds: Bounds) -> Result<Vec<Named<'_>>> {
        let models = match &self.kind {
            Kind::File(model) => vec![Named {
                program: None,
                model: checkable(model, bounds).map_err(|it| in_file(&self.title, &it))?,
            }],
            Kind::Source(programs) => Vec::from_iter(programs.each(bounds).map(|it| {
                Named {
                    program: Some(
                        if it.name().is_empty() {
                            &self.title
                        } else {
                            it.name()
                        }
                        .to_owned(),
                    ),
                    model: Box::new(it),
                }
            })),
        };
        ensure!(
            !models.is_empty(),
            "{} has no code that can run",
            printable(&self.title)
        );
        Ok(models)
    }

    /// For one property of one of so many models.
    pub fn default_states(&self, models: usize) -> usize {
        match self.kind {
            Kind::File(model) => default_states(model),
            Kind::Source(_) => DEFAULT_PROGRAM_STATES / models,
        }
    }

    /// That of source.
    pub fn chart(&self) -> Option<&Statechart> {
        match &self.kind {
            Kind::File(_) => None,
            Kind::Source(programs) => Some(&programs.traced.chart),
        }
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.chart().into_iter().flat_map(Statechart::notes)
    }

    /// No program was left out.
    pub fn is_whole(&self) -> bool {
        (self.chart()).is_none_or(|it| {
            !it.approximations
                .contains_key(&Approximation::ProgramLeftOut)
        })
    }

    /// The text starts with a line of the model's file.
    pub fn fault(&self, fault: &str) -> Error {
        anyhow!(printable(&format!("{}:{fault}", self.title)))
    }
}
