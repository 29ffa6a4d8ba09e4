//! The goals that a search has yet to try, and which of them are near a run.

use super::goal::Goals;
use super::map::Cost;
use super::pursuit::{cost_to_end, estimate};
use super::stage::Stage;
use rustc_hash::{FxHashMap, FxHashSet};

/// About so many goals are weighed for the next step of a run: those that end nearest.
const CANDIDATES: usize = 1024;

pub struct Wanted<'a> {
    stage: &'a Stage<'a>,
    goals: &'a Goals<'a>,
    left: FxHashSet<usize>,
    /// Those that the same transitions complete. A goal that is not left may still be here.
    groups: Vec<Vec<usize>>,
}

impl<'a> Wanted<'a> {
    pub fn new(stage: &'a Stage, goals: &'a Goals, all: &[usize]) -> Self {
        let (mut numbers, mut groups) = (FxHashMap::default(), Vec::<Vec<_>>::new());
        for &goal in all {
            let marks = goals.get(goal).map(|it| it.last_marks());
            let number = *numbers.entry(marks).or_insert(groups.len());
            groups.resize_with(groups.len().max(number + 1), Vec::new);
            groups[number].push(goal);
        }
        Self {
            stage,
            goals,
            left: all.iter().copied().collect(),
            groups,
        }
    }

    /// Whether it was left.
    pub fn take(&mut self, goal: usize) -> bool {
        self.left.remove(&goal)
    }

    /// The cheapest first; and how many estimates that took.
    pub fn near(
        &mut self,
        outlook: &[Option<Cost>],
        is_done: impl Fn(usize) -> bool,
    ) -> (Vec<usize>, usize) {
        let (stage, goals) = (self.stage, self.goals);
        self.groups.retain(|it| !it.is_empty());
        let mut estimates = self.groups.len();
        let groups = self.groups.iter_mut();
        let groups =
            groups.filter_map(|it| Some((cost_to_end(stage, outlook, goals.get(it[0])?)?, it)));
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|it| it.0);
        let mut near = Vec::new();
        for (_, group) in groups {
            if near.len() >= CANDIDATES {
                break;
            }
            group.retain(|it| self.left.contains(it));
            estimates += group.len();
            let open = group.iter().filter(|&&it| !is_done(it));
            near.extend(
                open.filter_map(|&it| Some((estimate(stage, outlook, goals.get(it)?)?, it))),
            );
        }
        near.sort_unstable();
        (near.into_iter().map(|it| it.1).collect(), estimates)
    }
}
