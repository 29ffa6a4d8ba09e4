//! Chooses how the operations on each object are paired, and puts their probes in.

use super::calls::Probe;
use super::families::{Family, Order};
use super::objects::{End, Key, Shared};
use super::threads::{Announcers, Threads, are_apart, can_overlap};
use super::{Drafts, Exclusions};
use crate::draft::Reason;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::Location;

const UNORDERED: &str =
    "several places send on its object, which keeps no order that a probe knows";
const EMPTIED: &str = "several places send on its object, and it can be emptied unseen";
const VAGUE_SPAWN: &str = "one of the places that start its task can start others too";
const TOO_MANY: &str = "over 255 places act on its object";
const SAME_THREAD: &str = "a target cannot tell whether its ends ran in one thread";

/// What a queue is taken to hold if its source does not say. A fuller one is given up.
const USUAL_CAPACITY: u32 = 32;
/// One message may be on its way in, and one on its way out.
const SPARE_SLOTS: u32 = 2;
/// How many spawns of one task may wait to start, besides one from each place.
const WAITING_SPAWNS: u32 = 8;

/// As in the runtime's `site.rs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    Sole,
    Oldest,
    Latest,
    Batch,
    Lock,
}

pub struct Watched {
    pub pairing: Pairing,
    pub slots: u8,
    pub tells_threads: bool,
    pub givers: Vec<Location>,
    /// The runtime numbers them through all objects.
    pub sites: Vec<Site>,
    /// The edges that a set cell shows, and those that nothing can.
    pub edges: BTreeMap<[Location; 2], Result<(), Reason>>,
}

pub struct Site {
    pub location: Location,
    pub takes: bool,
    pub masks: bool,
}

pub type Objects = BTreeMap<Key, Result<Watched, Reason>>;

struct Watcher<'w, 'a> {
    drafts: &'w mut Drafts<'a>,
    exclusions: &'w Exclusions,
    announcers: Announcers,
    sites: usize,
}

pub fn watch(drafts: &mut Drafts, exclusions: &Exclusions, all: BTreeMap<Key, Shared>) -> Objects {
    let mut watcher = Watcher {
        announcers: Announcers::new(drafts, exclusions),
        drafts,
        exclusions,
        sites: 0,
    };
    let watched = all.iter().map(|(&key, it)| (key, watcher.watch(it)));
    let watched = watched.collect();
    watcher.announcers.insert(watcher.drafts);
    watched
}

impl Watcher<'_, '_> {
    fn watch(&mut self, shared: &Shared) -> Result<Watched, Reason> {
        let (pcfg, family) = (self.drafts[0].pcfg, shared.family.clone()?);
        let givers = shared.ends.iter().filter(|it| it.1.gives);
        let givers = Vec::from_iter(givers.map(|it| *it.0));
        if givers.len() > usize::from(u8::MAX) {
            return Err(TOO_MANY.into());
        }
        let are_apart = |edge: &[Location; 2]| {
            let [from, to] = edge.map(|it| shared.ends.get(&it).map(|it| &it.threads));
            family.order == Order::Spawn
                || from
                    .zip(to)
                    .is_some_and(|(from, to)| are_apart(pcfg, from, to))
        };
        let announced = (shared.ends.iter()).filter(|it| {
            (self.announcers).can_announce(self.drafts, self.exclusions, &it.1.threads)
        });
        let announced = BTreeSet::from_iter(announced.map(|it| *it.0));
        let is_announced = |edge: &[Location; 2]| edge.iter().all(|it| announced.contains(it));
        let tells_threads = family.order != Order::Unknown
            && shared
                .edges
                .iter()
                .any(|it| !are_apart(it) && is_announced(it));
        let pairing = choose(shared, family, givers.len() == 1 && !tells_threads)?;
        let probes = self.probes(shared, family, pairing)?;

        let mut sites = Vec::new();
        for (&location, probe) in &probes {
            let (Ok(probe), end) = (probe, &shared.ends[&location]) else {
                continue;
            };
            probe.insert(self.drafts, self.sites, pairing.encloses());
            self.sites += 1;
            if tells_threads && announced.contains(&location) {
                self.announcers.add(pcfg, &end.threads);
            }
            let can_meet = pairing.encloses() && family.order != Order::OldestOfTwoEnds;
            sites.push(Site {
                location,
                takes: end.takes,
                masks: can_meet && can_overlap(pcfg, &rivals(shared, pairing, end)),
            });
        }
        let verdict = |edge: &[Location; 2]| match probes.get(&edge[1]) {
            Some(Err(reason)) => Err(reason.clone()),
            _ if tells_threads && is_announced(edge) || !tells_threads && are_apart(edge) => Ok(()),
            _ => Err(SAME_THREAD.into()),
        };
        Ok(Watched {
            pairing,
            slots: slots(shared, pairing, givers.len() as u32),
            tells_threads,
            givers,
            sites,
            edges: shared.edges.iter().map(|it| (*it, verdict(it))).collect(),
        })
    }

    /// It fails if an operation that can have no probe would upset the pairing of the others.
    fn probes(
        &self,
        shared: &Shared,
        family: &Family,
        pairing: Pairing,
    ) -> Result<BTreeMap<Location, Result<Probe, Reason>>, Reason> {
        let mut probes = BTreeMap::new();
        for (&location, end) in &shared.ends {
            if pairing == Pairing::Sole && end.gives {
                continue;
            }
            let mut probe = Probe::at(self.drafts, self.exclusions, family, end.place);
            if pairing.encloses() {
                probe = probe.and_then(Probe::enclosing);
            }
            let only_looks = !end.gives && matches!(pairing, Pairing::Sole | Pairing::Latest);
            match probe {
                Err(reason) if !only_looks => {
                    let file = self.drafts[location.file].file;
                    let name = file.path.file_name().unwrap_or_default().display();
                    let line = file.position(location.offset).line;
                    return Err(format!("{name}:{line} acts on its object unseen: {reason}").into());
                }
                probe => probes.insert(location, probe),
            };
        }
        Ok(probes)
    }
}

fn choose(shared: &Shared, family: &Family, has_one_source: bool) -> Result<Pairing, Reason> {
    Ok(match family.order {
        Order::Lock => Pairing::Lock,
        // Its first value comes from no place.
        Order::Latest if shared.changes_unseen => Pairing::Latest,
        _ if has_one_source => Pairing::Sole,
        Order::Latest => Pairing::Latest,
        Order::Spawn if shared.has_vague_giver => return Err(VAGUE_SPAWN.into()),
        Order::Spawn => Pairing::Batch,
        Order::Unknown => return Err(UNORDERED.into()),
        _ if shared.changes_unseen => return Err(EMPTIED.into()),
        Order::Oldest | Order::OldestOfTwoEnds => Pairing::Oldest,
    })
}

/// The threads whose operations must not overlap with one at this end.
fn rivals(shared: &Shared, pairing: Pairing, end: &End) -> Threads {
    let ends = shared.ends.values();
    let rivals = ends.filter(|it| pairing == Pairing::Latest || it.gives == end.gives);
    rivals.flat_map(|it| &it.threads).copied().collect()
}

fn slots(shared: &Shared, pairing: Pairing, givers: u32) -> u8 {
    let slots = match pairing {
        Pairing::Sole => 0,
        Pairing::Latest | Pairing::Lock => 1,
        Pairing::Oldest => shared
            .capacity
            .unwrap_or(USUAL_CAPACITY)
            .saturating_add(SPARE_SLOTS),
        Pairing::Batch => givers + WAITING_SPAWNS,
    };
    slots.try_into().unwrap_or(u8::MAX)
}

impl Pairing {
    /// Whether the runtime must hear of each operation before it, and not only after.
    fn encloses(self) -> bool {
        !matches!(self, Self::Sole | Self::Lock)
    }
}
