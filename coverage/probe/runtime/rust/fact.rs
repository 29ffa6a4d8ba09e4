//! Writes each fact once for each test.

use crate::log::Log;
use crate::seen::Key;
use crate::{test, Origin, Site};

// The first word of a key, which keeps the sorts of facts apart.
pub const HIT: u64 = 1;
pub const PLACE: u64 = 2;
pub const REACH: u64 = 3;
pub const LOCK: u64 = 4;
pub const USE: u64 = 5;
pub const HANDLE: u64 = 6;
const BLIND: u64 = 7;
pub const VIOLATION: u64 = 8;
pub const PANIC: u64 = 9;
const FIRST_EDGE: u64 = 10;

#[derive(Clone, Copy)]
pub enum Kind {
    Channel,
    Lock,
    Signal,
    Spawn,
    Join,
    Memory,
}

/// Logs a hand-over. The caller knows that its ends are in different threads.
pub fn edge(kind: Kind, from: Site, to: Site, object: Origin) {
    tagged_edge(kind, from, to, object, 0);
}

pub fn tagged_edge(kind: Kind, from: Site, to: Site, object: Origin, tag: u64) {
    let (test, made) = (test::current(), object.site());
    let sort = FIRST_EDGE + kind as u64;
    let key = Key::of([sort, pair(test, made.0), pair(from.0, to.0), tag]);
    once(key, move |log| {
        let kind = kind.name();
        object.describe(log);
        log.write(format_args!("edge {test} {kind} {from} {to} {made} {tag}"));
    });
}

/// Logs that a hand-over at this site may have gone unseen, so that it is not reported as missing.
pub fn blind(site: Site, reason: &str) {
    once(Key::of([BLIND, site.0.into()]), |log| {
        log.write(format_args!("blind 0 {site} {reason}"));
    });
}

#[inline(always)]
pub fn once(key: Key, write: impl FnOnce(&mut Log)) {
    if key.get().is_none() {
        write_first(key, write);
    }
}

#[cold]
#[inline(never)]
fn write_first(key: Key, write: impl FnOnce(&mut Log)) {
    Log::with(|log| key.insert(0, log).then(|| write(log)));
}

#[inline]
pub fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Channel => "channel",
            Self::Lock => "lock",
            Self::Signal => "signal",
            Self::Spawn => "spawn",
            Self::Join => "join",
            Self::Memory => "memory",
        }
    }
}
