//! `std::sync::mpsc`, as real channels of envelopes.

pub use std::sync::mpsc::*;

use __threadchart::{steer, Envelope, Origin, Site};
use std::fmt;
use std::sync::mpsc as real;
use std::time::Duration;

pub struct Sender<T>(real::Sender<Envelope<T>>);

pub struct SyncSender<T>(real::SyncSender<Envelope<T>>);

pub struct Receiver<T> {
    real: real::Receiver<Envelope<T>>,
    origin: Origin,
}

// An iterator receives at the place where it was made.

pub struct Iter<'a, T: 'a>(&'a Receiver<T>, Site);

pub struct TryIter<'a, T: 'a>(&'a Receiver<T>, Site);

pub struct IntoIter<T>(Receiver<T>, Site);

#[must_use]
#[track_caller]
pub fn channel<T>() -> (Sender<T>, Receiver<T>) {
    let ((sender, real), origin) = (real::channel(), Origin::caller());
    (Sender(sender), Receiver { real, origin })
}

#[must_use]
#[track_caller]
pub fn sync_channel<T>(bound: usize) -> (SyncSender<T>, Receiver<T>) {
    let ((sender, real), origin) = (real::sync_channel(bound), Origin::caller());
    (SyncSender(sender), Receiver { real, origin })
}

macro_rules! senders {
    ($($sender:ident)*) => {$(
        impl<T> $sender<T> {
            #[track_caller]
            pub fn send(&self, message: T) -> Result<(), SendError<T>> {
                let site = Site::caller();
                let _step = steer::step(site);
                match self.0.send(Envelope::seal(message, site)) {
                    Ok(()) => Ok(()),
                    Err(SendError(returned)) => Err(SendError(returned.message)),
                }
            }
        }

        impl<T> Clone for $sender<T> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }

        impl<T> fmt::Debug for $sender<T> {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(out)
            }
        }
    )*};
}

senders!(Sender SyncSender);

impl<T> SyncSender<T> {
    #[track_caller]
    pub fn try_send(&self, message: T) -> Result<(), TrySendError<T>> {
        use TrySendError::{Disconnected, Full};
        let site = Site::caller();
        let _step = steer::step(site);
        match self.0.try_send(Envelope::seal(message, site)) {
            Ok(()) => Ok(()),
            Err(Full(returned)) => Err(Full(returned.message)),
            Err(Disconnected(returned)) => Err(Disconnected(returned.message)),
        }
    }
}

impl<T> Receiver<T> {
    #[track_caller]
    pub fn recv(&self) -> Result<T, RecvError> {
        self.receive(Site::caller(), || self.real.recv())
    }

    #[track_caller]
    pub fn try_recv(&self) -> Result<T, TryRecvError> {
        self.receive(Site::caller(), || self.real.try_recv())
    }

    #[track_caller]
    pub fn recv_timeout(&self, limit: Duration) -> Result<T, RecvTimeoutError> {
        self.receive(Site::caller(), || self.real.recv_timeout(limit))
    }

    #[track_caller]
    pub fn iter(&self) -> Iter<'_, T> {
        Iter(self, Site::caller())
    }

    #[track_caller]
    pub fn try_iter(&self) -> TryIter<'_, T> {
        TryIter(self, Site::caller())
    }

    #[inline(always)]
    fn receive<E>(&self, site: Site, how: impl FnOnce() -> Result<Envelope<T>, E>) -> Result<T, E> {
        let _step = steer::step(site);
        match how() {
            // Taken apart in place, since unoptimised code would copy it to open it.
            Ok(Envelope { postmark, message }) => {
                postmark.deliver(site, self.origin);
                Ok(message)
            }
            Err(error) => Err(error),
        }
    }
}

impl<T> fmt::Debug for Receiver<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.real.fmt(out)
    }
}

impl<'a, T> IntoIterator for &'a Receiver<T> {
    type Item = T;
    type IntoIter = Iter<'a, T>;

    #[track_caller]
    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<T> IntoIterator for Receiver<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    #[track_caller]
    fn into_iter(self) -> IntoIter<T> {
        IntoIter(self, Site::caller())
    }
}

macro_rules! iterator {
    ($name:ident $(<$life:lifetime>)?, $receive:ident) => {
        impl<T> Iterator for $name<$($life,)? T> {
            type Item = T;

            fn next(&mut self) -> Option<T> {
                self.0.receive(self.1, || self.0.real.$receive()).ok()
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $name<$($life,)? T> {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.debug_struct(stringify!($name)).field("rx", &self.0).finish()
            }
        }
    };
}

iterator!(Iter<'_>, recv);
iterator!(TryIter<'_>, try_recv);
iterator!(IntoIter, recv);
