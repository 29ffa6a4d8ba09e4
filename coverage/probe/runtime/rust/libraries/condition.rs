//! What takes the place of a library's condition variable, which cannot say whom it woke.

use super::call;
use crate::{Kind, Origin, WaitSet};
use std::time::Instant;

pub struct Condition {
    waiters: WaitSet,
    origin: Origin,
}

struct Unlock<F: FnOnce()>(Option<F>);

impl Condition {
    #[track_caller]
    pub const fn at_caller() -> Self {
        Self {
            waiters: WaitSet::new(),
            origin: Origin::caller(),
        }
    }

    /// Gives the number of waits that it ended.
    pub fn signal(&self, most: usize) -> usize {
        self.waiters.signal(call::site(), most)
    }

    /// Whether a signal came. The caller must lock again.
    pub fn wait(&self, deadline: Option<Instant>, unlock: impl FnOnce()) -> bool {
        let limit = deadline.map(|it| it.saturating_duration_since(Instant::now()));
        let signal = self.waiters.wait(Unlock(Some(unlock)), limit);
        if let Some(signal) = signal {
            signal.hand_over(Kind::Signal, call::site(), self.origin);
        }
        signal.is_some()
    }
}

impl<F: FnOnce()> Drop for Unlock<F> {
    fn drop(&mut self) {
        if let Some(unlock) = self.0.take() {
            unlock();
        }
    }
}
