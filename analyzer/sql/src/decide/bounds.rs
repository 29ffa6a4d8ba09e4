//! The bounds within which a verdict holds.

use super::graph::Graph;
use crate::program::{Action, Program};
use crate::run::Mode;
use crate::solve::{Holder, Origin};
use crate::values::Value;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Bounds {
    /// With which each table begins; `None` for any number.
    pub rows: Option<usize>,
    /// Tables of so many rows, alike but for their keys, were tried too.
    pub copies: Option<usize>,
    /// The rows that a cursor gives, where tables have any number.
    pub cursor_rows: Option<usize>,
    /// Runs in which a loop turns more often than this on the inputs were not followed.
    pub turns: Option<u32>,
    pub values: Vec<Range>,
}

/// Parameters and columns, with the values that were tried for each of them.
#[derive(Clone, Debug, Serialize)]
pub struct Range {
    pub names: Vec<String>,
    pub values: Vec<Value>,
}

impl Bounds {
    pub(super) fn of(graph: &Graph) -> Self {
        let (model, mut ranges) = (graph.model, BTreeMap::new());
        for (origin, values) in graph.asked.iter().map(|&it| graph.terms.range(it)) {
            ranges.extend(name(model.program, origin).map(|it| (it, values)));
        }
        let mut values: Vec<Range> = Vec::new();
        for (name, own) in ranges {
            let mut own = own.to_vec();
            own.sort_by(|a, b| {
                a.compare(b)
                    .unwrap_or_else(|| (*a != Value::Null).cmp(&(*b != Value::Null)))
            });
            match values.iter_mut().find(|it| it.values == own) {
                Some(range) => range.names.push(name),
                None => values.push(Range {
                    names: vec![name],
                    values: own,
                }),
            }
        }
        let mut run = model
            .program
            .nodes
            .iter_enumerated()
            .filter(|it| model.plan.bypass(it.0).is_none());
        let has_cursor = run.any(|it| matches!(it.1.action, Action::Open(..)));
        let (rows, copies) = match model.mode {
            Mode::Exact { rows, copies } => (Some(rows), (copies > 0).then_some(copies + 1)),
            _ => (None, None),
        };
        Self {
            rows,
            copies,
            cursor_rows: (has_cursor && rows.is_none()).then_some(2),
            turns: graph.is_cut.then_some(model.turns),
            values,
        }
    }

    /// Those that hold for both.
    pub(crate) fn with(mut self, other: Self) -> Self {
        fn least<T: Ord>(left: Option<T>, right: Option<T>) -> Option<T> {
            left.into_iter().chain(right).min()
        }
        let is_new = |range: &Range| {
            !self
                .values
                .iter()
                .any(|it| it.names == range.names && it.values == range.values)
        };
        self.values
            .extend(Vec::from_iter(other.values.into_iter().filter(is_new)));
        Self {
            rows: least(self.rows, other.rows),
            copies: least(self.copies, other.copies),
            cursor_rows: least(self.cursor_rows, other.cursor_rows),
            turns: least(self.turns, other.turns),
            values: self.values,
        }
    }
}

fn name(program: &Program, origin: &Origin) -> Option<String> {
    match *origin {
        Origin::Parameter(it) => Some(program.variables[it].name.clone()),
        Origin::Cell(table, _, column)
        | Origin::Fresh {
            holder: Holder::Column(table, column),
            gap: None,
            ..
        } => {
            let table = &program.tables[table];
            Some(format!("{}.{}", table.name, table.columns[column].name))
        }
        Origin::Clock => Some("the clock".to_owned()),
        _ => None,
    }
}
