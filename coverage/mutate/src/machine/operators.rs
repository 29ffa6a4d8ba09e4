//! The operators, and the changes that each makes. None makes a machine nondeterministic.

use super::Machine;
use crate::Operator;
use std::collections::{BTreeMap, BTreeSet};
use threadchart_machine::{FlatStateId, InputId, MealyTransition, OutputId};

/// A `transition` is a position in the machine's list, and an `index` one in its outputs.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    Start(FlatStateId),
    DeleteArc(Arc),
    Delete {
        transition: u32,
    },
    Insert(Arc, InputId),
    Input {
        transition: u32,
        input: InputId,
    },
    Target {
        transition: u32,
        target: FlatStateId,
    },
    Output {
        transition: u32,
        index: u32,
        by: Option<OutputId>,
    },
    Merge {
        kept: FlatStateId,
        lost: FlatStateId,
    },
    /// These transitions go to a clone of the state.
    Clone(FlatStateId, Entries),
    /// The transition goes to a new state, which takes over those of the transitions from its old
    /// target to `next` whose bits are set.
    Split {
        transition: u32,
        next: FlatStateId,
        moved: u64,
    },
}

/// All the transitions from one state to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arc {
    pub source: FlatStateId,
    pub target: FlatStateId,
}

/// Some of the transitions into one state.
#[derive(Clone, Copy, Debug)]
pub enum Entries {
    Giving(OutputId),
    One(u32),
    FromGiving(FlatStateId, OutputId),
}

type Changes<'a> = Box<dyn Iterator<Item = Change> + 'a>;

#[rustfmt::skip]
pub const OPERATORS: [Operator; 13] = [
    Operator::new("FSM-TraIniStaAlt", "transition", "Another state becomes initial"),
    Operator::new("FSM-TraArcDel", "transition", "Delete all transitions from one state to another"),
    Operator::new("FSM-TraEveDel", "transition", "Delete one transition of an arc that has several"),
    Operator::new("FSM-TraEveIns", "transition", "Add to an arc a silent transition on a free input"),
    Operator::new("FSM-TraEveAlt", "transition", "Replace a transition's input by a free one"),
    Operator::new("FSM-TraDesStaAlt", "transition", "Send a transition to another state"),
    Operator::new("FSM-OutAlt", "output", "Replace an output by one that the transition lacks"),
    Operator::new("FSM-OutDel", "output", "Delete one output of a transition"),
    Operator::new("FSM-StaDel", "state", "Merge two states that an arc joins"),
    Operator::new("FSM-StaInsOutSep", "state", "Send all transitions with one output to a clone of their target").on_request(),
    Operator::new("FSM-StaInsTraSep", "state", "Send one of an arc's transitions to a clone of its target").on_request(),
    Operator::new("FSM-StaInsTraOutSep", "state", "Send an arc's transitions with one output to a clone").on_request(),
    Operator::new("FSM-StaInsTraComb", "state", "Send a transition to a new state, which takes over part of a next arc").on_request(),
];

/// In the order of [`OPERATORS`].
const CHANGES: [fn(&Machine) -> Changes; OPERATORS.len()] = [
    other_starts,
    deleted_arcs,
    deleted_transitions,
    inserted_transitions,
    other_inputs,
    other_targets,
    other_outputs,
    deleted_outputs,
    merged_states,
    clones_by_output,
    clones_by_transition,
    clones_by_arc_and_output,
    split_states,
];

pub fn changes(machine: &Machine, operator: usize) -> Changes<'_> {
    CHANGES[operator](machine)
}

fn other_starts(machine: &Machine) -> Changes<'_> {
    Box::new(other_states(machine, machine.mealy.initial).map(Change::Start))
}

fn deleted_arcs(machine: &Machine) -> Changes<'_> {
    Box::new(arcs(machine).into_keys().map(Change::DeleteArc))
}

fn deleted_transitions(machine: &Machine) -> Changes<'_> {
    Box::new(in_shared_arcs(machine).map(|transition| Change::Delete { transition }))
}

fn inserted_transitions(machine: &Machine) -> Changes<'_> {
    Box::new(arcs(machine).into_keys().flat_map(move |arc| {
        free_inputs(machine, arc.source).map(move |input| Change::Insert(arc, input))
    }))
}

fn other_inputs(machine: &Machine) -> Changes<'_> {
    Box::new(transitions(machine).flat_map(move |(transition, it)| {
        free_inputs(machine, it.source).map(move |input| Change::Input { transition, input })
    }))
}

fn other_targets(machine: &Machine) -> Changes<'_> {
    Box::new(transitions(machine).flat_map(move |(transition, it)| {
        other_states(machine, it.target).map(move |target| Change::Target { transition, target })
    }))
}

fn other_outputs(machine: &Machine) -> Changes<'_> {
    Box::new(outputs(machine).flat_map(move |(transition, index)| {
        let own = machine.symbols(machine.transition(transition));
        let others = machine
            .mealy
            .outputs
            .indices()
            .filter(|it| !own.contains(it));
        others.map(Some).map(move |by| Change::Output {
            transition,
            index,
            by,
        })
    }))
}

fn deleted_outputs(machine: &Machine) -> Changes<'_> {
    Box::new(outputs(machine).map(|(transition, index)| Change::Output {
        transition,
        index,
        by: None,
    }))
}

fn merged_states(machine: &Machine) -> Changes<'_> {
    let joined = arcs(machine)
        .into_keys()
        .filter(|it| it.source != it.target);
    let pairs = joined.map(|it| {
        let mut pair = [it.source, it.target];
        // By name, so that the order of the file's lines does not show in the id.
        pair.sort_by_key(|&it| (it != machine.mealy.initial, machine.mealy.states.name(it)));
        pair
    });
    let pairs = BTreeSet::from_iter(pairs).into_iter();
    let pairs = pairs.filter(|&pair| can_merge(machine, pair));
    Box::new(pairs.map(|[kept, lost]| Change::Merge { kept, lost }))
}

/// Two transitions that become one and the same are no choice.
fn can_merge(machine: &Machine, [kept, lost]: [FlatStateId; 2]) -> bool {
    let merged = |state| if state == lost { kept } else { state };
    let leaving = machine.mealy.transitions_from(lost).iter();
    leaving.filter(|it| it.target != kept).all(|it| {
        let rival = machine.mealy.step(kept, it.input);
        let rival = rival.filter(|rival| rival.target != lost);
        rival.is_none_or(|rival| (rival.response, rival.target) == (it.response, merged(it.target)))
    })
}

fn clones_by_output(machine: &Machine) -> Changes<'_> {
    let mut targets: BTreeMap<OutputId, BTreeSet<FlatStateId>> = BTreeMap::new();
    for (_, it) in transitions(machine) {
        for &symbol in machine.symbols(it) {
            targets.entry(symbol).or_default().insert(it.target);
        }
    }
    let shared = targets.into_iter().filter(|it| it.1.len() == 1);
    Box::new(shared.filter_map(|(symbol, targets)| {
        Some(Change::Clone(*targets.first()?, Entries::Giving(symbol)))
    }))
}

fn clones_by_transition(machine: &Machine) -> Changes<'_> {
    let clone = |it| Change::Clone(machine.transition(it).target, Entries::One(it));
    Box::new(in_shared_arcs(machine).map(clone))
}

fn clones_by_arc_and_output(machine: &Machine) -> Changes<'_> {
    Box::new(arcs(machine).into_iter().flat_map(move |(arc, members)| {
        let symbols = members
            .iter()
            .flat_map(|&it| machine.symbols(machine.transition(it)));
        let symbols = BTreeSet::from_iter(symbols.copied());
        let qualifies = (2..members.len()).contains(&symbols.len());
        let symbols = symbols.into_iter().filter(move |_| qualifies);
        symbols.map(move |it| Change::Clone(arc.target, Entries::FromGiving(arc.source, it)))
    }))
}

fn split_states(machine: &Machine) -> Changes<'_> {
    Box::new(transitions(machine).flat_map(move |(transition, it)| {
        let leaving = machine.mealy.transitions_from(it.target).iter();
        let nexts = BTreeSet::from_iter(leaving.map(|it| it.target));
        nexts.into_iter().flat_map(move |next| {
            // The limit on mutants is reached long before the 64th bit.
            let width = machine.arc(it.target, next).count().min(64);
            let subsets = 1..=u64::MAX >> (64 - width);
            subsets.map(move |moved| Change::Split {
                transition,
                next,
                moved,
            })
        })
    }))
}

fn transitions(machine: &Machine) -> impl Iterator<Item = (u32, MealyTransition)> {
    (0..).zip(machine.mealy.transitions().iter().copied())
}

fn outputs(machine: &Machine) -> impl Iterator<Item = (u32, u32)> {
    transitions(machine).flat_map(|(transition, it)| {
        (0..machine.symbols(it).len() as u32).map(move |index| (transition, index))
    })
}

fn arcs(machine: &Machine) -> BTreeMap<Arc, Vec<u32>> {
    let mut arcs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (position, MealyTransition { source, target, .. }) in transitions(machine) {
        arcs.entry(Arc { source, target })
            .or_default()
            .push(position);
    }
    arcs
}

fn in_shared_arcs(machine: &Machine) -> impl Iterator<Item = u32> {
    arcs(machine)
        .into_values()
        .filter(|it| it.len() > 1)
        .flatten()
}

fn free_inputs(machine: &Machine, state: FlatStateId) -> impl Iterator<Item = InputId> {
    let inputs = machine.mealy.inputs.indices();
    inputs.filter(move |&input| machine.mealy.step(state, input).is_none())
}

fn other_states(machine: &Machine, state: FlatStateId) -> impl Iterator<Item = FlatStateId> {
    let states = machine.mealy.states.ids();
    states.filter(move |&it| it != state && Some(it) != machine.lost)
}
