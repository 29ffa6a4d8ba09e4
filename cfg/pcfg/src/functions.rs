//! The frames and threads of each function.

use crate::{Event, Frame, FrameId, Pcfg, ThreadId, ThreadSetId};
use fixedbitset::FixedBitSet;
use threadchart_ir::{FileId, FunctionRef, IndexVec, InstructionId, Location, Span};

/// Frames, grouped by their function.
#[derive(Debug, Default)]
pub struct FrameIndex {
    /// The place in `starts` of each file's first function.
    first_functions: IndexVec<FileId, u32>,
    /// Where each function's frames begin in `frames`; then their total.
    starts: Vec<u32>,
    frames: Vec<FrameId>,
}

impl FrameIndex {
    fn new(pcfg: &Pcfg) -> Self {
        let mut index = Self::default();
        let mut functions = 0;
        for file in &pcfg.workspace.files {
            index.first_functions.push(functions);
            functions += file.ir.functions.len() as u32;
        }
        index.starts = vec![0; functions as usize + 1];
        for frame in &pcfg.frames {
            let slot = index.slot(frame.function);
            index.starts[slot] += 1;
        }
        for slot in 1..index.starts.len() {
            index.starts[slot] += index.starts[slot - 1];
        }
        index.frames = vec![FrameId::new(0); pcfg.frames.len()];
        for (id, frame) in pcfg.frames.iter_enumerated().rev() {
            let slot = index.slot(frame.function);
            index.starts[slot] -= 1;
            index.frames[index.starts[slot] as usize] = id;
        }
        index
    }

    fn slot(&self, function: FunctionRef) -> usize {
        self.first_functions[function.file] as usize + function.function.index()
    }
}

impl Frame {
    pub fn events_at(&self, at: InstructionId) -> &[Event] {
        let start = self.events.partition_point(|event| event.at < at);
        let count = self.events[start..].partition_point(|event| event.at == at);
        &self.events[start..start + count]
    }
}

impl Pcfg {
    /// The contexts in which a function runs, sorted. Ask only once linking has made them all.
    pub fn frames_of(&self, function: FunctionRef) -> &[FrameId] {
        let index = self.frame_index.get_or_init(|| FrameIndex::new(self));
        let slot = index.slot(function);
        &index.frames[index.starts[slot] as usize..index.starts[slot + 1] as usize]
    }

    /// The threads that can run a function, sorted. None for code that no entry reaches.
    pub fn threads_running(&self, function: FunctionRef) -> Vec<ThreadId> {
        let frames = self.frames_of(function).iter();
        self.threads_in(frames.map(|&frame| self.frames[frame].threads))
    }

    /// The members of any of the sets, sorted.
    pub fn threads_in(&self, sets: impl IntoIterator<Item = ThreadSetId>) -> Vec<ThreadId> {
        let mut sets: Vec<_> = sets.into_iter().collect();
        sets.sort_unstable();
        sets.dedup();
        let mut members = FixedBitSet::with_capacity(self.threads.len());
        for set in sets {
            members.extend(self.thread_sets[set].iter().map(ThreadId::index));
        }
        members.ones().map(ThreadId::new).collect()
    }

    /// The innermost function around a place.
    pub fn function_at(&self, at: Location) -> Option<FunctionRef> {
        let point = Span::new(at.offset, at.offset);
        let around = self.functions_in(at.file).filter_map(|function| {
            let span = self.workspace.function(function).span;
            span.contains(point)
                .then(|| (span.end - span.start, function))
        });
        around.min().map(|(_, function)| function)
    }

    /// The functions of a file, in the order of their declarations.
    pub fn functions_in(&self, file: FileId) -> impl Iterator<Item = FunctionRef> + use<> {
        let functions = self.workspace.files[file].ir.functions.len();
        (0..functions).map(move |index| FunctionRef {
            file,
            function: index.into(),
        })
    }
}
