//! Notifications, permits, latches and barriers.

use crate::source::{java, rust};

#[test]
fn a_notify_with_no_waiter_is_lost() {
    java(
        "
        static final Object MONITOR = new Object();
        public static void main(String[] a) throws Exception {
            new Thread(() -> { synchronized (MONITOR) { MONITOR.notify(); } }).start();
            synchronized (MONITOR) {
                MONITOR.wait(); // stuck
                System.out.println(1); // reached
            }
        }
        ",
    )
    .check();
}

#[test]
fn a_wait_frees_the_lock_and_retakes_it() {
    java(
        "
        static final Object MONITOR = new Object();
        static void wake() {
            synchronized (MONITOR) {
                MONITOR.notify();
                System.out.println(1); // alone
            }
        }
        public static void main(String[] a) throws Exception {
            synchronized (MONITOR) {
                new Thread(Main::wake).start();
                MONITOR.wait();
                System.out.println(2); // alone
            }
        }
        ",
    )
    .check();
}

const TWO_WAITERS: &str = "
        static final Lock LOCK = new ReentrantLock();
        static final Condition GO = LOCK.newCondition();
        static final CountDownLatch WAITING = new CountDownLatch(2);
        static void sleep() {
            LOCK.lock();
            WAITING.countDown();
            GO.awaitUninterruptibly(); // stuck
            LOCK.unlock();
        }
        public static void main(String[] a) throws Exception {
            new Thread(Main::sleep).start();
            new Thread(Main::sleep).start();
            WAITING.await();
            LOCK.lock();
            GO.signal();
            LOCK.unlock();
        }
        ";

#[test]
fn a_signal_wakes_one_waiter() {
    java(TWO_WAITERS).check();
}

#[test]
fn a_signal_to_all_wakes_each_waiter() {
    let members = TWO_WAITERS.replace("signal()", "signalAll()");
    java(&members.replace("// stuck", "")).check();
}

#[test]
fn a_wait_with_a_predicate_need_not_wait() {
    rust(
        "
        fn main() {
            let (lock, changed) = (Mutex::new(std::env::args().count() > 1), Condvar::new());
            let guard = changed.wait_while(lock.lock().unwrap(), |ready| !*ready); // stuck
            work(); // reached
        }
        ",
    )
    .check();
}

#[test]
fn a_condvar_frees_its_mutex() {
    rust(
        "
        static LOCK: Mutex<bool> = Mutex::new(false);
        static CHANGED: Condvar = Condvar::new();
        fn main() {
            let mut guard = LOCK.lock().unwrap();
            thread::spawn(|| {
                let guard = LOCK.lock().unwrap();
                CHANGED.notify_one();
                work(); // alone
            });
            guard = CHANGED.wait(guard).unwrap();
            work(); // alone
        }
        fn work() {}
        ",
    )
    .check();
}

#[test]
fn a_semaphore_counts_permits() {
    java(
        "
        static final Semaphore PERMITS = new Semaphore(1);
        static void use() {
            PERMITS.acquireUninterruptibly();
            System.out.println(1); // alone
            PERMITS.release();
        }
        public static void main(String[] a) throws Exception {
            new Thread(Main::use).start();
            use();
        }
        ",
    )
    .check();
}

#[test]
fn a_latch_needs_every_count() {
    java(
        "
        public static void main(String[] a) throws Exception {
            CountDownLatch latch = new CountDownLatch(2);
            new Thread(() -> latch.countDown()).start();
            if (latch.await(1, TimeUnit.SECONDS)) {
                System.out.println(1); // never
            }
            latch.countDown();
            latch.await();
            System.out.println(2); // reached
        }
        ",
    )
    .check();
}

#[test]
fn a_barrier_holds_each_party_until_the_last_and_can_be_used_again() {
    rust(
        "
        fn main() {
            let barrier = Arc::new(Barrier::new(2));
            let shared = barrier.clone();
            thread::spawn(move || {
                work(); // alone
                shared.wait();
                shared.wait();
            });
            barrier.wait();
            work(); // alone
            barrier.wait();
            barrier.wait(); // stuck
        }
        fn work() {}
        ",
    )
    .check();
}

#[test]
fn a_future_is_completed_by_hand_or_by_its_task() {
    java(
        "
        public static void main(String[] a) throws Exception {
            CompletableFuture<String> reply = new CompletableFuture<>();
            new Thread(() -> {
                System.out.println(1); // alone
                reply.complete(a[0]);
            }).start();
            reply.get();
            reply.get();
            System.out.println(2); // alone
            CompletableFuture.supplyAsync(() -> a[1]).get();
            System.out.println(3); // reached
        }
        ",
    )
    .check();
}
