//! A mutant, as the few transitions in which it differs from its machine.

use super::operators::{Arc, Change, Entries};
use super::{FreeInputs, Machine, Symbols};
use crate::{Behaviour, Footprint, Halt, Inputs, Reaction};
use smallvec::SmallVec;
use threadchart_machine::{FlatStateId, FlatStates, InputId, Mealy, MealyTransition};

pub struct Mutant<'a> {
    machine: &'a Machine,
    initial: FlatStateId,
    /// Of two for one state and input, the later holds.
    edits: SmallVec<[Edit; 2]>,
}

struct Edit {
    source: FlatStateId,
    input: InputId,
    /// `None` makes the input free.
    effect: Option<(Symbols, FlatStateId)>,
}

impl<'a> Mutant<'a> {
    pub fn new(machine: &'a Machine, change: Option<&Change>) -> Self {
        let mut mutant = Self {
            machine,
            initial: machine.mealy.initial,
            edits: SmallVec::new(),
        };
        if let Some(&change) = change {
            mutant.apply(change);
        }
        mutant
    }

    /// Whether it starts there, or a transition that it adds or deletes does, or ends there.
    pub fn touches(&self, state: FlatStateId) -> bool {
        let touches = |edit: &Edit| {
            let before = self.unchanged(edit.source, edit.input).map(|it| it.1);
            let after = edit.effect.as_ref().map(|it| it.1);
            [Some(edit.source), before, after].contains(&Some(state))
        };
        self.initial == state || self.edits.iter().any(touches)
    }

    /// `added` names the state that the change adds.
    pub fn to_mealy(&self, added: Option<String>) -> Mealy {
        let old = &self.machine.mealy;
        let mut responses = old.responses.clone();
        let cells = old.transitions().iter().map(|it| (it.source, it.input));
        let cells = cells.chain(self.edits.iter().map(|it| (it.source, it.input)));
        let transitions = Vec::from_iter(cells.filter_map(|(source, input)| {
            let (symbols, target) = self.effect(source, input)?;
            let unedited = self.machine.step(source, input).map(|it| it.response);
            let known = unedited.filter(|&it| responses[it] == *symbols);
            let known = known.or_else(|| responses.position(|it| *it == *symbols));
            let response = known.unwrap_or_else(|| responses.push(symbols.to_vec()));
            Some(MealyTransition {
                source,
                input,
                response,
                target,
            })
        }));
        let names = old.states.ids().map(|it| old.states.name(it).into_owned());
        let states = FlatStates::Named(names.chain(added).collect());
        let mut mealy = old.rewired(states, self.initial, transitions);
        mealy.responses = responses;
        mealy
    }

    fn apply(&mut self, change: Change) {
        let machine = self.machine;
        match change {
            Change::Start(state) => self.initial = state,
            Change::DeleteArc(Arc { source, target }) => {
                machine.arc(source, target).for_each(|it| self.delete(it));
            }
            Change::Delete { transition } => self.delete(machine.transition(transition)),
            Change::Insert(Arc { source, target }, input) => {
                let effect = Some((Symbols::new(), target));
                self.edits.push(Edit {
                    source,
                    input,
                    effect,
                });
            }
            Change::Input { transition, input } => {
                let it = machine.transition(transition);
                self.delete(it);
                self.put(MealyTransition { input, ..it });
            }
            Change::Target { transition, target } => {
                self.put(MealyTransition {
                    target,
                    ..machine.transition(transition)
                });
            }
            Change::Output {
                transition,
                index,
                by,
            } => {
                let it @ MealyTransition { source, input, .. } = machine.transition(transition);
                let mut symbols = Symbols::from_slice(machine.symbols(it));
                match by {
                    Some(by) => symbols[index as usize] = by,
                    None => drop(symbols.remove(index as usize)),
                }
                let effect = Some((symbols, it.target));
                self.edits.push(Edit {
                    source,
                    input,
                    effect,
                });
            }
            Change::Merge { kept, lost } => self.merge(kept, lost),
            Change::Clone(state, entries) => self.clone_state(state, entries),
            Change::Split {
                transition,
                next,
                moved,
            } => self.split(transition, next, moved),
        }
    }

    fn merge(&mut self, kept: FlatStateId, lost: FlatStateId) {
        let all = self.machine.mealy.transitions().iter().copied();
        let affected = Vec::from_iter(all.filter(|it| it.source == lost || it.target == lost));
        affected.iter().for_each(|&it| self.delete(it));
        let merged = |state| if state == lost { kept } else { state };
        for it in affected {
            if it.source != kept && it.target != kept {
                let (source, target) = (merged(it.source), merged(it.target));
                self.put(MealyTransition {
                    source,
                    target,
                    ..it
                });
            }
        }
    }

    fn clone_state(&mut self, state: FlatStateId, entries: Entries) {
        let (machine, clone) = (self.machine, self.machine.new_state());
        for &it in machine.mealy.transitions_from(state) {
            let target = if it.target == state { clone } else { it.target };
            self.put(MealyTransition {
                source: clone,
                target,
                ..it
            });
        }
        let (candidates, symbol) = match entries {
            Entries::Giving(symbol) => (machine.mealy.transitions(), Some(symbol)),
            Entries::One(it) => (&machine.mealy.transitions()[it as usize..][..1], None),
            Entries::FromGiving(source, it) => (machine.mealy.transitions_from(source), Some(it)),
        };
        for &it in candidates.iter().filter(|it| it.target == state) {
            if symbol.is_none_or(|symbol| machine.symbols(it).contains(&symbol)) {
                self.put(MealyTransition {
                    target: clone,
                    ..it
                });
            }
        }
    }

    fn split(&mut self, transition: u32, next: FlatStateId, moved: u64) {
        let (machine, new) = (self.machine, self.machine.new_state());
        let entry = machine.transition(transition);
        self.put(MealyTransition {
            target: new,
            ..entry
        });
        for it in moved_transitions(machine, entry.target, next, moved) {
            self.delete(it);
            let target = if it == entry { new } else { it.target };
            self.put(MealyTransition {
                source: new,
                target,
                ..it
            });
        }
    }

    fn put(&mut self, it: MealyTransition) {
        self.edits.push(Edit {
            source: it.source,
            input: it.input,
            effect: Some((Symbols::from_slice(self.machine.symbols(it)), it.target)),
        });
    }

    fn delete(&mut self, MealyTransition { source, input, .. }: MealyTransition) {
        self.edits.push(Edit {
            source,
            input,
            effect: None,
        });
    }

    fn effect(&self, source: FlatStateId, input: InputId) -> Option<(Symbols, FlatStateId)> {
        let mut edits = self.edits.iter().rev();
        match edits.find(|it| it.source == source && it.input == input) {
            Some(edit) => edit.effect.clone(),
            None => self.unchanged(source, input),
        }
    }

    fn unchanged(&self, source: FlatStateId, input: InputId) -> Option<(Symbols, FlatStateId)> {
        let it = self.machine.step(source, input)?;
        Some((Symbols::from_slice(self.machine.symbols(it)), it.target))
    }
}

pub fn moved_transitions(
    machine: &Machine,
    source: FlatStateId,
    target: FlatStateId,
    moved: u64,
) -> impl Iterator<Item = MealyTransition> {
    let numbered = machine.arc(source, target).zip(0..u64::BITS);
    numbered
        .filter(move |it| moved >> it.1 & 1 == 1)
        .map(|it| it.0)
}

impl Behaviour<Machine> for Mutant<'_> {
    fn start(&self) -> Result<FlatStateId, Halt> {
        Ok(self.initial)
    }

    fn step(&self, state: &FlatStateId, input: &InputId) -> Result<Reaction<Machine>, Halt> {
        let (symbols, target) = self.effect(*state, *input).unzip();
        let output = match self.machine.free_inputs {
            FreeInputs::Ignored => Some(symbols.unwrap_or_default()),
            FreeInputs::Refused => symbols,
        };
        Ok(Reaction { output, target })
    }

    fn look(&self, _: &FlatStateId) {}

    fn inputs(&self, _: &FlatStateId, _: &FlatStateId) -> Inputs<InputId> {
        Inputs {
            list: self.machine.mealy.inputs.indices().collect(),
            is_exhaustive: true,
        }
    }

    fn footprint(&self) -> Footprint<FlatStateId, InputId> {
        if self.initial != self.machine.mealy.initial {
            return Footprint::Anywhere;
        }
        Footprint::Steps(self.edits.iter().map(|it| (it.source, it.input)).collect())
    }
}
