//! `std::sync`.

pub use std::sync::*;

mod barrier;
mod condvar;
mod locking;
pub mod mpsc;
mod mutex;
mod rwlock;

pub use barrier::{Barrier, BarrierWaitResult};
pub use condvar::{Condvar, WaitTimeoutResult};
pub use mutex::{Mutex, MutexGuard};
pub use rwlock::RwLock;
