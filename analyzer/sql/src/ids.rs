//! The positions of a program's parts.

use threadchart_ir::ids;

ids!(
    pub(crate) FileId,
    pub(crate) NodeId,
    pub(crate) VarId,
    pub(crate) TableId,
    /// One occurrence of a table or a derived table.
    pub(crate) SourceId,
    /// A SELECT, a write or a result: what has rows that a property can speak of.
    pub(crate) BlockId,
    pub(crate) GapId,
    /// Tells an expression from every other.
    pub(crate) SiteId,
);

impl Default for NodeId {
    fn default() -> Self {
        Self::new(0)
    }
}
