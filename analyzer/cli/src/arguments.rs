//! The command line.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use std::path::{Path, PathBuf};
use threadchart_criteria::Criterion;
use threadchart_evidence::{Preset, Scope};
use threadchart_machine::Tracking;
use threadchart_pcfg::Severity;
use threadchart_session::{Input, resolve};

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
    Analyze(Analyze),
    /// Report deadlocks, lost signals and races
    Check(Check),
    /// List what tests must exercise
    Requirements(Requirements),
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

#[derive(Args)]
pub struct Analyze {
    /// Also write pcfg.json, statechart.pcml, statechart.scxml, requirements.json and index.html here
    #[arg(short, long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// How to print the summary
    #[arg(long, value_enum, default_value_t = SummaryFormat::Text)]
    pub format: SummaryFormat,
    /// Cut no list short
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub html: crate::html::HtmlOptions,
    #[command(flatten)]
    pub criteria: Criteria,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Check {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = FindingFormat::Text)]
    pub format: FindingFormat,
    /// The lowest severity that makes the exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t = FailOn::Warning)]
    pub fail_on: FailOn,
    /// Also fail if the analysis has a gap
    #[arg(long)]
    pub deny_gaps: bool,
    /// Known findings, which neither show nor fail [default: `baseline` under [check]]
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write the present findings to the baseline, in place of those that it has for these paths
    #[arg(long)]
    pub update_baseline: bool,
    /// Do not read the configuration's baseline
    #[arg(long, conflicts_with_all = ["baseline", "update_baseline"])]
    pub no_baseline: bool,
    /// Keep running, and check again whenever a file changes
    #[arg(short, long, conflicts_with_all = ["update_baseline", "fail_on"])]
    pub watch: bool,
    /// Cut no call chain short, and list gaps and stale baseline entries
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Requirements {
    /// How to print them
    #[arg(long, value_enum, default_value_t = ListFormat::Text)]
    pub format: ListFormat,
    /// Explore each program's states, and mark what no run can meet as infeasible
    #[arg(long)]
    pub prove: bool,
    #[command(flatten)]
    pub criteria: Criteria,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
#[command(next_help_heading = "Criteria")]
pub struct Criteria {
    /// Coverage criteria, separated by commas [default: the first five; to measure, statement, decision and all-edges-s]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = choice_parser())]
    criteria: Vec<Choice>,
    #[command(flatten)]
    pub presets: Presets,
    /// Require an edge once for each of its objects
    #[arg(long)]
    pub per_object: bool,
    /// Require only the lock pairs in which one section writes what the other touches
    #[arg(long)]
    pub conflicts_only: bool,
}

#[derive(Args)]
pub struct Presets {
    /// Add the criteria and the thresholds of these levels; that claims no compliance with them
    #[arg(long = "preset", value_name = "LIST", value_delimiter = ',', value_parser = preset_parser(), ignore_case = true)]
    pub chosen: Vec<Preset>,
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    One(Criterion),
    All,
}

#[derive(Args)]
#[command(next_help_heading = "Scope")]
pub struct Source {
    /// Source files and folders
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// Only this thread: its name, a part of it, or FILE:LINE of its start; may be repeated
    #[arg(long = "thread", value_name = "NAME")]
    pub threads: Vec<String>,
    /// Only this object: its name, a part of it, or FILE:LINE of its creation; may be repeated
    #[arg(long = "object", value_name = "NAME")]
    pub objects: Vec<String>,
    /// Only this program: a main or a test
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// In the statechart of export, explore, verify and generate, track no flags or counters: fewer states, more false runs
    #[arg(long)]
    no_data: bool,
    /// Cargo features that are on, with the default ones; all others are off
    #[arg(short = 'F', long, value_name = "LIST")]
    features: Option<Vec<String>>,
    /// Switch the default Cargo features off
    #[arg(long)]
    no_default_features: bool,
    /// A Rust cfg option that is on (unix, target_os=linux) or off (!loom); may be repeated
    #[arg(long = "cfg", value_name = "OPTION")]
    cfgs: Vec<String>,
    /// The configuration [default: the nearest threadchart.toml at or above the first PATH]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SummaryFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FindingFormat {
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    Note,
    Warning,
    Error,
    Never,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ListFormat {
    Text,
    Json,
    Csv,
}

impl FailOn {
    pub fn is_met_by(self, severity: Severity) -> bool {
        match self {
            Self::Note => true,
            Self::Warning => severity >= Severity::Warning,
            Self::Error => severity == Severity::Error,
            Self::Never => false,
        }
    }
}

impl Criteria {
    pub fn are_named(&self) -> bool {
        !self.criteria.is_empty() || self.per_object || self.conflicts_only
    }

    /// As a run with this scope had them.
    pub fn of(criteria: &[Criterion], scope: &Scope) -> Self {
        Self {
            criteria: criteria.iter().copied().map(Choice::One).collect(),
            presets: Presets { chosen: Vec::new() },
            per_object: scope.per_object,
            conflicts_only: scope.conflicts_only,
        }
    }

    /// Sorted, and each once.
    pub fn chosen(&self) -> Vec<Criterion> {
        self.chosen_or(&Criterion::DEFAULT)
    }

    pub fn chosen_or(&self, usual: &[Criterion]) -> Vec<Criterion> {
        let has = |choice| self.criteria.contains(&choice);
        let added = Vec::from_iter(self.presets.chosen.iter().flat_map(|it| it.criteria()));
        let is_chosen = |&it: &Criterion| {
            has(Choice::All)
                || has(Choice::One(it))
                || added.contains(&it)
                || self.criteria.is_empty() && usual.contains(&it)
        };
        Criterion::ALL.into_iter().filter(is_chosen).collect()
    }
}

impl Source {
    /// As a run with this scope had it.
    pub fn of(project: &Path, scope: &Scope) -> Self {
        Self {
            paths: scope.paths.iter().map(|it| resolve(project, it)).collect(),
            threads: scope.threads.clone(),
            objects: scope.objects.clone(),
            entry: scope.entry.clone(),
            no_data: false,
            features: scope.features.clone(),
            // A scope lists `default` if that was on.
            no_default_features: scope.features.is_some(),
            cfgs: scope.cfg.clone(),
            config: scope.config.as_ref().map(|it| project.join(it)),
        }
    }

    /// The paths, as the user wrote them.
    pub fn title(&self) -> String {
        let paths = self.paths.iter().map(|path| path.to_string_lossy());
        paths.collect::<Vec<_>>().join(" ")
    }

    /// The first flag given that makes sense only for source.
    pub fn first_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--thread", !self.threads.is_empty()),
            ("--object", !self.objects.is_empty()),
            ("--entry", self.entry.is_some()),
            ("--no-data", self.no_data),
            ("--features", self.features.is_some()),
            ("--no-default-features", self.no_default_features),
            ("--cfg", !self.cfgs.is_empty()),
        ];
        flags.into_iter().find(|flag| flag.1).map(|flag| flag.0)
    }

    pub fn tracking(&self) -> Tracking {
        match self.no_data {
            true => Tracking::ControlOnly,
            false => Tracking::Data,
        }
    }

    pub fn input(&self) -> Input {
        // As for Cargo, commas or spaces separate features.
        let split = |lists: &Vec<String>| {
            let names = lists.iter().flat_map(|list| list.split([',', ' ']));
            names
                .filter(|name| !name.is_empty())
                .map(str::to_owned)
                .collect()
        };
        Input {
            paths: self.paths.clone(),
            config: self.config.clone(),
            features: self.features.as_ref().map(split),
            no_default_features: self.no_default_features,
            cfgs: self.cfgs.clone(),
            baseline: None,
            anatomy: false,
        }
    }
}

pub fn criterion_parser() -> impl TypedValueParser<Value = Criterion> {
    PossibleValuesParser::new(criterion_values()).try_map(|name| name.parse())
}

fn choice_parser() -> impl TypedValueParser<Value = Choice> {
    let all = PossibleValue::new("all").help("every criterion");
    PossibleValuesParser::new(criterion_values().chain([all]))
        .map(|name| name.parse().map_or(Choice::All, Choice::One))
}

fn criterion_values() -> impl Iterator<Item = PossibleValue> {
    let all = Criterion::ALL.into_iter();
    all.map(|criterion| PossibleValue::new(criterion.name()).help(criterion.summary()))
}

fn preset_parser() -> impl TypedValueParser<Value = Preset> {
    let values = Preset::ALL.map(|it| PossibleValue::new(it.name).help(it.title));
    PossibleValuesParser::new(values).try_map(|name| {
        let mut all = Preset::ALL.into_iter();
        let found = all.find(|it| it.name.eq_ignore_ascii_case(&name));
        found.ok_or("there is no such preset")
    })
}
