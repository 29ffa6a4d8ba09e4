//! A mutant, as the transitions or tokens in which it differs from its net.

use super::PetriNet;
use super::operators::{Change, Ends, Side};
use crate::{Behaviour, Footprint, Halt, Inputs, Reaction};
use threadchart_machine::{Net, NetArc, NetTransition, NetTransitionId, PlaceId};

/// The places that have tokens, sorted. In most nets they are few.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Marking(Vec<(PlaceId, u32)>);

pub struct Mutant<'a> {
    net: &'a Net,
    transitions: Vec<(NetTransitionId, NetTransition)>,
    /// The places that start with another number of tokens.
    tokens: Vec<(PlaceId, u32)>,
    /// A place that the change feeds and nothing drains, and the most tokens that make a difference
    /// there. Counting no further keeps the mutant of a bounded net from growing without end.
    ceiling: Option<(PlaceId, u32)>,
}

impl<'a> Mutant<'a> {
    pub fn new(net: &'a Net, change: Option<&Change>) -> Self {
        let mut mutant = Self {
            net,
            transitions: Vec::new(),
            tokens: Vec::new(),
            ceiling: None,
        };
        match change.copied() {
            None => {}
            Some(Change::Arc { side, from, to }) => mutant.move_arc(side, from, to),
            Some(Change::Mark(place)) => mutant.tokens.push((place, 1)),
            Some(Change::Empty(place)) => mutant.tokens.push((place, 0)),
            Some(Change::MoveToken { from, to }) => {
                mutant.tokens = vec![(from, net.places[from].tokens - 1), (to, 1)];
            }
        }
        mutant
    }

    pub fn to_net(&self) -> Net {
        let mut net = self.net.clone();
        for (id, transition) in &self.transitions {
            net.transitions[*id] = transition.clone();
        }
        for &(place, tokens) in &self.tokens {
            net.places[place].tokens = tokens;
        }
        net
    }

    fn move_arc(&mut self, side: Side, from: Option<Ends>, to: Option<Ends>) {
        let mut weight = 1;
        if let Some((transition, place)) = from {
            let arcs = self.arcs_mut(side, transition);
            weight = arcs
                .remove(arcs.partition_point(|it| it.place < place))
                .weight;
        }
        if let Some((transition, place)) = to {
            let arcs = self.arcs_mut(side, transition);
            arcs.insert(
                arcs.partition_point(|it| it.place < place),
                NetArc { place, weight },
            );
        }
        let fed = match side {
            Side::Input => from,
            Side::Output => to,
        };
        self.ceiling = fed.and_then(|(_, place)| Some((place, self.most_needed(place)?)));
    }

    /// `None` if a transition takes more from the place than it gives back.
    fn most_needed(&self, place: PlaceId) -> Option<u32> {
        let weight = |arcs: &[NetArc]| {
            arcs.iter()
                .find(|it| it.place == place)
                .map_or(0, |it| it.weight)
        };
        self.net.transitions.indices().try_fold(1, |most, id| {
            let transition = self.transition(id);
            let taken = weight(&transition.inputs);
            (taken <= weight(&transition.outputs)).then_some(taken.max(most))
        })
    }

    fn arcs_mut(&mut self, side: Side, id: NetTransitionId) -> &mut Vec<NetArc> {
        let known = self.transitions.iter().position(|it| it.0 == id);
        let index = known.unwrap_or_else(|| {
            self.transitions
                .push((id, self.net.transitions[id].clone()));
            self.transitions.len() - 1
        });
        side.of_mut(&mut self.transitions[index].1)
    }

    fn transition(&self, id: NetTransitionId) -> &NetTransition {
        let own = self.transitions.iter().find(|it| it.0 == id);
        own.map_or(&self.net.transitions[id], |it| &it.1)
    }
}

impl Marking {
    fn find(&self, place: PlaceId) -> Result<usize, usize> {
        self.0.binary_search_by_key(&place, |it| it.0)
    }

    fn enables(&self, transition: &NetTransition) -> bool {
        let has = |arc: &NetArc| {
            self.find(arc.place)
                .is_ok_and(|at| self.0[at].1 >= arc.weight)
        };
        transition.inputs.iter().all(has)
    }

    /// The transition must be enabled.
    fn after(&self, transition: &NetTransition) -> Result<Self, Halt> {
        let mut next = Self(Vec::with_capacity(self.0.len() + transition.outputs.len()));
        let mut taken = transition.inputs.iter().peekable();
        for &(place, tokens) in &self.0 {
            let left = tokens
                - taken
                    .next_if(|it| it.place == place)
                    .map_or(0, |it| it.weight);
            next.0.extend((left > 0).then_some((place, left)));
        }
        for arc in &transition.outputs {
            match next.find(arc.place) {
                Ok(at) => next.0[at].1 = next.0[at].1.checked_add(arc.weight).ok_or(Halt::Limit)?,
                Err(at) => next.0.insert(at, (arc.place, arc.weight)),
            }
        }
        Ok(next)
    }
}

impl Behaviour<PetriNet> for Mutant<'_> {
    fn start(&self) -> Result<Marking, Halt> {
        let places = self.net.places.iter_enumerated().map(|(id, place)| {
            let own = self.tokens.iter().find(|it| it.0 == id);
            own.copied().unwrap_or((id, place.tokens))
        });
        Ok(Marking(places.filter(|it| it.1 > 0).collect()))
    }

    fn step(&self, marking: &Marking, id: &NetTransitionId) -> Result<Reaction<PetriNet>, Halt> {
        let transition = self.transition(*id);
        let has_fired = marking.enables(transition);
        let mut target = has_fired.then(|| marking.after(transition)).transpose()?;
        if let (Some(marking), Some((place, most))) = (&mut target, self.ceiling)
            && let Ok(at) = marking.find(place)
        {
            marking.0[at].1 = marking.0[at].1.min(most);
        }
        Ok(Reaction {
            output: has_fired,
            target,
        })
    }

    fn look(&self, marking: &Marking) -> Vec<PlaceId> {
        marking.0.iter().map(|it| it.0).collect()
    }

    fn inputs(&self, _: &Marking, _: &Marking) -> Inputs<NetTransitionId> {
        Inputs {
            list: self.net.transitions.indices().collect(),
            is_exhaustive: true,
        }
    }

    fn footprint(&self) -> Footprint<Marking, NetTransitionId> {
        if !self.tokens.is_empty() {
            return Footprint::Anywhere;
        }
        Footprint::Inputs(self.transitions.iter().map(|it| it.0).collect())
    }
}
