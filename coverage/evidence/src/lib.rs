//! Recorded runs, justifications, and the coverage that they add up to.

mod ending;
mod measurement;

pub use ending::{Completeness, Ending};
pub use measurement::{Handover, Measurement, Prediction, TestId, Tests};
