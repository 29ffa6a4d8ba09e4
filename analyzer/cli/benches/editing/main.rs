//! Measures the time from an edit inside a function to its diagnostics, through `threadchart lsp`.
//!
//! The typist takes each kind of task in turn, in a function chosen at random, and waits for the
//! diagnostics after every keystroke. Its edits stay, in a copy of the tree.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
#[path = "../cost.rs"]
mod cost;
mod server;
#[path = "../../../../tests/live/typist.rs"]
mod typist;

use anyhow::{Context, Result};
use clap::Parser;
use fastrand::Rng;
use server::Server;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use threadchart_ir::{FileId, SourceFile, Workspace};
use threadchart_session::{Input, Sources};
use typist::{Keystroke, Task, press};

const BINARY: &str = env!("CARGO_BIN_EXE_threadchart");
const MEMORY_SAMPLES: usize = 8;

#[derive(Parser)]
struct Arguments {
    /// Source trees, each measured alone
    paths: Vec<PathBuf>,
    #[arg(long, default_value_t = 2000)]
    edits: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// One keystroke. Times are in milliseconds.
struct Sample {
    task: Task,
    /// It finishes its task.
    is_last: bool,
    wall: f64,
    cpu: f64,
    resident: f64,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    rayon::ThreadPoolBuilder::new()
        .stack_size(64 << 20)
        .build_global()?;
    for path in &arguments.paths {
        let copy = copy_of(path)?;
        let mut check = Command::new(BINARY);
        check.args(["check", "--fail-on", "never"]).arg(copy.path());
        let [cold] = cost::measure([check], 3)?;
        println!(
            "{}: a cold check takes {:.0} ms",
            path.display(),
            cold.wall * 1e3
        );
        print(&type_in(copy.path(), &arguments)?);
    }
    Ok(())
}

fn copy_of(tree: &Path) -> Result<tempfile::TempDir> {
    let copy = tempfile::TempDir::with_prefix("threadchart-")?;
    for entry in ignore::WalkBuilder::new(tree).parents(false).build() {
        let entry = entry?;
        let to = copy.path().join(entry.path().strip_prefix(tree)?);
        if entry.path().is_dir() {
            std::fs::create_dir_all(to)?;
        } else {
            std::fs::copy(entry.path(), to)?;
        }
    }
    Ok(copy)
}

fn type_in(folder: &Path, arguments: &Arguments) -> Result<Vec<Sample>> {
    let input = Input {
        paths: vec![folder.to_owned()],
        anatomy: true,
        ..Input::default()
    };
    let workspace = Sources::load(&input)?.workspace;
    let mut server = Server::start(BINARY, folder)?;
    let (mut rng, mut edited) = (Rng::with_seed(arguments.seed), BTreeSet::new());
    let mut samples = Vec::new();
    while samples.len() < arguments.edits {
        let before = samples.len();
        for task in Task::ALL {
            let Some((file, keystrokes)) = choose(task, &workspace, &mut edited, &mut rng) else {
                continue;
            };
            let mut text = file.text.clone();
            server.open(&file.path, &text)?;
            for (index, keystroke) in keystrokes.iter().enumerate() {
                let (cpu, start) = (server.cpu_time(), Instant::now());
                server.edit(&file.path, &text, keystroke)?;
                samples.push(Sample {
                    task,
                    is_last: index + 1 == keystrokes.len(),
                    wall: start.elapsed().as_secs_f64() * 1e3,
                    cpu: (server.cpu_time().zip(cpu)).map_or(f64::NAN, |(now, then)| now - then),
                    resident: server.resident().unwrap_or(f64::NAN),
                });
                press(&mut text, keystroke);
            }
            server.save_and_close(&file.path, &text)?;
        }
        samples
            .get(before)
            .context("too few files for so many edits")?;
    }
    Ok(samples)
}

/// Any function that has a place for the task, in a file that is still as it was read.
fn choose<'w>(
    task: Task,
    workspace: &'w Workspace,
    edited: &mut BTreeSet<FileId>,
    rng: &mut Rng,
) -> Option<(&'w SourceFile, Vec<Keystroke>)> {
    let files = workspace.files.iter_enumerated();
    let files = files.filter(|(id, file)| file.in_scope && !edited.contains(id));
    let functions =
        files.flat_map(|(id, file)| file.ir.functions.iter().map(move |it| (id, file, it)));
    let mut functions: Vec<_> = functions.collect();
    rng.shuffle(&mut functions);
    functions.into_iter().find_map(|(id, file, function)| {
        let keystrokes = task.keystrokes(file, function, rng)?;
        edited.insert(id);
        Some((file, keystrokes))
    })
}

fn print(samples: &[Sample]) {
    println!(
        "  {:22} edits   median      95th     worst  95th, CPU  over 50 ms",
        ""
    );
    let row = |name: &str, wanted: &dyn Fn(&Sample) -> bool| {
        let chosen: Vec<_> = samples.iter().filter(|it| wanted(it)).collect();
        let percentile = |share: f64, figure: fn(&Sample) -> f64| {
            let mut figures: Vec<_> = chosen.iter().map(|it| figure(it)).collect();
            figures.sort_by(f64::total_cmp);
            let rank = (share * figures.len() as f64).ceil() as usize;
            figures
                .get(rank.saturating_sub(1))
                .copied()
                .unwrap_or(f64::NAN)
        };
        let [median, high, worst] = [0.5, 0.95, 1.0].map(|share| percentile(share, |it| it.wall));
        let (cpu, count) = (percentile(0.95, |it| it.cpu), chosen.len());
        let slow = 100.0 * chosen.iter().filter(|it| it.wall > 50.0).count() as f64 / count as f64;
        println!(
            "  {name:22} {count:5} {median:8.1} {high:9.1} {worst:9.1} {cpu:10.1} {slow:10.1}%"
        );
    };
    for task in Task::ALL {
        row(&format!("{task:?}"), &|it| it.task == task);
    }
    row("all but Retype", &|it| it.task != Task::Retype);
    row("all", &|_| true);
    row("the last of each task", &|it| it.is_last);
    let stretches = samples.chunks(samples.len().div_ceil(MEMORY_SAMPLES).max(1));
    let peaks = stretches.map(|it| it.iter().map(|it| it.resident).fold(f64::NAN, f64::max));
    let peaks: Vec<_> = peaks.map(|it| format!("{it:.0}")).collect();
    println!(
        "  most MiB resident, stretch by stretch: {}",
        peaks.join(" ")
    );
}
