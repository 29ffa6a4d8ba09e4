//! `lock-contention`: each critical section is entered at once, and after a wait for another thread.

use super::ends::End;
use crate::sink::{Details, Heading, Sink};
use crate::survey::Survey;
use crate::{Criterion, Kind, wording};
use smallvec::smallvec;
use threadchart_pcfg::EdgeKind;

/// A section that no other thread's can come before has no rival, and is not required.
pub fn require(survey: &Survey) -> Sink {
    let places = End::To.places(survey.pcfg, |it| {
        it.kind == EdgeKind::Lock
            && it.infeasible.is_none()
            && (survey.request.selection).has_place(&it.to_threads, &it.objects)
    });
    survey.gather(&places, |&(site, ref edges), sink| {
        let Some(status) = survey.status_of(site.function) else {
            return;
        };
        for (kind, state) in [
            (Kind::Free, "free"),
            (Kind::Contended, "held by another thread"),
        ] {
            let heading = Heading {
                criterion: Criterion::LockContention,
                kind,
                status,
                unreached: false,
            };
            sink.add(heading, || {
                let pcfg = survey.pcfg;
                let threads = edges.iter().flat_map(|edge| edge.to_threads.iter());
                let threads = survey.listed_threads(threads.copied());
                let objects = edges.iter().flat_map(|edge| &edge.objects);
                let objects = survey.listed_objects(objects.copied());
                Details {
                    from: site.location,
                    to: None,
                    via: None,
                    walk: None,
                    aim: None,
                    anchors: smallvec![survey.anchors().site(site)],
                    conflict: false,
                    description: format!(
                        "Have {} find {} {state} at {}.",
                        wording::threads(pcfg, &threads),
                        wording::objects(pcfg, &objects),
                        wording::site(pcfg, site)
                    )
                    .into(),
                    objects,
                    threads: threads.into(),
                }
            });
        }
    })
}
