//! The 37 operators of Fabbri's thesis, section 6.4.

mod expression;
mod history;
mod machine;
mod parallel;

use super::anatomy::{Anatomy, SiteId};
use super::edit::Edit;
use super::term::{Kind, Node, Rewrite};
use crate::Operator;
use threadchart_machine::StateId;

/// Lazy, as some operators have very many on a large chart.
type Edits<'a> = Box<dyn Iterator<Item = Edit> + 'a>;

/// The mutants of one component.
type Generator = fn(&Anatomy, StateId) -> Edits<'_>;

const TABLE: [(Operator, Generator); 37] = [
    (
        Operator::new(
            "ST-TraDefStaDel",
            "transition",
            "Another child becomes the default",
        ),
        machine::default,
    ),
    (
        Operator::new("ST-TraArcDel", "transition", "A transition is deleted"),
        machine::delete_transition,
    ),
    (
        Operator::new(
            "ST-TraEveDel",
            "transition",
            "An event is deleted with its connective; a lone one, with its transition",
        ),
        machine::delete_event,
    ),
    (
        Operator::new(
            "ST-TraEveIns",
            "transition",
            "Two connected states get a transition on an event that the source lacks",
        ),
        machine::insert_event,
    ),
    (
        Operator::new(
            "ST-TraEveAlt",
            "transition",
            "An event becomes one that is unused between the two states",
        ),
        machine::replace_event,
    ),
    (
        Operator::new(
            "ST-TraDesStaAlt",
            "transition",
            "A target becomes a sibling of it",
        ),
        machine::replace_target,
    ),
    (
        Operator::new("ST-TraActDel", "action", "An action is deleted"),
        machine::delete_action,
    ),
    (
        Operator::new(
            "ST-TraActAlt",
            "action",
            "An action becomes one that the transition lacks",
        ),
        machine::replace_action,
    ),
    (
        Operator::new("ST-StaDel", "state", "Two connected children are merged"),
        machine::merge_states,
    ),
    (
        Operator::new(
            "ST-TraExpDel",
            "expression",
            "A condition or an assignment is deleted",
        ),
        expression::delete,
    ),
    (
        Operator::new("ST-TraNegBoolExp", "expression", "A condition is negated"),
        expression::negate_condition,
    ),
    (
        Operator::new(
            "ST-TraAssRelAlt",
            "expression",
            "Two operators are grouped the other way",
        )
        .also(&["TraAssAlt"]),
        expression::regroup,
    ),
    (
        Operator::new(
            "ST-TraAritOperArit",
            "expression",
            "An arithmetic operator becomes another",
        ),
        expression::replace_arithmetic,
    ),
    (
        Operator::new(
            "ST-TraRelOperRel",
            "expression",
            "A comparison becomes another",
        ),
        expression::replace_comparison,
    ),
    (
        Operator::new(
            "ST-TraLogOperLog",
            "expression",
            "An `and` becomes `or`, or the reverse",
        ),
        expression::replace_connective,
    ),
    (
        Operator::new(
            "ST-TraNegLogExp",
            "expression",
            "A truth variable is negated",
        ),
        expression::negate_variable,
    ),
    (
        Operator::new(
            "ST-TraVarAltVar",
            "expression",
            "A variable becomes another of its type",
        ),
        expression::variable_by_variable,
    ),
    (
        Operator::new(
            "ST-TraVarAltCons",
            "expression",
            "A variable becomes a constant of the chart",
        ),
        expression::variable_by_constant,
    ),
    (
        Operator::new(
            "ST-TraConsAltCons",
            "expression",
            "A number becomes 0, 1 or -1; a truth value, the other",
        ),
        expression::constant_by_constant,
    ),
    (
        Operator::new(
            "ST-TraConsAltVar",
            "expression",
            "A constant becomes a variable of its type",
        ),
        expression::constant_by_variable,
    ),
    (
        Operator::new(
            "ST-HistDelTra",
            "history",
            "An entry by history becomes plain",
        )
        .also(&["HistTraDel"]),
        history::forget,
    ),
    (
        Operator::new(
            "ST-HistTraAltTra",
            "history",
            "An entry by history and a plain one swap roles",
        ),
        history::swap,
    ),
    (
        Operator::new("ST-HistDelSta", "history", "A state loses its history"),
        history::delete,
    ),
    (
        Operator::new("ST-HistHH*", "history", "A shallow history becomes deep").also(&["HistHHx"]),
        history::deepen,
    ),
    (
        Operator::new("ST-HistH*H", "history", "A deep history becomes shallow").also(&["HistHxH"]),
        history::flatten,
    ),
    (
        Operator::new(
            "ST-HisInsHSta",
            "history",
            "A state gets a shallow history, which one transition uses",
        ),
        history::insert_shallow,
    ),
    (
        Operator::new(
            "ST-HisInsH*Sta",
            "history",
            "A state gets a deep history, which one transition uses",
        )
        .also(&["HisInsHxSta"]),
        history::insert_deep,
    ),
    (
        Operator::new(
            "ST-TraCondInDel",
            "parallel",
            "A condition `in(s)` is deleted with its connective",
        ),
        parallel::delete_in,
    ),
    (
        Operator::new(
            "ST-TraCondInStaAlt",
            "parallel",
            "In `in(s)`, the state becomes a sibling",
        ),
        parallel::replace_in,
    ),
    (
        Operator::new(
            "ST-TraCondNYDel",
            "parallel",
            "A condition `not-yet(e)` is deleted with its connective",
        ),
        parallel::delete_not_yet,
    ),
    (
        Operator::new(
            "ST-TraCondNYEveAlt",
            "parallel",
            "In `not-yet(e)`, the event becomes another",
        ),
        parallel::replace_not_yet,
    ),
    (
        Operator::new(
            "ST-TraEveExDel",
            "parallel",
            "An event `exit(s)` is deleted; a lone one becomes `lambda`",
        ),
        parallel::delete_exit,
    ),
    (
        Operator::new(
            "ST-TraEveExStaAlt",
            "parallel",
            "In `exit(s)`, the state becomes a sibling",
        ),
        parallel::replace_exit,
    ),
    (
        Operator::new(
            "ST-TraEveEnDel",
            "parallel",
            "An event `entered(s)` is deleted; a lone one becomes `lambda`",
        ),
        parallel::delete_entered,
    ),
    (
        Operator::new(
            "ST-TraEveEnStaAlt",
            "parallel",
            "In `entered(s)`, the state becomes a sibling",
        ),
        parallel::replace_entered,
    ),
    (
        Operator::new(
            "ST-TraBrOrigAlt",
            "broadcast",
            "A broadcast moves to another transition of its component",
        ),
        parallel::move_broadcast,
    ),
    (
        Operator::new(
            "ST-TraBrDestAlt",
            "broadcast",
            "Another transition of a receiving component also fires on a broadcast",
        )
        .also(&["TraBrDesAlt"]),
        parallel::add_receiver,
    ),
];

pub const OPERATORS: [Operator; TABLE.len()] = {
    let (mut operators, mut at) = ([TABLE[0].0; TABLE.len()], 0);
    while at < TABLE.len() {
        operators[at] = TABLE[at].0;
        at += 1;
    }
    operators
};

pub fn edits(anatomy: &Anatomy, operator: usize, component: StateId) -> Edits<'_> {
    TABLE[operator].1(anatomy, component)
}

/// The rewrites that `each` gives for each term of the component's labels.
fn rewrites<'a, Rewrites: IntoIterator<Item = Rewrite, IntoIter: 'a> + 'a>(
    anatomy: &'a Anatomy,
    component: StateId,
    mut each: impl FnMut(SiteId, Node<'a>) -> Rewrites + 'a,
) -> Edits<'a> {
    Box::new(anatomy.nodes_of(component).flat_map(move |(site, node)| {
        each(site, node)
            .into_iter()
            .map(move |it| Edit::Label(site, node.index, it))
    }))
}

/// Each term takes each other kind that `kinds` gives for it.
fn replacements<'a>(
    anatomy: &'a Anatomy,
    component: StateId,
    kinds: impl Fn(Node<'a>) -> Vec<Kind> + 'a,
) -> Edits<'a> {
    rewrites(anatomy, component, move |_, node| {
        kinds(node)
            .into_iter()
            .filter(move |it| *it != node.term.kind)
            .map(Rewrite::Kind)
    })
}

/// Of `a or a`, either deletion leaves the same: that is one mutant.
fn distinct<'a>(anatomy: &'a Anatomy, edits: Edits<'a>) -> Edits<'a> {
    let mut seen = rustc_hash::FxHashSet::default();
    Box::new(edits.filter(move |it| seen.insert(anatomy.words(it))))
}
