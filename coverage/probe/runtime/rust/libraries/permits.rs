//! Who gave each permit of a fair semaphore. The oldest permit goes to the oldest request.

use super::{call, locked};
use crate::{Kind, Origin, Stamp};
use std::collections::VecDeque;
use std::fmt;
use std::sync::Mutex;

/// Beyond this many, the oldest batches lose their givers.
const MOST_BATCHES: usize = 1 << 12;

pub struct Permits {
    ledger: Mutex<Ledger>,
    origin: Origin,
}

/// A place in the queue, until it is dropped.
pub struct Request<'a> {
    permits: &'a Permits,
    id: u64,
}

struct Ledger {
    /// The oldest permits, which nobody gave.
    initial: usize,
    batches: VecDeque<(Stamp, usize)>,
    /// Each with the number of permits that it asks for.
    requests: VecDeque<(u64, usize)>,
    next_id: u64,
}

impl Permits {
    #[track_caller]
    pub const fn at_caller(initial: usize) -> Self {
        let ledger = Ledger {
            initial,
            batches: VecDeque::new(),
            requests: VecDeque::new(),
            next_id: 0,
        };
        Self {
            ledger: Mutex::new(ledger),
            origin: Origin::caller(),
        }
    }

    /// Comes before the semaphore has them.
    pub fn add(&self, count: usize) {
        let (mut ledger, giver) = (locked(&self.ledger), Stamp::new(call::site()));
        match ledger.batches.back_mut() {
            Some(last) if last.0 == giver => last.1 = last.1.saturating_add(count),
            _ if count == 0 => {}
            _ => ledger.batches.push_back((giver, count)),
        }
        if ledger.batches.len() > MOST_BATCHES {
            let oldest = ledger.batches.pop_front().map_or(0, |it| it.1);
            ledger.initial = ledger.initial.saturating_add(oldest);
        }
    }

    pub fn request(&self, count: usize) -> Request<'_> {
        let mut ledger = locked(&self.ledger);
        ledger.next_id += 1;
        let id = ledger.next_id;
        ledger.requests.push_back((id, count));
        Request { permits: self, id }
    }

    pub fn forgotten(&self, count: usize) -> usize {
        locked(&self.ledger).take(usize::MAX, count, |_| {});
        count
    }
}

impl Request<'_> {
    pub fn answered<T, E>(self, answer: Result<T, E>) -> Result<T, E> {
        let mut ledger = locked(&self.permits.ledger);
        let index = ledger.requests.iter().position(|it| it.0 == self.id);
        if let Some(index) = index.filter(|_| answer.is_ok()) {
            let count = ledger.requests.remove(index).map_or(0, |it| it.1);
            let log = |it: Stamp| it.hand_over(Kind::Signal, call::site(), self.permits.origin);
            ledger.take(index, count, log);
        }
        drop(ledger);
        answer
    }
}

impl Drop for Request<'_> {
    fn drop(&mut self) {
        (locked(&self.permits.ledger).requests).retain(|it| it.0 != self.id);
    }
}

impl Ledger {
    /// Takes the first permits that are not due to the `earlier` requests.
    fn take(&mut self, earlier: usize, mut count: usize, mut given: impl FnMut(Stamp)) {
        let due = self.requests.iter().take(earlier).map(|it| it.1);
        let due = due.fold(0, usize::saturating_add);
        let all = self.batches.iter().map(|it| it.1);
        let all = all.fold(self.initial, usize::saturating_add);
        let mut skip = due.min(all.saturating_sub(count));
        let mut take_from = |batch: &mut usize| {
            let skipped = skip.min(*batch);
            let taken = count.min(*batch - skipped);
            (skip, count, *batch) = (skip - skipped, count - taken, *batch - taken);
            taken > 0
        };
        take_from(&mut self.initial);
        self.batches.retain_mut(|(giver, batch)| {
            if take_from(batch) {
                given(*giver);
            }
            *batch > 0
        });
    }
}

impl fmt::Debug for Permits {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("..")
    }
}
