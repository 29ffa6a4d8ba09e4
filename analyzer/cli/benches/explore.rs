//! Measures `threadchart explore --no-reduce` against Spin on the same models.
//!
//! Spin's time leaves out generating and compiling its verifier; ours includes reading the input.

mod cost;
mod models;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use cost::{Cost, measure};
use models::Model;
use std::path::Path;
use std::process::Command;

const BINARY: &str = env!("CARGO_BIN_EXE_threadchart");

#[derive(Parser)]
struct Arguments {
    /// How often each contender runs
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let rounds = Arguments::parse().rounds;
    for model in models::all()? {
        compare(&model, tempfile::tempdir()?.path(), rounds)?;
    }
    Ok(())
}

fn compare(model: &Model, folder: &Path, rounds: u16) -> Result<()> {
    let command = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(folder);
        command
    };
    std::fs::write(folder.join(model.file), &model.text)?;
    let promela = match model.promela {
        Some(text) => text.to_owned(),
        None => output(command(
            BINARY,
            &["export", model.file, "--format", "promela"],
        ))?,
    };
    std::fs::write(folder.join("model.pml"), promela)?;
    output(command("spin", &["-a", "model.pml"]))?;
    output(command(
        "gcc",
        &["-O2", "-DSAFETY", "-DNOREDUCE", "-o", "pan", "pan.c"],
    ))?;
    let pan = || {
        command(
            &folder.join("pan").to_string_lossy(),
            &["-m3000000", "-w24"],
        )
    };
    let explore = |jobs| {
        command(
            BINARY,
            &[
                "explore",
                model.file,
                "--no-reduce",
                "--format",
                "json",
                "--jobs",
                jobs,
            ],
        )
    };

    let ours: serde_json::Value = serde_json::from_str(&output(explore("2"))?)?;
    let states = ours["states"].as_u64().context("no count of states")?;
    let theirs = output(pan())?;
    ensure!(
        theirs.contains(&format!(" {states} states, stored")) && theirs.contains("errors: 0"),
        "Spin does not find the same {states} states:\n{theirs}"
    );
    let costs = measure([pan(), explore("1"), explore("2")], rounds)?;
    let [spin, one_job, two_jobs] = costs;

    println!(
        "{}: {states} states, {} transitions, {rounds} rounds",
        model.name, ours["transitions"]
    );
    println!(
        "{:20} {:>8} {:>8} {:>9} {:>14} {:>7} {:>13}",
        "", "CPU s", "wall s", "peak MiB", "states/CPU s", "× Spin", "Spin's memory"
    );
    for (name, Cost { cpu, wall, peak }) in ["Spin", "explore --jobs 1", "explore --jobs 2"]
        .into_iter()
        .zip(costs)
    {
        let (rate, speed, memory) = (
            states as f64 / cpu,
            spin.cpu / cpu,
            100.0 * peak / spin.peak,
        );
        println!(
            "  {name:18} {cpu:8.3} {wall:8.3} {peak:9.0} {rate:14.0} {speed:7.1} {memory:12.0}%"
        );
    }
    println!(
        "  two jobs are {:.2}× as fast as one\n",
        one_job.wall / two_jobs.wall
    );
    Ok(())
}

fn output(mut command: Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}
