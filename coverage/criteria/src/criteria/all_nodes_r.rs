//! `all-nodes-r`: each receive, critical section, wait, thread entry and join is run.

use super::ends::{self, End};
use crate::Criterion;
use crate::sink::Sink;
use crate::survey::Survey;

pub fn require(survey: &Survey) -> Sink {
    ends::require(survey, Criterion::AllNodesR, End::To)
}
