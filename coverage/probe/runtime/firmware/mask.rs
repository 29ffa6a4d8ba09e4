//! Makes an operation and the note of it one step.
//!
//! Where there is no way to do that, [`crate::handover`] notices an overlap and gives up.

use crate::buffer::Byte;
use crate::layout::MASK;
use core::mem::{size_of, MaybeUninit};

/// Bytes of state: how deep the masking is, and then what the outermost must restore.
const DEPTH: usize = MASK;
const SAVED: usize = MASK + 1;
const _: () = assert!(size_of::<interrupts::State>() <= 8);

/// Each is followed by one [`release`].
pub fn acquire() {
    // SAFETY: It is released here or by the matching `release`, so sections nest.
    unsafe {
        let state = interrupts::acquire();
        let depth = Byte::at(DEPTH).get();
        Byte::at(DEPTH).set(depth + 1);
        if depth > 0 {
            return interrupts::release(state);
        }
        let bytes = core::ptr::from_ref(&state).cast::<u8>();
        for index in 0..size_of::<interrupts::State>() {
            Byte::at(SAVED + index).set(bytes.add(index).read());
        }
    }
}

pub fn release() {
    let mut state = MaybeUninit::<interrupts::State>::uninit();
    // SAFETY: These are the bytes of the state that `acquire` got, which is an integer or a `bool`.
    unsafe {
        let bytes = state.as_mut_ptr().cast::<u8>();
        for index in 0..size_of::<interrupts::State>() {
            bytes.add(index).write(Byte::at(SAVED + index).get());
        }
        let depth = Byte::at(DEPTH).get() - 1;
        Byte::at(DEPTH).set(depth);
        if depth == 0 {
            interrupts::release(state.assume_init());
        }
    }
}

/// The firmware's own, which knows of a second core or of a radio that must not be masked.
#[cfg(critical_section)]
mod interrupts {
    pub use critical_section::{acquire, release, RestoreState as State};
}

#[cfg(all(cortex_m, not(critical_section)))]
mod interrupts {
    use core::arch::asm;

    pub type State = u32;

    pub unsafe fn acquire() -> State {
        let primask;
        asm!("mrs {}, PRIMASK", "cpsid i", out(reg) primask, options(nostack, preserves_flags));
        primask
    }

    pub unsafe fn release(primask: State) {
        asm!("msr PRIMASK, {}", "isb", in(reg) primask, options(nostack, preserves_flags));
    }
}

#[cfg(not(any(cortex_m, critical_section)))]
mod interrupts {
    pub type State = u8;

    pub unsafe fn acquire() -> State {
        0
    }

    pub unsafe fn release(_: State) {}
}
