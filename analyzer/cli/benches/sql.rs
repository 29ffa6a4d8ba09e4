//! Measures `threadchart verify` on a procedure of 120 statements, with ten properties that hold.

mod cost;

use anyhow::Result;
use cost::{Cost, measure};
use std::process::Command;

const ROUNDS: u16 = 5;

fn main() -> Result<()> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_threadchart"));
    command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/sql/billing"));
    command.args(["verify", ".", "--properties", "rules.ctl", "--deny-vacuous"]);
    let [Cost { cpu, wall, peak }] = measure([command], ROUNDS)?;
    println!("{wall:.2} s, {cpu:.2} s of CPU, {peak:.0} MiB");
    Ok(())
}
