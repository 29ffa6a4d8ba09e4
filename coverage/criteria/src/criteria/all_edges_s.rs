//! `all-edges-s`: each synchronisation edge is exercised.

use super::pair::{Frame, Pairs};
use crate::conflict::Conflicts;
use crate::sink::Sink;
use crate::survey::{Detail, Survey};
use crate::{Criterion, Kind, LockPairs, wording};
use threadchart_pcfg::{EdgeKind, ObjectId, Pcfg};

pub fn require(survey: &Survey) -> Sink {
    let only_conflicts = survey.request.lock_pairs == LockPairs::Conflicting;
    let marks = only_conflicts || survey.detail == Detail::Requirements;
    let conflicts = marks.then(|| Conflicts::new(survey));
    survey.gather(survey.pcfg.edge_bundles(), |bundle, sink| {
        let pairs = Pairs {
            criterion: Criterion::AllEdgesS,
            kind: Kind::Sync(bundle.kind),
            bundle,
            conflicts: conflicts.as_ref().filter(|_| bundle.kind == EdgeKind::Lock),
        };
        pairs.require(survey, sink, |threads, objects| {
            frame(survey.pcfg, bundle.kind, threads, objects)
        });
    })
}

fn frame(pcfg: &Pcfg, kind: EdgeKind, [first, second]: [String; 2], on: &[ObjectId]) -> Frame {
    let [action, _] = wording::actions(pcfg, kind, on, &second);
    let closing = match kind {
        EdgeKind::Channel => format!(" and {second} receive that message at"),
        EdgeKind::Lock => format!(" and {second} be the next to take it, at"),
        EdgeKind::Signal | EdgeKind::Join => format!(" so that {second} gets past"),
        EdgeKind::Spawn => " and let it run from".to_owned(),
    };
    [(format!("Have {first} {action} at"), ","), (closing, ".")]
}
