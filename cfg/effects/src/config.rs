//! The table as it is written.

use serde::Deserialize;
use std::collections::BTreeMap;
use toml::Spanned;

/// The `[library]` section of `threadchart.toml`, or one built-in table.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LibraryConfig {
    pub(crate) java: Vec<Entry>,
    pub(crate) rust: Vec<Entry>,
    pub(crate) entries: Vec<EntryPoint>,
    /// Annotations that say a type is thread-safe.
    pub(crate) thread_safe: Vec<String>,
    pub(crate) not_thread_safe: Vec<String>,
    /// Annotations that say a lock guards a field, or is held by a function's callers.
    pub(crate) guarded_by: Vec<String>,
    /// Types that are not followed and not thread-safe, each with the methods that change it.
    pub(crate) stateful: BTreeMap<String, String>,
    /// Annotations on what runs before and after each test.
    pub(crate) before_test: Vec<String>,
    pub(crate) after_test: Vec<String>,
    /// Exceptions that only a wait throws.
    pub(crate) interruptions: Vec<String>,
    /// Library methods that throw in ordinary use.
    pub(crate) throwing: Vec<String>,
    /// Functions that give up on the future that they are given.
    pub(crate) time_limits: Vec<String>,
    /// Types whose equal values may or may not be one object.
    pub(crate) pooled: Vec<String>,
    /// Methods that say whether the thread holds a lock.
    pub(crate) holder_tests: Vec<String>,
    /// Methods that say whether a thread, a task or a pool has ended.
    pub(crate) end_tests: Vec<String>,
    /// Functions that give the running thread.
    pub(crate) own_thread: Vec<String>,
    /// Methods of atomics that add or subtract.
    pub(crate) counting: Vec<String>,
    /// Method names that deserve a gap when their receiver's type is not known.
    pub(crate) suspects: Vec<String>,
    /// Calls that switch an interrupt off, and on.
    pub(crate) masks: Vec<String>,
    pub(crate) unmasks: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    /// Qualified names of types, or of modules that have functions.
    pub types: Vec<Spanned<String>>,
    /// Makes each of `types` another name for this one.
    pub same_as: Option<Spanned<String>>,
    #[serde(default)]
    pub extends: Vec<Spanned<String>>,
    pub kind: Option<Kind>,
    /// Whether threads can call its methods at once.
    pub thread_safe: Option<bool>,
    /// The slot that each type argument describes.
    #[serde(default)]
    pub slots: Vec<String>,
    /// The method that calling such an object runs.
    pub functional: Option<String>,
    #[serde(default)]
    pub methods: BTreeMap<String, Spanned<String>>,
    #[serde(default)]
    pub functions: BTreeMap<String, Spanned<String>>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Lock,
    Channel,
    Condition,
    Semaphore,
    Latch,
    Barrier,
    Flag,
    Atomic,
    Collection,
    Executor,
    /// Holds nothing that matters here: strings, numbers, times.
    Plain,
    /// Stands for its content, and always has one: `Arc`, `Box`, a guard.
    Pointer,
    /// Stands for its content, if it has one: `Option`, `Result`.
    Optional,
    /// A module whose unlisted functions call their closures at once and keep nothing.
    Immediate,
}

/// A function that a framework calls, named or by its annotation.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EntryPoint {
    /// `Type.method`, `Type::method` or `function`; qualifiers before that are ignored.
    pub function: Option<String>,
    pub annotation: Option<String>,
    /// Whether several threads can run it at once.
    #[serde(default)]
    pub concurrent: bool,
    /// Only a function with this many parameters is meant.
    pub parameters: Option<usize>,
    #[serde(default)]
    pub role: EntryRole,
    /// A handler's: a higher one interrupts a lower, and 0 is thread mode.
    pub priority: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum EntryRole {
    /// A thread of every program.
    #[default]
    Thread,
    /// Where firmware begins.
    Main,
    /// The same, but interrupts are off until it ends.
    Setup,
    Handler,
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct TableError {
    /// Bytes of `threadchart.toml`.
    pub span: std::ops::Range<usize>,
    pub message: String,
}

impl TableError {
    pub(crate) fn at(text: &Spanned<String>, message: String) -> Self {
        Self {
            span: text.span(),
            message,
        }
    }
}
