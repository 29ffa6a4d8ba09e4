//! Measures `threadchart verify` against `explore`, and against the states and the formula's size.

mod cost;
#[allow(dead_code, reason = "each benchmark uses its own part")]
mod models;

use anyhow::{Context, Result};
use clap::Parser;
use cost::measure;
use models::{Model, kanban, of_net, philosophers};
use std::path::Path;
use std::process::Command;

#[derive(Parser)]
struct Arguments {
    /// How often each command runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// The binary to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_threadchart"))]
    binary: String,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// Each holds, so that every state is visited. `p0` to `p3` are the first Kanban cell, and `p12` the
/// last one's free cards.
const OF_KANBAN: [&str; 4] = [
    "AG (p0 + p1 + p2 + p3 == 5)",
    "AG EF initial",
    "AG (p1 > 0 -> EF p12 == 0)",
    "AG (p3 == 5 -> A[p3 == 5 W p0 > 0])",
];
/// `p10` to `p14` are the first philosopher, and `p15` to `p19` the next.
const OF_PHILOSOPHERS: [&str; 3] = ["AG !(p13 & p18)", "AG (p11 -> EF p13)", "p13 leads to p10"];

fn main() -> Result<()> {
    let (arguments, folder) = (Arguments::parse(), tempfile::tempdir()?);
    let bench = Bench {
        arguments,
        folder: folder.path(),
    };
    bench.against_explore(&of_net("Kanban, five cards", &kanban(5))?, &OF_KANBAN)?;
    bench.against_explore(
        &of_net("ten philosophers", &philosophers(10))?,
        &OF_PHILOSOPHERS,
    )?;
    println!("Nanoseconds of CPU for each transition and temporal operator");
    for cards in [3, 4, 5] {
        bench.by_size(&of_net("Kanban", &kanban(cards))?)?;
    }
    Ok(())
}

struct Bench<'a> {
    arguments: Arguments,
    folder: &'a Path,
}

impl Bench<'_> {
    fn against_explore(&self, model: &Model, formulas: &[&str]) -> Result<()> {
        let (states, _) = self.load(model)?;
        println!("{}: {states} states", model.name);
        for formula in formulas {
            let explore = self.command(&["explore", model.file, "--no-reduce"]);
            let verify = self.command(&["verify", model.file, "--fair", "--ctl", formula]);
            let [floor, own] = measure([explore, verify], self.arguments.rounds)?;
            println!(
                "  {formula:40} {:6.2} CPU s, {:4.1} × explore's {:.2}; {:4.0} MiB against {:.0}",
                own.cpu,
                own.cpu / floor.cpu,
                floor.cpu,
                own.peak,
                floor.peak
            );
        }
        Ok(())
    }

    fn by_size(&self, model: &Model) -> Result<()> {
        const SIZES: [usize; 4] = [8, 16, 32, 64];
        let (states, transitions) = self.load(model)?;
        let commands = SIZES.map(|it| self.command(&["verify", model.file, "--ctl", &nested(it)]));
        print!("  {states:8} states, {transitions:9} transitions:");
        for (size, cost) in SIZES.iter().zip(measure(commands, self.arguments.rounds)?) {
            let each = cost.cpu * 1e9 / (transitions as f64 * *size as f64);
            print!("  {size} operators, {:.2} s, {each:.1} ns;", cost.cpu);
        }
        println!();
        Ok(())
    }

    /// Writes the model, and counts its states and transitions.
    fn load(&self, model: &Model) -> Result<(u64, u64)> {
        std::fs::write(self.folder.join(model.file), &model.text)?;
        let output = self
            .command(&["explore", model.file, "--no-reduce", "--format", "json"])
            .output()?;
        let counts: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        let both = counts["states"]
            .as_u64()
            .zip(counts["transitions"].as_u64());
        both.context("no counts")
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.arguments.binary);
        command
            .args(arguments)
            .args(["--jobs", "1"])
            .current_dir(self.folder);
        command
    }
}

/// A true formula of so many temporal operators, each within the next, so that none is shared.
fn nested(operators: usize) -> String {
    let inner = (2..operators).fold("p0 > 0".to_owned(), |inner, depth| {
        let (place, other) = (depth * 5 % 16, depth * 7 % 16);
        match depth % 4 {
            0 => format!("E[p{place} < 2 U (p{other} > 0 & {inner})]"),
            1 => format!("AF (p{place} > 1 | !{inner})"),
            2 => format!("EX (p{place} == 0 | {inner})"),
            _ => format!("EG (p{place} > 0 | !{inner})"),
        }
    });
    format!("AG EF (initial | {inner})")
}
