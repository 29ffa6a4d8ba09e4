//! What `cover` measures within functions, with the real compilers.

#[path = "../common/mod.rs"]
mod common;
mod constructs;
mod oracle;

use common::{Outcome, Tree};

/// Runs a shell command under `cover`, with the copy in a folder of its own.
fn cover(tree: &Tree, options: &[&str], command: &str) -> Outcome {
    let work = tempfile::tempdir().unwrap();
    let start = [
        "cover",
        ".",
        "--format",
        "json",
        "--work",
        work.path().to_str().unwrap(),
    ];
    tree.run(&[&start, options, &["--", "sh", "-c", command]].concat())
}
