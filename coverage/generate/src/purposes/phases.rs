//! A formula as the stretches that a run goes through to be an example of it.

use super::Refusal;
use threadchart_explore::ctl::{Formula, Operator, Property, Temporal};

pub(super) struct Phases(pub Vec<Phase>);

/// It lasts while `stay` holds, and ends at the first state where `goal` does.
pub(super) struct Phase {
    pub kind: PhaseKind,
    stay: Formula,
    /// With the phases that follow it.
    goal: Formula,
    /// The part of the goal that is not left to them.
    now: Formula,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PhaseKind {
    Until,
    /// It is one step.
    Next,
    /// It has no goal, and ends as the run closes a cycle.
    Globally,
}

impl Phases {
    pub fn of(property: &Property) -> Result<Self, Refusal> {
        let mut phases: Vec<Phase> = Vec::new();
        let mut rest = property.formula.clone();
        loop {
            let (mut temporal, plain): (Vec<_>, Vec<_>) =
                conjuncts(rest).into_iter().partition(Formula::is_temporal);
            if let Some(last) = phases.last_mut() {
                last.now = Formula::new(Operator::And, plain);
            }
            let Some(only) = temporal.pop() else {
                return Ok(Self(phases));
            };
            let phase = phase(only.clone()).filter(|_| temporal.is_empty()).ok_or_else(|| {
                temporal.push(only);
                let joined = Vec::from_iter(temporal.iter().map(|it| property.show(it))).join("` and `");
                Refusal::Unusable(format!(
                    "one purpose follows one run, and `{joined}` asks for several or leaves a choice; give each temporal part a purpose of its own"
                ))
            })?;
            rest = phase.goal.clone();
            phases.push(phase);
        }
    }

    /// `stay` and `goal` of each, in turn.
    pub fn formulas(&self) -> Vec<Formula> {
        self.0
            .iter()
            .flat_map(|it| [it.stay.clone(), it.goal.clone()])
            .collect()
    }

    /// Holds if some run goes through them all.
    pub fn example(&self) -> Formula {
        self.0
            .iter()
            .rev()
            .fold(Formula::constant(true), |rest, phase| {
                let goal = Formula::new(Operator::And, [phase.now.clone(), rest]);
                match phase.kind {
                    PhaseKind::Until => {
                        Formula::exists(Temporal::Until, [phase.stay.clone(), goal])
                    }
                    PhaseKind::Next => Formula::exists(Temporal::Next, [goal]),
                    PhaseKind::Globally => {
                        Formula::exists(Temporal::Globally, [phase.stay.clone()])
                    }
                }
            })
    }
}

/// With negations pushed in. Where a plain condition can spare a temporal part, as `!p` does in
/// `p -> AF q`, an example is one in which it does not.
fn conjuncts(formula: Formula) -> Vec<Formula> {
    let (is_negated, inner) = match formula.operator {
        Operator::Not => (true, !formula.clone()),
        _ => (false, formula.clone()),
    };
    let mut operands = inner.operands;
    let is_conjunction = match inner.operator {
        _ if !formula.is_temporal() => return vec![formula],
        Operator::Not => return conjuncts(operands.remove(0)),
        Operator::And => !is_negated,
        Operator::Or => is_negated,
        Operator::Implies => {
            operands[0] = !operands[0].clone();
            is_negated
        }
        _ => return vec![formula],
    };
    if !is_conjunction && operands.iter().filter(|it| it.is_temporal()).count() > 1 {
        return vec![formula];
    }
    let parts = operands.into_iter().map(|it| {
        let is_spared = !is_conjunction && !it.is_temporal();
        if is_negated != is_spared { !it } else { it }
    });
    parts.flat_map(conjuncts).collect()
}

/// An example of a universal formula is one of its existential twin.
fn phase(formula: Formula) -> Option<Phase> {
    let is_negated = formula.operator == Operator::Not;
    let formula = if is_negated { !formula } else { formula };
    let Operator::Path(_, temporal) = formula.operator else {
        return None;
    };
    let signed = |it: &Formula| if is_negated { !it.clone() } else { it.clone() };
    let (first, last) = (
        signed(formula.operands.first()?),
        signed(formula.operands.last()?),
    );
    let (yes, no) = (Formula::constant(true), Formula::constant(false));
    let (kind, stay, goal) = match (temporal, is_negated) {
        (Temporal::Next, _) => (PhaseKind::Next, yes, first),
        (Temporal::Finally, false) | (Temporal::Globally, true) => (PhaseKind::Until, yes, first),
        (Temporal::Globally, false) | (Temporal::Finally, true) => {
            match &conjuncts(first.clone())[..] {
                // "Whenever p, then …" is tested by bringing p about.
                parts @ [_, _, ..] if first.is_temporal() => (
                    PhaseKind::Until,
                    yes,
                    Formula::new(Operator::And, parts.to_vec()),
                ),
                _ => (PhaseKind::Globally, first, no),
            }
        }
        (Temporal::Until | Temporal::WeakUntil, false) => (PhaseKind::Until, first, last),
        (Temporal::Until | Temporal::WeakUntil, true) => (
            PhaseKind::Until,
            last.clone(),
            Formula::new(Operator::And, [first, last]),
        ),
    };
    let now = Formula::constant(true);
    Some(Phase {
        kind,
        stay,
        goal,
        now,
    })
}
