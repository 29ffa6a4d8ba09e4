//! The language server, as editors see it.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;

mod actions;
mod diagnostics;
mod editor;
mod hints;
mod navigation;
mod neovim;
mod protocol;
mod workspace;
