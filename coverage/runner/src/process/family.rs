//! The command, and all processes that descend from it.

use super::Ending;
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

/// The variable that names the stage in each process of a run.
pub const MARK: &str = "THREADCHART_STAGE";

pub struct Family {
    first: Pid,
    /// Of the command itself.
    pub ending: Option<Ending>,
    is_gone: bool,
    /// Children that we had before the command: a shell that `exec`s us may leave us some.
    strangers: Vec<Pid>,
}

impl Family {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let strangers = match process::waitid(WaitId::All, options) {
            Err(Errno::CHILD) => Vec::new(),
            _ => descendants(&[]),
        };
        // Orphans then become our children, so that none gets out of sight.
        #[cfg(target_os = "linux")]
        let _ = process::set_child_subreaper(Some(process::getpid()));
        Ok(Self {
            first: Pid::from_child(&command.spawn()?),
            ending: None,
            is_gone: false,
            strangers,
        })
    }

    pub fn is_gone(&self) -> bool {
        self.is_gone
    }

    pub fn reap(&mut self) {
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == self.first => {
                    self.ending = Some(match status.exit_status() {
                        Some(0) => Ending::Passed,
                        Some(status) => Ending::Failed(status),
                        None => Ending::Killed(status.terminating_signal().unwrap_or_default()),
                    });
                }
                Ok(Some(_)) | Err(Errno::INTR) => {}
                Ok(None) => {
                    let may_be_gone = self.ending.is_some() && !self.strangers.is_empty();
                    self.is_gone = may_be_gone && descendants(&self.strangers).is_empty();
                    return;
                }
                Err(_) => return self.is_gone = true,
            }
        }
    }

    pub fn members(&self) -> Vec<Pid> {
        descendants(&self.strangers)
    }

    /// Tells how many processes got it.
    pub fn signal(&self, signal: Signal) -> usize {
        if self.is_gone {
            return 0;
        }
        let mut members = self.members();
        if self.ending.is_none() && !members.contains(&self.first) {
            members.push(self.first);
        }
        members.retain(|&pid| process::kill_process(pid, signal).is_ok());
        members.len()
    }
}

/// The ids of processes that an earlier run in `stage` started. Known only where there is a `/proc`.
pub fn survivors(stage: &Path) -> Vec<String> {
    let mark = [MARK.as_bytes(), b"=", stage.as_os_str().as_bytes()].concat();
    let is_marked = |pid: &Pid| {
        let variables = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
        variables.split(|it| *it == 0).any(|it| it == mark)
    };
    let all = parents().into_iter().map(|(pid, _)| pid);
    all.filter(is_marked).map(|it| it.to_string()).collect()
}

/// Ours, each after its parent, so that no script goes on to its next step as its child ends.
fn descendants(except: &[Pid]) -> Vec<Pid> {
    let mut others = parents();
    others.retain(|(pid, _)| !except.contains(pid));
    let (mut found, mut next) = (vec![process::getpid()], 0);
    while let Some(&parent) = found.get(next) {
        found.extend(others.extract_if(.., |it| it.1 == parent).map(|it| it.0));
        next += 1;
    }
    found.split_off(1)
}

/// Each process with its parent.
#[cfg(target_os = "linux")]
fn parents() -> Vec<(Pid, Pid)> {
    let read = |entry: fs::DirEntry| {
        let pid = parse(entry.file_name().to_str()?)?;
        let fields = super::usage::read_fields(&entry.path())?;
        Some((pid, parse(fields.split_whitespace().nth(1)?)?))
    };
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(read).collect()
}

#[cfg(not(target_os = "linux"))]
fn parents() -> Vec<(Pid, Pid)> {
    let listed = Command::new("ps")
        .args(["-A", "-o", "pid=", "-o", "ppid="])
        .output();
    let listed = listed.map(|it| it.stdout).unwrap_or_default();
    let read = |line: &str| {
        let mut words = line.split_whitespace();
        Some((parse(words.next()?)?, parse(words.next()?)?))
    };
    String::from_utf8_lossy(&listed)
        .lines()
        .filter_map(read)
        .collect()
}

fn parse(word: &str) -> Option<Pid> {
    Pid::from_raw(word.parse().ok()?)
}
