//! A tracefile for `genhtml` and the services that read LCOV.

use super::lines::{self, File, Share};
use std::io::{self, Write};
use threadchart_evidence::Coverage;

/// Probes do not count, so every count is 0 or 1.
pub fn write_lcov(coverage: &Coverage, mut out: impl Write) -> io::Result<()> {
    let files = lines::files(coverage);
    files
        .iter()
        .try_for_each(|file| write_record(file, &mut out))
}

fn write_record(file: &File, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "TN:\nSF:{}", file.path)?;
    for function in &file.functions {
        writeln!(out, "FN:{},{}", function.line, function.name)?;
    }
    for function in &file.functions {
        writeln!(
            out,
            "FNDA:{},{}",
            u8::from(function.was_entered),
            function.name
        )?;
    }
    let functions: Share = file.functions.iter().map(|it| it.was_entered).sum();
    writeln!(out, "FNF:{}\nFNH:{}", functions.all, functions.hit)?;

    let [lines, branches] = Share::of(file.lines.values());
    for (number, line) in &file.lines {
        for (index, &is_covered) in line.branches.iter().enumerate() {
            let taken = match is_covered {
                true => "1",
                false if line.was_reached() => "0",
                false => "-",
            };
            writeln!(out, "BRDA:{number},0,{index},{taken}")?;
        }
    }
    writeln!(out, "BRF:{}\nBRH:{}", branches.all, branches.hit)?;
    for (number, line) in &file.lines {
        writeln!(out, "DA:{number},{}", u8::from(line.is_hit()))?;
    }
    writeln!(out, "LF:{}\nLH:{}\nend_of_record", lines.all, lines.hit)
}
