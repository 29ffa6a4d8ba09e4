//! Finds the data that an expression leads to. This compiles whatever its type turns out to be.

use crate::seen::Key;
use std::collections::*;
use std::num::NonZeroUsize;
use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::*;

/// The bytes of a datum that are compared.
const LONGEST_PRINT: usize = 64;
const SORT_BITS: u32 = 2;
/// For a collection that goes on changing. No [`Key`] has these bits.
pub(super) const ANY_DIGEST: u64 = 0;

/// Two words, also in an `Option`, so that unoptimised code passes it in registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Datum {
    pub(super) address: usize,
    /// Its size, and its sort in the low bits.
    shape: NonZeroUsize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Atomic = 1,
    Collection = 2,
    Field = 3,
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

const fn shape<T>(sort: Sort) -> NonZeroUsize {
    NonZeroUsize::MIN.saturating_add((std::mem::size_of::<T>() << SORT_BITS | sort as usize) - 1)
}

impl Datum {
    pub(super) const NOTHING: Self = Self {
        address: 0,
        shape: shape::<()>(Sort::Field),
    };

    #[inline(always)]
    pub fn field<T>(place: *const T) -> Option<Self> {
        Some(Self {
            address: place as usize,
            shape: const { shape::<T>(Sort::Field) },
        })
    }

    #[inline(always)]
    fn shared<T: Shared>(value: &T) -> Option<Self> {
        Some(Self {
            address: value as *const T as usize,
            shape: const { shape::<T>(T::SORT) },
        })
    }

    /// The same for a datum each time, and seldom for two.
    pub(super) fn bits(self) -> u64 {
        self.address as u64 ^ (self.shape.get() as u64) << 48
    }

    pub(super) fn sort(self) -> Sort {
        match self.shape.get() % (1 << SORT_BITS) {
            1 => Sort::Atomic,
            2 => Sort::Collection,
            _ => Sort::Field,
        }
    }

    fn size(self) -> usize {
        self.shape.get() >> SORT_BITS
    }

    /// An atomic's value. Otherwise it shows whether something unwatched has changed the datum.
    #[inline(always)]
    pub(super) fn fingerprint(self) -> u64 {
        if self.sort() != Sort::Atomic {
            return self.digest();
        }
        let address = self.address;
        // SAFETY: the access that is under way keeps the datum alive.
        unsafe {
            match self.size() {
                1 => (*(address as *const AtomicU8)).load(Relaxed).into(),
                2 => (*(address as *const AtomicU16)).load(Relaxed).into(),
                4 => (*(address as *const AtomicU32)).load(Relaxed).into(),
                _ => (*(address as *const AtomicU64)).load(Relaxed),
            }
        }
    }

    #[inline(never)]
    fn digest(self) -> u64 {
        let mut words = [0; LONGEST_PRINT / 8 + 1];
        for index in 0..self.size().min(LONGEST_PRINT) {
            // SAFETY: the access that is under way keeps the datum alive, and other threads from
            // it. Padding is read as whatever it holds.
            let byte = unsafe { (self.address as *const u8).add(index).read_volatile() };
            words[index / 8] |= u64::from(byte) << (index % 8 * 8);
        }
        if self.sort() == Sort::Collection {
            words[LONGEST_PRINT / 8] = UNKNOWN_WRITES.load(Relaxed);
        }
        Key::of(words).bits()
    }
}

impl<'a, T: ?Sized> Seen<'a, T, 0> {
    #[inline(always)]
    pub fn new(value: &'a T) -> Self {
        Self(value)
    }
}

impl<T: Shared> Seen<'_, T, 0> {
    #[inline(always)]
    pub fn datum(&self) -> Option<Datum> {
        Datum::shared(self.0)
    }
}

impl<T: ?Sized + Deref<Target: Shared>> Seen<'_, T, 1> {
    #[inline(always)]
    pub fn datum(&self) -> Option<Datum> {
        Datum::shared(&**self.0)
    }
}

impl<T: ?Sized + Deref<Target: Deref<Target: Shared>>> Seen<'_, T, 2> {
    #[inline(always)]
    pub fn datum(&self) -> Option<Datum> {
        Datum::shared(&***self.0)
    }
}

impl<T: ?Sized + Deref<Target: Deref<Target: Deref<Target: Shared>>>> Seen<'_, T, 3> {
    #[inline(always)]
    pub fn datum(&self) -> Option<Datum> {
        Datum::shared(&****self.0)
    }
}

impl<T: ?Sized> Seen<'_, T, 4> {
    #[inline(always)]
    pub fn datum(&self) -> Option<Datum> {
        None
    }
}

macro_rules! deeper {
    ($($depth:literal)*) => {$(
        impl<'a, T: ?Sized> Deref for Seen<'a, T, $depth> {
            type Target = Seen<'a, T, { $depth + 1 }>;

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                // SAFETY: both are the one reference.
                unsafe { &*(self as *const Self as *const Self::Target) }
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
