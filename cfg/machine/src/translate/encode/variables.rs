//! The chart's variables, each declared when a transition first needs it.

use super::{Encoder, RegionId, Resource};
use crate::translate::cast::Use;
use crate::translate::track::Track;
use crate::translate::wording::{self, Identifiers};
use crate::{Gauge, Variable, VariableId};
use rustc_hash::FxHashMap;
use threadchart_ir::IndexVec;
use threadchart_pcfg::ObjectId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Holder(Resource),
    Readers(Resource),
    Reading(RegionId, Resource),
    Depth(RegionId, Resource),
    Messages(Resource),
    Offer(Resource),
    /// `Use::Send` or `Use::Receive`.
    Open(Resource, Use),
    Permits(Resource),
    Remaining(Resource),
    Arrived(Resource),
    Flag(Resource),
    Busy(ObjectId),
    Running(RegionId),
    Awaits(RegionId),
    Resumes(RegionId),
    Verdict(RegionId),
    /// A slot by its number, with the region that has it to itself.
    Value(Option<RegionId>, usize),
}

pub(super) struct Variables {
    declared: IndexVec<VariableId, Variable>,
    identifiers: Identifiers,
    ids: FxHashMap<Key, VariableId>,
    /// The identifier and the code of each.
    resources: FxHashMap<Resource, (String, i64)>,
}

impl Variables {
    pub fn new(declared: IndexVec<VariableId, Variable>, identifiers: Identifiers) -> Self {
        Self {
            declared,
            identifiers,
            ids: FxHashMap::default(),
            resources: FxHashMap::default(),
        }
    }

    pub fn finish(mut self) -> (IndexVec<VariableId, Variable>, Identifiers) {
        for (key, &id) in &self.ids {
            if matches!(key, Key::Awaits(_) | Key::Resumes(_)) {
                self.declared[id].most = Some(self.resources.len() as i64);
            }
        }
        (self.declared, self.identifiers)
    }
}

impl Encoder<'_> {
    pub fn gauges(&self) -> Vec<(Resource, Gauge, VariableId)> {
        let variables = self.variables.borrow();
        let gauges = variables.ids.iter().filter_map(|(&key, &id)| match key {
            Key::Holder(it) => Some((it, Gauge::Holder, id)),
            Key::Reading(region, it) => Some((it, Gauge::Reading(region), id)),
            Key::Messages(it) => Some((it, Gauge::Messages, id)),
            Key::Offer(it) => Some((it, Gauge::Offer, id)),
            Key::Permits(it) | Key::Remaining(it) => Some((it, Gauge::Count, id)),
            _ => None,
        });
        let mut gauges: Vec<_> = gauges.collect();
        gauges.sort_unstable();
        gauges
    }

    pub(super) fn variable(&self, key: Key) -> VariableId {
        if let Some(&id) = self.variables.borrow().ids.get(&key) {
            return id;
        }
        let (owner, suffix, meaning) = self.explain(key);
        let (initial, most) = self.range(key);
        let variables = &mut *self.variables.borrow_mut();
        let id = variables.declared.push(Variable {
            name: variables.identifiers.fresh(&format!("{owner} {suffix}")),
            sort: crate::Sort::Count,
            initial,
            most,
            description: format!("{owner}: {meaning}"),
        });
        variables.ids.insert(key, id);
        id
    }

    pub(super) fn identifier(&self, resource: Resource) -> String {
        self.label(resource).0
    }

    /// The value that stands for the resource in a variable, where 0 is none.
    pub(super) fn code(&self, resource: Resource) -> i64 {
        self.label(resource).1
    }

    fn label(&self, resource: Resource) -> (String, i64) {
        let variables = &mut *self.variables.borrow_mut();
        let code = variables.resources.len() as i64 + 1;
        let label = || (variables.identifiers.fresh(&self.name(resource)), code);
        variables
            .resources
            .entry(resource)
            .or_insert_with(label)
            .clone()
    }

    /// Whose it is, the end of its name, and what it counts.
    fn explain(&self, key: Key) -> (String, &'static str, String) {
        let of = |resource| self.name(resource);
        let thread = |region| self.region(region).description.clone();
        let both = |region, resource| format!("{} on {}", thread(region), of(resource));
        let (owner, suffix, meaning) = match key {
            Key::Value(region, slot) => {
                let (name, meaning) = self.explain_slot(slot);
                let owner = region.map(|it| thread(it) + " ").unwrap_or_default();
                return (owner + &name, "", meaning);
            }
            Key::Holder(it) => (of(it), "holder", "the region that holds it, or 0"),
            Key::Readers(it) => (of(it), "readers", "read sections that are open"),
            Key::Reading(me, it) => (both(me, it), "reading", "its open read sections"),
            Key::Depth(me, it) => (both(me, it), "depth", "times that it has re-entered"),
            Key::Messages(it) => (of(it), "messages", "messages that wait"),
            Key::Offer(it) => (of(it), "offer", "the region that offers a message, or 0"),
            Key::Open(it, Use::Send) => (of(it), "senders", "regions that can still send"),
            Key::Open(it, _) => (of(it), "receivers", "regions that can still receive"),
            Key::Permits(it) => (of(it), "permits", "free permits"),
            Key::Remaining(it) => (of(it), "count", "count-downs that are still needed"),
            Key::Arrived(it) => (of(it), "arrived", "parties that have arrived"),
            Key::Flag(it) => (of(it), "flag", "1 keeps one permit, 2 is set for good"),
            Key::Busy(executor) => {
                let name = wording::brief(&self.pcfg.objects[executor].name);
                (name, "busy", "1 while it runs a task")
            }
            Key::Running(me) => (thread(me), "running", "1 from its spawn to its end"),
            Key::Awaits(me) => (thread(me), "awaits", "what it waits on, or 0"),
            Key::Resumes(me) => (thread(me), "resumes", "the lock that it must retake, or 0"),
            Key::Verdict(me) => (
                thread(me),
                "outcome",
                "1 after a success, 2 after a failure",
            ),
        };
        (owner, suffix, meaning.to_owned())
    }

    /// Its initial and its greatest value.
    fn range(&self, key: Key) -> (i64, Option<i64>) {
        let regions = Some(self.regions.len() as i64);
        match key {
            Key::Holder(_) | Key::Offer(_) => (0, regions),
            Key::Readers(lock) => {
                let readers = self.readers_of(lock);
                let nests = readers.iter().any(|&it| self.nests(it, lock));
                (0, (!nests).then_some(readers.len() as i64))
            }
            Key::Reading(me, lock) => (0, (!self.nests(me, lock)).then_some(1)),
            Key::Depth(..) | Key::Awaits(_) | Key::Resumes(_) => (0, None),
            Key::Messages(channel) => (0, self.saturation(key).or(self.size(channel))),
            Key::Value(_, slot) => self.range_of_slot(slot),
            Key::Open(channel, end) => {
                let open = self.regions().filter(|&(id, region)| {
                    let spots = region.member.open_ends.get(&(channel.object, end));
                    spots.is_some_and(|spots| spots[Track::FIRST.index()])
                        && self.resources(id, &[channel.object]).contains(&channel)
                });
                (open.count() as i64, regions)
            }
            Key::Permits(semaphore) => (self.size(semaphore).unwrap_or(0), self.saturation(key)),
            Key::Remaining(latch) => {
                let count = self.size(latch).unwrap_or(1);
                (count, Some(count))
            }
            Key::Arrived(barrier) => (0, Some(self.parties(barrier) - 1)),
            Key::Busy(_) | Key::Running(_) => (0, Some(1)),
            Key::Flag(_) | Key::Verdict(_) => (0, Some(2)),
        }
    }
}
