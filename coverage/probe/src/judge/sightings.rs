//! The facts of all logs together, in terms of the source.

use super::Visits;
use crate::draft::Meaning;
use crate::flow::Credit;
use crate::log::{Fact, Place, Site};
use crate::{Log, Plan, rust};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use threadchart_criteria::{Kind, RequirementId};
use threadchart_evidence::{Measurement, TestId, Tests};
use threadchart_ir::{FunctionRef, IndexVec, Location};
use threadchart_pcfg::EdgeKind;

pub struct Sightings<'a> {
    plan: &'a Plan<'a>,
    /// With the tests, and with what control flow alone has shown.
    pub measurement: Measurement,
    /// For each edge, the creation sites of its objects where they are known.
    pub edges: BTreeMap<(Kind, [Location; 2]), BTreeMap<Option<Location>, Tests>>,
    /// The tags of the messages that crossed each channel edge, and of those that got to each use.
    pub messages: FxHashMap<([Location; 2], Option<RequirementId>), BTreeMap<u64, Tests>>,
    pub reached: FxHashMap<Location, Tests>,
    pub visits: Visits,
    pub locks: FxHashMap<(Location, Kind), Tests>,
    pub blind: FxHashMap<Location, String>,
    pub ran_stale_code: bool,
    libraries: rust::Builds,
    tests: FxHashMap<u32, TestId>,
    test_functions: IndexVec<TestId, FunctionRef>,
    /// By path, line and column: each process of a run lists them again.
    places: FxHashMap<(String, u32, u32), Option<Location>>,
}

/// Which end of a thread a site may stand for.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Entry,
    Exit,
}

impl<'a> Sightings<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        Self {
            plan,
            measurement: Measurement::default(),
            edges: BTreeMap::new(),
            messages: FxHashMap::default(),
            reached: FxHashMap::default(),
            visits: Visits::default(),
            locks: FxHashMap::default(),
            blind: FxHashMap::default(),
            ran_stale_code: false,
            libraries: rust::Builds::default(),
            tests: FxHashMap::default(),
            test_functions: IndexVec::new(),
            places: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, log: &Log) {
        for (package, reason) in &log.libraries {
            self.libraries.add(package, reason);
        }
        let places = log.places.iter();
        let places: FxHashMap<_, _> = places
            .filter_map(|(&id, place)| Some((id, self.locate(place)?)))
            .collect();
        for &(test, fact) in &log.facts {
            let test = self.test(test);
            self.add_fact(fact, test, &places);
        }
    }

    /// Sets aside what depends on a library that was compiled without its hooks.
    pub fn doubt_libraries(&mut self) {
        let mut doubts = self.libraries.doubts(self.plan.pcfg);
        doubts.retain(|place, it| it.is_certain || !self.reached.contains_key(place));
        let is_sure = |ends: &[Location; 2]| !ends.iter().any(|it| doubts.contains_key(it));
        self.edges.retain(|key, _| is_sure(&key.1));
        self.messages.retain(|key, _| is_sure(&key.0));
        (self.blind).extend(doubts.into_iter().map(|(place, it)| (place, it.reason)));
    }

    fn locate(&mut self, place: &Place) -> Option<Location> {
        let known = (self.places).entry((place.path.to_owned(), place.line, place.column));
        *known.or_insert_with(|| rust::locate(self.plan, place))
    }

    fn add_fact(
        &mut self,
        fact: Fact,
        test: Option<TestId>,
        places: &FxHashMap<u32, Location>,
    ) -> Option<()> {
        let plan = self.plan;
        let locate = |site, side| match site {
            Site::Place(id) => places.get(&id).copied(),
            Site::Number(number) => location(plan, number, side),
        };
        match fact {
            Fact::Hit(number) => match plan.meaning(number) {
                Some((_, Meaning::Flow(credits))) => {
                    credits.iter().for_each(|it| self.credit(it, test));
                }
                Some(_) => {}
                None => self.ran_stale_code = true,
            },
            Fact::Reach(site) => {
                let site = locate(site, Side::Entry)?;
                self.reach(site, test);
            }
            Fact::Edge {
                kind,
                ends,
                object,
                tag,
            } => {
                let located = [locate(ends[0], Side::Exit), locate(ends[1], Side::Entry)];
                for end in located.into_iter().flatten() {
                    self.reach(end, test);
                }
                let ends = [located[0]?, located[1]?];
                if kind == Kind::Sync(EdgeKind::Channel) {
                    let tags = self.messages.entry((ends, None)).or_default();
                    tags.entry(tag).or_default().extend(test);
                }
                let objects = self.edges.entry((kind, ends));
                let tests = objects.or_default().entry(locate(object, Side::Entry));
                tests.or_default().extend(test);
            }
            Fact::Lock(site, kind) => {
                let site = locate(site, Side::Entry)?;
                self.reach(site, test);
                self.locks.entry((site, kind)).or_default().extend(test);
            }
            Fact::Use { ends, tag, number } => {
                let ends = [locate(ends[0], Side::Exit)?, locate(ends[1], Side::Entry)?];
                let (_, Meaning::Flow(credits)) = plan.meaning(number)? else {
                    return None;
                };
                for credit in credits {
                    if let &Credit::Requirement(id) = credit {
                        let tags = self.messages.entry((ends, Some(id))).or_default();
                        tags.entry(tag).or_default().extend(test);
                    }
                }
            }
            Fact::Blind(site, reason) => {
                let site = locate(site, Side::Entry)?;
                self.blind.entry(site).or_insert_with(|| reason.to_owned());
            }
        }
        Some(())
    }

    fn reach(&mut self, site: Location, test: Option<TestId>) {
        self.reached.entry(site).or_default().extend(test);
        let tests = self.visits.entry(site).or_default();
        tests.insert(test.map(|it| self.test_functions[it]));
    }

    fn credit(&mut self, credit: &Credit, test: Option<TestId>) {
        match credit {
            Credit::Requirement(id) => self.measurement.covered.entry(*id).or_default(),
            Credit::Evaluation(id, evaluation) => {
                let seen = self.measurement.evaluations.entry(*id).or_default();
                seen.entry(evaluation.clone()).or_default()
            }
        }
        .extend(test);
    }

    fn test(&mut self, number: u32) -> Option<TestId> {
        if let Some(&known) = self.tests.get(&number) {
            return Some(known);
        }
        let (file, &Meaning::Test(function)) = self.plan.meaning(number)? else {
            return None;
        };
        let function = FunctionRef { file, function };
        let name = self.plan.pcfg.workspace.function_name(function);
        self.test_functions.push(function);
        let id = self.measurement.tests.push(name);
        self.tests.insert(number, id);
        Some(id)
    }
}

fn location(plan: &Plan, number: u32, side: Side) -> Option<Location> {
    let workspace = &plan.pcfg.workspace;
    match (plan.meaning(number)?, side) {
        ((file, &Meaning::Site(offset)), _) => Some(Location { file, offset }),
        ((file, &Meaning::Thread(function)), Side::Entry) => {
            Some(workspace.entry(FunctionRef { file, function }))
        }
        ((file, &Meaning::Thread(function)), Side::Exit) => {
            Some(workspace.exit(FunctionRef { file, function }))
        }
        _ => None,
    }
}
