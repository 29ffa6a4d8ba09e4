//! The sets of states for `EX`, `EU` and `EG`, each in time linear in the edges.
//!
//! Most fixpoints settle in a few sweeps over the edges as they are stored, which read memory in
//! order. Only one that does not pays for turning the edges round.

use super::space::Space;
use fixedbitset::FixedBitSet;

/// Sweeps may look at so many times the states and edges.
const SWEEPS: usize = 4;

pub(super) fn next(space: &Space, goal: &FixedBitSet) -> FixedBitSet {
    let mut set = space.states_where(|state| leads_into(space, state, goal));
    set.union_with(&(&space.dead() & goal));
    set
}

/// Adds the states of `stay` that have a way within it to one that is reached already.
pub(super) fn until(space: &Space, stay: &FixedBitSet, mut reached: FixedBitSet) -> FixedBitSet {
    let mut undecided = stay.clone();
    undecided.difference_with(&reached);
    let is_settled = sweep(space, &mut undecided, |state| {
        leads_into(space, state, &reached) && !reached.put(state)
    });
    if is_settled {
        return reached;
    }
    // Level by level and in order, which reads the edges as they lie in memory.
    let (mut level, mut next) = (
        Vec::from_iter(reached.ones().map(|it| it as u32)),
        Vec::new(),
    );
    let sources = space.sources();
    while !level.is_empty() {
        for state in level.drain(..) {
            for &source in sources.of(state as usize) {
                if undecided.contains(source as usize) {
                    undecided.remove(source as usize);
                    reached.insert(source as usize);
                    next.push(source);
                }
            }
        }
        next.sort_unstable();
        std::mem::swap(&mut level, &mut next);
    }
    reached
}

/// The states from which a run can keep to `stay` for ever. Those in `lasting` need no successor.
pub(super) fn globally(space: &Space, mut stay: FixedBitSet, lasting: &FixedBitSet) -> FixedBitSet {
    let mut undecided = stay.clone();
    undecided.difference_with(lasting);
    let is_settled = sweep(space, &mut undecided, |state| {
        let is_lost = !leads_into(space, state, &stay);
        stay.set(state, !is_lost);
        is_lost
    });
    if is_settled {
        return stay;
    }
    let mut ways = vec![0_u32; space.len()];
    for state in undecided.ones() {
        let targets = space.edges().of(state).iter();
        ways[state] = targets.filter(|&&it| stay[it as usize]).count() as u32;
    }
    let mut lost = Vec::from_iter(undecided.ones().filter(|&it| ways[it] == 0));
    while let Some(state) = lost.pop() {
        stay.remove(state);
        let sources = space.sources().of(state).iter().map(|&it| it as usize);
        for source in sources.filter(|&it| undecided[it]) {
            ways[source] -= 1;
            lost.extend((ways[source] == 0).then_some(source));
        }
    }
    stay
}

#[inline]
fn leads_into(space: &Space, state: usize, set: &FixedBitSet) -> bool {
    let mut targets = space.edges().of(state).iter();
    targets.any(|&it| set.contains(it as usize))
}

/// Takes out the states that `decide` settles. True if a whole sweep has settled none.
fn sweep(
    space: &Space,
    undecided: &mut FixedBitSet,
    mut decide: impl FnMut(usize) -> bool,
) -> bool {
    let mut budget = SWEEPS * (space.len() + space.edges().count());
    // Most edges lead to later states, so the first sweep starts with the last.
    for is_backward in [true, false].into_iter().cycle() {
        let (mut decided, mut cost) = (space.nothing(), undecided.as_slice().len());
        let visit = |state| {
            cost += 1 + space.edges().of(state).len();
            decided.set(state, decide(state));
        };
        match is_backward {
            true => undecided.ones().rev().for_each(visit),
            false => undecided.ones().for_each(visit),
        }
        undecided.difference_with(&decided);
        if decided.is_clear() {
            return true;
        }
        match budget.checked_sub(cost) {
            Some(left) => budget = left,
            None => break,
        }
    }
    false
}
