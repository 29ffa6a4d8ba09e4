//! The flags that say where and for how long a command runs.

use anyhow::Result;
use clap::Args;
use std::path::PathBuf;
use std::time::Duration;
use threadchart_runner::{Layout, Patience, Reuse, Stage};

#[derive(Args)]
pub struct Running {
    /// Stop COMMAND after this long, building included, and count the run as complete: 90s, 10m
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    stop_after: Option<Duration>,
    /// How long to wait for processes that outlive COMMAND, before they are stopped
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "5s")]
    linger: Duration,
    /// Keep the copy below this folder [default: threadchart in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
    /// Start from a new copy, with nothing built
    #[arg(long)]
    clean: bool,
}

impl Running {
    pub fn stage<'a>(&self, layout: &'a Layout) -> Result<Stage<'a>> {
        let reuse = match self.clean {
            true => Reuse::Nothing,
            false => Reuse::Build,
        };
        Ok(Stage::in_cache(layout, self.work.as_deref(), reuse)?)
    }

    pub fn patience(&self) -> Patience {
        Patience {
            stop_after: self.stop_after,
            linger: self.linger,
        }
    }
}

/// A bare number is of seconds.
pub fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    (text.parse().map(Duration::from_secs)).or_else(|_| humantime::parse_duration(text))
}
