//! The user's properties: which routines each is about, and its verdict for each.

mod shapes;
mod vacuity;
mod vocabulary;

use crate::decide::{Decision, Inquiry};
use crate::lower::{Builder, lower};
use crate::syntax::{Form, parse_condition};
use crate::values::Op;
use crate::workspace::{RoutineId, Workspace};
use rayon::prelude::*;
use threadchart_explore::ctl::{
    Formula, FormulaError, Operator, PATTERNS, Pattern, Property, Quantifier, Temporal, Truth,
};
pub(crate) use vocabulary::at;
use vocabulary::{Bound, Presence, bind};

pub struct Judgement {
    /// Its position among the properties.
    pub property: usize,
    pub routine: RoutineId,
    pub decision: Decision,
}

/// Those of every model, conditions in SQL, and the heading `procedure NAME`.
pub fn patterns() -> Vec<Pattern> {
    [
        PATTERNS,
        &[Pattern::Embedded(measure), Pattern::Heading("procedure")],
    ]
    .concat()
}

fn measure(text: &str) -> Result<Option<usize>, FormulaError> {
    let condition = match crate::with_room(|| parse_condition(text)) {
        Ok(condition) => condition,
        Err(fault) => {
            let read = &text[..fault.span.start];
            let is_sql =
                text.starts_with('@') || read.contains(['=', '<', '>']) && !read.contains('(');
            return if is_sql {
                Err(FormulaError::new(fault.span.start, fault.cause))
            } else {
                Ok(None)
            };
        }
    };
    // What is wholly in brackets is a formula, so that `not` means the same within them as without.
    let is_condition = match &condition.form {
        Form::Apply(Op::And | Op::Or, parts) => {
            !text.starts_with('(')
                || parts
                    .iter()
                    .all(|it| matches!(&it.form, Form::Apply(_, own) if own[0].span.start == 0))
        }
        Form::Apply(op, operands) => op.is_condition() && operands[0].span.start == 0,
        Form::Exists(_) => !text.starts_with('('),
        Form::Quantified(_, _, operand, _) => operand.span.start == 0,
        Form::Function { name, .. } => name == "OLD" && !text.starts_with('('),
        _ => false,
    };
    match is_condition {
        false if text.starts_with('@') => Err(FormulaError::new(
            condition.span.end,
            "expected a comparison, such as `= 1` or `is null`",
        )),
        _ => Ok(is_condition.then_some(condition.span.end)),
    }
}

/// By routine, then by property. The error comes with the position of its property.
pub fn verify(
    workspace: &Workspace,
    routines: &[RoutineId],
    properties: &[Property],
    most_states: usize,
) -> Result<Vec<Judgement>, (usize, FormulaError)> {
    let lowered: Vec<_> = routines
        .par_iter()
        .map(|&it| (it, crate::with_room(|| lower(workspace, it))))
        .collect();
    let mut tasks = Vec::new();
    for (index, property) in properties.iter().enumerate() {
        let bound = crate::with_room(|| subjects(workspace, &lowered, property))
            .map_err(|it| (index, it))?;
        let has_own = bound.iter().any(|it| it.1.is_about_routine());
        tasks.extend(
            bound.into_iter().map(|(routine, bound)| {
                (index, routine, has_own && !bound.is_about_routine(), bound)
            }),
        );
    }
    let judged = tasks.par_iter().filter_map(
        |(property, routine, is_aside, Bound { program, atoms, .. })| {
            let formula = &properties[*property].formula;
            // A routine that lacks some of its names is mentioned only if it may go against it.
            if *is_aside && quantifiers(formula, true).1 {
                return None;
            }
            let inquiry = Inquiry {
                workspace,
                routine: *routine,
                program,
                atoms,
                most_states,
                keeps_transactions: false,
            };
            let decision = crate::with_room(|| judge(inquiry, formula, &properties[*property]));
            (!*is_aside || decision.truth != Truth::True).then_some(Judgement {
                property: *property,
                routine: *routine,
                decision,
            })
        },
    );
    let mut judgements: Vec<_> = judged.collect();
    judgements.sort_by_key(|it| (it.routine, it.property));
    Ok(judgements)
}

/// At least one.
fn subjects(
    workspace: &Workspace,
    lowered: &[(RoutineId, Builder)],
    property: &Property,
) -> Result<Vec<(RoutineId, Bound)>, FormulaError> {
    let (mut bound, mut errors) = (Vec::new(), Vec::new());
    let is_meant = |id| {
        property
            .heading
            .as_ref()
            .is_none_or(|it| workspace.is_named(id, &it.text))
    };
    for (id, builder) in lowered.iter().filter(|it| is_meant(it.0)) {
        match bind(builder.clone(), property) {
            Ok(it) => bound.push((*id, it)),
            Err(error) => errors.push(error),
        }
    }
    if let Some(heading) = property
        .heading
        .as_ref()
        .filter(|_| bound.is_empty() && errors.is_empty())
    {
        let all = workspace.subjects();
        return match all.iter().any(|&it| is_meant(it)) {
            true => Ok(bound),
            false => Err(FormulaError::unknown(
                "procedure",
                heading,
                all.iter().map(|&it| workspace.name(it)),
            )),
        };
    }
    for atom in property.atoms.indices().filter(|_| !bound.is_empty()) {
        let absences = bound.iter().map(|it| {
            if let Presence::Absent(error) = &it.1.presences[atom] {
                Some(error)
            } else {
                None
            }
        });
        if let Some(error) = absences
            .collect::<Option<Vec<_>>>()
            .and_then(|it| it.into_iter().max_by_key(|it| it.nearness))
        {
            return Err(error.clone());
        }
    }
    match errors.into_iter().max_by_key(|it| (it.offset, it.nearness)) {
        Some(error) if bound.is_empty() => Err(error),
        _ => Ok(bound),
    }
}

/// Whether its outermost temporal operators speak of every run, and of some run.
fn quantifiers(formula: &Formula, is_positive: bool) -> (bool, bool) {
    if let Operator::Path(quantifier, _) = formula.operator {
        let is_all = (quantifier == Quantifier::All) == is_positive;
        return (is_all, !is_all);
    }
    let parts = formula.operands.iter().enumerate().flat_map(|(index, it)| {
        match (formula.operator, index) {
            (Operator::Iff, _) => vec![quantifiers(it, true), quantifiers(it, false)],
            (Operator::Not, _) | (Operator::Implies, 0) => vec![quantifiers(it, !is_positive)],
            _ => vec![quantifiers(it, is_positive)],
        }
    });
    parts.fold((false, false), |all, it| (all.0 || it.0, all.1 || it.1))
}

fn judge(inquiry: Inquiry, formula: &Formula, property: &Property) -> Decision {
    let (operands, (asks_all, asks_some)) = (&formula.operands, quantifiers(formula, true));
    let part = |it: &Formula| judge(inquiry, it, property);
    let is_split = formula.operator == Operator::And && operands.iter().all(Formula::is_temporal);
    match formula.operator {
        Operator::And if is_split || asks_all && asks_some => {
            combined(operands.iter().map(part), Truth::False)
        }
        _ if !asks_some => vacuity::qualify(inquiry.decide(formula), inquiry, formula, property),
        // Of arguments for which the condition is false, it would say nothing.
        Operator::Implies if !asks_all && !operands[0].is_temporal() => {
            some_run(inquiry, &Formula::new(Operator::And, operands.clone()))
        }
        _ if !asks_all => some_run(inquiry, formula),
        Operator::Or => combined(operands.iter().map(part), Truth::True),
        Operator::Implies => combined(
            [negated(part(&operands[0])), part(&operands[1])].into_iter(),
            Truth::True,
        ),
        Operator::Not => negated(part(&operands[0])),
        _ => {
            let [left, right] = [0, 1].map(|it| part(&operands[it]));
            let both = combined([left.clone(), right.clone()].into_iter(), Truth::False);
            combined(
                [
                    both,
                    negated(combined([left, right].into_iter(), Truth::True)),
                ]
                .into_iter(),
                Truth::True,
            )
        }
    }
}

fn some_run(inquiry: Inquiry, formula: &Formula) -> Decision {
    let decision = negated(inquiry.decide(&!formula.clone()));
    match decision.bounds.as_ref().and_then(|it| it.turns) {
        Some(turns) => decision.doubted(format!("no run shows it in which loops turn up to {turns} times, and longer ones were not followed")),
        None => decision,
    }
}

fn negated(decision: Decision) -> Decision {
    Decision {
        truth: !decision.truth,
        needless: Vec::new(),
        never: Vec::new(),
        is_vacuity_known: true,
        ..decision
    }
}

/// A conjunction, which is decided by a false part, or a disjunction.
fn combined(parts: impl Iterator<Item = Decision>, decisive: Truth) -> Decision {
    let (mut whole, mut doubt) = (Decision::of(!decisive), None);
    for mut part in parts {
        if part.truth == decisive {
            return part;
        }
        (whole.states, whole.transitions) = (
            whole.states + part.states,
            whole.transitions + part.transitions,
        );
        whole.needless.append(&mut part.needless);
        whole.never.append(&mut part.never);
        whole.is_vacuity_known &= part.is_vacuity_known;
        whole.witness = whole.witness.or(part.witness.take());
        whole.bounds = whole
            .bounds
            .into_iter()
            .chain(part.bounds.take())
            .reduce(crate::Bounds::with);
        doubt = doubt.or((part.truth == Truth::Unknown).then_some(part));
    }
    doubt.unwrap_or(whole)
}

pub(crate) fn never(formula: Formula) -> Formula {
    Formula::all(Temporal::Globally, [!formula])
}
