//! The holds that can bring about an edge other than a lock's.

use crate::Atlas;
use crate::atlas::Role;
use std::collections::BTreeSet;
use threadchart_ir::Location;
use threadchart_pcfg::ObjectKind;

/// Each is a place to hold a thread at, and the place that another is to pass meanwhile.
pub fn lures(atlas: &Atlas, [from, to]: [Location; 2]) -> BTreeSet<(Location, Location)> {
    let rivals = |end: Location, roles: [Role; 3]| {
        let roles = roles.into_iter().filter(|&it| atlas.has(end, it));
        let users = roles.flat_map(|role| atlas.users(atlas.objects(end), role));
        users.filter(|&it| it != end).collect::<Vec<_>>()
    };
    let other_sources = rivals(from, [Role::Send, Role::Signal, Role::Write]);
    let objects = atlas.objects(from).map(|it| &atlas.pcfg.objects[it]);
    let conditions: Vec<_> = (objects.filter(|it| it.kind == ObjectKind::Condition)).collect();
    let mut lures = BTreeSet::new();
    if conditions.is_empty() {
        lures.extend([(to, from), (from, to)]);
        lures.extend(other_sources.into_iter().map(|it| (it, from)));
        let other_targets = rivals(to, [Role::Receive, Role::Wait, Role::Wait]);
        lures.extend(other_targets.into_iter().map(|it| (it, to)));
        return lures;
    }
    // The waiter must be asleep before the signaller gets the lock and changes what it waits for.
    let locks = conditions.iter().flat_map(|it| &it.locks).copied();
    let sections = atlas.users(locks, Role::Lock);
    let leading_to = |signal: Location| {
        let is_near =
            |it: &Location| atlas.function(*it) == atlas.function(signal) && *it <= signal;
        match sections.iter().copied().rfind(is_near) {
            Some(section) => vec![section],
            None => sections.iter().copied().chain([signal]).collect(),
        }
    };
    lures.extend(leading_to(from).into_iter().map(|it| (it, to)));
    let others = other_sources.into_iter().flat_map(leading_to);
    lures.extend(others.map(|it| (it, from)));
    lures
}
