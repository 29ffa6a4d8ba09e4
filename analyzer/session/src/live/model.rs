//! The result of each stage, and which of them an edit puts out of date.

use super::overlay::Overlay;
use super::shift::Shift;
use super::sound::{Draft, Version};
use super::{Snapshot, places};
use crate::lower::Origin;
use crate::plan::Layout;
use crate::{Analysis, Error, LinkOptions, Sources};
use std::collections::BTreeMap;
use std::sync::Arc;
use threadchart_ir::{Detail, FileId, IndexVec, Location};
use threadchart_pcfg::{Finding, Pcfg};
use threadchart_resolve::{Declarations, Interface};
use threadchart_rules::triage::Baseline;

/// What follows lowering, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// The catalog, and the summaries of all files.
    Declare,
    Link,
    /// The rules.
    Search,
    /// Levels, suppressions and the baseline.
    Judge,
    #[default]
    Done,
}

pub struct Model {
    pub snapshot: Snapshot,
    pub layout: Layout,
    pub origins: IndexVec<FileId, Origin>,
    pub is_firmware: bool,
    pub drafts: BTreeMap<FileId, Draft>,
    /// The first stage whose result is out of date.
    pub next: Stage,
    found: Vec<Finding>,
    read_by_link: Vec<(FileId, Detail)>,
    read_by_rules: Vec<(FileId, Detail)>,
    overlay: Overlay,
}

impl Model {
    pub fn new(sources: Sources, layout: Layout, options: &LinkOptions) -> Self {
        let analysis = Analysis {
            pcfg: Pcfg {
                workspace: Arc::new(sources.workspace),
                library: Arc::new(sources.library),
                ..Pcfg::default()
            },
            project: sources.project,
            problems: sources.problems,
            has_every_program: options.entry.is_none(),
        };
        Self {
            snapshot: Snapshot::new(analysis, &sources.origins),
            layout,
            origins: sources.origins,
            is_firmware: sources.is_firmware,
            drafts: BTreeMap::new(),
            next: Stage::Declare,
            found: Vec::new(),
            read_by_link: Vec::new(),
            read_by_rules: Vec::new(),
            overlay: Overlay::default(),
        }
    }

    /// To be called before any other change.
    pub fn reopen(&mut self) {
        std::mem::take(&mut self.overlay).lift(&mut self.snapshot);
        self.redo(Stage::Judge);
    }

    pub fn redo(&mut self, stage: Stage) {
        self.next = self.next.min(stage);
    }

    pub fn edit(&mut self, file: FileId, version: Version) {
        let old = version.replace(self.snapshot.source_mut(file));
        if self.next == Stage::Declare {
            return;
        }
        let workspace = Arc::clone(&self.snapshot.analysis.pcfg.workspace);
        let new = &workspace.files[file].ir;
        match Shift::between(&old.ir, new) {
            Some(shift) => self.shift(file, &old.text, &shift),
            None if Interface::of(old.ir) == Interface::of(new.clone()) => self.redo(Stage::Link),
            None => return self.redo(Stage::Declare),
        }
        let pcfg = &mut self.snapshot.analysis.pcfg;
        if !pcfg.declarations.update(&workspace, &pcfg.library, file) {
            self.redo(Stage::Link);
        }
    }

    /// Moves the graph and the findings, as far as the edit left what they were made from.
    fn shift(&mut self, file: FileId, old_text: &str, shift: &Shift) {
        let pcfg = &mut self.snapshot.analysis.pcfg;
        let workspace = Arc::clone(&pcfg.workspace);
        let follow = |details: &mut [(FileId, Detail)]| {
            let mut own = details.iter_mut().filter(|it| it.0 == file);
            own.try_for_each(|(_, detail)| {
                *detail = shift.detail(*detail, old_text, &workspace.files[file])?;
                Some(())
            })
        };
        let carry = |place: &mut Location| {
            if place.file == file {
                place.offset = shift.offset(place.offset)?;
            }
            Some(())
        };
        let graph = follow(&mut self.read_by_link)
            .and_then(|()| places::of_graph(pcfg).try_for_each(carry));
        let findings = follow(&mut self.read_by_rules).and_then(|()| {
            self.found
                .iter_mut()
                .flat_map(places::of_finding)
                .try_for_each(carry)
        });
        match (graph, findings) {
            (None, _) => self.redo(Stage::Link),
            (_, None) => self.redo(Stage::Search),
            _ => {}
        }
    }

    /// Runs the next stage.
    pub fn step(
        &mut self,
        options: &LinkOptions,
        baseline: Option<&Baseline>,
    ) -> Result<(), Error> {
        let analysis = &mut self.snapshot.analysis;
        self.next = match self.next {
            Stage::Declare => {
                let Pcfg {
                    workspace,
                    library,
                    declarations,
                    ..
                } = &mut analysis.pcfg;
                let old = std::mem::take(declarations);
                (*declarations, ()) =
                    rayon::join(|| Declarations::of(workspace, library), || drop(old));
                Stage::Link
            }
            Stage::Link => {
                // A link that fails has used up the declarations.
                self.next = Stage::Declare;
                self.read_by_link = relink(&mut analysis.pcfg, options)?;
                Stage::Search
            }
            Stage::Search => {
                (self.found, self.read_by_rules) =
                    analysis.pcfg.workspace.recording(|| analysis.search());
                Stage::Judge
            }
            Stage::Judge | Stage::Done => {
                self.snapshot.verdict = analysis.judge(self.found.clone(), baseline);
                self.overlay = Overlay::lay(&mut self.snapshot, &self.drafts);
                Stage::Done
            }
        };
        Ok(())
    }
}

/// Gives what linking read.
fn relink(pcfg: &mut Pcfg, options: &LinkOptions) -> Result<Vec<(FileId, Detail)>, Error> {
    let (workspace, library) = (Arc::clone(&pcfg.workspace), Arc::clone(&pcfg.library));
    let unlinked = Pcfg {
        workspace: Arc::clone(&workspace),
        library: Arc::clone(&library),
        ..Pcfg::default()
    };
    let mut old = std::mem::replace(pcfg, unlinked);
    let declarations = std::mem::take(&mut old.declarations);
    let link =
        || threadchart_link::link_declared(Arc::clone(&workspace), library, declarations, options);
    let ((linked, read), ()) = rayon::join(|| workspace.recording(link), || drop(old));
    *pcfg = linked.map_err(|unknown| Error::unknown_entry(options, unknown))?;
    Ok(read)
}
