//! `decision`: each test is true and false, and each arm of a `switch` or a `match` is taken.

use super::decisions::{anchor, part_anchor};
use crate::sink::Sink;
use crate::survey::Subject;
use crate::{Criterion, Goal, Kind, wording};
use threadchart_ir::{Choice, Condition, Decision, DecisionShape, Sequel};

pub fn require(subject: &Subject, decisions: &[Decision], sink: &mut Sink) {
    for decision in decisions {
        match &decision.shape {
            DecisionShape::Conditions(conditions) => verdicts(subject, decision, conditions, sink),
            DecisionShape::Arms(choices) => arms(subject, decision, choices, sink),
        }
    }
}

fn verdicts(subject: &Subject, decision: &Decision, conditions: &[Condition], sink: &mut Sink) {
    for (verdict, kind) in [(true, Kind::True), (false, Kind::False)] {
        let outcomes = conditions.iter().flat_map(|it| &it.outcomes);
        let outcomes = outcomes.filter(|it| it.sequel == Sequel::Verdict(verdict));
        let goal = Goal::exact(outcomes.flat_map(|it| &it.spots).copied());
        let Some(&spot) = goal.spots.first() else {
            continue;
        };
        sink.add(subject.heading(Criterion::Decision, kind), || {
            let text = subject.quote(decision.span);
            let task = match conditions {
                [_] => wording::deciding(subject.body(), spot, &text, verdict),
                _ => format!("make `{text}` {verdict}"),
            };
            let (start, anchors) = (decision.span.start, [anchor(subject, decision)]);
            subject.details(None, || subject.pass(goal), start, None, &anchors, &task)
        });
    }
}

fn arms(subject: &Subject, decision: &Decision, choices: &[Choice], sink: &mut Sink) {
    for copies in choices.chunk_by(|a, b| a.label == b.label) {
        sink.add(subject.heading(Criterion::Decision, Kind::Arm), || {
            let (label, text) = (copies[0].label, subject.quote(decision.span));
            let task = match label.is_empty() {
                true => format!("make `{text}` match no arm"),
                false => format!("make `{text}` take the arm `{}`", subject.quote(label)),
            };
            let aim = || subject.pass(Goal::exact(copies.iter().map(|it| it.spot)));
            let anchors = [anchor(subject, decision), part_anchor(subject, label)];
            let to = (!label.is_empty()).then_some(label.start);
            subject.details(None, aim, decision.span.start, to, &anchors, &task)
        });
    }
}
