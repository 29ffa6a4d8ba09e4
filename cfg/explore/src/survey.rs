//! Visits every reachable state, breadth first and on all threads.
//!
//! A layer is expanded in rounds. In each, threads first list the successors of their shares, and
//! then store them. Neither the rounds nor the shares depend on the number of threads. No state
//! keeps its parent: a path is found again in the rounds that gave its states.

use crate::store::{Batch, Store};
use crate::{Label, Limit, Limits, Overflow, Successors, System, Trace};
use rayon::prelude::*;
use std::ops::Range;
use threadchart_machine::VariableId;

/// For the successors of one round: enough to be worth reading each table into the cache.
const ROUND_WORDS: usize = 1 << 19;
const SHARES: usize = 32;
/// A smaller round is not worth sharing out.
const LEAST_SHARED: usize = 256;
/// The successors of so many states are listed at a time.
const STRIDE: usize = 32;
const STATES_PER_REPORT: usize = 1 << 14;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Survey {
    pub counts: Counts,
    /// A shortest path to each kind of dead state.
    pub to_deadlock: Option<Trace>,
    pub to_proper_end: Option<Trace>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub states: u64,
    /// The firings from the states that were expanded: all, unless there is a `limit`.
    pub transitions: u64,
    /// States with no successor that are no proper end.
    pub deadlocks: u64,
    pub proper_ends: u64,
    /// Every state that fewer steps than this lead to was expanded.
    pub depth: u64,
    pub limit: Option<Limit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    Exhausted,
    /// The counts then cover only a part.
    FirstDeadlock,
}

/// Is told the number of states so far, now and then.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);

pub fn survey(system: &mut dyn System, limits: Limits, until: Until, progress: Progress) -> Survey {
    let mut run = Run {
        store: Store::new(&system.initial()),
        system,
        shares: (0..SHARES).map(|_| Share::default()).collect(),
        rounds: Vec::new(),
        total: Tally::default(),
    };
    let mut counts = Counts::default();
    let (mut next, mut layer_end, mut round_states, mut reported) = (0, 1, LEAST_SHARED, 0);
    let stop = loop {
        let (capacity, limit) = limits.capacity(run.store.words(), 2 * size_of_val(&*run.rounds));
        counts.states = run.store.len().min(capacity) as u64;
        if next == layer_end {
            counts.depth += 1;
            layer_end = run.store.len();
        }
        if run.store.len() > capacity {
            break Some(limit);
        }
        if next == layer_end || until == Until::FirstDeadlock && run.total.deadlocks.count > 0 {
            break None;
        }
        let sources = next..layer_end.min(next + round_states);
        next = sources.end;
        let firings = match run.round(sources.clone()) {
            Ok(firings) => firings,
            Err(limit) => break Some(limit),
        };
        let words_each = firings.div_ceil(sources.len()).max(1) * run.store.words();
        let fitting = ROUND_WORDS.min(limits.bytes / 64) / words_each;
        round_states = fitting.min(2 * round_states).max(SHARES);
        if next - reported >= STATES_PER_REPORT {
            reported = next;
            progress(run.store.len() as u64);
        }
    };
    let total = &run.total;
    Survey {
        counts: Counts {
            transitions: total.firings,
            deadlocks: total.deadlocks.count,
            proper_ends: total.proper_ends.count,
            limit: stop.or(total.cut.map(Limit::Count)),
            ..counts
        },
        to_deadlock: total.deadlocks.first.map(|id| run.trace(id)),
        to_proper_end: total.proper_ends.first.map(|id| run.trace(id)),
    }
}

struct Run<'a> {
    system: &'a mut dyn System,
    store: Store,
    shares: Vec<Share>,
    rounds: Vec<Round>,
    total: Tally,
}

/// The first state that it expanded, and the first that it found.
struct Round {
    source: u32,
    found: u32,
}

#[derive(Default)]
struct Share {
    successors: Successors,
    batch: Batch,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    firings: u64,
    deadlocks: Found,
    proper_ends: Found,
    cut: Option<VariableId>,
}

#[derive(Default)]
struct Found {
    count: u64,
    first: Option<usize>,
}

impl Run<'_> {
    /// Returns the number of firings.
    fn round(&mut self, sources: Range<usize>) -> Result<usize, Limit> {
        let used = if sources.len() < LEAST_SHARED {
            1
        } else {
            SHARES
        };
        loop {
            self.expand(sources.clone(), used);
            let shares = self.shares[..used].iter();
            let overflows: Vec<Overflow> = shares
                .flat_map(|it| it.successors.overflows.clone())
                .collect();
            if overflows.is_empty() {
                break;
            }
            self.store.widen(self.system, &overflows)?;
        }
        self.rounds.push(Round {
            source: sources.start as u32,
            found: self.store.len() as u32,
        });
        match &self.shares[..used] {
            [only] => {
                for (_, state) in only.successors.iter() {
                    self.store.insert(state);
                }
            }
            shares => self
                .store
                .insert_all(&Vec::from_iter(shares.iter().map(|it| &it.batch))),
        }
        let before = self.total.firings;
        for share in &self.shares[..used] {
            self.total.add(&share.tally);
        }
        Ok((self.total.firings - before) as usize)
    }

    fn expand(&mut self, sources: Range<usize>, used: usize) {
        let (system, store) = (&*self.system, &self.store);
        if let [only] = &mut self.shares[..used] {
            only.tally = Tally::default();
            return only.list(system, store, sources);
        }
        let bound = |share: usize| sources.start + sources.len() * share / used;
        let shares = self.shares.par_iter_mut().with_max_len(1).enumerate();
        shares.for_each(|(index, share)| {
            share.fill_batch(system, store, bound(index)..bound(index + 1))
        });
    }

    fn trace(&self, end: usize) -> Trace {
        let mut labels = Vec::new();
        let mut successors = Successors::default();
        let mut at = end;
        while let Some((parent, label)) = self.parent(at, &mut successors) {
            labels.push(label);
            at = parent;
        }
        labels.reverse();
        let state = self.store.get(end).to_vec();
        Trace { labels, state }
    }

    /// `None` for the initial state.
    fn parent(&self, id: usize, successors: &mut Successors) -> Option<(usize, Label)> {
        let round = self
            .rounds
            .partition_point(|it| it.found as usize <= id)
            .checked_sub(1)?;
        let child = self.store.get(id);
        (self.rounds[round].source as usize..id).find_map(|source| {
            successors.clear();
            self.system.successors(self.store.get(source), successors);
            let (label, _) = successors.iter().find(|&(_, state)| state == child)?;
            Some((source, label))
        })
    }
}

impl Share {
    fn fill_batch(&mut self, system: &dyn System, store: &Store, sources: Range<usize>) {
        self.tally = Tally::default();
        self.batch.clear();
        self.successors.clear();
        for start in sources.clone().step_by(STRIDE) {
            // They pile up, so that one widening serves the whole round.
            let mut overflows = std::mem::take(&mut self.successors.overflows);
            self.list(system, store, start..sources.end.min(start + STRIDE));
            self.batch.extend(&self.successors.words, store.words());
            overflows.append(&mut self.successors.overflows);
            self.successors.overflows = overflows;
        }
    }

    fn list(&mut self, system: &dyn System, store: &Store, sources: Range<usize>) {
        self.successors.clear();
        for id in sources {
            let (state, before) = (store.get(id), self.successors.steps());
            system.successors(state, &mut self.successors);
            if self.successors.steps() == before {
                let found = match system.is_proper_end(state) {
                    true => &mut self.tally.proper_ends,
                    false => &mut self.tally.deadlocks,
                };
                found.add(1, Some(id));
            }
        }
        self.tally.firings += self.successors.labels.len() as u64;
        self.tally.cut = self.tally.cut.or(self.successors.cuts.first().copied());
    }
}

impl Tally {
    fn add(&mut self, later: &Self) {
        self.firings += later.firings;
        self.deadlocks
            .add(later.deadlocks.count, later.deadlocks.first);
        self.proper_ends
            .add(later.proper_ends.count, later.proper_ends.first);
        self.cut = self.cut.or(later.cut);
    }
}

impl Found {
    fn add(&mut self, count: u64, first: Option<usize>) {
        self.count += count;
        self.first = self.first.or(first);
    }
}
