//! Shares the open goals out among small charts.

use super::goal::Goals;
use super::route::{Router, Venue};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_ir::FunctionRef;
use threadchart_machine::{Approximation, Focus, TracedChart};
use threadchart_pcfg::{Pcfg, ProgramId};

/// A chart takes on no further goal once it has so many threads, or so many frames in focus.
const MOST_THREADS: usize = 10;
const MOST_FRAMES: usize = 150;
/// What each thread may spend on other callees, in each round. Fewer make a search easier.
pub const BUDGETS: [usize; 5] = [400, 400, 60, 0, 0];
/// The same for a program that is small enough to have all its threads and callees.
const MOST_FRAMES_IN_WHOLE: usize = 2000;
const WHOLE_BUDGET: usize = 30_000;
/// How many functions one chart calls directly.
const MOST_CALLS: usize = 64;

pub struct Task {
    pub focus: Focus,
    pub goals: Vec<usize>,
}

pub struct Planner<'a> {
    pcfg: &'a Pcfg,
    goals: &'a Goals<'a>,
    router: Router<'a>,
    /// The programs that fit a chart whole. No part of one is searched alone: the environment
    /// would allow what the rest of the program rules out.
    whole: BTreeSet<ProgramId>,
    /// Those of them that the statechart has.
    charted: BTreeSet<ProgramId>,
    /// Where each goal has been looked for in vain.
    tried: BTreeSet<(usize, Venue)>,
}

impl<'a> Planner<'a> {
    pub fn new(pcfg: &'a Pcfg, goals: &'a Goals<'a>, statechart: &TracedChart) -> Self {
        let charted = statechart.programs.iter().filter(|it| it.is_whole);
        let charted: BTreeSet<_> = charted.filter_map(|it| it.id).collect();
        // The statechart leaves tests out. They are small if all else is.
        let is_small = statechart.programs.iter().all(|it| it.is_whole)
            && !statechart
                .chart
                .approximations
                .contains_key(&Approximation::ProgramLeftOut);
        Self {
            pcfg,
            goals,
            router: Router::new(pcfg),
            whole: if is_small {
                pcfg.programs.indices().collect()
            } else {
                charted.clone()
            },
            charted,
            tried: BTreeSet::new(),
        }
    }

    pub fn tasks(&mut self, open: &BTreeSet<usize>, round: usize) -> Vec<Task> {
        let chosen = open
            .par_iter()
            .filter_map(|&goal| Some((self.choose(goal, round)?, goal)));
        let mut chosen: Vec<_> = chosen.collect();
        chosen.sort();
        let mut tasks: Vec<Task> = Vec::new();
        for same in chosen.chunk_by(|a, b| a.0 == b.0) {
            let venue = &same[0].0;
            if !tasks
                .last()
                .is_some_and(|it| self.has_room(&it.focus, venue))
            {
                tasks.push(self.task(venue.program, round));
            }
            if let Some(task) = tasks.last_mut() {
                self.router.bring(venue, &mut task.focus);
                task.goals.extend(same.iter().map(|it| it.1));
            }
        }
        self.tried
            .extend(chosen.into_iter().map(|(venue, goal)| (goal, venue)));
        tasks
    }

    /// A venue that has not been tried; or else one that has, but with more in the way.
    fn choose(&self, goal: usize, round: usize) -> Option<Venue> {
        let mut venues = self.router.venues(self.goals.get(goal)?, round);
        // All of a whole program's synchronisation was in the first chart.
        if self.goals.requirements[goal].walk.is_none() {
            venues.retain(|it| !self.charted.contains(&it.program));
        }
        let is_new = |it: &&Venue| !self.tried.contains(&(goal, (*it).clone()));
        let new: Vec<_> = venues.iter().filter(is_new).collect();
        // Neighbours in the list tend to fail alike.
        let spread = new.len() * (round * 3 % BUDGETS.len()) / BUDGETS.len();
        let is_easier = round > 0 && BUDGETS[round] < BUDGETS[round - 1];
        let again = venues
            .iter()
            .find(|it| is_easier && !self.whole.contains(&it.program));
        new.get(spread).copied().or(again).cloned()
    }

    fn has_room(&self, focus: &Focus, venue: &Venue) -> bool {
        let has_threads = venue.places.iter().all(|it| focus.threads.contains(&it.0));
        focus.program == Some(venue.program)
            && match self.whole.contains(&venue.program) {
                true => focus.frames.len() < MOST_FRAMES_IN_WHOLE,
                false => {
                    focus.frames.len() < MOST_FRAMES
                        && (has_threads || focus.threads.len() < MOST_THREADS)
                }
            }
    }

    fn task(&self, program: ProgramId, round: usize) -> Task {
        let focus = match self.whole.contains(&program) {
            true => whole_program(self.pcfg, program),
            false => Focus {
                program: Some(program),
                budget: BUDGETS[round],
                ..Focus::default()
            },
        };
        let goals = Vec::new();
        Task { focus, goals }
    }

    /// For code that no entry reaches, which a test has to call itself.
    pub fn direct_calls(&self, open: &BTreeSet<usize>) -> Vec<Task> {
        let mut by_function: BTreeMap<FunctionRef, Vec<usize>> = BTreeMap::new();
        for &goal in open {
            let requirement = &self.goals.requirements[goal];
            if let Some(walk) = requirement.walk.as_ref().filter(|_| requirement.unreached) {
                by_function.entry(walk.function).or_default().push(goal);
            }
        }
        let by_function: Vec<_> = by_function.into_iter().collect();
        let tasks = by_function.chunks(MOST_CALLS).map(|chunk| Task {
            focus: Focus {
                calls: chunk.iter().map(|it| it.0).collect(),
                ..Focus::default()
            },
            goals: chunk.iter().flat_map(|it| &it.1).copied().collect(),
        });
        tasks.collect()
    }
}

/// All its threads, with room for all their callees that synchronise.
pub fn whole_program(pcfg: &Pcfg, program: ProgramId) -> Focus {
    let threads = pcfg.threads.iter_enumerated();
    Focus {
        program: Some(program),
        threads: threads
            .filter(|it| it.1.programs.contains(&program))
            .map(|it| it.0)
            .collect(),
        budget: WHOLE_BUDGET,
        ..Focus::default()
    }
}
