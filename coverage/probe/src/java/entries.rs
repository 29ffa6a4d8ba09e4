//! Probes at the start of tests, threads and tasks.

use super::watcher::Watcher;
use crate::draft::{Meaning, Reason};
use crate::insertions::{Layer, Number};
use threadchart_ir::{Flags, FunctionId, FunctionKind};

/// Methods that are marked even where the graph starts no thread in them.
const USUAL_ENTRIES: [&str; 3] = ["run", "call", "compute"];

impl Watcher<'_, '_> {
    pub fn mark_tests(&mut self) {
        for (id, function) in self.draft.file.ir.functions.iter_enumerated() {
            if function.flags.contains(Flags::TEST)
                && let Some(block) = self.block_of(function)
            {
                let test = self.draft.number(Meaning::Test(id));
                self.enclose(block, Layer::Body, &format!("test({test},null)"), "tested");
            }
        }
    }

    /// Call it after the calls were watched, which announce the lambdas that are written in them.
    pub fn mark_entries(&mut self) {
        for id in self.draft.file.ir.functions.indices() {
            let is_entry = self.is_entry(id);
            let marked = match self.announced.contains(&id) {
                true => Ok(()),
                false => self.mark_entry(id, is_entry),
            };
            if is_entry {
                let (workspace, function) = (&self.pcfg.workspace, self.draft.function(id));
                self.draft
                    .note_end(workspace.entry(function).offset, marked.clone());
                self.draft.note_end(workspace.exit(function).offset, marked);
            }
        }
    }

    /// The number by which the call that a lambda is written in says what it starts. A method
    /// reference has none if the method is the entry, since that has a probe of its own.
    pub fn announce(&mut self, lambda: FunctionId) -> Option<Number> {
        if self.draft.file.ir.functions[lambda].kind == FunctionKind::MethodReference
            && !self.is_entry(lambda)
        {
            return None;
        }
        self.announced.insert(lambda);
        Some(self.draft.number(Meaning::Thread(lambda)))
    }

    fn is_entry(&self, function: FunctionId) -> bool {
        self.survey.entries.contains(&self.draft.function(function))
    }

    fn mark_entry(&mut self, id: FunctionId, is_entry: bool) -> Result<(), Reason> {
        let function = &self.draft.file.ir.functions[id];
        let can_be_task =
            !function.flags.contains(Flags::STATIC) && function.body.parameters.is_empty();
        let is_usual = can_be_task && USUAL_ENTRIES.contains(&function.name.as_str());
        if !is_entry && !is_usual {
            return Ok(());
        }
        let number = self.draft.number(Meaning::Thread(id));
        match self.block_of(function) {
            Some(block) if can_be_task => {
                self.enclose(block, Layer::Body, &format!("begin({number},this)"), "end");
                Ok(())
            }
            _ => self
                .draft
                .on_entry(id, format!("{}.began({number})", self.stub)),
        }
    }
}
