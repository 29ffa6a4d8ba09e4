//! Fires, in each state, only the commands of a stubborn set of agents.
//!
//! An agent is a process, or a command that belongs to none. A set is stubborn if no agent outside
//! it can ever, from where it is, interfere with an enabled command of the set or enable a disabled
//! one. Every dead state is then still reached, in as few steps.

use super::ample::Restraints;
use super::forgetting::Forgetting;
use super::uses::{Conflict, Use, Uses};
use crate::{Commands, Overflow, Packed, Repacking, Successors, System};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::collections::BTreeMap;
use threadchart_machine::VariableId;

pub(crate) struct Stubborn<'a> {
    packed: Packed<'a>,
    agents: Vec<Agent>,
    /// One for each command.
    relations: Vec<Relations>,
    users: FxHashMap<Use, Vec<User>>,
    /// Without them, only the dead states are kept.
    restraints: Option<Restraints>,
    forgetting: Option<&'a Forgetting>,
}

struct Agent {
    control: Option<VariableId>,
    /// By location.
    commands: Vec<Vec<usize>>,
    /// The locations whose commands are always enabled, and interfere with nothing.
    local: FixedBitSet,
}

struct Relations {
    agent: usize,
    conflicts: Vec<Conflict>,
    /// For each conjunct of the guard.
    enablers: Vec<Vec<Conflict>>,
}

struct User {
    agent: usize,
    /// The locations from which the use lies ahead.
    ahead: FixedBitSet,
}

#[derive(Default)]
struct Scratch {
    enabled: Vec<usize>,
    /// By agent: its enabled commands, and whether a set has been grown from it.
    counts: Vec<usize>,
    tried: FixedBitSet,
    set: Set,
    best: Set,
}

#[derive(Default)]
struct Set {
    members: Vec<usize>,
    contains: FixedBitSet,
}

thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());

impl<'a> Stubborn<'a> {
    pub fn new(commands: &'a Commands) -> Self {
        let agents = commands.processes.iter().map(|it| Agent {
            control: Some(it.control),
            commands: vec![Vec::new(); it.locations.len()],
            local: FixedBitSet::with_capacity(it.locations.len()),
        });
        let mut agents: Vec<_> = agents.collect();
        let mut sites: BTreeMap<(Use, usize), Vec<usize>> = BTreeMap::new();
        let mut relations = Vec::new();
        let uses = Uses::new(commands);
        for (position, command) in commands.commands.iter().enumerate() {
            let movement = command.movement.map(|it| (it.process.index(), it.from));
            let (agent, from) = movement.unwrap_or((agents.len(), 0));
            if agent == agents.len() {
                agents.push(Agent {
                    control: None,
                    commands: vec![Vec::new()],
                    local: FixedBitSet::with_capacity(1),
                });
            }
            agents[agent].commands[from].push(position);
            let (own, conflicts) = uses.of(command);
            for kind in own {
                sites.entry((kind, agent)).or_default().push(from);
            }
            let conjuncts = command.guard.conjuncts().iter();
            relations.push(Relations {
                agent,
                conflicts: Vec::from_iter(conflicts),
                enablers: conjuncts
                    .map(|it| Vec::from_iter(uses.enablers(it)))
                    .collect(),
            });
        }
        let observed = commands.observed_locations();
        let is_local = |&command: &usize| commands.commands[command].is_local(&observed);
        for agent in &mut agents {
            for (location, commands) in agent.commands.iter().enumerate() {
                agent.local.set(
                    location,
                    !commands.is_empty() && commands.iter().all(is_local),
                );
            }
        }
        let mut users: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let courses = commands.courses();
        for ((kind, agent), locations) in sites {
            let ahead = match courses.raw.get(agent) {
                Some(course) => course.leading_to(locations),
                None => locations.into_iter().collect(),
            };
            users.entry(kind).or_default().push(User { agent, ahead });
        }
        Self {
            packed: Packed::new(commands),
            agents,
            relations,
            users,
            restraints: None,
            forgetting: None,
        }
    }

    /// Fires a set only if the restraints allow it, and else every command.
    pub(super) fn restrained(commands: &'a Commands, restraints: Restraints) -> Self {
        let mut stubborn = Self::new(commands);
        for agent in &mut stubborn.agents {
            for (location, commands) in agent.commands.iter().enumerate() {
                if commands.len() > restraints.most_commands
                    || commands.iter().any(|&it| restraints.barred[it])
                {
                    agent.local.remove(location);
                }
            }
        }
        stubborn.restraints = Some(restraints);
        stubborn
    }

    pub(super) fn with(self, forgetting: Option<&'a Forgetting>) -> Self {
        Self { forgetting, ..self }
    }

    pub fn packed(&self) -> &Packed<'a> {
        &self.packed
    }

    /// Leaves in `scratch.enabled` the commands of a small stubborn set.
    fn choose(&self, state: &[u64], scratch: &mut Scratch) {
        let agent = |command: usize| self.relations[command].agent;
        // Local steps go first, so that only one process at a time is among them.
        let processes = self.agents[..self.packed.commands().processes.len()]
            .iter()
            .enumerate();
        let mut places = processes.map(|(index, agent)| (agent, self.location(state, index)));
        if let Some((agent, location)) = places.find(|(agent, at)| agent.local[*at]) {
            return scratch.enabled.clone_from(&agent.commands[location]);
        }
        let mut enabled = std::mem::take(&mut scratch.enabled);
        enabled.clear();
        self.packed.each_enabled(state, |it| enabled.push(it));
        scratch.counts.clear();
        scratch.counts.resize(self.agents.len(), 0);
        scratch.tried.grow(self.agents.len());
        scratch.tried.clear();
        for &command in &enabled {
            scratch.counts[agent(command)] += 1;
        }
        let mut bound = enabled.len();
        if let Some(restraints) = &self.restraints {
            bound = bound.min(restraints.most_commands.saturating_add(1));
            for &command in &enabled {
                if restraints.bars(command, &self.packed, state) {
                    scratch.tried.insert(agent(command));
                }
            }
        }
        let mut fewest = bound;
        for seed in enabled.iter().map(|&it| agent(it)) {
            if !scratch.tried[seed]
                && let Some(count) = self.grow(state, seed, fewest, scratch)
            {
                fewest = count;
                std::mem::swap(&mut scratch.set, &mut scratch.best);
                if count == scratch.counts[seed] {
                    break;
                }
            }
            scratch.tried.insert(seed);
        }
        if fewest < bound {
            enabled.retain(|&it| scratch.best.contains[agent(it)]);
        }
        scratch.enabled = enabled;
    }

    /// The enabled commands of the set around the seed, if they are fewer than `bound`. A set that
    /// holds an earlier seed is taken to be no better than that one's. A barred agent counts as one.
    fn grow(
        &self,
        state: &[u64],
        seed: usize,
        bound: usize,
        scratch: &mut Scratch,
    ) -> Option<usize> {
        let Scratch {
            set, counts, tried, ..
        } = scratch;
        set.start(seed, self.agents.len());
        let (mut next, mut counted, mut count) = (0, 0, 0);
        loop {
            for &agent in &set.members[counted..] {
                count += counts[agent];
                if count >= bound || tried[agent] {
                    return None;
                }
            }
            counted = set.members.len();
            let Some(&agent) = set.members.get(next) else {
                return Some(count);
            };
            next += 1;
            for &command in &self.agents[agent].commands[self.location(state, agent)] {
                let conflicts = match self.packed.admits(command, state) {
                    true => &self.relations[command].conflicts,
                    false => self.cheapest_enablers(state, command, set),
                };
                for user in self.users_of(state, conflicts) {
                    if !set.contains[user.agent] && self.lies_ahead(state, user) {
                        // At once: where all wait for one lock, each seed would list all the others.
                        if tried[user.agent] {
                            return None;
                        }
                        set.insert(user.agent);
                    }
                }
            }
        }
    }

    /// Any one false conjunct keeps a command disabled: this takes the one that adds fewest agents.
    fn cheapest_enablers(&self, state: &[u64], command: usize, set: &Set) -> &[Conflict] {
        let enablers = &self.relations[command].enablers;
        if let [only] = &enablers[..] {
            return only;
        }
        let conjuncts = self.packed.commands().commands[command].guard.conjuncts();
        let failing = conjuncts
            .iter()
            .zip(enablers)
            .filter(|it| !self.packed.holds(state, it.0));
        let cheapest = failing.min_by_key(|(_, enablers)| {
            let users = self.users_of(state, enablers);
            users
                .filter(|it| !set.contains[it.agent] && self.lies_ahead(state, it))
                .count()
        });
        cheapest.map_or(&[], |it| it.1)
    }

    fn users_of(&self, state: &[u64], conflicts: &[Conflict]) -> impl Iterator<Item = &User> {
        let uses = conflicts
            .iter()
            .flat_map(|it| it.uses(|variable| self.packed.read(state, variable)));
        uses.filter_map(|it| self.users.get(&it)).flatten()
    }

    fn lies_ahead(&self, state: &[u64], user: &User) -> bool {
        user.ahead[self.location(state, user.agent)]
    }

    fn location(&self, state: &[u64], agent: usize) -> usize {
        self.agents[agent]
            .control
            .map_or(0, |it| self.packed.read(state, it) as usize)
    }
}

impl System for Stubborn<'_> {
    fn initial(&self) -> Vec<u64> {
        self.packed.initial()
    }

    fn successors(&self, state: &[u64], out: &mut Successors) {
        SCRATCH.with_borrow_mut(|scratch| {
            self.choose(state, scratch);
            for &command in &scratch.enabled {
                let start = out.words.len();
                self.packed.fire(command, state, out);
                if let Some(forgetting) = self.forgetting.filter(|_| out.words.len() > start) {
                    forgetting.apply(command, &self.packed, &mut out.words[start..]);
                }
            }
        });
    }

    fn is_proper_end(&self, state: &[u64]) -> bool {
        self.packed.is_proper_end(state)
    }

    fn widen(&mut self, overflows: &[Overflow]) -> Option<Repacking> {
        self.packed.widen(overflows)
    }
}

impl Set {
    fn start(&mut self, seed: usize, agents: usize) {
        self.members
            .drain(..)
            .for_each(|it| self.contains.remove(it));
        self.contains.grow(agents);
        self.insert(seed);
    }

    fn insert(&mut self, agent: usize) {
        self.contains.insert(agent);
        self.members.push(agent);
    }
}
