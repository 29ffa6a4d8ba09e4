//! Has every Rust compiler that a command starts link the runtime, with no edit to the build.
//!
//! Cargo's wrapper, `rustdoc`, and the first `rustc` on the search path are links to this program.

mod builds;
mod cargo_config;
mod invocation;
mod libraries;
mod no_std;
mod runtime;
mod setup;
mod wrapper;

pub(crate) use builds::{BUILD_NOTES, builds, inert_crates};
pub(crate) use libraries::LIBRARY_NOTES;
pub use setup::Service;
pub use wrapper::as_compiler_wrapper;
pub(crate) use wrapper::exit_code;

use setup::{Role, Setup};
use std::ffi::OsString;
use std::path::Path;
use std::{env, fs, io};

pub(crate) const LOG_VARIABLE: &str = "THREADCHART_RUST_LOGS";

/// Gives the environment for the command. `runtime_folder` should last from one run to the next.
pub fn prepare(
    runtime_folder: &Path,
    log_folder: &Path,
    copy: &Path,
    service: Service,
) -> io::Result<Vec<(OsString, OsString)>> {
    let log_folder = std::path::absolute(log_folder)?;
    let users = |key| cargo_config::build_tool(key, copy).filter(|it| !Setup::is_ours(it));
    let setup = Setup {
        folder: std::path::absolute(runtime_folder)?,
        copy: fs::canonicalize(copy).or_else(|_| std::path::absolute(copy))?,
        service,
        wrapper: users("rustc-wrapper"),
        rustdoc: users("rustdoc"),
    };
    setup.install()?;
    fs::write(setup.logs_note(), log_folder.as_os_str().as_encoded_bytes())?;
    let search_path = env::var_os("PATH").unwrap_or_default();
    let folders = [setup.tools()].into_iter();
    let search_path = env::join_paths(folders.chain(env::split_paths(&search_path)));
    Ok(vec![
        ("PATH".into(), search_path.map_err(io::Error::other)?),
        ("RUSTC_WRAPPER".into(), setup.tool(Role::Wrapper).into()),
        ("RUSTDOC".into(), setup.tool(Role::Rustdoc).into()),
        (LOG_VARIABLE.into(), log_folder.into()),
    ])
}
