//! The places at one end of the synchronisation edges.

use crate::sink::{Details, Heading, Sink};
use crate::survey::Survey;
use crate::{Aim, Criterion, Goal, Kind, Status, wording};
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use threadchart_pcfg::{EdgeKind, Site, SyncEdge, ThreadId};

#[derive(Clone, Copy)]
pub enum End {
    From,
    To,
}

impl End {
    fn opposite(self) -> Self {
        match self {
            Self::From => Self::To,
            Self::To => Self::From,
        }
    }

    fn of(self, edge: &SyncEdge) -> (Site, &[ThreadId]) {
        match self {
            Self::From => (edge.from, &edge.from_threads),
            Self::To => (edge.to, &edge.to_threads),
        }
    }
}

/// Requires each place in scope once, even if the other ends of its edges are all in tests.
pub fn require(survey: &Survey, criterion: Criterion, end: End) -> Sink {
    let mut numbers = FxHashMap::default();
    let mut places: Vec<Vec<&SyncEdge>> = Vec::new();
    for edge in survey.pcfg.sync_edges() {
        let (site, threads) = end.of(edge);
        if survey.request.selection.has_place(threads, &edge.objects) {
            let number = *numbers.entry(site.location).or_insert(places.len());
            places.resize_with(places.len().max(number + 1), Vec::new);
            places[number].push(edge);
        }
    }
    survey.gather(&places, |edges, sink| {
        let (site, kind) = (end.of(edges[0]).0, edges[0].kind);
        let Some(mut status) = survey.status_of(site.function) else {
            return;
        };
        // An order that rules out an edge leaves its ends reachable. A thread that cannot end does not.
        let never = edges
            .iter()
            .all(|edge| edge.kind == EdgeKind::Join && edge.infeasible.is_some());
        if let Some(reason) = edges[0]
            .infeasible
            .filter(|_| never && status == Status::Open)
        {
            status = Status::Infeasible(reason);
        }
        let heading = Heading {
            criterion,
            kind: Kind::Sync(kind),
            status,
            unreached: false,
        };
        sink.add(heading, || {
            let pcfg = survey.pcfg;
            let threads =
                survey.listed_threads(edges.iter().flat_map(|edge| end.of(edge).1).copied());
            let objects =
                survey.listed_objects(edges.iter().flat_map(|edge| &edge.objects).copied());
            let partners = edges.iter().filter(|edge| edge.objects.is_empty());
            let partners = partners.flat_map(|edge| end.opposite().of(edge).1).copied();
            let partner = wording::threads(pcfg, &survey.listed_threads(partners));
            let action = &wording::actions(pcfg, kind, &objects, &partner)[end as usize];
            let (who, place) = (wording::threads(pcfg, &threads), wording::site(pcfg, site));
            let body = &pcfg.workspace.function(site.function).body;
            Details {
                from: site.location,
                to: None,
                via: None,
                walk: None,
                aim: body.anatomy.is_some().then(|| Aim::Pass {
                    function: site.function,
                    goal: Goal::of_point(body, site.point),
                }),
                anchors: smallvec![survey.anchors().site(site)],
                conflict: false,
                description: format!("Have {who} {action} at {place}."),
                objects,
                threads: threads.into(),
            }
        });
    })
}
