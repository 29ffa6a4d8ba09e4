//! Looks for a path to a goal, best first, within a budget of states.

use crate::store::Store;
use crate::{Label, Limit, Limits, Successors, System, Trace};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Found(Trace),
    /// No state that the estimate left open was left unvisited.
    Unreachable,
    Unknown(Limit),
}

/// The best way to a state so far.
#[derive(Clone, Copy)]
struct Way {
    steps: u32,
    from: Option<(u32, Label)>,
}

/// `estimate` gives the steps from a state to the goal: 0 at the goal and nowhere else, and `None`
/// if the goal cannot be reached from there. The path is a shortest one if it never says too many.
/// Also returns how many states were stored.
pub fn search<S: System + ?Sized>(
    system: &mut S,
    limits: Limits,
    mut estimate: impl FnMut(&S, &[u64]) -> Option<u32>,
) -> (Outcome, usize) {
    let mut store = Store::new(&system.initial());
    let mut ways = vec![Way {
        steps: 0,
        from: None,
    }];
    // Among equals, the nearest to the goal goes first.
    let rank =
        |steps: u32, left: u32, id: usize| Reverse((steps.saturating_add(left), left, id, steps));
    let mut open =
        BinaryHeap::from_iter(estimate(system, store.get(0)).map(|left| rank(0, left, 0)));
    let mut successors = Successors::default();
    let mut cut = None;
    let outcome = loop {
        let Some(Reverse((_, left, id, steps))) = open.pop() else {
            break cut.map_or(Outcome::Unreachable, Outcome::Unknown);
        };
        if steps > ways[id].steps {
            continue;
        }
        if left == 0 {
            break Outcome::Found(trace(&store, &ways, id));
        }
        let spent = size_of_val(&*ways) + size_of_val(open.as_slice());
        let (capacity, limit) = limits.capacity(store.words(), spent);
        if store.len() > capacity {
            break Outcome::Unknown(limit);
        }
        if let Err(limit) = store.expand(system, id, &mut successors) {
            break Outcome::Unknown(limit);
        }
        cut = cut.or(successors.cuts.first().copied().map(Limit::Count));
        for (label, state) in successors.iter() {
            let way = Way {
                steps: steps + 1,
                from: Some((id as u32, label)),
            };
            let target = store.insert(state);
            match ways.get_mut(target) {
                Some(known) if known.steps <= way.steps => continue,
                Some(known) => *known = way,
                None => ways.push(way),
            }
            open.extend(estimate(system, state).map(|left| rank(way.steps, left, target)));
        }
    };
    (outcome, store.len())
}

fn trace(store: &Store, ways: &[Way], end: usize) -> Trace {
    let steps = std::iter::successors(ways[end].from, |&(id, _)| ways[id as usize].from);
    let mut labels: Vec<_> = steps.map(|(_, label)| label).collect();
    labels.reverse();
    let state = store.get(end).to_vec();
    Trace { labels, state }
}
