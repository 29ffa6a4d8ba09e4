//! The language server. It keeps a live analysis for each workspace folder, and answers from it.
//!
//! One thread reads messages; the caller's takes them in order and does all the rest.

mod actions;
mod capabilities;
mod client;
mod diagnostics;
mod documents;
mod graph;
mod hints;
mod hover;
mod inbox;
mod ledger;
mod lenses;
mod lifecycle;
mod navigation;
mod notifications;
mod projects;
mod requests;
mod server;
mod text;
mod transport;
mod uri;
mod view;

pub use lifecycle::{Ending, serve};
pub use transport::read as read_message;
pub use uri::escape_path;

/// The server's name, and the source of its diagnostics.
const NAME: &str = "threadchart";
