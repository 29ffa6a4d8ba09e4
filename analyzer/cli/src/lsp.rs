//! The `lsp` command: the language server, on standard input and output.

use crate::commands::Answer;
use clap::Args;
use std::io;
use threadchart_lsp::{Ending, serve};

#[derive(Args)]
pub struct Lsp {
    /// Changes nothing; some editors always pass it
    #[arg(long)]
    stdio: bool,
}

/// The protocol asks for status 1 if the client ends it without `shutdown`.
pub fn run() -> Answer {
    match serve(io::stdin(), io::stdout().lock()) {
        Ending::AfterShutdown => Answer::Complete,
        Ending::Abrupt => Answer::GateFailed,
    }
}
