//! Writes long lists on all cores.

use rayon::prelude::*;
use serde::Serialize;
use std::io::{self, Write};

/// How many records are made in parallel, and held, before they are written.
const BATCH: usize = 4_096;
/// How many of them share a buffer.
const RUN: usize = 64;

/// Keeps the order of the items.
pub fn write_in_parallel<'a, T: Sync>(
    items: &'a [T],
    out: &mut impl Write,
    write: impl Fn(&'a T, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let text_of = |run: &'a [T]| {
        let mut text = Vec::new();
        run.iter().try_for_each(|it| write(it, &mut text))?;
        io::Result::Ok(text)
    };
    for batch in items.chunks(BATCH) {
        for text in batch.par_chunks(RUN).map(text_of).collect::<Vec<_>>() {
            out.write_all(&text?)?;
        }
    }
    Ok(())
}

/// Writes a further field of a JSON object that is open and has one already, a record to a line.
pub fn write_json_list<'a, T: Sync, R: Serialize>(
    name: &str,
    items: &'a [T],
    record: impl Fn(&'a T) -> R + Sync,
    out: &mut impl Write,
) -> io::Result<()> {
    write!(out, ",\n\"{name}\":[")?;
    let (first, rest) = items.split_at(items.len().min(1));
    for (items, before) in [(first, "\n"), (rest, ",\n")] {
        write_in_parallel(items, out, |item, text| {
            text.extend_from_slice(before.as_bytes());
            Ok(serde_json::to_writer(text, &record(item))?)
        })?;
    }
    out.write_all(b"\n]")
}
