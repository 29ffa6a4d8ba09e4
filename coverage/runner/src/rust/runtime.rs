//! Compiles the runtime and the stand-in for `std`, once for each compiler and target.

use super::invocation::Invocation;
use super::setup::{Service, Setup};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use threadchart_probe::rust::{RUNTIME, RUNTIME_SOURCES};
use xxhash_rust::xxh3::xxh3_64;

const STAND_IN: &str = "__threadchart_std";
/// The minor versions of Rust that the runtime needs, and that brought `spawn_unchecked`.
const OLDEST_RUST: u32 = 79;
const RUST_WITH_SPAWN_UNCHECKED: u32 = 82;
/// Unstable options that all crates of a program must agree on.
const SHARED_UNSTABLE_OPTIONS: [&str; 2] = ["sanitizer", "unstable-options"];

/// What a crate gets from us.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    Full,
    /// The runtime, but nothing under the name `std`.
    RuntimeOnly,
    /// Probes that do nothing, and need no `std`.
    Inert,
}

struct Runtime<'a> {
    is_inert: bool,
    setup: &'a Setup,
    invocation: &'a Invocation,
    /// What `rustc -vV` says.
    version: String,
    options: Vec<String>,
    folder: PathBuf,
}

/// The arguments that link them into the invocation's crate.
pub fn arguments(
    setup: &Setup,
    invocation: &Invocation,
    linkage: Linkage,
) -> io::Result<Vec<OsString>> {
    let runtime = Runtime::new(setup, invocation, linkage == Linkage::Inert)?;
    runtime.compile_once()?;
    let mut arguments = vec!["-L".into(), assignment("dependency", &runtime.folder)];
    for (name, library) in [(RUNTIME, RUNTIME), ("std", STAND_IN)] {
        let library = runtime.library(library);
        if library.exists() && (name == RUNTIME || linkage == Linkage::Full) {
            arguments.extend(["--extern".into(), assignment(name, &library)]);
        }
    }
    Ok(arguments)
}

/// Whether these [`arguments`] give a crate probes that do nothing.
pub fn are_inert(arguments: &[OsString]) -> bool {
    let folder = arguments
        .get(1)
        .and_then(|it| it.to_str()?.strip_prefix("dependency="));
    folder.is_some_and(|it| !library_in(it.as_ref(), STAND_IN).exists())
}

fn library_in(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("lib{name}.rlib"))
}

/// What the command prints; if it fails, an error with its message.
pub fn output(command: &mut Command) -> io::Result<String> {
    let output = command.output()?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr))),
    }
}

fn assignment(name: &str, path: &Path) -> OsString {
    let mut text = OsString::from(format!("{name}="));
    text.push(path);
    text
}

impl<'a> Runtime<'a> {
    fn new(setup: &'a Setup, invocation: &'a Invocation, is_inert: bool) -> io::Result<Self> {
        let version = output(invocation.compiler().arg("-vV"))?;
        let mut options = invocation.options(&["--target", "--sysroot"]);
        let is_shared = |it: &&str| SHARED_UNSTABLE_OPTIONS.iter().any(|on| it.starts_with(on));
        let unstable = invocation.values("-Z").filter(is_shared);
        options.extend(unstable.map(|it| format!("-Z{it}")));
        // Cargo gives these to some crates of a program only, and they must all get one runtime.
        let host = field(&version, "host").unwrap_or_default();
        if options.starts_with(&["--target".to_owned(), host.to_owned()]) {
            options.drain(..2);
        }
        if !options.iter().any(|it| it.ends_with(".json")) {
            options.retain(|it| it != "-Zunstable-options");
        }
        let key = xxh3_64(format!("{version}{options:?}{is_inert}").as_bytes());
        Ok(Self {
            folder: setup.home().join(format!("{key:016x}")),
            is_inert,
            setup,
            invocation,
            version,
            options,
        })
    }

    fn library(&self, name: &str) -> PathBuf {
        library_in(&self.folder, name)
    }

    fn minor_version(&self) -> Option<u32> {
        let release = field(&self.version, "release")?;
        release.split('.').nth(1)?.parse().ok()
    }

    fn compile_once(&self) -> io::Result<()> {
        let finished = self.folder.join("finished");
        if finished.exists() {
            return Ok(());
        }
        fs::create_dir_all(&self.folder)?;
        let lock = File::create(self.folder.join("lock"))?;
        lock.lock()?;
        if !finished.exists() {
            self.compile_all()?;
            File::create(finished)?;
        }
        Ok(())
    }

    fn compile_all(&self) -> io::Result<()> {
        if self.minor_version().is_some_and(|it| it < OLDEST_RUST) {
            let need = format!("measuring needs Rust 1.{OLDEST_RUST} or later");
            return Err(io::Error::other(need));
        }
        for (name, text) in RUNTIME_SOURCES {
            let path = self.folder.join("threadchart").join(name);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, text)?;
        }
        let inert = || output(&mut self.command(RUNTIME, "inert.rs")).map(drop);
        // WebAssembly has a `std`, but no files to map.
        if self.is_inert || self.options.iter().any(|it| it.starts_with("wasm")) {
            return inert();
        }
        match output(&mut self.command(RUNTIME, "lib.rs")) {
            Err(error) if error.to_string().contains("E0463") => inert(),
            result => result.and_then(|_| self.compile_stand_in()),
        }
    }

    fn compile_stand_in(&self) -> io::Result<()> {
        let mut command = self.command(STAND_IN, "std/lib.rs");
        let runtime = assignment(RUNTIME, &self.library(RUNTIME));
        command.arg("--extern").arg(runtime);
        if self.setup.service == Service::Threads {
            command.arg("--cfg=watches_threads");
        }
        if self.minor_version() >= Some(RUST_WITH_SPAWN_UNCHECKED) {
            command.arg("--cfg=has_spawn_unchecked");
        }
        output(&mut command).map(drop)
    }

    fn command(&self, name: &str, root: &str) -> Command {
        let mut command = self.invocation.compiler();
        command
            .arg(self.folder.join("threadchart").join(root))
            .args(["--crate-name", name, "--crate-type=rlib", "--edition=2021"])
            .args(["-Copt-level=2", "-Ccodegen-units=1", "--cap-lints=allow"])
            .args(&self.options)
            .arg("--out-dir")
            .arg(&self.folder)
            .env("THREADCHART_COPY", &self.setup.copy)
            .env("THREADCHART_LOGS_NOTE", self.setup.logs_note());
        command
    }
}

fn field<'a>(version: &'a str, name: &str) -> Option<&'a str> {
    let mut fields = version.lines().filter_map(|line| line.split_once(": "));
    fields.find(|field| field.0 == name).map(|field| field.1)
}
