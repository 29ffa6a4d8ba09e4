//! What Linux says of the threads of a process.

use std::fs;
use std::path::Path;
use threadchart_probe::messages::Process;
use threadchart_steer::SystemThread;

/// The numbers of `futex`, and of `epoll_wait` and `epoll_pwait`. The time-out is the fourth
/// argument of each.
const CALLS: Option<(u64, &[u64])> = if cfg!(target_arch = "x86_64") {
    Some((202, &[232, 281]))
} else if cfg!(any(target_arch = "aarch64", target_arch = "riscv64")) {
    Some((98, &[22]))
} else {
    None
};

/// Empty where there is no `/proc`.
pub fn threads(process: Process) -> Vec<SystemThread> {
    let folder = Path::new("/proc").join(process.0.to_string());
    let name = fs::read_to_string(folder.join("comm")).unwrap_or_default();
    let tasks = fs::read_dir(folder.join("task"))
        .into_iter()
        .flatten()
        .flatten();
    let thread = |task: fs::DirEntry| {
        let id = task.file_name().to_str()?.parse().ok()?;
        let read = |name| fs::read_to_string(task.path().join(name)).unwrap_or_default();
        let (call, status, own_name) = (read("syscall"), read("status"), read("comm"));
        let switches = status.lines().filter(|it| it.contains("ctxt_switches"));
        let count = |line: &str| line.split_whitespace().nth(1)?.parse::<u64>().ok();
        Some(SystemThread {
            id,
            name: match u64::from(id) == process.0 {
                true => Some("main".to_owned()),
                false => (own_name != name).then(|| own_name.trim_end().to_owned()),
            },
            waits: status.contains("State:\tS") && waits_within(&folder, &call) == Some(true),
            switches: switches.filter_map(count).sum(),
        })
    };
    tasks.filter_map(thread).collect()
}

/// Whether the system call has no time limit, and only the process itself can end it.
fn waits_within(process: &Path, call: &str) -> Option<bool> {
    let ((futex, epolls), mut words) = (CALLS?, call.split_whitespace());
    let number = words.next()?.parse().ok()?;
    let arguments = words.map(|it| u64::from_str_radix(it.trim_start_matches("0x"), 16).ok());
    let [first, _, _, limit] = arguments.take(4).collect::<Option<Vec<_>>>()?[..] else {
        return None;
    };
    match epolls.contains(&number) {
        true => Some(limit as i32 == -1 && polls_nothing_outside(process, first)?),
        false => Some(number == futex && limit == 0),
    }
}

/// An idle async runtime polls an event counter for its wakers, and a socket pair for signals.
fn polls_nothing_outside(process: &Path, epoll: u64) -> Option<bool> {
    let details = fs::read_to_string(process.join(format!("fdinfo/{epoll}"))).ok()?;
    let unix_sockets = fs::read_to_string(process.join("net/unix")).unwrap_or_default();
    let mut sockets = 0;
    for line in details.lines().filter_map(|it| it.strip_prefix("tfd:")) {
        let target =
            fs::read_link(process.join("fd").join(line.split_whitespace().next()?)).ok()?;
        let target = target.to_str()?;
        // The inode is the last column of a socket that has no name.
        let is_nameless = |inode| {
            unix_sockets
                .lines()
                .any(|it| it.ends_with(&format!(" {inode}")))
        };
        match target
            .strip_prefix("socket:[")
            .and_then(|it| it.strip_suffix(']'))
        {
            Some(inode) if is_nameless(inode) => sockets += 1,
            None if target == "anon_inode:[eventfd]" => {}
            _ => return Some(false),
        }
    }
    Some(sockets <= 1 && children(process).is_empty())
}

/// The end of one comes as a signal.
fn children(process: &Path) -> String {
    let tasks = fs::read_dir(process.join("task"))
        .into_iter()
        .flatten()
        .flatten();
    (tasks.filter_map(|it| fs::read_to_string(it.path().join("children")).ok())).collect()
}
