//! How a measured command ended.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With this status.
    Exit(i32),
    /// By the signal with this number.
    Signal(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    /// The command passed, or the tester ended it on purpose.
    Complete,
    /// It failed, crashed or was killed. What it covered until then counts.
    Partial,
}
