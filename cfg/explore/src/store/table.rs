//! An open-addressed table of state numbers, four bytes each.

use super::arena::Arena;
use super::hash;
use crate::system::width;
use std::hint::{black_box, select_unpredictable};

const EMPTY: u32 = 0;
const SLOTS_PER_CACHE_LINE: usize = 16;
const LEAST_SLOTS: usize = 8;
/// So many states are looked up together, so that their cache misses overlap.
const LOOKAHEAD: usize = 64;

/// A slot holds a state's number plus one. The bits that no number needs yet hold some of its
/// hash, which spares most comparisons of unequal states.
#[derive(Default)]
pub(super) struct Table {
    slots: Vec<u32>,
    used: usize,
    id_mask: u32,
    /// New states that are not in the arena yet. They are numbered as if they came next in it.
    fresh: Vec<u64>,
    /// The slot of each, until its number is final.
    fresh_slots: Vec<u32>,
    /// How many states other tables put in the arena before the last fresh ones.
    overtaken_by: u32,
    /// The length of the arena that the fresh states were numbered from.
    base: usize,
}

impl Table {
    /// Reads the table into the cache, if so many lookups are to come that it pays: lines come
    /// about four times as fast in order as at random.
    pub fn warm(&self, lookups: usize) {
        let lines = self.slots.iter().step_by(SLOTS_PER_CACHE_LINE);
        if 4 * lookups > lines.len() {
            black_box(lines.fold(0, |all, slot| all | slot));
        }
    }

    /// Adds the number of each state to `ids`, if given; that of a fresh one is not final.
    pub fn insert_all<const W: usize>(
        &mut self,
        states: &[u64],
        arena: &Arena,
        mut ids: Option<&mut Vec<u32>>,
    ) {
        let words = width::<W>(arena.words());
        let (mut hashes, mut guesses, mut doubtful) =
            ([0; LOOKAHEAD], [0; LOOKAHEAD], [0; LOOKAHEAD]);
        for group in states.chunks(LOOKAHEAD * words) {
            self.reserve::<W>(LOOKAHEAD, arena);
            // Most states are known. These two loops settle those with no branch on what they read.
            for ((state, kept), guess) in
                group.chunks_exact(words).zip(&mut hashes).zip(&mut guesses)
            {
                *kept = hash(state);
                *guess = self.guess(*kept);
            }
            let mut doubts = 0;
            for (index, (state, &guess)) in group.chunks_exact(words).zip(&guesses).enumerate() {
                let known = self.state::<W>(guess, arena).iter().zip(state);
                doubtful[doubts] = index;
                doubts += usize::from(known.fold(0, |differs, (a, b)| differs | (a ^ b)) != 0);
            }
            for &index in &doubtful[..doubts] {
                let state = &group[index * words..][..words];
                guesses[index] = self.insert::<W>(state, hashes[index], arena);
            }
            if let Some(ids) = &mut ids {
                ids.extend(guesses[..group.len() / words].iter().map(|&it| it as u32));
            }
        }
    }

    /// The stored state that most likely has this hash, or else the first of all.
    #[inline(always)]
    fn guess(&self, hash: u64) -> usize {
        let (tag, home) = (hash as u32 & !self.id_mask, self.home(hash));
        let slot = [self.after(home), home]
            .into_iter()
            .fold(EMPTY, |found, at| {
                let slot = self.slots[at];
                select_unpredictable(slot & !self.id_mask == tag, slot, found)
            });
        (slot & self.id_mask).saturating_sub(1) as usize
    }

    /// Room must have been reserved.
    #[inline(always)]
    pub fn insert<const W: usize>(&mut self, state: &[u64], hash: u64, arena: &Arena) -> usize {
        let tag = hash as u32 & !self.id_mask;
        let mut at = self.home(hash);
        while self.slots[at] != EMPTY {
            let slot = self.slots[at];
            if slot & !self.id_mask == tag {
                let id = self.id(slot);
                if self.state::<W>(id, arena) == state {
                    return id;
                }
            }
            at = self.after(at);
        }
        let id = self.base + self.fresh_slots.len();
        self.slots[at] = tag | (id as u32 + 1);
        self.used += 1;
        self.fresh.extend_from_slice(state);
        self.fresh_slots.push(at as u32);
        id
    }

    /// Makes room for so many more states.
    #[inline]
    pub fn reserve<const W: usize>(&mut self, count: usize, arena: &Arena) {
        if self.fresh.is_empty() {
            self.renumber();
            self.base = arena.len();
        }
        self.admit(self.base + self.fresh_slots.len() + count);
        while (self.used + count) * 3 > self.slots.len() * 2 {
            self.grow::<W>(arena);
        }
    }

    /// Moves the fresh states to the arena. Their slots are corrected later, by the thread that
    /// next uses the table.
    #[inline]
    pub fn commit(&mut self, arena: &mut Arena) {
        if !self.fresh.is_empty() {
            self.overtaken_by = (arena.len() - self.base) as u32;
            arena.extend(&self.fresh);
            self.fresh.clear();
        }
    }

    pub fn clear(&mut self) {
        self.slots.fill(EMPTY);
        self.fresh_slots.clear();
        self.used = 0;
    }

    /// Enters a state of the arena that is not in the table.
    pub fn restore(&mut self, id: usize, hash: u64, arena: &Arena) {
        self.reserve::<0>(1, arena);
        self.place(id, hash);
        self.used += 1;
    }

    fn renumber(&mut self) {
        self.admit(self.base + self.overtaken_by as usize + self.fresh_slots.len());
        for at in self.fresh_slots.drain(..) {
            self.slots[at as usize] += self.overtaken_by;
        }
    }

    /// Takes as many bits from the hashes as so many numbers need.
    #[inline]
    fn admit(&mut self, states: usize) {
        if states > self.id_mask as usize {
            let id_mask =
                u32::try_from(states).map_or(u32::MAX, |it| u32::MAX >> it.leading_zeros());
            let kept = !id_mask | self.id_mask;
            self.slots.iter_mut().for_each(|slot| *slot &= kept);
            self.id_mask = id_mask;
        }
    }

    #[cold]
    fn grow<const W: usize>(&mut self, arena: &Arena) {
        let size = (self.slots.len() * 2).max(LEAST_SLOTS);
        let mut old = std::mem::replace(&mut self.slots, vec![EMPTY; size]);
        old.retain(|&slot| slot != EMPTY);
        let mut hashes = [0; LOOKAHEAD];
        for group in old.chunks(LOOKAHEAD) {
            for (&slot, kept) in group.iter().zip(&mut hashes) {
                *kept = hash(self.state::<W>(self.id(slot), arena));
            }
            for (&slot, &hash) in group.iter().zip(&hashes) {
                let id = self.id(slot);
                let at = self.place(id, hash);
                if let Some(fresh) = id.checked_sub(self.base) {
                    self.fresh_slots[fresh] = at as u32;
                }
            }
        }
    }

    #[inline]
    fn place(&mut self, id: usize, hash: u64) -> usize {
        let mut at = self.home(hash);
        while self.slots[at] != EMPTY {
            at = self.after(at);
        }
        self.slots[at] = hash as u32 & !self.id_mask | (id as u32 + 1);
        at
    }

    #[inline(always)]
    fn state<'a, const W: usize>(&'a self, id: usize, arena: &'a Arena) -> &'a [u64] {
        let words = width::<W>(arena.words());
        let is_fresh = id >= self.base;
        let (block, index) = arena.block(select_unpredictable(is_fresh, 0, id));
        let block = select_unpredictable(is_fresh, &self.fresh, block);
        let start = words * select_unpredictable(is_fresh, id.wrapping_sub(self.base), index);
        &block[start..start + words]
    }

    #[inline(always)]
    fn id(&self, slot: u32) -> usize {
        (slot & self.id_mask) as usize - 1
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (hash >> 32) as usize & (self.slots.len() - 1)
    }

    #[inline(always)]
    fn after(&self, at: usize) -> usize {
        (at + 1) & (self.slots.len() - 1)
    }
}
