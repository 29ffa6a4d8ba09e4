//! What the readers of SCXML and PcML share.

mod data;
mod draft;
mod script;
mod tokens;

pub(super) use data::Declaration;
pub(super) use draft::{Annotations, Draft};
pub(super) use script::MAX_DEPTH;

/// The user's text in a message.
pub(super) fn quoted(text: &str) -> String {
    format!("`{}`", crate::translate::brief(text))
}
