//! An INPUT: source paths, or one model file.

use crate::arguments::Source;
use crate::commands::{self, Accesses, Answer};
use crate::output::printable;
use anyhow::{Result, bail};
use std::borrow::Cow;
use threadchart_generate::Refusal;
use threadchart_machine::{Charter, Model, Tracking};
use threadchart_pcfg::Selection;
use threadchart_session::{Analysis, ModelFile};

pub enum Input {
    Program(&'static Analysis, Selection, Tracking),
    File(Box<ModelFile>),
}

impl Input {
    pub fn load(source: &Source, accesses: Accesses) -> Result<Self> {
        let Some(file) = ModelFile::load(&source.paths)? else {
            let (analysis, selection) = commands::load(source, accesses)?;
            return Ok(Self::Program(analysis, selection, source.tracking()));
        };
        if let Some(flag) = source.first_flag() {
            bail!(
                "{flag} applies to source, and {} is {}",
                file.file,
                file.model.noun()
            );
        }
        Ok(Self::File(Box::new(file)))
    }

    /// That of a program is its statechart, which each call makes anew.
    pub fn model(&self) -> Cow<'_, Model> {
        match self {
            Self::Program(analysis, selection, tracking) => {
                let charter = Charter::tracking(&analysis.pcfg, *tracking);
                Cow::Owned(Model::Statechart(charter.whole(selection).chart))
            }
            Self::File(file) => Cow::Borrowed(&file.model),
        }
    }

    /// Why there is no suite for it, with the line of a model file where that is known.
    pub fn explain(&self, title: &str, refusal: &Refusal) -> String {
        let line = match (self, refusal) {
            (Self::File(file), Refusal::Nondeterministic { state, input, .. }) => {
                file.line_of_choice(state, input)
            }
            _ => None,
        };
        let line = line.map(|it| format!(":{it}")).unwrap_or_default();
        printable(&format!("{title}{line}: {refusal}"))
    }

    /// `answer`, unless a source file was past a limit.
    pub fn qualify(&self, answer: Answer) -> Answer {
        match self {
            Self::Program(analysis, ..) => answer.unless_limited(analysis),
            Self::File(_) => answer,
        }
    }
}
