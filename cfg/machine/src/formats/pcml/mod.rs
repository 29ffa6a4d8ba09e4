//! PcML, the XML of the PerformCharts tools.
//!
//! `States`, `Root`, `State`, `Transitions` and `Transition` follow the published figure. The rest
//! is threadchart's own.

mod read;
mod write;

pub use read::read_pcml;
pub use write::write_pcml;
