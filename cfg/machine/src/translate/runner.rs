//! How a thread begins, and how many regions it gets.

use super::step::Routine;
use threadchart_ir::{Flags, FunctionRef};
use threadchart_pcfg::{Instances, ObjectId, Pcfg, Standing, ThreadId, ThreadKind};

const MOST_INSTANCES: usize = 8;
/// Enough to show that instances contend.
const USUAL_INSTANCES: usize = 2;

#[derive(Clone, Debug)]
pub(super) struct Runner {
    pub thread: Option<ThreadId>,
    pub name: String,
    pub entries: Vec<Routine>,
    pub order: Order,
    pub life: Life,
    pub instances: usize,
    /// The program may run more instances than that.
    pub is_capped: bool,
    pub executor: Option<ObjectId>,
    pub precedence: Precedence,
    /// The other threads end with it.
    pub ends_process: bool,
}

/// The order in which threads get their share of the budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Thread,
    Callback,
    /// A callback that does not synchronise. Large programs have thousands.
    QuietCallback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    InTurn,
    /// Any of its entries, any number of times.
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Life {
    FromTheOutset,
    StartedOnce,
    /// Once it has ended, its region can serve another instance.
    StartedOften,
}

impl Runner {
    pub fn of_thread(pcfg: &Pcfg, id: ThreadId) -> Self {
        let thread = &pcfg.threads[id];
        let wanted = match thread.instances {
            Instances::One => Some(1),
            Instances::Many(count) => count.map(|it| it.max(1) as usize),
        };
        let instances = wanted.map_or(USUAL_INSTANCES, |it| it.min(MOST_INSTANCES));
        let entries = thread.entries.iter();
        let starts_often = thread.instances != Instances::One
            || thread.executor.is_some()
            || thread.reruns && thread.schedule.placement.is_some();
        Self {
            thread: Some(id),
            name: thread.name.clone(),
            entries: entries.map(|&it| Routine::of_frame(pcfg, it)).collect(),
            order: match thread.kind {
                ThreadKind::Caller | ThreadKind::Callback | ThreadKind::Handler => Order::Any,
                ThreadKind::Main | ThreadKind::Spawned | ThreadKind::Task => Order::InTurn,
            },
            life: match thread.kind {
                ThreadKind::Main | ThreadKind::Caller => Life::FromTheOutset,
                ThreadKind::Handler if thread.start.is_none() => Life::FromTheOutset,
                ThreadKind::Handler => Life::StartedOnce,
                _ if starts_often => Life::StartedOften,
                _ => Life::StartedOnce,
            },
            instances,
            is_capped: wanted != Some(instances),
            executor: thread.executor,
            ends_process: ends_process(pcfg, id),
            precedence: match thread.kind {
                ThreadKind::Callback if synchronises(pcfg, id) => Precedence::Callback,
                ThreadKind::Callback => Precedence::QuietCallback,
                _ => Precedence::Thread,
            },
        }
    }

    /// Stands for whoever calls source that has neither a `main` nor a thread.
    pub fn of_all_functions(pcfg: &Pcfg) -> Self {
        let files = pcfg.workspace.files.indices();
        let functions = files
            .flat_map(|file| pcfg.functions_in(file))
            .filter(|&it| {
                let is_written = !pcfg.workspace.function(it).flags.contains(Flags::SYNTHETIC);
                is_written && pcfg.standing(it) == Standing::Required
            });
        Self::of_functions(pcfg, functions)
    }

    /// Calls any of the functions directly.
    pub fn of_functions(pcfg: &Pcfg, functions: impl Iterator<Item = FunctionRef>) -> Self {
        let routines = functions.map(|function| Routine {
            function,
            frame: pcfg.frames_of(function).first().copied(),
        });
        Self::unlinked("caller", routines.collect())
    }

    pub fn of_environment() -> Self {
        Self::unlinked("environment", Vec::new())
    }

    fn unlinked(name: &str, entries: Vec<Routine>) -> Self {
        Self {
            thread: None,
            name: name.to_owned(),
            entries,
            order: Order::Any,
            life: Life::FromTheOutset,
            instances: 1,
            is_capped: false,
            executor: None,
            ends_process: false,
            precedence: Precedence::Thread,
        }
    }
}

/// A test's harness does not wait for the threads that the test leaves behind.
fn ends_process(pcfg: &Pcfg, id: ThreadId) -> bool {
    let thread = &pcfg.threads[id];
    let mut files = thread
        .entries
        .iter()
        .map(|&it| &pcfg.workspace.files[pcfg.frames[it].function.file]);
    thread.kind == ThreadKind::Main
        && thread.schedule.placement.is_none()
        && (pcfg.is_test_thread(id) || files.any(|it| it.language.ends_with_main()))
}

pub(super) fn synchronises(pcfg: &Pcfg, thread: ThreadId) -> bool {
    let mut entries = pcfg.threads[thread].entries.iter();
    entries.any(|&it| pcfg.frames[it].synchronises)
}
