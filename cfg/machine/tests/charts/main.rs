//! The statecharts of small programs, from source text to their behaviour and their files.

mod channels;
mod formats;
mod locks;
mod search;
mod signals;
mod source;
mod structure;
mod threads;
