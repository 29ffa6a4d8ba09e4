//! The MC/DC table of each decision.

use super::records::{Context, Credited, Place};
use serde::Serialize;
use std::collections::BTreeMap;
use threadchart_criteria::Evaluation;
use threadchart_ir::Location;

#[derive(Serialize)]
pub struct Decision<'a> {
    at: Place,
    text: String,
    conditions: Vec<Condition>,
    /// Those that the pairs of the conditions use.
    evaluations: Vec<EvaluationRow<'a>>,
}

#[derive(Serialize)]
struct Condition {
    text: String,
    /// A literal has none.
    requirement: Option<usize>,
    /// The places in `evaluations` at which it is false and true.
    pair: Option<[usize; 2]>,
}

#[derive(Serialize)]
struct EvaluationRow<'a> {
    values: &'a Evaluation,
    verdict: bool,
    credit: Option<Credited>,
}

/// Of the requirements with these places in the listing, which lie in one file.
pub fn tables<'a>(context: &'a Context, numbers: &[usize]) -> Vec<Decision<'a>> {
    let mut decisions = BTreeMap::new();
    for &number in numbers {
        let item = &context.coverage.items[number];
        let Some((logic, own)) = item.requirement.condition() else {
            continue;
        };
        let (file, offset) = (logic.function.file, logic.span.start);
        let decision = decisions.entry((offset, logic.id)).or_insert_with(|| {
            let conditions = logic.conditions.iter().map(|it| Condition {
                text: context.pcfg.quote(file, it.span),
                requirement: None,
                pair: None,
            });
            Decision {
                at: context.place(Location { file, offset }),
                text: context.pcfg.quote(file, logic.span),
                conditions: conditions.collect(),
                evaluations: Vec::new(),
            }
        });
        let rows = &mut decision.evaluations;
        let pair = item.pair.as_deref().map(|sides| {
            sides.each_ref().map(|side| {
                let known = rows.iter().position(|it| *it.values == side.evaluation);
                known.unwrap_or_else(|| {
                    rows.push(EvaluationRow {
                        values: &side.evaluation,
                        verdict: side.verdict,
                        credit: Credited::of(&side.credit),
                    });
                    rows.len() - 1
                })
            })
        });
        decision.conditions[own].requirement = Some(number);
        decision.conditions[own].pair = pair;
    }
    decisions.into_values().collect()
}
