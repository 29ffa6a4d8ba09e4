//! What a refresh leaves to be read.

use crate::Analysis;
use crate::buffers::real_path;
use crate::lower::Origin;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use threadchart_ir::{FileId, IndexVec, Location, SourceFile};
use threadchart_rules::triage::Verdict;

/// What `check` gives for the text as it was at the last refresh.
pub struct Snapshot {
    /// Each file's text is the buffer's, less a byte-order mark, or else the disk's.
    pub analysis: Analysis,
    pub verdict: Verdict,
    /// Where functions do not parse, and are analysed as they last did. Sorted.
    pub half_typed: Vec<Location>,
    /// By the path that reached each file, and by its real path.
    ids: FxHashMap<PathBuf, FileId>,
}

impl Snapshot {
    pub(super) fn new(analysis: Analysis, origins: &IndexVec<FileId, Origin>) -> Self {
        let files = analysis.pcfg.workspace.files.iter_enumerated();
        let paths = files.flat_map(|(id, file)| [(&origins[id].real, id), (&file.path, id)]);
        Self {
            ids: paths.map(|(path, id)| (path.clone(), id)).collect(),
            analysis,
            verdict: Verdict::default(),
            half_typed: Vec::new(),
        }
    }

    /// The file at an absolute path, by whatever links. Ids last until the next refresh.
    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        let id = self.ids.get(path);
        id.or_else(|| self.ids.get(&real_path(path))).copied()
    }

    /// Absolute.
    pub fn path_of(&self, file: FileId) -> &Path {
        &self.analysis.pcfg.workspace.files[file].path
    }

    /// Whether a reader has kept a hold on the workspace, which then cannot be edited.
    pub(super) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.analysis.pcfg.workspace) > 1
    }

    pub(super) fn source_mut(&mut self, file: FileId) -> &mut SourceFile {
        let workspace = Arc::get_mut(&mut self.analysis.pcfg.workspace);
        &mut workspace
            .expect("a refresh starts over if it is shared")
            .files[file]
    }
}
