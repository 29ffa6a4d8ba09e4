//! Dumps as lines of text, amid any others and with anything before and after each.

use super::{Dump, Found, Position, Refusal, big_endian, from_hex};
use crate::firmware::format::{
    BYTES_IN_LINE, CHECKSUM_DIGITS, LINE_START, OFFSET_DIGITS, checksum,
};
use memchr::{memchr_iter, memmem};

struct Line {
    offset: usize,
    bytes: Vec<u8>,
    checksum: u32,
}

enum Reading {
    Nothing,
    /// The first line's number, and the bytes so far with their checksum.
    Dump(usize, Vec<u8>, u32),
    /// What is left of a dump that was refused.
    Remains,
}

pub fn read(text: &[u8]) -> Vec<Found> {
    let (mut found, mut reading) = (Vec::new(), Reading::Nothing);
    let (mut number, mut counted) = (1, 0);
    for start in memmem::find_iter(text, LINE_START) {
        number += memchr_iter(b'\n', &text[counted..start]).count();
        counted = start;
        let line = Line::read(&text[start + LINE_START.len()..]);
        if line.as_ref().is_some_and(|it| it.offset == 0) {
            found.extend(finished(reading));
            reading = Reading::Dump(number, Vec::new(), 0);
        }
        reading = match (reading, line) {
            (Reading::Remains, _) => Reading::Remains,
            (Reading::Dump(first, bytes, sum), Some(line)) => match line.continues(bytes, sum) {
                Ok((bytes, sum)) => went_on(Reading::Dump(first, bytes, sum), &mut found),
                Err(refusal) => refused(number, refusal, &mut found),
            },
            (Reading::Nothing, Some(_)) => refused(number, Refusal::NoBeginning, &mut found),
            (_, None) => {
                let cause = "it is cut short, or has other text in it";
                refused(number, Refusal::Line(cause), &mut found)
            }
        };
    }
    found.extend(finished(reading));
    found
}

fn refused(line: usize, refusal: Refusal, found: &mut Vec<Found>) -> Reading {
    found.push(Found {
        position: Position::Line(line),
        dump: Err(refusal),
    });
    Reading::Remains
}

/// Ends the dump if it needs no more lines.
fn went_on(reading: Reading, found: &mut Vec<Found>) -> Reading {
    let is_short = |bytes| {
        matches!(
            Dump::read(bytes),
            Err(Refusal::CutHeader | Refusal::Cut { .. })
        )
    };
    if matches!(&reading, Reading::Dump(_, bytes, _) if is_short(bytes)) {
        return reading;
    }
    found.extend(finished(reading));
    Reading::Nothing
}

fn finished(reading: Reading) -> Option<Found> {
    let Reading::Dump(first, bytes, _) = reading else {
        return None;
    };
    Some(Found {
        position: Position::Line(first),
        dump: Dump::read(&bytes),
    })
}

impl Line {
    fn read(text: &[u8]) -> Option<Self> {
        let longest = OFFSET_DIGITS + 2 * BYTES_IN_LINE + CHECKSUM_DIGITS + 2;
        let mut fields = text[..text.len().min(longest)].splitn(3, |&it| it == b':');
        let offset = fields.next().filter(|it| it.len() == OFFSET_DIGITS)?;
        let bytes = from_hex(fields.next()?)?;
        Some(Self {
            offset: big_endian(&from_hex(offset)?),
            bytes,
            checksum: big_endian(&from_hex(fields.next()?.get(..CHECKSUM_DIGITS)?)?) as u32,
        })
    }

    fn continues(self, mut bytes: Vec<u8>, sum: u32) -> Result<(Vec<u8>, u32), Refusal> {
        if self.offset != bytes.len() {
            return Err(Refusal::Sequence);
        }
        if self.bytes.iter().copied().fold(sum, checksum) != self.checksum {
            return Err(Refusal::Line("its checksum does not fit"));
        }
        bytes.extend(self.bytes);
        Ok((bytes, self.checksum))
    }
}
