//! A suite as a tree of the transitions that its tests take, so that none is a prefix of another.

use super::Refusal;
use threadchart_machine::{FlatStateId, InputId, Mealy};

/// A test is the positions of its transitions in the subject.
pub type Walk = Vec<u32>;

pub struct TestTree<'a> {
    machine: &'a Mealy,
    /// The root is first, so 0 can mean no child or no sibling.
    nodes: Vec<Node>,
    /// The inputs of all tests together.
    inputs: usize,
    pub most_inputs: u32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    transition: u32,
    last_child: u32,
    /// Siblings are sorted by transition.
    previous: u32,
}

/// A place in the tree.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub state: FlatStateId,
    node: u32,
    depth: u32,
}

impl<'a> TestTree<'a> {
    pub fn new(machine: &'a Mealy, most_inputs: u32) -> Self {
        Self {
            machine,
            nodes: vec![Node::default()],
            inputs: 0,
            most_inputs,
        }
    }

    pub fn root(&self) -> Cursor {
        Cursor {
            state: self.machine.initial,
            node: 0,
            depth: 0,
        }
    }

    /// Adds the inputs as far as the machine defines them, and gives where they end.
    pub fn extend(&mut self, mut at: Cursor, inputs: &[InputId]) -> Result<Cursor, Refusal> {
        for &input in inputs {
            let Some(position) = self.machine.position_on(at.state, input) else {
                break;
            };
            at = Cursor {
                state: self.machine.transitions()[position].target,
                node: self.child(at, position as u32)?,
                depth: at.depth + 1,
            };
        }
        Ok(at)
    }

    pub fn into_walks(self) -> Vec<Walk> {
        let (mut walks, mut walk) = (Vec::new(), Vec::new());
        let mut open = Vec::from_iter(self.children(0).map(|child| (child, 0)));
        while let Some((node, depth)) = open.pop() {
            walk.truncate(depth);
            walk.push(self.nodes[node as usize].transition);
            open.extend(self.children(node).map(|child| (child, depth + 1)));
            if self.nodes[node as usize].last_child == 0 {
                walks.push(walk.clone());
            }
        }
        walks
    }

    /// From the last to the first.
    fn children(&self, node: u32) -> impl Iterator<Item = u32> {
        let last = self.nodes[node as usize].last_child;
        let all = std::iter::successors(Some(last), |&it| Some(self.nodes[it as usize].previous));
        all.take_while(|&child| child != 0)
    }

    fn child(&mut self, parent: Cursor, transition: u32) -> Result<u32, Refusal> {
        let (mut later, mut previous) = (None, self.nodes[parent.node as usize].last_child);
        let is_leaf = previous == 0;
        while previous != 0 && self.nodes[previous as usize].transition >= transition {
            if self.nodes[previous as usize].transition == transition {
                return Ok(previous);
            }
            later = Some(previous);
            previous = self.nodes[previous as usize].previous;
        }
        self.inputs += 1 + if is_leaf { 0 } else { parent.depth as usize };
        Refusal::if_above(self.most_inputs, self.inputs as f64)?;
        let child = self.nodes.len() as u32;
        self.nodes.push(Node {
            transition,
            last_child: 0,
            previous,
        });
        match later {
            Some(later) => self.nodes[later as usize].previous = child,
            None => self.nodes[parent.node as usize].last_child = child,
        }
        Ok(child)
    }
}
