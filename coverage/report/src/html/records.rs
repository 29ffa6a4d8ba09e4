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
    /// For the leader of each group that a page may name, its place in the catalogue.
    rows: Vec<Option<usize>>,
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
    tests: Ranges,
}

/// Rising numbers, as the start of each run of them and the end after its last.
#[derive(Serialize)]
pub struct Ranges(Vec<[usize; 2]>);

impl<'a> Context<'a> {
    pub fn new(report: &'a Report<'a>) -> Self {
        let coverage = report.coverage;
        let (pcfg, selection) = (coverage.listing.pcfg, &coverage.listing.request.selection);
        let (overview, statuses) = rayon::join(|| pcfg.overview(selection), || statuses(coverage));
        let groups = ThreadGroups::new(pcfg);
        let mut rows = vec![None; pcfg.threads.len()];
        let listed = selection.listed_threads(pcfg);
        for (row, leader) in (0..).zip(groups.leaders(listed.ones().map(ThreadId::new))) {
            rows[leader.index()] = Some(row);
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
            rows,
        }
    }

    pub fn place(&self, at: Location) -> Place {
        let shown = self.pcfg.show(at);
        Place(at.file.index(), shown.line, shown.column)
    }

    pub fn is_named(&self, leader: ThreadId) -> bool {
        self.rows[leader.index()].is_some()
    }

    /// The leaders of their groups, without those that only tests run.
    pub fn thread_numbers(&self, threads: &[ThreadId]) -> Vec<usize> {
        let leaders = self.groups.leaders(threads.iter().copied()).into_iter();
        let named = leaders.filter(|&it| self.is_named(it));
        named.map(ThreadId::index).collect()
    }

    /// The same threads by their places in the catalogue, which is shorter where they are hundreds.
    pub fn thread_rows(&self, threads: &[ThreadId]) -> Ranges {
        let leaders = self.groups.leaders(threads.iter().copied()).into_iter();
        leaders.filter_map(|it| self.rows[it.index()]).collect()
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
        let tests = credit.tests().map(|it| it.index()).collect();
        let runs = credit.runs().map(|it| it.index()).collect();
        (!credit.is_empty()).then_some(Self { runs, tests })
    }
}

impl FromIterator<usize> for Ranges {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> Self {
        let mut ranges: Vec<[usize; 2]> = Vec::new();
        for number in numbers {
            match ranges.last_mut() {
                Some([_, end]) if *end == number => *end += 1,
                _ => ranges.push([number, number + 1]),
            }
        }
        Self(ranges)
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
