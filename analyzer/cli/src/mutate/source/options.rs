//! The flags of `mutate` for source.

use crate::cover::running::duration;
use clap::{ArgGroup, Args};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use threadchart_runner::mutation::{Allowance, Settings, Steering};
use threadchart_trials::Shard;

#[derive(Args)]
#[command(next_help_heading = "On source")]
#[command(group(ArgGroup::new("on_source").args(["command", "list"]).multiple(true)))]
#[group(requires = "on_source")]
pub struct ForSource {
    /// Only the lines that a unified diff adds (`-` is standard input), or that changed since a Git revision
    #[arg(long, value_name = "FILE|REVISION")]
    pub diff: Option<String>,
    /// Only the Kth of N parts of the mutants; their results merge in one --session folder
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Count the calls of this function as assertions: check, Tree.check; may be repeated
    #[arg(long = "verifier", value_name = "NAME")]
    pub verifiers: Vec<String>,
    /// Also call each verifier around the public methods of its type
    #[arg(long, requires = "verifiers")]
    pub insert_verifiers: bool,
    /// Hold threads in the concurrency mutants that survive, as `confirm` and `cover --steer` do
    #[arg(long)]
    pub steer: bool,
    /// How long `cover --steer` may steer one mutant [default: 20s]
    #[arg(long, value_name = "DURATION", value_parser = duration, requires = "steer")]
    budget: Option<Duration>,
    /// Time the tests this often with assertions and without [default: 5, or 0 if they take over 3s]
    #[arg(long, value_name = "N")]
    cost: Option<u16>,
    /// The limit for one run of tests [default: four times as long as with no mutant, and up to 5s more]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    timeout: Option<Duration>,
    /// The limit for one run of tests [default: four times as much as with no mutant, and 1024 more]
    #[arg(long, value_name = "MIB")]
    memory: Option<u32>,
    /// Run several mutants at once even though the source uses files, ports or processes
    #[arg(long)]
    parallel: bool,
    /// Write the diff of each live mutant to DIR/ID.diff
    #[arg(long, value_name = "DIR")]
    pub diffs: Option<PathBuf>,
    /// Run nothing, and list the mutants; with COMMAND, also the verdicts that the session has for it
    #[arg(long)]
    pub list: bool,
    /// Keep the copy below this folder [default: threadchart in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    pub work: Option<PathBuf>,
    /// Start from a new copy, with nothing built
    #[arg(long)]
    pub clean: bool,
    /// What runs the tests: cargo test, mvn test, a script
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}

const USUAL_BUDGET: Duration = Duration::from_secs(20);

impl ForSource {
    /// `paths` are the user's, made absolute.
    pub fn settings(&self, paths: Vec<PathBuf>) -> Settings {
        Settings {
            allowance: Allowance {
                time: self.timeout,
                memory: self.memory.map(|it| u64::from(it) << 20),
            },
            jobs: rayon::current_num_threads(),
            is_parallel: self.parallel,
            // One shard's timing serves them all.
            repetitions: (self.cost.map(usize::from))
                .or(self.shard.filter(|it| it.number > 1).map(|_| 0)),
            steering: self.steer.then(|| Steering {
                budget: self.budget.unwrap_or(USUAL_BUDGET),
                paths,
            }),
        }
    }

    /// All among them that a verdict depends on.
    pub fn fingerprint(&self) -> String {
        let checks = (&self.verifiers, self.insert_verifiers);
        let (limits, tool) = ((self.timeout, self.memory), env!("CARGO_PKG_VERSION"));
        format!("{tool} {:?} {checks:?} {limits:?}", self.command)
    }
}
