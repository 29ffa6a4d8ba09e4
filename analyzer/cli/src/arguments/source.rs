//! The flags that say which source is read, and which part of it is meant.

use clap::Args;
use std::path::{Path, PathBuf};
use threadchart_evidence::Scope;
use threadchart_machine::Tracking;
use threadchart_session::{Input, resolve};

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
