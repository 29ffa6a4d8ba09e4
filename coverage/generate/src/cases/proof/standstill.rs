//! Whether a program's threads can all be stuck at given operations.

use super::eager::Eager;
use super::objects_at;
use crate::cases::plan::whole_program;
use crate::cases::stage::{Move, Stage};
use threadchart_explore::{
    DEFAULT_HEADROOM, Exceptions, Limits, Outcome, ProcessId, Regions, search,
};
use threadchart_machine::{Charter, Deed, Doubt, Envelope, Statechart};
use threadchart_pcfg::{Moment, ProgramId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standstill {
    /// The statechart has a deadlock with a thread at each of the operations.
    InChart,
    /// In no run of the program are they all blocked at once.
    Impossible,
    Undecided,
}

/// Each of its two searches stores at most `most_states`.
pub fn standstill(
    charter: &Charter,
    program: ProgramId,
    operations: &[Moment],
    most_states: usize,
) -> Standstill {
    let (pcfg, limits) = (charter.pcfg, Limits::of_states(most_states));
    let sites: Vec<_> = operations
        .iter()
        .map(|&it| (pcfg.frames[it.0].function, pcfg.location(it)))
        .collect();
    let traced = charter.focused(&whole_program(pcfg, program));
    let stage = Stage::new(pcfg, &traced, &traced.programs[0]);
    let is_at =
        |moves: &[(Move, bool)], site| moves.iter().any(|it| stage.trace(it.0).site == Some(site));
    let is_dead = |moves: &[(Move, bool)]| {
        moves.iter().all(|it| !it.1) && sites.iter().all(|it| is_at(moves, it.1))
    };
    if matches!(
        find(&stage, Exceptions::LeftOut, limits, is_dead),
        Outcome::Found(_)
    ) {
        return Standstill::InChart;
    }
    let traced = Envelope::of(pcfg, program).and_then(|envelope| {
        let mut objects = sites
            .iter()
            .flat_map(|&(function, at)| objects_at(pcfg, function, at));
        let doubt: Option<Doubt> = objects.find_map(|it| *envelope.objects.get(&it)?);
        doubt.map_or_else(|| charter.enveloping(&envelope), Err)
    });
    let Ok(traced) = traced else {
        return Standstill::Undecided;
    };
    let stage = Stage::new(pcfg, &traced, &traced.programs[0]);
    let is_charted = |site| stage.moves().any(|it| stage.trace(it).site == Some(site));
    let is_suspect = |moves: &[(Move, bool)]| {
        let loses_thread = |it: &(Move, bool)| it.1 && stage.loses_thread(it.0);
        let blocks = |site| {
            moves
                .iter()
                .any(|it| stage.trace(it.0).site == Some(site) && may_block(&stage, moves, it.0))
        };
        moves.iter().any(loses_thread) || sites.iter().all(|it| blocks(it.1))
    };
    match sites
        .iter()
        .all(|it| is_charted(it.1))
        .then(|| find(&stage, Exceptions::Taken, limits, is_suspect))
    {
        Some(Outcome::Unreachable) => Standstill::Impossible,
        _ => Standstill::Undecided,
    }
}

/// An envelope lets some sends and joins pass that would wait.
fn may_block(stage: &Stage, moves: &[(Move, bool)], step: Move) -> bool {
    let is_alike = |other: Move| {
        let [own, others] =
            [step, other].map(|it| (stage.mover(it), stage.resources(it), stage.effect(it)));
        own == others
    };
    match stage.trace(step).deed {
        Deed::Sends { .. } | Deed::Withdraws(_) | Deed::Joins { .. } => true,
        _ => moves.iter().filter(|it| is_alike(it.0)).all(|it| !it.1),
    }
}

/// `is_goal` is shown the transitions that leave each state, with whether each can fire.
fn find(
    stage: &Stage,
    exceptions: Exceptions,
    limits: Limits,
    is_goal: impl Fn(&[(Move, bool)]) -> bool,
) -> Outcome {
    let mut regions = Regions::new(&stage.traced.chart, Statechart::ROOT, exceptions);
    regions.commands.limit_counters(DEFAULT_HEADROOM);
    let mut moves = Vec::new();
    let estimate = |system: &Eager, state: &[u64]| {
        let active = |it| regions.state_of(it, |variable| system.packed.read(state, variable));
        let processes = (0..stage.program.regions.len()).map(ProcessId::new);
        moves.clear();
        moves.extend(
            processes
                .map(active)
                .flat_map(|it| stage.moves_from(it))
                .map(|it| (it, false)),
        );
        system.packed.each_enabled(state, |command| {
            let step = regions.commands.commands[command].label.index();
            moves
                .iter_mut()
                .filter(|it| it.0 == step)
                .for_each(|it| it.1 = true);
        });
        Some(u32::from(!is_goal(&moves)))
    };
    search(&mut Eager::new(stage, &regions), limits, estimate).0
}
