//! What `cover` and `instrument` do differently for firmware.

use super::study::Study;
use crate::output::{printable, to_stderr};
use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use std::ffi::OsString;
use threadchart_evidence::Measurement;
use threadchart_probe::firmware::{Crates, Dump, Firmware, find_dumps};
use threadchart_runner::{Layout, Logs};

const UNDUMPED: &str = "the firmware sent no dump that could be read";

pub const HOW_TO_DUMP: &str = "`// threadchart: dump(semihosting)` or \
                               `// threadchart: dump(|line| uart.write(line))`";

#[derive(Args)]
pub struct Where {
    /// Where the code will run [default: target, if Cargo builds for bare metal or `instrument` finds firmware]
    #[arg(long, value_enum, value_name = "PLACE")]
    on: Option<Place>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Place {
    /// Under an operating system
    Host,
    /// On bare metal, or in its emulator
    Target,
}

impl Where {
    /// `command` is empty if the user will build the copy.
    pub fn is_target(&self, study: &Study, layout: &Layout, command: &[OsString]) -> Result<bool> {
        let crates = Crates::new(&study.analysis.pcfg);
        Ok(match self.on {
            Some(Place::Target) if !crates.can_be_firmware() => {
                bail!("--on target needs a Cargo package with a `no_std` crate, and there is none")
            }
            Some(place) => place == Place::Target,
            None if !crates.can_be_firmware() => false,
            None => {
                layout.aims_at_bare_metal(command) || command.is_empty() && crates.has_product()
            }
        })
    }
}

/// What the dumps in a command's output show, and whether there was a sound one.
pub fn judge(study: &Study, firmware: &Firmware, logs: &Logs) -> (Measurement, bool) {
    let mut dumps = Vec::<Dump>::new();
    for found in find_dumps(logs.output()) {
        match found.dump.and_then(|it| firmware.accept(&it).map(|()| it)) {
            Ok(dump) => dumps.push(dump),
            Err(cause) => {
                let what = format!(
                    "the command's output{}: refused a dump: {cause}",
                    found.position
                );
                to_stderr("warning", printable(&what));
            }
        }
    }
    let mut measurement = firmware.judge(&Vec::from_iter(&dumps));
    if dumps.is_empty() {
        let all = firmware.plan.requirements.iter();
        let open = all.filter(|it| it.status == threadchart_criteria::Status::Open);
        measurement.unmeasured = open.map(|it| (it.id, UNDUMPED.to_owned())).collect();
    }
    study.mark_not_built(&logs.rust_builds, &mut measurement);
    (measurement, !dumps.is_empty())
}

pub fn advise_on_missing_dump(firmware: &Firmware) {
    let remedy = match firmware.dump_places {
        0 => format!("ask for one in the source, with {HOW_TO_DUMP}"),
        _ => "the firmware must get to its dump, and the command must print it".to_owned(),
    };
    to_stderr(
        "warning",
        format_args!(
            "the command printed no sound dump, so nothing is measured: {remedy}. \
             If the code ran on this machine, add `--on host`"
        ),
    );
}
