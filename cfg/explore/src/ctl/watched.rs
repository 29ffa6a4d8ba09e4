//! Makes events visible in states, by a further word that says which the last step gave.

use super::{EventSpan, Subject, Verifiable};
use crate::{Label, Overflow, Repacking, Successors, System};
use fixedbitset::FixedBitSet;
use std::cell::RefCell;

/// The step by which an event passes, where no step of the model ends it.
pub(super) const PASSING: Label = Label::from_raw_unchecked(u32::MAX - 1);

/// With no events, its states are those of the subject.
pub(super) struct Watched<'a> {
    pub subject: Box<dyn Subject + 'a>,
    pub events: Vec<FixedBitSet>,
    pub span: EventSpan,
}

thread_local!(static SCRATCH: RefCell<Successors> = RefCell::default());

impl<'a> Watched<'a> {
    pub fn new(model: &'a dyn Verifiable, events: Vec<FixedBitSet>) -> Self {
        Self {
            subject: model.subject(),
            events,
            span: model.event_span(),
        }
    }

    /// The subject's state, and a bit for each event.
    #[inline]
    pub fn split<'s>(&self, state: &'s [u64]) -> (&'s [u64], u64) {
        match state.split_last() {
            Some((&bits, own)) if !self.events.is_empty() => (own, bits),
            _ => (state, 0),
        }
    }

    /// Whether the model has no step left. An instant passes first.
    pub fn is_dead(&self, state: &[u64]) -> bool {
        let (own, bits) = self.split(state);
        (bits == 0 || self.span == EventSpan::UntilNextStep)
            && SCRATCH.with_borrow_mut(|scratch| self.subject.is_dead(own, scratch))
    }

    fn bits(&self, state: &[u64], label: Label) -> u64 {
        let mut bits = 0;
        self.subject.each_signal(state, label, &mut |signal| {
            for (index, event) in self.events.iter().enumerate() {
                bits |= u64::from(event.contains(signal)) << index;
            }
        });
        bits
    }
}

impl System for Watched<'_> {
    fn initial(&self) -> Vec<u64> {
        let mut state = self.subject.initial();
        state.extend(self.events.first().map(|_| 0));
        state
    }

    fn successors(&self, state: &[u64], out: &mut Successors) {
        if self.events.is_empty() {
            return self.subject.successors(state, out);
        }
        let (own, bits) = self.split(state);
        SCRATCH.with_borrow_mut(|scratch| {
            scratch.clear();
            if bits == 0 || self.span == EventSpan::UntilNextStep {
                self.subject.successors(own, scratch);
            }
            if bits != 0 && scratch.steps() == 0 {
                scratch.push(PASSING, own);
            }
            for (label, next) in scratch.iter() {
                out.push(label, next);
                let bits = (label != PASSING).then(|| self.bits(own, label));
                out.words.push(bits.unwrap_or(0));
            }
            out.overflows.append(&mut scratch.overflows);
            out.cuts.append(&mut scratch.cuts);
        });
    }

    fn is_proper_end(&self, state: &[u64]) -> bool {
        self.subject.is_proper_end(self.split(state).0)
    }

    fn widen(&mut self, overflows: &[Overflow]) -> Option<Repacking> {
        let tail = usize::from(!self.events.is_empty());
        Some(self.subject.widen(overflows)?.with_tail(tail))
    }
}
