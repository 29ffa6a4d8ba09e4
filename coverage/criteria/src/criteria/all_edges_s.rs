//! `all-edges-s`: each synchronisation edge is exercised.

use super::pair::{Pair, Words};
use crate::conflict::Conflicts;
use crate::sink::Sink;
use crate::survey::{Detail, Survey};
use crate::{Criterion, Kind, LockPairs, wording};
use threadchart_pcfg::{EdgeKind, Pcfg};

pub fn require(survey: &Survey) -> Sink {
    let edges = survey.pcfg.sync_edges().iter();
    let edges: Vec<_> = edges
        .filter(|edge| survey.request.selection.has_edge(edge))
        .collect();
    let only_conflicts = survey.request.lock_pairs == LockPairs::Conflicting;
    let marks = only_conflicts || survey.detail == Detail::Requirements;
    let conflicts = marks.then(|| Conflicts::new(survey, &edges));
    survey.gather(&edges, |edge, sink| {
        let conflict = conflicts.as_ref().is_some_and(|all| all.has(edge));
        if only_conflicts && edge.kind == EdgeKind::Lock && !conflict {
            return;
        }
        let pair = Pair {
            criterion: Criterion::AllEdgesS,
            kind: Kind::Sync(edge.kind),
            sites: [edge.from, edge.to],
            threads: [&edge.from_threads, &edge.to_threads],
            objects: &edge.objects,
            infeasible: edge.infeasible,
            conflict,
        };
        pair.require(survey, sink, |words| {
            sentence(survey.pcfg, edge.kind, words)
        });
    })
}

fn sentence(pcfg: &Pcfg, kind: EdgeKind, words: Words) -> String {
    let ([first, second], [from, to]) = (words.threads, words.places);
    let [action, _] = wording::actions(pcfg, kind, words.objects, &second);
    let opening = format!("Have {first} {action} at {from}");
    match kind {
        EdgeKind::Channel => format!("{opening}, and {second} receive that message at {to}."),
        EdgeKind::Lock => format!("{opening}, and {second} be the next to take it, at {to}."),
        EdgeKind::Signal | EdgeKind::Join => format!("{opening}, so that {second} gets past {to}."),
        EdgeKind::Spawn => format!("{opening}, and let it run from {to}."),
    }
}
