//! The buffer, and the probe that control passes.

use crate::format::{CELLS_IN_MARK, SET, UNSET};
use crate::layout::{HEADER, MARKS, STATE, TRAILER};
use core::ptr::addr_of;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// A dump needs all up to the end of the trailer.
pub const DUMP_BYTES: usize = HEADER.len() + MARKS + TRAILER.len();

#[repr(C, align(4))]
struct Buffer {
    header: [u8; HEADER.len()],
    marks: [AtomicU8; MARKS],
    trailer: [u8; TRAILER.len()],
    state: [AtomicU8; STATE],
}

/// A byte of what the runtime must remember to pair operations.
#[derive(Clone, Copy)]
pub struct Byte(&'static AtomicU8);

/// `used` keeps the stores of a firmware that never reads them, and leaves that to a debugger.
#[used]
#[no_mangle]
static THREADCHART: Buffer = Buffer {
    header: HEADER,
    marks: [const { AtomicU8::new(UNSET) }; MARKS],
    trailer: TRAILER,
    state: [const { AtomicU8::new(0) }; STATE],
};

/// One store, which no interrupt can tear.
#[cfg(not(all(target_arch = "arm", unoptimized)))]
#[inline(always)]
pub fn hit<const NUMBER: usize>() {
    set(NUMBER);
}

/// Without optimisation, even a plain store is a chain of calls.
#[cfg(all(target_arch = "arm", unoptimized))]
#[inline(always)]
pub fn hit<const NUMBER: usize>() {
    // SAFETY: This is the relaxed store to a mark, and every probe has one.
    unsafe {
        core::arch::asm!(
            "strb {value}, [{buffer}, {offset}]",
            value = in(reg) SET as usize,
            buffer = in(reg) addr_of!(THREADCHART),
            offset = in(reg) const { HEADER.len() + NUMBER },
            options(nostack, preserves_flags),
        );
    }
}

#[cfg_attr(unoptimized, inline(never))]
#[cfg_attr(not(unoptimized), inline(always))]
pub fn hit_among(first: usize, way: u32) {
    set(first + way as usize);
}

#[inline(always)]
pub fn set(mark: usize) {
    if let Some(mark) = THREADCHART.marks.get(mark) {
        mark.store(SET, Relaxed);
    }
}

pub fn unset(mark: usize) {
    THREADCHART.marks[mark].store(UNSET, Relaxed);
}

pub fn is_set(mark: usize) -> bool {
    THREADCHART.marks[mark].load(Relaxed) != UNSET
}

/// Nobody else may be setting a cell of this row.
pub fn set_cell(row: usize, cell: usize) {
    if crate::sink::is_sending() {
        return;
    }
    let mark = &THREADCHART.marks[row + cell / CELLS_IN_MARK];
    let bits = 0b11 << (cell % CELLS_IN_MARK * 2);
    mark.store(mark.load(Relaxed) & !bits | SET & bits, Relaxed);
}

/// A byte of the buffer as it is in memory, whatever the compiler knows of it.
pub fn dumped(offset: usize) -> u8 {
    assert!(offset < DUMP_BYTES);
    // SAFETY: The byte is in the buffer, and `AtomicU8` has the layout of `u8`.
    unsafe {
        addr_of!(THREADCHART)
            .cast::<u8>()
            .add(offset)
            .read_volatile()
    }
}

impl Byte {
    #[inline]
    pub fn at(offset: usize) -> Self {
        Self(&THREADCHART.state[offset])
    }

    #[inline]
    pub fn get(self) -> u8 {
        self.0.load(Relaxed)
    }

    /// A handler that preempts sees all that was done before, and nothing that is done after.
    #[inline]
    pub fn set(self, value: u8) {
        use core::sync::atomic::{compiler_fence, Ordering::SeqCst};
        compiler_fence(SeqCst);
        self.0.store(value, Relaxed);
        compiler_fence(SeqCst);
    }
}
