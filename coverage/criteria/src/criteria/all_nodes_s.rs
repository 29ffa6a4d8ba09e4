//! `all-nodes-s`: each send, critical section, signal, start and joined exit is run.

use super::ends::{self, End};
use crate::Criterion;
use crate::sink::Sink;
use crate::survey::Survey;

pub fn require(survey: &Survey) -> Sink {
    ends::require(survey, Criterion::AllNodesS, End::From)
}
