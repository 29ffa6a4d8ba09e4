//! W3C SCXML with the ECMAScript data model.

mod content;
mod read;
mod write;

pub use read::read_scxml;
pub use write::write_scxml;

const NAMESPACE: &str = "http://www.w3.org/2005/07/scxml";
/// For what SCXML has no place for. Interpreters ignore it.
const OWN_NAMESPACE: &str = "urn:threadchart:statechart:1";

/// The name of an XOR root, which is `<scxml>` itself, if the file gives none.
fn root_name(is_taken: impl Fn(&str) -> bool) -> String {
    super::unused("ROOT".to_owned(), is_taken)
}
