//! The command line. Each command's own flags are in its module.

mod criteria;
mod source;

pub use criteria::{Criteria, Presets, criterion_parser};
pub use source::Source;

use clap::{Parser, Subcommand, ValueEnum, value_parser};

#[derive(Parser)]
#[command(version, about)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// How many threads to work with [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show the threads, what they share, and how much tests must exercise
    Analyze(crate::analyze::Analyze),
    /// Report deadlocks, lost signals and races
    Check(crate::check::Check),
    /// List what tests must exercise
    Requirements(crate::requirements::Requirements),
    /// Write a program or a model as a graph, a statechart, a flat machine or a net
    Export(crate::export::Export),
    /// Count the states of a program or a model, and find its deadlocks
    Explore(crate::explore::Explore),
    /// Check CTL properties of a program, a model or Transact-SQL
    Verify(crate::verify::Verify),
    /// Write test cases for a model or a program
    Generate(crate::generate::Generate),
    /// Run a test from `generate --purpose` against a program that reads and writes lines
    #[cfg(unix)]
    Conform(crate::conform::Conform),
    /// Run tests in an instrumented copy, and report which requirements they met
    #[cfg(unix)]
    Cover(Box<crate::cover::Cover>),
    /// Drive the real program into the deadlocks and races that `check` predicts
    #[cfg(unix)]
    Confirm(crate::steering::confirm::Confirm),
    /// Only write the instrumented copy
    #[cfg(unix)]
    Instrument(crate::instrument::Instrument),
    /// Plant small faults in a model or in source, and see which ones the tests notice
    Mutate(Box<crate::mutate::Mutate>),
    /// Merge recorded runs and dumps of firmware into one report of coverage
    Report(crate::report::Report),
    /// Record why a requirement may stay uncovered
    Justify(crate::report::justify::Justify),
    /// Serve findings, hovers and fixes to an editor, on standard input and output
    Lsp(crate::lsp::Lsp),
    /// Show a rule's page, or list the rules
    Explain { rule: Option<String> },
    /// Write a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write a manual page, or all of them
    Man(crate::manual::Manual),
    /// Write the JSON Schema of the configuration, or of a command's `--format json`
    Schema { name: crate::schema::Schema },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SummaryFormat {
    Text,
    Json,
}
