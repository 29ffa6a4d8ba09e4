//! Requirements as a table for a spreadsheet.

use super::ShownStatus;
use crate::Requirement;
use std::io::{self, Write};
use threadchart_ir::Location;
use threadchart_pcfg::Pcfg;

const COLUMNS: [&str; 16] = [
    "id",
    "criterion",
    "kind",
    "status",
    "reason",
    "unreached",
    "conflict",
    "from_file",
    "from_line",
    "from_column",
    "to_file",
    "to_line",
    "to_column",
    "objects",
    "threads",
    "description",
];

pub fn write_csv(pcfg: &Pcfg, requirements: &[Requirement], out: impl Write) -> io::Result<()> {
    let rows = requirements.iter().map(|it| (it, it.status.into(), []));
    write_wider_csv(pcfg, [], rows, out)
}

/// With a status that the caller knows better, and more columns at the end.
pub fn write_wider_csv<'a, const MORE: usize>(
    pcfg: &Pcfg,
    more_columns: [&str; MORE],
    rows: impl Iterator<Item = (&'a Requirement, ShownStatus<'a>, [String; MORE])>,
    out: impl Write,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    let columns = COLUMNS.iter().chain(&more_columns);
    table.write_record(columns).map_err(io_error)?;
    for (requirement, status, more) in rows {
        let cells = cells(pcfg, requirement, status).chain(more);
        table.write_record(cells.map(as_text)).map_err(io_error)?;
    }
    table.flush()
}

fn cells(
    pcfg: &Pcfg,
    requirement: &Requirement,
    status: ShownStatus,
) -> impl Iterator<Item = String> {
    let place = |at: Option<Location>| {
        let shown = at.map(|at| pcfg.show(at));
        let cells = shown.map(|it| {
            [
                it.file.to_owned(),
                it.line.to_string(),
                it.column.to_string(),
            ]
        });
        cells.unwrap_or_default()
    };
    let objects = requirement.objects.iter().map(|&id| {
        let object = &pcfg.objects[id];
        format!("{} ({})", object.name, pcfg.show(object.created))
    });
    let (names, more) = super::thread_names(pcfg, requirement);
    let mut threads = names.join("; ");
    if let Some(more) = more {
        threads += &format!("; {more} more");
    }
    let heading = [
        requirement.id.to_string(),
        requirement.criterion.name().to_owned(),
        requirement.kind.name().to_owned(),
        status.name.to_owned(),
        status
            .reason
            .or(requirement.unproved)
            .unwrap_or_default()
            .to_owned(),
        requirement.unreached.to_string(),
        requirement.conflict.to_string(),
    ];
    let rest = [
        objects.collect::<Vec<_>>().join("; "),
        threads,
        requirement.description.to_string(),
    ];
    let places = [Some(requirement.from), requirement.to].map(place);
    heading
        .into_iter()
        .chain(places.into_iter().flatten())
        .chain(rest)
}

/// A spreadsheet would run a cell that starts like a formula.
fn as_text(cell: String) -> String {
    let is_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    if is_formula { format!("'{cell}") } else { cell }
}

/// Keeps the kind of an I/O error, by which a caller knows a closed pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
