//! The model's states in breadth-first order, each with a shortest way to it.

use crate::{Behaviour, Footprint, Halt, Notation};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::hash::Hash;

pub struct Atlas<N: Notation> {
    states: Tree<N::State, usize, N::Input>,
    depths: Vec<u32>,
    /// States that are this far from the start, or further, may be missing.
    horizon: Option<usize>,
}

/// Nodes, numbered as they were found, with the step that found each.
pub struct Tree<Node, From, Input>(IndexMap<Node, Option<Way<From, Input>>, FxBuildHasher>);

pub struct Way<From, Input> {
    pub from: From,
    pub input: Input,
}

impl<N: Notation> Atlas<N> {
    pub fn new(model: &dyn Behaviour<N>, most_states: usize) -> Self {
        let mut atlas = Self {
            states: Tree::default(),
            depths: vec![0],
            horizon: None,
        };
        match model.start() {
            Ok(state) => atlas.states.insert(state, None),
            Err(_) => atlas.horizon = Some(0),
        }
        let mut from = 0;
        while from < atlas.states.len() {
            let (state, depth) = (atlas.state(from).clone(), atlas.depth(from) + 1);
            let inputs = model.inputs(&state, &state);
            let mut is_cut = !inputs.is_exhaustive;
            for input in inputs.list {
                match model.step(&state, &input).map(|it| it.target) {
                    Ok(Some(target)) if atlas.states.contains(&target) => {}
                    Ok(Some(_)) if atlas.states.len() >= most_states => {
                        atlas.horizon.get_or_insert(depth);
                        return atlas;
                    }
                    Ok(Some(target)) => {
                        atlas.states.insert(target, Some(Way { from, input }));
                        atlas.depths.push(depth as u32);
                    }
                    Err(Halt::Limit) => is_cut = true,
                    Ok(None) | Err(Halt::Fault(_)) => {}
                }
            }
            atlas.horizon = atlas.horizon.or(is_cut.then_some(depth));
            from += 1;
        }
        atlas
    }

    pub fn state(&self, index: usize) -> &N::State {
        self.states.node(index)
    }

    pub fn depth(&self, index: usize) -> usize {
        self.depths[index] as usize
    }

    pub fn has_all_at(&self, depth: usize) -> bool {
        self.horizon.is_none_or(|it| depth < it)
    }

    /// The inputs that lead to a state, last first.
    pub fn way_back(&self, index: usize) -> impl Iterator<Item = &N::Input> {
        let ways = std::iter::successors(self.states.way(index), |it| self.states.way(it.from));
        ways.map(|it| &it.input)
    }

    /// By state, nearest first.
    pub fn steps_in<'a>(
        &self,
        footprint: &'a Footprint<N::State, N::Input>,
    ) -> Box<dyn Iterator<Item = (usize, N::Input)> + 'a> {
        match footprint {
            Footprint::Anywhere => unreachable!("such a mutant is searched from the start"),
            Footprint::Inputs(inputs) => Box::new(
                (0..self.states.len())
                    .flat_map(|state| inputs.iter().map(move |input| (state, input.clone()))),
            ),
            Footprint::Steps(steps) => {
                let mut reached = Vec::from_iter(steps.iter().filter_map(|(state, input)| {
                    Some((self.states.0.get_index_of(state)?, input.clone()))
                }));
                reached.sort_unstable();
                Box::new(reached.into_iter())
            }
        }
    }
}

impl<Node, From, Input> Default for Tree<Node, From, Input> {
    fn default() -> Self {
        Self(IndexMap::default())
    }
}

impl<Node: Eq + Hash, From, Input> Tree<Node, From, Input> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, node: &Node) -> bool {
        self.0.contains_key(node)
    }

    /// The node must be new.
    pub fn insert(&mut self, node: Node, way: Option<Way<From, Input>>) {
        self.0.insert(node, way);
    }

    pub fn node(&self, index: usize) -> &Node {
        self.0.get_index(index).expect("nodes are never removed").0
    }

    pub fn way(&self, index: usize) -> Option<&Way<From, Input>> {
        self.0[index].as_ref()
    }
}
