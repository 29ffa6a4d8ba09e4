//! The rules, a file for each.

mod double_lock;

/// In the order of the reference.
pub static RULES: &[&crate::Rule] = &[&double_lock::RULE];
