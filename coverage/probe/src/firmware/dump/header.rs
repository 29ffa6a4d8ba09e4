//! What stands around the marks.
//!
//! ```text
//! magic 7, version 1, source hash 8, hash of the probes 8, number of marks 4, recipe's length 4,
//! recipe, CRC-32 of all that 4; the marks; the CRC-32 again, inverted 4
//! ```
//!
//! Numbers have their most significant byte first, on any core.

use super::{Refusal, big_endian};
use crate::firmware::Recipe;
use crate::firmware::format::checksum;
use memchr::memmem;

const MAGIC: [u8; 7] = *b"\x89TCHART";
const VERSION: u8 = 1;
const FIXED_BYTES: usize = 32;
const CHECKSUM_BYTES: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub source: u64,
    pub probes: u64,
    pub marks: usize,
    pub recipe: Recipe,
}

/// Where a buffer begins, even if a bit of its magic has flipped.
pub fn starts(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let (front, back) = MAGIC.split_at(MAGIC.len() / 2);
    let by_back = memmem::find_iter(bytes, back).filter_map(|it| it.checked_sub(front.len()));
    let mut starts = Vec::from_iter(memmem::find_iter(bytes, front).chain(by_back));
    starts.sort_unstable();
    starts.dedup();
    starts.into_iter().filter(move |&start| {
        let flips = |found: &[u8]| {
            found
                .iter()
                .zip(MAGIC)
                .map(|(a, b)| (a ^ b).count_ones())
                .sum()
        };
        bytes
            .get(start..start + MAGIC.len())
            .map(flips)
            .is_some_and(|it: u32| it <= 1)
    })
}

impl Header {
    /// With the trailer.
    pub fn encode(&self) -> (Vec<u8>, [u8; CHECKSUM_BYTES]) {
        let recipe = self.recipe.encode();
        let mut bytes = [
            &MAGIC[..],
            &[VERSION],
            &self.source.to_be_bytes(),
            &self.probes.to_be_bytes(),
            &(self.marks as u32).to_be_bytes(),
            &(recipe.len() as u32).to_be_bytes(),
            &recipe,
        ]
        .concat();
        let sum = bytes.iter().copied().fold(0, checksum);
        bytes.extend(sum.to_be_bytes());
        (bytes, (!sum).to_be_bytes())
    }

    /// With its marks.
    pub fn decode(bytes: &[u8]) -> Result<(Self, &[u8]), Refusal> {
        let fixed = bytes.get(..FIXED_BYTES).ok_or(Refusal::CutHeader)?;
        let (marks, length) = (big_endian(&fixed[24..28]), big_endian(&fixed[28..]));
        let end = FIXED_BYTES + length;
        let stated = bytes.get(end..end + CHECKSUM_BYTES);
        // No recipe is as long as a flipped bit can make it.
        let stated = stated.ok_or(if length >> 12 == 0 {
            Refusal::CutHeader
        } else {
            Refusal::Header
        })?;
        let sum = bytes[..end].iter().copied().fold(0, checksum);
        if stated != sum.to_be_bytes() {
            return Err(Refusal::Header);
        }
        let recipe = Recipe::decode(&bytes[FIXED_BYTES..end]);
        let recipe = recipe.filter(|_| fixed[MAGIC.len()] == VERSION);
        let hash = |at: usize| {
            fixed[at..at + 8]
                .iter()
                .fold(0, |all, &it| all << 8 | u64::from(it))
        };
        let header = Self {
            source: hash(8),
            probes: hash(16),
            marks,
            recipe: recipe.ok_or(Refusal::Version)?,
        };
        let (has, needs) = (bytes.len(), end + marks + 2 * CHECKSUM_BYTES);
        let rest = bytes.get(end + CHECKSUM_BYTES..needs);
        let (marks, trailer) = rest.ok_or(Refusal::Cut { has, needs })?.split_at(marks);
        match trailer == (!sum).to_be_bytes() {
            true => Ok((header, marks)),
            false => Err(Refusal::Trailer),
        }
    }
}
