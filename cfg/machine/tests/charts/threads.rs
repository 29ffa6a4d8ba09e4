//! Starts, joins, instances and executors.

use crate::source::{java, rust};

#[test]
fn a_thread_runs_between_its_start_and_its_join() {
    java(
        "
        public static void main(String[] a) throws Exception {
            Thread worker = new Thread(() -> {
                System.out.println(1); // alone
            });
            System.out.println(2);
            if (a.length > 0) {
                System.out.println(3); // alone
            }
            worker.start();
            worker.join();
            System.out.println(4); // alone
        }
        ",
    )
    .check();
}

#[test]
fn leaving_a_scope_joins_all_its_threads() {
    rust(
        "
        fn main() {
            thread::scope(|scope| {
                for _ in 0..3 {
                    scope.spawn(|| {
                        work(); // together
                    });
                }
            });
            work(); // reached
        }
        fn work() {}
        ",
    )
    .check();
}

#[test]
fn the_tasks_of_a_single_thread_executor_exclude_each_other() {
    java(
        "
        public static void main(String[] a) throws Exception {
            ExecutorService executor = Executors.newSingleThreadExecutor();
            executor.submit(() -> {
                System.out.println(1); // alone
            });
            executor.submit(() -> {
                System.out.println(2); // alone
            });
        }
        ",
    )
    .check();
}

#[test]
fn a_region_serves_one_instance_after_another() {
    java(
        "
        public static void main(String[] a) throws Exception {
            BlockingQueue<String> replies = new LinkedBlockingQueue<>();
            for (String request : a) {
                Thread worker = new Thread(() -> replies.add(request));
                worker.start();
                replies.take();
                worker.join();
            }
        }
        ",
    )
    .check();
}

#[test]
fn each_instance_has_its_own_copy_of_a_private_object() {
    rust(
        "
        fn main() {
            for _ in 0..2 {
                let own = Mutex::new(0);
                thread::spawn(move || {
                    let guard = own.lock().unwrap();
                    work(); // together
                });
            }
        }
        fn work() {}
        ",
    )
    .check();
}
