//! Whether two chains of calls belong to opposite modes of one object, such as blocking and not.

use crate::body::reached_from;
use threadchart_ir::{Body, Terminator};
use threadchart_pcfg::{EventRef, Pcfg};

pub(super) fn are_opposed(pcfg: &Pcfg, one: &[EventRef], other: &[EventRef]) -> bool {
    let own: Vec<_> = one
        .iter()
        .flat_map(|&it| required_flags(pcfg, it))
        .collect();
    let mut others = other.iter().flat_map(|&it| required_flags(pcfg, it));
    others.any(|(flag, truth)| own.contains(&(flag, !truth)))
}

/// The flags that every path to an event tests, with their values. A getter stands for its flag.
fn required_flags(pcfg: &Pcfg, at: EventRef) -> Vec<(String, bool)> {
    let body = pcfg.body(at.frame);
    let wanted = body.block_of(pcfg.event(at).at).index();
    let required = |(id, block): (_, &threadchart_ir::Block)| {
        let Terminator::Branch {
            then, otherwise, ..
        } = block.terminator
        else {
            return None;
        };
        let text = pcfg.text(at.frame, block.terminator_span);
        let flag = text
            .trim_end_matches("()")
            .trim_start_matches("is")
            .trim_start_matches('_');
        let leads_there = |start| reached_from(body, [start], |it| it != id).contains(wanted);
        let is_required = flag.chars().all(char::is_alphanumeric)
            && !leads_there(Body::ENTRY)
            && leads_there(then) != leads_there(otherwise);
        is_required.then(|| (flag.to_lowercase(), leads_there(then)))
    };
    body.blocks.iter_enumerated().filter_map(required).collect()
}
