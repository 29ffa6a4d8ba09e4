//! A lock admits one holder, or many readers.

use crate::source::{java, rust};

#[test]
fn a_monitor_admits_one_thread_and_lets_it_in_again() {
    java(
        "
        static final Object LOCK = new Object();
        static void inner() {
            synchronized (LOCK) {
                System.out.println(1);
            }
        }
        static void outer() {
            synchronized (LOCK) {
                inner();
                if (LOCK != null) {
                    System.out.println(2); // alone
                }
            }
        }
        public static void main(String[] a) throws Exception {
            new Thread(() -> outer()).start();
            inner();
            outer();
        }
        ",
    )
    .check();
}

#[test]
fn a_reentrant_lock_lets_its_holder_in_through_a_wrapper() {
    java(
        "
        static class Gate {
            final Lock lock = new ReentrantLock();
            void enter() { lock.lock(); }
            void leave() { lock.unlock(); }
        }
        static final Gate GATE = new Gate();
        static void inner() {
            GATE.enter();
            GATE.leave(); // reached
        }
        static void twice() {
            GATE.enter();
            inner();
            GATE.leave(); // alone
        }
        public static void main(String[] a) throws Exception {
            new Thread(Main::twice).start();
            twice();
        }
        ",
    )
    .check();
}

#[test]
fn opposite_orders_deadlock() {
    java(
        "
        static final Object A = new Object(), B = new Object();
        static void backwards() {
            synchronized (B) {
                synchronized (A) { // stuck
                }
            }
        }
        public static void main(String[] a) throws Exception {
            new Thread(Main::backwards).start();
            synchronized (A) {
                synchronized (B) { // stuck
                }
            }
        }
        ",
    )
    .check();
}

#[test]
fn readers_share_a_lock() {
    rust(
        "
        static POOL: RwLock<u32> = RwLock::new(0);
        fn main() {
            thread::spawn(|| {
                let value = POOL.read().unwrap();
                work(); // together
            });
            thread::spawn(|| {
                let value = POOL.read().unwrap();
                work(); // together
                drop(value);
            });
        }
        ",
    )
    .check();
}

#[test]
fn a_writer_excludes_a_reader() {
    rust(
        "
        static POOL: RwLock<u32> = RwLock::new(0);
        fn main() {
            thread::spawn(|| {
                let value = POOL.read().unwrap();
                work(); // alone
            });
            let value = POOL.write().unwrap();
            work(); // alone
        }
        fn work() {}
        ",
    )
    .check();
}

#[test]
fn a_guarded_lock_cannot_be_taken_twice() {
    rust(
        "
        fn main() {
            let lock = Mutex::new(0);
            let first = lock.lock().unwrap();
            let second = lock.lock().unwrap(); // stuck
        }
        ",
    )
    .check();
}

#[test]
fn a_try_lock_fails_only_while_another_holds_it() {
    java(
        "
        static final Lock FREE = new ReentrantLock(), BUSY = new ReentrantLock();
        static void attempt() {
            if (!FREE.tryLock()) {
                System.out.println(1); // never
            }
            boolean won = BUSY.tryLock();
            if (won) {
                System.out.println(2); // never
            } else {
                System.out.println(3); // reached
            }
        }
        public static void main(String[] a) throws Exception {
            BUSY.lock();
            Thread other = new Thread(Main::attempt);
            other.start();
            other.join();
            BUSY.unlock();
        }
        ",
    )
    .check();
}

#[test]
fn a_panic_frees_the_guards_of_its_thread() {
    rust(
        "
        static LOCK: Mutex<u32> = Mutex::new(0);
        fn fail() {
            let other = Mutex::new(0);
            let guard = other.lock();
            panic!();
        }
        fn main() {
            let worker = thread::spawn(|| {
                let guard = LOCK.lock().unwrap();
                fail();
                let again = LOCK.lock();
            });
            let _ = worker.join();
            let guard = LOCK.lock();
            work(); // reached
        }
        ",
    )
    .check();
}

#[test]
fn an_exception_runs_the_finally_blocks_that_it_passes() {
    java(
        "
        static final Lock LOCK = new ReentrantLock();
        static final Semaphore PERMITS = new Semaphore(0);
        static void fail() {
            PERMITS.release();
            throw new IllegalStateException();
        }
        static void guarded() {
            LOCK.lock();
            try {
                fail();
            } finally {
                LOCK.unlock();
            }
        }
        public static void main(String[] a) throws Exception {
            try {
                guarded();
            } catch (IllegalStateException e) {
                System.out.println(1); // reached
            }
            Thread other = new Thread(() -> { LOCK.lock(); LOCK.unlock(); });
            other.start();
            other.join();
        }
        ",
    )
    .check();
}
