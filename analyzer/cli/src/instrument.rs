//! `instrument`: writes the instrumented copy, for the user to build and run.

use crate::arguments::SummaryFormat;
use crate::commands::Answer;
use crate::cover::firmware::{HOW_TO_DUMP, Where};
use crate::cover::study::{Probing, Study};
use crate::output::{counted, to_file, to_stdout, warn_of_each};
use anyhow::Result;
use clap::Args;
use serde_json::json;
use std::borrow::Cow;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use threadchart_criteria::Criterion;
use threadchart_runner::{Environment, Extent, Layout, Stage};

const ENVIRONMENT_FILE: &str = "env.sh";
/// The name of a firmware's buffer.
const SYMBOL: &str = "THREADCHART";

#[derive(Args)]
pub struct Instrument {
    /// Where to write the copy: a new or empty folder, or an earlier copy of this project
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// How to say what was written
    #[arg(long, value_enum, default_value_t = SummaryFormat::Text)]
    format: SummaryFormat,
    #[command(flatten)]
    place: Where,
    #[command(flatten)]
    probing: Probing,
}

pub fn run(options: &Instrument) -> Result<Answer> {
    let study = Study::new(&options.probing, &Criterion::MEASURED)?;
    let mut layout = study.layout(&[], Extent::Build)?;
    if options.place.is_target(&study, &layout, &[])? {
        write_firmware(options, &study, layout)?;
        return Ok(Answer::Complete.unless_limited(study.analysis));
    }
    let mut stage = Stage::in_folder(&mut layout, &options.out)?;
    let plan = study.plan(stage.ledger());
    warn_of_each(&stage.write(&plan, None)?);
    let environment = stage.environment()?;
    let script = stage.own_folder().join(ENVIRONMENT_FILE);
    to_file(&script, |out| write_script(&environment, out))?;

    let (files, start) = (plan.rewritings().count(), stage.start());
    to_stdout(|out| match options.format {
        SummaryFormat::Text => {
            let (files, copy) = (counted(files, "file"), quoted(&options.out));
            writeln!(
                out,
                "Put probes into {files}. In a new shell, build and run as usual after:"
            )?;
            writeln!(out, "  cd {} && . {}", quoted(&start), quoted(&script))?;
            writeln!(out, "Then, from here and with the same paths and options:")?;
            writeln!(out, "  threadchart cover --logs {copy}")
        }
        SummaryFormat::Json => {
            let variables = environment.iter();
            let variables = variables.map(|(name, value)| {
                (
                    name.to_string_lossy().into_owned(),
                    value.to_string_lossy().into(),
                )
            });
            let document = json!({
                "version": 1,
                "files": files,
                "folder": start.to_string_lossy(),
                "logs": stage.log_folder().to_string_lossy(),
                "environment": serde_json::Map::from_iter(variables),
            });
            writeln!(out, "{document}")
        }
    })?;
    Ok(Answer::Complete.unless_limited(study.analysis))
}

fn write_firmware(options: &Instrument, study: &Study, mut layout: Layout) -> Result<()> {
    let firmware = study.firmware()?;
    let runtime = firmware.runtime(study.recipe(&layout)?);
    let mut stage = Stage::in_folder(&mut layout, &options.out)?;
    warn_of_each(&stage.write(&firmware.plan, Some(&runtime))?);
    let (files, start) = (firmware.plan.rewritings().count(), stage.start());
    let (ram, dump) = (runtime.ram_bytes, runtime.dump_bytes);
    to_stdout(|out| match options.format {
        SummaryFormat::Text => {
            let files = counted(files, "file");
            writeln!(
                out,
                "Put probes into {files} of firmware. Their buffer takes {ram} bytes of RAM."
            )?;
            writeln!(out, "Build and flash as usual after:")?;
            writeln!(out, "  cd {}", quoted(&start))?;
            match firmware.dump_places {
                0 => writeln!(
                    out,
                    "To have it send a dump, put {HOW_TO_DUMP} into the source."
                )?,
                count => writeln!(out, "It sends a dump from {}.", counted(count, "place"))?,
            }
            writeln!(
                out,
                "A debugger can save all RAM, or {dump} bytes from the symbol {SYMBOL}."
            )?;
            writeln!(
                out,
                "Then, from here and with the log or the memory in FILE:"
            )?;
            writeln!(out, "  threadchart report FILE")
        }
        SummaryFormat::Json => {
            let document = json!({
                "version": 1,
                "files": files,
                "folder": start.to_string_lossy(),
                "firmware": {
                    "symbol": SYMBOL,
                    "ram_bytes": ram,
                    "dump_bytes": dump,
                    "dump_places": firmware.dump_places,
                },
            });
            writeln!(out, "{document}")
        }
    })
}

fn write_script(environment: &Environment, out: &mut impl Write) -> io::Result<()> {
    let quoter = shlex::bytes::Quoter::new().allow_nul(true);
    for (name, value) in environment {
        write!(out, "export {}=", name.display())?;
        out.write_all(&quoter.quote(value.as_bytes()).map_err(io::Error::other)?)?;
        writeln!(out)?;
    }
    Ok(())
}

fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), Cow::into_owned)
}
