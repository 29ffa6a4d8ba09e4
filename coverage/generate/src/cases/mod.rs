//! Test cases that meet a criterion on a source program.
//!
//! Each requirement is a [`goal`]. A program that fits the statechart whole is searched there;
//! for the rest, [`plan`] draws small charts of the threads that matter. On each chart, [`cover`]
//! steers runs from goal to goal, and [`pairing`] says which edges they really exercise.

mod cover;
pub(crate) mod deadlock;
mod flat;
mod goal;
mod map;
mod obstacle;
mod pairing;
mod plan;
pub(crate) mod position;
mod proof;
mod pursuit;
mod route;
mod run;
pub(crate) mod stage;
mod steer;
pub(crate) mod story;
mod suite;
mod sweep;
mod wanted;

pub use deadlock::{Deadlock, real_deadlock};
pub use flat::FlatVisits;
pub use goal::is_supported;
pub use proof::prove;
pub use story::{Party, Reliance, Step};
pub use suite::{Case, Share, Suite, Visits};

use goal::Goals;
use plan::{BUDGETS, Planner, Task};
use rayon::prelude::*;
use stage::Stage;
use std::collections::BTreeSet;
use suite::Harvest;
use threadchart_criteria::Requirement;
use threadchart_machine::{Charter, Focus, TracedChart};
use threadchart_pcfg::{Pcfg, Selection};

/// So many charts are searched side by side. It is fixed, so that the cases do not depend on the
/// number of cores.
const WAVE: usize = 8;

/// Few cases that together meet as many of the open requirements as the search can.
pub fn cases(charter: &Charter, requirements: &[Requirement]) -> Suite {
    let (pcfg, goals) = (charter.pcfg, Goals::new(requirements));
    let mut search = Search {
        pcfg,
        goals: &goals,
        charter,
        open: goals.iter().map(|it| it.0).collect(),
        harvests: Vec::new(),
    };
    let whole = search.charter.whole(&Selection::all());
    let mut planner = Planner::new(pcfg, &goals, &whole);
    if search.has_all_functions(&whole) {
        let harvest = search.harvest(&whole, None, search.open.clone());
        search.keep(harvest);
    }
    for round in 0..BUDGETS.len() {
        let tasks = planner.tasks(&search.open, round);
        search.perform(&tasks);
    }
    search.perform(&planner.direct_calls(&search.open));
    Suite::new(search.harvests, requirements.len())
}

struct Search<'a> {
    pcfg: &'a Pcfg,
    goals: &'a Goals<'a>,
    charter: &'a Charter<'a>,
    open: BTreeSet<usize>,
    harvests: Vec<Harvest>,
}

impl Search<'_> {
    /// The statechart leaves out callees that do not synchronise. A chart that has them needs fewer cases.
    fn has_all_functions(&self, traced: &TracedChart) -> bool {
        let sources = traced
            .chart
            .states
            .iter()
            .filter_map(|it| it.source.as_ref());
        let charted: BTreeSet<_> = sources.filter_map(|it| it.function).collect();
        let mut reached = self
            .open
            .iter()
            .map(|&it| &self.goals.requirements[it])
            .filter(|it| !it.unreached);
        reached.all(|it| {
            it.walk
                .as_ref()
                .is_none_or(|walk| charted.contains(&walk.function))
        })
    }

    fn perform(&mut self, tasks: &[Task]) {
        for wave in tasks.chunks(WAVE) {
            let harvests = wave.par_iter().filter_map(|task| {
                let open = task
                    .goals
                    .iter()
                    .copied()
                    .filter(|it| self.open.contains(it));
                let open = Some(open.collect::<BTreeSet<_>>()).filter(|it| !it.is_empty())?;
                Some(self.harvest(&self.charter.focused(&task.focus), Some(&task.focus), open))
            });
            let harvests: Vec<_> = harvests.collect();
            harvests.into_iter().for_each(|it| self.keep(it));
        }
    }

    fn harvest(
        &self,
        traced: &TracedChart,
        focus: Option<&Focus>,
        mut open: BTreeSet<usize>,
    ) -> Harvest {
        let mut harvest = Harvest::new(traced, focus);
        for program in traced
            .programs
            .iter()
            .filter(|it| it.is_whole || focus.is_some())
        {
            let stage = Stage::new(self.pcfg, traced, program);
            for run in cover::cover(&stage, self.goals, &mut open) {
                harvest.add(&stage, &run);
            }
        }
        harvest
    }

    fn keep(&mut self, harvest: Harvest) {
        for goal in harvest.covered() {
            self.open.remove(&goal);
        }
        self.harvests.push(harvest);
    }
}
