//! Measures `threadchart mutate` on a machine and its Wp suite, against running each mutant
//! through the suite.

mod cost;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use cost::measure;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use threadchart_machine::Model;
use threadchart_mutate::{
    Choice, Footprint, FreeInputs, Machine, Notation, Population, Rival, Suite, read_tests,
};
use threadchart_session::{ModelFile, read_input};

#[derive(Parser)]
struct Arguments {
    /// A Mealy machine in DOT [default: a random one of 200 states, 10 inputs and 5 outputs]
    machine: Option<PathBuf>,
    /// How often each command runs
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Let the baseline run only every Nth mutant, and multiply its time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    stride: u16,
    /// The binary to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_threadchart"))]
    binary: String,
    /// Be the baseline, with the suite and the result in this folder
    #[arg(long, hide = true)]
    baseline: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let machine = arguments
        .machine
        .unwrap_or_else(|| folder.join("random.dot"));
    if let Some(folder) = arguments.baseline {
        return baseline(&machine, &folder, arguments.stride.into());
    }
    if machine.starts_with(folder) {
        fs::write(&machine, random_machine()?)?;
    }
    let threadchart = |command: &str, flags: &str| {
        let mut run = Command::new(&arguments.binary);
        run.arg(command).arg(&machine).args(flags.split(' '));
        run
    };
    let suite = threadchart("generate", "--method wp --format json").output()?;
    ensure!(
        suite.status.success(),
        "{}",
        String::from_utf8_lossy(&suite.stderr)
    );
    fs::write(folder.join("wp.json"), suite.stdout)?;

    let mut own = threadchart("mutate", "--operators all --format json --jobs 1 --tests");
    own.arg(folder.join("wp.json"))
        .arg("--out")
        .arg(folder.join("result.json"));
    let mut naive = Command::new(std::env::current_exe()?);
    naive.arg(&machine).arg("--baseline").arg(folder);
    naive.args(["--stride", &arguments.stride.to_string()]);
    let [own, naive] = measure([own, naive], arguments.rounds)?;

    let result: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("result.json"))?)?;
    let (total, naive) = (&result["total"], naive.cpu * f64::from(arguments.stride));
    let killed: u64 = fs::read_to_string(folder.join("killed"))?.parse()?;
    ensure!(
        arguments.stride > 1 || total["killed"] == killed,
        "the baseline kills {killed}"
    );
    println!("{total}, score {}", result["score"]);
    println!(
        "mutate, with equivalence: {:7.2} CPU s, {:.0} MiB",
        own.cpu, own.peak
    );
    println!(
        "baseline, without:        {naive:7.2} CPU s, {:.0} × as long",
        naive / own.cpu
    );
    Ok(())
}

/// It has the product's own stepping and recorded outputs, and stops at a mutant's first killer.
/// It only lacks the knowledge of where a mutant can differ.
fn baseline(path: &Path, folder: &Path, stride: usize) -> Result<()> {
    let file = ModelFile::load(&[path.to_owned()])?.context("it is no model file")?;
    let Model::Mealy(mealy) = file.model else {
        bail!("it is no Mealy machine");
    };
    let machine = Machine::new(mealy, FreeInputs::Ignored)?;
    let tests = read_tests(&machine, &read_input(&folder.join("wp.json"))?)?;
    let all = Choice::of(Vec::from_iter(0..Machine::OPERATORS.len()));
    let population = Population::new(&machine, &all)?;
    machine.with_behaviour(None, |original| {
        let mut suite = Suite::new(original)?;
        for test in &tests {
            suite.push(&test.inputs).map_err(|it| it.1)?;
        }
        let dies = |rival: &Rival<Machine>| {
            let rival = Rival {
                behaviour: rival.behaviour,
                footprint: Footprint::Anywhere,
            };
            suite.first_killer(&rival, 0).is_some()
        };
        let mutants = (0..population.len()).step_by(stride);
        let killed = mutants
            .filter(|&it| population.with_rival(it, dies))
            .count();
        Ok(fs::write(folder.join("killed"), killed.to_string())?)
    })
}

fn random_machine() -> Result<String> {
    let mut rng = fastrand::Rng::with_seed(200);
    let mut text = "digraph random {\n__start0 -> s0\n".to_owned();
    for (state, input) in (0..200).flat_map(|state| (0..10).map(move |input| (state, input))) {
        let (target, output) = (rng.u8(..200), rng.u8(..5));
        writeln!(text, "s{state} -> s{target} [label=\"i{input}/o{output}\"]")?;
    }
    Ok(text + "}\n")
}
