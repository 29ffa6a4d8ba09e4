//! Probes for what happens within one function.

use crate::draft::{Draft, Reason};
use threadchart_criteria::{Requirement, RequirementId};
use threadchart_ir::{Anatomy, FunctionId, Hook, SourceFile};

#[derive(Clone, Debug)]
pub enum Credit {
    Requirement(RequirementId),
}

pub fn anatomy(file: &SourceFile, function: FunctionId) -> Result<&Anatomy, Reason> {
    let anatomy = file.ir.functions[function].body.anatomy.as_deref();
    anatomy.ok_or("no probe can be placed".into())
}

pub fn entry_hook<'a>(draft: &Draft<'a>, function: FunctionId) -> Result<&'a Hook, Reason> {
    let first = anatomy(draft.file, function)?.hooks.first();
    first.ok_or("no probe can be placed".into())
}

/// Gives the requirements that cannot be measured.
pub fn place(_: &mut Draft, _: &[&Requirement]) -> Vec<(RequirementId, Reason)> {
    Vec::new()
}
