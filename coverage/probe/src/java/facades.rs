//! Probes on explicit locks, conditions, latches, semaphores, barriers and futures.
//!
//! The stub has two methods of each name: one for the JDK's type, which gives a facade, and one for
//! any other, which gives its argument back. So the compiler checks what the analysis only expects.

use super::calls::{Call, Receiver};
use super::watcher::Watcher;
use threadchart_pcfg::ObjectKind;

struct Facade {
    stub_method: &'static str,
    types: &'static str,
    kind: ObjectKind,
    /// The methods whose signature no subclass can alter. They are watched on any receiver.
    fixed: &'static str,
    /// Those that a subclass could overload, or declare with fewer exceptions or another result.
    others: &'static str,
}

const FACADES: [Facade; 9] = [
    Facade {
        stub_method: "lock",
        types: "Lock",
        kind: ObjectKind::Lock,
        fixed: "lock/0 tryLock/0 unlock/0",
        others: "lockInterruptibly/0 tryLock/2 newCondition/0",
    },
    Facade {
        stub_method: "stamped",
        types: "StampedLock",
        kind: ObjectKind::Lock,
        fixed: "readLock/0 writeLock/0 tryReadLock/0 tryWriteLock/0",
        others: "readLockInterruptibly/0 writeLockInterruptibly/0 tryReadLock/2 tryWriteLock/2 \
            tryConvertToWriteLock/1 unlock/1 unlockRead/1 unlockWrite/1",
    },
    Facade {
        stub_method: "condition",
        types: "Condition",
        kind: ObjectKind::Condition,
        fixed: "signal/0 signalAll/0 awaitUninterruptibly/0",
        others: "await/0 await/2 awaitNanos/1 awaitUntil/1",
    },
    Facade {
        stub_method: "latch",
        types: "CountDownLatch",
        kind: ObjectKind::Latch,
        fixed: "countDown/0",
        others: "await/0 await/2",
    },
    Facade {
        stub_method: "semaphore",
        types: "Semaphore",
        kind: ObjectKind::Semaphore,
        fixed: "release/0 tryAcquire/0 acquireUninterruptibly/0 drainPermits/0",
        others: "acquire acquireUninterruptibly tryAcquire release",
    },
    Facade {
        stub_method: "barrier",
        types: "CyclicBarrier",
        kind: ObjectKind::Barrier,
        fixed: "",
        others: "await/0 await/2",
    },
    Facade {
        stub_method: "phaser",
        types: "Phaser",
        kind: ObjectKind::Barrier,
        fixed: "arrive/0 arriveAndDeregister/0 arriveAndAwaitAdvance/0",
        others: "awaitAdvance/1 awaitAdvanceInterruptibly",
    },
    Facade {
        stub_method: "future",
        types: FUTURES,
        kind: ObjectKind::Flag,
        fixed: "",
        others: "get/0 get/2",
    },
    Facade {
        stub_method: "running",
        types: "FutureTask",
        kind: ObjectKind::Flag,
        fixed: "",
        others: "run/0",
    },
];

const FUTURES: &str = "Future ScheduledFuture RunnableFuture";
const HALVES: &str = "readLock/0 writeLock/0 asReadLock/0 asWriteLock/0 asReadWriteLock/0";
const UNBOUND: &str = "lock unlock countDown release";
const UNBOUND_TYPES: [&str; 4] = ["Lock", "ReentrantLock", "CountDownLatch", "Semaphore"];

impl Watcher<'_, '_> {
    pub fn watch_through_facade(&mut self, call: &Call) {
        let mut objects = call
            .step
            .operations(self.pcfg)
            .map(|it| it.1.type_name.as_str());
        if call.is(UNBOUND)
            && objects.any(|it| UNBOUND_TYPES.contains(&it))
            && self.watch_unbound(call)
        {
            return;
        }
        let facade = FACADES.iter().find(|facade| facade.serves(call));
        if let Some(facade) = facade {
            self.watch_receiver(call, facade.stub_method);
        }
        // The halves of a read-write lock do not know each other, so the call that gives one is seen.
        let can_pass = facade.is_none() || matches!(call.receiver, Receiver::Written(_));
        if call.is(HALVES)
            && can_pass
            && call.is_on_or("ReadWriteLock ReentrantReadWriteLock StampedLock", true)
        {
            self.pass_receiver(call, "halves", 0);
        }
    }
}

impl Facade {
    fn serves(&self, call: &Call) -> bool {
        let is_expected = call.acts_on(self.kind) || self.types == FUTURES && call.step.joins();
        if call.is(self.fixed) && call.arity.is_some() {
            return call.is_on_or(self.types, is_expected || call.has_value_receiver());
        }
        (call.is(self.fixed) || call.is(self.others))
            && !call.is_redeclared
            && call.is_on_or(self.types, is_expected && !call.step.calls_source())
    }
}
