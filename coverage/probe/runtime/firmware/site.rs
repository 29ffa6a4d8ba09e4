//! The tables of `layout.rs`: the objects that are watched, and the places that act on them.

// A firmware may have none of a kind.
#![allow(dead_code)]

pub struct Object {
    pub pairing: Pairing,
    /// Where its bytes of state begin.
    pub state: usize,
    /// How many stamps it can remember.
    pub slots: u8,
    /// Some of its edges have an end that the thread at the other end can reach too.
    pub tells_threads: bool,
    /// The mark that says that pairing was given up. The next says that it had gone wrong.
    pub lost: usize,
}

/// Which earlier operation a later one pairs with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pairing {
    /// There is only one place that gives.
    Sole,
    /// The oldest that was not yet taken.
    Oldest,
    /// The last.
    Latest,
    /// Tasks start in any order, so their spawns pair once all have started.
    Batch,
    /// The section before.
    Lock,
}

pub struct Site {
    pub object: &'static Object,
    /// Its number among the places that give, from 1; or 0 if it only takes.
    pub giver: u8,
    /// The first of its marks, which have a cell for each giver; if it takes.
    pub row: Option<usize>,
    /// Another thread could get between its operation and the note of it.
    pub masks: bool,
}
