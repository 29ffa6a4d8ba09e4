//! The complete test graph, and one controllable test within it.

use super::behaviour::Behaviour;
use super::product::{Places, Product};
use super::{Observation, Purpose, Refusal, Size, Test, TestState, TestVerdict};
use petgraph::algo::dijkstra;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use std::rc::Rc;

const PASS: usize = 0;
const START: usize = 1;
/// The cost of a stimulus that an output can cross, against 1 for any other step.
const RACE: u64 = 1 << 20;
/// The cost of one that the model does not take in each state that it may be in.
const GAMBLE: u64 = 1 << 40;

const GAMBLES: &str = "Each way to the purpose sends an input that the model takes in only some of the states that it may be in. The test holds the implementation to those states.";
const RACES: &str = "The test sends an input where the implementation may also speak. If the two cross, a run ends inconclusive where it would fail.";

/// A set of places, as a tester knows them.
#[derive(Default)]
struct Node<'a> {
    /// Each with its cost.
    stimuli: Vec<(&'a str, usize, u64)>,
    observations: Vec<(Observation, usize)>,
}

struct Builder<'a> {
    product: Product<'a>,
    nodes: Vec<Node<'a>>,
    /// The flag says that the purpose is met, and that one last observation is to check the step
    /// that met it.
    ids: FxHashMap<(Rc<Places>, bool), usize>,
    pending: Vec<(usize, Rc<Places>, bool)>,
}

pub(super) fn derive(
    behaviour: &Behaviour,
    purpose: &Purpose,
    most_states: usize,
    notes: &mut Vec<&'static str>,
) -> Result<(Size, Test), Refusal> {
    let nodes = Builder::build(
        Product::new(behaviour, purpose),
        most_states.saturating_mul(8),
    )?;
    let costs = costs(&nodes);
    let Some(cost) = costs[START] else {
        return Err(Refusal::Unusable(
            "no run of the model meets the purpose".to_owned(),
        ));
    };
    notes.extend((cost >= GAMBLE).then_some(GAMBLES));
    notes.extend((cost % GAMBLE >= RACE).then_some(RACES));
    let useful = nodes.iter().zip(&costs).filter(|it| it.1.is_some());
    let edges = useful.clone().map(|(node, _)| {
        node.observations.len()
            + node
                .stimuli
                .iter()
                .filter(|it| costs[it.1].is_some())
                .count()
    });
    let size = Size {
        states: useful.count(),
        transitions: edges.sum(),
    };
    Ok((size, choose(&nodes, &costs)))
}

impl<'a> Builder<'a> {
    fn build(mut product: Product<'a>, most_states: usize) -> Result<Vec<Node<'a>>, Refusal> {
        let start = product.start();
        let is_met = product.accepts(&start);
        let mut builder = Self {
            product,
            nodes: vec![Node::default()],
            ids: FxHashMap::default(),
            pending: Vec::new(),
        };
        builder.node(start, is_met);
        let mut places_seen = 0;
        while let Some((id, places, is_closing)) = builder.pending.pop() {
            places_seen += places.len();
            if builder.nodes.len() > most_states || places_seen > most_states.saturating_mul(16) {
                return Err(Refusal::Limit(
                    "the test graph has too many states; raise --max-states".to_owned(),
                ));
            }
            if !builder.product.refuses(&places) {
                builder.expand(id, &places, is_closing);
            }
        }
        Ok(builder.nodes)
    }

    fn expand(&mut self, id: usize, places: &Places, is_closing: bool) {
        let (ways, can_speak) = (self.product.ways(places), self.product.can_speak(places));
        for (input, next, is_safe) in ways.stimuli.into_iter().filter(|_| !is_closing) {
            let cost = 1 + if can_speak { RACE } else { 0 } + if is_safe { 0 } else { GAMBLE };
            let is_met = self.product.accepts(&next);
            let target = self.node(next, is_met);
            self.nodes[id].stimuli.push((input, target, cost));
        }
        for (observation, next) in ways.observations {
            let is_met = self.product.accepts(&next);
            let is_over =
                is_closing || observation == Observation::Silence || self.product.can_speak(&next);
            let target = if is_met && is_over {
                PASS
            } else {
                self.node(next, is_met)
            };
            self.nodes[id].observations.push((observation, target));
        }
    }

    fn node(&mut self, places: Places, is_closing: bool) -> usize {
        *self
            .ids
            .entry((Rc::new(places), is_closing))
            .or_insert_with_key(|key| {
                self.pending
                    .push((self.nodes.len(), Rc::clone(&key.0), is_closing));
                self.nodes.push(Node::default());
                self.nodes.len() - 1
            })
    }
}

/// Of the cheapest way from each node to a pass.
fn costs(nodes: &[Node]) -> Vec<Option<u64>> {
    let edges = nodes.iter().zip(0..).flat_map(|(node, id): (_, u32)| {
        let stimuli = node.stimuli.iter().map(move |it| (it.1 as u32, id, it.2));
        stimuli.chain(node.observations.iter().map(move |it| (it.1 as u32, id, 1)))
    });
    let backwards = DiGraph::<(), u64>::from_edges(edges.chain([(0, 0, 1)]));
    let costs = dijkstra(&backwards, NodeIndex::new(PASS), None, |edge| {
        *edge.weight()
    });
    (0..nodes.len())
        .map(|it| costs.get(&NodeIndex::new(it)).copied())
        .collect()
}

/// In each state, one stimulus or all observations: whichever begins a cheapest way.
fn choose(nodes: &[Node], costs: &[Option<u64>]) -> Test {
    // `None` stands for the inconclusive verdict.
    let mut order = vec![Some(START)];
    let mut numbers = FxHashMap::from_iter([(Some(START), 0)]);
    let mut states = Vec::new();
    while let Some(&id) = order.get(states.len()) {
        let Some(id) = id.filter(|&it| it != PASS) else {
            let verdict = id.map_or(TestVerdict::Inconclusive, |_| TestVerdict::Pass);
            states.push(TestState::of_verdict(verdict));
            continue;
        };
        let mut number = |target: Option<usize>| {
            *numbers.entry(target).or_insert_with(|| {
                order.push(target);
                order.len() - 1
            })
        };
        let is_cheapest = |target: usize, cost| costs[target].map(|it| it + cost) == costs[id];
        let listens = nodes[id].observations.iter().any(|it| is_cheapest(it.1, 1));
        let stimulus = nodes[id]
            .stimuli
            .iter()
            .find(|it| !listens && is_cheapest(it.1, it.2));
        let stimulus = stimulus.map(|it| (it.0.to_owned(), number(Some(it.1))));
        let observations = nodes[id]
            .observations
            .iter()
            .filter(|it| listens || it.0 != Observation::Silence);
        let observations = observations.map(|(observation, target)| {
            // To wait again for what one silence did not bring would never end.
            let is_futile = *observation == Observation::Silence && *target == id;
            let target = Some(*target).filter(|&it| costs[it].is_some() && !is_futile);
            (observation.clone(), number(target))
        });
        states.push(TestState {
            verdict: None,
            observations: observations.collect(),
            stimulus,
        });
    }
    Test { states }
}
