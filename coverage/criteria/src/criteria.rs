//! A module for each criterion, and the order in which they run.

mod all_c_uses;
mod all_comm_uses;
mod all_defs;
mod all_edges;
mod all_edges_s;
mod all_nodes;
mod all_nodes_r;
mod all_nodes_s;
mod all_p_uses;
mod all_s_c_uses;
mod all_s_p_uses;
mod all_s_uses;
mod decision;
mod lock_contention;
mod mcdc;
mod statement;

mod decisions;
mod ends;
mod pair;

use crate::Criterion::{self, *};
use crate::dataflow::{DefUse, Messages};
use crate::sink::Sink;
use crate::survey::{Subject, Survey};
use std::cell::LazyCell;
use threadchart_ir::FileId;

pub fn within_function(subject: &Subject, sink: &mut Sink) {
    let chains = LazyCell::new(|| DefUse::new(subject.survey.pcfg, subject.at, &subject.graph));
    let decisions = LazyCell::new(|| decisions::of(subject));
    for criterion in requested(subject.survey) {
        match criterion {
            AllNodes => all_nodes::require(subject, sink),
            AllEdges => all_edges::require(subject, sink),
            AllDefs => all_defs::require(subject, &chains, sink),
            AllCUses => all_c_uses::require(subject, &chains, sink),
            AllPUses => all_p_uses::require(subject, &chains, sink),
            Statement => statement::require(subject, sink),
            Decision => decision::require(subject, &decisions, sink),
            Mcdc => mcdc::require(subject, &decisions, sink),
            _ => {}
        }
    }
}

pub fn within_file(survey: &Survey, file: FileId, sink: &mut Sink) {
    if survey.wants(AllNodes) {
        all_nodes::list_switched_off(survey, file, sink);
    }
}

pub fn between_threads(survey: &Survey) -> Sink {
    let messages = LazyCell::new(|| Messages::new(survey));
    let sinks = requested(survey).filter_map(|criterion| match criterion {
        AllNodesS => Some(all_nodes_s::require(survey)),
        AllNodesR => Some(all_nodes_r::require(survey)),
        AllEdgesS => Some(all_edges_s::require(survey)),
        AllSUses => Some(all_s_uses::require(survey, &messages)),
        AllSCUses => Some(all_s_c_uses::require(survey, &messages)),
        AllSPUses => Some(all_s_p_uses::require(survey, &messages)),
        AllCommUses => Some(all_comm_uses::require(survey)),
        LockContention => Some(lock_contention::require(survey)),
        AllNodes | AllEdges | AllDefs | AllCUses | AllPUses | Statement | Decision | Mcdc => None,
    });
    sinks.fold(Sink::new(survey.detail), Sink::merge)
}

/// Each once, however often the request names it.
fn requested(survey: &Survey) -> impl Iterator<Item = Criterion> {
    Criterion::ALL.into_iter().filter(|&it| survey.wants(it))
}
