//! A change, in the machine's own names.

use super::Machine;
use super::mutant::moved_transitions;
use super::operators::{Arc, Change, Entries};
use threadchart_machine::{FlatStateId, MealyTransition};

pub fn words(machine: &Machine, change: &Change) -> String {
    let mealy = &machine.mealy;
    let state = |it: FlatStateId| mealy.states.name(it);
    let shown = |position| transition(machine, machine.transition(position));
    let new = || new_state_name(machine, change).unwrap_or_default();
    match *change {
        Change::Start(it) => format!("start in {}, not in {}", state(it), state(mealy.initial)),
        Change::DeleteArc(Arc { source, target }) => {
            format!(
                "delete every transition from {} to {}",
                state(source),
                state(target)
            )
        }
        Change::Delete { transition } => format!("delete {}", shown(transition)),
        Change::Insert(Arc { source, target }, input) => {
            let input = &mealy.inputs[input];
            format!(
                "add {} -{input}-> {}, with no output",
                state(source),
                state(target)
            )
        }
        Change::Input { transition, input } => {
            format!(
                "{} takes the input {} instead",
                shown(transition),
                mealy.inputs[input]
            )
        }
        Change::Target { transition, target } => {
            format!("{} goes to {} instead", shown(transition), state(target))
        }
        Change::Output {
            transition,
            index,
            by,
        } => {
            let symbols = machine.symbols(machine.transition(transition));
            let symbol = symbols[index as usize];
            let mut old = mealy.outputs[symbol].clone();
            if symbols.iter().filter(|&&it| it == symbol).count() > 1 {
                old += &format!(" (output {})", index + 1);
            }
            match by {
                Some(by) => format!(
                    "{} gives {} in place of {old}",
                    shown(transition),
                    mealy.outputs[by]
                ),
                None => format!("{} does not give {old}", shown(transition)),
            }
        }
        Change::Merge { kept, lost } => format!("merge {} into {}", state(lost), state(kept)),
        Change::Clone(of, entries) => {
            let entries = match entries {
                Entries::Giving(it) => format!("every transition that gives {}", mealy.outputs[it]),
                Entries::One(it) => shown(it),
                Entries::FromGiving(source, it) => format!(
                    "every transition from {} to {} that gives {}",
                    state(source),
                    state(of),
                    mealy.outputs[it]
                ),
            };
            format!("{entries} goes to {}, a clone of {}", new(), state(of))
        }
        Change::Split {
            transition: entry,
            next,
            moved,
        } => {
            let moved = moved_transitions(machine, machine.transition(entry).target, next, moved);
            let mut moved = Vec::from_iter(moved.map(|it| transition(machine, it)));
            moved.sort();
            let moved = moved.join(" and ");
            format!(
                "{} goes to a new state {}, which takes over {moved}",
                shown(entry),
                new()
            )
        }
    }
}

/// The name of the state that it stands beside, with as many primes as make it new.
pub fn new_state_name(machine: &Machine, change: &Change) -> Option<String> {
    let states = &machine.mealy.states;
    let beside = match *change {
        Change::Clone(state, _) => state,
        Change::Split { transition, .. } => machine.transition(transition).target,
        _ => return None,
    };
    let mut name = format!("{}'", states.name(beside));
    while states.ids().any(|it| states.name(it) == name) {
        name.push('\'');
    }
    Some(name)
}

/// `s1 -a/x,y-> s2`.
fn transition(machine: &Machine, it: MealyTransition) -> String {
    let mealy = &machine.mealy;
    let outputs = Vec::from_iter(mealy.output_names(it.response)).join(",");
    let slash = if outputs.is_empty() { "" } else { "/" };
    let [source, target] = [it.source, it.target].map(|it| mealy.states.name(it));
    format!(
        "{source} -{}{slash}{outputs}-> {target}",
        mealy.inputs[it.input]
    )
}
