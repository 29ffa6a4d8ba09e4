//! Hands tree-sitter's allocations to mimalloc.

#![allow(unsafe_code, reason = "tree-sitter takes its allocator as C functions")]

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
use std::ffi::c_void;

/// # Safety
///
/// Call it once, before any thread is started and before any other use of tree-sitter.
pub unsafe fn use_for_parsing() {
    let allocator = tree_sitter::Allocator {
        malloc,
        calloc,
        realloc,
        free: mi_free,
    };
    // SAFETY: the functions are of one family, align as `malloc` does and never return null.
    unsafe { tree_sitter::set_allocator(Some(allocator)) }
}

unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    present(unsafe { mi_malloc(size) })
}

unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    present(unsafe { mi_calloc(count, size) })
}

unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    present(unsafe { mi_realloc(block, size) })
}

/// tree-sitter does not check for null.
fn present(block: *mut c_void) -> *mut c_void {
    if block.is_null() {
        eprintln!("error: out of memory while parsing");
        std::process::abort();
    }
    block
}
