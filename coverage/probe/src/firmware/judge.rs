//! From the marks of a dump to the requirements that were met.

use super::format::{CELLS_IN_MARK, SET, UNSET};
use super::layout::Placed;
use super::objects::keys;
use super::{Dump, Firmware, Refusal, source_hash};
use crate::draft::Reason;
use crate::judge::handover;
use crate::log::Fact;
use crate::{Log, tags};
use std::collections::{BTreeMap, BTreeSet};
use threadchart_criteria::{Criterion, Requirement, Status};
use threadchart_evidence::{Measurement, Tests};
use threadchart_ir::Location;

const NO_CRITERION: &str = "its criterion is not measured on a target";
const UNWATCHED: &str = "no probe on a target can watch this operation";
const GIVEN_UP: &str = "operations on its object overlapped, or outran the room to pair them";
const DISOWNED: &str = "code without probes has acted on its object";

/// For each edge of an object: whether it happened, or why that is not known.
type Edges = BTreeMap<[Location; 2], Result<bool, Reason>>;

impl Firmware<'_> {
    pub fn accept(&self, dump: &Dump) -> Result<(), Refusal> {
        let header = &dump.header;
        if header.source != source_hash(&self.plan.pcfg.workspace) {
            Err(Refusal::OtherSource)
        } else if (header.probes, header.marks) != (self.fingerprint(), self.layout.place().1) {
            Err(Refusal::OtherProbes)
        } else if let Some(index) =
            (dump.marks[..self.layout.probes].iter()).position(|&it| it != SET && it != UNSET)
        {
            Err(Refusal::Mark(index))
        } else {
            Ok(())
        }
    }

    /// What these dumps show together. Each must have been accepted.
    pub fn judge(&self, dumps: &[&Dump]) -> Measurement {
        let has_run = |&number: &usize| dumps.iter().any(|it| it.marks[number] == SET);
        let hits = (0..self.layout.probes).filter(has_run);
        let log = Log {
            facts: hits.map(|it| (0, Fact::Hit(it as u32))).collect(),
            ..Log::default()
        };
        let mut measurement = self.plan.judge_flow(&log);

        let mut placed = self.layout.place().0.into_iter();
        let objects = self
            .layout
            .objects
            .iter()
            .filter_map(|(&key, object)| match object {
                Ok(_) => Some((key, Ok(edges(&placed.next()?, dumps)))),
                Err(reason) => Some((key, Err(reason))),
            });
        let (objects, mut happened) = (BTreeMap::from_iter(objects), BTreeSet::new());
        for (key, edges) in &objects {
            let seen = edges.iter().flatten().filter(|it| *it.1 == Ok(true));
            happened.extend(seen.map(|it| (*it.0, key.0)));
        }
        let handovers = happened.into_iter();
        let handovers =
            handovers.map(|(ends, kind)| handover(self.plan.pcfg, kind, ends, Tests::new()));
        measurement.handovers = handovers.collect();

        for requirement in self.plan.requirements.iter().filter(|it| !is_of_flow(it)) {
            let ends = [requirement.from, requirement.to.unwrap_or(requirement.from)];
            let on_each =
                keys(self.plan.pcfg, requirement)
                    .into_iter()
                    .map(|key| match objects.get(&key) {
                        Some(Ok(edges)) => {
                            edges.get(&ends).cloned().unwrap_or(Err(UNWATCHED.into()))
                        }
                        Some(Err(reason)) => Err(Reason::clone(reason)),
                        None => Err(UNWATCHED.into()),
                    });
            let mut verdicts = Vec::from_iter(on_each);
            if verdicts.is_empty() {
                let is_edge = requirement.criterion == Criterion::AllEdgesS;
                verdicts.push(Err(if is_edge { UNWATCHED } else { NO_CRITERION }.into()));
            }
            if verdicts.contains(&Ok(true)) {
                measurement.covered.entry(requirement.id).or_default();
            } else if let Some(reason) = verdicts.into_iter().find_map(Result::err)
                && requirement.status == Status::Open
            {
                measurement.unmeasured.insert(requirement.id, reason.into());
            }
        }
        measurement
    }
}

fn is_of_flow(requirement: &Requirement) -> bool {
    requirement.aim.is_some()
        && tags::route(requirement).is_none()
        && requirement.criterion != Criterion::LockContention
}

fn edges(placed: &Placed, dumps: &[&Dump]) -> Edges {
    let object = placed.object;
    let has_flag = |dump: &Dump, index| dump.marks[placed.lost + index] != UNSET;
    // A later dump of the same run may have found an earlier one wrong.
    let is_disowned = dumps.iter().any(|it| has_flag(it, 1));
    let is_given_up = dumps.iter().any(|it| has_flag(it, 0));
    let verdict = |[from, to]: [Location; 2]| {
        let cell = object.givers.iter().position(|&it| it == from);
        let site = object.sites.iter().position(|it| it.location == to);
        let (cell, row) = cell
            .zip(site.and_then(|it| placed.rows[it]))
            .ok_or(UNWATCHED)?;
        let bits = 0b11 << (cell % CELLS_IN_MARK * 2);
        let is_set = |dump: &&Dump| dump.marks[row + cell / CELLS_IN_MARK] & bits == SET & bits;
        match dumps.iter().any(is_set) {
            _ if is_disowned => Err(DISOWNED.into()),
            false if is_given_up => Err(GIVEN_UP.into()),
            has_happened => Ok(has_happened),
        }
    };
    let edges = object.edges.iter();
    (edges.map(|(&ends, it)| (ends, it.clone().and_then(|()| verdict(ends))))).collect()
}
