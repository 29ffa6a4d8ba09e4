//! The tasks of pools and async runtimes. Each is a thread of its own, whichever worker runs it.

use super::{call, locked};
use crate::{edge, Kind, Origin, Site, Task};
use std::future::Future;
use std::mem::ManuallyDrop;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

/// A task's future. Dropping it is the task's work too.
pub struct Polled<F> {
    task: Task,
    future: ManuallyDrop<F>,
}

/// The functions of a pool's tasks that have ended. Others may start while a join returns.
#[derive(Clone, Default)]
pub struct Finished(Arc<Mutex<Vec<u32>>>);

struct Ending(Task, Finished);

/// Makes a task that the caller starts.
#[track_caller]
pub fn as_task(work: impl FnOnce()) -> impl FnOnce() {
    let task = Task::new(Site::caller(), None);
    move || task.run(work)
}

impl<F> Polled<F> {
    /// Makes a task that the current call starts.
    pub fn new(future: F) -> Self {
        Self {
            task: Task::new(call::site(), None),
            future: ManuallyDrop::new(future),
        }
    }

    pub fn task(&self) -> Task {
        self.task.clone()
    }
}

impl<F: Future> Future for Polled<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context) -> Poll<F::Output> {
        // SAFETY: the future is never moved out, and is dropped where it is.
        let (task, future) = unsafe {
            let this = self.get_unchecked_mut();
            (&this.task, Pin::new_unchecked(&mut *this.future))
        };
        task.run(|| future.poll(context))
    }
}

impl<F> Drop for Polled<F> {
    fn drop(&mut self) {
        // SAFETY: it is not used again.
        (self.task).run(|| unsafe { ManuallyDrop::drop(&mut self.future) });
    }
}

impl Task {
    /// Logs that the current call has joined it.
    pub fn awaited(&self) {
        self.joined(call::site());
    }
}

impl Finished {
    /// Makes a task of the pool, which the caller starts.
    #[track_caller]
    pub fn task<F: FnOnce()>(&self, work: F) -> impl FnOnce() {
        let ending = Ending(Task::new(Site::caller(), None), self.clone());
        move || {
            let ending = ending;
            ending.0.run(work);
        }
    }

    pub fn joined(&self, at: Site) {
        for &function in locked(&self.0).iter() {
            edge(Kind::Join, Site::numbered(function), at, Origin::UNKNOWN);
        }
    }
}

impl Drop for Ending {
    fn drop(&mut self) {
        let (function, mut finished) = (self.0.function(), locked(&self.1 .0));
        if function != 0 && !finished.contains(&function) {
            finished.push(function);
        }
    }
}
