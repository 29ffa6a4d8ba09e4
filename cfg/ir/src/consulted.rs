//! How linking and the rules read what an edit can change without changing any control flow: the
//! source text, the names of locals, and the values of numbers other than 0 and 1.
//!
//! While [`Workspace::recording`] runs, each such read is noted. An edit that changes nothing that
//! was read cannot change the result.

use crate::{FileId, FunctionRef, LocalId, Name, Span, Workspace};
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    /// The text under a span, up to so many bytes.
    Text(Span, u32),
    /// The name of the local that has this span.
    Name(Span),
    /// The numbers in the function that has this span.
    Numbers(Span),
}

#[derive(Debug, Default)]
pub struct Consulted {
    is_recording: AtomicBool,
    details: Mutex<FxHashSet<(FileId, Detail)>>,
}

impl Consulted {
    fn details(&self) -> MutexGuard<'_, FxHashSet<(FileId, Detail)>> {
        self.details.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, file: FileId, detail: Detail) {
        if self.is_recording.load(Ordering::Relaxed) {
            self.details().insert((file, detail));
        }
    }
}

impl Workspace {
    /// The result of `work`, and the details that it read, in no order.
    pub fn recording<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<(FileId, Detail)>) {
        self.consulted.is_recording.store(true, Ordering::Relaxed);
        let result = work();
        self.consulted.is_recording.store(false, Ordering::Relaxed);
        (result, self.consulted.details().drain().collect())
    }

    /// A span that ends at [`Span::OPEN`] runs to the end of the file.
    pub fn text(&self, file: FileId, span: Span) -> &str {
        self.read_start(file, span, |text| (text, usize::MAX))
    }

    /// For a reader that stops early: with its answer, it says how many bytes that rests on.
    pub fn read_start<'w, T>(
        &'w self,
        file: FileId,
        span: Span,
        read: impl FnOnce(&'w str) -> (T, usize),
    ) -> T {
        let (answer, bytes) = read(span.closed_text(&self.files[file].text));
        let bytes = u32::try_from(bytes).unwrap_or(u32::MAX);
        self.consulted.note(file, Detail::Text(span, bytes));
        answer
    }

    /// Whether a local has a name at all may be asked of the local itself.
    pub fn local_name(&self, function: FunctionRef, local: LocalId) -> Option<Name> {
        let local = &self.function(function).body.locals[local];
        let name = local.name?;
        self.consulted.note(function.file, Detail::Name(local.span));
        Some(name)
    }

    /// To be called by whoever uses the value of a number that is written in the function.
    pub fn note_numbers(&self, function: FunctionRef) {
        let span = self.function(function).span;
        self.consulted.note(function.file, Detail::Numbers(span));
    }
}
