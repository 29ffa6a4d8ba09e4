//! Measures writing the HTML report against `check`, and then opening its pages in Chromium.

mod cost;

use anyhow::{Result, ensure};
use clap::Parser;
use cost::{Cost, measure};
use std::path::PathBuf;
use std::process::{Command, Stdio};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/examples/obc-java");
const OPENER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/analyzer/cli/benches/pages.mjs"
);

#[derive(Parser)]
struct Arguments {
    /// A source tree. It is copied, and a run that covers nothing is recorded in the copy.
    #[arg(default_value = EXAMPLE)]
    path: PathBuf,
    /// How often each contender runs
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    let source = scratch.path().join("source");
    let mut copy = Command::new("cp");
    ensure!(
        copy.arg("-R")
            .args([&arguments.path, &source])
            .status()?
            .success()
    );
    let threadchart = |line: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_threadchart"));
        command.args(line.split(' ')).current_dir(&source);
        command.stderr(Stdio::null());
        command
    };
    measure([threadchart("cover --work ../work -- true")], 1)?;

    let lines = [
        "check --fail-on never",
        "analyze --out ../static",
        "report --format html --out ../measured",
    ];
    let costs = measure(lines.map(threadchart), arguments.rounds)?;
    println!("{:40} {:>8} {:>8} {:>9}", "", "CPU s", "wall s", "peak MiB");
    for (line, Cost { cpu, wall, peak }) in lines.into_iter().zip(costs) {
        let (by_cpu, by_wall) = (cpu / costs[0].cpu, wall / costs[0].wall);
        println!(
            "{line:40} {cpu:8.3} {wall:8.3} {peak:9.0}   × check: {by_cpu:.2} CPU, {by_wall:.2} wall"
        );
    }
    for folder in ["static", "measured"] {
        let page = scratch.path().join(folder).join("index.html");
        println!("\n{folder}: {:.1} MB", page.metadata()?.len() as f64 / 1e6);
        ensure!(
            Command::new("node")
                .arg(OPENER)
                .arg(page)
                .status()?
                .success()
        );
    }
    Ok(())
}
