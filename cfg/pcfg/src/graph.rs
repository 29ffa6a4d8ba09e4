//! The graph as a whole.

use crate::{Frame, FrameId, Object, ObjectId, Program, ProgramId, Thread, ThreadId};
use crate::{ThreadSet, ThreadSetId};
use std::sync::Arc;
use threadchart_ir::{FileId, Flags, FunctionRef, IndexVec, Location, Workspace};

#[derive(Debug, Default)]
pub struct Pcfg {
    pub workspace: Arc<Workspace>,
    /// `TEST_CODE` and `NOT_BUILT`, where they hold for a whole file.
    pub file_flags: IndexVec<FileId, Flags>,
    /// The first file of the crate that each Rust file is in. Any other file is its own.
    pub crate_roots: IndexVec<FileId, FileId>,
    pub library: Arc<threadchart_effects::Library>,
    pub declarations: threadchart_resolve::Declarations,
    pub programs: IndexVec<ProgramId, Program>,
    pub threads: IndexVec<ThreadId, Thread>,
    pub objects: IndexVec<ObjectId, Object>,
    pub frames: IndexVec<FrameId, Frame>,
    pub thread_sets: IndexVec<ThreadSetId, ThreadSet>,
    /// Each frame in which a thread begins, sorted.
    pub entrances: Vec<(FrameId, ThreadId)>,
    pub callers: crate::CallerIndex,
    pub sharing: crate::Sharing,
    /// Sorted by location.
    pub gaps: Vec<Gap>,
    pub resolution: Resolution,
    /// The code is so large that most functions have one frame for all their callers.
    pub is_coarse: bool,
    /// Filled by [`Self::edge_bundles`].
    pub bundles: std::sync::OnceLock<Vec<crate::EdgeBundle>>,
    /// Filled by [`Self::sync_edges`].
    pub edges: std::sync::OnceLock<Vec<crate::SyncEdge>>,
    /// Filled by [`Self::frames_of`].
    pub frame_index: std::sync::OnceLock<crate::FrameIndex>,
}

/// Something that the analysis could not see, or had to assume.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    pub location: Location,
    pub kind: GapKind,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GapKind {
    /// Source that did not parse, or a macro that was not expanded.
    Syntax,
    /// An operation whose object is not known, or is known only by its declaration.
    Unresolved,
    /// A thread whose code or start was not found.
    Thread,
    /// Code handed to a library that is neither in the source nor in the table.
    Callback,
    /// A budget was spent.
    Bound,
}

/// How many of the lock, channel and signal operations in scope, outside tests, have an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resolution {
    pub operations: u32,
    pub resolved: u32,
}

/// What the criteria ask of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Standing {
    Required,
    /// Listed, but outside the totals.
    NotBuilt,
    /// Test code, generated code, or a file that was read for linking only.
    Exempt,
}

impl Pcfg {
    pub fn standing(&self, function: FunctionRef) -> Standing {
        let flags = self.file_flags[function.file] | self.workspace.function(function).flags;
        if flags.intersects(Flags::TEST_CODE | Flags::GENERATED)
            || !self.workspace.files[function.file].in_scope
        {
            Standing::Exempt
        } else if flags.contains(Flags::NOT_BUILT) {
            Standing::NotBuilt
        } else {
            Standing::Required
        }
    }

    pub fn is_test_code(&self, function: FunctionRef) -> bool {
        let flags = self.file_flags[function.file] | self.workspace.function(function).flags;
        flags.contains(Flags::TEST_CODE)
    }

    /// The threads that can run a frame.
    pub fn threads_of(&self, frame: FrameId) -> impl Iterator<Item = ThreadId> {
        self.thread_sets[self.frames[frame].threads].iter()
    }
}
