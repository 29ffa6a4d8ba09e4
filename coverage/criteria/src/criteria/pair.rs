//! Two places in different threads, as a requirement.

use crate::conflict::Conflicts;
use crate::identity::Anchor;
use crate::sink::{Details, Heading, Sink};
use crate::survey::Survey;
use crate::{Criterion, Kind, LockPairs, Sentence, wording};
use smallvec::smallvec;
use std::sync::Arc;
use threadchart_ir::Location;
use threadchart_pcfg::{EdgeBundle, ObjectId, Objects, Site, ThreadId};

/// The pairs of one bundle.
pub struct Pairs<'a> {
    pub criterion: Criterion,
    pub kind: Kind,
    pub bundle: &'a EdgeBundle,
    /// For lock pairs, where it matters which of them conflict.
    pub conflicts: Option<&'a Conflicts>,
}

/// The words before and after the place, in each half of a pair's sentence.
pub type Frame = [(String, &'static str); 2];

/// What the requirements of a bundle are put together from.
struct Parts {
    ends: [Vec<End>; 2],
    objects: Objects,
    threads: Arc<[ThreadId]>,
}

struct End {
    location: Location,
    anchor: Anchor,
    words: Arc<str>,
}

impl Pairs<'_> {
    /// Adds each once, or once for each object, if it is in scope and selected. `frame` gets the
    /// words for the threads at the two ends.
    pub fn require(
        &self,
        survey: &Survey,
        sink: &mut Sink,
        frame: impl Fn([String; 2], &[ObjectId]) -> Frame,
    ) {
        let bundle = self.bundle;
        let status = survey.status_between([bundle.from[0], bundle.to[0]], bundle.infeasible);
        let Some(status) = status.filter(|_| survey.request.selection.has_edge(bundle)) else {
            return;
        };
        let heading = Heading {
            criterion: self.criterion,
            kind: self.kind,
            status,
            unreached: false,
        };
        let listed = || survey.listed_objects(bundle.objects.iter().copied());
        let objects = match survey.request.per_object && !bundle.objects.is_empty() {
            true => listed().into_iter().map(Some).collect(),
            false => vec![None],
        };
        for object in objects {
            sink.add_many(
                heading,
                || self.count(survey),
                || {
                    let objects = object.map_or_else(listed, |it| smallvec![it]);
                    let parts = self.parts(survey, objects, &frame);
                    let anchor = object.map(|it| survey.object_anchor(it));
                    self.required(survey).map(move |(ends, conflict)| {
                        let mut details = parts.details(ends, conflict);
                        details.anchors.extend(anchor);
                        details
                    })
                },
            );
        }
    }

    fn count(&self, survey: &Survey) -> usize {
        match self.conflicts {
            Some(_) => self.required(survey).count(),
            None => self.bundle.count(),
        }
    }

    /// Each by the numbers of its two sites, and with whether it conflicts.
    fn required(&self, survey: &Survey) -> impl Iterator<Item = ([usize; 2], bool)> {
        let EdgeBundle { from, to, .. } = self.bundle;
        let takes_all = self.conflicts.is_none() || survey.request.lock_pairs == LockPairs::All;
        let pairs = (0..from.len()).flat_map(|first| (0..to.len()).map(move |last| [first, last]));
        pairs.filter_map(move |ends| {
            let conflict = (self.conflicts).is_some_and(|it| it.has(from[ends[0]], to[ends[1]]));
            (conflict || takes_all).then_some((ends, conflict))
        })
    }

    fn parts(
        &self,
        survey: &Survey,
        objects: Objects,
        frame: impl Fn([String; 2], &[ObjectId]) -> Frame,
    ) -> Parts {
        let (pcfg, bundle) = (survey.pcfg, self.bundle);
        let [first, second] = [&bundle.from_threads, &bundle.to_threads]
            .map(|it| survey.listed_threads(it.iter().copied()));
        let [opening, closing] = frame(wording::two_threads(pcfg, &first, &second), &objects);
        let ends = |sites: &[Site], (before, after)| {
            Vec::from_iter(sites.iter().map(|&site| End {
                location: site.location,
                anchor: survey.anchors().site(site),
                words: format!("{before} {}{after}", wording::site(pcfg, site)).into(),
            }))
        };
        Parts {
            ends: [ends(&bundle.from, opening), ends(&bundle.to, closing)],
            objects,
            threads: (survey.listed_threads(first.into_iter().chain(second))).into(),
        }
    }
}

impl Parts {
    fn details(&self, ends: [usize; 2], conflict: bool) -> Details {
        let [from, to] = [0, 1].map(|end| &self.ends[end][ends[end]]);
        Details {
            from: from.location,
            to: Some(to.location),
            via: None,
            walk: None,
            aim: None,
            anchors: smallvec![from.anchor, to.anchor],
            conflict,
            description: Sentence::Halves(Arc::clone(&from.words), Arc::clone(&to.words)),
            objects: self.objects.clone(),
            threads: Arc::clone(&self.threads),
        }
    }
}
