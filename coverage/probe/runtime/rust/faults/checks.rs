//! Assertions and verifiers that can be switched off, or made to log and go on.

use super::trial::{trial, Mode};
use super::{write, STEPS};
use crate::seen::Key;
use crate::{fact, test};
use std::cell::Cell;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Checks with higher numbers are not counted.
const COUNTED: usize = 1 << 16;

// SAFETY: zeros are valid atomics.
static COUNTS: [AtomicU64; COUNTED] = unsafe { std::mem::zeroed() };

/// A check that is being evaluated.
#[derive(Clone, Copy)]
pub struct Current {
    pub number: u32,
    /// The steps until then.
    pub began: u64,
    /// It reports by panicking.
    pub is_verifier: bool,
}

/// The evaluation ends when this is dropped.
pub struct Evaluation {
    number: u32,
    outer: Option<Current>,
}

/// A call of a public method, around which a verifier was inserted.
pub struct Visit {
    pub is_outermost: bool,
}

/// What a verifier can return.
pub trait Verdict {
    fn holds(&self) -> bool;
}

thread_local! {
    static CURRENT: Cell<Option<Current>> = const { Cell::new(None) };
    static IS_IN_METHOD: Cell<bool> = const { Cell::new(false) };
}

/// `None` if the check is not to be evaluated. One that `changes` something always is, if the
/// program was `built` with it.
#[inline(never)]
pub fn begin(number: u32, changes: bool, built: bool) -> Option<Evaluation> {
    let trial = trial();
    let is_evaluated = match trial.mode {
        Mode::AsWritten => built,
        Mode::Off => changes && built || trial.expects(number),
        _ => true,
    };
    if !is_evaluated {
        return None;
    }
    if let Some(count) = COUNTS.get(number as usize).filter(|_| trial.surveys) {
        count.fetch_add(1, Relaxed);
    }
    let outer = CURRENT.replace(Some(Current {
        number,
        began: STEPS.load(Relaxed),
        is_verifier: false,
    }));
    Some(Evaluation { number, outer })
}

pub fn verify<R: Verdict>(number: u32, changes: bool, verifier: impl FnOnce() -> R) {
    let Some(evaluation) = begin(number, changes, true) else {
        return;
    };
    CURRENT.set(current().map(|it| Current {
        is_verifier: true,
        ..it
    }));
    match catch_unwind(AssertUnwindSafe(verifier)) {
        Ok(verdict) => assert!(evaluation.lets_pass(verdict.holds()), "a verifier failed"),
        Err(panic) if trial().aborts(number) => resume_unwind(panic),
        Err(_) => {}
    }
}

/// An invariant need not hold where one method calls another.
pub fn enter() -> Visit {
    Visit {
        is_outermost: current().is_none() && !IS_IN_METHOD.replace(true),
    }
}

pub fn current() -> Option<Current> {
    CURRENT.get()
}

/// Logs `violated` or `crashed`, once for each test.
#[cold]
pub fn report(number: u32, keyword: &str, detail: &str) {
    if trial().reports(number) {
        let test = test::current();
        let (own, sort) = (fact::pair(test, number), keyword.len() as u64);
        fact::once(Key::of([fact::VIOLATION, own, sort]), |log| {
            log.write(format_args!("{keyword} {test} {number} {detail}"));
        });
    }
}

pub fn write_counts() {
    for (number, count) in COUNTS.iter().map(|it| it.load(Relaxed)).enumerate() {
        if count > 0 {
            write(format_args!("checks 0 {number} {count}"));
        }
    }
}

impl Evaluation {
    /// False if the program is to panic.
    #[inline(never)]
    pub fn lets_pass(self, holds: bool) -> bool {
        if !holds {
            report(self.number, "violated", "");
        }
        holds || !trial().aborts(self.number)
    }
}

impl Drop for Evaluation {
    fn drop(&mut self) {
        CURRENT.set(self.outer);
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        if self.is_outermost {
            IS_IN_METHOD.set(false);
        }
    }
}

impl Verdict for () {
    fn holds(&self) -> bool {
        true
    }
}

impl Verdict for bool {
    fn holds(&self) -> bool {
        *self
    }
}

impl<T, E> Verdict for Result<T, E> {
    fn holds(&self) -> bool {
        self.is_ok()
    }
}
