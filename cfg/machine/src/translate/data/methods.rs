//! What the methods of atomics, sequences and options do to the numbers that a chart tracks.
//!
//! The caller knows from the table which of these the receiver is.

use super::slot::{Aspect, Facet};
use super::term::Term;
use crate::Comparison;

/// A call, as one facet of its receiver sees it.
pub struct Method<'a> {
    pub name: &'a str,
    /// The number that each argument is.
    pub arguments: Vec<Term>,
    /// Its only argument is an integer literal.
    pub is_indexed: bool,
}

/// They give the items of their receiver, as many as it has.
pub const SAME_LENGTH: [&str; 10] = [
    "iter",
    "into_iter",
    "iter_mut",
    "enumerate",
    "cloned",
    "copied",
    "rev",
    "map",
    "stream",
    "boxed",
];
/// They call their closure once for each item.
pub const FOR_EACH: [&str; 4] = ["for_each", "forEach", "map", "mapToObj"];
pub const UNWRAPPERS: [&str; 2] = ["unwrap", "expect"];
const ADDERS: [&str; 10] = [
    "add",
    "addFirst",
    "addLast",
    "addElement",
    "offer",
    "offerFirst",
    "offerLast",
    "push",
    "push_back",
    "push_front",
];
const TAKERS: [&str; 8] = [
    "poll",
    "pollFirst",
    "pollLast",
    "pop",
    "pop_front",
    "pop_back",
    "removeFirst",
    "removeLast",
];
const PEEKERS: [&str; 7] = [
    "peek",
    "peekFirst",
    "peekLast",
    "front",
    "back",
    "first",
    "last",
];
const OBSERVERS: [&str; 13] = [
    "len", "is_empty", "is_some", "is_none", "is_ok", "is_err", "clone", "iter", "get", "contains",
    "as_ref", "unwrap", "expect",
];

/// Whether a library method of this name leaves its receiver as it is.
pub fn only_observes(name: &str) -> bool {
    OBSERVERS.contains(&name) || PEEKERS.contains(&name)
}

impl Method<'_> {
    fn argument(&self, index: usize) -> Term {
        self.arguments.get(index).cloned().unwrap_or(Term::Unknown)
    }

    /// What the atomic holds afterwards.
    pub fn atomic_after(&self, old: &Term) -> Term {
        match self.name {
            "set" | "lazySet" | "setRelease" | "store" | "getAndSet" | "swap" => self.argument(0),
            "incrementAndGet" | "getAndIncrement" => old.plus(&1.into()),
            "decrementAndGet" | "getAndDecrement" => old.minus(&1.into()),
            "addAndGet" | "getAndAdd" | "fetch_add" => old.plus(&self.argument(0)),
            "fetch_sub" => old.minus(&self.argument(0)),
            "compareAndSet" | "compare_exchange" => {
                self.expects(old).choose(&self.argument(1), old)
            }
            _ => Term::Unknown,
        }
    }

    pub fn atomic_result(&self, old: &Term, facet: Facet) -> Term {
        match (self.name, facet) {
            ("compareAndSet", Facet::NUMBER) | ("compare_exchange", Facet::PRESENCE) => {
                self.expects(old)
            }
            ("incrementAndGet" | "decrementAndGet" | "addAndGet", Facet::NUMBER) => {
                self.atomic_after(old)
            }
            ("get" | "getAcquire" | "intValue" | "longValue" | "load" | "swap", Facet::NUMBER) => {
                old.clone()
            }
            ("getAndSet" | "getAndIncrement" | "getAndDecrement" | "getAndAdd", Facet::NUMBER) => {
                old.clone()
            }
            ("fetch_add" | "fetch_sub", Facet::NUMBER) => old.clone(),
            _ => Term::Unknown,
        }
    }

    fn expects(&self, old: &Term) -> Term {
        old.compare(Comparison::Equal, &self.argument(0))
    }

    fn takes(&self) -> bool {
        let is_bare = self.arguments.is_empty();
        is_bare && TAKERS.contains(&self.name)
            || self.name == "remove" && (is_bare || self.is_indexed)
    }

    /// What a facet of a sequence or an option is afterwards.
    pub fn holder_after(&self, old: &Term, facet: Facet) -> Term {
        match facet {
            Facet::LENGTH if ADDERS.contains(&self.name) => old.plus(&1.into()),
            Facet::LENGTH if self.takes() => old.choose(&old.minus(&1.into()), &0.into()),
            Facet::LENGTH if self.name == "clear" => 0.into(),
            Facet::PRESENCE if self.name == "take" && self.arguments.is_empty() => 0.into(),
            _ => Term::Unknown,
        }
    }

    /// `receiver` gives a facet of the sequence or the option, as it is before the call.
    pub fn holder_result(&self, facet: Facet, receiver: impl Fn(Facet) -> Term) -> Term {
        let wrapped = || facet.wrapped().map_or(Term::Unknown, &receiver);
        let is_bare = self.arguments.is_empty();
        match (self.name, facet) {
            ("len" | "size", Facet::NUMBER) if is_bare => receiver(Facet::LENGTH),
            ("is_empty" | "isEmpty", Facet::NUMBER) if is_bare => !receiver(Facet::LENGTH),
            ("is_some" | "is_ok", Facet::NUMBER) => receiver(Facet::PRESENCE),
            ("is_none" | "is_err", Facet::NUMBER) => !receiver(Facet::PRESENCE),
            (name, _) if UNWRAPPERS.contains(&name) => wrapped(),
            (name, Facet::LENGTH) if SAME_LENGTH.contains(&name) => receiver(facet),
            (name, Facet::PRESENCE) if self.takes() || is_bare && PEEKERS.contains(&name) => {
                !!receiver(Facet::LENGTH)
            }
            ("take" | "ok" | "as_ref", _)
                if is_bare && (facet.depth > 0 || facet.aspect == Aspect::Presence) =>
            {
                receiver(facet)
            }
            _ => Term::Unknown,
        }
    }
}
