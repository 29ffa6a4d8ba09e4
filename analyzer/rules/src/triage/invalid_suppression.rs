//! A suppression comment that cannot be used.

use super::suppression::{Fault, Suppressions};
use crate::rule::rule;
use threadchart_pcfg::{Finding, Pcfg};

rule! {
    /// A suppression comment has no reason, names no rule, or is malformed.
    ///
    /// Such a comment silences nothing. The form is `// threadchart: allow(RULE) reason`, with
    /// commas between several rules. The reason is for the next reader, who must decide whether it
    /// still holds.
    ///
    /// ## Reported
    ///
    /// ```rust
    /// use std::sync::Mutex;
    ///
    /// pub fn hang(lock: &Mutex<()>) {
    ///     let _first = lock.lock();
    ///     let _second = lock.lock(); // threadchart: allow(double-lock)
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```rust
    /// use std::sync::Mutex;
    ///
    /// pub fn hang(lock: &Mutex<()>) {
    ///     let _first = lock.lock();
    ///     let _second = lock.lock(); // threadchart: allow(double-lock) trips the watchdog
    /// }
    /// ```
    "invalid-suppression", Warning
}

const FORM: &str = "write `// threadchart: allow(RULE) reason`";

pub(super) fn find(pcfg: &Pcfg, suppressions: &Suppressions) -> impl Iterator<Item = Finding> {
    let faults = suppressions.faults.iter();
    let in_scope = faults.filter(|(at, _)| pcfg.workspace.files[at.file].in_scope);
    in_scope.map(|(at, fault)| {
        let (subject, message, help) = match fault {
            Fault::Malformed => ("form", "this suppression cannot be read".to_owned(), FORM),
            Fault::NoReason => (
                "reason",
                "this suppression gives no reason, so it silences nothing".to_owned(),
                "after the closing parenthesis, say why the code is right",
            ),
            Fault::Unknown(unknown) => ("name", unknown.to_string(), "correct the name"),
            Fault::Unsuppressible(rule) => (
                rule.name,
                format!("a comment cannot silence `{}`", rule.name),
                "set its level under `[check.levels]` in threadchart.toml",
            ),
        };
        Finding {
            help: help.to_owned(),
            ..RULE.finding(*at, subject.to_owned(), message)
        }
    })
}
