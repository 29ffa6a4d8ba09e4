//! The places at one end of the synchronisation edges.

use crate::sink::{Details, Heading, Sink};
use crate::survey::Survey;
use crate::{Aim, Criterion, Goal, Kind, Status, wording};
use smallvec::smallvec;
use threadchart_pcfg::{EdgeBundle, EdgeKind, Pcfg, Site, ThreadId};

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

    fn of(self, bundle: &EdgeBundle) -> (&[Site], &[ThreadId]) {
        match self {
            Self::From => (&bundle.from, &bundle.from_threads),
            Self::To => (&bundle.to, &bundle.to_threads),
        }
    }

    /// Each place at this end of a wanted bundle, with those bundles in the order of their other ends.
    pub fn places(
        self,
        pcfg: &Pcfg,
        is_wanted: impl Fn(&EdgeBundle) -> bool,
    ) -> Vec<(Site, Vec<&EdgeBundle>)> {
        let bundles = pcfg.edge_bundles().iter().filter(|it| is_wanted(it));
        let ends = bundles.flat_map(|it| self.of(it).0.iter().map(move |site| (site, it)));
        let mut ends = Vec::from_iter(ends);
        ends.sort_by_key(|(site, it)| {
            (site.location, self.opposite().of(it).0[0].location, it.kind)
        });
        let places = ends.chunk_by(|a, b| a.0.location == b.0.location);
        Vec::from_iter(places.map(|own| (*own[0].0, own.iter().map(|it| it.1).collect())))
    }
}

/// Requires each place in scope once, even if the other ends of its edges are all in tests.
pub fn require(survey: &Survey, criterion: Criterion, end: End) -> Sink {
    let places = end.places(survey.pcfg, |it| {
        (survey.request.selection).has_place(end.of(it).1, &it.objects)
    });
    survey.gather(&places, |&(site, ref edges), sink| {
        let kind = edges[0].kind;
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
                description: format!("Have {who} {action} at {place}.").into(),
                objects,
                threads: threads.into(),
            }
        });
    })
}
