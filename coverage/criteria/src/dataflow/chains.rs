//! Reaching definitions: which assignments each read of a local can see.

use super::{Definition, Source};
use crate::{Aim, Carrying, Goal, Reading, Stop, Walk};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;
use threadchart_ir::{
    Body, FileIr, FunctionId, FunctionRef, IndexVec, InstructionId, LocalId, Op, Span, ids,
};
use threadchart_pcfg::{FlowEdge, FlowEdgeKind, FlowGraph, NodeId, Pcfg};

ids!(pub DefId, pub UseId);

/// The definitions and uses of one function's locals, temporaries included.
pub struct DefUse<'a> {
    pub at: FunctionRef,
    pub body: &'a Body,
    ir: &'a FileIr,
    /// Those on entry, then the others in the order of the graph's nodes.
    pub defs: IndexVec<DefId, Def>,
    pub uses: IndexVec<UseId, Use>,
    /// The definitions that reach each use.
    pub reaching: IndexVec<UseId, SmallVec<[DefId; 2]>>,
    /// The uses that each definition reaches.
    pub reached: IndexVec<DefId, SmallVec<[UseId; 2]>>,
    steps: FxHashMap<InstructionId, Step>,
}

pub struct Def {
    pub local: LocalId,
    /// `None` on entry.
    pub instruction: Option<InstructionId>,
    node: NodeId,
}

pub struct Use {
    id: UseId,
    pub local: LocalId,
    /// `None` in the terminator of `node`.
    pub instruction: Option<InstructionId>,
    pub node: NodeId,
    pub span: Span,
    /// The node whose branch it decides, itself or through temporaries.
    pub decides: Option<NodeId>,
    /// The first definition that comes after it.
    before: DefId,
}

/// What one instruction reads and sets.
struct Step {
    uses: Range<usize>,
    def: Option<DefId>,
}

impl<'a> DefUse<'a> {
    pub fn new(pcfg: &'a Pcfg, at: FunctionRef, graph: &FlowGraph) -> Self {
        let mut chains = Self {
            at,
            body: &pcfg.workspace.function(at).body,
            ir: &pcfg.workspace.files[at.file].ir,
            defs: IndexVec::new(),
            uses: IndexVec::new(),
            reaching: IndexVec::new(),
            reached: IndexVec::new(),
            steps: FxHashMap::default(),
        };
        chains.collect(graph);
        chains.connect(graph);
        chains.mark_predicates(graph);
        chains
    }

    /// Each definition of a variable, with each written use that it reaches.
    pub fn of_variables(&self) -> impl Iterator<Item = (DefId, Definition, &Use)> {
        let defs = self
            .defs
            .indices()
            .filter_map(|id| Some((id, self.definition(id)?)));
        defs.flat_map(move |(id, definition)| {
            let uses = self.reached[id].iter().map(|&it| &self.uses[it]);
            uses.filter(|it| !it.span.is_empty())
                .map(move |it| (id, definition, it))
        })
    }

    /// What a run must do to bring a definition to one of the uses, each with where it counts as made.
    pub fn walk<'u>(
        &self,
        graph: &FlowGraph,
        id: DefId,
        uses: impl Iterator<Item = (&'u Use, Stop)>,
    ) -> Walk {
        let def = &self.defs[id];
        let mut stops = SmallVec::new();
        for (usage, stop) in uses {
            if def.instruction.is_some() && def.node == usage.node && id < usage.before {
                return Walk::to(self.at, stop);
            }
            stops.push(stop);
        }
        let setters = self.defs.iter_enumerated();
        let setters = setters.filter(|(_, it)| it.local == def.local && it.instruction.is_some());
        let last_setters: FxHashMap<_, _> = setters.map(|(id, it)| (it.node, id)).collect();
        let (mut gained, mut lost) = (Vec::new(), Vec::new());
        for (index, edge) in (0..).zip(&graph.edges) {
            match last_setters.get(&edge.from) {
                Some(&last) if last == id && edge.kind != FlowEdgeKind::Exception => {
                    gained.push(index)
                }
                Some(_) => lost.push(index),
                None => {}
            }
        }
        // Only an exception within its node can carry this one on, which no walk can say.
        if gained.is_empty() && def.instruction.is_some() {
            stops.clear();
        }
        Walk {
            function: self.at,
            stops,
            carrying: Some(Box::new(Carrying { gained, lost })),
        }
    }

    /// The same for a real run. A use may come with the edge that it must decide.
    pub fn aim<'u>(
        &self,
        graph: &FlowGraph,
        id: DefId,
        uses: impl IntoIterator<Item = (&'u Use, Option<&'u FlowEdge>)>,
    ) -> Aim {
        let readings = uses.into_iter();
        let readings = readings.filter_map(|(usage, edge)| self.reading(graph, usage, edge));
        Aim::Carry {
            function: self.at,
            variable: self.defs[id].local,
            definition: self.defs[id].instruction,
            uses: readings.collect(),
        }
    }

    pub fn reading(
        &self,
        graph: &FlowGraph,
        usage: &Use,
        edge: Option<&FlowEdge>,
    ) -> Option<Reading> {
        let spot = match usage.instruction {
            Some(instruction) => self.body.spot_before(instruction)?,
            None => self.body.end_of(graph.nodes[usage.node].ends_with?),
        };
        // The graph leaves out some of the ways that an exception can take.
        let has_handlers = self.body.blocks.iter().any(|it| it.unwind.is_some());
        Some(Reading {
            spot,
            goal: edge.map_or_else(
                || Goal::begun([spot]),
                |it| Goal::of_edge(self.body, graph, it),
            ),
            is_certain: self.reaching[usage.id].len() == 1 && !has_handlers,
        })
    }

    /// `None` for a temporary and for the receiver.
    pub fn definition(&self, id: DefId) -> Option<Definition> {
        let def = &self.defs[id];
        let local = &self.body.locals[def.local];
        let name = local.name.filter(|_| !self.is_receiver(def.local))?;
        let (span, source) = match def.instruction.map(|it| &self.body.instructions[it]) {
            Some(it) if !it.span.is_empty() => (it.span, Source::Assignment(name)),
            Some(_) => (local.span, Source::Assignment(name)),
            None => (local.span, Source::Entry(name)),
        };
        Some(Definition {
            function: self.at,
            span,
            source,
        })
    }

    pub fn uses_in(&self, instruction: InstructionId) -> impl Iterator<Item = UseId> + use<> {
        let step = self.steps.get(&instruction);
        step.map_or(0..0, |step| step.uses.clone()).map(UseId::new)
    }

    pub fn def_in(&self, instruction: InstructionId) -> Option<DefId> {
        self.steps.get(&instruction)?.def
    }

    /// Whether it has several definitions.
    pub fn is_reassigned(&self, local: LocalId) -> bool {
        self.defs.iter().filter(|it| it.local == local).count() > 1
    }

    pub fn is_temporary(&self, local: LocalId) -> bool {
        self.body.locals[local].name.is_none()
    }

    fn is_receiver(&self, mut local: LocalId) -> bool {
        let mut function = &self.ir.functions[self.at.function];
        while function.body.receiver != Some(local) {
            let captured = function.body.locals.get(local).and_then(|it| it.captures);
            let Some((outer, enclosing)) = captured.zip(function.enclosing) else {
                return false;
            };
            (local, function) = (outer, &self.ir.functions[enclosing]);
        }
        true
    }

    fn collect(&mut self, graph: &FlowGraph) {
        let body = self.body;
        let captured = body
            .locals
            .iter_enumerated()
            .filter(|(_, it)| it.captures.is_some());
        let parameters = body.parameters.iter().copied();
        for local in parameters.chain(captured.map(|(id, _)| id)) {
            self.defs.push(Def {
                local,
                instruction: None,
                node: FlowGraph::ENTRY,
            });
        }
        for (node, contents) in graph.nodes.iter_enumerated() {
            for &id in graph.instructions(node) {
                let (op, span) = (&body.instructions[id].op, body.instructions[id].span);
                let first = self.uses.len();
                op.for_each_use(|local| self.add_use(local, Some(id), node, span));
                if let Op::Closure { function, .. } = op {
                    for local in captures(self.ir, *function) {
                        self.add_use(local, Some(id), node, span);
                    }
                }
                let mut define = |local| {
                    self.defs.push(Def {
                        local,
                        instruction: Some(id),
                        node,
                    })
                };
                if let Op::Next { more, .. } = op {
                    define(*more);
                }
                let step = Step {
                    def: op.dest().map(define),
                    uses: first..self.uses.len(),
                };
                self.steps.insert(id, step);
            }
            if let Some(block) = contents.ends_with.map(|it| &body.blocks[it])
                && let Some(local) = block.terminator.reads()
            {
                self.add_use(local, None, node, block.terminator_span);
            }
        }
    }

    fn add_use(
        &mut self,
        local: LocalId,
        instruction: Option<InstructionId>,
        node: NodeId,
        span: Span,
    ) {
        let before = self.defs.next_idx();
        self.uses.push(Use {
            id: self.uses.next_idx(),
            local,
            instruction,
            node,
            span,
            decides: None,
            before,
        });
    }

    fn connect(&mut self, graph: &FlowGraph) {
        let mut by_local = vec![SmallVec::<[DefId; 2]>::new(); self.body.locals.len()];
        for (id, def) in self.defs.iter_enumerated() {
            by_local[def.local.index()].push(id);
        }

        let mut search = Search {
            defs: &self.defs,
            incoming: graph.incoming(),
            visitor: vec![None; graph.nodes.len()],
        };
        let reaching = self.uses.iter_enumerated().map(|(id, usage)| {
            match by_local.get(usage.local.index()).map_or(&[][..], |it| it) {
                // Both languages insist that a local is set before it is read.
                defs @ ([] | [_]) => SmallVec::from_slice(defs),
                defs => search.reaching(id, usage, defs),
            }
        });
        self.reaching = reaching.collect();
        self.reached = self.defs.iter().map(|_| SmallVec::new()).collect();
        for (usage, defs) in self.reaching.iter_enumerated() {
            defs.iter().for_each(|&def| self.reached[def].push(usage));
        }
    }

    fn mark_predicates(&mut self, graph: &FlowGraph) {
        for test in self.uses.indices() {
            let node = self.uses[test].node;
            if self.uses[test].instruction.is_some() || outcomes(graph, node).next().is_none() {
                continue;
            }
            let mut pending = vec![test];
            while let Some(id) = pending.pop() {
                if self.uses[id].decides.is_some() {
                    continue;
                }
                self.uses[id].decides = Some(node);
                if self.is_temporary(self.uses[id].local) {
                    let setters = self.reaching[id]
                        .iter()
                        .filter_map(|&it| self.defs[it].instruction);
                    pending.extend(setters.flat_map(|it| self.uses_in(it)));
                }
            }
        }
    }
}

/// Walks back from a use to the nearest definitions, so it visits only the variable's live range.
struct Search<'a> {
    defs: &'a IndexVec<DefId, Def>,
    incoming: IndexVec<NodeId, SmallVec<[&'a FlowEdge; 2]>>,
    /// The use whose search last went back through each node.
    visitor: Vec<Option<UseId>>,
}

impl Search<'_> {
    /// `candidates` are the definitions of the local, in order.
    fn reaching(&mut self, id: UseId, usage: &Use, candidates: &[DefId]) -> SmallVec<[DefId; 2]> {
        let within = |node| {
            let start = candidates.partition_point(|&it| self.defs[it].node < node);
            let count = candidates[start..].partition_point(|&it| self.defs[it].node == node);
            &candidates[start..start + count]
        };
        let own = within(usage.node);
        if let Some(&nearest) = own[..own.partition_point(|&it| it < usage.before)].last() {
            return SmallVec::from_slice(&[nearest]);
        }
        let mut found = SmallVec::new();
        let mut pending = vec![usage.node];
        while let Some(node) = pending.pop() {
            if self.visitor[node.index()].replace(id) == Some(id) {
                continue;
            }
            for edge in &self.incoming[node] {
                let defs = within(edge.from);
                match defs.last() {
                    Some(&last) if edge.kind != FlowEdgeKind::Exception => found.push(last),
                    // An exception can leave a node before or after any of its definitions.
                    _ => {
                        found.extend_from_slice(defs);
                        pending.push(edge.from);
                    }
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// The branches or arms that leave a node.
pub fn outcomes(graph: &FlowGraph, node: NodeId) -> impl Iterator<Item = &FlowEdge> {
    let edges = graph.edges_from(node).iter();
    edges.filter(|edge| {
        matches!(
            edge.kind,
            FlowEdgeKind::Branch { .. } | FlowEdgeKind::Arm { .. }
        )
    })
}

fn captures(ir: &FileIr, closure: FunctionId) -> impl Iterator<Item = LocalId> {
    ir.functions[closure]
        .body
        .locals
        .iter()
        .filter_map(|local| local.captures)
}
