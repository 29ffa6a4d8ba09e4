//! Finds the requirements of a report from the ids of a run.

use crate::Listing;
use rustc_hash::FxHashMap;
use std::path::Path;
use threadchart_criteria::{Criterion, Kind, Requirement, RequirementId};
use threadchart_ir::Location;

/// Requirements are given by their indices in the report's listing.
#[derive(Default)]
pub struct Translation {
    pub(crate) requirements: FxHashMap<RequirementId, usize>,
    pub(crate) decisions: FxHashMap<RequirementId, RequirementId>,
    /// Those that the run does not list, because their code was switched off.
    pub(crate) switched_off: Vec<usize>,
}

/// What a requirement is, whatever the options of its analysis.
#[derive(PartialEq, Eq, Hash)]
struct Essence<'a> {
    criterion: Criterion,
    kind: Kind,
    places: Vec<(&'a Path, u32)>,
}

impl Translation {
    /// For a run that had the report's own scope.
    pub fn identity(report: Listing) -> Self {
        let mut translation = Self::default();
        for (index, requirement) in report.requirements.iter().enumerate() {
            translation.join(requirement, requirement, index);
        }
        translation
    }

    /// For a run with a narrower scope, on the same source. Ids cannot be trusted here: of two
    /// equal statements, the second has the id of the first where a `cfg` switches that one off.
    pub fn between(run: Listing, report: Listing) -> Self {
        let per_object = report.request.per_object;
        let mut alike = FxHashMap::<_, Vec<_>>::default();
        for (index, requirement) in report.requirements.iter().enumerate() {
            let essence = Essence::new(report, requirement, per_object);
            alike.entry(essence).or_default().push(index);
        }
        let mut translation = Self::default();
        for own in run.requirements {
            let found = match alike
                .get(&Essence::new(run, own, per_object))
                .map(Vec::as_slice)
            {
                Some([only]) => Some(only),
                Some(several) => several
                    .iter()
                    .find(|&&it| report.requirements[it].id == own.id),
                None => None,
            };
            if let Some(&index) = found {
                translation.join(own, &report.requirements[index], index);
            }
        }

        let files = run.pcfg.workspace.files.iter();
        let off: FxHashMap<_, _> = files.map(|it| (&*it.path, &it.ir.switched_off)).collect();
        let is_off = |&(path, offset): &(&Path, u32)| {
            let mut spans = off.get(path).copied().into_iter().flatten();
            spans.any(|span| (span.start..span.end).contains(&offset))
        };
        let unbuilt = alike.iter().filter(|(it, _)| it.places.iter().any(is_off));
        translation.switched_off = unbuilt.flat_map(|(_, indices)| indices).copied().collect();
        translation
    }

    fn join(&mut self, own: &Requirement, reported: &Requirement, index: usize) {
        self.requirements.insert(own.id, index);
        if let Some(((own, _), (reported, _))) = own.condition().zip(reported.condition()) {
            self.decisions.insert(own.id, reported.id);
        }
    }
}

impl<'a> Essence<'a> {
    fn new(listing: Listing<'a>, requirement: &Requirement, per_object: bool) -> Self {
        let pcfg = listing.pcfg;
        let objects = requirement.objects.iter().filter(|_| per_object);
        let places = requirement
            .ends()
            .chain(requirement.via.into_iter().flatten())
            .chain(objects.map(|&id| pcfg.objects[id].created));
        let place = |at: Location| (&*pcfg.workspace.files[at.file].path, at.offset);
        Self {
            criterion: requirement.criterion,
            kind: requirement.kind,
            places: places.map(place).collect(),
        }
    }
}
