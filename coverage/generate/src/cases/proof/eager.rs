//! Spares the orders of steps that no other thread can notice.

use crate::cases::stage::{Move, Stage};
use rustc_hash::FxHashMap;
use threadchart_explore::{Overflow, Packed, Regions, Repacking, Successors, System, Update};
use threadchart_machine::{Deed, RegionId, VariableId};

/// While some thread has only private steps before it, that thread alone moves. Every transition
/// that could fire still can, in the same order with the others that threads can notice.
pub struct Eager<'a> {
    pub packed: Packed<'a>,
    /// For each command: its region, if all the steps from its source are private.
    private: Vec<Option<RegionId>>,
}

impl<'a> Eager<'a> {
    pub fn new(stage: &Stage, regions: &'a Regions) -> Self {
        let commands = &regions.commands.commands;
        let variables = |place: usize| {
            let mut all = Vec::new();
            commands[place].guard.each_variable(&mut |it| all.push(it));
            Update::each_variable(&commands[place].updates, &mut |it| all.push(it));
            all
        };
        let step = |place: usize| -> Move { commands[place].label.index() };
        let mut users: FxHashMap<VariableId, Option<RegionId>> = FxHashMap::default();
        for place in 0..commands.len() {
            let region = Some(stage.mover(step(place)));
            for variable in variables(place) {
                let user = users.entry(variable).or_insert(region);
                *user = user.filter(|_| *user == region);
            }
        }
        let mut is_noticed = vec![false; stage.slots()];
        for place in 0..commands.len() {
            let (transition, region) = (stage.transition(step(place)), stage.mover(step(place)));
            let is_control = |it: &VariableId| it.index() >= stage.traced.chart.variables.len();
            is_noticed[stage.slot(transition.source)] |=
                !matches!(stage.trace(step(place)).deed, Deed::Quiet | Deed::Calls)
                    || stage.ends_thread(step(place))
                    || variables(place)
                        .iter()
                        .any(|it| is_control(it) || users[it] != Some(region));
            // Each cycle has a step back, and there the other threads get their turn.
            is_noticed[stage.slot(transition.target())] |= transition.target() <= transition.source;
        }
        let private = (0..commands.len()).map(step).map(|it| {
            (!is_noticed[stage.slot(stage.transition(it).source)]).then(|| stage.mover(it))
        });
        Self {
            packed: Packed::new(&regions.commands),
            private: private.collect(),
        }
    }
}

impl System for Eager<'_> {
    fn initial(&self) -> Vec<u64> {
        self.packed.initial()
    }

    fn successors(&self, state: &[u64], out: &mut Successors) {
        let mut enabled = smallvec::SmallVec::<[usize; 32]>::new();
        self.packed.each_enabled(state, |it| enabled.push(it));
        let first = enabled.iter().find_map(|&it| self.private[it]);
        for command in enabled
            .into_iter()
            .filter(|&it| first.is_none() || self.private[it] == first)
        {
            self.packed.fire(command, state, out);
        }
    }

    fn is_proper_end(&self, state: &[u64]) -> bool {
        self.packed.is_proper_end(state)
    }

    fn widen(&mut self, overflows: &[Overflow]) -> Option<Repacking> {
        self.packed.widen(overflows)
    }
}
