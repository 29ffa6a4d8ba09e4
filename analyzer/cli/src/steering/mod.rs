//! `cover --steer`, `cover --replay` and `confirm`.

pub mod confirm;
pub mod cover;
mod files;
mod json;
mod scene;
mod text;
