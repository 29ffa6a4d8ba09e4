//! Builds firmware with plain Cargo, and runs it in QEMU.

use crate::common::Outcome;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

const TARGET: &str = "thumbv7m-none-eabi";
const MACHINE: &str = "-cpu cortex-m3 -machine lm3s6965evb -display none -nic none";
/// For a firmware that hangs.
const PATIENCE: &str = "600";

/// What the compiler needs to find `core` for the target: nothing, if rustup has it.
static FLAGS: LazyLock<String> = LazyLock::new(|| {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/firmware-target");
    let outcome = Outcome::of(Command::new(script).arg(TARGET).arg(build_folder()));
    outcome.exits(0).stdout.trim().to_owned()
});

/// All tests share it, so that dependencies are built once.
fn build_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("firmware")
}

/// A shell command for `cargo ARGUMENTS`.
pub fn cargo_line(arguments: &str) -> String {
    let flags = match FLAGS.as_str() {
        "" => String::new(),
        flags => format!("CARGO_TARGET_THUMBV7M_NONE_EABI_RUSTFLAGS='{flags}'"),
    };
    let folder = build_folder();
    let folder = folder.display();
    format!("{flags} CARGO_TARGET_DIR='{folder}' timeout {PATIENCE} cargo --locked {arguments}")
}

#[track_caller]
pub fn cargo(folder: &Path, arguments: &str) -> Outcome {
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &cargo_line(arguments)])
        .current_dir(folder);
    Outcome::of(shell.env_remove("RUSTFLAGS").stdin(Stdio::null())).exits(0)
}

/// Runs the last build with no semihosting, so that its exit faults, and then saves all RAM.
pub fn save_ram(binary: &str, file: &Path) {
    let mut qemu = Command::new("timeout")
        .args([
            PATIENCE,
            "qemu-system-arm",
            "-serial",
            "null",
            "-monitor",
            "stdio",
        ])
        .args(MACHINE.split(' '))
        .arg("-kernel")
        .arg(build_folder().join(TARGET).join("debug").join(binary))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut monitor = qemu.stdin.take().unwrap();
    let mut answers = BufReader::new(qemu.stdout.take().unwrap()).lines();
    loop {
        writeln!(monitor, "info registers").unwrap();
        let mut lines = answers.by_ref().map(Result::unwrap);
        let status = lines.find(|it| it.starts_with("XPSR=")).unwrap();
        // Exception 3 is the hard fault.
        if &status[11..13] == "03" {
            break;
        }
    }
    writeln!(
        monitor,
        "pmemsave 0x20000000 65536 \"{}\"\nquit",
        file.display()
    )
    .unwrap();
    answers.for_each(drop);
    assert!(qemu.wait().unwrap().success());
}
