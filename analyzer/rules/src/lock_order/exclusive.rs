//! Whether a lock is part of a value that Rust lends to one caller alone.

use crate::route::path_at_top;
use threadchart_ir::Flags;
use threadchart_pcfg::{AccessPath, EventRef, PathRoot, Pcfg};
use threadchart_resolve::{Home, Member, TypeId};

/// `stack` is the calls down to the lock's holder, and `path` is in the terms of the last.
pub(super) fn is_out_of_reach(pcfg: &Pcfg, stack: &[EventRef], path: &AccessPath) -> bool {
    (0..stack.len()).any(|depth| is_in_receiver(pcfg, &stack[depth..], path.clone()))
}

/// Whether the first of `stack` is a method of `self` or `&mut self`, and the lock lies in that
/// value itself, with no pointer between.
fn is_in_receiver(pcfg: &Pcfg, stack: &[EventRef], path: AccessPath) -> bool {
    let (declarations, entry) = (&pcfg.declarations, stack[0].frame);
    let flags = declarations.functions[pcfg.frames[entry].key].flags;
    let Some(path) = path_at_top(pcfg, stack, path) else {
        return false;
    };
    let PathRoot::Variable(frame, root) = path.root else {
        return false;
    };
    if !flags.intersects(Flags::MUTABLE | Flags::CONSUMES_RECEIVER)
        || pcfg.parameter_under(&path) != Some((entry, 0))
    {
        return false;
    }
    let inline_field = |owner: TypeId, member: &Member| match member {
        Member::Field(id) => {
            let field = &declarations.fields[*id];
            let is_inline = field.owner == Some(owner) && !field.is_reference;
            field.declared.ty.head().filter(|_| is_inline)
        }
        _ => None,
    };
    let receiver = pcfg.summary(frame).variables[root].declared.ty.head();
    let lock = receiver.and_then(|it| path.members.iter().try_fold(it, inline_field));
    lock.map(|it| &declarations.types[it]).is_some_and(|it| {
        matches!(it.home, Home::Library(_)) && matches!(it.name.as_str(), "Mutex" | "RwLock")
    })
}
