//! The data that threads may race on.
//!
//! Events list only what the criteria pair up. These lists have the accesses to plain fields too,
//! but only for data near a started thread or in a type that claims to be safe for threads.

use crate::{Moment, Object, ThreadId};
use rustc_hash::FxHashSet;
use threadchart_ir::IndexVec;
use threadchart_resolve::{FieldId, FunctionKey, TypeId, Var};

#[derive(Debug, Default)]
pub struct Sharing {
    pub data: Vec<Datum>,
    pub claims: Claims,
}

/// What the source says about its own use by threads.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    pub of_types: IndexVec<TypeId, Claim>,
    /// Marked `@GuardedBy`.
    pub guarded_fields: FxHashSet<FieldId>,
    /// Marked `@GuardedBy`: their callers must hold a lock.
    pub guarded_functions: FxHashSet<FunctionKey>,
    /// They ask who holds a lock, or read optimistically.
    pub lock_testers: FxHashSet<FunctionKey>,
    /// Marked `@ThreadSafe` themselves.
    pub safe_functions: FxHashSet<FunctionKey>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Claim {
    #[default]
    None,
    /// It or an ancestor takes a lock.
    Locks,
    /// It or an ancestor is marked as safe for threads.
    ThreadSafe,
    /// It is marked as unsafe, so its users must keep threads apart.
    NotThreadSafe,
    /// The user's table says that it is safe.
    Trusted,
}

/// A field of one object, a static, or one collection or atomic.
#[derive(Debug)]
pub struct Datum {
    pub kind: DatumKind,
    /// The field, or the one that holds the collection or the atomic.
    pub field: Option<FieldId>,
    /// Who can have it. It has no name.
    pub object: Object,
    /// Threads whose instances can all have this very one, though it is made many times.
    pub common_to: Vec<ThreadId>,
    /// Sorted by place. One that stores is among them.
    pub accesses: Vec<Access>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DatumKind {
    Field,
    /// The elements of the array in a field.
    Elements,
    /// The state of a value in a field that is followed no further, such as a `StringBuilder`.
    State,
    /// A collection that is not safe for threads.
    Collection,
    /// A collection that unseen code made, and that may be of either kind.
    UnknownCollection,
    Volatile,
    Atomic,
    ConcurrentCollection,
    /// Each call locks it, but a loop over it does not.
    SynchronizedCollection,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub at: Moment,
    pub mode: AccessMode,
    /// The variable that has the field, or that is the collection or the atomic. None for a static.
    pub var: Option<Var>,
    /// In this frame, the variable can be no other object.
    pub is_exact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AccessMode {
    Read,
    /// Stores, whatever was there.
    Write,
    /// Removes an item and gives it.
    Take,
    /// Reads and stores in one step.
    Update,
}

impl DatumKind {
    /// Whether each single access is safe, and orders those around it.
    pub fn is_atomic(self) -> bool {
        self >= Self::Volatile
    }

    pub fn is_collection(self) -> bool {
        self.is_object() && self != Self::Atomic
    }

    /// Whether an access's variable is the datum itself, and not its owner.
    pub fn is_object(self) -> bool {
        self >= Self::Collection && self != Self::Volatile
    }
}

impl Access {
    pub fn stores(&self) -> bool {
        self.mode != AccessMode::Read
    }
}
