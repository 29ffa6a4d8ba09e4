//! Pairs operations, with a shadow of each object that holds stamps in place of messages.
//!
//! A giver leaves its stamp before the operation, since the taker that it wakes may run at once,
//! and takes it back if the operation fails. One giver and one taker may preempt each other
//! anywhere. If two on one side overlap, their order is unknown, and the object is given up.

use crate::buffer::{self, Byte};
use crate::site::{Object, Pairing, Site};
use crate::thread;

// An object's bytes of state begin with its slots. These follow, as far as it needs them.
/// A giver is under way. For a lock, how deep its sections nest.
const GIVING: usize = 0;
const TAKING: usize = 1;
const NEXT_GIVEN: usize = 2;
const NEXT_TAKEN: usize = 3;
/// The oldest spawn that is not yet paired.
const UNPAIRED: usize = 4;

/// Values of [`GIVING`] and [`TAKING`] besides 0.
const UNDER_WAY: u8 = 1;
const MUST_SUCCEED: u8 = 2;

/// Who gave. It is empty if `giver` is 0.
#[derive(Clone, Copy, Default)]
struct Stamp {
    giver: u8,
    thread: u8,
}

pub fn begin(site: &Site) {
    let object = site.object;
    let Some(side) = side_of(site) else { return };
    if side.get() != 0 {
        return object.give_up();
    }
    side.set(UNDER_WAY);
    if object.pairing == Pairing::Latest {
        return;
    }
    let given = object.byte(NEXT_GIVEN).get();
    if site.giver == 0 {
        let taken = object.byte(NEXT_TAKEN).get();
        if taken != given && object.stamp(taken).giver != 0 {
            side.set(MUST_SUCCEED);
        }
    } else if object.stamp(given).giver == 0 {
        object.put(given, Stamp::of(site));
    } else {
        object.give_up();
    }
}

pub fn end(site: &Site, has_succeeded: bool) {
    let object = site.object;
    if buffer::is_set(object.lost) {
        return;
    }
    match (object.pairing, site.giver != 0, has_succeeded) {
        (Pairing::Sole, _, true) => buffer::set_cell(site.row.unwrap_or_default(), 0),
        (Pairing::Lock, _, true) => follow(site),
        (Pairing::Latest, true, true) => object.put(0, Stamp::of(site)),
        (Pairing::Latest, false, true) => pair(object.stamp(0), site),
        (Pairing::Sole | Pairing::Lock | Pairing::Latest, ..) => {}
        (_, true, true) => drop(object.advance(NEXT_GIVEN)),
        (_, true, false) => object.put(object.byte(NEXT_GIVEN).get(), Stamp::default()),
        (_, false, true) => take(site),
        // Code without probes has taken a message.
        (_, false, false) if object.byte(TAKING).get() == MUST_SUCCEED => object.disown(),
        (_, false, false) => {}
    }
    if let Some(side) = side_of(site) {
        side.set(0);
    }
}

/// Taking a lock that is already held opens no section.
pub fn open_section(site: &Site) {
    let depth = site.object.byte(GIVING);
    depth.set(depth.get().wrapping_add(1));
    if depth.get() == 1 {
        follow(site);
    }
}

pub fn close_section(site: &Site) {
    let depth = site.object.byte(GIVING);
    depth.set(depth.get().wrapping_sub(1));
}

/// The byte that says that an operation is under way with which this one must not overlap.
fn side_of(site: &Site) -> Option<Byte> {
    match site.object.pairing {
        Pairing::Sole | Pairing::Lock => None,
        Pairing::Oldest | Pairing::Batch if site.giver == 0 => Some(site.object.byte(TAKING)),
        _ => Some(site.object.byte(GIVING)),
    }
}

/// The lock is held.
fn follow(site: &Site) {
    pair(site.object.stamp(0), site);
    site.object.put(0, Stamp::of(site));
}

fn take(site: &Site) {
    let object = site.object;
    let slot = object.advance(NEXT_TAKEN);
    let settle = |slot| {
        pair(object.stamp(slot), site);
        object.put(slot, Stamp::default());
    };
    if object.stamp(slot).giver == 0 {
        // Code without probes has given it.
        object.disown();
    } else if object.pairing == Pairing::Oldest {
        settle(slot);
    } else if object.stamp(object.byte(NEXT_TAKEN).get()).giver == 0 {
        while object.byte(UNPAIRED).get() != object.byte(NEXT_TAKEN).get() {
            settle(object.advance(UNPAIRED));
        }
    }
}

fn pair(given: Stamp, taker: &Site) {
    let own = Stamp::of(taker).thread;
    let is_apart = !taker.object.tells_threads || given.thread != own;
    // A handler may have given the object up since the taker looked.
    let is_sure = given.giver != 0 && !buffer::is_set(taker.object.lost);
    if let Some(row) = taker.row.filter(|_| is_apart && is_sure) {
        buffer::set_cell(row, usize::from(given.giver - 1));
    }
}

impl Stamp {
    fn of(site: &Site) -> Self {
        let thread = match site.object.tells_threads {
            true => thread::current(),
            false => 0,
        };
        Self {
            giver: site.giver,
            thread,
        }
    }
}

impl Object {
    fn byte(&self, offset: usize) -> Byte {
        self.slot(self.slots, offset)
    }

    fn slot(&self, slot: u8, offset: usize) -> Byte {
        Byte::at(self.state + (usize::from(slot) << u8::from(self.tells_threads)) + offset)
    }

    fn stamp(&self, slot: u8) -> Stamp {
        Stamp {
            giver: self.slot(slot, 0).get(),
            thread: self.slot(slot, self.tells_threads.into()).get(),
        }
    }

    fn put(&self, slot: u8, stamp: Stamp) {
        if self.tells_threads {
            self.slot(slot, 1).set(stamp.thread);
        }
        self.slot(slot, 0).set(stamp.giver);
    }

    /// Moves a byte on to the next slot, and gives the one that it was at.
    fn advance(&self, offset: usize) -> u8 {
        let slot = self.byte(offset).get();
        let next = slot + 1;
        (self.byte(offset)).set(if next == self.slots { 0 } else { next });
        slot
    }

    /// What was paired so far stands.
    fn give_up(&self) {
        buffer::set(self.lost);
    }

    /// What was paired so far may be wrong.
    fn disown(&self) {
        self.give_up();
        buffer::set(self.lost + 1);
    }
}
