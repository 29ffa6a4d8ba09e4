//! Recorded runs, justifications, and the coverage that they add up to.

mod measurement;

pub use measurement::{Handover, Measurement, Prediction, TestId, Tests};
