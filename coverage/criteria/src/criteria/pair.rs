//! Two places in different threads, as a requirement.

use crate::sink::{Details, Heading, Sink};
use crate::survey::Survey;
use crate::{Criterion, Kind, wording};
use smallvec::smallvec;
use threadchart_pcfg::{ObjectId, Site, ThreadId};

pub struct Pair<'a> {
    pub criterion: Criterion,
    pub kind: Kind,
    pub sites: [Site; 2],
    pub threads: [&'a [ThreadId]; 2],
    pub objects: &'a [ObjectId],
    pub infeasible: Option<&'static str>,
    pub conflict: bool,
}

/// The parts of a pair's sentence.
pub struct Words<'a> {
    pub threads: [String; 2],
    pub places: [String; 2],
    pub objects: &'a [ObjectId],
}

impl Pair<'_> {
    /// Adds it once, or once for each object, if it is in scope and selected.
    pub fn require(&self, survey: &Survey, sink: &mut Sink, sentence: impl Fn(Words) -> String) {
        let selection = &survey.request.selection;
        let selected = self
            .threads
            .iter()
            .any(|it| selection.has_place(it, self.objects));
        let Some(status) = survey
            .status_between(self.sites, self.infeasible)
            .filter(|_| selected)
        else {
            return;
        };
        let heading = Heading {
            criterion: self.criterion,
            kind: self.kind,
            status,
            unreached: false,
        };
        let objects = || survey.listed_objects(self.objects.iter().copied());
        if !survey.request.per_object || self.objects.is_empty() {
            return sink.add(heading, || self.details(survey, objects(), &sentence));
        }
        for object in objects() {
            sink.add(heading, || {
                let mut details = self.details(survey, vec![object], &sentence);
                details.anchors.push(survey.object_anchor(object));
                details
            });
        }
    }

    fn details(
        &self,
        survey: &Survey,
        objects: Vec<ObjectId>,
        sentence: impl Fn(Words) -> String,
    ) -> Details {
        let [first, second] = self
            .threads
            .map(|it| survey.listed_threads(it.iter().copied()));
        let [from, to] = self.sites;
        let description = sentence(Words {
            threads: wording::two_threads(survey.pcfg, &first, &second),
            places: self.sites.map(|site| wording::site(survey.pcfg, site)),
            objects: &objects,
        });
        Details {
            from: from.location,
            to: Some(to.location),
            via: None,
            walk: None,
            aim: None,
            anchors: smallvec![survey.anchors().site(from), survey.anchors().site(to)],
            conflict: self.conflict,
            description,
            objects,
            threads: survey
                .listed_threads(first.into_iter().chain(second))
                .into(),
        }
    }
}
