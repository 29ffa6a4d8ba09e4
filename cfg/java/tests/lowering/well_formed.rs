//! The promises of the IR, checked on whatever a test lowers.

use threadchart_ir::*;

/// Lowers `text`, and panics if the result breaks a promise.
pub fn lower(text: &str) -> FileIr {
    let ir = threadchart_java::lower(text).expect("the file is within the limits");
    for (id, scope) in ir.scopes.iter_enumerated() {
        assert!(scope.parent.is_none_or(|parent| parent < id));
    }
    for (id, function) in ir.functions.iter_enumerated() {
        assert!(function.enclosing.is_none_or(|enclosing| enclosing < id));
        assert_eq!(
            function.body.blocks.is_empty(),
            function.flags.contains(Flags::ABSTRACT)
        );
        assert!(function.span.contains(function.name_span));
        captures_name_the_enclosing_locals(&ir, function);
        blocks_share_out_the_instructions(&function.body);
        temporaries_are_set_before_use(&function.body);
        spans_fit(function, text);
        if ir.gaps.is_empty() && !function.body.blocks.is_empty() {
            every_path_leaves_its_monitors(&function.body);
        }
    }
    ir
}

fn captures_name_the_enclosing_locals(ir: &FileIr, function: &Function) {
    for local in &function.body.locals {
        if let Some(outer) = local.captures {
            let enclosing = &ir.functions[function.enclosing.expect("a capture has a source")];
            assert_eq!(enclosing.body.locals[outer].name, local.name);
        }
    }
}

fn blocks_share_out_the_instructions(body: &Body) {
    let mut owners = vec![0; body.instructions.len()];
    for block in &body.blocks {
        block
            .instructions
            .clone()
            .for_each(|at| owners[at as usize] += 1);
        assert!(
            block
                .successors()
                .chain(block.unwind)
                .all(|next| next < body.blocks.len())
        );
    }
    assert!(owners.iter().all(|&count| count == 1));
}

fn temporaries_are_set_before_use(body: &Body) {
    let is_given = |local: &Local| local.name.is_some() || local.captures.is_some();
    let mut is_set: IndexVec<LocalId, bool> = body.locals.iter().map(is_given).collect();
    body.parameters
        .iter()
        .for_each(|&local| is_set[local] = true);
    for Instruction { op, .. } in &body.instructions {
        op.for_each_use(|local| assert!(is_set[local], "{op:?} uses an unset temporary"));
        if let Op::Call { dest, .. } = *op {
            assert!(!is_set[dest], "{op:?} has no fresh result");
        }
        op.dest().into_iter().for_each(|dest| is_set[dest] = true);
    }
}

fn spans_fit(function: &Function, text: &str) {
    for Instruction { op, span, at } in &function.body.instructions {
        assert!(
            text.get(span.start as usize..span.end as usize).is_some(),
            "{op:?}"
        );
        assert!(text.is_char_boundary(*at as usize), "{op:?}");
    }
}

/// Each block is reached with one stack of monitors, and the function is left with none.
fn every_path_leaves_its_monitors(body: &Body) {
    let mut depths = vec![None; body.blocks.len()];
    let mut pending = vec![(Body::ENTRY, 0)];
    while let Some((id, mut depth)) = pending.pop() {
        if let Some(known) = depths[id.index()].replace(depth) {
            assert_eq!(known, depth, "{id:?} is reached with different monitors");
            continue;
        }
        let block = &body.blocks[id];
        for (_, Instruction { op, .. }) in body.instructions_of(id) {
            match (op, block.unwind) {
                (Op::MonitorEnter { .. }, _) => depth += 1,
                (Op::MonitorExit { .. }, _) => depth -= 1,
                (_, Some(handler)) if op.can_throw() => pending.push((handler, depth)),
                (_, None) if op.can_throw() => assert_eq!(depth, 0, "{op:?} keeps a monitor"),
                _ => {}
            }
        }
        assert!(
            !matches!(block.terminator, Terminator::Unreachable),
            "{id:?} has no end"
        );
        assert!(
            depth == 0 || block.successors().next().is_some(),
            "{id:?} keeps a monitor"
        );
        pending.extend(block.successors().map(|next| (next, depth)));
    }
}
