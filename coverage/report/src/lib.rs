//! The report: one HTML file that needs nothing else. [`coverage`] has the formats for other tools.

pub mod coverage;
mod html;
mod mutation;

pub use html::{Report, Revision, write_html};
pub use mutation::write_mutation_html;
