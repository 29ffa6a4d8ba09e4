//! `statement`: each statement is begun.

use crate::identity::Written;
use crate::sink::Sink;
use crate::survey::Subject;
use crate::{Criterion, Goal, Kind};

pub fn require(subject: &Subject, sink: &mut Sink) {
    let body = subject.body();
    let reachable = body.reachable_blocks();
    let statements = body.anatomy.iter().flat_map(|it| &it.statements);
    let mut statements: Vec<_> = statements.filter(|it| reachable[it.spot.block()]).collect();
    statements.sort_by_key(|it| it.span);
    for copies in statements.chunk_by(|a, b| a.span == b.span) {
        sink.add(
            subject.heading(Criterion::Statement, Kind::Statement),
            || {
                let span = copies[0].span;
                let aim = || subject.pass(Goal::exact(copies.iter().map(|it| it.spot)));
                let anchor =
                    (subject.survey.anchors()).written(subject.at, Written::Statement, span);
                let task = format!("run `{}`", subject.quote(span));
                subject.details(None, aim, span.start, None, &[anchor], &task)
            },
        );
    }
}
