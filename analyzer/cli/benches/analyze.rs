//! Measures `analyze` and `check` against a bare tree-sitter parse of the same files, and its peers.
//!
//! Every contender is a child process, and each round runs them all in turn, so that a busy machine
//! slows them alike. Figures are medians. A peer takes far longer, and runs once.

#[path = "../src/allocator.rs"]
mod allocator;
mod cost;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use cost::{Cost, measure};
use serde::Deserialize;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const BINARY: &str = env!("CARGO_BIN_EXE_threadchart");
const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/examples");
const ONE_FILE_PROGRAMS: [&str; 2] = [
    "java_two_queues_by_constructor.java",
    "rust_nested_struct_endpoints.rs",
];
const CLIPPY_LINTS: [&str; 4] = [
    "clippy::await_holding_lock",
    "clippy::if_let_mutex",
    "clippy::let_underscore_lock",
    "clippy::significant_drop_in_scrutinee",
];

#[derive(Parser)]
struct Arguments {
    /// Source trees, each measured alone
    #[arg(default_value = EXAMPLES)]
    paths: Vec<PathBuf>,
    /// How often each contender runs
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Also run PMD's multithreading rules on each Java tree; PMD is its launcher
    #[arg(long, value_name = "PMD")]
    pmd: Option<PathBuf>,
    /// Also run Clippy, with nothing built, on each tree that has a Cargo.toml
    #[arg(long)]
    clippy: bool,
    /// Be the bare parse of the files that `paths[0]` lists
    #[arg(long, hide = true)]
    floor: Option<Allocator>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Allocator {
    System,
    Mimalloc,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(allocator) = arguments.floor {
        return parse_only(&arguments.paths[0], allocator);
    }
    for path in &arguments.paths {
        let check = compare(path, arguments.rounds)?;
        let scratch = tempfile::tempdir()?;
        if let Some((name, command)) = peer(path, &arguments, scratch.path())? {
            let [Cost { cpu, wall, peak }] = measure([command], 1)?;
            println!("  {name:20} {cpu:8.3} {wall:8.3} {peak:9.0}");
            println!(
                "  {name} takes {:.1}× the CPU time of check",
                cpu / check.cpu
            );
        }
        println!();
    }
    for name in ONE_FILE_PROGRAMS {
        let path = Path::new(EXAMPLES).join("../cases/edges").join(name);
        let [cost] = measure([analyze(&path, &[])], 21)?;
        println!("one file, {name}: {:.1} ms", cost.wall * 1e3);
    }
    Ok(())
}

/// Prints the table of one tree, and gives the cost of `check`.
fn compare(path: &Path, rounds: u16) -> Result<Cost> {
    let files = files_read(path)?;
    let mut list = tempfile::NamedTempFile::new()?;
    let mut lines = 0;
    for file in &files {
        writeln!(list, "{file}")?;
        lines += std::fs::read(file)?
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count();
    }
    let this = std::env::current_exe()?;
    let floor = |allocator| {
        let mut command = Command::new(&this);
        command.args(["--floor", allocator]).arg(list.path());
        command
    };
    let contenders = [
        floor("system"),
        floor("mimalloc"),
        analyze(path, &["--jobs", "1"]),
        analyze(path, &["--jobs", "2"]),
        threadchart("check", path, &["--jobs", "1", "--fail-on", "never"]),
    ];
    let names = [
        "bare parse",
        "bare parse, mimalloc",
        "analyze --jobs 1",
        "analyze --jobs 2",
        "check --jobs 1",
    ];
    let costs = measure(contenders, rounds)?;
    let [system, mimalloc, one_job, two_jobs, check] = costs;

    println!(
        "{}: {} files, {lines} lines, {rounds} rounds",
        path.display(),
        files.len()
    );
    println!(
        "{:22} {:>8} {:>8} {:>9} {:>12} {:>8} {:>11}",
        "", "CPU s", "wall s", "peak MiB", "CPU µs/line", "× bare", "× mimalloc"
    );
    for (name, Cost { cpu, wall, peak }) in names.into_iter().zip(costs) {
        let per_line = cpu * 1e6 / lines as f64;
        let (to_system, to_mimalloc) = (cpu / system.cpu, cpu / mimalloc.cpu);
        println!(
            "  {name:20} {cpu:8.3} {wall:8.3} {peak:9.0} {per_line:12.2} {to_system:8.2} {to_mimalloc:11.2}"
        );
    }
    println!(
        "  two jobs are {:.2}× as fast as one",
        one_job.wall / two_jobs.wall
    );
    Ok(check)
}

/// The tool that users of the tree's language run for the same job, if it was asked for.
fn peer(
    path: &Path,
    arguments: &Arguments,
    scratch: &Path,
) -> Result<Option<(&'static str, Command)>> {
    let is_crate = path.join("Cargo.toml").is_file();
    if is_crate && arguments.clippy {
        let cargo = |subcommand| {
            let mut command = Command::new("cargo");
            command.args([subcommand, "--quiet"]).current_dir(path);
            command
        };
        // Downloading is not measured.
        ensure!(cargo("fetch").status()?.success(), "cargo fetch failed");
        let mut command = cargo("clippy");
        command.args(["--offline", "--target-dir"]).arg(scratch);
        // tokio builds next to nothing without `full`.
        if std::fs::read_to_string(path.join("Cargo.toml"))?.contains("\nfull = ") {
            command.args(["--features", "full"]);
        }
        command.args(["--", "--cap-lints", "warn", "-A", "clippy::all"]);
        command.args(CLIPPY_LINTS.iter().flat_map(|lint| ["-W", lint]));
        command.stderr(Stdio::null());
        return Ok(Some(("Clippy, cold", command)));
    }
    Ok(arguments.pmd.as_ref().filter(|_| !is_crate).map(|pmd| {
        let mut command = Command::new(pmd);
        command.args(["check", "--no-cache", "--no-progress", "--threads", "2"]);
        command.args(["--no-fail-on-violation", "--no-fail-on-error"]);
        command
            .args(["--rulesets", "category/java/multithreading.xml", "--dir"])
            .arg(path);
        ("PMD", command)
    }))
}

fn analyze(path: &Path, options: &[&str]) -> Command {
    threadchart("analyze", path, options)
}

fn threadchart(subcommand: &str, path: &Path, options: &[&str]) -> Command {
    let mut command = Command::new(BINARY);
    command.arg(subcommand).arg(path).args(options);
    command
}

/// The files that `analyze` lowers, those outside its scope included.
fn files_read(path: &Path) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Document {
        files: Vec<File>,
    }
    #[derive(Deserialize)]
    struct File {
        file: String,
    }
    // Streamed, because a child's peak memory starts from its parent's.
    let mut child = analyze(path, &["--format", "json"])
        .stdout(Stdio::piped())
        .spawn()?;
    let output = BufReader::new(child.stdout.take().context("no output")?);
    let document = serde_json::from_reader::<_, Document>(output);
    ensure!(
        child.wait()?.success(),
        "{} could not be analysed",
        path.display()
    );
    Ok(document?
        .files
        .into_iter()
        .map(|entry| entry.file)
        .collect())
}

/// Reads, parses and drops each file, on one thread.
fn parse_only(list: &Path, allocator: Allocator) -> Result<()> {
    if let Allocator::Mimalloc = allocator {
        // SAFETY: there is one thread, and no parser yet.
        #[allow(unsafe_code)]
        unsafe {
            allocator::use_for_parsing();
        }
    }
    let (mut java, mut rust) = (tree_sitter::Parser::new(), tree_sitter::Parser::new());
    java.set_language(&tree_sitter_java::LANGUAGE.into())?;
    rust.set_language(&tree_sitter_rust::LANGUAGE.into())?;
    for file in std::fs::read_to_string(list)?.lines() {
        let parser = if file.to_lowercase().ends_with(".rs") {
            &mut rust
        } else {
            &mut java
        };
        parser
            .parse(std::fs::read(file)?, None)
            .context("no tree")?;
    }
    Ok(())
}
