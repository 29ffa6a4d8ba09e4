//! What `analyze` prints.

mod json;
mod layout;
mod text;

use crate::findings::Findings;
use std::collections::BTreeSet;
use threadchart_pcfg::{Overview, Pcfg, Program, Selection, ShownGap, ThreadGroups};
use threadchart_session::Analysis;

pub struct Summary<'a> {
    pcfg: &'a Pcfg,
    findings: &'a Findings<'a>,
    selection: &'a Selection,
    file_gaps: Vec<ShownGap<'a>>,
    groups: ThreadGroups,
    overview: Overview,
}

impl<'a> Summary<'a> {
    pub fn new(
        analysis: &'a Analysis,
        findings: &'a Findings<'a>,
        selection: &'a Selection,
    ) -> Self {
        let pcfg = &analysis.pcfg;
        Self {
            pcfg,
            findings,
            selection,
            file_gaps: analysis.file_gaps(),
            groups: ThreadGroups::new(pcfg),
            overview: pcfg.overview(selection),
        }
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
}
