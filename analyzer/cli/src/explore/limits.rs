//! The options that bound an exploration.

use clap::Args;
use std::num::NonZeroUsize;
use threadchart_explore::Limits;

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// The most states to store [default: 100000000; for a model that may be endless, 2000000; for source with reduction, 5000000 shared by its programs; for export, 1000000; for SQL, 200000 in each search]
    #[arg(long, value_name = "N")]
    max_states: Option<NonZeroUsize>,
    /// The most memory for the states, as 512M or 8G; a bare number is in MiB [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    max_memory: Option<usize>,
}

impl LimitOptions {
    pub fn bounds_memory(&self) -> bool {
        self.max_memory.is_some()
    }

    pub fn or_states(&self, default: usize) -> Limits {
        Limits {
            states: self.max_states.map_or(default, usize::from),
            bytes: self.max_memory.unwrap_or(Limits::DEFAULT_BYTES),
        }
    }
}

fn bytes(text: &str) -> Result<usize, &'static str> {
    const WANTED: &str = "expected a size above 0, such as 512M or 8G";
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = match &*unit.to_ascii_lowercase() {
        "b" => 0,
        "k" | "kb" | "kib" => 10,
        "" | "m" | "mb" | "mib" => 20,
        "g" | "gb" | "gib" => 30,
        "t" | "tb" | "tib" => 40,
        _ => return Err(WANTED),
    };
    let number: f64 = number.trim().parse().map_err(|_| WANTED)?;
    Some((number * f64::powi(2.0, shift)) as usize)
        .filter(|&it| it > 0)
        .ok_or(WANTED)
}
