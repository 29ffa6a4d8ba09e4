//! The one lock of the runtime, and what it guards. It is taken only for first occurrences.

use crate::sink::{Sink, Text};
use crate::steer;
use crate::test::Tests;
use std::cell::{Cell, UnsafeCell};
use std::fmt::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Whoever has this holds the lock.
pub struct Log {
    sink: Sink,
    line: Text,
    watches_forks: bool,
    pub tests: Tests,
}

/// Not a `Mutex`, which allocates on some systems and cannot be held across a fork.
struct Locked {
    is_taken: AtomicBool,
    log: UnsafeCell<Log>,
}

// SAFETY: only the thread that has set `is_taken` touches `log`.
unsafe impl Sync for Locked {}

static LOCKED: Locked = Locked {
    is_taken: AtomicBool::new(false),
    log: UnsafeCell::new(Log {
        sink: Sink::new(),
        line: Text::new(),
        watches_forks: false,
        tests: Tests::new(),
    }),
};

thread_local! {
    /// A signal handler or an allocator may reach a probe while its thread has the lock.
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

impl Log {
    /// `None` if this thread is in the runtime already.
    pub fn with<T>(work: impl FnOnce(&mut Log) -> T) -> Option<T> {
        // SAFETY: the lock is held, and by no caller of this call.
        let result = lock().then(|| work(unsafe { &mut *LOCKED.log.get() }));
        unlock();
        result
    }

    pub fn write(&mut self, line: fmt::Arguments) {
        if !std::mem::replace(&mut self.watches_forks, true) {
            watch_forks();
        }
        self.line.clear();
        if writeln!(self.line, "{line}").is_ok() {
            self.sink.append(self.line.as_bytes());
            let steers_by = |it: &[u8]| it.starts_with(b"edge") || it.starts_with(b"place");
            if steer::is_on() && steers_by(self.line.as_bytes()) {
                steer::tell(format_args!("log {line}"));
            }
        }
    }
}

/// False if this thread had the lock already. Either way, [`unlock`] must follow.
fn lock() -> bool {
    if DEPTH.replace(DEPTH.get() + 1) > 0 {
        return false;
    }
    while !take(&LOCKED.is_taken, u32::MAX) {}
    true
}

/// Sets the flag once it is clear. False if it has stayed set through all attempts.
pub fn take(is_taken: &AtomicBool, attempts: u32) -> bool {
    for attempt in 0..attempts {
        // A swap in vain would take the cache line from the holder.
        if !is_taken.load(Ordering::Relaxed) && !is_taken.swap(true, Ordering::Acquire) {
            return true;
        }
        match attempt {
            0..=63 => std::hint::spin_loop(),
            64..=127 => std::thread::yield_now(),
            // Yielding does not let a holder of lower priority run.
            _ => std::thread::sleep(Duration::from_micros(50)),
        }
    }
    false
}

fn unlock() {
    if DEPTH.get() == 1 {
        LOCKED.is_taken.store(false, Ordering::Release);
    }
    DEPTH.set(DEPTH.get() - 1);
}

/// A child must not inherit the lock from a thread that it does not have.
#[cfg(unix)]
fn watch_forks() {
    type Handler = extern "C" fn();
    extern "C" {
        fn pthread_atfork(before: Handler, in_parent: Handler, in_child: Handler) -> i32;
    }
    extern "C" fn before() {
        lock();
    }
    extern "C" fn in_parent() {
        unlock();
    }
    extern "C" fn in_child() {
        unlock();
        Log::with(|log| log.sink.forget_reservation());
    }
    // SAFETY: the handlers take no other lock, and do not unwind.
    unsafe { pthread_atfork(before, in_parent, in_child) };
}

#[cfg(not(unix))]
fn watch_forks() {}
