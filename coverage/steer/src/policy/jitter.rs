//! Delays threads at random, with no aim.

use super::{Decision, Policy};
use crate::{Hold, Scene, Until};
use std::time::Duration;
use threadchart_ir::Location;
use threadchart_probe::messages::Arrival;

const ONE_IN: u32 = 5;
const LONGEST_MILLIS: u64 = 10;

pub struct Jitter(fastrand::Rng);

impl Jitter {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }
}

impl Policy for Jitter {
    fn cares_for(&self, _: Location) -> bool {
        true
    }

    fn decide(&mut self, arrival: &Arrival, _: u32, _: &mut Scene) -> Decision {
        if self.0.u32(..ONE_IN) > 0 {
            return Decision::Go;
        }
        let delay = Duration::from_millis(self.0.u64(1..=LONGEST_MILLIS));
        Decision::Hold(Hold::new(arrival.at, Until::Time, delay), delay)
    }
}
