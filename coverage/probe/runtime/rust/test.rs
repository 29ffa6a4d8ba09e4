//! Which test a thread works for, and the probes that each running test has passed.

use crate::log::Log;
use crate::seen::zeroed;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

/// Higher numbers take a slower way.
pub const TABLE_SIZE: usize = 1 << 22;

/// It serves one test after another, and changes only under the lock. A thread that outlives its
/// test may miss a probe that the next test has logged.
pub struct Table {
    /// 0 while it is free.
    test: AtomicU32,
    /// No number from here on is set.
    end: AtomicU32,
    next: AtomicPtr<Table>,
    passed: [AtomicBool; TABLE_SIZE],
}

pub struct Tests {
    first: Option<&'static Table>,
}

/// The test that a thread runs, or has inherited.
#[derive(Clone, Copy)]
pub struct Employer {
    test: u32,
    table: Option<&'static Table>,
}

/// The test ends when this is dropped.
pub struct Running(Option<&'static Table>);

/// For threads with no running test of their own. Its test is the only one that runs, or 0.
static STRAYS: Table = Table {
    test: AtomicU32::new(0),
    end: AtomicU32::new(0),
    next: AtomicPtr::new(std::ptr::null_mut()),
    // SAFETY: zeros are valid atomics.
    passed: unsafe { std::mem::zeroed() },
};

thread_local! {
    static EMPLOYER: Cell<Employer> = const { Cell::new(Employer::NONE) };
}

/// Has this thread, and those that it starts, work for the test with this number.
pub fn test(number: u32) -> Running {
    // One test may call another.
    if Employer::current().is_running() {
        return Running(None);
    }
    crate::task::note_test_thread();
    crate::steer::note_test();
    let table = Log::with(|log| {
        let table = log.tests.free_table()?;
        log.tests.assign(table, number);
        Some(table)
    });
    let (test, table) = (number, table.flatten());
    EMPLOYER.set(Employer { test, table });
    Running(table)
}

/// The number of the test that this thread works for, or 0.
#[inline]
pub fn current() -> u32 {
    let employer = Employer::current();
    if employer.is_running() {
        return employer.test;
    }
    EMPLOYER.set(Employer::NONE);
    STRAYS.test.load(Relaxed)
}

#[inline]
pub fn table() -> &'static Table {
    Employer::current().table.unwrap_or(&STRAYS)
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(table) = self.0 {
            Log::with(|log| log.tests.assign(table, 0));
        }
    }
}

impl Employer {
    const NONE: Self = Self {
        test: 0,
        table: None,
    };

    #[inline]
    pub fn current() -> Self {
        EMPLOYER.get()
    }

    /// Has this thread work for it, and gives the one before.
    pub fn install(self) -> Self {
        EMPLOYER.replace(self)
    }

    #[inline]
    fn is_running(self) -> bool {
        (self.table).is_some_and(|table| table.test.load(Relaxed) == self.test)
    }
}

impl Table {
    #[inline]
    pub fn has(&self, number: u32) -> bool {
        (self.passed.get(number as usize)).is_some_and(|it| it.load(Relaxed))
    }

    /// False if it was there.
    pub fn add(&self, number: u32) -> bool {
        self.end.fetch_max(number + 1, Relaxed);
        !self.passed[number as usize].swap(true, Relaxed)
    }

    fn serve(&self, test: u32) {
        if self.test.swap(test, Relaxed) != test {
            let used = &self.passed[..self.end.swap(0, Relaxed) as usize];
            let set = used.iter().filter(|it| it.load(Relaxed));
            set.for_each(|it| it.store(false, Relaxed));
        }
    }
}

impl Tests {
    pub const fn new() -> Self {
        Self { first: None }
    }

    fn tables(&self) -> impl Iterator<Item = &'static Table> {
        // SAFETY: a link is null or a table, and tables are never freed.
        std::iter::successors(self.first, |it| unsafe { it.next.load(Relaxed).as_ref() })
    }

    fn free_table(&mut self) -> Option<&'static Table> {
        self.tables()
            .find(|it| it.test.load(Relaxed) == 0)
            .or_else(|| {
                // SAFETY: zeros are valid atomics.
                let table = unsafe { zeroed::<Table>(1) }?.first()?;
                if let Some(next) = self.first.replace(table) {
                    (table.next).store(std::ptr::from_ref(next).cast_mut(), Relaxed);
                }
                Some(table)
            })
    }

    fn assign(&mut self, table: &Table, test: u32) {
        table.serve(test);
        let tests = self.tables().map(|it| it.test.load(Relaxed));
        let mut running = tests.filter(|&test| test != 0);
        STRAYS.serve(match (running.next(), running.next()) {
            (Some(only), None) => only,
            _ => 0,
        });
    }
}
