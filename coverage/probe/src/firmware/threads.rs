//! Whether the two ends of an edge were in different threads, on a core that has no thread ids.
//!
//! Mostly no thread can reach both. Otherwise their threads say so when they begin to run.

use super::{Drafts, Exclusions};
use crate::flow;
use crate::insertions::Layer;
use crate::rust::RUNTIME;
use std::collections::BTreeSet;
use threadchart_ir::{Flags, FunctionRef};
use threadchart_pcfg::{Pcfg, Priority, ThreadId, ThreadKind};

/// The runtime numbers tasks from here on.
const FIRST_TASK: usize = 128;

/// With these, one byte cannot say which thread runs.
const SECOND_CORE: [&str; 4] = [
    "multicore",
    "spawn_core1",
    "start_app_core",
    "start_second_core",
];

pub type Threads = BTreeSet<ThreadId>;

/// The functions that will say when their thread runs.
pub struct Announcers {
    functions: BTreeSet<FunctionRef>,
    has_one_core: bool,
}

/// Whether no thread can be among both.
pub fn are_apart(pcfg: &Pcfg, one: &Threads, other: &Threads) -> bool {
    (entries(pcfg, one).zip(entries(pcfg, other)))
        .is_some_and(|(one, other)| one.is_disjoint(&other))
}

/// Whether one of them can begin an operation while another is in the middle of one.
pub fn can_overlap(pcfg: &Pcfg, threads: &Threads) -> bool {
    let running = || {
        threads
            .iter()
            .filter(|&&it| pcfg.priority(it) != Some(Priority::Setup))
    };
    let overlaps = |&one| running().any(|&other| one != other && !pcfg.take_turns(one, other));
    entries(pcfg, threads).is_none() || running().any(overlaps)
}

/// `None` unless each is a thread in its own right: a callback may run in any.
fn entries(pcfg: &Pcfg, threads: &Threads) -> Option<BTreeSet<FunctionRef>> {
    let all = threads.iter().map(|&it| &pcfg.threads[it]);
    let stands_for_others = |kind| matches!(kind, ThreadKind::Callback | ThreadKind::Caller);
    let is_known = !threads.is_empty() && !all.clone().any(|it| stands_for_others(it.kind));
    let frames = all.flat_map(|it| &it.entries);
    is_known.then(|| frames.map(|&it| pcfg.frames[it].function).collect())
}

/// The entries of those that must announce themselves. Set-up runs before any has, as number 0.
fn after_setup(pcfg: &Pcfg, threads: &Threads) -> BTreeSet<FunctionRef> {
    let later = threads
        .iter()
        .filter(|&&it| pcfg.priority(it) != Some(Priority::Setup));
    entries(pcfg, &later.copied().collect()).unwrap_or_default()
}

impl Announcers {
    pub fn new(drafts: &Drafts, exclusions: &Exclusions) -> Self {
        let mut probed = drafts.iter().filter(|it| exclusions.0[it.id].is_none());
        let has_two = probed.any(|draft| SECOND_CORE.iter().any(|it| draft.file.text.contains(it)));
        Self {
            functions: BTreeSet::new(),
            has_one_core: !has_two,
        }
    }

    pub fn can_announce(
        &self,
        drafts: &Drafts,
        exclusions: &Exclusions,
        threads: &Threads,
    ) -> bool {
        let pcfg = drafts[0].pcfg;
        let takes_probe = |&function: &FunctionRef| {
            exclusions.of(pcfg, function).is_none()
                && flow::entry_hook(&drafts[function.file], function.function).is_ok()
        };
        let is_known = self.has_one_core && entries(pcfg, threads).is_some();
        is_known && after_setup(pcfg, threads).iter().all(takes_probe)
    }

    pub fn add(&mut self, pcfg: &Pcfg, threads: &Threads) {
        self.functions.extend(after_setup(pcfg, threads));
    }

    pub fn insert(&self, drafts: &mut Drafts) {
        for &function in &self.functions {
            let draft = &mut drafts[function.file];
            if !draft
                .pcfg
                .workspace
                .function(function)
                .flags
                .contains(Flags::ASYNC)
            {
                let number = self.number(draft.pcfg, function);
                let code = format!("let __tc_thread={RUNTIME}::enter({number});");
                draft
                    .entry_code
                    .entry(function.function)
                    .or_default()
                    .insert(0, code);
            } else if let Ok(anatomy) = flow::anatomy(draft, function.function) {
                let before = format!("{RUNTIME}::task(::core::pin::pin!(async{{");
                draft.wrap(anatomy.scopes[0], Layer::Body, before, "})).await".into());
            }
        }
    }

    /// The entries of one thread have one number.
    fn number(&self, pcfg: &Pcfg, function: FunctionRef) -> usize {
        let threads = pcfg.threads.iter();
        let entries = threads.map(|it| it.entries.iter().map(|&it| pcfg.frames[it].function));
        let own = entries.filter(|it| it.clone().any(|it| it == function));
        let first = own.flatten().min().unwrap_or(function);
        self.functions.range(..first).count() % (FIRST_TASK - 1) + 1
    }
}
