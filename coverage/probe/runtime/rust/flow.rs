//! What the probes within one function call, beyond `hit`.
//!
//! It is part of `inert.rs` too, so it can use only `core` and the functions that both roots have.
