//! The outcomes of `confirm`, for a person.

use super::confirm::{CONFIRMED, NOT_REACHED, NOT_REPRODUCED, Tried};
use super::scene;
use crate::output::brevity::tallied;
use crate::output::{counted, printable};
use std::io::{self, Write};
use threadchart_pcfg::Pcfg;

pub fn write(all: &[Tried], runs: usize, pcfg: &Pcfg, out: &mut impl Write) -> io::Result<()> {
    if all.is_empty() {
        return writeln!(out, "No deadlock or race to confirm");
    }
    for tried in all {
        let (finding, outcome) = (&tried.judged.finding, tried.outcome.replace('-', " "));
        let lines = [
            format!("{outcome}[{}]: {}", finding.rule, finding.message),
            format!("  --> {}", pcfg.show(finding.location)),
            format!(
                "  {}{}",
                tried.reason,
                if tried.threads.is_empty() { "" } else { ":" }
            ),
        ];
        for line in lines {
            writeln!(out, "{}", printable(&line))?;
        }
        write!(out, "{}", scene::text(&tried.threads))?;
        if let Some(file) = &tried.schedule {
            writeln!(out, "  again with: --replay {}", printable(file))?;
        }
        writeln!(out)?;
    }
    let count = |outcome| all.iter().filter(|it| it.outcome == outcome).count();
    let tally = tallied([
        (count(CONFIRMED), "confirmed"),
        (count(NOT_REPRODUCED), "not reproduced"),
        (count(NOT_REACHED), "not reached"),
    ]);
    writeln!(out, "{tally}; {}", counted(runs, "run"))
}
