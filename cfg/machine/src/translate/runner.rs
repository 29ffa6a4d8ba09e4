//! How a thread begins, and how many regions it gets.

use threadchart_pcfg::{FrameId, Instances, ObjectId, Pcfg, Standing, ThreadId, ThreadKind};

const MOST_INSTANCES: usize = 8;
/// Enough to show that instances contend.
const USUAL_INSTANCES: usize = 2;

#[derive(Clone, Debug)]
pub(super) struct Runner {
    pub thread: Option<ThreadId>,
    pub name: String,
    pub entries: Vec<FrameId>,
    pub order: Order,
    pub life: Life,
    pub instances: usize,
    /// The program may run more instances than that.
    pub is_capped: bool,
    pub executor: Option<ObjectId>,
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
        let starts_often = thread.instances != Instances::One || thread.executor.is_some();
        Self {
            thread: Some(id),
            name: thread.name.clone(),
            entries: thread.entries.clone(),
            order: match thread.kind {
                ThreadKind::Caller | ThreadKind::Callback => Order::Any,
                ThreadKind::Main | ThreadKind::Spawned | ThreadKind::Task => Order::InTurn,
            },
            life: match thread.kind {
                ThreadKind::Main | ThreadKind::Caller => Life::FromTheOutset,
                _ if starts_often => Life::StartedOften,
                _ => Life::StartedOnce,
            },
            instances,
            is_capped: wanted != Some(instances),
            executor: thread.executor,
        }
    }

    /// Stands for whoever calls source that has no thread at all.
    pub fn of_unreached_code(pcfg: &Pcfg) -> Self {
        let frames = pcfg.frames.iter_enumerated();
        let required = frames.filter(|(_, it)| pcfg.standing(it.function) == Standing::Required);
        Self::unlinked("caller", required.map(|(id, _)| id).collect())
    }

    pub fn of_environment() -> Self {
        Self::unlinked("environment", Vec::new())
    }

    fn unlinked(name: &str, entries: Vec<FrameId>) -> Self {
        Self {
            thread: None,
            name: name.to_owned(),
            entries,
            order: Order::Any,
            life: Life::FromTheOutset,
            instances: 1,
            is_capped: false,
            executor: None,
        }
    }
}
