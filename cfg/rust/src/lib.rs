//! Lowers one Rust file to threadchart's IR.
