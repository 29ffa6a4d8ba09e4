//! Keeps a dump from covering the code that sends it, such as the driver of a UART.
//!
//! A bit for each probe remembers whether it had run, and those that had not are unset again. That
//! also forgets what a handler does for the first time meanwhile.

use crate::buffer::{self, Byte};
use crate::dump::Lines;
use crate::layout::{HEADER, PROBES, SINK};
use core::ops::Range;

/// Bytes of state.
const IS_SENDING: usize = SINK;
const HAD_RUN: usize = SINK + 1;

/// It has no lines if another dump is on its way.
pub struct Sending(Option<Lines>);

pub fn sending() -> Sending {
    if is_sending() {
        return Sending(None);
    }
    Byte::at(IS_SENDING).set(1);
    for first in (0..PROBES).step_by(8) {
        let probes = (first..PROBES.min(first + 8)).rev();
        let bits = probes.fold(0, |bits, it| bits << 1 | u8::from(buffer::is_set(it)));
        Byte::at(HAD_RUN + first / 8).set(bits);
    }
    Sending(Some(Lines::new()))
}

pub fn is_sending() -> bool {
    Byte::at(IS_SENDING).get() != 0
}

impl Sending {
    pub fn next_line(&mut self) -> Option<&str> {
        let lines = self.0.as_mut()?;
        let probe_at = |offset: usize| offset.saturating_sub(HEADER.len()).min(PROBES);
        let bytes = lines.next_bytes();
        forget(probe_at(bytes.start)..probe_at(bytes.end));
        lines.next_line()
    }
}

impl Drop for Sending {
    fn drop(&mut self) {
        if self.0.is_some() {
            forget(0..PROBES);
            Byte::at(IS_SENDING).set(0);
        }
    }
}

fn forget(probes: Range<usize>) {
    for probe in probes {
        if Byte::at(HAD_RUN + probe / 8).get() >> (probe % 8) & 1 == 0 {
            buffer::unset(probe);
        }
    }
}
