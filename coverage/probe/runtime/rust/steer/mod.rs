//! Gates, at which a thread of a steered run asks threadchart whether to go on. The answer comes
//! when it may. Nothing on the way allocates, since an allocator may take a watched lock.

mod census;
mod line;

pub(crate) use census::note_test;
pub use census::Step;
pub(crate) use line::{is_known_off, is_on, tell};

use crate::{task, test, Sections, Site, Task};
use census::Awaited;
use line::{Answer, Line};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const PASS_SLOTS: usize = 1 << 12;
/// In place of a count, for an operation that is not in the project's source.
const FOREIGN: u32 = u32::MAX;

/// The key of a gate in a test, and how many more visits of it ask nothing.
static PASSES: [AtomicU64; PASS_SLOTS] = [const { AtomicU64::new(0) }; PASS_SLOTS];

struct Pass {
    key: u32,
    slot: &'static AtomicU64,
}

/// The gate of an operation, which lasts as long as the result.
#[inline(never)]
pub fn step(site: Site) -> Step {
    match is_on() {
        true => begin(site, 0, Awaited::Unknown),
        false => Step::NONE,
    }
}

/// The result must not outlive `lock`.
#[inline]
pub(crate) fn lock_step(site: Site, lock: &Sections) -> Step {
    match is_on() {
        true => begin(site, address(lock), Awaited::Lock(lock)),
        false => Step::NONE,
    }
}

#[inline]
pub fn join_step(site: Site, thread: &Task) -> Step {
    match is_on() {
        true => begin(site, 0, Awaited::End(thread.who())),
        false => Step::NONE,
    }
}

/// The gate of a future, which waits on no thread.
#[inline]
pub(crate) fn future_step(site: Site) -> Step {
    match is_on() && ask("ask", site, 0) != Some(Answer::Foreign) {
        true => Step::of_future(site),
        false => Step::NONE,
    }
}

/// The gate of an async lock. False if the task is to let others run and then ask again: the task
/// that it waits for may need this very worker.
#[inline]
pub(crate) fn may_lock(site: Site, lock: &Sections) -> bool {
    let verb = || if task::is_pooled() { "poll" } else { "ask" };
    !is_on() || ask(verb(), site, address(lock)) != Some(Answer::Later)
}

/// The gate of a read or a write.
#[inline]
pub(crate) fn access(number: u32, address: usize) {
    if is_on() {
        ask("ask", Site::numbered(number), address);
    }
}

/// The probe around a `static mut`. `part` tells its fields apart.
#[inline]
pub fn place<T>(number: u32, part: usize, place: *mut T) -> *mut T {
    access(number, place as usize ^ part.reverse_bits());
    place
}

#[inline]
pub(crate) fn locked(site: Site, lock: &Sections) {
    if is_on() && Pass::of(site).left() == 0 {
        tell(format_args!(
            "took {} {site} {}",
            task::who(),
            address(lock)
        ));
    }
}

#[inline]
pub(crate) fn started(who: u32, site: Site) {
    if is_on() {
        let (starter, test) = (task::who(), test::current());
        tell(format_args!("start {who} {site} {starter} {test}"));
    }
}

#[cold]
fn begin(site: Site, object: usize, awaited: Awaited) -> Step {
    match ask("ask", site, object) {
        Some(Answer::Foreign) => Step::NONE,
        _ => Step::of_thread(site, awaited),
    }
}

#[cold]
fn ask(verb: &str, site: Site, object: usize) -> Option<Answer> {
    let pass = Pass::of(site);
    match pass.left() {
        _ if site == Site::UNKNOWN => return Some(Answer::Foreign),
        FOREIGN => return Some(Answer::Foreign),
        0 => {}
        left => {
            pass.set(left - 1);
            return None;
        }
    }
    let (line, who, test) = (Line::take()?, task::who(), test::current());
    let number = line.number();
    tell(format_args!("{verb} {who} {site} {object} {test} {number}"))?;
    let answer = line.answer();
    match answer {
        Answer::Go(visits) => pass.set(visits),
        Answer::Foreign => pass.set(FOREIGN),
        Answer::Later => {}
    }
    Some(answer)
}

fn address(lock: &Sections) -> usize {
    std::ptr::from_ref(lock) as usize
}

impl Pass {
    fn of(site: Site) -> Self {
        let key = (site.0).wrapping_add(test::current().wrapping_mul(0x9e37_79b1));
        let slot = &PASSES[(key.wrapping_mul(0x85eb_ca6b) >> 16) as usize % PASS_SLOTS];
        Self { key, slot }
    }

    fn left(&self) -> u32 {
        let bits = self.slot.load(Relaxed);
        match (bits >> 32) as u32 == self.key {
            true => bits as u32,
            false => 0,
        }
    }

    fn set(&self, left: u32) {
        self.slot.store(crate::fact::pair(self.key, left), Relaxed);
    }
}
