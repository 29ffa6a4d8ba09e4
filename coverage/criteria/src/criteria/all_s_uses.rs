//! `all-s-uses`: each definition of a message crosses each channel edge that can carry it.

use crate::dataflow::Messages;
use crate::sink::Sink;
use crate::survey::Survey;
use crate::{Criterion, Kind};
use threadchart_pcfg::EdgeKind;

pub fn require(survey: &Survey, messages: &Messages) -> Sink {
    survey.gather(&messages.carried, |carried, sink| {
        let heading = carried.heading(Criterion::AllSUses, Kind::Sync(EdgeKind::Channel));
        sink.add(heading, || carried.details(survey, None));
    })
}
