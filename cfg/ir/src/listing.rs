//! A file's declarations and blocks as text, for snapshots and debugging.

use crate::FileIr;

pub fn listing(ir: &FileIr, _text: &str) -> String {
    format!("{ir:#?}")
}
