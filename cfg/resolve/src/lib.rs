//! Names, types and declared call targets.
