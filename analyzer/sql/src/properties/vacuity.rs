//! Makes sure that a true property has something to say.
//!
//! A verdict may come from the loose model, which has more runs than the routine. So each
//! condition of the property is shown to occur by a run that is replayed.

use super::never;
use crate::decide::{Atom, Decision, Inquiry, Meaning, Status};
use crate::program::{Expr, Form};
use crate::values::Value;
use threadchart_explore::ctl::{AtomId, Formula, Operator, Property, Truth};

const MOST_CONDITIONS: usize = 8;
/// Of the states that the verdict itself may take.
const SHARE: usize = 8;

pub(super) fn qualify(
    mut decision: Decision,
    inquiry: Inquiry,
    formula: &Formula,
    property: &Property,
) -> Decision {
    if decision.truth != Truth::True || !decision.never.is_empty() {
        return decision;
    }
    let (mut atoms, mut conditions, mut named) = (inquiry.atoms.clone(), Vec::new(), Vec::new());
    gather(formula, &mut conditions, &mut named);
    let mut conditions = Vec::from_iter(
        conditions
            .into_iter()
            .map(|it| (it.clone(), property.show(it))),
    );
    let guard = conditions
        .first()
        .map(|it| it.0.clone())
        .filter(|_| conditions.len() == 1);
    for (id, own) in named
        .into_iter()
        .filter_map(|it| Some((it, where_defined(&inquiry.atoms[it])?)))
    {
        let text = format!("{} for `{}` to speak of", own.text, inquiry.atoms[id].text);
        // Under one condition, it has to mean something where that holds.
        let defined = Formula::atom(atoms.push(own));
        let is_local = guard.as_ref().filter(|_| is_one_state(formula));
        conditions.push((
            Formula::new(
                Operator::And,
                is_local.cloned().into_iter().chain([defined]),
            ),
            text,
        ));
    }
    decision.is_vacuity_known &= conditions.len() <= MOST_CONDITIONS;
    let inquiry = Inquiry {
        atoms: &atoms,
        most_states: inquiry.most_states.div_ceil(SHARE),
        ..inquiry
    };
    for (condition, text) in conditions.into_iter().take(MOST_CONDITIONS) {
        match inquiry.decide(&never(condition)).truth {
            Truth::True => {
                decision.never.push(text);
                break;
            }
            Truth::Unknown => decision.is_vacuity_known = false,
            Truth::False => {}
        }
    }
    decision
}

/// `always p`, with no temporal operator in `p`.
fn is_one_state(formula: &Formula) -> bool {
    matches!(formula.operator, Operator::Path(..))
        && !formula.operands.iter().any(Formula::is_temporal)
}

/// The conditions of its implications, and its other propositions.
fn gather<'a>(formula: &'a Formula, conditions: &mut Vec<&'a Formula>, atoms: &mut Vec<AtomId>) {
    let mut operands = &formula.operands[..];
    match formula.operator {
        Operator::Atom(atom) if !atoms.contains(&atom) => atoms.push(atom),
        Operator::Implies if !operands[0].is_temporal() => {
            conditions.push(&operands[0]);
            operands = &operands[1..];
        }
        _ => {}
    }
    operands.iter().for_each(|it| gather(it, conditions, atoms));
}

/// One that is true wherever this one means something, unless that is everywhere.
fn where_defined(atom: &Atom) -> Option<Atom> {
    let (text, meaning) = match &atom.meaning {
        Meaning::Rows(blocks) => {
            let truth = |it: &Expr| Expr {
                form: Form::Constant(Value::TRUE),
                ..*it
            };
            (
                "a row",
                Meaning::Rows(
                    blocks
                        .iter()
                        .map(|(&block, it)| (block, truth(it)))
                        .collect(),
                ),
            )
        }
        Meaning::Steps(statuses, _) if statuses.iter().any(|&it| it == Status::Undefined) => {
            let defined = statuses.iter().map(|&it| {
                if let Status::Is(_) = it {
                    Status::Is(true)
                } else {
                    it
                }
            });
            (
                "a statement",
                Meaning::Steps(defined.collect(), Default::default()),
            )
        }
        _ => return None,
    };
    Some(Atom {
        text: text.to_owned(),
        meaning,
    })
}
