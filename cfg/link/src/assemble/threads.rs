//! The threads of a world: their starts, their joins, and the frames that they run.

use super::objects::{Identity, Role};
use super::operations::waits_of;
use super::reach::Reach;
use super::repetition::Scope;
use super::{Assembly, Item, SpawnOutcome};
use crate::solve::{Mode, NodeId, Origin, Place, SiteId, SpawnId, ThingId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use threadchart_effects::{Modifiers, Verb};
use threadchart_ir::{FunctionKind, IndexVec, InstructionRef};
use threadchart_pcfg::{
    EventKind, FrameId, Instances, ObjectKind, Placement, Pool, ProgramId, Runs, Schedule, Thread,
    ThreadId, ThreadKind, ThreadSetId,
};
use threadchart_resolve::{Expectation, FunctionKey, TypeId};

/// The threads that joining an object waits for.
pub(super) type Handles = FxHashMap<ThingId, Vec<ThreadId>>;

/// More contexts than this of one start that repeats anyway make one thread.
const MAX_COPIES: usize = 4;

/// What a thread runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Runner {
    Function(FunctionKey),
    /// Any of the methods that unseen code can call on an object.
    MethodsOf(TypeId),
}

/// A start in its context, with one function that it can run.
struct Launch {
    spawn: SpawnId,
    place: Place,
    entry: FrameId,
    /// Its function is one thread, wherever it is started.
    is_single: bool,
    scope: Option<Scope>,
    /// For one that repeats: its place, its function and its programs.
    likeness: Option<(InstructionRef, Runner, ThreadSetId)>,
}

impl Assembly<'_, '_> {
    pub(super) fn add_threads(&mut self) {
        let world = self.world;
        let mut entries = self.add_roots();
        let programs = self.programs_of_frames();
        let (mut handles, mut starts) = (Handles::default(), Vec::new());
        let mut extra_handles: FxHashMap<SpawnId, Vec<NodeId>> = FxHashMap::default();
        for act in world.acts.iter().filter(|act| act.verb == Verb::Signal) {
            // A future that a thread completes by running it is that thread's handle.
            if let Mode::Spawns(spawn) = act.from.mode {
                extra_handles.entry(spawn).or_default().push(act.on);
            }
        }
        let launches = self.launches(&programs);
        let mut copies: FxHashMap<_, usize> = FxHashMap::default();
        launches
            .iter()
            .filter_map(|it| it.likeness)
            .for_each(|likeness| *copies.entry(likeness).or_default() += 1);
        let (mut merged, mut launched) = (FxHashMap::default(), Vec::new());
        let mut singles = FxHashMap::default();
        for launch in launches {
            let Launch {
                spawn,
                place,
                entry,
                likeness,
                ..
            } = launch;
            let is_object = matches!(likeness, Some((_, Runner::MethodsOf(_), _)));
            let crowd = likeness.filter(|likeness| copies[likeness] > MAX_COPIES || is_object);
            let single = singles.get(&entry).copied();
            let thread = match single.or(crowd.and_then(|it| merged.get(&it).copied())) {
                Some(thread) => thread,
                None => self.add_thread(
                    &launch,
                    programs.members(place.frame).map(ProgramId::new).collect(),
                ),
            };
            if let Some(crowd) = crowd {
                merged.insert(crowd, thread);
                (self.threads[thread].instances, self.thread_scopes[thread]) =
                    (Instances::Many(None), None);
                self.crowds.insert(thread);
                self.threads[thread].reruns = true;
                let is_shown =
                    |&it: &FrameId| world.frames[it].function == world.frames[entry].function;
                if is_object && !self.threads[thread].entries.iter().any(is_shown) {
                    self.threads[thread].entries.push(entry);
                }
            } else if single.is_some() {
                self.threads[thread].reruns = true;
                starts.retain(|it: &(ThreadId, Place)| it.0 != thread);
            } else {
                singles.extend(launch.is_single.then_some((entry, thread)));
                starts.push((thread, place));
            }
            self.note_start(&launch, thread);
            let nodes = [world.spawns[spawn].handle, world.spawns[spawn].group]
                .into_iter()
                .flatten();
            for node in nodes.chain(extra_handles.get(&spawn).into_iter().flatten().copied()) {
                world.objects_in(node).for_each(|it| {
                    handles
                        .entry(world.things[it].core)
                        .or_default()
                        .push(thread)
                });
            }
            entries.push((entry, thread.index()));
            launched.push((thread, (spawn, entry)));
        }
        for &(thread, launch) in &launched {
            self.threads[thread].schedule = self.schedule_of(thread, launch, &handles);
        }
        self.record_spawns(&programs);
        self.entrances = entries
            .iter()
            .map(|&(frame, thread)| (frame, thread.into()))
            .collect();
        self.entrances.sort_unstable();
        self.entrances.dedup();
        self.reach = Reach::new(
            world.frames.len(),
            self.threads.len(),
            entries,
            self.calls(),
        );
        for (thread, place) in starts {
            if let [parent] = self
                .reach
                .threads(place.frame)
                .take(2)
                .collect::<SmallVec<[_; 2]>>()[..]
            {
                self.threads[thread].parent =
                    Some((parent, (place.frame, place.at))).filter(|_| parent != thread);
            }
        }
        self.place_threads(launched.iter().map(|it| (it.0, it.1.0)).collect());
        self.add_joins(&handles);
        self.add_interrupts(&handles);
    }

    fn add_roots(&mut self) -> Vec<(FrameId, usize)> {
        let world = self.world;
        let mut of_root: IndexVec<crate::solve::RootId, Vec<FrameId>> =
            world.roots.iter().map(|_| Vec::new()).collect();
        for site in &world.sites {
            if let Origin::Root(root) = site.from.origin {
                of_root[root].extend(
                    site.callees
                        .iter()
                        .filter(|_| !world.roots[root].programs.is_empty()),
                );
            }
        }
        let mut all = Vec::new();
        for (root, entries) in world
            .roots
            .iter()
            .zip(of_root)
            .filter(|(_, entries)| !entries.is_empty())
        {
            all.extend(entries.iter().map(|&entry| (entry, self.threads.len())));
            let instances = if root.concurrent {
                Instances::Many(None)
            } else {
                Instances::One
            };
            let placement = root.priority.map(|priority| Placement {
                core: None,
                priority,
            });
            let thread = Thread {
                instances,
                reruns: root.kind == ThreadKind::Handler,
                schedule: Schedule {
                    placement,
                    ..Schedule::default()
                },
                ..blank_thread(root.name.clone(), root.kind, root.programs.clone(), entries)
            };
            self.threads.push(thread);
            self.thread_scopes.push(None);
        }
        all
    }

    fn launches(&self, programs: &Reach) -> Vec<Launch> {
        let (world, mut known, mut launches) =
            (self.world, rustc_hash::FxHashSet::default(), Vec::new());
        for (id, site) in world.sites.iter_enumerated() {
            let (Mode::Spawns(spawn), Origin::At(place)) = (site.from.mode, site.from.origin)
            else {
                continue;
            };
            for &entry in &site.callees {
                if self.runs_in_caller(id, entry).is_none()
                    && programs.is_reached(place.frame)
                    && known.insert((spawn, entry))
                {
                    let scope = self.scope_of_thread(spawn, entry);
                    let is_single = world.is_single_task(id, world.frames[entry].function);
                    // Rounds that the source counts out are few, and worth keeping apart.
                    let repeats = scope.is_some_and(|scope| self.rounds(scope).is_none());
                    let object = site
                        .receiver
                        .and_then(|node| world.things[*world.nodes[node].things.first()?].ty);
                    let runner =
                        match object.filter(|_| world.spawns[spawn].kind == ThreadKind::Callback) {
                            Some(ty) => Some(Runner::MethodsOf(ty)),
                            None => (repeats && world.is_large())
                                .then_some(Runner::Function(world.frames[entry].function)),
                        };
                    let likeness = runner.map(|runner| {
                        (
                            self.instruction_at(place),
                            runner,
                            programs.of_frame[place.frame],
                        )
                    });
                    launches.push(Launch {
                        spawn,
                        place,
                        entry,
                        scope,
                        is_single,
                        likeness: likeness.filter(|_| !is_single),
                    });
                }
            }
        }
        launches
    }

    fn add_thread(
        &mut self,
        &Launch {
            spawn,
            place,
            entry,
            scope,
            is_single,
            ..
        }: &Launch,
        programs: Vec<ProgramId>,
    ) -> ThreadId {
        let (world, spawn) = (self.world, &self.world.spawns[spawn]);
        let rounds = scope.map_or(Some(1), |scope| self.rounds(scope));
        let pool_size = world.code.catalog.functions[world.frames[entry].function].pool_size;
        let room = is_single.then_some(1).or(pool_size);
        let instances = match rounds.into_iter().chain(room).min() {
            Some(1) => Instances::One,
            count => Instances::Many(count),
        };
        // A task's storage serves again once it has ended.
        let is_reused = room.is_some_and(|room| rounds.is_none_or(|it| it > room));
        let executors: Vec<_> = spawn
            .group
            .into_iter()
            .flat_map(|node| world.objects_in(node))
            .collect();
        let pool = match executors[..] {
            [only] => self.fixed_pool(only),
            _ => None,
        };
        let executor = pool.filter(|it| it.size == 1).map(|_| {
            self.objects.id(
                Identity::Thing(executors[0]),
                Role::Data,
                ObjectKind::Executor,
            )
        });
        let repeats = |&site: &SiteId| world.sites[site].from.runs == Runs::Repeatedly;
        let reruns = spawn.many || is_reused || self.callers[entry].iter().any(repeats);
        // A method reference only passes the call on.
        let is_reference = world.code.catalog.functions[world.frames[entry].function].kind
            == FunctionKind::MethodReference;
        let shown = self
            .only_callee(entry)
            .filter(|_| is_reference)
            .unwrap_or(entry);
        let name = self.thread_name(spawn.handle, shown);
        let start = Some(self.instruction_at(place));
        let thread = self.threads.push(Thread {
            start,
            instances,
            executor,
            pool,
            reruns,
            ..blank_thread(name, spawn.kind, programs, vec![shown])
        });
        self.thread_scopes.push(scope.filter(|_| !is_single));
        thread
    }

    fn note_start(
        &mut self,
        &Launch {
            spawn,
            place,
            entry,
            ..
        }: &Launch,
        thread: ThreadId,
    ) {
        let (world, spawn) = (self.world, &self.world.spawns[spawn]);
        self.add_item(
            place,
            spawn.from.step,
            EventKind::Spawn {
                threads: SmallVec::from_slice(&[thread]),
            },
        );
        if spawn.kind != ThreadKind::Callback {
            self.outcomes
                .spawns
                .insert(self.instruction_at(place), SpawnOutcome::Started);
            // A thread object can also serve as another thread's `Runnable`.
            let made = spawn
                .handle
                .into_iter()
                .flat_map(|node| world.objects_in(node))
                .chain(world.frames[entry].receiver)
                .filter_map(|it| world.things[it].made);
            let made: Vec<_> = made.map(|place| self.instruction_at(place)).collect();
            self.outcomes.started.extend(made);
        }
    }

    fn fixed_pool(&self, executor: ThingId) -> Option<Pool> {
        let is_executor = self.world.things[executor]
            .ty
            .and_then(|ty| self.world.code.catalog.kind(ty))
            == Some(threadchart_effects::Kind::Executor);
        let (made, size) = (self.world.things[executor].made?, self.size_of(executor)?);
        let made = (made.frame, made.at);
        (is_executor && size > 0 && self.scope_of_thing(executor).is_none())
            .then_some(Pool { made, size })
    }

    fn record_spawns(&mut self, programs: &Reach) {
        // A call that looked like a start may have gone to the source's own executor.
        for site in self
            .world
            .sites
            .iter()
            .filter(|site| !site.callees.is_empty())
        {
            if let (Some(place), Some(Expectation::Spawn)) =
                (site.from.place(), site.call.map(|call| call.expectation))
            {
                self.outcomes
                    .spawns
                    .insert(self.instruction_at(place), SpawnOutcome::Started);
            }
        }
        for spawn in self
            .world
            .spawns
            .iter()
            .filter(|spawn| spawn.kind != ThreadKind::Callback)
        {
            let Some(place) = spawn.from.place() else {
                continue;
            };
            let outcome = if programs.is_reached(place.frame) {
                SpawnOutcome::CodeUnknown
            } else {
                SpawnOutcome::Unreached
            };
            let known = self
                .outcomes
                .spawns
                .entry(self.instruction_at(place))
                .or_insert(outcome);
            *known = outcome.max(*known);
        }
    }

    fn programs_of_frames(&self) -> Reach {
        let world = self.world;
        let entries = self.threads.iter().flat_map(|thread| {
            thread.entries.iter().flat_map(|&entry| {
                thread
                    .programs
                    .iter()
                    .map(move |program| (entry, program.index()))
            })
        });
        let edges = world.sites.iter().flat_map(|site| {
            let caller = site.from.place().map(|place| place.frame);
            site.callees
                .iter()
                .filter_map(move |&callee| Some((caller?, callee)))
        });
        // Only the frames that lead to a start matter here.
        let leads_to_start = |&(_, callee): &(FrameId, FrameId)| self.synchronises[callee];
        Reach::new(
            world.frames.len(),
            world.programs.len(),
            entries,
            edges.filter(leads_to_start),
        )
    }

    fn add_joins(&mut self, handles: &Handles) {
        let world = self.world;
        for act in world
            .acts
            .iter()
            .filter(|act| act.verb == Verb::Join && act.from.mode == Mode::Plain)
        {
            let Some(place) = act.from.place() else {
                continue;
            };
            let things: SmallVec<[_; 2]> = world
                .objects_in(act.on)
                .map(|it| world.things[it].core)
                .collect();
            self.add_join_of_own_handles(act, &things, place);
            let mut threads: SmallVec<_> = things
                .iter()
                .filter_map(|it| handles.get(it))
                .flatten()
                .copied()
                .collect();
            threads.sort_unstable();
            threads.dedup();
            if threads.is_empty() {
                continue;
            }
            let all = act.modifiers.contains(Modifiers::ALL);
            // With one handle, made once for each run of this join, none of its threads is left.
            let is_sure = |&only: &ThingId| {
                let scope = self.scope_of_thing(only);
                let is_handle = threads.iter().all(|&it| self.thread_scopes[it] == scope);
                world.things[only].made.is_some()
                    && (all || is_handle)
                    && (scope.is_none() || scope == self.scope_at(place))
            };
            let is_sure = matches!(&things[..], [only] if is_sure(only))
                || all
                    && things.iter().all(|&it| {
                        handles.get(&it).is_none_or(|own| {
                            own.iter().all(|&thread| {
                                self.thread_scopes[thread] == self.scope_of_thing(it)
                            })
                        })
                    })
                    && world.sites[act.call].call.is_some_and(|call| {
                        call.receiver.is_some_and(|it| {
                            world.nodes[world.node_of(place.frame, it)].things.len() == 1
                        })
                    });
            let modifiers = if is_sure {
                Modifiers::ALL
            } else {
                Modifiers::MAYBE
            } | act.modifiers & Modifiers::ZERO_IS_FOREVER;
            let kind = EventKind::Join {
                threads,
                all,
                waits: waits_of(act.modifiers),
            };
            self.items[place.frame].push(Item {
                modifiers,
                operand: world.sites[act.call].call.and_then(|call| call.receiver),
                ..Item::new(place.at, act.from.step, kind)
            });
        }
    }
}

fn blank_thread(
    name: String,
    kind: ThreadKind,
    programs: Vec<ProgramId>,
    entries: Vec<FrameId>,
) -> Thread {
    Thread {
        name,
        kind,
        programs,
        entries,
        start: None,
        parent: None,
        order: None,
        instances: Instances::One,
        executor: None,
        can_end: true,
        schedule: Default::default(),
        reruns: false,
        pool: None,
        interrupted_at: Vec::new(),
    }
}
