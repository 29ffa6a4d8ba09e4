//! What commands cost, as medians over rounds in which they take turns.

use anyhow::{Result, ensure};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;
use wait4::Wait4;

/// Seconds, and MiB.
#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    pub peak: f64,
}

pub fn measure<const N: usize>(mut contenders: [Command; N], rounds: u16) -> Result<[Cost; N]> {
    let mut samples = [const { Vec::new() }; N];
    for round in 0..rounds {
        // Memory that a run has just freed is cheaper for the next, so the order alternates.
        let mut turns: Vec<_> = contenders.iter_mut().zip(&mut samples).collect();
        if round % 2 == 1 {
            turns.reverse();
        }
        for (command, samples) in turns {
            let (cost, status) = run(command)?;
            ensure!(status.success(), "{command:?} failed");
            samples.push(cost);
        }
    }
    Ok(samples.map(|samples| {
        let median = |figure: fn(&Cost) -> f64| {
            let mut figures: Vec<_> = samples.iter().map(figure).collect();
            figures.sort_by(f64::total_cmp);
            f64::midpoint(figures[(figures.len() - 1) / 2], figures[figures.len() / 2])
        };
        Cost {
            cpu: median(|cost| cost.cpu),
            wall: median(|cost| cost.wall),
            peak: median(|cost| cost.peak),
        }
    }))
}

/// The cost includes the processes that the command has waited for.
pub fn run(command: &mut Command) -> Result<(Cost, ExitStatus)> {
    let start = Instant::now();
    let ended = command.stdout(Stdio::null()).spawn()?.wait4()?;
    let cost = Cost {
        cpu: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        wall: start.elapsed().as_secs_f64(),
        peak: ended.rusage.maxrss as f64 / f64::from(1 << 20),
    };
    Ok((cost, ended.status))
}
