//! `all-s-c-uses`: each s-use goes on to each computation on the received value.

use crate::dataflow::Messages;
use crate::sink::Sink;
use crate::survey::Survey;
use crate::{Criterion, Kind};

pub fn require(survey: &Survey, messages: &Messages) -> Sink {
    messages.require_uses(survey, Criterion::AllSCUses, |kind| {
        kind == Kind::Computation
    })
}
