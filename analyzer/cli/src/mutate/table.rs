//! Tables of numbers, and the tally as one.

use crate::output::printable;
use indicatif::HumanCount;
use std::io::{self, Write};
use threadchart_mutate::{Counts, Tally};

pub fn number(count: usize) -> String {
    HumanCount(count as u64).to_string()
}

/// The first column is aligned to the left, and the others to the right.
pub fn write_table(
    out: &mut impl Write,
    heads: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<()> {
    let heads = heads.iter().map(|&it| it.to_owned()).collect();
    let rows = Vec::from_iter([heads].into_iter().chain(rows));
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|it| it.chars().count()).max().unwrap_or(0)
    };
    for row in &rows {
        let cells = row.iter().enumerate().map(|(column, cell)| match column {
            0 => format!("  {cell:<0$}", width(column)),
            _ => format!("  {cell:>0$}", width(column)),
        });
        writeln!(out, "{}", printable(&String::from_iter(cells)).trim_end())?;
    }
    Ok(())
}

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
        let counts = [it.generated, it.equivalent, it.killed, it.live].map(number);
        let cells = [name.to_owned()].into_iter().chain(counts);
        cells.chain([it.score().to_string()]).collect()
    });
    let heads = [head, "generated", "equivalent", "killed", "live", "score"];
    write_table(out, &heads, rows)
}
