//! The decisions of a function that a run can take in more than one way.

use crate::identity::{Anchor, Written};
use crate::survey::Subject;
use threadchart_ir::{Decision, DecisionShape, Span, Spot, Terminator};

/// Each once, with the spots of all its copies, and none that control cannot get to.
pub fn of(subject: &Subject) -> Vec<Decision> {
    let body = subject.body();
    let reachable = body.reachable_blocks();
    let is_live = |spot: &Spot| match *spot {
        Spot::Step(block, _) => reachable[block],
        Spot::Edge(from, to) => {
            let block = &body.blocks[from];
            let is_ruled_out = matches!(block.terminator, Terminator::Branch { .. })
                && !block.live_successors().any(|it| it == to);
            reachable[from] && !is_ruled_out
        }
    };
    let mut decisions = (body.anatomy.as_ref()).map_or(Vec::new(), |it| it.decisions.clone());
    decisions.sort_by_key(|it| it.span);
    decisions.dedup_by(|copy, first| copy.span == first.span && absorb(first, copy));
    decisions.retain_mut(|decision| match &mut decision.shape {
        DecisionShape::Conditions(conditions) => {
            let outcomes = conditions.iter_mut().flat_map(|it| &mut it.outcomes);
            outcomes.for_each(|outcome| outcome.spots.retain(is_live));
            (conditions.iter()).any(|it| it.outcomes.iter().all(|it| !it.spots.is_empty()))
        }
        DecisionShape::Arms(choices) => {
            choices.retain(|it| is_live(&it.spot));
            choices.sort_by_key(|it| (it.label.is_empty(), it.label));
            choices.iter().any(|it| it.label != choices[0].label)
        }
    });
    decisions
}

/// False if they are not copies of one decision.
fn absorb(first: &mut Decision, copy: &mut Decision) -> bool {
    match (&mut first.shape, &mut copy.shape) {
        (DecisionShape::Conditions(first), DecisionShape::Conditions(copy))
            if first.len() == copy.len() =>
        {
            let outcomes = first.iter_mut().flat_map(|it| &mut it.outcomes);
            for (all, own) in outcomes.zip(copy.iter_mut().flat_map(|it| &mut it.outcomes)) {
                all.spots.append(&mut own.spots);
            }
        }
        (DecisionShape::Arms(first), DecisionShape::Arms(copy)) => first.append(copy),
        _ => return false,
    }
    true
}

pub fn anchor(subject: &Subject, decision: &Decision) -> Anchor {
    (subject.survey.anchors()).written(subject.at, Written::Decision, decision.span)
}

/// The anchor of a condition or an arm, within its decision.
pub fn part_anchor(subject: &Subject, part: Span) -> Anchor {
    let text = &subject.survey.pcfg.workspace.files[subject.at.file].text;
    Anchor::default().with_construct(part.text(text))
}
