//! The objects that a target can watch, and how each of their operations tells of its success.

use Order::*;
use Shape::*;

pub struct Family {
    /// As the library table has them.
    types: &'static [&'static str],
    pub order: Order,
    methods: &'static [(&'static str, Shape)],
}

/// Which earlier operation a later one takes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Oldest,
    /// The same, and its types allow only one operation at a time at each end.
    OldestOfTwoEnds,
    Latest,
    /// Any, so it can be watched only if one place gives.
    Unknown,
    Spawn,
    Lock,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// It has happened when the call returns.
    Sure,
    /// It has happened if the result is `Ok` or `Some`.
    Fallible,
    Awaited,
    AwaitedFallible,
    /// Its last argument runs with the lock held.
    Closure,
}

const EMBASSY_CHANNEL: &[(&str, Shape)] = &[
    ("send receive", Awaited),
    ("try_send try_receive", Fallible),
];

pub const TASKS: Family = Family {
    types: &[],
    order: Spawn,
    methods: &[("spawn must_spawn", Fallible)],
};

const HEAPLESS_QUEUE: &[(&str, Shape)] = &[
    ("enqueue dequeue", Fallible),
    ("enqueue_unchecked dequeue_unchecked", Sure),
];

const FAMILIES: &[Family] = &[
    Family {
        types: &["builtin::CriticalSection"],
        order: Lock,
        methods: &[("with free", Closure)],
    },
    Family {
        types: &[
            "rtic::Mutex",
            "embassy_sync::blocking_mutex::Mutex",
            "embassy_sync::blocking_mutex::CriticalSectionMutex",
            "embassy_sync::blocking_mutex::NoopMutex",
            "embassy_sync::blocking_mutex::ThreadModeMutex",
        ],
        order: Lock,
        methods: &[("lock lock_mut", Closure)],
    },
    Family {
        types: &["embassy_sync::mutex::Mutex", "rtic_sync::arbiter::Arbiter"],
        order: Lock,
        methods: &[("lock access", Awaited), ("try_lock try_access", Fallible)],
    },
    Family {
        types: &["spin::Mutex"],
        order: Lock,
        methods: &[("lock", Sure), ("try_lock", Fallible)],
    },
    Family {
        types: &["heapless::spsc::Queue"],
        order: OldestOfTwoEnds,
        methods: HEAPLESS_QUEUE,
    },
    Family {
        types: &["heapless::mpmc::Queue"],
        order: Oldest,
        methods: HEAPLESS_QUEUE,
    },
    Family {
        types: &["rtic_sync::channel::Channel"],
        order: Oldest,
        methods: &[
            ("send recv", AwaitedFallible),
            ("try_send try_recv", Fallible),
        ],
    },
    Family {
        types: &["rtic_sync::signal::Signal", "rtic_sync::watch::Watch"],
        order: Latest,
        methods: &[
            ("write", Sure),
            ("wait wait_fresh changed", Awaited),
            ("try_read try_get", Fallible),
        ],
    },
    Family {
        types: &["embassy_sync::channel::Channel"],
        order: Oldest,
        methods: EMBASSY_CHANNEL,
    },
    Family {
        types: &[
            "embassy_sync::priority_channel::PriorityChannel",
            "embassy_sync::zerocopy_channel::Channel",
        ],
        order: Unknown,
        methods: EMBASSY_CHANNEL,
    },
    Family {
        types: &["embassy_sync::pubsub::PubSubChannel"],
        order: Unknown,
        methods: &[
            ("publish next_message_pure", Awaited),
            ("publish_immediate", Sure),
            ("try_publish try_next_message_pure", Fallible),
        ],
    },
    Family {
        types: &["embassy_sync::signal::Signal"],
        order: Latest,
        methods: &[("signal", Sure), ("wait", Awaited), ("try_take", Fallible)],
    },
    Family {
        types: &["embassy_sync::watch::Watch"],
        order: Latest,
        methods: &[
            ("send", Sure),
            ("get changed", Awaited),
            ("try_get try_changed", Fallible),
        ],
    },
];

impl Family {
    pub fn of(path: &str) -> Option<&'static Self> {
        FAMILIES.iter().find(|it| it.types.contains(&path))
    }

    pub fn shape(&self, method: &str) -> Option<Shape> {
        let has_it = |entry: &&(&str, Shape)| entry.0.split(' ').any(|it| it == method);
        self.methods.iter().find(has_it).map(|entry| entry.1)
    }
}
