//! Envelopes, sealed and opened for the current call.

use super::{call, locked};
use crate::{blind, Envelope, Origin};
use std::collections::VecDeque;
use std::sync::Mutex;

/// A receiver looks up a version just after it has read it, so few newer ones come between.
const KEPT_VERSIONS: usize = 16;

/// Who made the last versions of a value that receivers watch.
pub struct Versions<V> {
    sends: Mutex<VecDeque<(V, Envelope<()>)>>,
    origin: Origin,
}

pub fn seal<T>(message: T) -> Envelope<T> {
    Envelope::seal(message, call::site())
}

pub fn open<T>(envelope: Envelope<T>, channel: Origin) -> T {
    envelope.open(call::site(), channel)
}

impl<V: PartialEq> Versions<V> {
    pub fn new(origin: Origin) -> Self {
        let sends = Mutex::default();
        Self { sends, origin }
    }

    /// `publish` makes the next version, and gives it.
    pub fn send(&self, publish: impl FnOnce() -> V) {
        let mut sends = locked(&self.sends);
        if sends.len() == KEPT_VERSIONS {
            sends.pop_back();
        }
        sends.push_front((publish(), seal(())));
    }

    pub fn received(&self, version: V) {
        let sends = locked(&self.sends);
        match sends.iter().find(|it| it.0 == version) {
            Some((_, envelope)) => open(envelope.clone(), self.origin),
            None if sends.len() < KEPT_VERSIONS => {}
            None => blind(call::site(), "its value was replaced too fast to follow"),
        }
    }
}
