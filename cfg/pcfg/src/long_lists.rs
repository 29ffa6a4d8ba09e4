//! Long JSON lists, with one record to a line.

use rayon::prelude::*;
use serde::Serialize;
use std::io::{self, Write};

/// How many records are made in parallel, and held, before they are written.
const BATCH: usize = 4_096;
/// How many of them share a buffer.
const RUN: usize = 64;

/// Writes a further field of an object that is open and has one already.
pub fn write_json_list<'a, T: Sync, R: Serialize>(
    name: &str,
    items: &'a [T],
    record: impl Fn(&'a T) -> R + Sync,
    out: &mut impl Write,
) -> io::Result<()> {
    let lines = |run: &'a [T]| {
        let mut text = Vec::new();
        for item in run {
            text.extend_from_slice(b",\n");
            serde_json::to_writer(&mut text, &record(item))?;
        }
        io::Result::Ok(text)
    };
    write!(out, ",\n\"{name}\":[")?;
    let mut needless_comma = 1;
    for batch in items.chunks(BATCH) {
        let runs: Vec<_> = batch.par_chunks(RUN).map(lines).collect();
        for text in runs {
            out.write_all(&text?[std::mem::take(&mut needless_comma)..])?;
        }
    }
    out.write_all(b"\n]")
}
