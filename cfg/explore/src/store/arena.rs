//! States side by side, in blocks, so that growing copies none of them.

use crate::Repacking;
use rayon::prelude::*;

const BLOCK_STATES: usize = 1 << 13;

pub(super) struct Arena {
    words: usize,
    len: usize,
    blocks: Vec<Vec<u64>>,
}

impl Arena {
    pub fn new(words: usize) -> Self {
        // The first block grows with its content, as many searches are tiny.
        let blocks = vec![Vec::new()];
        Self {
            words,
            len: 0,
            blocks,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn words(&self) -> usize {
        self.words
    }

    #[inline]
    pub fn get(&self, id: usize) -> &[u64] {
        let (block, index) = self.block(id);
        &block[index * self.words..][..self.words]
    }

    /// The block that holds a state, and which of its states that is.
    #[inline(always)]
    pub fn block(&self, id: usize) -> (&Vec<u64>, usize) {
        (&self.blocks[id / BLOCK_STATES], id % BLOCK_STATES)
    }

    pub fn extend(&mut self, mut states: &[u64]) {
        let block_words = BLOCK_STATES * self.words;
        while !states.is_empty() {
            let index = self.len / BLOCK_STATES;
            if index == self.blocks.len() {
                self.blocks.push(Vec::with_capacity(block_words));
            }
            let block = &mut self.blocks[index];
            let (fitting, rest) = states.split_at(states.len().min(block_words - block.len()));
            block.extend_from_slice(fitting);
            self.len += fitting.len() / self.words;
            states = rest;
        }
    }

    pub fn repack(&mut self, repacking: &Repacking) {
        let blocks = self.blocks.par_iter_mut();
        blocks.for_each(|block| *block = repacking.apply(block));
        self.words = repacking.words();
    }
}
