//! From a parallel control-flow graph to a statechart.
//!
//! The events of a frame become [`stages`], which are laid into its flow graph as a [`script`].
//! [`inline`] copies scripts into a [`track`] for each thread, and [`encode`] turns the steps of a
//! program's tracks into guarded transitions.

mod cast;
mod drain;
mod encode;
mod environment;
mod holding;
mod inline;
mod runner;
mod scope;
mod script;
mod stages;
mod step;
mod track;
mod twins;
mod verdict;
mod wording;
mod writer;

use crate::{Approximation, Statechart};
use cast::Member;
use environment::{Environment, Missing};
use inline::Inliner;
use runner::{Runner, synchronises};
use scope::Scope;
use std::collections::BTreeMap;
use threadchart_pcfg::{Pcfg, ProgramId, ProgramKind, Selection, ThreadId, ThreadKind};
use writer::Writer;

/// About how many transitions a chart may have.
const BUDGET: usize = 60_000;
/// A program may spend what is left, divided by the programs left, or by this if they are more.
const PROGRAM_SHARES: usize = 4;
/// The same, for a thread within its program.
const THREAD_SHARES: usize = 32;
/// The least that a region is given.
const LEAST_BUDGET: usize = 100;
/// A program is left out unless this many of its threads fit, or all of them.
const LEAST_THREADS: usize = 4;

/// An AND root with an XOR state for each thread, whose guards carry the synchronisation. Several
/// programs are alternatives. The size is bounded, and [`Statechart::approximations`] says what that cost.
pub fn statechart(pcfg: &Pcfg, selection: &Selection) -> Statechart {
    let scope = Scope::new(pcfg, selection);
    let mut inliner = Inliner::new(&scope);
    let environment = Environment::new(pcfg);
    let programs = programs(pcfg, selection);
    let mut writer = Writer::new(pcfg, programs.len());
    let mut left = BUDGET;
    for (index, program) in programs.iter().enumerate() {
        let budget = left / (programs.len() - index).min(PROGRAM_SHARES);
        if budget < LEAST_BUDGET * program.runners.len().min(LEAST_THREADS) {
            writer.note(Approximation::ProgramLeftOut);
            continue;
        }
        let (mut members, missing, cost) = cast_of(program, budget, &mut inliner, &mut writer);
        left = left.saturating_sub(cost);
        cast::connect(&mut members);
        members.extend(environment.member(&members, &missing));
        writer.program(program.name, &members, &missing);
    }
    writer.finish()
}

struct Program<'a> {
    name: &'a str,
    runners: Vec<Runner>,
    unselected: Vec<ThreadId>,
}

/// Mains first, then the library, then tests.
fn programs<'a>(pcfg: &'a Pcfg, selection: &Selection) -> Vec<Program<'a>> {
    let mut shown = selection.shown_threads(pcfg);
    if selection.is_all() {
        // A library's users are of interest only where they synchronise.
        shown.retain(|&it| pcfg.threads[it].kind != ThreadKind::Caller || synchronises(pcfg, it));
    }
    if shown.is_empty() && selection.is_all() {
        let runner = Some(Runner::of_all_functions(pcfg)).filter(|it| !it.entries.is_empty());
        let program = runner.map(|runner| Program {
            name: "",
            runners: vec![runner],
            unselected: Vec::new(),
        });
        return program.into_iter().collect();
    }
    let rank = |program: ProgramId| match pcfg.programs[program].kind {
        ProgramKind::Main => (0, program),
        ProgramKind::Library => (1, program),
        ProgramKind::Test => (2, program),
    };
    let mut programs = BTreeMap::new();
    for &thread in &shown {
        let is_test_thread = pcfg.is_test_thread(thread);
        for &id in &pcfg.threads[thread].programs {
            if is_test_thread || pcfg.programs[id].kind != ProgramKind::Test {
                programs.entry(rank(id)).or_insert_with(|| Program {
                    name: &pcfg.programs[id].name,
                    runners: Vec::new(),
                    unselected: Vec::new(),
                });
            }
        }
    }
    for (id, thread) in pcfg.threads.iter_enumerated() {
        for &program in &thread.programs {
            match programs.get_mut(&rank(program)) {
                Some(program) if shown.binary_search(&id).is_ok() => {
                    program.runners.push(Runner::of_thread(pcfg, id));
                }
                Some(program) => program.unselected.push(id),
                None => {}
            }
        }
    }
    for program in programs.values_mut() {
        program.runners.sort_by_key(|it| it.precedence);
    }
    programs.into_values().collect()
}

/// The threads that fit the budget, what is then missing, and what they cost.
fn cast_of(
    program: &Program,
    budget: usize,
    inliner: &mut Inliner,
    writer: &mut Writer,
) -> (Vec<Member>, Missing, usize) {
    let mut members = Vec::new();
    let mut missing = Missing {
        threads: program.unselected.clone(),
        calls: false,
    };
    let mut spent = 0;
    for (index, runner) in program.runners.iter().enumerate() {
        if spent >= budget {
            writer.note(Approximation::ThreadLeftOut);
            missing.threads.extend(runner.thread);
            continue;
        }
        // The threads of lower precedence get one share between them.
        let rest = &program.runners[index..];
        let peers = rest.partition_point(|it| it.precedence == runner.precedence);
        let share = (budget - spent) / (peers + 1).min(rest.len()).min(THREAD_SHARES);
        let inlined = inliner.inline(runner, (share / runner.instances).max(LEAST_BUDGET));
        spent += inlined.cost * runner.instances;
        missing.calls |= inlined.approximations.contains(&Approximation::CallLeftOut);
        let capped = runner.is_capped.then_some(Approximation::FewerInstances);
        for approximation in inlined.approximations.into_iter().chain(capped) {
            writer.note(approximation);
        }
        members.push(Member::new(runner.clone(), inlined.track));
    }
    missing.threads.sort_unstable();
    (members, missing, spent)
}
