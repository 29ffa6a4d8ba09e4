//! Finds the data that an expression leads to. This compiles whatever its type turns out to be.

use crate::seen::Key;
use std::collections::*;
use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::*;

/// The bytes of a datum that are compared.
const LONGEST_PRINT: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Datum {
    pub(super) address: usize,
    pub(super) size: usize,
    pub(super) sort: Sort,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Atomic,
    Collection,
    Field,
}

/// The atomics and collections that are watched.
pub trait Shared: Sized {
    const SORT: Sort;
}

/// A value, to be dereferenced `DEPTH` times. Method look-up tries each depth in turn.
#[repr(transparent)]
pub struct Seen<'a, T: ?Sized, const DEPTH: u8>(&'a T);

/// A write through a slice may have changed any collection.
static UNKNOWN_WRITES: AtomicU64 = AtomicU64::new(0);

pub fn note_unknown_write() {
    UNKNOWN_WRITES.fetch_add(1, Relaxed);
}

impl Datum {
    #[inline]
    pub fn field<T>(place: *const T) -> Option<Self> {
        Self::new(place, Sort::Field)
    }

    #[inline]
    fn new<T>(place: *const T, sort: Sort) -> Option<Self> {
        Some(Self {
            address: place as usize,
            size: std::mem::size_of::<T>(),
            sort,
        })
    }

    fn shared<T: Shared>(value: &T) -> Option<Self> {
        Self::new(value, T::SORT)
    }

    /// An atomic's value. Otherwise it shows whether something unwatched has changed the datum.
    pub(super) fn fingerprint(self) -> u64 {
        let Self { address, size, .. } = self;
        // SAFETY: the access that is under way keeps the datum alive, and other threads from it
        // unless it is atomic. Padding is read as whatever it holds.
        unsafe {
            match (self.sort, size) {
                (Sort::Atomic, 1) => (*(address as *const AtomicU8)).load(Relaxed).into(),
                (Sort::Atomic, 2) => (*(address as *const AtomicU16)).load(Relaxed).into(),
                (Sort::Atomic, 4) => (*(address as *const AtomicU32)).load(Relaxed).into(),
                (Sort::Atomic, _) => (*(address as *const AtomicU64)).load(Relaxed),
                (sort, _) => {
                    let mut words = [0; LONGEST_PRINT / 8 + 1];
                    for index in 0..size.min(LONGEST_PRINT) {
                        let byte = (address as *const u8).add(index).read_volatile();
                        words[index / 8] |= u64::from(byte) << (index % 8 * 8);
                    }
                    if sort == Sort::Collection {
                        words[LONGEST_PRINT / 8] = UNKNOWN_WRITES.load(Relaxed);
                    }
                    Key::of(words).bits()
                }
            }
        }
    }
}

impl<'a, T: ?Sized> Seen<'a, T, 0> {
    pub fn new(value: &'a T) -> Self {
        Self(value)
    }
}

impl<T: Shared> Seen<'_, T, 0> {
    pub fn datum(&self) -> Option<Datum> {
        Datum::shared(self.0)
    }
}

impl<T: ?Sized + Deref<Target: Shared>> Seen<'_, T, 1> {
    pub fn datum(&self) -> Option<Datum> {
        Datum::shared(&**self.0)
    }
}

impl<T: ?Sized + Deref<Target: Deref<Target: Shared>>> Seen<'_, T, 2> {
    pub fn datum(&self) -> Option<Datum> {
        Datum::shared(&***self.0)
    }
}

impl<T: ?Sized + Deref<Target: Deref<Target: Deref<Target: Shared>>>> Seen<'_, T, 3> {
    pub fn datum(&self) -> Option<Datum> {
        Datum::shared(&****self.0)
    }
}

impl<T: ?Sized> Seen<'_, T, 4> {
    pub fn datum(&self) -> Option<Datum> {
        None
    }
}

macro_rules! deeper {
    ($($depth:literal)*) => {$(
        impl<'a, T: ?Sized> Deref for Seen<'a, T, $depth> {
            type Target = Seen<'a, T, { $depth + 1 }>;

            fn deref(&self) -> &Self::Target {
                // SAFETY: both are the one reference.
                unsafe { &*std::ptr::from_ref(self).cast() }
            }
        }
    )*};
}

deeper!(0 1 2 3);

macro_rules! shared {
    ($sort:ident: $($name:ident $(<$($parameter:ident),*>)?),*) => {$(
        impl $(<$($parameter),*>)? Shared for $name $(<$($parameter),*>)? {
            const SORT: Sort = Sort::$sort;
        }
    )*};
}

shared!(Atomic: AtomicBool, AtomicPtr<T>, AtomicUsize, AtomicIsize);
shared!(Atomic: AtomicU8, AtomicU16, AtomicU32, AtomicU64);
shared!(Atomic: AtomicI8, AtomicI16, AtomicI32, AtomicI64);
shared!(Collection: Vec<T>, VecDeque<T>, LinkedList<T>, BinaryHeap<T>);
shared!(Collection: HashSet<T, S>, HashMap<K, V, S>, BTreeSet<T>, BTreeMap<K, V>);

impl<T, const N: usize> Shared for [T; N] {
    const SORT: Sort = Sort::Collection;
}
