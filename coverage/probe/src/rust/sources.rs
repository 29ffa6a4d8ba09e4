//! The source of the runtime, which the user's own compiler builds.

macro_rules! sources {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../../runtime/rust/", $path)))),*]
    };
}

/// Paths and texts. `lib.rs` is the root of the runtime, `inert.rs` that for targets without `std`,
/// and `std/lib.rs` that of the stand-in for `std`.
pub const RUNTIME_SOURCES: &[(&str, &str)] = sources![
    "envelope.rs",
    "fact.rs",
    "flow.rs",
    "hit.rs",
    "inert.rs",
    "lib.rs",
    "libraries/barrier.rs",
    "libraries/call.rs",
    "libraries/condition.rs",
    "libraries/letters.rs",
    "libraries/lock.rs",
    "libraries/mod.rs",
    "libraries/notify.rs",
    "libraries/permits.rs",
    "libraries/recipes/crossbeam-channel.toml",
    "libraries/recipes/crossbeam-utils.toml",
    "libraries/recipes/flume.toml",
    "libraries/recipes/lock_api.toml",
    "libraries/recipes/parking_lot.toml",
    "libraries/recipes/rayon-core.toml",
    "libraries/recipes/threadpool.toml",
    "libraries/recipes/tokio.toml",
    "libraries/tasks.rs",
    "log.rs",
    "memory/datum.rs",
    "memory/mod.rs",
    "memory/shadow.rs",
    "sections.rs",
    "seen.rs",
    "sink.rs",
    "site.rs",
    "std/lib.rs",
    "std/sync.rs",
    "std/sync/barrier.rs",
    "std/sync/condvar.rs",
    "std/sync/locking.rs",
    "std/sync/mpsc.rs",
    "std/sync/mutex.rs",
    "std/sync/rwlock.rs",
    "std/thread.rs",
    "steer/census.rs",
    "steer/line.rs",
    "steer/mod.rs",
    "task.rs",
    "test.rs",
    "wait_set.rs",
];
