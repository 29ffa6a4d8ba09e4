//! The user's call that a library is serving, for hooks that lie deep within it.

use crate::envelope::SEND;
use crate::steer::{self, Step};
use crate::{claim, offer, Site};
use std::cell::Cell;
use std::future::{Future, IntoFuture};
use std::panic::Location;
use std::pin::Pin;
use std::task::{Context, Poll};

#[derive(Clone, Copy)]
pub struct Call {
    site: Site,
    /// What an async send has claimed. It may be polled later, and on another thread.
    tag: u64,
}

/// The call ends when this is dropped.
pub struct Entered {
    outer: Site,
    _step: Step,
}

/// A future, each poll of which is part of one call.
pub struct During<F> {
    call: Call,
    /// From its first poll on.
    step: Option<Step>,
    future: F,
}

thread_local! {
    static CURRENT: Cell<Site> = const { Cell::new(Site::UNKNOWN) };
    static ANNOUNCED: Cell<Option<Call>> = const { Cell::new(None) };
}

/// The probe around what is awaited. The compiler cannot say where a future is polled for.
pub fn awaited<F: IntoFuture>(number: u32, future: F) -> During<F::IntoFuture> {
    Call::at(Site::numbered(number)).during(future.into_future())
}

/// The probe around the channel of a `select!` arm. The compiler only knows the macro's place.
pub fn arm<T: ?Sized>(number: u32, channel: &T) -> &T {
    Call::at(Site::numbered(number)).announce();
    channel
}

pub(super) fn site() -> Site {
    CURRENT.get()
}

impl Call {
    pub const UNKNOWN: Self = Self::at(Site::UNKNOWN);

    const fn at(site: Site) -> Self {
        Self { site, tag: 0 }
    }

    /// For what a library also uses within its other operations, and is no part of those.
    #[track_caller]
    pub fn caller() -> Self {
        Self::at(Site::caller())
    }

    /// That of a function in `file`. When the library calls itself, the outer call goes on.
    #[track_caller]
    pub fn of(file: &str) -> Self {
        let library = file.rsplit_once("src").map_or(file, |it| it.0);
        match Location::caller().file().starts_with(library) {
            true => Self::at(site()),
            false => Self::caller(),
        }
    }

    #[track_caller]
    pub fn announced_or_of(file: &str) -> Self {
        match ANNOUNCED.take() {
            Some(call) => call,
            None => Self::of(file),
        }
    }

    pub fn announced() -> Self {
        ANNOUNCED.take().unwrap_or(Self::UNKNOWN)
    }

    /// Stands for the next call that this thread makes.
    pub fn announce(self) {
        ANNOUNCED.set(Some(self));
    }

    /// Announces it once `argument` has been evaluated.
    pub fn with<T>(self, argument: T) -> T {
        self.announce();
        argument
    }

    pub fn sending(self) -> Self {
        let tag = claim(SEND);
        Self { tag, ..self }
    }

    pub fn site(self) -> Site {
        self.site
    }

    pub fn enter(self) -> Entered {
        self.resume(match self.site == site() {
            true => Step::NONE,
            false => steer::step(self.site),
        })
    }

    fn resume(self, _step: Step) -> Entered {
        let outer = CURRENT.replace(self.site);
        Entered { outer, _step }
    }

    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        let _entered = self.resume(Step::NONE);
        if self.tag == 0 {
            return work();
        }
        offer(SEND, self.tag);
        let result = work();
        claim(SEND);
        result
    }

    pub fn during<F: Future>(self, future: F) -> During<F> {
        During {
            call: self,
            step: None,
            future,
        }
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        CURRENT.set(self.outer);
    }
}

impl<F: Future> Future for During<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context) -> Poll<F::Output> {
        let call = self.call;
        // SAFETY: the future is never moved out.
        let (step, future) = unsafe {
            let this = self.get_unchecked_mut();
            (&mut this.step, Pin::new_unchecked(&mut this.future))
        };
        step.get_or_insert_with(|| steer::future_step(call.site));
        let poll = call.run(|| future.poll(context));
        if poll.is_ready() {
            *step = None;
        }
        poll
    }
}
