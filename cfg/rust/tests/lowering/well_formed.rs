//! The promises of the IR that hold for any input.

use threadchart_ir::{FileIr, Function, Op, Span, Terminator};

pub fn check(ir: &FileIr, text: &str) -> Result<(), String> {
    for (id, scope) in ir.scopes.iter_enumerated() {
        require(
            scope.parent.is_none_or(|it| it < id),
            "scope before its parent",
        )?;
    }
    for (id, function) in ir.functions.iter_enumerated() {
        require(
            function.enclosing.is_none_or(|it| it < id),
            "closure before its function",
        )?;
        check_function(ir, function, text)
            .map_err(|fault| format!("{fault} in `{}` at {:?}", function.name, function.span))?;
    }
    Ok(())
}

fn check_function(ir: &FileIr, function: &Function, text: &str) -> Result<(), String> {
    let body = &function.body;
    let fits = |span: Span| text.get(span.start as usize..span.end as usize).is_some();
    require(
        fits(function.span) && fits(function.name_span),
        "span outside the text",
    )?;
    let mut is_set: Vec<_> = body
        .locals
        .iter()
        .map(|local| local.name.is_some())
        .collect();
    for parameter in &body.parameters {
        is_set[parameter.index()] = true;
    }
    for local in &body.locals {
        let outer = function
            .enclosing
            .map_or(0, |it| ir.functions[it].body.locals.len());
        require(
            local.captures.is_none_or(|it| it.index() < outer),
            "capture of nothing",
        )?;
    }
    for instruction in &body.instructions {
        let at = Span::new(instruction.at, instruction.at);
        require(fits(instruction.span) && fits(at), "span outside the text")?;
        let mut used = Vec::new();
        instruction.op.for_each_use(|local| used.push(local));
        require(
            used.iter().all(|it| is_set[it.index()]),
            "temporary used before it is set",
        )?;
        if let Op::Next { more, .. } = instruction.op {
            is_set[more.index()] = true;
        }
        if let Some(dest) = instruction.op.dest() {
            is_set[dest.index()] = true;
        }
    }
    let in_blocks: usize = body.blocks.iter().map(|it| it.instructions.len()).sum();
    require(
        in_blocks == body.instructions.len(),
        "instruction in no block",
    )?;
    for block in &body.blocks {
        require(fits(block.terminator_span), "span outside the text")?;
        require(
            block.successors().all(|it| it.index() < body.blocks.len()),
            "jump to no block",
        )?;
        if let Terminator::Switch { arms, .. } = &block.terminator {
            require(!arms.is_empty(), "switch without arms")?;
        }
    }
    Ok(())
}

fn require(holds: bool, fault: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| fault.to_owned())
}
