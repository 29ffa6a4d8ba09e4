//! From the operations that are under way, and the system's list of threads, to their stands.

use super::{Stand, State};
use threadchart_probe::messages::{Details, Listed};

/// A thread as the operating system sees it.
#[derive(Clone, Debug)]
pub struct SystemThread {
    pub id: u32,
    /// `None` if it has that of its process.
    pub name: Option<String>,
    /// With no time limit, for something that only its own process can do.
    pub waits: bool,
    /// How often it has left a processor.
    pub switches: u64,
}

/// `bystanders` run none of the program's code.
pub fn stands(
    entries: &[Listed],
    threads: &[SystemThread],
    bystanders: &[Option<u32>],
) -> Vec<Stand> {
    let on = |id| {
        let all = entries.iter();
        all.filter(move |it| matches!(it.details, Details::Rust { thread } if thread == id))
    };
    let stand = |thread: &SystemThread| {
        let state = if thread.waits {
            State::Waits
        } else {
            State::Moves
        };
        let innermost = on(Some(thread.id)).max_by_key(|it| it.progress);
        let stand = innermost.map_or(Stand::new(state, 0), |it| Stand::listed(it, state));
        // A thread with no name of its own has that of its starter.
        let is_inherited = (threads.iter()).any(|it| it.id < thread.id && it.name == thread.name);
        Stand {
            name: thread.name.clone().filter(|_| !is_inherited),
            progress: stand.progress + thread.switches,
            ..stand
        }
    };
    if threads.is_empty() {
        return Vec::new();
    }
    let own = (threads.iter()).filter(|it| !bystanders.contains(&Some(it.id)));
    // A future goes on only when a thread polls it, so it is stuck only when all of them are.
    let futures = on(None).map(|it| Stand::listed(it, State::Waits));
    own.map(stand).chain(futures).collect()
}
