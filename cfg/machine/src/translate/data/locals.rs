//! Where each local of a function is set and used.

use smallvec::SmallVec;
use threadchart_ir::{FunctionRef, IndexVec, InstructionId, LocalId, Op, Place, Workspace};

pub struct Locals(pub IndexVec<LocalId, Usage>);

#[derive(Clone, Default)]
pub struct Usage {
    pub definitions: SmallVec<[InstructionId; 1]>,
    pub uses: SmallVec<[InstructionId; 2]>,
    /// Code elsewhere can assign it: through a mutable borrow, a closure or a macro.
    pub is_lent: bool,
    pub is_captured: bool,
}

impl Locals {
    pub fn of(workspace: &Workspace, function: FunctionRef) -> Self {
        let (file, body) = (
            &workspace.files[function.file],
            &workspace.function(function).body,
        );
        let mut usages: IndexVec<LocalId, Usage> =
            body.locals.iter().map(|_| Usage::default()).collect();
        for (at, instruction) in body.instructions.iter_enumerated() {
            let op = &instruction.op;
            op.for_each_use(|it| usages[it].uses.push(at));
            op.dest()
                .into_iter()
                .for_each(|it| usages[it].definitions.push(at));
            match op {
                Op::Next { more, .. } => usages[*more].definitions.push(at),
                Op::Borrow {
                    place: Place::Local(local),
                    mutable: true,
                    ..
                } => usages[*local].is_lent = true,
                Op::Opaque { mentions, .. } => {
                    mentions.iter().for_each(|&it| usages[it].is_lent = true)
                }
                Op::Closure { function, .. } => {
                    let inner = &file.ir.functions[*function].body;
                    for (local, declared) in inner.locals.iter_enumerated() {
                        let Some(usage) = declared.captures.and_then(|it| usages.get_mut(it))
                        else {
                            continue;
                        };
                        usage.is_captured = true;
                        let mut ops = inner.instructions.iter();
                        usage.is_lent |=
                            file.language.drops_values() && ops.any(|it| may_assign(&it.op, local));
                    }
                }
                _ => {}
            }
        }
        Self(usages)
    }

    pub fn only_definition(&self, local: LocalId) -> Option<InstructionId> {
        match self.0[local].definitions[..] {
            [only] if !self.0[local].is_lent => Some(only),
            _ => None,
        }
    }
}

fn may_assign(op: &Op, local: LocalId) -> bool {
    match op {
        Op::Borrow {
            place,
            mutable: true,
            ..
        } if *place == Place::Local(local) => true,
        Op::Closure { .. } | Op::Opaque { .. } => true,
        _ => op.dest() == Some(local),
    }
}
