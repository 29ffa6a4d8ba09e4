//! A thread idles until it is spawned, and a join waits for its end.

use super::variables::Key;
use super::{Alternative, Deed, Encoder, RegionId};
use crate::translate::runner::Life;
use crate::translate::step::Outcome;
use crate::translate::track::{Arc, SpotId, Track};
use crate::translate::wording;
use crate::{Action, EffectKind, Guard, VariableId};
use threadchart_pcfg::{Instances, ThreadId};

impl Encoder<'_> {
    pub(super) fn spawn(&self, threads: &[ThreadId]) -> Vec<Alternative> {
        let mut alternatives = Vec::new();
        for regions in threads.iter().map(|&it| self.regions_of(it)) {
            let Some(&first) = regions.first() else {
                continue;
            };
            match self.region(first).member.runner.life {
                Life::FromTheOutset => {}
                Life::StartedOnce => {
                    let idle = Guard::In(self.region(first).state(Track::FIRST));
                    let is_fresh = Guard::all([idle, self.running(first).is(0)]);
                    let starts = Action::when(is_fresh, self.launch(first));
                    alternatives.push(self.spawns(first).then([starts]));
                }
                Life::StartedOften => self.spawn_instance(regions, &mut alternatives),
            }
        }
        if alternatives.is_empty() || threads.iter().any(|&it| self.is_missing(it)) {
            let description = "starts a thread that is not in the chart";
            alternatives.push(Alternative::new(description.to_owned()));
        }
        alternatives
    }

    /// The new instance takes the first region that is free.
    fn spawn_instance(&self, regions: &[RegionId], alternatives: &mut Vec<Alternative>) {
        let all_run =
            |regions: &[RegionId]| Guard::all(regions.iter().map(|&it| self.running(it).is(1)));
        for (index, &region) in regions.iter().enumerate() {
            let is_next = Guard::all([all_run(&regions[..index]), self.running(region).is(0)]);
            alternatives.push(self.spawns(region).when(is_next).then(self.launch(region)));
        }
        let name = wording::brief(&self.region(regions[0]).member.runner.name);
        let surplus = Alternative::new(format!("starts {name}, with no region left for it"));
        alternatives.push(surplus.when(all_run(regions)).doing(Deed::Overflows));
    }

    fn spawns(&self, id: RegionId) -> Alternative {
        let region = self.region(id);
        let description = format!("starts {}", region.description);
        Alternative::with_effect(EffectKind::Spawn, vec![region.name.clone()], description)
            .doing(Deed::Spawns(id))
    }

    fn launch(&self, region: RegionId) -> Vec<Action> {
        let mut actions = vec![self.running(region).set(1)];
        actions.extend(self.open_ends_of(region));
        actions
    }

    /// The environment starts a thread that no one in the chart does, but only once.
    pub(super) fn start(&self, me: RegionId, from: SpotId) -> Option<Alternative> {
        let region = self.region(me);
        let (description, guard, deed) = match (region.member.is_spawned, from == Track::FIRST) {
            (true, _) => ("begins", self.running(me).is(1), Deed::Starts),
            (false, true) => (
                "is started by the environment",
                Guard::TRUE,
                Deed::StartsUnasked,
            ),
            (false, false) => return None,
        };
        let subjects = vec![region.name.clone()];
        let starts = Alternative::with_effect(EffectKind::Start, subjects, description.to_owned())
            .doing(deed);
        Some(match self.executor(me) {
            Some(busy) => starts.when(guard).when(busy.is(0)).then([busy.set(1)]),
            None => starts.when(guard),
        })
    }

    pub(super) fn end_thread(&self, me: RegionId, arc: &Arc) -> Vec<Action> {
        let member = self.region(me).member;
        if arc.to != member.track.end() || member.is_environment() {
            return Vec::new();
        }
        let mut actions = self.free_all(me);
        actions.extend(member.is_spawned.then(|| self.running(me).set(0)));
        actions.extend(self.executor(me).map(|busy| busy.set(0)));
        actions
    }

    pub(super) fn join(
        &self,
        me: RegionId,
        threads: &[ThreadId],
        all: bool,
        outcome: Outcome,
    ) -> Alternative {
        let regions = threads.iter().flat_map(|&it| self.regions_of(it));
        let regions: Vec<_> = regions.copied().filter(|&it| it != me).collect();
        // A thread that was never started is not waited for.
        let mut passes = Guard::all(regions.iter().map(|&it| self.is_at_rest(it)));
        if !all && regions.len() > 1 {
            let ended = regions.iter().map(|&it| self.has_ended(it));
            passes = Guard::any(ended.chain([passes]));
        }
        if !all && self.scope.is_envelope() {
            // The instance that is meant may have ended, and left its region to another.
            let is_one = |&it: &ThreadId| self.pcfg.threads[it].instances == Instances::One;
            let rests = regions.iter().map(|&it| self.is_at_rest(it));
            passes =
                Guard::any(rests.chain([passes, Guard::Constant(!threads.iter().all(is_one))]));
        }
        let is_unsure = threads.iter().any(|&it| self.is_missing(it));
        let (kind, verb, guard) = match outcome {
            Outcome::Done => {
                let guard = Guard::any([Guard::Constant(is_unsure && !all), passes]);
                (EffectKind::Join, "joins", guard)
            }
            _ => {
                let is_unsure = is_unsure || !all && regions.len() > 1;
                let guard = Guard::any([Guard::Constant(is_unsure), self.fails(!passes)]);
                (EffectKind::Refused, "gives up on", guard)
            }
        };
        let names: Vec<_> = threads
            .iter()
            .map(|&it| &*self.pcfg.threads[it].name)
            .collect();
        let names = wording::brief(&names.join(if all { " and " } else { " or " }));
        let subjects = regions.iter().map(|&it| self.region(it).name.clone());
        let joins = Alternative::with_effect(kind, subjects.collect(), format!("{verb} {names}"));
        match outcome {
            Outcome::Done => joins.when(guard).doing(Deed::Joins { regions, all }),
            _ => joins.when(guard),
        }
    }

    fn is_at_rest(&self, id: RegionId) -> Guard {
        match self.region(id).member.is_spawned {
            true => self.running(id).is(0),
            false => self.has_ended(id),
        }
    }

    fn has_ended(&self, id: RegionId) -> Guard {
        let region = self.region(id);
        let member = region.member;
        let restarts = member.is_spawned && member.runner.life == Life::StartedOften;
        let at_end = Guard::In(region.state(member.track.end()));
        Guard::all(
            [at_end]
                .into_iter()
                .chain(restarts.then(|| self.running(id).is(0))),
        )
    }

    fn is_missing(&self, thread: ThreadId) -> bool {
        self.missing.threads.binary_search(&thread).is_ok()
    }

    fn regions_of(&self, thread: ThreadId) -> &[RegionId] {
        self.instances.get(&thread).map_or(&[], Vec::as_slice)
    }

    fn running(&self, region: RegionId) -> VariableId {
        self.variable(Key::Running(region))
    }

    fn executor(&self, region: RegionId) -> Option<VariableId> {
        let executor = self.region(region).member.runner.executor;
        executor.map(|it| self.variable(Key::Busy(it)))
    }
}
