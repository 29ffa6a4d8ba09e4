//! `mcdc`: each condition is shown to change its decision alone.

use super::decisions::{anchor, part_anchor};
use crate::identity::{Ordinals, requirement_id};
use crate::sink::Sink;
use crate::survey::Subject;
use crate::{Aim, Criterion, Kind, Logic};
use std::cell::LazyCell;
use std::sync::Arc;
use threadchart_ir::{Decision, DecisionShape};

pub fn require(subject: &Subject, decisions: &[Decision], sink: &mut Sink) {
    let mut ordinals = Ordinals::default();
    for decision in decisions {
        let DecisionShape::Conditions(conditions) = &decision.shape else {
            continue;
        };
        let logic = LazyCell::new(|| {
            // A macro can put one decision into several functions, or two at one span.
            let function = subject.survey.anchors().function(subject.at);
            let anchors = [ordinals.next(anchor(subject, decision)), function];
            Arc::new(Logic {
                id: requirement_id(Criterion::Mcdc, Kind::Node, &anchors),
                function: subject.at,
                span: decision.span,
                conditions: conditions.clone(),
            })
        });
        for (index, condition) in conditions.iter().enumerate() {
            // A literal has one value only.
            if condition.outcomes.iter().any(|it| it.spots.is_empty()) {
                continue;
            }
            sink.add(subject.heading(Criterion::Mcdc, Kind::Condition), || {
                let [own, whole] = [condition.span, decision.span].map(|it| subject.quote(it));
                let task = match conditions.len() {
                    1 => format!("take `{whole}` both ways"),
                    _ => format!("show that `{own}` alone can change `{whole}`"),
                };
                let aim = || Aim::Independence {
                    logic: Arc::clone(&logic),
                    condition: index,
                };
                let anchors = [
                    anchor(subject, decision),
                    part_anchor(subject, condition.span),
                ];
                subject.details(None, aim, condition.span.start, None, &anchors, &task)
            });
        }
    }
}
