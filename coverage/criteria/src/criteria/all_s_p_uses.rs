//! `all-s-p-uses`: each s-use goes on to each outcome of each test of the received value.

use crate::dataflow::Messages;
use crate::sink::Sink;
use crate::survey::Survey;
use crate::{Criterion, Kind};

pub fn require(survey: &Survey, messages: &Messages) -> Sink {
    messages.require_uses(survey, Criterion::AllSPUses, |kind| {
        kind != Kind::Computation
    })
}
