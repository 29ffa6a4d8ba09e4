//! Aligned, indented rows for the terminal.

use super::printable;
use std::io::{self, Write};

/// A longer cell pushes the rest of its own row aside, rather than that of every row.
const WIDEST_COLUMN: usize = 72;

pub fn write<const N: usize>(
    out: &mut impl Write,
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let rows: Vec<_> = rows.into_iter().collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        let lengths = rows.iter().map(|row| row[column].chars().count());
        lengths
            .filter(|&length| length <= WIDEST_COLUMN)
            .max()
            .unwrap_or(0)
    });
    for row in rows {
        let cells = row
            .iter()
            .zip(widths)
            .filter(|&(cell, width)| width > 0 || !cell.is_empty())
            .map(|(cell, width)| format!("  {cell:width$}"));
        let line = printable(&cells.collect::<String>());
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// The first column is aligned to the left, and the others to the right.
pub fn write_numbers(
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
