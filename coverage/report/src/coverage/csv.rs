//! The table of requirements, with who covered each.

use super::TestNames;
use std::io::{self, Write};
use threadchart_criteria::write_wider_csv;
use threadchart_evidence::{Coverage, Item};

pub fn write_csv(coverage: &Coverage, names: TestNames, out: impl Write) -> io::Result<()> {
    let cells = |item: &Item| {
        let (tests, more) = names.of(coverage, &item.credit);
        let more = more.map(|count| format!("; {count} more"));
        let sides = item.pair.iter().flat_map(|sides| &**sides);
        [
            Vec::from_iter(coverage.runs_in(&item.credit)).join("; "),
            tests.join("; ") + &more.unwrap_or_default(),
            Vec::from_iter(sides.map(ToString::to_string)).join("; "),
        ]
    };
    let items = coverage.items.iter();
    let rows = items.map(|item| (item.requirement, item.outcome.shown(), cells(item)));
    write_wider_csv(coverage.listing.pcfg, ["runs", "tests", "pair"], rows, out)
}
