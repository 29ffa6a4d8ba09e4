//! The user's properties, with the text that their errors point into.

use super::Named;
use crate::output::printable;
use anyhow::{Error, Result, anyhow};
use std::path::Path;
use threadchart_explore::ctl::{
    Fairness, FormulaError, Pattern, Property, Question, read_properties,
};
use threadchart_session::{encoding_advice, read_input};

/// So many characters are quoted on each side of an error.
const CONTEXT: usize = 60;

#[derive(Default)]
pub struct Formulas {
    pub properties: Vec<Property>,
    /// One for each, or a single one for all.
    texts: Vec<Text>,
}

struct Text {
    origin: Origin,
    text: String,
}

enum Origin {
    Flag(&'static str),
    File(String),
}

impl Formulas {
    pub fn of_flag(
        flag: &'static str,
        texts: &[String],
        patterns: &[Pattern],
        fairness: Fairness,
    ) -> Result<Self> {
        let mut formulas = Self::default();
        for text in texts {
            let text = Text {
                origin: Origin::Flag(flag),
                text: text.clone(),
            };
            let property = Property::parse(&text.text, patterns).map_err(|it| text.error(&it))?;
            formulas.properties.push(Property {
                fairness,
                ..property
            });
            formulas.texts.push(text);
        }
        Ok(formulas)
    }

    pub fn of_file(path: &Path, patterns: &[Pattern], fairness: Fairness) -> Result<Self> {
        let text = Text {
            origin: Origin::File(path.display().to_string()),
            text: read_input(path)?.replace("\r\n", "\n").replace('\r', "\n"),
        };
        Ok(Self {
            properties: read_properties(&text.text, patterns, fairness)
                .map_err(|it| text.error(&it))?,
            texts: vec![text],
        })
    }

    /// For each model, those whose names it has. Each property must suit at least one.
    pub fn questions(&self, models: &[Named]) -> Result<Vec<Vec<Question>>> {
        let mut questions = vec![Vec::new(); models.len()];
        for (index, property) in self.properties.iter().enumerate() {
            let mut errors = Vec::new();
            for (named, own) in models.iter().zip(&mut questions) {
                match Question::new(property, &*named.model) {
                    Ok(question) => own.push(question),
                    Err(error) => errors.push(error),
                }
            }
            let best = errors.iter().max_by_key(|it| (it.offset, it.nearness));
            if let Some(error) = best.filter(|_| errors.len() == models.len()) {
                return Err(self.error(index, error));
            }
        }
        Ok(questions)
    }

    /// In the property at this position.
    pub fn error(&self, index: usize, error: &FormulaError) -> Error {
        self.texts[index.min(self.texts.len() - 1)].error(error)
    }
}

impl Text {
    fn error(&self, error: &FormulaError) -> Error {
        let (line, column) = error.line_and_column(&self.text);
        let place = match &self.origin {
            Origin::Flag(flag) if line == 1 => format!("{flag}, column {column}"),
            Origin::Flag(flag) => format!("{flag}, line {line}, column {column}"),
            Origin::File(file) => format!("{file}:{line}:{column}"),
        };
        let skipped = (column - 1).saturating_sub(CONTEXT);
        let characters = self.text.lines().nth(line - 1).unwrap_or_default().chars();
        let quoted = printable(&String::from_iter(
            characters.skip(skipped).take(2 * CONTEXT),
        ));
        let advice = encoding_advice(&self.text, line as u32);
        let heading = printable(&format!("{place}: {error}{advice}"));
        let width = column - skipped;
        anyhow!("{heading}\n  {quoted}\n  {:>width$}", '^')
    }
}
