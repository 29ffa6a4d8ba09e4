//! A channel counts its messages.

use crate::source::{java, rust};

#[test]
fn a_take_waits_for_a_put_and_never_finds_the_queue_closed() {
    java(
        "
        public static void main(String[] a) throws Exception {
            BlockingQueue<String> queue = new LinkedBlockingQueue<>();
            new Thread(() -> queue.add(null)).start();
            queue.take();
            queue.take(); // stuck
            System.out.println(1); // never
        }
        ",
    )
    .check();
}

#[test]
fn a_full_queue_refuses_an_offer_and_holds_up_a_put() {
    java(
        "
        public static void main(String[] a) throws Exception {
            BlockingQueue<String> queue = new ArrayBlockingQueue<>(1);
            if (queue.poll() != null) {
                System.out.println(1); // never
            }
            queue.put(a[0]);
            if (queue.offer(a[1])) {
                System.out.println(2); // never
            }
            queue.put(a[2]); // stuck
        }
        ",
    )
    .check();
}

#[test]
fn a_loop_over_a_channel_ends_only_after_the_last_send() {
    rust(
        "
        fn main() {
            let (tx, rx) = mpsc::channel();
            thread::spawn(move || {
                tx.send(1).unwrap();
                work(); // alone
                tx.send(2).unwrap();
            });
            for (index, message) in rx.iter().enumerate() {
                work(); // reached
            }
            work(); // alone
        }
        fn work() {}
        ",
    )
    .check();
}

#[test]
fn a_thread_that_is_yet_to_be_spawned_keeps_the_channel_open() {
    rust(
        "
        fn main() {
            let (tx, rx) = mpsc::channel();
            thread::spawn(move || {
                for message in rx {
                    work(); // reached
                }
                work(); // alone
            });
            work(); // alone
            thread::spawn(move || tx.send(1));
        }
        fn work() {}
        ",
    )
    .check();
}

#[test]
fn a_match_follows_the_outcome() {
    rust(
        "
        fn main() {
            let (tx, rx) = mpsc::channel();
            match rx.try_recv() {
                Ok(_) => work(), // never
                _ => work(), // reached
            }
            tx.send(1).unwrap();
            let result = rx.try_recv();
            if result.is_err() {
                work(); // never
            }
            drop(tx);
            rx.recv().unwrap();
            work(); // never
        }
        fn work() {}
        ",
    )
    .check();
}

#[test]
fn a_rendezvous_holds_the_sender_until_the_message_is_taken() {
    rust(
        "
        fn main() {
            let (tx, rx) = mpsc::sync_channel(0);
            thread::spawn(move || {
                tx.send(1).unwrap();
                work(); // alone
            });
            work(); // alone
            rx.recv().unwrap();
        }
        fn work() {}
        ",
    )
    .check();
}

#[test]
fn a_select_takes_only_an_arm_that_is_ready() {
    rust(
        "
        use crossbeam_channel::{select, unbounded};
        fn main() {
            let (quiet_tx, quiet) = unbounded();
            let (busy_tx, busy) = unbounded();
            busy_tx.send(1).unwrap();
            select! {
                recv(quiet) -> message => {
                    work(); // never
                }
                recv(busy) -> message => {
                    work(); // reached
                }
            }
            quiet_tx.send(1).unwrap();
        }
        fn work() {}
        ",
    )
    .check();
}
