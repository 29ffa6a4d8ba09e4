//! The counts of mutants as a table.

use crate::output::{grouped, table};
use std::io::{self, Write};
use threadchart_mutate::{Counts, Tally};

/// A row for each of its names, and one for the total.
pub fn write_tally(out: &mut impl Write, tally: &Tally) -> io::Result<()> {
    let rows = tally.rows.iter().map(|it| (it.name.as_str(), it.counts));
    write_counts(out, "operator", rows.chain([("total", tally.total())]))
}

pub fn write_counts<'a>(
    out: &mut impl Write,
    head: &str,
    rows: impl Iterator<Item = (&'a str, Counts)>,
) -> io::Result<()> {
    let rows = rows.map(|(name, it)| {
        let counts = [it.generated, it.equivalent, it.killed, it.live].map(grouped);
        let cells = [name.to_owned()].into_iter().chain(counts);
        cells.chain([it.score().to_string()]).collect()
    });
    let heads = [head, "generated", "equivalent", "killed", "live", "score"];
    table::write_numbers(out, &heads, rows)
}
