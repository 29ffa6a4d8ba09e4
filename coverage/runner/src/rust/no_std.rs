//! Compiles a crate that may have no `std`, and tries again with less of ours if that was in its way.

use super::runtime::Linkage;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::{fs, io};

/// What the compiler says, and what helps.
const REMEDIES: [(&str, Linkage); 3] = [
    // The crate gives the name to something of its own.
    ("`std` is ambiguous", Linkage::RuntimeOnly),
    ("cannot shadow names passed with", Linkage::RuntimeOnly),
    // It has a panic handler, and so has the `std` that the runtime needs.
    ("duplicate lang item", Linkage::Inert),
];

pub fn may_be(root: &Path) -> bool {
    fs::read_to_string(root).is_ok_and(|text| text.contains("no_std"))
}

pub fn compile(linked: impl Fn(Linkage) -> io::Result<Command>) -> io::Result<ExitStatus> {
    let mut command = linked(Linkage::Full)?;
    let mut child = command.stderr(Stdio::piped()).spawn()?;
    let output = child.stderr.take().map(BufReader::new);
    let mut messages = String::new();
    for line in output.into_iter().flat_map(|it| it.split(b'\n')) {
        let line = String::from_utf8_lossy(&line?).into_owned() + "\n";
        // Cargo starts other crates as soon as it hears of this one's metadata.
        match line.contains("\"artifact\":") {
            true => io::stderr().write_all(line.as_bytes())?,
            false => messages.push_str(&line),
        }
    }
    let status = child.wait()?;
    match REMEDIES.iter().find(|it| messages.contains(it.0)) {
        Some(&(_, linkage)) if !status.success() => {
            if linkage == Linkage::Inert {
                writeln!(
                    io::stderr(),
                    "warning: threadchart cannot measure a crate that has a panic handler"
                )?;
            }
            linked(linkage)?.status()
        }
        _ => io::stderr().write_all(messages.as_bytes()).map(|()| status),
    }
}
