//! What the patched copies of other libraries call. The patches are in `recipes`.

mod barrier;
mod call;
mod condition;
mod letters;
mod lock;
mod notify;
mod permits;
mod tasks;

pub use crate::{Envelope, Group, Mode, Origin, Site, Task};
pub use barrier::Rounds;
pub use call::{arm, awaited, Call};
pub use condition::Condition;
pub use letters::{open, seal, Versions};
pub use lock::Lock;
pub use notify::{Notifications, Waiter};
pub use permits::Permits;
pub use tasks::{as_task, Finished, Polled};

use std::sync::{Mutex, MutexGuard, PoisonError};

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
