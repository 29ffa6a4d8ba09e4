//! Serves tree-sitter's allocations from an arena for each thread, and the overflow from mimalloc.
//!
//! A parse makes many small nodes and frees them together. From free lists they would lie scattered,
//! and each would cost a cache miss; the arena hands them out in order, and starts over once all are
//! freed.

#![allow(unsafe_code, reason = "tree-sitter takes its allocator as C functions")]

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc};
use std::cell::Cell;
use std::ffi::c_void;
use std::io::{self, Write};

/// Enough for a file of a few thousand lines.
const ARENA_BYTES: usize = 4 << 20;
const ALIGNMENT: usize = 16;

struct Arena {
    /// Null until it is first needed. It is never freed.
    start: Cell<*mut c_void>,
    used: Cell<usize>,
    live_blocks: Cell<usize>,
}

thread_local! {
    static ARENA: Arena = const {
        Arena {
            start: Cell::new(std::ptr::null_mut()),
            used: Cell::new(0),
            live_blocks: Cell::new(0),
        }
    };
}

/// # Safety
///
/// Call it once, before any thread is started and before any other use of tree-sitter. Each parser
/// and tree of tree-sitter's must then stay on the thread that made it.
pub unsafe fn use_for_parsing() {
    let allocator = tree_sitter::Allocator {
        malloc,
        calloc,
        realloc,
        free,
    };
    // SAFETY: the functions are of one family, align as `malloc` does and never return null.
    unsafe { tree_sitter::set_allocator(Some(allocator)) }
}

impl Arena {
    fn take(&self, size: usize) -> Option<*mut c_void> {
        let used = self.used.get();
        if size >= ARENA_BYTES - used {
            return None;
        }
        if self.start.get().is_null() {
            // SAFETY: any size may be asked for.
            self.start.set(present(unsafe { mi_malloc(ARENA_BYTES) }));
        }
        self.used
            .set(used + size.max(1).next_multiple_of(ALIGNMENT));
        self.live_blocks.update(|count| count + 1);
        Some(self.start.get().wrapping_byte_add(used))
    }

    /// The used bytes from `block` on, if it lies in the arena.
    fn bytes_from(&self, block: *mut c_void) -> Option<usize> {
        let offset = block.addr().wrapping_sub(self.start.get().addr());
        (offset < self.used.get()).then(|| self.used.get() - offset)
    }

    fn release_one(&self) {
        self.live_blocks.update(|count| count - 1);
        if self.live_blocks.get() == 0 {
            self.used.set(0);
        }
    }
}

unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    let block = ARENA.with(|arena| arena.take(size));
    block.unwrap_or_else(|| present(unsafe { mi_malloc(size) }))
}

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    let bytes = count.saturating_mul(size);
    unsafe {
        let block = malloc(bytes);
        block.cast::<u8>().write_bytes(0, bytes);
        block
    }
}

unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    match ARENA.with(|arena| arena.bytes_from(block)) {
        // SAFETY: the block's size is not kept, so its neighbours may be copied too. They are in the
        // arena, before the new block.
        Some(readable) => unsafe {
            let moved = malloc(size).cast::<u8>();
            moved.copy_from_nonoverlapping(block.cast(), size.min(readable));
            free(block);
            moved.cast()
        },
        None if block.is_null() => unsafe { malloc(size) },
        None => present(unsafe { mi_realloc(block, size) }),
    }
}

unsafe extern "C" fn free(block: *mut c_void) {
    ARENA.with(|arena| match arena.bytes_from(block) {
        Some(_) => arena.release_one(),
        None => unsafe { mi_free(block) },
    });
}

/// tree-sitter does not check for null.
fn present(block: *mut c_void) -> *mut c_void {
    if block.is_null() {
        let _ = writeln!(io::stderr(), "error: out of memory while parsing");
        std::process::abort();
    }
    block
}

#[cfg(test)]
mod tests {
    #[allow(
        unused_imports,
        reason = "the benchmark includes this file without running its tests"
    )]
    use super::*;

    #[test]
    fn a_block_keeps_its_bytes_as_it_outgrows_the_arena() {
        unsafe {
            let first = calloc(3, 1);
            let mut block = realloc(std::ptr::null_mut(), 5);
            block.cast::<[u8; 5]>().write(*b"hello");
            for size in [100, ARENA_BYTES / 2, ARENA_BYTES, 2 * ARENA_BYTES] {
                block = realloc(block, size);
                assert_eq!(block.addr() % ALIGNMENT, 0);
                assert_eq!(&block.cast::<[u8; 5]>().read(), b"hello");
            }
            assert_eq!(first.cast::<[u8; 3]>().read(), [0; 3]);
            free(block);
            free(first);
        }
    }

    #[test]
    fn the_arena_starts_over_only_when_every_block_is_freed() {
        unsafe {
            let (first, second) = (malloc(0), malloc(8));
            free(first);
            let third = malloc(8);
            assert!(first < second && second < third);
            free(second);
            free(third);
            assert_eq!(malloc(8), first);
        }
    }
}
