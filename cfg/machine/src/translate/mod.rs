//! From a parallel control-flow graph to a statechart.
//!
//! The events of a frame become [`stages`], which are laid into its flow graph as a [`script`].
//! [`inline`] copies scripts into a [`track`] for each thread, and [`encode`] turns the steps of a
//! program's tracks into guarded transitions.

mod cast;
mod drain;
mod encode;
mod environment;
mod focus;
mod holding;
mod inline;
mod runner;
mod scope;
mod script;
mod stages;
mod step;
mod trace;
mod track;
mod twins;
mod verdict;
mod wording;
mod writer;

pub use focus::Focus;
pub use trace::*;
pub(crate) use wording::brief;
pub use wording::describe_branch;

use crate::{Approximation, Statechart};
use cast::Member;
use environment::{Environment, Missing};
use inline::Inliner;
use runner::{Order, Runner, synchronises};
use scope::Scope;
use std::collections::BTreeMap;
use step::Routine;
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
    Charter::new(pcfg).whole(selection).chart
}

/// Draws the charts of one graph.
pub struct Charter<'a> {
    pub pcfg: &'a Pcfg,
    environment: Environment<'a>,
}

impl<'a> Charter<'a> {
    pub fn new(pcfg: &'a Pcfg) -> Self {
        let environment = Environment::new(pcfg);
        Self { pcfg, environment }
    }

    /// The [`statechart`].
    pub fn whole(&self, selection: &Selection) -> TracedChart {
        let scope = Scope::new(self.pcfg, selection);
        let mut inliner = Inliner::new(&scope);
        let programs = programs(self.pcfg, selection);
        let mut writer = Writer::new(self.pcfg, programs.len());
        let mut left = BUDGET;
        for (index, program) in programs.iter().enumerate() {
            let budget = left / (programs.len() - index).min(PROGRAM_SHARES);
            if budget < LEAST_BUDGET * program.runners.len().min(LEAST_THREADS) {
                writer.note(Approximation::ProgramLeftOut);
                continue;
            }
            let (cast, cost) = cast_of(program, budget, &mut inliner, &mut writer);
            left = left.saturating_sub(cost);
            self.stage(program.id, cast, &mut writer);
        }
        writer.finish()
    }

    /// A chart of one program, in which no callee is shared.
    pub fn focused(&self, focus: &Focus) -> TracedChart {
        let (pcfg, selection) = (self.pcfg, Selection::all());
        let mut scope = Scope::new(pcfg, &selection);
        scope.focus = Some(focus);
        let mut inliner = Inliner::new(&scope);
        let mut writer = Writer::new(pcfg, 1);
        let mut cast = Cast::default();
        for &thread in &focus.threads {
            let mut runner = Runner::of_thread(pcfg, thread);
            // Of a library's many entries, those in focus must not be crowded out.
            let is_other = |it: &Routine| !it.frame.is_some_and(|it| scope.is_in_focus(it));
            if runner.order == Order::Any {
                runner
                    .entries
                    .retain(|it| !is_other(it) || it.frame.is_some_and(|it| scope.matters(it)));
                runner.entries.sort_by_key(is_other);
            }
            cast.add(runner, focus.budget, &mut inliner, &mut writer);
        }
        if !focus.calls.is_empty() {
            let caller = Runner::of_functions(pcfg, focus.calls.iter().copied());
            cast.add(caller, focus.budget, &mut inliner, &mut writer);
        }
        let others = pcfg.threads.iter_enumerated().filter(|(id, thread)| {
            let is_near = focus.program.is_none_or(|it| thread.programs.contains(&it));
            is_near && !focus.threads.contains(id)
        });
        cast.missing.threads = others.map(|it| it.0).collect();
        self.stage(focus.program, cast, &mut writer);
        writer.finish()
    }

    fn stage(&self, program: Option<ProgramId>, mut cast: Cast, writer: &mut Writer) {
        cast::connect(&mut cast.members);
        let environment = self.environment.member(&cast.members, &cast.missing);
        cast.members.extend(environment);
        writer.program(program, &cast.members, &cast.missing);
    }
}

struct Program {
    id: Option<ProgramId>,
    runners: Vec<Runner>,
    unselected: Vec<ThreadId>,
}

#[derive(Default)]
struct Cast {
    members: Vec<Member>,
    missing: Missing,
}

impl Cast {
    /// `budget` is for each instance. Returns what all of them cost.
    fn add(
        &mut self,
        runner: Runner,
        budget: usize,
        inliner: &mut Inliner,
        writer: &mut Writer,
    ) -> usize {
        let inlined = inliner.inline(&runner, budget);
        let has = |approximation| inlined.approximations.contains(&approximation);
        self.missing.calls |= has(Approximation::CallLeftOut);
        self.missing.returns |= has(Approximation::SharedCallee);
        let capped = runner.is_capped.then_some(Approximation::FewerInstances);
        for approximation in inlined.approximations.into_iter().chain(capped) {
            writer.note(approximation);
        }
        let cost = inlined.cost * runner.instances;
        self.members.push(Member::new(runner, inlined.track));
        cost
    }
}

/// Mains first, then the library, then tests.
fn programs(pcfg: &Pcfg, selection: &Selection) -> Vec<Program> {
    let mut shown = selection.shown_threads(pcfg);
    if selection.is_all() {
        // A library's users are of interest only where they synchronise.
        shown.retain(|&it| pcfg.threads[it].kind != ThreadKind::Caller || synchronises(pcfg, it));
    }
    if shown.is_empty() && selection.is_all() {
        let runner = Some(Runner::of_all_functions(pcfg)).filter(|it| !it.entries.is_empty());
        let program = runner.map(|runner| Program {
            id: None,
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
                    id: Some(id),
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

/// The threads that fit the budget, and what they cost.
fn cast_of(
    program: &Program,
    budget: usize,
    inliner: &mut Inliner,
    writer: &mut Writer,
) -> (Cast, usize) {
    let mut cast = Cast::default();
    cast.missing.threads.clone_from(&program.unselected);
    let mut spent = 0;
    for (index, runner) in program.runners.iter().enumerate() {
        if spent >= budget {
            writer.note(Approximation::ThreadLeftOut);
            cast.missing.threads.extend(runner.thread);
            continue;
        }
        // The threads of lower precedence get one share between them.
        let rest = &program.runners[index..];
        let peers = rest.partition_point(|it| it.precedence == runner.precedence);
        let share = (budget - spent) / (peers + 1).min(rest.len()).min(THREAD_SHARES);
        let share = (share / runner.instances).max(LEAST_BUDGET);
        spent += cast.add(runner.clone(), share, inliner, writer);
    }
    cast.missing.threads.sort_unstable();
    (cast, spent)
}
