//! Place/transition nets, and their 9 operators.
//!
//! A step attempts one transition, and does nothing if that is blocked. A tester sees whether it
//! fired, and which places are marked at the end.

mod mutant;
mod operators;

use crate::test_file::unknown_input;
use crate::{Behaviour, Notation, Operator};
use mutant::{Marking, Mutant};
use operators::Change;
use rustc_hash::FxHashMap;
use threadchart_generate::REFUSED;
use threadchart_machine::{Net, NetTransitionId, PlaceId};

pub struct PetriNet {
    net: Net,
    transition_ids: FxHashMap<String, NetTransitionId>,
}

impl PetriNet {
    pub fn new(net: Net) -> Self {
        let transitions = net.transitions.iter_enumerated();
        Self {
            transition_ids: transitions.map(|(id, it)| (it.name.clone(), id)).collect(),
            net,
        }
    }

    pub fn net(&self) -> &Net {
        &self.net
    }
}

impl Notation for PetriNet {
    type Change = Change;
    type Input = NetTransitionId;
    type State = Marking;
    /// Whether the transition fired.
    type Output = bool;
    type Look = Vec<PlaceId>;

    const OPERATORS: &'static [Operator] = &operators::OPERATORS;

    fn changes(&self, operator: usize) -> impl Iterator<Item = Change> {
        operators::changes(&self.net, operator)
    }

    fn words(&self, change: &Change) -> String {
        change.words(&self.net)
    }

    fn with_behaviour<R>(
        &self,
        change: Option<&Change>,
        visit: impl FnOnce(&dyn Behaviour<Self>) -> R,
    ) -> R {
        visit(&Mutant::new(&self.net, change))
    }

    fn mutated(&self, change: &Change) -> Self {
        Self::new(Mutant::new(&self.net, Some(change)).to_net())
    }

    fn read_input(&self, text: &str) -> Result<NetTransitionId, String> {
        let names = self.net.transitions.iter().map(|it| &it.name);
        let known = self.transition_ids.get(text).copied();
        known.ok_or_else(|| unknown_input(text, "transition of the net", names))
    }

    fn input_name(&self, input: &NetTransitionId) -> String {
        self.net.transitions[*input].name.clone()
    }

    fn output_names(&self, has_fired: &bool) -> Vec<String> {
        Vec::from_iter((!has_fired).then(|| REFUSED.to_owned()))
    }

    fn output_in_words(&self, has_fired: &bool) -> String {
        if *has_fired { "fires it" } else { "blocks it" }.to_owned()
    }

    fn look_in_words(&self, places: &Vec<PlaceId>) -> String {
        let names = places.iter().map(|&it| self.net.places[it].name.as_str());
        match Vec::from_iter(names).join(", ") {
            names if names.is_empty() => "ends with no token".to_owned(),
            names => format!("ends with tokens in {names}"),
        }
    }
}
