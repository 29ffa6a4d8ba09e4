//! The HTML report, and the presets that its evidence page names.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;

mod browser;
mod contents;
mod presets;
