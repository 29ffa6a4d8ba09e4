//! Finds deadlocks, lost signals and races in the graph.
//!
//! Each rule is a file in `rules`. Requirements say "may", but findings say "will": a rule stays
//! silent unless it can name the threads, the objects and the path.

mod body;
mod context;
mod feasible;
mod lock_order;
mod nesting;
mod preemption;
mod races;
mod retest;
mod route;
mod rule;
mod rules;
mod throwing;
pub mod triage;
mod waiting;
mod witness;
mod wrappers;

pub use rule::{Rule, UnknownRule};
pub use rules::RULES;

use context::Context;
use rayon::prelude::*;
use threadchart_pcfg::{Finding, Pcfg};

/// The findings of `rules` that have a place under the user's paths, sorted by place.
pub fn check(pcfg: &Pcfg, rules: &[&Rule]) -> Vec<Finding> {
    let context = Context::new(pcfg);
    let searches = rules.par_iter().filter_map(|rule| rule.find);
    let found = searches.flat_map_iter(|find| find(&context));
    let in_scope = found.filter_map(|finding| context.placed_in_scope(finding));
    let mut findings: Vec<_> = in_scope.collect();
    findings.sort_by_key(|it| (it.location, it.rule));
    findings.dedup_by(|a, b| (a.location, a.rule, &a.subject) == (b.location, b.rule, &b.subject));
    findings
}
