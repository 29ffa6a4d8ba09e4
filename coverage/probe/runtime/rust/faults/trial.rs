//! What the environment asks of this process.

use super::{checks, panics, write, STEPS};
use crate::sink::variable;
use crate::test;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::OnceLock;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    AsWritten,
    Off,
    Muted,
    Log,
    Abort,
}

pub struct Trial {
    pub site: u32,
    pub mutant: u32,
    pub mode: Mode,
    pub surveys: bool,
    pub logs: bool,
    /// Of steps, or 0.
    pub limit: u64,
    /// `TEST:ASSERTION,…`
    expected: &'static str,
    /// A bit for each of those assertions, which spares most checks the list.
    expected_bits: u64,
}

static TRIAL: OnceLock<Trial> = OnceLock::new();

extern "C" {
    fn atexit(handler: extern "C" fn()) -> i32;
}

#[inline]
pub fn trial() -> &'static Trial {
    TRIAL.get().unwrap_or_else(start)
}

#[cold]
fn start() -> &'static Trial {
    let mut is_first = false;
    let trial = TRIAL.get_or_init(|| {
        is_first = true;
        Trial::read()
    });
    // These allocate, and the program's allocator may hold mutants.
    if is_first && trial.logs {
        panics::watch();
    }
    if is_first && trial.surveys {
        // SAFETY: the handler does not unwind.
        unsafe { atexit(write_totals) };
    }
    trial
}

extern "C" fn write_totals() {
    write(format_args!("steps 0 {}", STEPS.load(Relaxed)));
    checks::write_counts();
}

impl Trial {
    fn read() -> Self {
        let text = |name| variable(name).unwrap_or_default();
        let (site, mutant) = pairs(text(c"THREADCHART_MUTANT")).next().unwrap_or((0, 0));
        let expected = text(c"THREADCHART_EXPECTED");
        let logs = !text(c"THREADCHART_RUST_LOGS").is_empty();
        Self {
            site,
            mutant,
            mode: match text(c"THREADCHART_ASSERTIONS") {
                "off" => Mode::Off,
                "muted" => Mode::Muted,
                "log" => Mode::Log,
                "abort" => Mode::Abort,
                _ => Mode::AsWritten,
            },
            surveys: logs && !text(c"THREADCHART_SURVEY").is_empty(),
            logs,
            limit: text(c"THREADCHART_STEPS").parse().unwrap_or(0),
            expected,
            expected_bits: pairs(expected).fold(0, |bits, it| bits | 1 << (it.1 % 64)),
        }
    }

    #[inline]
    pub fn is_watched(&self) -> bool {
        self.surveys || self.limit > 0
    }

    /// Whether this thread's test wants the assertion to fire, as `#[should_panic]` may.
    #[inline]
    pub fn expects(&self, assertion: u32) -> bool {
        // While several tests run, a thread that one of them has started may work for none.
        let is_meant = |test| [test, 0].contains(&test::current());
        self.expected_bits & 1 << (assertion % 64) != 0
            && pairs(self.expected).any(|it| it.1 == assertion && is_meant(it.0))
    }

    pub fn aborts(&self, assertion: u32) -> bool {
        matches!(self.mode, Mode::AsWritten | Mode::Abort) || self.expects(assertion)
    }

    pub fn reports(&self, assertion: u32) -> bool {
        self.logs && matches!(self.mode, Mode::Log | Mode::Abort) && !self.expects(assertion)
    }
}

fn pairs(list: &str) -> impl Iterator<Item = (u32, u32)> + '_ {
    list.split(',').filter_map(|pair| {
        let (first, second) = pair.split_once(':')?;
        Some((first.parse().ok()?, second.parse().ok()?))
    })
}
