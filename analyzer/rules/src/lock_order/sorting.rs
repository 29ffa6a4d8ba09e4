//! Whether two locks of one kind are put in order before they are taken.

use super::origin::{Atom, Trail};
use crate::body::definitions;
use threadchart_ir::{Body, InstructionId, LocalId, Op, Operator, Place, Terminator};
use threadchart_pcfg::{Loops, Pcfg};

/// Values that one side of a comparison is followed through.
const MAX_ATOMS: usize = 32;

/// True if a frame that both pass through compares something of one with something of the other.
pub(super) fn are_sorted(pcfg: &Pcfg, first: &Trail, second: &Trail) -> bool {
    let mut frames: Vec<_> = first
        .iter()
        .map(|it| it.0)
        .filter(|&frame| second.iter().any(|it| it.0 == frame))
        .collect();
    frames.sort_unstable();
    frames.dedup();
    frames.into_iter().any(|frame| {
        let body = pcfg.body(frame);
        let has = |trail: &Trail, other: &Trail, atoms: &[Atom]| {
            atoms
                .iter()
                .any(|&it| trail.contains(&(frame, it)) && !other.contains(&(frame, it)))
        };
        body.instructions
            .iter_enumerated()
            .any(|(at, instruction)| {
                if instruction
                    .op
                    .called_name()
                    .is_some_and(|it| it.starts_with("sort"))
                {
                    return true;
                }
                let Some([left, right]) = compared(&instruction.op) else {
                    return false;
                };
                let (left, right) = (atoms_under(body, left), atoms_under(body, right));
                (has(first, second, &left) && has(second, first, &right)
                    || has(second, first, &left) && has(first, second, &right))
                    && !ends_a_loop(body, at)
            })
    })
}

fn compared(op: &Op) -> Option<[LocalId; 2]> {
    let orders = match op {
        Op::Compute { operator, .. } => matches!(
            operator,
            Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual
        ),
        _ => op.called_name().is_some_and(|name| {
            [
                "compare",
                "cmp",
                "partial_cmp",
                "isBefore",
                "isAfter",
                "before",
                "after",
                "precedes",
            ]
            .iter()
            .any(|it| name.starts_with(it))
                || matches!(name.as_str(), "lt" | "le" | "gt" | "ge")
        }),
    };
    let mut used = Vec::new();
    if orders {
        op.for_each_use(|local| used.push(local));
    }
    used.last_chunk().copied()
}

fn atoms_under(body: &Body, local: LocalId) -> Vec<Atom> {
    let (mut atoms, mut next) = (vec![Atom::Local(local)], 0);
    while let Some(&atom) = atoms.get(next).filter(|_| next < MAX_ATOMS) {
        next += 1;
        let Atom::Local(local) = atom else { continue };
        let mut add = |atom| atoms.extend((!atoms.contains(&atom)).then_some(atom));
        for (_, op) in definitions(body, local) {
            op.for_each_use(|used| add(Atom::Local(used)));
            match *op {
                Op::Read {
                    place: Place::Field { name, .. },
                    ..
                }
                | Op::Borrow {
                    place: Place::Field { name, .. },
                    ..
                } => add(Atom::Field(name)),
                Op::Read {
                    place: Place::Named(path),
                    ..
                }
                | Op::Call {
                    callee: threadchart_ir::Callee::Named(path),
                    ..
                } => {
                    add(Atom::Field(path.name));
                    let names_member = !matches!(op, Op::Call { arguments, .. } if !arguments.is_empty())
                        && !path.name.starts_with(char::is_uppercase);
                    body.receiver
                        .filter(|_| names_member)
                        .into_iter()
                        .for_each(|it| add(Atom::Local(it)));
                }
                _ => {}
            }
        }
    }
    atoms
}

fn ends_a_loop(body: &Body, at: InstructionId) -> bool {
    let loops = Loops::of(body);
    let block = loops.block_of(at);
    let is_test = matches!(body.blocks[block].terminator, Terminator::Branch { .. });
    is_test
        && loops
            .around(at)
            .is_some_and(|id| loops.loops[id].header == block)
}
