//! What the editor asks of the graph. Each answer is worked out when asked for, so edits pay nothing.

mod fields;
mod held;
mod site;
mod threads;
mod uses;

pub use fields::{accesses_of, field_of, is_shared, objects_in};
pub use held::{HeldLocks, held_at};
pub use site::{Site, Subject};
pub use threadchart_pcfg::sorted;
pub use threads::{
    Relevance, begins_a_thread, children, entrances_in, entries, joins, starts, threads_at, traits,
    without_tests,
};
pub use uses::{Use, counterpart, used_by, uses_of};

use threadchart_ir::Location;
use threadchart_pcfg::Pcfg;

/// `Relay.java:12`.
pub fn short_place(pcfg: &Pcfg, at: Location) -> String {
    let shown = pcfg.show(at);
    format!("{}:{}", shown.file_name(), shown.line)
}
