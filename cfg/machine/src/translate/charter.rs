//! Chooses the programs and threads of a chart.

use super::budget::{BUDGET, Budget, Cast, Program};
use super::cast;
use super::data::{Data, Protection, Slot, settle};
use super::envelope::{Doubt, Envelope};
use super::environment::{Environment, Missing};
use super::focus::Focus;
use super::inline::Inliner;
use super::runner::{Order, Runner, synchronises};
use super::scope::Scope;
use super::shown::Shown;
use super::step::Routine;
use super::trace::TracedChart;
use super::writer::Writer;
use crate::Approximation;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use threadchart_pcfg::{Pcfg, ProgramId, ProgramKind, Selection, ThreadKind};

/// Whether charts have the flags and counters that decide branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracking {
    Data,
    ControlOnly,
}

/// Draws the charts of one graph.
pub struct Charter<'a> {
    pub pcfg: &'a Pcfg,
    environment: Environment<'a>,
    data: Data,
    /// For the charts that do without.
    no_data: Data,
    shown: Shown,
}

impl<'a> Charter<'a> {
    pub fn new(pcfg: &'a Pcfg) -> Self {
        Self::tracking(pcfg, Tracking::Data)
    }

    pub fn tracking(pcfg: &'a Pcfg, tracking: Tracking) -> Self {
        Self {
            pcfg,
            environment: Environment::new(pcfg),
            data: match tracking {
                Tracking::Data => Data::new(pcfg),
                Tracking::ControlOnly => Data::default(),
            },
            no_data: Data::default(),
            shown: Shown::default(),
        }
    }

    /// Its whole charts and its envelopes then have this code too.
    pub fn showing(self, shown: Shown) -> Self {
        Self { shown, ..self }
    }

    /// The [`super::statechart`].
    pub fn whole(&self, selection: &Selection) -> TracedChart {
        let data = if selection.is_all() {
            &self.data
        } else {
            &self.no_data
        };
        let mut scope = Scope::new(self.pcfg, selection, data);
        scope.shown = Some(&self.shown);
        let mut inliner = Inliner::new(&scope);
        let programs = programs(self.pcfg, selection);
        let mut writer = Writer::new(&scope, programs.len());
        let mut budget = Budget::among(programs.len());
        for program in &programs {
            match budget.cast(program, &mut inliner) {
                Some(cast) => self.stage(&scope, program.id, cast, &mut writer),
                None => writer.note(Approximation::ProgramLeftOut),
            }
        }
        writer.finish()
    }

    /// A chart of one program, in which no callee is shared.
    pub fn focused(&self, focus: &Focus) -> TracedChart {
        let (pcfg, selection) = (self.pcfg, Selection::all());
        let mut scope = Scope::new(pcfg, &selection, &self.data);
        scope.focus = Some(focus);
        let mut inliner = Inliner::new(&scope);
        let mut writer = Writer::new(&scope, 1);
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
            cast.add(runner, focus.budget, &mut inliner);
        }
        if !focus.calls.is_empty() {
            let caller = Runner::of_functions(pcfg, focus.calls.iter().copied());
            cast.add(caller, focus.budget, &mut inliner);
        }
        let others = pcfg.threads.iter_enumerated().filter(|(id, thread)| {
            let is_near = focus.program.is_none_or(|it| thread.programs.contains(&it));
            is_near && !focus.threads.contains(id)
        });
        cast.missing.threads = others.map(|it| it.0).collect();
        self.stage(&scope, focus.program, cast, &mut writer);
        writer.finish()
    }

    /// A chart that has every run of the program, as far as the envelope's objects go, unless it
    /// can take a transition that overflows or starts unasked.
    pub fn enveloping(&self, envelope: &Envelope) -> Result<TracedChart, Doubt> {
        let (selection, focus) = (Selection::all(), Focus::default());
        let data = if envelope.has_data {
            &self.data
        } else {
            &self.no_data
        };
        let mut scope = Scope::new(self.pcfg, &selection, data);
        (scope.focus, scope.envelope) = (Some(&focus), Some(envelope));
        scope.shown = Some(&self.shown);
        let mut inliner = Inliner::new(&scope);
        let mut writer = Writer::new(&scope, 1);
        let mut cast = Cast::default();
        for &thread in &envelope.threads {
            let runner = Runner::of_thread(self.pcfg, thread);
            let budget = BUDGET.saturating_sub(cast.cost) / runner.instances;
            cast.add(runner, budget, &mut inliner);
        }
        let doubts = [
            (cast.missing.calls, Doubt::TooLarge),
            (cast.missing.recursion, Doubt::Recursion),
            (inliner.lacks_runs(), Doubt::Cleanup),
        ];
        if let Some((_, doubt)) = doubts.into_iter().find(|it| it.0) {
            return Err(doubt);
        }
        self.stage(&scope, Some(envelope.program), cast, &mut writer);
        Ok(writer.finish())
    }

    fn stage(
        &self,
        scope: &Scope,
        program: Option<ProgramId>,
        mut cast: Cast,
        writer: &mut Writer,
    ) {
        let hidden = scope
            .data
            .shared_slots()
            .filter(|it| hides(scope, &cast.missing, it));
        let hidden: FxHashSet<_> = hidden.collect();
        for member in &mut cast.members {
            settle(&mut member.track, &|it| hidden.contains(it));
        }
        cast.approximations.iter().for_each(|&it| writer.note(it));
        cast::connect(&mut cast.members);
        let environment = self.environment.member(&cast.members, &cast.missing);
        cast.members.extend(environment);
        writer.program(program, &cast.members, &cast.missing);
    }
}

/// Whether the chart may miss a write of the slot, or must not count on the order of its writes.
fn hides(scope: &Scope, missing: &Missing, slot: &Slot) -> bool {
    let Some(shared) = scope.data.shared(slot) else {
        return false;
    };
    let is_message = matches!(slot, Slot::Message(..) | Slot::Backlog(_));
    let is_missing = |thread| missing.threads.binary_search(&thread).is_ok();
    missing.calls
        || missing.recursion
        || shared
            .writers
            .iter()
            .any(|&it| scope.pcfg.threads_of(it).any(is_missing))
        || scope.envelope.is_some_and(|envelope| match *slot {
            Slot::Content(lock, ..) => !envelope.shows(lock),
            _ => {
                is_message
                    || shared.protection != Protection::Atomic
                        && !shared.locks.iter().any(|&it| envelope.shows(it))
            }
        })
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
