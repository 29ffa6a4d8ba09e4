//! What `analyze` prints.

mod json;
mod table;
mod text;

use serde::Serialize;
use std::collections::BTreeSet;
use threadchart_criteria::Counts;
use threadchart_pcfg::{Gap, Pcfg, Program, Selection, SharedObject, ShownLocation, ThreadId};
use threadchart_session::Problem;

pub struct Summary<'a> {
    pub pcfg: &'a Pcfg,
    pub problems: &'a [Problem],
    pub selection: &'a Selection,
    pub objects: Vec<SharedObject>,
    pub counts: Counts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    /// Long lists are cut.
    Brief,
    Whole,
}

/// A gap of the graph, or a problem with a whole file.
#[derive(Serialize)]
struct ShownGap<'a> {
    #[serde(flatten)]
    at: ShownLocation<'a>,
    kind: &'static str,
    reason: &'a str,
}

impl<'a> Summary<'a> {
    fn threads(&self) -> impl Iterator<Item = ThreadId> {
        let all = self.pcfg.threads.indices();
        all.filter(|&thread| self.selection.has_thread(thread))
    }

    /// Those that have a thread. The library of an application may have none.
    fn programs(&self) -> Vec<&'a Program> {
        let ids: BTreeSet<_> = self
            .pcfg
            .threads
            .iter()
            .flat_map(|thread| &thread.programs)
            .collect();
        ids.into_iter().map(|&id| &self.pcfg.programs[id]).collect()
    }

    fn show_gap(&self, gap: &'a Gap) -> ShownGap<'a> {
        ShownGap {
            at: self.pcfg.show(gap.location),
            kind: gap.kind.name(),
            reason: &gap.reason,
        }
    }
}

impl<'a> From<&'a Problem> for ShownGap<'a> {
    fn from(problem: &'a Problem) -> Self {
        let (line, column) = problem.at.map_or((1, 1), |at| (at.line, at.column));
        Self {
            at: ShownLocation {
                file: &problem.file,
                line,
                column,
            },
            kind: problem.kind.name(),
            reason: &problem.reason,
        }
    }
}
