//! Whether a Java method can take its probes. A class file allows it 65,535 bytes of code.

use super::actions::{Action, Program, Step};
use super::lanes::Points;
use threadchart_ir::{Anatomy, Body, Span, Terminator};

/// The estimate is rough, and errs on the large side.
const METHOD_BYTES: usize = 60_000;
const INSTRUCTION_BYTES: usize = 4;

pub fn suffices(body: &Body, anatomy: &Anatomy, points: &Points, program: &Program) -> bool {
    let mut repeated = anatomy.repeated.clone();
    repeated.sort_unstable();
    repeated.dedup();
    let copies = |span: Span| {
        let around = repeated.iter().filter(|it| it.0.contains(span));
        around.fold(1_usize, |all, it| all.saturating_mul(it.1 as usize))
    };
    let mut written: Vec<_> = body.instructions.iter().map(|it| it.span).collect();
    written.sort_unstable();
    written.dedup();
    let own = written
        .into_iter()
        .map(|it| copies(it).saturating_mul(INSTRUCTION_BYTES));
    // The exit's probe is a `finally` around all the rest.
    let jumps = body.blocks.iter().filter(|it| {
        matches!(it.terminator, Terminator::Return(_) | Terminator::Jump(_))
            && !it.terminator_span.is_empty()
    });
    let exits = 2 + jumps.count();
    let added = points
        .all
        .iter()
        .zip(&program.actions)
        .map(|(point, actions)| {
            let copies = point.hook.map_or(exits, |it| copies(it.span));
            copies.saturating_mul(actions.iter().map(bytes).sum())
        });
    own.chain(added).fold(0, usize::saturating_add) <= METHOD_BYTES
}

fn bytes(action: &Action) -> usize {
    let step = match &action.step {
        Step::Hit(_) => 10,
        Step::Offer(_, terms) => 12 + 16 * terms.len(),
        _ => 14,
    };
    step + action.after.map_or(0, |_| 14)
}
