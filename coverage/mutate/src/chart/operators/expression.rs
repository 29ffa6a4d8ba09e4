//! The operators on conditions and values, in triggers and in actions.

use super::{Edits, distinct, replacements, rewrites};
use crate::chart::anatomy::Anatomy;
use crate::chart::term::{Kind, Rewrite};
use threadchart_machine::{Comparison, Operator, Sort, StateId, VariableId};

const ARITHMETIC: [Kind; 4] = [
    Kind::Add,
    Kind::Subtract,
    Kind::Apply(Operator::Multiply),
    Kind::Apply(Operator::DivideTowardZero),
];

/// Truth values have only the first two.
const COMPARISONS: [Comparison; 6] = [
    Comparison::Equal,
    Comparison::NotEqual,
    Comparison::Less,
    Comparison::LessOrEqual,
    Comparison::Greater,
    Comparison::GreaterOrEqual,
];

pub fn delete(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    let edits = rewrites(anatomy, component, |_, node| {
        let is_deleted = match (&node.parent.kind, &node.term.kind) {
            (Kind::Becomes(_) | Kind::Changed, _) | (_, Kind::Assign(_)) => true,
            (Kind::Guarded | Kind::If, kind) => kind.is_truth(),
            _ => false,
        };
        is_deleted.then_some(Rewrite::Delete)
    });
    distinct(anatomy, edits)
}

/// Variables and constants have operators of their own.
pub fn negate_condition(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    let edits = rewrites(anatomy, component, |_, node| {
        let kind = &node.term.kind;
        let is_compound = kind.is_truth() && !matches!(kind, Kind::Flag(_) | Kind::Truth(_));
        (is_compound && node.parent.kind != Kind::Not).then_some(Rewrite::Negate)
    });
    distinct(anatomy, edits)
}

pub fn regroup(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    let edits = rewrites(anatomy, component, |_, node| {
        let outer = &node.term.kind;
        let is_associative = matches!(outer, Kind::Add | Kind::Apply(Operator::Multiply));
        let regroups = move |inner: &Kind| match outer.other_connective() {
            Some(other) => *inner == other,
            None => {
                outer.is_arithmetic()
                    && inner.is_arithmetic()
                    && !(is_associative && inner == outer)
            }
        };
        let sides = node.term.parts.iter().enumerate();
        sides
            .filter(move |it| regroups(&it.1.kind))
            .map(|it| Rewrite::Lift(it.0))
    });
    distinct(anatomy, edits)
}

pub fn replace_arithmetic(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    replacements(anatomy, component, |node| {
        let kind = &node.term.kind;
        let fits = |it: &Kind| kind.is_arithmetic() && !(kind.is_division() && it.is_division());
        ARITHMETIC.into_iter().filter(fits).collect()
    })
}

pub fn replace_comparison(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    replacements(anatomy, component, |node| {
        let count = match node.term.kind {
            Kind::Compare(_) if node.term.parts.iter().all(|it| it.kind.is_truth()) => 2,
            Kind::Compare(_) => COMPARISONS.len(),
            _ => 0,
        };
        COMPARISONS[..count]
            .iter()
            .copied()
            .map(Kind::Compare)
            .collect()
    })
}

/// SCXML takes one event at a time, so it has no `and` between events.
pub fn replace_connective(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    replacements(anatomy, component, |node| {
        let other = node.term.kind.other_connective();
        Vec::from_iter(other.filter(|it| anatomy.is_les() || *it != Kind::BothEvents))
    })
}

pub fn negate_variable(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    rewrites(anatomy, component, |_, node| {
        matches!(node.term.kind, Kind::Flag(_)).then_some(Rewrite::Negate)
    })
}

pub fn variable_by_variable(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    replacements(anatomy, component, |node| match node.term.kind {
        Kind::Variable(id) | Kind::Flag(id) => variables(anatomy, &[sort(anatomy, id)]),
        _ => Vec::new(),
    })
}

pub fn variable_by_constant(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    replacements(anatomy, component, |node| match node.term.kind {
        Kind::Variable(id) | Kind::Flag(id) if sort(anatomy, id) != Sort::Text => {
            let constants = anatomy.constants.iter();
            constants
                .filter(|it| it.is_truth() == node.term.kind.is_truth())
                .cloned()
                .collect()
        }
        _ => Vec::new(),
    })
}

pub fn constant_by_constant(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    replacements(anatomy, component, |node| match node.term.kind {
        Kind::Number(_) => [0, 1, -1].map(Kind::Number).into(),
        Kind::Truth(value) => vec![Kind::Truth(!value)],
        _ => Vec::new(),
    })
}

pub fn constant_by_variable(anatomy: &Anatomy, component: StateId) -> Edits<'_> {
    replacements(anatomy, component, |node| match node.term.kind {
        Kind::Number(_) => variables(anatomy, &[Sort::Integer, Sort::Real]),
        Kind::Truth(_) => variables(anatomy, &[Sort::Boolean]),
        _ => Vec::new(),
    })
}

/// A count is an integer.
fn sort(anatomy: &Anatomy, variable: VariableId) -> Sort {
    match anatomy.chart.variables[variable].sort {
        Sort::Count => Sort::Integer,
        sort => sort,
    }
}

fn variables(anatomy: &Anatomy, sorts: &[Sort]) -> Vec<Kind> {
    let each = anatomy
        .chart
        .variables
        .indices()
        .filter_map(|id| match sort(anatomy, id) {
            sort if !sorts.contains(&sort) => None,
            Sort::Boolean => Some(Kind::Flag(id)),
            _ => Some(Kind::Variable(id)),
        });
    each.collect()
}
