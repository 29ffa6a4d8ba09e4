//! Requirements as text for a terminal.

use crate::{Counts, CriterionCount, Requirement};
use std::io::{self, Write};
use threadchart_pcfg::{Pcfg, steers_terminal, write_in_parallel};

pub fn write_text(
    pcfg: &Pcfg,
    requirements: &[Requirement],
    mut out: impl Write,
) -> io::Result<()> {
    if requirements.is_empty() {
        return writeln!(out, "No requirements.");
    }
    let groups = requirements.chunk_by(|a, b| a.criterion == b.criterion);
    for (index, group) in groups.enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        for count in &Counts::of(&[], group).criteria {
            writeln!(out, "{}", heading(count))?;
        }
        write_in_parallel(group, &mut out, |requirement, text| {
            write_one(pcfg, requirement, text)
        })?;
    }
    Ok(())
}

fn write_one(pcfg: &Pcfg, requirement: &Requirement, out: &mut Vec<u8>) -> io::Result<()> {
    writeln!(out, "  {}", printable(label(pcfg, requirement)))?;
    let description = requirement.description.to_string();
    writeln!(out, "      {}", printable(description))?;
    if let Some(doubt) = requirement.unproved {
        writeln!(out, "      No proof: {doubt}.")?;
    }
    Ok(())
}

fn heading(count: &CriterionCount) -> String {
    let tally = count.tally;
    let mut heading = format!(
        "{}: {}, {} open",
        count.criterion,
        count.criterion.summary(),
        tally.open
    );
    let others = [
        (tally.unreached, "of them unreached"),
        (tally.infeasible, "infeasible"),
        (tally.not_built, "not built"),
    ];
    for (number, what) in others.into_iter().filter(|it| it.0 > 0) {
        heading += &format!(", {number} {what}");
    }
    heading
}

fn label(pcfg: &Pcfg, requirement: &Requirement) -> String {
    let from = pcfg.show(requirement.from);
    let mut label = format!("{}  {}  {from}", requirement.id, requirement.kind.name());
    if let Some(to) = requirement.to {
        label += &format!(" -> {}", pcfg.show(to));
    }
    if requirement.conflict {
        label += "  [conflict]";
    }
    match requirement.status.reason() {
        Some(reason) => label += &format!("  [{}: {reason}]", requirement.status.name()),
        None if requirement.unreached => label += "  [unreached]",
        None => {}
    }
    label
}

/// Paths and thread names may hold characters that a terminal would obey.
fn printable(text: String) -> String {
    // With no early exit, the test takes many bytes at once.
    let is_plain = (text.bytes()).fold(true, |all, it| all & (b' '..=b'~').contains(&it));
    match is_plain {
        true => text,
        false => text.replace(steers_terminal, "\u{fffd}"),
    }
}
