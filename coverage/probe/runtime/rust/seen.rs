//! The facts that are in the log already. Reading takes no lock.

use crate::log::Log;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize};

const FIRST_CAPACITY: usize = 256;

/// A fingerprint, never 0. If two facts shared one, the second would be lost, and nothing claimed.
#[derive(Clone, Copy)]
pub struct Key(u64);

struct Slot {
    key: AtomicU64,
    value: AtomicUsize,
}

/// Open addressing. An outgrown array is not freed, since a reader may still be in it.
static SLOTS: AtomicPtr<&'static [Slot]> = AtomicPtr::new(std::ptr::null_mut());
static COUNT: AtomicUsize = AtomicUsize::new(0);

impl Key {
    /// Each word is mixed by itself, so that none waits for another and constants cost nothing.
    #[inline(always)]
    pub fn of<const N: usize>(words: [u64; N]) -> Self {
        let factors = const { factors::<N>() };
        let mixed = (0..N).map(|it| mix(words[it], factors[it]));
        Self(mixed.fold(0, u64::wrapping_add).max(1))
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn get(self) -> Option<usize> {
        let slot = self.slot(slots())?;
        (slot.key.load(Acquire) == self.0).then(|| slot.value.load(Relaxed))
    }

    /// False if it was there.
    pub fn insert(self, value: usize, _: &mut Log) -> bool {
        if self.get().is_some() {
            return false;
        }
        if COUNT.load(Relaxed) >= slots().len() / 2 && grow().is_none() {
            return false;
        }
        COUNT.fetch_add(1, Relaxed);
        self.put(value, slots());
        true
    }

    fn put(self, value: usize, slots: &[Slot]) {
        if let Some(slot) = self.slot(slots) {
            slot.value.store(value, Relaxed);
            slot.key.store(self.0, Release);
        }
    }

    /// Its own, or the free one that it would get.
    #[inline]
    fn slot(self, slots: &[Slot]) -> Option<&Slot> {
        let mut index = self.0 as usize;
        loop {
            let slot = slots.get(index & slots.len().wrapping_sub(1))?;
            if [0, self.0].contains(&slot.key.load(Relaxed)) {
                return Some(slot);
            }
            index = index.wrapping_add(1);
        }
    }
}

const fn mix(word: u64, factor: u64) -> u64 {
    let product = (word ^ 0x243f_6a88_85a3_08d3) as u128 * factor as u128;
    (product >> 64) as u64 ^ product as u64
}

/// Odd numbers that look random.
const fn factors<const N: usize>() -> [u64; N] {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let (mut factors, mut index) = ([GOLDEN; N], 1);
    while index < N {
        factors[index] = mix(factors[index - 1], GOLDEN) | 1;
        index += 1;
    }
    factors
}

#[inline]
fn slots() -> &'static [Slot] {
    // SAFETY: it is null, or was leaked by `grow`.
    unsafe { SLOTS.load(Acquire).as_ref() }.map_or(&[], |slots| slots)
}

fn grow() -> Option<()> {
    // SAFETY: zeros are valid atomics.
    let larger = unsafe { zeroed::<Slot>(FIRST_CAPACITY.max(2 * slots().len()))? };
    for slot in slots().iter().filter(|slot| slot.key.load(Relaxed) != 0) {
        Key(slot.key.load(Relaxed)).put(slot.value.load(Relaxed), larger);
    }
    // The optimiser of Rust 1.79 crashes if it sees that this is the only allocation stored here.
    let larger = std::hint::black_box(leak(larger)?);
    SLOTS.store(std::ptr::from_ref(larger).cast_mut(), Release);
    Some(())
}

/// Lasting memory from the system's allocator, whose pages cost nothing until they are written.
///
/// # Safety
/// Zeros must be a valid `T`, and the size must not be 0.
pub unsafe fn zeroed<T>(count: usize) -> Option<&'static [T]> {
    let first = System.alloc_zeroed(Layout::array::<T>(count).ok()?);
    (!first.is_null()).then(|| std::slice::from_raw_parts(first.cast(), count))
}

/// A lasting copy, from the system's allocator.
pub fn leak<T>(value: T) -> Option<&'static T> {
    const { assert!(std::mem::size_of::<T>() > 0) };
    // SAFETY: the memory is checked, and written before it is lent.
    unsafe {
        let place = std::ptr::NonNull::new(System.alloc(Layout::new::<T>()))?.cast::<T>();
        place.as_ptr().write(value);
        Some(place.as_ref())
    }
}
