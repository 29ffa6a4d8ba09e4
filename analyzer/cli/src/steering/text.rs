//! The outcomes of `confirm`, for a person.

use super::confirm::{Fate, Tried};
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
        let (finding, outcome) = (&tried.judged.finding, words(tried.outcome));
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
    let fates = [Fate::Confirmed, Fate::NotReproduced, Fate::NotReached];
    let tally = tallied(fates.map(|it| (count(it), words(it))));
    writeln!(out, "{tally}; {}", counted(runs, "run"))
}

fn words(fate: Fate) -> &'static str {
    match fate {
        Fate::Confirmed => "confirmed",
        Fate::NotReproduced => "not reproduced",
        Fate::NotReached => "not reached",
    }
}
