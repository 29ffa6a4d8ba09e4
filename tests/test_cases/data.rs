//! The flags and counters of the chart decide whether `explore` finds a deadlock.

use crate::common::Tree;

/// `correct` has no deadlock, and has one once `right` is replaced by `wrong`.
#[track_caller]
fn hangs_only_with(file: &str, correct: &str, right: &str, wrong: &str) {
    Tree::new(&[(file, correct)])
        .run(&["explore", "."])
        .exits(0);
    Tree::new(&[(file, &correct.replace(right, wrong))])
        .run(&["explore", "."])
        .exits(1);
}

#[test]
fn a_bounded_buffer_counts_its_items_and_rounds() {
    let source = "class Buffer {
        private final int[] items; private int count;
        Buffer(int size) { items = new int[size]; }
        boolean isFull() { return count == items.length; }
        synchronized void put() throws Exception { while (isFull()) wait(); count++; notifyAll(); }
        synchronized void take() throws Exception { while (count == 0) wait(); count--; notifyAll(); }
        public static void main(String[] a) throws Exception {
            Buffer buffer = new Buffer(2);
            new Thread(() -> { try { for (int i = 0; i < 5; i++) buffer.put(); } catch (Exception e) { } }).start();
            for (int i = 4; i >= 0; i--) buffer.take();
        }
    }";
    hangs_only_with("Buffer.java", source, "int i = 4", "int i = 5");
}

#[test]
fn a_consumer_stops_at_its_end_marker() {
    let source = "import java.util.concurrent.*; class Main {
        static final String STOP = \"stop\";
        public static void main(String[] a) throws Exception {
            BlockingQueue<String> jobs = new ArrayBlockingQueue<>(1);
            new Thread(() -> { try { while (!jobs.take().equals(STOP)) { } } catch (Exception e) { } }).start();
            for (int i = 0; i < 3; i++) jobs.put(\"job \" + i);
            jobs.put(STOP);
        }
    }";
    hangs_only_with("Main.java", source, "put(STOP)", "put(\"end\")");
}

#[test]
fn an_update_that_no_lock_guards_can_be_lost() {
    let source = "class Main {
        static volatile int done;
        static synchronized void finish() { done++; }
        public static void main(String[] a) throws Exception {
            Thread other = new Thread(Main::finish);
            other.start(); finish(); other.join();
            if (done != 2) new java.util.concurrent.CountDownLatch(1).await();
        }
    }";
    hangs_only_with("Main.java", source, "synchronized ", "");
}

#[test]
fn a_static_flag_starts_as_its_declaration_says() {
    let source = "class Main {
        static volatile boolean open = true;
        public static void main(String[] a) throws Exception {
            new Thread(() -> { if (!open) open = false; }).start();
            if (!open) new java.util.concurrent.CountDownLatch(1).await();
        }
    }";
    hangs_only_with("Main.java", source, "open = true", "open");
}

#[test]
fn a_predicate_reads_what_its_lock_owns() {
    let source = "use std::collections::VecDeque; use std::sync::{Arc, Condvar, Mutex};
        struct State { jobs: VecDeque<u32>, closed: bool }
        fn main() {
            let shared = Arc::new((Mutex::new(State { jobs: VecDeque::new(), closed: false }), Condvar::new()));
            let own = Arc::clone(&shared);
            let worker = std::thread::spawn(move || loop {
                let mut state = own.1.wait_while(own.0.lock().unwrap(), |it| it.jobs.is_empty() && !it.closed).unwrap();
                if state.jobs.pop_front().is_none() { break; }
            });
            for job in 0..3 { shared.0.lock().unwrap().jobs.push_back(job); shared.1.notify_one(); }
            shared.0.lock().unwrap().closed = true;
            shared.1.notify_all();
            worker.join().unwrap();
        }";
    hangs_only_with("main.rs", source, "closed = true", "closed = false");
}

#[test]
fn a_variant_ends_a_loop_over_a_channel() {
    let source = "use std::sync::mpsc; enum Order { Work(u32), Stop }
        fn main() {
            let (orders, inbox) = mpsc::channel();
            let (results, outbox) = std::sync::mpsc::sync_channel(1);
            let worker = std::thread::spawn(move || loop {
                match inbox.recv().unwrap() { Order::Work(it) => results.send(it).unwrap(), Order::Stop => break }
            });
            (0..1).for_each(|it| orders.send(Order::Work(it)).unwrap());
            orders.send(Order::Stop).unwrap();
            worker.join().unwrap();
            outbox.recv().unwrap();
        }";
    hangs_only_with("main.rs", source, "0..1", "0..2");
}
