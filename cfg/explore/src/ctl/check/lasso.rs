//! The loop at the end of an endless run.

use super::cycles::{Cycles, Debts};
use super::space::Space;
use crate::ctl::Fairness;
use crate::{Label, Successors};
use rustc_hash::FxHashMap;

/// Once there is a loop, the search for a shorter one may look at so many edges.
const BUDGET: usize = 1 << 20;

pub(super) struct Loops {
    fairness: Fairness,
    budget: usize,
    /// No loop that was passed over can have been shorter.
    pub are_shortest: bool,
}

/// From a state, by one of its edges.
type Leg = Vec<(usize, usize)>;

impl Loops {
    pub fn new(fairness: Fairness) -> Self {
        Self {
            fairness,
            budget: BUDGET,
            are_shortest: true,
        }
    }

    /// One of fewer steps than `room`. The first that is asked for is found whatever it costs.
    pub fn through(
        &mut self,
        space: &Space,
        cycles: &Cycles,
        start: usize,
        room: usize,
        is_first: bool,
    ) -> Option<Vec<Label>> {
        if !cycles.contains(start) {
            return None;
        }
        let mut unlimited = usize::MAX;
        let mut walker = Walker {
            space,
            cycles,
            budget: if is_first {
                &mut unlimited
            } else {
                &mut self.budget
            },
            scratch: Successors::default(),
        };
        let shortest = walker.leg(start, room - 1, |_, _, target| target == start);
        let least = shortest.as_ref().map(Vec::len);
        let found = match shortest {
            Some(leg)
                if self.fairness == Fairness::Weak && !walker.debts(&leg).actors.is_empty() =>
            {
                walker.fair_loop(start)
            }
            other => other,
        };
        self.are_shortest &= *walker.budget > 0 && found.as_ref().map(Vec::len) == least;
        let found = found.filter(|it| it.len() < room)?;
        Some(found.into_iter().map(|it| walker.label(it)).collect())
    }
}

struct Walker<'a> {
    space: &'a Space<'a>,
    cycles: &'a Cycles,
    budget: &'a mut usize,
    scratch: Successors,
}

impl Walker<'_> {
    /// Goes to the nearest step that pays a debt, again and again, and then home. To find the
    /// shortest such loop is NP-hard.
    fn fair_loop(&mut self, start: usize) -> Option<Leg> {
        let (space, mut scratch) = (self.space, Successors::default());
        let (mut debts, mut steps, mut at) = (Debts::default(), Leg::new(), start);
        debts.start(space, start);
        while !debts.actors.is_empty() {
            let leg = self.leg(at, usize::MAX, |state, edge, target| {
                debts.is_paid_by(space, space.labels(state, &mut scratch)[edge], target)
            })?;
            at = self.pay(&mut debts, &leg)?;
            steps.extend(leg);
        }
        if at != start {
            steps.extend(self.leg(at, usize::MAX, |_, _, target| target == start)?);
        }
        Some(steps)
    }

    fn debts(&mut self, leg: &Leg) -> Debts {
        let mut debts = Debts::default();
        debts.start(self.space, leg[0].0);
        self.pay(&mut debts, leg);
        debts
    }

    /// Returns where the leg ends.
    fn pay(&mut self, debts: &mut Debts, leg: &Leg) -> Option<usize> {
        let mut end = None;
        for &(state, edge) in leg {
            let target = self.space.edges().of(state)[edge] as usize;
            debts.step(self.space, self.label((state, edge)));
            debts.visit(self.space, target);
            end = Some(target);
        }
        end
    }

    fn label(&mut self, (state, edge): (usize, usize)) -> Label {
        self.space.labels(state, &mut self.scratch)[edge]
    }

    /// A shortest way within the component whose last step is wanted.
    fn leg(
        &mut self,
        from: usize,
        most_steps: usize,
        mut is_wanted: impl FnMut(usize, usize, usize) -> bool,
    ) -> Option<Leg> {
        let mut ways = FxHashMap::from_iter([(from, None)]);
        let mut layer = vec![from];
        for _ in 0..most_steps {
            for state in std::mem::take(&mut layer) {
                for (edge, &target) in self.space.edges().of(state).iter().enumerate() {
                    let target = target as usize;
                    *self.budget = self.budget.checked_sub(1)?;
                    if !self.cycles.are_together(from, target) {
                        continue;
                    }
                    if is_wanted(state, edge, target) {
                        let steps = std::iter::successors(Some((state, edge)), |it| ways[&it.0]);
                        return Some(Vec::from_iter(steps).into_iter().rev().collect());
                    }
                    ways.entry(target).or_insert_with(|| {
                        layer.push(target);
                        Some((state, edge))
                    });
                }
            }
            layer.first()?;
        }
        None
    }
}
