//! What a copy for `mutate` calls: the switches of its mutants and assertions.

mod checks;
mod macros;
mod panics;
mod trial;

pub use checks::{begin, enter, verify};

use crate::log::Log;
use crate::test::{self, Running};
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};
use trial::trial;

const STATUS_AT_LIMIT: i32 = 124;

/// Threads may lose each other's steps, which only puts the limit off.
static STEPS: AtomicU64 = AtomicU64::new(0);

extern "C" {
    fn _exit(status: i32) -> !;
}

/// The number of the mutant that is active at this site, or 0.
#[inline(never)]
pub fn at(site: u32) -> u32 {
    let trial = trial();
    if trial.surveys {
        crate::hit(site);
        step();
    }
    if site != trial.site {
        return 0;
    }
    step();
    trial.mutant
}

/// Counts a round of a loop, and ends the process at the limit.
#[inline(never)]
pub fn step() {
    let trial = trial();
    if trial.is_watched() {
        let steps = STEPS.load(Relaxed) + 1;
        STEPS.store(steps, Relaxed);
        if trial.limit > 0 && steps > trial.limit {
            stop(steps, trial.limit);
        }
        // A process that is killed cannot give its total.
        if trial.surveys && steps.is_power_of_two() {
            write(format_args!("steps 0 {steps}"));
        }
    }
}

/// Has this thread, and those that it starts, work for the test with this number.
pub fn test(number: u32) -> Running {
    let running = test::test(number);
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    let (millis, thread) = (now.map_or(0, |it| it.as_millis()), std::thread::current());
    let name = thread.name().unwrap_or_default();
    write(format_args!("began {number} {millis} {name}"));
    running
}

#[cold]
fn stop(steps: u64, limit: u64) -> ! {
    // A loop that is outside a check may well spend most of its time in many short ones.
    let endless = checks::current().filter(|it| steps.saturating_sub(it.began) > limit / 4);
    let check = endless.map_or(0, |it| it.number);
    write(format_args!("limit {} {check}", test::current()));
    // SAFETY: it only ends the process. Handlers could wait for the looping thread.
    unsafe { _exit(STATUS_AT_LIMIT) }
}

fn write(line: fmt::Arguments) {
    if trial().logs {
        Log::with(|log| log.write(line));
    }
}
