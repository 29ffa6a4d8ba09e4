//! The functions that one component calls or starts in another.

use super::{ComponentId, Link, Reach, Survey};
use rayon::prelude::*;
use threadchart_ir::{FunctionRef, InstructionRef};
use threadchart_pcfg::{Basis, EventKind, Frame, FrameId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Call {
    from: ComponentId,
    callee: FunctionRef,
    starts: bool,
    at: InstructionRef,
}

pub(super) fn links(survey: &Survey) -> Vec<Link> {
    let frames = survey.frames.par_iter();
    let mut calls: Vec<_> = frames.flat_map_iter(|it| calls_of(survey, it)).collect();
    calls.par_sort_unstable();
    calls.dedup();
    let key = |call: &Call| (call.from, call.callee, call.starts);
    let links = calls.par_chunk_by(|a, b| key(a) == key(b)).map(|calls| {
        let (from, callee, starts) = key(&calls[0]);
        let (kind, threads) = match starts {
            true => ("start", Reach::Between),
            false => ("call", Reach::Within),
        };
        Link {
            from,
            to: survey.component(callee).index(),
            kind,
            name: survey.context.pcfg.workspace.function_name(callee),
            object: None,
            threads,
            givers: calls.iter().map(|it| survey.site(it.at)).collect(),
            takers: Vec::new(),
        }
    });
    links.collect()
}

fn calls_of(survey: &Survey, frame: &Frame) -> Vec<Call> {
    let (pcfg, function) = (survey.context.pcfg, frame.function);
    let from = survey.component(function);
    let mut calls = Vec::new();
    for event in &frame.events {
        let mut add = |target: &FrameId, starts| {
            let callee = pcfg.frames[*target].function;
            if survey.component(callee) != from
                && survey.is_product(callee)
                && survey.is_in_scope([function, callee])
            {
                let instruction = event.at;
                calls.push(Call {
                    from,
                    callee,
                    starts,
                    at: InstructionRef {
                        function,
                        instruction,
                    },
                });
            }
        };
        match &event.kind {
            EventKind::Call { targets, .. } if event.basis != Basis::Initializes => {
                targets.iter().for_each(|it| add(it, false));
            }
            EventKind::Spawn { threads } => {
                let entries = threads.iter().flat_map(|&it| &pcfg.threads[it].entries);
                entries.for_each(|it| add(it, true));
            }
            _ => {}
        }
    }
    calls
}
