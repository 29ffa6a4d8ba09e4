//! The operations that are under way, and the thread that lists them when threadchart asks.

use super::line::{tell, Answer, Line};
use crate::{task, Sections, Site};
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, MutexGuard, PoisonError};

const MOST_STEPS: usize = 1024;

/// An operation, which is over when this is dropped.
pub struct Step(Option<u16>);

#[derive(Clone, Copy)]
pub enum Awaited {
    Unknown,
    Lock(*const Sections),
    /// Of this thread.
    End(u32),
}

#[derive(Clone, Copy)]
struct Entry {
    who: u32,
    /// As the system numbers them; 0 for a future.
    thread: u32,
    site: Site,
    awaited: Awaited,
    serial: u64,
}

struct Table {
    entries: [Option<Entry>; MOST_STEPS],
    last_serial: u64,
}

// SAFETY: a lock is read only while its step is listed, and so while its thread borrows it.
unsafe impl Send for Table {}

static TABLE: Mutex<Table> = Mutex::new(Table {
    entries: [None; MOST_STEPS],
    last_serial: 0,
});
/// The main thread, if it only runs the test harness.
static HARNESS: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static THREAD: Cell<u32> = const { Cell::new(0) };
}

#[cfg(unix)]
extern "C" {
    fn readlink(path: *const std::ffi::c_char, target: *mut u8, room: usize) -> isize;
    fn pthread_create(
        thread: *mut usize,
        attributes: *const u8,
        work: extern "C" fn(usize) -> usize,
        argument: usize,
    ) -> i32;
}

pub fn note_test() {
    if super::is_on() && this_thread() != std::process::id() {
        HARNESS.store(std::process::id(), Relaxed);
    }
}

impl Step {
    pub const NONE: Self = Self(None);

    pub(super) fn of_thread(site: Site, awaited: Awaited) -> Self {
        Self::list(site, this_thread(), awaited)
    }

    pub(super) fn of_future(site: Site) -> Self {
        Self::list(site, 0, Awaited::Unknown)
    }

    fn list(site: Site, thread: u32, awaited: Awaited) -> Self {
        start_counting();
        let (who, mut table) = (task::who(), table());
        table.last_serial += 1;
        let serial = table.last_serial;
        let index = table.entries.iter().position(Option::is_none);
        Self(index.map(|index| {
            table.entries[index] = Some(Entry {
                who,
                thread,
                site,
                awaited,
                serial,
            });
            index as u16
        }))
    }
}

impl Drop for Step {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(index) = self.0 {
            unlist(index);
        }
    }
}

#[inline(never)]
fn unlist(index: u16) {
    table().entries[usize::from(index)] = None;
}

fn table() -> MutexGuard<'static, Table> {
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Not a thread of `std`, which would allocate and use up a `ThreadId`.
fn start_counting() {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    if !HAS_STARTED.swap(true, Relaxed) {
        // SAFETY: a `pthread_t` is one word, and `count` does not unwind.
        #[cfg(unix)]
        let _ = unsafe { pthread_create(&mut 0, std::ptr::null(), count, 0) };
    }
}

extern "C" fn count(_: usize) -> usize {
    let Some(line) = Line::take() else { return 0 };
    tell(format_args!("watch {} {}", line.number(), this_thread()));
    while line.answer() != Answer::Foreign {
        table().entries.iter().flatten().for_each(Entry::describe);
        tell(format_args!("counted {}", HARNESS.load(Relaxed)));
    }
    0
}

impl Entry {
    fn describe(&self) {
        let (ender, opened) = match self.awaited {
            Awaited::Unknown => (0, Site::UNKNOWN),
            Awaited::End(who) => (who, Site::UNKNOWN),
            // SAFETY: see `Table`.
            Awaited::Lock(lock) => unsafe { &*lock }.holder(),
        };
        let (who, thread, serial, site) = (self.who, self.thread, self.serial, self.site);
        tell(format_args!(
            "rust {who} {thread} {serial} {ender} {site} {opened}"
        ));
    }
}

/// 0 where there is no `/proc`.
fn this_thread() -> u32 {
    #[cfg(unix)]
    if THREAD.get() == 0 {
        let mut target = [0; 48];
        let path = c"/proc/thread-self".as_ptr();
        // SAFETY: the path ends in a zero, and the room is that of the array.
        let length = unsafe { readlink(path, target.as_mut_ptr(), target.len()) };
        let target = std::str::from_utf8(&target[..length.max(0) as usize]).unwrap_or_default();
        let number = target.rsplit('/').next().and_then(|it| it.parse().ok());
        THREAD.set(number.unwrap_or(0));
    }
    THREAD.get()
}
