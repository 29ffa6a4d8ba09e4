//! Transition tours and switch covers, by the Chinese postman.

use super::Refusal;
use super::flow::{Arc, cheapest_flow};
use super::subject::Subject;
use super::tree::Walk;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

/// A cycle that changes a flow passes through one reset at most, so these costs put the fewest
/// inputs before the fewest tests.
const STEP_COST: u8 = 2;
const RESET_COST: u8 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Resets {
    Never,
    AsUseful,
}

/// One test if the machine is strongly connected; otherwise as many as give the fewest inputs.
pub fn transition_tour(subject: &Subject, most_inputs: u32) -> Result<Vec<Walk>, Refusal> {
    let machine = &subject.machine;
    Refusal::if_above(most_inputs, machine.transitions().len() as f64)?;
    let ends = || {
        machine
            .transitions()
            .iter()
            .map(|it| (it.source.raw(), it.target.raw()))
    };
    let resets = match kosaraju_scc(&DiGraph::<(), ()>::from_edges(ends())).len() {
        1 => Resets::Never,
        _ => Resets::AsUseful,
    };
    postman(machine.states.count(), ends(), resets, most_inputs)
}

/// A tour of the graph whose nodes are a reset and the transitions, each joined to those that can
/// follow it.
pub fn switch_cover(subject: &Subject, most_inputs: u32) -> Result<Vec<Walk>, Refusal> {
    let machine = &subject.machine;
    let targets = machine.transitions().iter().map(|it| it.target);
    let states = || [machine.initial].into_iter().chain(targets.clone());
    let count: usize = states().map(|it| machine.positions_from(it).len()).sum();
    Refusal::if_above(most_inputs, count as f64)?;
    let switches = Vec::from_iter((0..).zip(states()).flat_map(|(from, state)| {
        machine
            .positions_from(state)
            .map(move |next| (from, next as u32 + 1))
    }));
    let nodes = machine.transitions().len() + 1;
    let mut walks = postman(
        nodes,
        switches.iter().copied(),
        Resets::AsUseful,
        most_inputs,
    )?;
    for step in walks.iter_mut().flatten() {
        *step = switches[*step as usize].1 - 1;
    }
    Ok(walks)
}

/// The shortest walks from node 0 that take every edge, as the edges' positions. Node 0 must reach
/// every node.
fn postman(
    nodes: usize,
    edges: impl Iterator<Item = (u32, u32)>,
    resets: Resets,
    most_inputs: u32,
) -> Result<Vec<Walk>, Refusal> {
    let mut arcs = Vec::from_iter(edges.map(|(from, to)| Arc {
        from,
        to,
        cost: STEP_COST,
    }));
    let edges = arcs.len();
    // Every walk ends by stepping to this node, and starts from it.
    let hub = nodes as u32;
    let reset = Arc {
        from: hub,
        to: 0,
        cost: RESET_COST,
    };
    let mut surplus = vec![0; nodes + 1];
    for arc in arcs.iter().chain([&reset]) {
        surplus[arc.from as usize] -= 1;
        surplus[arc.to as usize] += 1;
    }
    let ends = (0..hub).filter(|&node| surplus[node as usize] > 0);
    arcs.extend(ends.map(|from| Arc {
        from,
        to: hub,
        cost: 0,
    }));
    arcs.extend((resets == Resets::AsUseful).then_some(reset));
    let mut uses = cheapest_flow(&arcs, surplus)?;
    for count in &mut uses[..edges] {
        *count += 1;
    }
    Refusal::if_above(
        most_inputs,
        uses[..edges].iter().copied().map(f64::from).sum(),
    )?;
    let circuit = euler_trail(nodes + 1, &arcs, uses);
    let walks = circuit.split(|&arc| arc as usize >= edges);
    Ok(walks.filter(|it| !it.is_empty()).map(Vec::from).collect())
}

/// Hierholzer's algorithm, from node 0, taking each arc as often as `uses` says.
fn euler_trail(nodes: usize, arcs: &[Arc], mut uses: Vec<u32>) -> Vec<u32> {
    // The arcs that leave each node, as linked lists.
    let (mut first, mut next) = (vec![None; nodes], vec![None; arcs.len()]);
    for (arc, it) in arcs.iter().enumerate().rev() {
        next[arc] = first[it.from as usize].replace(arc as u32);
    }
    let (mut trail, mut open, mut node) = (Vec::new(), Vec::<u32>::new(), 0);
    loop {
        match first[node] {
            Some(arc) if uses[arc as usize] == 0 => first[node] = next[arc as usize],
            Some(arc) => {
                uses[arc as usize] -= 1;
                open.push(arc);
                node = arcs[arc as usize].to as usize;
            }
            None => {
                let Some(arc) = open.pop() else { break };
                trail.push(arc);
                node = arcs[arc as usize].from as usize;
            }
        }
    }
    trail.reverse();
    trail
}
