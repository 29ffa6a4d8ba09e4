//! What the recipes in `runtime/rust/libraries` put hooks into.

pub struct Library {
    /// The packages that must have been compiled with hooks.
    pub packages: &'static [&'static str],
    /// Types and modules, as the library table names them.
    paths: &'static str,
    /// The functions of these that report their caller.
    functions: &'static str,
}

const LIBRARIES: &[Library] = &[
    Library {
        packages: &["lock_api", "parking_lot"],
        paths: "parking_lot::Mutex parking_lot::FairMutex parking_lot::ReentrantMutex \
                parking_lot::RwLock parking_lot::Condvar",
        functions: "lock lock_arc try_lock try_lock_for try_lock_until read read_arc \
                    read_recursive try_read try_read_for upgradable_read write write_arc try_write \
                    try_write_for notify_all notify_one wait wait_for wait_until wait_while",
    },
    Library {
        packages: &["crossbeam-channel"],
        paths: "crossbeam_channel::Sender crossbeam_channel::Receiver",
        functions: "send try_send send_timeout send_deadline recv try_recv recv_timeout \
                    recv_deadline for iter into_iter try_iter",
    },
    Library {
        packages: &["crossbeam-utils"],
        paths: "crossbeam crossbeam_utils::thread crossbeam_utils::thread::Scope \
                crossbeam_utils::thread::ScopedJoinHandle",
        functions: "scope spawn join",
    },
    Library {
        packages: &["flume"],
        paths: "flume::Sender flume::Receiver",
        functions: "send try_send send_timeout send_deadline send_async recv try_recv recv_timeout \
                    recv_deadline recv_async for iter into_iter try_iter drain",
    },
    Library {
        packages: &["threadpool"],
        paths: "threadpool::ThreadPool",
        functions: "execute join",
    },
    Library {
        packages: &["rayon-core"],
        paths: "rayon rayon::Scope rayon::ThreadPool rayon::iter::ParallelIterator rayon_core \
                rayon_core::Scope",
        functions: "spawn spawn_fifo join scope scope_fifo in_place_scope",
    },
    Library {
        packages: &["tokio"],
        paths: "tokio tokio::task tokio::task::JoinHandle tokio::task::JoinSet tokio::task::LocalSet \
                tokio::runtime::Runtime tokio::runtime::Handle tokio::time",
        functions: "spawn spawn_blocking spawn_local spawn_on join_all join_next join_next_with_id \
                    try_join_next shutdown",
    },
    Library {
        packages: &["tokio"],
        paths: "tokio::sync::mpsc::Sender tokio::sync::mpsc::UnboundedSender \
                tokio::sync::mpsc::WeakSender tokio::sync::mpsc::Receiver \
                tokio::sync::mpsc::UnboundedReceiver tokio::sync::oneshot::Sender \
                tokio::sync::oneshot::Receiver tokio::sync::broadcast::Sender \
                tokio::sync::broadcast::Receiver tokio::sync::watch::Sender \
                tokio::sync::watch::Receiver",
        functions: "send try_send send_timeout blocking_send send_replace send_modify \
                    send_if_modified recv try_recv recv_many poll_recv blocking_recv changed \
                    has_changed wait_for",
    },
    Library {
        packages: &["tokio"],
        paths: "tokio::sync::Mutex tokio::sync::RwLock tokio::sync::Notify tokio::sync::Semaphore \
                tokio::sync::Barrier",
        functions: "lock lock_owned blocking_lock try_lock try_lock_owned read read_owned \
                    blocking_read try_read try_read_owned write write_owned blocking_write \
                    try_write try_write_owned notified notify_last notify_one notify_waiters \
                    add_permits acquire acquire_owned acquire_many acquire_many_owned try_acquire \
                    try_acquire_owned try_acquire_many wait blocking_lock_owned blocking_read_owned \
                    blocking_write_owned blocking_acquire blocking_acquire_owned \
                    blocking_acquire_many",
    },
];

impl Library {
    pub fn of(path: &str) -> Option<&'static Self> {
        LIBRARIES.iter().find(|it| lists(it.paths, path))
    }

    pub fn reports(&self, function: &str) -> bool {
        lists(self.functions, function)
    }
}

/// Whether a function of this name can report its caller.
pub fn is_watched_name(name: &str) -> bool {
    LIBRARIES.iter().any(|it| it.reports(name))
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}
