//! Whether two chains of calls belong to opposite modes of one object, such as blocking and not.

use crate::body::reached_from;
use threadchart_ir::{Body, Terminator};
use threadchart_pcfg::{EventRef, Pcfg};

/// The flags that a chain needs, with their values.
#[derive(Clone)]
pub(super) struct Mode(Vec<(String, bool)>);

impl Mode {
    pub fn of(pcfg: &Pcfg, chain: &[EventRef]) -> Self {
        Self(
            chain
                .iter()
                .flat_map(|&it| required_flags(pcfg, it))
                .collect(),
        )
    }

    pub fn opposes(&self, other: &Self) -> bool {
        let contradicts = |own: &(_, _)| other.0.iter().any(|it| it.0 == own.0 && it.1 != own.1);
        self.0.iter().any(contradicts)
    }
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
