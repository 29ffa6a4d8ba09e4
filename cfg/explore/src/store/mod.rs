//! An exact set of states, numbered in the order in which they came.
//!
//! The states lie side by side in an [`Arena`]. They are found through tables of their numbers,
//! each of which serves a share of the hashes, so that threads fill them without locks.

mod arena;
mod table;

use crate::system::{by_width, width};
use crate::{Limit, Overflow, Successors, System};
use arena::Arena;
use rayon::prelude::*;
use table::Table;

const SHARD_BITS: u32 = 5;
const SHARDS: usize = 1 << SHARD_BITS;

pub(crate) struct Store {
    arena: Arena,
    tables: Vec<Table>,
}

/// States that wait to be stored, sorted by table.
#[derive(Default)]
pub(crate) struct Batch {
    states: [Vec<u64>; SHARDS],
    /// The table of each, in the order in which they came; only where their numbers are wanted.
    order: Vec<u8>,
}

/// Room for the numbers that each table gives the states of some batches.
#[derive(Default)]
pub(crate) struct Numbers([Vec<u32>; SHARDS]);

impl Store {
    pub fn new(initial: &[u64]) -> Self {
        let mut store = Self {
            arena: Arena::new(initial.len()),
            tables: (0..SHARDS).map(|_| Table::default()).collect(),
        };
        store.insert(initial);
        store
    }

    pub fn len(&self) -> usize {
        self.arena.len()
    }

    pub fn words(&self) -> usize {
        self.arena.words()
    }

    #[inline]
    pub fn get(&self, id: usize) -> &[u64] {
        self.arena.get(id)
    }

    /// Its number, which for a new state is the former [`Self::len`].
    pub fn insert(&mut self, state: &[u64]) -> usize {
        by_width!(state.len(), self.insert_one(state))
    }

    fn insert_one<const W: usize>(&mut self, state: &[u64]) -> usize {
        let state = &state[..width::<W>(state.len())];
        let hash = hash(state);
        let table = &mut self.tables[shard(hash)];
        table.reserve::<W>(1, &self.arena);
        let id = table.insert::<W>(state, hash, &self.arena);
        table.commit(&mut self.arena);
        id
    }

    /// The numbers that the new states get depend on the batches alone, not on the threads.
    /// Returns the number of each state whose order its batch has kept.
    pub fn insert_all(&mut self, batches: &[&Batch], numbers: &mut Numbers) -> Vec<u32> {
        let ordered: usize = batches.iter().map(|it| it.order.len()).sum();
        let arena = &self.arena;
        let tables = self.tables.par_iter_mut().zip(&mut numbers.0);
        let tables = tables.with_max_len(1).enumerate();
        tables.for_each(|(shard, (table, ids))| {
            let words: usize = batches.iter().map(|it| it.states[shard].len()).sum();
            table.warm(words / arena.words());
            ids.clear();
            for batch in batches {
                let (states, ids) = (&batch.states[shard], (ordered > 0).then_some(&mut *ids));
                by_width!(arena.words(), table.insert_all(states, arena, ids));
            }
        });
        let base = self.len() as u32;
        for (table, ids) in self.tables.iter_mut().zip(&mut numbers.0) {
            let overtaken_by = self.arena.len() as u32 - base;
            for id in ids {
                *id += if *id >= base { overtaken_by } else { 0 };
            }
            table.commit(&mut self.arena);
        }
        let mut next = [0; SHARDS];
        let mut ids = Vec::with_capacity(ordered);
        for batch in batches {
            ids.extend(batch.order.iter().map(|&shard| {
                let shard = usize::from(shard) % SHARDS;
                next[shard] += 1;
                numbers.0[shard][next[shard] - 1]
            }));
        }
        ids
    }

    /// Lists the successors of one state, and widens the system until they fit.
    pub fn expand<S: System + ?Sized>(
        &mut self,
        system: &mut S,
        id: usize,
        out: &mut Successors,
    ) -> Result<(), Limit> {
        loop {
            out.clear();
            system.successors(self.get(id), out);
            if out.overflows.is_empty() {
                return Ok(());
            }
            self.widen(system, &out.overflows)?;
        }
    }

    /// Has the system make room for the values, and translates the stored states.
    pub fn widen<S: System + ?Sized>(
        &mut self,
        system: &mut S,
        overflows: &[Overflow],
    ) -> Result<(), Limit> {
        let Some(repacking) = system.widen(overflows) else {
            let widest = overflows.iter().max_by_key(|it| it.value.unsigned_abs());
            return Err(widest.map_or(Limit::Memory, |it| Limit::Count(it.variable)));
        };
        self.arena.repack(&repacking);
        self.tables.iter_mut().for_each(Table::clear);
        for id in 0..self.len() {
            let hash = hash(self.arena.get(id));
            self.tables[shard(hash)].restore(id, hash, &self.arena);
        }
        Ok(())
    }
}

impl Batch {
    pub fn clear(&mut self) {
        self.states.iter_mut().for_each(Vec::clear);
        self.order.clear();
    }

    pub fn extend(&mut self, states: &[u64], words: usize) {
        by_width!(words, self.sort_in(states, words));
    }

    pub fn extend_in_order(&mut self, states: &[u64], words: usize) {
        by_width!(words, self.sort_in_order(states, words));
    }

    fn sort_in<const W: usize>(&mut self, states: &[u64], words: usize) {
        for state in states.chunks_exact(width::<W>(words)) {
            self.states[shard(hash(state))].extend_from_slice(state);
        }
    }

    fn sort_in_order<const W: usize>(&mut self, states: &[u64], words: usize) {
        let states = states.chunks_exact(width::<W>(words));
        self.order.extend(states.map(|state| {
            let shard = shard(hash(state));
            self.states[shard].extend_from_slice(state);
            shard as u8
        }));
    }
}

#[inline(always)]
fn hash(state: &[u64]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let fold = |hash: u64, &word: &u64| {
        let product = u128::from(hash ^ word) * u128::from(ODD);
        product as u64 ^ (product >> 64) as u64
    };
    state
        .iter()
        .fold(0x243f_6a88_85a3_08d3, fold)
        .wrapping_mul(ODD)
}

#[inline(always)]
fn shard(hash: u64) -> usize {
    (hash >> (u64::BITS - SHARD_BITS)) as usize
}
