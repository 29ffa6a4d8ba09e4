//! Finds the dumps in a file: a copy of memory, the records of a hex file, or lines in a log.

mod header;
mod lines;
mod records;

pub(super) use header::Header;

use super::Recipe;
use super::format::UNSET;
use std::fmt;

/// The buffer of one firmware at one moment, whole and undamaged as far as it can tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dump {
    pub(super) header: Header,
    pub(super) marks: Vec<u8>,
}

#[derive(Debug)]
pub struct Found {
    pub position: Position,
    pub dump: Result<Dump, Refusal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Line(usize),
    Byte(usize),
    Address(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("it is cut short within its header")]
    CutHeader,
    #[error("it is cut short: it has {has} of its {needs} bytes")]
    Cut { has: usize, needs: usize },
    #[error("its beginning is missing")]
    NoBeginning,
    #[error("a line is missing or out of place before this one")]
    Sequence,
    #[error("this line is damaged: {0}")]
    Line(&'static str),
    #[error("its header is damaged")]
    Header,
    #[error("its end is damaged, or bytes were lost or added before it")]
    Trailer,
    #[error("it is damaged: mark {0} has a value that no probe writes")]
    Mark(usize),
    #[error("no probe has run in it. Is this the firmware's image, and not a copy of its RAM?")]
    Blank,
    #[error("another release of threadchart wrote its format")]
    Version,
    #[error("its firmware was built from other source")]
    OtherSource,
    #[error(
        "its firmware was instrumented differently, by another release of threadchart or under \
         another threadchart.toml"
    )]
    OtherProbes,
}

/// In the order of the file. Empty if nothing in it looks like a dump.
pub fn find_dumps(bytes: &[u8]) -> Vec<Found> {
    // Both formats of text are ASCII, so this is all that UTF-16 needs.
    let text = Vec::from_iter(bytes.iter().copied().filter(|&it| it != 0));
    if let Some(memory) = records::read(&text) {
        return match memory {
            Ok(stretches) => (stretches.iter())
                .flat_map(|(start, bytes)| in_memory(bytes, |it| Position::Address(start + it)))
                .collect(),
            Err(damage) => vec![damage],
        };
    }
    let found = in_memory(bytes, Position::Byte);
    // RAM can hold scraps of a dump that was sent as text.
    match found.is_empty() {
        true => lines::read(&text),
        false => found,
    }
}

fn in_memory(bytes: &[u8], position: impl Fn(usize) -> Position) -> Vec<Found> {
    let found = header::starts(bytes).map(|start| Found {
        position: position(start),
        dump: Dump::read(&bytes[start..]),
    });
    found.collect()
}

impl Dump {
    pub fn recipe(&self) -> &Recipe {
        &self.header.recipe
    }

    pub fn source_hash(&self) -> u64 {
        self.header.source
    }

    /// Whether the two come from one instrumented copy.
    pub fn is_akin(&self, other: &Self) -> bool {
        self.header == other.header
    }

    /// Whatever follows it is passed over.
    fn read(bytes: &[u8]) -> Result<Self, Refusal> {
        let (header, marks) = Header::decode(bytes)?;
        // In each cell, one bit is set and the other is not.
        if let Some(index) = marks.iter().position(|it| (it ^ it >> 1) & UNSET != UNSET) {
            return Err(Refusal::Mark(index));
        }
        if marks.iter().all(|&it| it == UNSET) {
            return Err(Refusal::Blank);
        }
        let marks = marks.to_vec();
        Ok(Self { header, marks })
    }
}

/// What follows the file's name.
impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Line(line) => write!(out, ":{line}"),
            Self::Byte(offset) => write!(out, ", byte {offset}"),
            Self::Address(address) => write!(out, ", address {address:#x}"),
        }
    }
}

/// The bytes that pairs of hexadecimal digits stand for.
fn from_hex(digits: &[u8]) -> Option<Vec<u8>> {
    let digit = |it: u8| char::from(it).to_digit(16);
    let byte = |pair: &[u8]| Some((digit(pair[0])? << 4 | digit(*pair.get(1)?)?) as u8);
    digits.chunks(2).map(byte).collect()
}

fn big_endian(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |all, &it| all << 8 | usize::from(it))
}
