//! Writes a state space out as a Mealy machine or a labelled transition system.

use crate::store::Store;
use crate::{Label, Limit, Limits, Successors, System};
use threadchart_machine::{
    FlatStateId, FlatStates, Lts, LtsTransition, Mealy, MealyBuilder, MealyTransition, NameTable,
};

/// States are numbered breadth first, from 0.
#[derive(Clone, Debug)]
pub struct Flat<M> {
    pub machine: M,
    /// With one, the machine lacks transitions. Those that it has are the model's.
    pub limit: Option<Limit>,
}

/// Shows `visit` each firing: its source, also as packed, its label and its target. The machine
/// is the number of states.
pub fn flatten<S: System + ?Sized>(
    system: &mut S,
    limits: Limits,
    mut visit: impl FnMut(&S, (FlatStateId, &[u64]), Label, FlatStateId),
) -> Flat<usize> {
    let mut store = Store::new(&system.initial());
    let mut successors = Successors::default();
    let (mut next, mut firings, mut cut) = (0, 0, None);
    let mut states = 1;
    let stop = 'all: loop {
        if next == states {
            break None;
        }
        if let Err(limit) = store.expand(system, next, &mut successors) {
            break Some(limit);
        }
        cut = cut.or(successors.cuts.first().copied().map(Limit::Count));
        let spent = 2 * firings * size_of::<MealyTransition>();
        let (capacity, limit) = limits.capacity(store.words(), spent);
        for (label, state) in successors.iter() {
            let target = store.insert(state);
            if store.len() > capacity {
                break 'all Some(limit);
            }
            states = store.len();
            firings += 1;
            visit(system, (next.into(), store.get(next)), label, target.into());
        }
        next += 1;
    };
    Flat {
        machine: states,
        limit: stop.or(cut),
    }
}

/// `event` gives a label's input and outputs.
pub fn to_mealy<'a, O: IntoIterator<Item = &'a str>>(
    system: &mut dyn System,
    limits: Limits,
    event: impl Fn(Label) -> (&'a str, O),
) -> Flat<Mealy> {
    let mut builder = MealyBuilder::default();
    let flat = flatten(system, limits, |_, (source, _), label, target| {
        let (input, outputs) = event(label);
        let (input, response) = (builder.input(input), builder.response(outputs));
        builder.add(MealyTransition {
            source,
            input,
            response,
            target,
        });
    });
    Flat {
        machine: builder.finish(FlatStates::Numbered(flat.machine), FlatStateId::new(0)),
        limit: flat.limit,
    }
}

pub fn to_lts<N: AsRef<str>>(
    system: &mut dyn System,
    limits: Limits,
    name: impl Fn(Label) -> N,
) -> Flat<Lts> {
    let mut labels = NameTable::default();
    let mut transitions = Vec::new();
    let flat = flatten(system, limits, |_, (source, _), label, target| {
        let label = labels.intern(name(label).as_ref());
        transitions.push(LtsTransition {
            source,
            label,
            target,
        });
    });
    Flat {
        machine: Lts::new(flat.machine, FlatStateId::new(0), labels, transitions),
        limit: flat.limit,
    }
}
