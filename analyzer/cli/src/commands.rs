//! Runs the command that was chosen.

mod loading;

pub use loading::{Accesses, link, load, load_for, request};

use crate::arguments::{Arguments, Command};
use crate::output::to_stdout;
use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use std::io::Write;
use threadchart_session::{Analysis, Problem};

pub enum Answer {
    Complete,
    GateFailed,
    LimitReached,
}

pub fn run(command: Command) -> Result<Answer> {
    match command {
        Command::Analyze(options) => crate::analyze::run(&options),
        Command::Requirements(options) => crate::requirements::run(&options),
        Command::Check(options) => crate::check::run(&options),
        Command::Explore(options) => crate::explore::run(&options),
        Command::Verify(options) => crate::verify::run(&options),
        Command::Generate(options) => crate::generate::run(&options),
        #[cfg(unix)]
        Command::Conform(options) => crate::conform::run(&options),
        #[cfg(unix)]
        Command::Cover(options) => crate::cover::run(&options),
        #[cfg(unix)]
        Command::Confirm(options) => crate::steering::confirm::run(&options),
        #[cfg(unix)]
        Command::Instrument(options) => crate::instrument::run(&options),
        Command::Mutate(options) => crate::mutate::run(&options),
        Command::Report(options) => crate::report::run(&options),
        Command::Justify(options) => crate::report::justify::run(&options),
        Command::Lsp(_) => Ok(crate::lsp::run()),
        Command::Explain { rule } => crate::explain::run(rule.as_deref()),
        Command::Export(options) => crate::export::run(&options),
        Command::Man(options) => crate::manual::run(&options),
        Command::Schema { name } => crate::schema::run(name),
        Command::Completions { shell } => completions(shell),
    }
}

impl Answer {
    pub fn unless_limited(self, analysis: &Analysis) -> Self {
        if analysis.problems.iter().any(Problem::is_limit) {
            Self::LimitReached
        } else {
            self
        }
    }
}

fn completions(shell: Shell) -> Result<Answer> {
    // Into memory first, because the generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut Arguments::command(),
        env!("CARGO_BIN_NAME"),
        &mut script,
    );
    to_stdout(|out| out.write_all(&script))?;
    Ok(Answer::Complete)
}
