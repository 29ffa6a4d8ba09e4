//! The flags that both forms of `mutate` have.

use crate::commands::Answer;
use crate::output::{Out, printable, to_file, to_file_or_stdout, to_stderr};
use anyhow::{Result, anyhow, bail};
use clap::{Args, ValueEnum};
use std::io;
use std::path::{Path, PathBuf};
use threadchart_evidence::Percent;
use threadchart_machine::ReadError;
use threadchart_mutate::{Marks, Operator, Sample, Score, choose_operators};
use threadchart_session::read_parsed;

#[derive(Args)]
pub struct Common {
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Write the result here, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Cut no list short, and list the killed and equivalent mutants too
    #[arg(short, long)]
    pub verbose: bool,
    /// Operators or their classes, separated by commas; also `default` and `all`
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub operators: Vec<String>,
    /// Only this percentage of each operator's mutants: 10, or 10,CLASS=50,OPERATOR=100
    #[arg(long, value_name = "PERCENT")]
    pub sample: Option<Sample>,
    /// Draw another sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Make the exit status 1 if the score is under this percentage
    #[arg(long, value_name = "PERCENT")]
    pub fail_under: Option<Percent>,
    /// Keep marks and results in this folder, and resume from them
    #[arg(long, value_name = "DIR")]
    pub session: Option<PathBuf>,
    /// Mark these mutants as equivalent in the session
    #[arg(long, value_name = "IDS", value_delimiter = ',', requires = "session")]
    pub mark_equivalent: Vec<String>,
    /// Why they are equivalent
    #[arg(long, value_name = "TEXT", requires = "mark_equivalent")]
    pub reason: Option<String>,
    /// Take these mutants' marks away
    #[arg(long, value_name = "IDS", value_delimiter = ',', requires = "session")]
    pub unmark: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Html,
}

impl Common {
    /// Their positions in `table`. It checks the names in `--sample` too.
    pub fn operators(&self, table: &[Operator]) -> Result<Vec<usize>> {
        let refusal = |flag, cause| anyhow!(printable(&format!("{flag}: {cause}")));
        if let Some(sample) = &self.sample {
            sample.check(table).map_err(|it| refusal("--sample", it))?;
        }
        choose_operators(table, &self.operators).map_err(|it| refusal("--operators", it))
    }

    /// Those of the session, after the edits that the flags ask for, which are saved.
    pub fn marks(&self, is_mutant: impl Fn(&str) -> bool) -> Result<Marks> {
        let Some(folder) = &self.session else {
            return Ok(Marks::default());
        };
        let path = folder.join(Marks::FILE_NAME);
        let before = read_if_there(&path, Marks::read)?.unwrap_or_default();
        let mut marks = before.clone();
        for id in &self.unmark {
            if marks.equivalent.remove(id).is_none() {
                bail!(printable(&format!("--unmark: `{id}` is not marked")));
            }
        }
        for id in &self.mark_equivalent {
            if !is_mutant(id) {
                let cause = format!("--mark-equivalent: no mutant of this run has the id `{id}`");
                bail!(printable(&cause));
            }
            let reason = marks.equivalent.entry(id.clone()).or_default();
            if let Some(given) = &self.reason {
                *reason = printable(given);
            }
        }
        if marks != before {
            save(&path, &marks.text())?;
        }
        Ok(marks)
    }

    /// To `--out`, or to standard output.
    pub fn print(&self, write: impl FnOnce(&mut Out) -> io::Result<()>) -> Result<()> {
        to_file_or_stdout(self.out.as_deref(), write)
    }

    /// Applies `--fail-under`, and says so if it is missed.
    pub fn gate(&self, score: Score) -> Answer {
        if self.fail_under.is_some() && score.killable == 0 {
            to_stderr(
                "warning",
                "there is no mutant to kill, so --fail-under has nothing to judge",
            );
        }
        let Some(bound) = self.fail_under.filter(|&it| score.is_under(it)) else {
            return Answer::Complete;
        };
        let bound = bound.number();
        to_stderr(
            "failed",
            format_args!("the score {score} is under {bound}%"),
        );
        Answer::GateFailed
    }
}

pub fn read_if_there<T>(
    path: &Path,
    read: impl FnOnce(&str) -> Result<T, ReadError>,
) -> Result<Option<T>> {
    Ok(path.exists().then(|| read_parsed(path, read)).transpose()?)
}

pub fn save(path: &Path, text: &str) -> Result<()> {
    to_file(path, |out| io::Write::write_all(out, text.as_bytes()))
}
