//! All the states of an envelope, with what each firing means for the synchronisation edges.

use super::eager::Eager;
use crate::cases::goal::Meeting;
use crate::cases::stage::{Move, Stage};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use threadchart_explore::{
    Condition, DEFAULT_HEADROOM, Exceptions, Limits, Packed, ProcessId, Regions, flatten,
};
use threadchart_machine::{Deed, Doubt, Guard, Statechart};
use threadchart_pcfg::EdgeKind;

pub struct Space {
    /// Sorted by source.
    pub firings: Vec<Firing>,
    /// Where each state's firings begin; then their number.
    starts: Vec<usize>,
    pub fired: FixedBitSet,
    /// Each notification, with each wait that it can end.
    pub wakings: FxHashSet<Meeting>,
}

#[derive(Clone, Copy)]
pub struct Firing {
    pub step: u32,
    pub target: u32,
    pub note: Note,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Note {
    None,
    /// It re-enters a lock, or counts down a latch that is open.
    Idle,
    /// It sends behind so many messages.
    Behind(u8),
}

impl Space {
    /// Also returns how many states it has stored.
    pub fn new(stage: &Stage, most_states: usize) -> (Result<Self, Doubt>, usize) {
        let chart = &stage.traced.chart;
        let mut regions = Regions::new(chart, Statechart::ROOT, Exceptions::Taken);
        regions.commands.limit_counters(DEFAULT_HEADROOM);
        let reader = Reader {
            stage,
            regions: &regions,
            guards: chart
                .transitions
                .iter()
                .map(|it| regions.condition(&it.guard))
                .collect(),
            idle: stage
                .traced
                .traces
                .iter()
                .map(|it| regions.condition(&idles(&it.deed)))
                .collect(),
        };
        let mut space = Self {
            firings: Vec::new(),
            starts: Vec::new(),
            fired: FixedBitSet::with_capacity(chart.transitions.len()),
            wakings: FxHashSet::default(),
        };
        let mut system = Eager::new(stage, &regions);
        let flat = flatten(
            &mut system,
            Limits::of_states(most_states),
            |system, (source, state), label, target| {
                let step = label.index();
                space.starts.resize(source.index() + 1, space.firings.len());
                space.fired.insert(step);
                space
                    .wakings
                    .extend(reader.wakings(&system.packed, state, step));
                space.firings.push(Firing {
                    step: label.raw(),
                    target: target.raw(),
                    note: reader.note(&system.packed, state, step),
                });
            },
        );
        space.starts.resize(flat.machine + 1, space.firings.len());
        let verdict = match flat.limit {
            _ if space.fired.ones().any(|it| stage.loses_thread(it)) => Err(Doubt::ManyInstances),
            Some(_) => Err(Doubt::TooManyStates),
            None => Ok(space),
        };
        (verdict, flat.machine)
    }

    pub fn states(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn firings_from(&self, state: usize) -> &[Firing] {
        &self.firings[self.starts[state]..self.starts[state + 1]]
    }
}

fn idles(deed: &Deed) -> Guard {
    match deed {
        Deed::Locks { reenters, .. } => reenters.clone(),
        Deed::CountsDown { contributes, .. } => !contributes.clone(),
        _ => Guard::Constant(false),
    }
}

struct Reader<'a> {
    stage: &'a Stage<'a>,
    regions: &'a Regions<'a>,
    /// One of each for each transition.
    guards: Vec<Condition>,
    idle: Vec<Condition>,
}

impl Reader<'_> {
    fn note(&self, packed: &Packed, state: &[u64], step: Move) -> Note {
        match self.stage.trace(step).deed {
            Deed::Sends { backlog: None, .. } => Note::Behind(0),
            Deed::Sends {
                backlog: Some(backlog),
                ..
            } => {
                let (ahead, most) = (
                    packed.read(state, backlog),
                    self.stage.traced.chart.variables[backlog].most,
                );
                // The greatest count stands for all above it.
                let exact = u8::try_from(ahead).ok().filter(|_| Some(ahead) != most);
                exact.map_or(Note::None, Note::Behind)
            }
            _ if packed.holds(state, &self.idle[step]) => Note::Idle,
            _ => Note::None,
        }
    }

    /// A thread waits where its way on is a wait that cannot end yet.
    fn wakings(&self, packed: &Packed, state: &[u64], step: Move) -> Vec<Meeting> {
        let (stage, trace) = (self.stage, self.stage.trace(step));
        let (Deed::Notifies(condition, woken), Some(from)) = (&trace.deed, trace.site) else {
            return Vec::new();
        };
        let waiters = stage
            .program
            .regions
            .indices()
            .filter(|&it| woken.is_none_or(|woken| woken == it));
        let places = waiters.map(|it| {
            self.regions
                .state_of(ProcessId::new(it.index()), |it| packed.read(state, it))
        });
        let waits = places.flat_map(|it| stage.moves_from(it)).filter(|&it| {
            matches!(&stage.trace(it).deed, Deed::Passes(all) if all.contains(condition))
                && !packed.holds(state, &self.guards[it])
        });
        let kind = EdgeKind::Signal;
        waits
            .filter_map(|it| {
                Some(Meeting {
                    kind,
                    from,
                    to: stage.trace(it).site?,
                })
            })
            .collect()
    }
}
