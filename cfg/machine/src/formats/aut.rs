//! Labelled transition systems in the Aldebaran format.

use super::dot_syntax::excerpt;
use crate::{FlatStateId, Lts, LtsTransition, NameTable, ReadError};
use std::io::{self, BufWriter, Write};

/// The header alone can claim them, so the file's size is no bound.
const MOST_STATES: u64 = 10_000_000;

const HEADER: &str = "`des (INITIAL, TRANSITIONS, STATES)`";

pub fn read_aut(text: &str) -> Result<Lts, ReadError> {
    let lines = text.trim_start_matches('\u{feff}').lines();
    let lines = lines.flat_map(|line| line.split('\r')).map(str::trim);
    let mut rows = (1..).zip(lines).filter(|(_, row)| !row.is_empty());
    let empty = || ReadError::new(1, format!("expected {HEADER}, and the file is empty"));
    let (first, header) = rows.next().ok_or_else(empty)?;
    let [initial, promised, states] = read_header(header).ok_or_else(|| {
        let found = excerpt(header);
        ReadError::new(first, format!("expected {HEADER}, and found `{found}`"))
    })?;
    if states > MOST_STATES {
        let cause = format!("{states} states are more than the limit of {MOST_STATES}");
        return Err(ReadError::new(first, cause).into_limit());
    }
    let state = |line, number: u64| {
        let cause =
            || format!("there is no state {number}: the header has {states}, counted from 0");
        let state = (number < states).then(|| FlatStateId::new(number as usize));
        state.ok_or_else(|| ReadError::new(line, cause()))
    };
    let initial = state(first, initial)?;
    let mut labels = NameTable::default();
    let mut transitions = Vec::new();
    for (line, row) in rows {
        let (source, label, target) = read_transition(row).ok_or_else(|| {
            let found = excerpt(row);
            let cause = format!("expected `(SOURCE, \"LABEL\", TARGET)`, and found `{found}`");
            ReadError::new(line, cause)
        })?;
        transitions.push(LtsTransition {
            source: state(line, source)?,
            label: labels.intern(label),
            target: state(line, target)?,
        });
    }
    let found = transitions.len();
    if found as u64 != promised {
        let cause = format!("the header counts {promised} transitions, and the file has {found}");
        return Err(ReadError::new(first, cause));
    }
    Ok(Lts::new(states as usize, initial, labels, transitions))
}

/// The format has no escapes: a label is all that lies between its outer quotes.
pub fn write_aut(system: &Lts, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let (initial, count) = (system.initial.index(), system.transitions.len());
    writeln!(out, "des ({initial}, {count}, {})", system.states)?;
    let labels = Vec::from_iter(system.labels.iter().map(|it| it.replace(['\n', '\r'], " ")));
    for it in &system.transitions {
        let (source, target) = (it.source.index(), it.target.index());
        writeln!(
            out,
            "({source}, \"{}\", {target})",
            labels[it.label.index()]
        )?;
    }
    out.flush()
}

fn read_header(row: &str) -> Option<[u64; 3]> {
    let (keyword, rest) = row.split_at_checked(3)?;
    let (initial, transitions, states) = fields(rest.trim_start())?;
    let numbers = [initial, transitions.parse().ok()?, states];
    keyword.eq_ignore_ascii_case("des").then_some(numbers)
}

fn read_transition(row: &str) -> Option<(u64, &str, u64)> {
    let (source, label, target) = fields(row)?;
    let label = match label.strip_prefix('"') {
        Some(quoted) => quoted.strip_suffix('"')?,
        None => label,
    };
    (!label.is_empty()).then_some((source, label, target))
}

/// `(NUMBER, TEXT, NUMBER)`.
fn fields(row: &str) -> Option<(u64, &str, u64)> {
    let (first, rest) = row.strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
    let (middle, last) = rest.rsplit_once(',')?;
    let number = |text: &str| text.trim().parse().ok();
    Some((number(first)?, middle.trim(), number(last)?))
}
