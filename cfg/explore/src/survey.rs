//! Visits every reachable state, breadth first and on all threads.
//!
//! A layer is expanded in rounds. In each, threads first list the successors of their shares, and
//! then store them. Neither the rounds nor the shares depend on the number of threads. No state
//! keeps its parent: a path is found again in the rounds that gave its states.

use crate::record::{Keep, Notes, Record};
use crate::store::{Batch, Numbers, Store};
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
    let mut run = Run::new(system, Keep::Counts);
    while !(until == Until::FirstDeadlock && run.total.deadlocks.count > 0)
        && run.advance(system, limits, progress)
    {}
    let [to_deadlock, to_proper_end] = [&run.total.deadlocks, &run.total.proper_ends]
        .map(|found| Some(run.trace(system, found.first?)));
    Survey {
        counts: run.counts(),
        to_deadlock,
        to_proper_end,
    }
}

/// An exploration under way. States are numbered layer by layer.
pub(crate) struct Run {
    pub store: Store,
    pub record: Record,
    /// The states before this one have been expanded.
    pub next: usize,
    layer_end: usize,
    round_states: usize,
    reported: usize,
    depth: u64,
    /// The limit that stopped it, with how many states that allowed.
    stop: Option<(Limit, usize)>,
    shares: Vec<Share>,
    numbers: Numbers,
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
    notes: Notes,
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

impl Run {
    pub fn new(system: &dyn System, keep: Keep) -> Self {
        Self {
            store: Store::new(&system.initial()),
            record: Record::new(keep),
            next: 0,
            layer_end: 1,
            round_states: LEAST_SHARED,
            reported: 0,
            depth: 0,
            stop: None,
            shares: (0..SHARES).map(|_| Share::default()).collect(),
            numbers: Numbers::default(),
            rounds: Vec::new(),
            total: Tally::default(),
        }
    }

    /// Expands one more round. False if no state is left, or a limit is reached.
    pub fn advance(&mut self, system: &mut dyn System, limits: Limits, progress: Progress) -> bool {
        let spent = 2 * size_of_val(&*self.rounds) + self.record.bytes();
        let (capacity, limit) = limits.capacity(self.store.words(), spent);
        if self.next == self.layer_end {
            self.depth += 1;
            self.layer_end = self.store.len();
        }
        self.stop = (self.store.len() > capacity).then_some((limit, capacity));
        if self.stop.is_some() || self.next == self.layer_end {
            return false;
        }
        let sources = self.next..self.layer_end.min(self.next + self.round_states);
        let firings = match self.round(system, sources.clone()) {
            Ok(firings) => firings,
            Err(limit) => {
                self.stop = Some((limit, capacity));
                return false;
            }
        };
        self.next = sources.end;
        let words_each = firings.div_ceil(sources.len()).max(1) * self.store.words();
        let fitting = ROUND_WORDS.min(limits.bytes / 64) / words_each;
        self.round_states = fitting.min(2 * self.round_states).max(SHARES);
        if self.next - self.reported >= STATES_PER_REPORT {
            self.reported = self.next;
            progress(self.store.len() as u64);
        }
        true
    }

    pub fn counts(&self) -> Counts {
        let (limit, capacity) = self.stop.unzip();
        Counts {
            states: self.store.len().min(capacity.unwrap_or(usize::MAX)) as u64,
            transitions: self.total.firings,
            deadlocks: self.total.deadlocks.count,
            proper_ends: self.total.proper_ends.count,
            depth: self.depth,
            limit: limit.or(self.total.cut.map(Limit::Count)),
        }
    }

    /// Returns the number of firings.
    fn round(&mut self, system: &mut dyn System, sources: Range<usize>) -> Result<usize, Limit> {
        let used = if sources.len() < LEAST_SHARED {
            1
        } else {
            SHARES
        };
        loop {
            self.expand(system, sources.clone(), used);
            let shares = self.shares[..used].iter();
            let overflows: Vec<Overflow> = shares
                .flat_map(|it| it.successors.overflows.clone())
                .collect();
            if overflows.is_empty() {
                break;
            }
            self.store.widen(system, &overflows)?;
        }
        self.rounds.push(Round {
            source: sources.start as u32,
            found: self.store.len() as u32,
        });
        let targets = match &self.shares[..used] {
            [only] => {
                let states = only.successors.iter();
                states.map(|it| self.store.insert(it.1) as u32).collect()
            }
            shares => {
                let batches = Vec::from_iter(shares.iter().map(|it| &it.batch));
                self.store.insert_all(&batches, &mut self.numbers)
            }
        };
        let notes = self.shares[..used].iter().map(|it| &it.notes);
        self.record.add(notes, &targets);
        let before = self.total.firings;
        for share in &self.shares[..used] {
            self.total.add(&share.tally);
        }
        Ok((self.total.firings - before) as usize)
    }

    fn expand(&mut self, system: &dyn System, sources: Range<usize>, used: usize) {
        let store = &self.store;
        for share in &mut self.shares[..used] {
            share.tally = Tally::default();
            share.notes.start(self.record.keep);
        }
        if let [only] = &mut self.shares[..used] {
            return only.list(system, store, sources);
        }
        let bound = |share: usize| sources.start + sources.len() * share / used;
        let shares = self.shares.par_iter_mut().with_max_len(1).enumerate();
        shares.for_each(|(index, share)| {
            share.fill_batch(system, store, bound(index)..bound(index + 1))
        });
    }

    /// A shortest path.
    pub fn trace(&self, system: &dyn System, end: usize) -> Trace {
        let mut labels = Vec::new();
        let mut successors = Successors::default();
        let mut at = end;
        while let Some((parent, label)) = self.parent(system, at, &mut successors) {
            labels.push(label);
            at = parent;
        }
        labels.reverse();
        let state = self.store.get(end).to_vec();
        Trace { labels, state }
    }

    /// `None` for the initial state.
    fn parent(
        &self,
        system: &dyn System,
        id: usize,
        successors: &mut Successors,
    ) -> Option<(usize, Label)> {
        let round = self
            .rounds
            .partition_point(|it| it.found as usize <= id)
            .checked_sub(1)?;
        let child = self.store.get(id);
        (self.rounds[round].source as usize..id).find_map(|source| {
            successors.clear();
            system.successors(self.store.get(source), successors);
            let (label, _) = successors.iter().find(|&(_, state)| state == child)?;
            Some((source, label))
        })
    }
}

impl Share {
    fn fill_batch(&mut self, system: &dyn System, store: &Store, sources: Range<usize>) {
        self.batch.clear();
        self.successors.clear();
        for start in sources.clone().step_by(STRIDE) {
            // They pile up, so that one widening serves the whole round.
            let mut overflows = std::mem::take(&mut self.successors.overflows);
            self.list(system, store, start..sources.end.min(start + STRIDE));
            let states = &self.successors.words;
            match self.notes.keep {
                Keep::Edges => self.batch.extend_in_order(states, store.words()),
                Keep::Counts | Keep::Ends => self.batch.extend(states, store.words()),
            }
            overflows.append(&mut self.successors.overflows);
            self.successors.overflows = overflows;
        }
    }

    fn list(&mut self, system: &dyn System, store: &Store, sources: Range<usize>) {
        self.successors.clear();
        for id in sources {
            let (state, before) = (store.get(id), self.successors.steps());
            let listed = self.successors.labels.len();
            system.successors(state, &mut self.successors);
            let firings = self.successors.labels.len() - listed;
            self.notes
                .add(id, firings, self.successors.steps() - before);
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
