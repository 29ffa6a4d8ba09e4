//! Recorded runs: where they are kept, which of them fit the source, and what they add up to.

mod fit;
mod gather;
mod store;

pub use fit::{Cause, Fit, Misfit};
pub use gather::Gathered;
pub use store::{FOLDER, MAX_RECORD_BYTES, StoredRun, read, write};
