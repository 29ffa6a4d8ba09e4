//! Judges the requirements on locks, channels, signals, threads and shared data.

use super::sightings::Sightings;
use crate::{Plan, tags};
use std::collections::BTreeMap;
use threadchart_criteria::{Criterion, Kind, Requirement, Status};
use threadchart_evidence::{Handover, Measurement, Prediction, Tests};
use threadchart_ir::Location;
use threadchart_pcfg::{EdgeKind, Pcfg};

const UNWATCHED: &str = "no probe can watch this operation";
const SAME_SITE: &str = "a run cannot tell its object from the others of this edge";

pub fn judge(plan: &Plan, sightings: &Sightings, measurement: &mut Measurement) {
    let is_edge =
        |it: &&Requirement| matches!(it.criterion, Criterion::AllEdgesS | Criterion::AllCommUses);
    let mut edges = BTreeMap::<_, Vec<_>>::new();
    for requirement in plan.requirements.iter().filter(is_edge) {
        let ends = [requirement.from, requirement.to.unwrap_or(requirement.from)];
        let same = edges.entry((requirement.kind, ends)).or_default();
        same.push(requirement);
    }
    let mut note = |requirement: &Requirement, tests: Option<Tests>, doubt: Option<String>| {
        if let Some(tests) = tests {
            let known = measurement.covered.entry(requirement.id).or_default();
            known.extend(tests);
        } else if let Some(doubt) = doubt.filter(|_| requirement.status == Status::Open) {
            measurement.unmeasured.insert(requirement.id, doubt);
        }
    };
    for (key, same) in &edges {
        let seen = sightings.edges.get(key);
        let doubt = key.1.iter().find_map(|&end| obstacle(plan, sightings, end));
        if let [only] = same[..] {
            note(only, seen.map(all_tests), doubt);
            continue;
        }
        // With `--per-object` there is one for each object, and a run knows objects by their sites.
        let made = |it: &Requirement| Some(plan.pcfg.objects[*it.objects.first()?].created);
        for requirement in same {
            let site = made(requirement);
            let is_alone = same.iter().filter(|it| made(it) == site).count() == 1;
            let own = seen.and_then(|it| it.get(&site));
            let is_unclear = own.is_some() || seen.is_some_and(|it| it.contains_key(&None));
            let doubt = doubt.clone().or(is_unclear.then(|| SAME_SITE.to_owned()));
            note(requirement, own.filter(|_| is_alone).cloned(), doubt);
        }
    }
    for requirement in plan.requirements {
        if let Some((route, ends)) = tags::route(requirement).zip(requirement.via) {
            let usage = route.consumption.as_ref().map(|_| requirement.id);
            let seen = sightings.messages.get(&(ends, usage)).into_iter().flatten();
            let shown = seen.filter(|&(&tag, _)| plan.tags.shows(route, tag));
            let tests = shown.map(|it| it.1.clone()).reduce(|a, b| &a | &b);
            let doubt = ends.iter().find_map(|&end| obstacle(plan, sightings, end));
            note(requirement, tests, doubt);
        }
    }
    let mut watched = Vec::new();
    for requirement in plan.requirements {
        let place = requirement.from;
        let tests = match requirement.criterion {
            Criterion::AllNodesS | Criterion::AllNodesR => sightings.reached.get(&place),
            Criterion::LockContention => sightings.locks.get(&(place, requirement.kind)),
            _ => continue,
        };
        let doubt = obstacle(plan, sightings, place);
        watched.extend(doubt.is_none().then_some(requirement.id));
        // Control flow shows that a place was reached, whatever it operates on.
        note(
            requirement,
            tests.cloned(),
            doubt.filter(|_| requirement.aim.is_none()),
        );
    }
    for id in watched {
        measurement.unmeasured.remove(&id);
    }
    measurement.handovers = handovers(plan, sightings);
}

fn all_tests(by_object: &BTreeMap<Option<Location>, Tests>) -> Tests {
    by_object.values().flatten().copied().collect()
}

/// Why an operation may have happened unseen.
fn obstacle(plan: &Plan, sightings: &Sightings, end: Location) -> Option<String> {
    match plan.files[end.file].ends.get(&end.offset) {
        Some(Ok(())) => sightings.blind.get(&end).cloned(),
        Some(Err(reason)) => Some(reason.to_string()),
        None => Some(UNWATCHED.to_owned()),
    }
}

fn handovers(plan: &Plan, sightings: &Sightings) -> Vec<Handover> {
    let seen = sightings.edges.iter();
    seen.filter_map(|(&(kind, ends), objects)| {
        let Kind::Sync(kind) = kind else { return None };
        Some(handover(plan.pcfg, kind, ends, all_tests(objects)))
    })
    .collect()
}

pub fn handover(pcfg: &Pcfg, kind: EdgeKind, [from, to]: [Location; 2], tests: Tests) -> Handover {
    let predicted = pcfg.sync_edges();
    let found = predicted.binary_search_by_key(&(from, to, kind), |edge| {
        (edge.from.location, edge.to.location, edge.kind)
    });
    let prediction = match found.map(|index| predicted[index].infeasible) {
        Ok(None) => Prediction::Predicted,
        Ok(Some(_)) => Prediction::CalledInfeasible,
        Err(_) => Prediction::Missing,
    };
    Handover {
        kind,
        from,
        to,
        prediction,
        tests,
    }
}
