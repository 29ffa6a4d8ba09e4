//! The buffer as lines of text.

use crate::buffer::{dumped, DUMP_BYTES};
use crate::format::{checksum, BYTES_IN_LINE, CHECKSUM_DIGITS, LINE_START, OFFSET_DIGITS};
use core::ops::Range;

/// With two colons, a line feed, and the zero that semihosting needs.
const LONGEST_LINE: usize =
    LINE_START.len() + OFFSET_DIGITS + 2 * BYTES_IN_LINE + CHECKSUM_DIGITS + 4;

/// Each mark stands alone, so probes may run while a dump is on its way.
pub struct Lines {
    offset: usize,
    checksum: u32,
    text: [u8; LONGEST_LINE],
    length: usize,
}

impl Lines {
    pub fn new() -> Self {
        Self {
            offset: 0,
            checksum: 0,
            text: [0; LONGEST_LINE],
            length: 0,
        }
    }

    /// Those of the buffer that the next line will have.
    pub fn next_bytes(&self) -> Range<usize> {
        self.offset..DUMP_BYTES.min(self.offset + BYTES_IN_LINE)
    }

    /// With its line feed. A zero follows it in memory.
    pub fn next_line(&mut self) -> Option<&str> {
        if self.offset == DUMP_BYTES {
            return None;
        }
        self.length = 0;
        LINE_START.bytes().for_each(|it| self.push(it));
        self.push_number(self.offset as u32, OFFSET_DIGITS);
        self.push(b':');
        for byte in self.next_bytes().map(dumped) {
            self.checksum = checksum(self.checksum, byte);
            self.push_number(byte.into(), 2);
        }
        self.offset = self.next_bytes().end;
        self.push(b':');
        self.push_number(self.checksum, CHECKSUM_DIGITS);
        self.push(b'\n');
        self.text[self.length] = 0;
        // SAFETY: It is ASCII.
        Some(unsafe { core::str::from_utf8_unchecked(&self.text[..self.length]) })
    }

    fn push(&mut self, character: u8) {
        self.text[self.length] = character;
        self.length += 1;
    }

    fn push_number(&mut self, number: u32, digits: usize) {
        for place in (0..digits).rev() {
            self.push(b"0123456789abcdef"[(number >> (4 * place)) as usize & 15]);
        }
    }
}
