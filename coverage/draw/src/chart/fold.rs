//! Reduces a region to some of its states, and the paths between them.

use threadchart_machine::{ChartedRegion, EffectKind, StateId, Statechart};

pub const MOST_KEPT: usize = 24;
/// The most paths that leave one state.
const PATHS: usize = 6;

pub struct Folded {
    /// The first is where the region starts.
    pub states: Vec<StateId>,
    /// By places in `states`. `None` is a state that found no room.
    pub paths: Vec<(usize, Option<usize>)>,
    pub is_cut: bool,
}

impl Folded {
    /// Keeps the first state, the last, and the nearest of those that `shows` accepts. Exceptions are
    /// not followed, since nearly every call can throw.
    pub fn new(
        chart: &Statechart,
        region: &ChartedRegion,
        shows: impl Fn(StateId) -> bool,
    ) -> Self {
        let first = region.states.start;
        let count = region.states.end.index() - first.index();
        let mut folded = Self {
            states: vec![first],
            paths: Vec::new(),
            is_cut: false,
        };
        // For each state, the last search that met it.
        let mut met = vec![usize::MAX; count];
        let mut next = 0;
        while let Some(&start) = folded.states.get(next) {
            let (mut queue, mut done, mut found) = (vec![start], 0, 0);
            while let Some(&state) = queue.get(done).filter(|_| found <= PATHS) {
                let transitions = chart.transitions_from(state).iter();
                let normal = transitions.filter(|it| {
                    it.effect
                        .as_ref()
                        .is_none_or(|it| it.kind != EffectKind::Exception)
                });
                for target in normal.map(|it| it.target()) {
                    if std::mem::replace(&mut met[target.index() - first.index()], next) == next {
                        continue;
                    }
                    if target == first || target == region.end() || shows(target) {
                        found += 1;
                        folded.add_path(next, target, found);
                    } else {
                        queue.push(target);
                    }
                }
                done += 1;
            }
            next += 1;
        }
        folded
    }

    /// `ordinal` counts the paths that leave `from`.
    fn add_path(&mut self, from: usize, target: StateId, ordinal: usize) {
        let mut to = self.states.iter().position(|&it| it == target);
        if ordinal > PATHS {
            to = None;
        } else if to.is_none() && self.states.len() < MOST_KEPT {
            to = Some(self.states.len());
            self.states.push(target);
        }
        self.is_cut |= to.is_none();
        self.paths.push((from, to));
    }
}
