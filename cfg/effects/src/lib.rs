//! What library types and methods do to threads and shared objects.

use threadchart_ir::Language;

/// The `[library]` section of `threadchart.toml`.
#[derive(Debug, Default, serde::Deserialize)]
pub struct LibraryConfig {}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct TableError {
    /// Bytes of `threadchart.toml`.
    pub span: std::ops::Range<usize>,
    pub message: String,
}

pub struct Library {}

impl Library {
    pub fn load(_languages: &[Language], _user: &LibraryConfig) -> Result<Self, TableError> {
        Ok(Self {})
    }
}
