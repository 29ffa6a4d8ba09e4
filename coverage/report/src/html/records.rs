//! What all parts of the report are made from, and the records that several of them hold.

use crate::Report;
use rustc_hash::FxHashMap;
use serde::Serialize;
use threadchart_draw::{Status, Statuses};
use threadchart_evidence::{Coverage, Credit, Outcome};
use threadchart_ir::{IndexVec, Location};
use threadchart_pcfg::{ObjectId, Overview, Pcfg, Selection, ThreadGroups, ThreadId, ThreadSetId};

pub struct Context<'a> {
    pub report: &'a Report<'a>,
    pub coverage: &'a Coverage<'a>,
    pub pcfg: &'a Pcfg,
    pub selection: &'a Selection,
    pub groups: ThreadGroups,
    /// The leaders of the groups that have a page.
    pub threads: Vec<ThreadId>,
    pub overview: Overview,
    pub statuses: Statuses,
    /// Whether each set has a thread that not only tests run.
    pub is_listed_set: IndexVec<ThreadSetId, bool>,
    /// Whether each thread is the leader of a group that a page may name.
    is_named: Vec<bool>,
    /// The object whose page stands for each.
    pages: FxHashMap<ObjectId, ObjectId>,
}

/// The index of a file, a line and a column.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Place(pub usize, pub u32, pub u32);

/// Who made something happen, by places in the catalogue's lists.
#[derive(Serialize)]
pub struct Credited {
    runs: Vec<usize>,
    /// Ranges, each a start and an end after its last.
    tests: Vec<[usize; 2]>,
}

impl<'a> Context<'a> {
    pub fn new(report: &'a Report<'a>) -> Self {
        let coverage = report.coverage;
        let (pcfg, selection) = (coverage.listing.pcfg, &coverage.listing.request.selection);
        let (overview, statuses) = rayon::join(|| pcfg.overview(selection), || statuses(coverage));
        let groups = ThreadGroups::new(pcfg);
        let mut is_named = vec![false; pcfg.threads.len()];
        let listed = selection.listed_threads(pcfg);
        for leader in groups.leaders(listed.ones().map(ThreadId::new)) {
            is_named[leader.index()] = true;
        }
        let pages = overview.shared.iter().flat_map(|shared| {
            let objects = shared.objects.iter();
            objects.map(|&object| (object, shared.objects[0]))
        });
        Self {
            report,
            coverage,
            pcfg,
            selection,
            threads: groups.leaders(selection.shown_threads(pcfg)),
            groups,
            pages: pages.collect(),
            overview,
            statuses,
            is_listed_set: pcfg.sets_with(|it| listed[it.index()]),
            is_named,
        }
    }

    pub fn place(&self, at: Location) -> Place {
        let shown = self.pcfg.show(at);
        Place(at.file.index(), shown.line, shown.column)
    }

    pub fn is_named(&self, leader: ThreadId) -> bool {
        self.is_named[leader.index()]
    }

    /// The leaders of their groups, without those that only tests run.
    pub fn thread_numbers(&self, threads: &[ThreadId]) -> Vec<usize> {
        let leaders = self.groups.leaders(threads.iter().copied()).into_iter();
        let named = leaders.filter(|&it| self.is_named(it));
        named.map(ThreadId::index).collect()
    }

    /// Of the pages that these objects are on.
    pub fn object_numbers(&self, objects: &[ObjectId]) -> Vec<usize> {
        let pages = objects.iter().filter_map(|it| self.pages.get(it));
        let mut numbers: Vec<_> = pages.map(|it| it.index()).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

impl Credited {
    /// `None` if nobody did.
    pub fn of(credit: &Credit) -> Option<Self> {
        let mut tests: Vec<[usize; 2]> = Vec::new();
        for test in credit.tests().map(|it| it.index()) {
            match tests.last_mut() {
                Some([_, end]) if *end == test => *end += 1,
                _ => tests.push([test, test + 1]),
            }
        }
        let runs = credit.runs().map(|it| it.index()).collect();
        (!credit.is_empty()).then_some(Self { runs, tests })
    }
}

pub fn status(outcome: &Outcome) -> Status {
    match outcome {
        Outcome::Covered => Status::Covered,
        Outcome::Open => Status::Open,
        Outcome::Justified(_) => Status::Justified,
        Outcome::Infeasible(_) => Status::Infeasible,
        Outcome::Unmeasured(_) => Status::Unmeasured,
        Outcome::NotBuilt(_) => Status::NotBuilt,
    }
}

fn statuses(coverage: &Coverage) -> Statuses {
    let items = coverage.items.iter();
    match coverage.runs.is_empty() {
        true => Statuses::listed(coverage.listing.requirements),
        false => Statuses::measured(items.map(|it| (it.requirement, status(&it.outcome)))),
    }
}
