//! Finds a schedule that deadlocks a small program, and that takes nothing for granted.

use super::plan::whole_program;
use super::position::Position;
use super::stage::{Move, Stage};
use super::story::{Step, parts};
use threadchart_explore::{DEFAULT_HEADROOM, Exceptions, Limits, Reduction, Regions, deadlocks};
use threadchart_ir::Location;
use threadchart_machine::{Charter, Deed, Doubt, EffectKind, Envelope, Repose, Statechart};
use threadchart_pcfg::{Pcfg, ProgramId, ThreadId};

pub struct Deadlock {
    /// Each thread that has not ended, with the operation that it is blocked at.
    pub stuck: Vec<(ThreadId, Location)>,
    /// The operations and branches that lead there.
    pub steps: Vec<Step>,
}

/// `None` unless the chart follows each object exactly, and on the way to its nearest deadlock no
/// thread has a choice of steps, so that the schedule alone leads there.
pub fn real_deadlock(
    charter: &Charter,
    program: ProgramId,
    most_states: usize,
) -> Option<Deadlock> {
    let pcfg = charter.pcfg;
    follows_exactly(pcfg, program).ok()?;
    let traced = charter.focused(&whole_program(pcfg, program));
    let stage = Stage::new(
        pcfg,
        &traced,
        traced.programs.first().filter(|it| it.is_whole)?,
    );
    let mut regions = Regions::new(&traced.chart, Statechart::ROOT, Exceptions::LeftOut);
    regions.commands.limit_counters(DEFAULT_HEADROOM);
    let limits = Limits::of_states(most_states);
    let witness = deadlocks(&regions.commands, Reduction::On, limits, &|_| ()).witness?;
    let (mut position, mut steps) = (Position::initial(&stage), Vec::new());
    for step in witness.labels.iter().map(|it| it.index()) {
        let told = parts(&stage, &position, step);
        is_forced(&stage, &position, step, &told).then_some(())?;
        steps.extend(told);
        position.fire(&stage, step);
    }
    let busy = position
        .states
        .iter_enumerated()
        .filter(|it| traced.chart.repose(*it.1) == Repose::Busy);
    let stuck = busy.map(|(region, &state)| {
        let site = stage.moves_from(state).find_map(|it| stage.trace(it).site);
        stage.program.regions[region].thread.zip(site)
    });
    Some(Deadlock {
        stuck: stuck.collect::<Option<_>>()?,
        steps,
    })
}

/// Whether a chart can follow each object of the program as it is.
pub fn follows_exactly(pcfg: &Pcfg, program: ProgramId) -> Result<(), Doubt> {
    let envelope = Envelope::of(pcfg, program)?;
    let mut doubts = envelope.objects.into_values().flatten();
    doubts.next().map_or(Ok(()), Err)
}

/// Whether the thread takes this step as soon as it is let run, whatever its data.
pub fn is_forced(stage: &Stage, position: &Position, step: Move, told: &[Step]) -> bool {
    let others = stage.moves_from(stage.transition(step).source);
    let mut others =
        others.filter(|&it| it != step && stage.effect(it) != Some(EffectKind::Exception));
    told.iter().all(|it| it.reliance.is_none())
        && !others.any(|it| position.allows(stage, it))
        && !stage.loses_thread(step)
        && !matches!(stage.trace(step).deed, Deed::GivesUp | Deed::Strays)
}
