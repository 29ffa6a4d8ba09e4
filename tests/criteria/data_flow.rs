//! The data-flow criteria.

use crate::{RELAY, marks, required};

const CLAMP: &str = "class A { int clamp(
        int raw, // raw
        int unused) {
    int value = raw; // copy
    if (value > 9) // test
        value = 9; // cap
    return value; // return
} }";

#[test]
fn a_use_is_a_computation_or_a_predicate() {
    let listed = |criterion| marks(CLAMP, &required("A.java", CLAMP, criterion));
    assert_eq!(
        listed("all-defs"),
        ["definition cap", "definition copy", "definition raw"]
    );
    assert_eq!(
        listed("all-c-uses"),
        [
            "computation cap->return",
            "computation copy->return",
            "computation raw->copy"
        ]
    );
    assert_eq!(
        listed("all-p-uses"),
        ["false copy->test", "true copy->test"]
    );
}

#[test]
fn a_catch_sees_the_definitions_before_and_inside_its_try() {
    let source = "class A { void f() {
        int step = 0; // before
        try {
            first();
            step = 1; // inside
            second();
        } catch (Exception e) {
            log(step); // log
        }
    } }";
    let uses = marks(source, &required("A.java", source, "all-c-uses"));
    assert_eq!(uses, ["computation before->log", "computation inside->log"]);
}

#[test]
fn a_message_is_followed_through_parameters_and_returns() {
    let listed = |criterion| marks(RELAY, &required("Relay.java", RELAY, criterion));
    assert_eq!(
        listed("all-s-uses"),
        ["channel seven->receive", "channel zero->receive"]
    );
    assert_eq!(
        listed("all-s-c-uses"),
        ["computation seven->print", "computation zero->print"]
    );
    assert_eq!(
        listed("all-s-p-uses"),
        [
            "false seven->test",
            "false zero->test",
            "true seven->test",
            "true zero->test"
        ]
    );
}

#[test]
fn a_message_is_followed_into_and_out_of_its_wrappers() {
    let source = "use std::sync::mpsc::channel;
    enum Order { Move(u32), Stop }
    fn main() {
        let (tx, rx) = channel();
        std::thread::spawn(move || {
            let steps = 3; // steps
            tx.send(Order::Move(steps)).unwrap();
            tx.send(Order::Stop).unwrap(); // stop
        });
        let order = rx.recv().unwrap(); // receive
        match order {
            Order::Move(count) => // move
                walk(count), // walk
            Order::Stop => {} // halt
        }
    }";
    let listed = |criterion| marks(source, &required("main.rs", source, criterion));
    assert_eq!(
        listed("all-s-uses"),
        ["channel steps->receive", "channel stop->receive"]
    );
    assert_eq!(
        listed("all-s-c-uses"),
        ["computation steps->walk", "computation stop->walk"]
    );
    assert_eq!(
        listed("all-s-p-uses"),
        [
            "arm steps->halt",
            "arm steps->move",
            "arm stop->halt",
            "arm stop->move"
        ]
    );
}

#[test]
fn a_write_is_paired_with_reads_in_other_threads_only() {
    let uses = marks(RELAY, &required("Relay.java", RELAY, "all-comm-uses"));
    assert_eq!(uses, ["memory write-sent->read-sent"]);
}
