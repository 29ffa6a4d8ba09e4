//! The runtimes are compiled with the user's project, where no lint of ours sees them.

use crate::common::{Outcome, Tree};
use std::process::Command;
use threadchart_probe::java::runtime;
use threadchart_probe::rust::{RUNTIME, RUNTIME_SOURCES};

#[test]
fn the_java_runtime_compiles_without_a_warning() {
    let (tree, sources) = (Tree::new(&[]), runtime::sources());
    sources
        .iter()
        .for_each(|(name, text)| tree.write(name, text));
    let mut javac = Command::new("javac");
    // Newer compilers warn of release 8 itself. One template makes all queues, so some need none of
    // its casts, and they have no serial form of their own.
    javac.args(
        "-J-XX:TieredStopAtLevel=1 --release 8 -Xlint:all,-options,-cast,-serial -Werror -d out"
            .split(' '),
    );
    Outcome::of(javac.args(tree.files()).current_dir(tree.path(""))).exits(0);
}

#[test]
fn the_rust_runtime_is_formatted_and_passes_clippy() {
    let tree = Tree::new(&[("clippy.toml", "msrv = '1.79'")]);
    RUNTIME_SOURCES
        .iter()
        .for_each(|(name, text)| tree.write(name, text));
    let passes = |line: &str| {
        let mut words = line.split_whitespace();
        let mut tool = Command::new(words.next().unwrap());
        tool.args(words)
            .current_dir(tree.path(""))
            .env("CLIPPY_CONF_DIR", tree.path(""));
        let outcome = Outcome::of(
            tool.envs(["THREADCHART_COPY", "THREADCHART_LOGS_NOTE"].map(|it| (it, ""))),
        );
        assert_eq!(
            outcome.status,
            Some(0),
            "{line}\n{}{}",
            outcome.stdout,
            outcome.stderr
        );
    };
    passes("rustfmt --check --edition 2021 lib.rs inert.rs std/lib.rs");
    let clippy = "clippy-driver -Dwarnings --edition=2021 --crate-type=rlib --emit=metadata";
    passes(&format!("{clippy} inert.rs"));
    passes(&format!("{clippy} lib.rs --crate-name {RUNTIME}"));
    let watching = "--cfg=watches_threads";
    passes(&format!(
        "{clippy} std/lib.rs {watching} --extern {RUNTIME}=lib{RUNTIME}.rmeta"
    ));
}
