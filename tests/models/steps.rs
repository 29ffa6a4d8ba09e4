//! What the comparison with other interpreters leaves out.

use crate::{observe, read, scxml};
use serde_json::json;
use threadchart_machine::Interpreter;

#[test]
fn the_inputs_are_the_events_that_only_the_outside_gives() {
    let chart = read(&scxml(
        "<state id='s'>
           <transition event='go.* stop'><raise event='inner'/><send event='later'/></transition>
           <transition event='inner later done.state.s error.execution error *'/>
         </state>",
    ));
    let interpreter = Interpreter::new(&chart);
    let inputs = Vec::from_iter(interpreter.inputs().iter().map(|&it| &chart.events[it]));
    assert_eq!(inputs, ["go", "stop", "error", "*"]);
}

#[test]
fn raised_events_come_before_sent_ones_and_unheard_ones_are_outputs() {
    let chart = read(&scxml(
        "<state id='a'>
           <transition event='go' target='b'><send event='second'/><raise event='first'/><raise event='beep'/></transition>
         </state>
         <state id='b'><transition event='first' target='c'/><transition event='second' target='a'/></state>
         <state id='c'><transition event='second' target='d'><send event='go' target='#_parent'/></transition></state>
         <final id='d'><onexit><send event='bye'/></onexit></final>",
    ));
    let after = &observe(&chart, &["go"])[1];
    assert_eq!(
        (&after["states"], &after["outputs"]),
        (&json!(["d"]), &json!(["beep", "go", "bye"]))
    );
}

#[test]
fn a_history_of_a_parallel_state_restores_each_region() {
    let text = std::fs::read_to_string(crate::common::fixture("models/payload.scxml")).unwrap();
    let steps = observe(
        &read(&text),
        &[
            "power",
            "shoot",
            "shutter",
            "shoot",
            "fault.power",
            "recover",
        ],
    );
    assert_eq!(steps[5]["states"], json!(["safe"]));
    assert_eq!(
        steps[6],
        json!({"states": ["exposing", "sending"], "data": {"stored": 1}, "outputs": ["awake"]})
    );
}

#[test]
fn default_actions_follow_the_entry_of_their_state() {
    let chart = read(&scxml(
        "<state id='p'>
           <onentry><raise event='entry'/></onentry>
           <initial><transition target='h'><raise event='initial'/></transition></initial>
           <history id='h'><transition target='b'><raise event='default'/></transition></history>
           <transition event='again' target='p'/>
           <state id='a'/><state id='b'><onentry><raise event='child'/></onentry></state>
         </state>",
    ));
    let steps = observe(&chart, &["again"]);
    assert_eq!(
        steps[0]["outputs"],
        json!(["entry", "initial", "default", "child"])
    );
    assert_eq!(steps[1]["outputs"], json!(["entry", "initial", "child"]));
}

#[test]
fn only_by_the_w3c_semantics_does_leaving_a_region_leave_its_parent() {
    let text = scxml(
        "<parallel id='p'>
           <onexit><raise event='left'/></onexit>
           <state id='a'><transition event='again' target='a'/></state>
           <state id='b'><onentry><raise event='restarted'/></onentry></state>
         </parallel>",
    );
    assert_eq!(
        observe(&read(&text), &["again"])[1]["outputs"],
        json!(["restarted"])
    );
    let strict = read(&text.replace(
        "version=",
        "xmlns:tc='urn:threadchart:statechart:1' tc:semantics='w3c' version=",
    ));
    let strict = read(&crate::written(|out| {
        threadchart_machine::write_scxml(&strict, out)
    }));
    assert_eq!(
        observe(&strict, &["again"])[1]["outputs"],
        json!(["left", "restarted"])
    );
}
