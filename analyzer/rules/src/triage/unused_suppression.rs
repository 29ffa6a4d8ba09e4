//! A suppression comment that silences nothing.

use super::Triage;
use super::suppression::{Allowance, Suppressions};
use crate::rule::rule;
use threadchart_ir::Flags;
use threadchart_pcfg::{Finding, Pcfg};

rule! {
    /// A suppression comment silences no finding.
    ///
    /// Either the fault was mended, and the comment would hide its return, or the comment is on the
    /// wrong line. It is not reported where the finding could not have been made: with `--entry`,
    /// for a rule that is off, or in code that is not built.
    ///
    /// ## Reported
    ///
    /// ```rust
    /// use std::sync::Mutex;
    ///
    /// pub fn reset(level: &Mutex<u32>) {
    ///     // threadchart: allow(double-lock) the first guard is gone by now
    ///     *level.lock().unwrap() = 0;
    /// }
    /// ```
    ///
    /// ## Instead
    ///
    /// ```rust
    /// use std::sync::Mutex;
    ///
    /// pub fn reset(level: &Mutex<u32>) {
    ///     *level.lock().unwrap() = 0;
    /// }
    /// ```
    "unused-suppression", Warning
}

pub(super) fn find(
    pcfg: &Pcfg,
    suppressions: &Suppressions,
    triage: &Triage,
) -> impl Iterator<Item = Finding> {
    let is_unused = move |allowance: &&Allowance| {
        let file = &pcfg.workspace.files[allowance.at.file];
        !allowance.is_used
            && file.in_scope
            && !triage.policy.is_off(allowance.rule.name)
            && (triage.covers)(&file.path)
            && is_built(pcfg, allowance)
    };
    let unused = suppressions.allowances.iter().filter(is_unused);
    unused.map(|Allowance { rule, at, .. }| {
        let message = format!("there is no `{}` finding to suppress here", rule.name);
        Finding {
            help: "remove the suppression, or move it to a line of the finding".to_owned(),
            ..RULE.finding(*at, rule.name.to_owned(), message)
        }
    })
}

fn is_built(pcfg: &Pcfg, allowance: &Allowance) -> bool {
    let function = pcfg.function_at(allowance.at);
    let own = function.map_or(Flags::empty(), |it| pcfg.workspace.function(it).flags);
    !(own | pcfg.file_flags[allowance.at.file]).contains(Flags::NOT_BUILT)
}
