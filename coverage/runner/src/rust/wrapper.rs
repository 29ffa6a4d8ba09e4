//! This program in the place of `rustc`, `rustdoc` or Cargo's wrapper.

use super::invocation::Invocation;
use super::libraries::Library;
use super::runtime::{self, Linkage};
use super::setup::{Role, Service, Setup};
use super::{builds, no_std};
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::{env, fs, io};

/// Runs the compiler, if this process was started by one of the links of [`super::prepare`].
pub fn as_compiler_wrapper() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    let program = PathBuf::from(arguments.next()?);
    let role = Role::of(&program)?;
    Some(
        run(role, &program, arguments.collect()).unwrap_or_else(|error| {
            let _ = writeln!(
                io::stderr(),
                "error: threadchart could not compile with its runtime: {error}"
            );
            ExitCode::FAILURE
        }),
    )
}

fn run(role: Role, program: &Path, mut arguments: Vec<OsString>) -> io::Result<ExitCode> {
    let setup = Setup::find(program)?;
    let mut tools = tools(role, &setup, &mut arguments);
    let last = tools.last().ok_or(io::ErrorKind::InvalidInput)?;
    let rustc = match role {
        Role::Rustdoc => rustc_beside(last),
        _ => last.clone(),
    };
    let invocation = Invocation::new(rustc, arguments);
    if role == Role::Wrapper {
        tools.splice(..0, setup.wrapper.clone());
    }
    let command = |additions: &[OsString]| {
        let mut command = Command::new(&tools[0]);
        command.args(&tools[1..]).args(&invocation.toolchain);
        command.args(additions).args(&invocation.arguments);
        command
    };
    let only_notes = setup.service == Service::Notes;
    if invocation.asks_for_version() && !only_notes {
        // To Cargo this is another compiler, so it mixes our crates with no others.
        let (version, ours) = (runtime::output(&mut command(&[]))?, setup.fingerprint());
        writeln!(io::stdout(), "{version}threadchart: {ours}")?;
        return Ok(ExitCode::SUCCESS);
    }
    if invocation.has_runtime() && !only_notes || !invocation.needs_runtime() {
        return replace_process(command(&[]));
    }
    let root = invocation
        .crate_root()
        .and_then(|it| fs::canonicalize(it).ok());
    let in_copy = root
        .as_ref()
        .and_then(|it| it.strip_prefix(&setup.copy).ok());
    // Bad options are for the compiler itself to report.
    let noted = in_copy.filter(|_| role != Role::Rustdoc);
    let note = noted.and_then(|root| builds::Note::new(&setup, &invocation, root).ok()?);
    if only_notes {
        note.iter().for_each(|it| it.write(false));
        return replace_process(command(&[]));
    }
    let linked = |linkage| {
        let mut additions = runtime::arguments(&setup, &invocation, linkage)?;
        (note.iter()).for_each(|it| it.write(runtime::are_inert(&additions)));
        // Other source has no probes, and a test or a build script may be asking for its warnings.
        additions.extend(in_copy.map(|_| "--cap-lints=allow".into()));
        Ok(command(&additions))
    };
    if role != Role::Rustdoc
        && let Some(library) = Library::of(&setup, &invocation)
        && let Some(status) = library.compile(&linked(Linkage::Full)?)?
    {
        return Ok(exit_code(status));
    }
    match root.as_deref().filter(|_| role != Role::Rustdoc) {
        Some(root) if no_std::may_be(root) => no_std::compile(linked).map(exit_code),
        _ => replace_process(linked(Linkage::Full)?),
    }
}

/// The programs to run, each as the argument of the one before. They are taken from `arguments`.
fn tools(role: Role, setup: &Setup, arguments: &mut Vec<OsString>) -> Vec<PathBuf> {
    let named: Vec<PathBuf> = match (role, &setup.rustdoc) {
        (Role::Wrapper, _) => {
            // Clippy, or another wrapper for the workspace, stands before the compiler.
            let inner = env::var_os("RUSTC_WORKSPACE_WRAPPER");
            let is_nested = inner.as_ref() == arguments.first()
                || arguments.get(1).and_then(|it| Role::of(it.as_ref())) == Some(Role::Rustc)
                    && Path::new(&arguments[1]).extension() != Some("rs".as_ref());
            let count = arguments.len().min(1 + usize::from(is_nested));
            arguments.drain(..count).map(PathBuf::from).collect()
        }
        (Role::Rustdoc, Some(users)) => vec![users.clone()],
        _ => vec![role.name().into()],
    };
    named.iter().map(|tool| Setup::real(tool)).collect()
}

fn rustc_beside(rustdoc: &Path) -> PathBuf {
    let name = format!("{}{}", Role::Rustc.name(), env::consts::EXE_SUFFIX);
    let beside = Some(rustdoc.with_file_name(&name)).filter(|it| it.is_file());
    let chosen = env::var_os("RUSTC").map(PathBuf::from).or(beside);
    Setup::real(&chosen.unwrap_or(name.into()))
}

pub(crate) fn exit_code(status: ExitStatus) -> ExitCode {
    ExitCode::from(
        status
            .code()
            .and_then(|it| it.try_into().ok())
            .unwrap_or(1u8),
    )
}

#[cfg(unix)]
fn replace_process(mut command: Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn replace_process(mut command: Command) -> io::Result<ExitCode> {
    command.status().map(exit_code)
}
