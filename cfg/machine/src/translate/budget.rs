//! Shares a chart's size out among its programs and their threads.

use super::cast::Member;
use super::environment::Missing;
use super::inline::Inliner;
use super::runner::Runner;
use crate::Approximation;
use threadchart_pcfg::{ProgramId, ThreadId};

/// About how many transitions a chart may have.
pub(super) const BUDGET: usize = 60_000;
/// A program may spend what is left, divided by the programs left, or by this if they are more.
const PROGRAM_SHARES: usize = 4;
/// The same, for a thread within its program.
const THREAD_SHARES: usize = 32;
/// The least that a region is given.
const LEAST_BUDGET: usize = 100;
/// A program is left out unless this many of its threads fit, or all of them.
const LEAST_THREADS: usize = 4;
/// So many programs that their threads' shares cut are inlined again, in case they fit whole.
const SECOND_TRIES: usize = 4;

pub(super) struct Budget {
    steps: usize,
    programs: usize,
    second_tries: usize,
}

pub(super) struct Program {
    pub id: Option<ProgramId>,
    pub runners: Vec<Runner>,
    pub unselected: Vec<ThreadId>,
}

#[derive(Default)]
pub(super) struct Cast {
    pub members: Vec<Member>,
    pub missing: Missing,
    /// One for each place.
    pub approximations: Vec<Approximation>,
    pub cost: usize,
}

impl Budget {
    pub fn among(programs: usize) -> Self {
        Self {
            steps: BUDGET,
            programs,
            second_tries: SECOND_TRIES,
        }
    }

    /// Spends the next program's share. `None` if too little is left.
    pub fn cast(&mut self, program: &Program, inliner: &mut Inliner) -> Option<Cast> {
        let budget = self.steps / self.programs.min(PROGRAM_SHARES);
        self.programs -= 1;
        if budget < LEAST_BUDGET * program.runners.len().min(LEAST_THREADS) {
            return None;
        }
        let mut cast = Cast::in_shares(program, budget, inliner);
        if cast.is_cut() && cast.cost < budget && self.second_tries > 0 {
            self.second_tries -= 1;
            cast = Cast::uncut(program, budget, inliner).unwrap_or(cast);
        }
        self.steps = self.steps.saturating_sub(cast.cost);
        cast.missing.threads.extend(&program.unselected);
        cast.missing.threads.sort_unstable();
        Some(cast)
    }
}

impl Cast {
    /// `budget` is for each instance.
    pub fn add(&mut self, runner: Runner, budget: usize, inliner: &mut Inliner) {
        let inlined = inliner.inline(&runner, budget);
        let has = |approximation| inlined.approximations.contains(&approximation);
        self.missing.calls |= has(Approximation::CallLeftOut);
        self.missing.recursion |= has(Approximation::RecursionCut);
        self.missing.returns |= has(Approximation::SharedCallee);
        let capped = runner.is_capped.then_some(Approximation::FewerInstances);
        self.approximations.extend(inlined.approximations);
        self.approximations.extend(capped);
        self.cost += inlined.cost * runner.instances;
        self.members.push(Member::new(runner, inlined.track));
    }

    fn in_shares(program: &Program, budget: usize, inliner: &mut Inliner) -> Self {
        let mut cast = Self::default();
        for (index, runner) in program.runners.iter().enumerate() {
            if cast.cost >= budget {
                cast.approximations.push(Approximation::ThreadLeftOut);
                cast.missing.threads.extend(runner.thread);
                continue;
            }
            // The threads of lower precedence get one share between them.
            let rest = &program.runners[index..];
            let peers = rest.partition_point(|it| it.precedence == runner.precedence);
            let share = (budget - cast.cost) / (peers + 1).min(rest.len()).min(THREAD_SHARES);
            let share = (share / runner.instances).max(LEAST_BUDGET);
            cast.add(runner.clone(), share, inliner);
        }
        cast
    }

    /// Each thread takes what it needs. `None` if they need too much together.
    fn uncut(program: &Program, budget: usize, inliner: &mut Inliner) -> Option<Self> {
        let mut cast = Self::default();
        for runner in &program.runners {
            // The inliner shares callees once it has spent half.
            let twice_left = 2 * (budget - cast.cost) / runner.instances;
            cast.add(runner.clone(), twice_left, inliner);
            if cast.is_cut() || cast.cost > budget {
                return None;
            }
        }
        Some(cast)
    }

    fn is_cut(&self) -> bool {
        self.missing.calls || self.missing.returns
    }
}
