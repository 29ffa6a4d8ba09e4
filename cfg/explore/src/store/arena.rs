//! States side by side, in blocks, so that growing copies none of them.

use crate::Repacking;
use crate::system::width;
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

    #[inline(always)]
    pub fn get<const W: usize>(&self, id: usize) -> &[u64] {
        let words = width::<W>(self.words);
        let start = id % BLOCK_STATES * words;
        &self.blocks[id / BLOCK_STATES][start..start + words]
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
