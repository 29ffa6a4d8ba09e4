//! This program as Cargo's runner: it notes how each test program is started, so that we can start
//! it again without Cargo.

use crate::error::{At, Error};
use crate::mutation::crew::read_logs;
use crate::process::warden::Task;
use crate::rust::LOG_VARIABLE;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::SystemTime;
use std::{env, fs, io};

/// The first argument of a recorder.
pub const ROLE: &str = "--as-recorder";

const RECORD: &str = "record.json";
const LOGS: &str = "logs";
/// Begins the name of the folder that `rustdoc` builds a test in, and then removes.
const DOCTEST_FOLDER: &str = "/rustdoctest";

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub task: Task,
    pub is_doctest: bool,
    /// A doctest that should panic passes by failing. `None` after a signal.
    pub status: Option<i32>,
    begun: SystemTime,
}

/// A command of Cargo's with this program as the runner. One that the user has set for the target
/// comes first, and then nothing is recorded.
pub fn with_recorder(command: &[String], folder: &Path) -> io::Result<Vec<String>> {
    let program = env::current_exe()?;
    let words =
        [&*program.to_string_lossy(), ROLE, &folder.to_string_lossy()].map(toml::Value::from);
    let setting = format!(
        "target.'cfg(all())'.runner={}",
        toml::Value::Array(words.into())
    );
    let mut command = command.to_vec();
    let end = command
        .iter()
        .position(|it| it == "--")
        .unwrap_or(command.len());
    command.splice(end..end, ["--config".to_owned(), setting]);
    Ok(command)
}

/// `arguments` are the folder of the records, and the program with its own.
pub fn record(arguments: &[OsString]) -> io::Result<ExitCode> {
    let [records, command @ ..] = arguments else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let (program, rest) = command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let folder = tempfile::tempdir_in(records)?.keep();
    fs::create_dir(folder.join(LOGS))?;
    let begun = SystemTime::now();
    let mut run = Command::new(program);
    let status = run
        .args(rest)
        .env(LOG_VARIABLE, folder.join(LOGS))
        .status()?;

    let lasting = |word: &OsString| keep(word.to_str().ok_or(io::ErrorKind::InvalidData)?, &folder);
    let variables = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, lasting(&value).ok()?)));
    let mut task = Task {
        command: command.iter().map(lasting).collect::<io::Result<_>>()?,
        folder: env::current_dir()?,
        environment: BTreeMap::from_iter(variables),
    };
    task.command[0] = task.folder.join(&task.command[0]).to_string_lossy().into();
    let record = Record {
        task,
        is_doctest: program.to_string_lossy().contains(DOCTEST_FOLDER),
        status: status.code(),
        begun,
    };
    fs::write(folder.join(RECORD), serde_json::to_vec(&record)?)?;
    Ok(crate::rust::exit_code(status))
}

/// `word`; or, if it names a file that `rustdoc` will remove, the name of a copy in `folder`.
fn keep(word: &str, folder: &Path) -> io::Result<String> {
    let path = Path::new(word);
    let name = path
        .file_name()
        .filter(|_| word.contains(DOCTEST_FOLDER) && path.is_file());
    let Some(copy) = name.map(|it| folder.join(it)) else {
        return Ok(word.to_owned());
    };
    if !copy.exists() && fs::hard_link(path, &copy).is_err() {
        fs::copy(path, &copy)?;
    }
    Ok(copy.to_string_lossy().into_owned())
}

/// Each with its logs, in an order that is the same on every run.
pub fn read(records: &Path) -> Result<Vec<(Record, Vec<String>)>, Error> {
    let read = |folder: PathBuf| {
        let path = folder.join(RECORD);
        let text = fs::read(&path).at(&path)?;
        let mut record: Record = serde_json::from_slice(&text)
            .map_err(Into::into)
            .at(&path)?;
        // Cargo's job server is gone by the time that this is used.
        (record.task.environment).retain(|name, value| {
            name != "CARGO_MAKEFLAGS" && env::var(name).ok().as_ref() != Some(value)
        });
        Ok((record, read_logs(&folder.join(LOGS))?))
    };
    let folders = fs::read_dir(records).at(records)?.flatten();
    let mut all = folders
        .map(|it| read(it.path()))
        .collect::<Result<Vec<_>, Error>>()?;
    // Doctests run side by side.
    all.sort_by_cached_key(|(it, logs)| (it.is_doctest.then(|| logs.concat()), it.begun));
    Ok(all)
}
