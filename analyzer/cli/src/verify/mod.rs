//! The `verify` command: CTL properties of a program or a model.

mod diagrams;
mod formulas;
mod models;
mod sql;
mod text;

pub use formulas::Formulas;
pub use models::{Named, Subjects};
pub use text::write_verdict;

use crate::arguments::{Source, SummaryFormat};
use crate::commands::{Accesses, Answer};
use crate::explore::LimitOptions;
use crate::input::Input;
use crate::output::spinner::Spinner;
use crate::output::{Length, to_stdout, write_json};
use anyhow::Result;
use clap::Args;
use serde::Serialize;
use std::path::PathBuf;
use threadchart_explore::ctl::{Fairness, PATTERNS, Pattern, Settings};
use threadchart_explore::{DEFAULT_HEADROOM, Exceptions, Reduction};
use threadchart_generate::properties::{Bounds, Outcome, Verdict, check, check_built_in};
use threadchart_session::SqlFiles;

#[derive(Args)]
pub struct Verify {
    /// A CTL formula or a pattern, such as 'AG !deadlock' or 'request leads to reply'; may be repeated [default: the built-in properties]
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    ctl: Vec<String>,
    /// A file of properties, each as `NAME: FORMULA`
    #[arg(long, value_name = "FILE", conflicts_with = "ctl")]
    properties: Option<PathBuf>,
    /// Leave out the endless runs in which a thread or an input can always move, and never does
    #[arg(long)]
    fair: bool,
    /// Also fail if a property holds vacuously
    #[arg(long)]
    deny_vacuous: bool,
    /// How to print the verdicts
    #[arg(long, value_enum, default_value_t = SummaryFormat::Text)]
    format: SummaryFormat,
    /// Draw each witness and counter-example here, as a sequence diagram in SVG
    #[arg(long, value_name = "DIR")]
    diagrams: Option<PathBuf>,
    /// Show every step of a run, and the witnesses of a file's true properties
    #[arg(short, long)]
    verbose: bool,
    /// Use no partial-order reduction: far more states, and shortest runs
    #[arg(long)]
    no_reduce: bool,
    /// Let a call throw wherever a `catch` covers it
    #[arg(long)]
    exceptions: bool,
    #[command(flatten)]
    limits: LimitOptions,
    /// How far a program's unbounded queues and semaphores may grow
    #[arg(long, value_name = "N", default_value_t = DEFAULT_HEADROOM as u32, help_heading = "Limits")]
    max_count: u32,
    #[command(flatten)]
    source: Source,
}

#[derive(Serialize)]
struct Report {
    version: u32,
    #[serde(flatten)]
    overall: Overall,
    properties: Vec<Entry>,
    notes: Vec<String>,
}

/// Of all the properties together.
#[derive(Clone, Copy, Serialize)]
struct Overall {
    /// `None` if it is unknown.
    holds: Option<bool>,
    complete: bool,
    #[serde(skip)]
    is_any_vacuous: bool,
}

#[derive(Serialize)]
pub struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    #[serde(flatten)]
    pub verdict: Verdict,
}

pub fn run(options: &Verify) -> Result<Answer> {
    let fairness = if options.fair {
        Fairness::Weak
    } else {
        Fairness::None
    };
    let formulas = |patterns: &[Pattern]| match &options.properties {
        Some(path) => Formulas::of_file(path, patterns, fairness),
        None => Formulas::of_flag("--ctl", &options.ctl, patterns, fairness),
    };
    if let Some(files) = SqlFiles::load(&options.source.paths)? {
        return sql::run(options, files, &formulas(&threadchart_sql::patterns())?);
    }
    let formulas = formulas(PATTERNS)?;
    let input = Input::load(&options.source, Accesses::Synchronising)?;
    let subjects = Subjects::new(&input, options.source.title(), &formulas);
    let report = options.report(&subjects, &formulas)?;
    if let Some(folder) = &options.diagrams {
        diagrams::write(&input, &options.source.title(), &report.properties, folder)?;
    }
    to_stdout(|out| match options.format {
        SummaryFormat::Text => {
            let length = Length::of(options.verbose);
            text::write(&report, length, options.shows_witnesses(), out)
        }
        SummaryFormat::Json => write_json(&report, out),
    })?;
    Ok(input.qualify(options.answer(report.overall)))
}

impl Verify {
    fn shows_witnesses(&self) -> bool {
        self.verbose || !self.ctl.is_empty()
    }

    fn answer(&self, overall: Overall) -> Answer {
        match overall.holds {
            Some(false) => Answer::GateFailed,
            _ if overall.is_any_vacuous && self.deny_vacuous => Answer::GateFailed,
            Some(true) => Answer::Complete,
            None => Answer::LimitReached,
        }
    }

    fn report(&self, subjects: &Subjects, formulas: &Formulas) -> Result<Report> {
        let models = subjects.models(Bounds {
            headroom: self.max_count.into(),
            exceptions: if self.exceptions {
                Exceptions::Taken
            } else {
                Exceptions::LeftOut
            },
        })?;
        let questions = formulas.questions(&models)?;
        let spinner = Spinner::new();
        let (mut entries, mut notes) = (Vec::new(), Vec::new());
        for (Named { program, model }, questions) in models.iter().zip(&questions) {
            let name = program.as_deref().unwrap_or(&subjects.title);
            let settings = Settings {
                reduction: if self.no_reduce {
                    Reduction::Off
                } else {
                    Reduction::On
                },
                progress: &|states| spinner.show(name, states),
                ..Settings::new(self.limits.or_states(subjects.default_states(models.len())))
            };
            let verdicts = match formulas.properties.is_empty() {
                true => check_built_in(&**model, settings, &mut notes),
                false => check(&**model, questions, settings),
            };
            let verdicts = verdicts.map_err(|it| subjects.fault(&it))?.into_iter();
            entries.extend(verdicts.map(|verdict| Entry {
                program: program.clone(),
                verdict,
            }));
        }
        notes.extend(subjects.notes());
        Ok(Report::new(entries, notes, subjects.is_whole()))
    }
}

impl Report {
    fn new(properties: Vec<Entry>, notes: Vec<String>, is_whole: bool) -> Self {
        let overall = Overall::of(properties.iter().map(|it| &it.verdict), is_whole);
        Self {
            version: 1,
            overall,
            properties,
            notes,
        }
    }
}

impl Overall {
    /// `is_whole` if no part of the input was left out.
    fn of<'a>(mut verdicts: impl Iterator<Item = &'a Verdict> + Clone, is_whole: bool) -> Self {
        let has = |outcome| verdicts.clone().any(|it| it.outcome == outcome);
        let complete = is_whole && !has(Outcome::Unknown);
        Self {
            holds: if has(Outcome::False) {
                Some(false)
            } else {
                complete.then_some(true)
            },
            complete,
            is_any_vacuous: verdicts.any(|it| it.vacuous),
        }
    }
}
