//! Marks the functions that tests and threads begin in.

use super::RUNTIME;
use crate::draft::{Draft, Meaning};
use std::collections::BTreeSet;
use threadchart_ir::{Flags, FunctionId, Op, Operand};
use threadchart_pcfg::ThreadKind;

pub fn mark_tests(draft: &mut Draft) {
    for (id, function) in draft.file.ir.functions.iter_enumerated() {
        if function.flags.contains(Flags::TEST) {
            let number = draft.number(Meaning::Test(id));
            // A test with no mark still runs, and what it covers belongs to no test.
            let _ = draft.on_entry(
                id,
                format!("let {RUNTIME}_test = {RUNTIME}::test({number});"),
            );
        }
    }
}

pub fn mark_entries(draft: &mut Draft) {
    for id in entries(draft) {
        let number = draft.number(Meaning::Thread(id));
        let marked = draft.on_entry(id, format!("{RUNTIME}::enter({number});"));
        let (workspace, function) = (&draft.pcfg.workspace, draft.function(id));
        for end in [workspace.entry(function), workspace.exit(function)] {
            draft.note_end(end.offset, marked.clone());
        }
    }
}

/// Those of the graph's threads; and closures given to a `spawn`, in case the graph has missed one.
fn entries(draft: &Draft) -> BTreeSet<FunctionId> {
    let pcfg = draft.pcfg;
    let started = (pcfg.threads.iter())
        .filter(|thread| matches!(thread.kind, ThreadKind::Spawned | ThreadKind::Task))
        .filter_map(|thread| Some(pcfg.frames[*thread.entries.first()?].function));
    let own = started.filter(|entry| entry.file == draft.id);
    let mut entries: BTreeSet<_> = own.map(|entry| entry.function).collect();
    for function in &draft.file.ir.functions {
        for pair in function.body.instructions.raw.windows(2) {
            if let (Op::Closure { dest, function, .. }, Op::Call { arguments, .. }) =
                (&pair[0].op, &pair[1].op)
                && arguments.last() == Some(&Operand::Local(*dest))
                && super::operations::callee_name(&pair[1].op) == Some("spawn")
            {
                entries.insert(*function);
            }
        }
    }
    entries
}
