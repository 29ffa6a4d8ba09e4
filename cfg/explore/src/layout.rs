//! Where each variable lies in the words of a state.

use std::ops::RangeInclusive;
use threadchart_ir::IndexVec;
use threadchart_machine::VariableId;

/// Leaves room to add any two values.
const MOST_BITS: u32 = 61;
const LARGEST: i64 = 1 << (MOST_BITS - 1);

#[derive(Clone, Debug)]
pub struct Layout {
    fields: IndexVec<VariableId, Field>,
    words: usize,
}

/// Holds a value's distance from `least`. It lies within one word, and a constant takes no bits.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Field {
    pub word: usize,
    pub shift: u32,
    /// Not shifted.
    pub mask: u64,
    pub least: i64,
}

/// A value that its variable has no room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overflow {
    pub variable: VariableId,
    pub value: i64,
}

/// Translates states to a wider layout.
#[derive(Debug)]
pub struct Repacking {
    from: Layout,
    to: Layout,
    /// So many words follow those of the layout, and stay as they are.
    tail: usize,
}

impl Layout {
    /// With room for at least these values of each variable.
    pub fn new(ranges: impl IntoIterator<Item = RangeInclusive<i64>>) -> Self {
        let sizes = ranges.into_iter().map(|range| {
            let [least, most] =
                [range.start(), range.end()].map(|&it| it.clamp(-LARGEST, LARGEST - 1));
            (least, bits_for(most - least))
        });
        Self::of_sizes(sizes)
    }

    fn of_sizes(sizes: impl IntoIterator<Item = (i64, u32)>) -> Self {
        let (mut word, mut used) = (0, 0);
        let fields = sizes.into_iter().map(|(least, bits)| {
            if used + bits > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            let shift = used % u64::BITS;
            used += bits;
            let mask = (1 << bits) - 1;
            Field {
                word,
                shift,
                mask,
                least,
            }
        });
        let fields = fields.collect();
        Self {
            fields,
            words: word + 1,
        }
    }

    pub fn words(&self) -> usize {
        self.words
    }

    #[inline]
    pub fn read(&self, state: &[u64], variable: VariableId) -> i64 {
        let field = &self.fields[variable];
        field.raw(state) as i64 + field.least
    }

    #[inline]
    pub fn write(
        &self,
        state: &mut [u64],
        variable: VariableId,
        value: i64,
    ) -> Result<(), Overflow> {
        let field = &self.fields[variable];
        let raw = field.encode(value).ok_or(Overflow { variable, value })?;
        let word = &mut state[field.word];
        *word = *word & !(field.mask << field.shift) | raw << field.shift;
        Ok(())
    }

    /// A value that does not fit is stored as the nearest that does.
    pub fn pack(&self, values: impl IntoIterator<Item = i64>) -> Vec<u64> {
        let mut state = vec![0; self.words];
        self.pack_into(values, &mut state);
        state
    }

    pub fn unpack(&self, state: &[u64]) -> IndexVec<VariableId, i64> {
        self.values(state).collect()
    }

    /// `None` if a value is too large for any layout.
    pub fn widen(&mut self, overflows: &[Overflow]) -> Option<Repacking> {
        let mut ranges: IndexVec<VariableId, _> =
            self.fields.iter().map(|it| (it.least, it.most())).collect();
        for &Overflow { variable, value } in overflows {
            if !(-LARGEST..LARGEST).contains(&value) {
                return None;
            }
            // A counter that keeps growing gains ever more bits at a time.
            let field = self.fields[variable];
            let ahead = (field.mask as i64).saturating_mul(1 << (field.bits() / 3));
            let (least, most) = &mut ranges[variable];
            match value < field.least {
                true => *least = value.min(*least).min(field.least.saturating_sub(ahead)),
                false => *most = value.max(*most).max(field.least.saturating_add(ahead)),
            }
        }
        let to = Self::new(ranges.into_iter().map(|(least, most)| least..=most));
        let from = std::mem::replace(self, to.clone());
        Some(Repacking { from, to, tail: 0 })
    }

    pub(crate) fn field(&self, variable: VariableId) -> Field {
        self.fields[variable]
    }

    fn values(&self, state: &[u64]) -> impl Iterator<Item = i64> {
        self.fields.indices().map(|it| self.read(state, it))
    }

    fn pack_into(&self, values: impl IntoIterator<Item = i64>, zeros: &mut [u64]) {
        for (field, value) in self.fields.iter().zip(values) {
            let raw = value.clamp(field.least, field.most()) - field.least;
            zeros[field.word] |= (raw as u64) << field.shift;
        }
    }
}

impl Field {
    #[inline(always)]
    pub fn raw(&self, state: &[u64]) -> u64 {
        state[self.word] >> self.shift & self.mask
    }

    #[inline]
    pub fn encode(&self, value: i64) -> Option<u64> {
        let raw = value.checked_sub(self.least)? as u64;
        (raw <= self.mask).then_some(raw)
    }

    pub fn most(&self) -> i64 {
        self.least + self.mask as i64
    }

    pub fn bits(&self) -> u32 {
        self.mask.count_ones()
    }
}

impl Repacking {
    pub fn words(&self) -> usize {
        self.to.words + self.tail
    }

    pub(crate) fn with_tail(self, tail: usize) -> Self {
        Self { tail, ..self }
    }

    /// Takes any number of states, one after the other.
    pub fn apply(&self, states: &[u64]) -> Vec<u64> {
        let old = states.chunks_exact(self.from.words + self.tail);
        let mut new = vec![0; old.len() * self.words()];
        for (old, new) in old.zip(new.chunks_exact_mut(self.words())) {
            self.to.pack_into(self.from.values(old), new);
            new[self.to.words..].copy_from_slice(&old[self.from.words..]);
        }
        new
    }
}

fn bits_for(span: i64) -> u32 {
    i64::BITS - span.max(0).leading_zeros()
}
