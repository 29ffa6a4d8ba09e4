//! The `man` command: manual pages, from the definitions of the command line.

use crate::arguments::Arguments;
use crate::commands::Answer;
use crate::output::{printable, to_file, to_stdout};
use anyhow::{Context, Result};
use clap::{Args, Command, CommandFactory};
use clap_mangen::Man;
use std::path::PathBuf;

#[derive(Args)]
pub struct Manual {
    /// The command whose page to print [default: threadchart itself]
    #[arg(conflicts_with = "out")]
    command: Option<String>,
    /// Write every page to this folder
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(options: &Manual) -> Result<Answer> {
    let mut root = Arguments::command().disable_help_subcommand(true);
    // This gives each subcommand its full name, and the global flags.
    root.build();
    if let Some(folder) = &options.out {
        for page in root.get_subcommands().chain([&root]).map(page_of) {
            to_file(&folder.join(page.get_filename()), |out| page.render(out))?;
        }
    } else {
        let command = match &options.command {
            Some(name) => root.find_subcommand(name).with_context(|| {
                let name = printable(name);
                format!("there is no command `{name}`; `threadchart --help` lists them")
            })?,
            None => &root,
        };
        to_stdout(|out| page_of(command).render(out))?;
    }
    Ok(Answer::Complete)
}

fn page_of(command: &Command) -> Man {
    let release = concat!(env!("CARGO_BIN_NAME"), " ", env!("CARGO_PKG_VERSION"));
    Man::new(command.clone()).source(release)
}
