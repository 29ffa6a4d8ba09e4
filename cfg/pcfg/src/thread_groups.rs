//! Threads as people count them: one for each start in the source, whatever leads to it.

use crate::{Instances, Pcfg, ThreadId, ThreadKind};
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};
use threadchart_ir::{IndexVec, Location};

/// Up to this many threads outside tests are told apart by their contexts.
const FEW_THREADS: usize = 24;
/// More contexts of one start than this never are.
pub(crate) const FEW_CONTEXTS: usize = 3;

/// Every thread is in one group. The source's own threads come first, and those of tests last.
#[derive(Clone, Debug)]
pub struct ThreadGroups {
    groups: Vec<ThreadGroup>,
    positions: IndexVec<ThreadId, usize>,
}

/// The threads of one start, entry and name, in different calling contexts or programs.
#[derive(Clone, Debug)]
pub struct ThreadGroup {
    /// Sorted, and never empty.
    pub threads: Vec<ThreadId>,
    pub kind: ThreadKind,
    pub in_tests: bool,
}

impl ThreadGroups {
    pub fn new(pcfg: &Pcfg) -> Self {
        let mut groups = by_start(pcfg);
        let outside_tests = groups.iter().filter(|group| !group.in_tests);
        if outside_tests.map(|it| it.threads.len()).sum::<usize>() <= FEW_THREADS {
            groups = groups.into_iter().flat_map(ThreadGroup::apart).collect();
        }
        groups.sort_unstable_by_key(|it| (it.in_tests, precedence(it.kind), it.leader()));
        let mut positions = IndexVec::from(vec![0; pcfg.threads.len()]);
        for (position, group) in groups.iter().enumerate() {
            for &thread in &group.threads {
                positions[thread] = position;
            }
        }
        Self { groups, positions }
    }

    pub fn iter(&self) -> impl Iterator<Item = &ThreadGroup> {
        self.groups.iter()
    }

    pub fn of(&self, thread: ThreadId) -> &ThreadGroup {
        &self.groups[self.positions[thread]]
    }

    /// The leader of each group that one of the threads is in, in the order of the groups.
    pub fn leaders(&self, threads: impl IntoIterator<Item = ThreadId>) -> Vec<ThreadId> {
        let mut present = FixedBitSet::with_capacity(self.groups.len());
        for thread in threads {
            present.insert(self.positions[thread]);
        }
        present.ones().map(|it| self.groups[it].leader()).collect()
    }
}

impl ThreadGroup {
    /// The thread whose name and entries stand for the group.
    pub fn leader(&self) -> ThreadId {
        self.threads[0]
    }

    /// The most that run in one context: `1`, `4` or `many`.
    pub fn instances(&self, pcfg: &Pcfg) -> String {
        let most = self.threads.iter().try_fold(0, |most, &thread| {
            Some(pcfg.threads[thread].instances.bound()?.max(most))
        });
        most.map_or("many".to_owned(), |most| most.to_string())
    }

    pub fn can_end(&self, pcfg: &Pcfg) -> bool {
        self.threads.iter().any(|&it| pcfg.threads[it].can_end)
    }

    pub fn entry_names(&self, pcfg: &Pcfg) -> impl ExactSizeIterator<Item = String> {
        let entries = pcfg.threads[self.leader()].entries.iter();
        let mut functions: Vec<_> = entries.map(|&it| pcfg.frames[it].function).collect();
        let mut seen = FxHashSet::default();
        functions.retain(|&it| seen.insert(it));
        functions
            .into_iter()
            .map(|it| pcfg.workspace.function_name(it))
    }

    /// Where it is started; or entered, if nothing in the source starts it.
    pub fn place(&self, pcfg: &Pcfg) -> Option<Location> {
        let [start, entry] = start_and_entry(pcfg, self.leader());
        start.or(entry)
    }

    fn apart(self) -> Vec<Self> {
        if self.in_tests || self.threads.len() > FEW_CONTEXTS {
            return vec![self];
        }
        let alone = |&thread| Self {
            threads: vec![thread],
            ..self
        };
        self.threads.iter().map(alone).collect()
    }
}

impl Instances {
    /// `None` for many, with no known bound.
    pub fn bound(self) -> Option<u32> {
        match self {
            Self::One => Some(1),
            Self::Many(bound) => bound,
        }
    }
}

fn by_start(pcfg: &Pcfg) -> Vec<ThreadGroup> {
    let mut groups = Vec::new();
    let mut positions = FxHashMap::default();
    for (id, thread) in pcfg.threads.iter_enumerated() {
        let (kind, in_tests) = (thread.kind, pcfg.is_test_thread(id));
        let places = start_and_entry(pcfg, id);
        let key = (in_tests, precedence(kind), places, unnumbered(&thread.name));
        let position = *positions.entry(key).or_insert_with(|| {
            groups.push(ThreadGroup {
                threads: Vec::new(),
                kind,
                in_tests,
            });
            groups.len() - 1
        });
        groups[position].threads.push(id);
    }
    groups
}

fn start_and_entry(pcfg: &Pcfg, id: ThreadId) -> [Option<Location>; 2] {
    let (workspace, thread) = (&pcfg.workspace, &pcfg.threads[id]);
    let entry = thread.entries.last().map(|&it| pcfg.frames[it].function);
    [
        thread.start.map(|start| workspace.location(start)),
        entry.map(|function| workspace.entry(function)),
    ]
}

/// Callbacks and callers rest on an assumption, so they come last.
fn precedence(kind: ThreadKind) -> u8 {
    match kind {
        ThreadKind::Spawned => 0,
        ThreadKind::Task => 1,
        ThreadKind::Handler => 2,
        ThreadKind::Main => 3,
        ThreadKind::Callback => 4,
        ThreadKind::Caller => 5,
    }
}

/// Without the ` #2` that makes it unique.
pub fn unnumbered(name: &str) -> &str {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    stem.strip_suffix(" #").unwrap_or(name)
}
