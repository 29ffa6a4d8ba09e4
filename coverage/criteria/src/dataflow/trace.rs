//! Follows a message back from its send to its definitions, and on from its receive to its uses.

use super::chains::{DefId, DefUse, UseId, outcomes};
use super::{Definition, Source};
use crate::survey::Survey;
use crate::{Kind, wording};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use threadchart_ir::{Callee, FunctionKind, FunctionRef, InstructionRef, Op, Operand, Span};
use threadchart_pcfg::{Exit, FlowGraph, NodeId};

/// How many calls a message is followed out through.
const CALL_DEPTH: u32 = 4;

/// A computation on a received value, or one outcome of a test of it.
pub struct Consumer {
    pub function: FunctionRef,
    pub span: Span,
    pub kind: Kind,
    /// What a test does to get there: "run `log(x)`", "make `x > 0` true".
    pub task: String,
}

pub struct Tracer<'a> {
    survey: &'a Survey<'a>,
    functions: FxHashMap<FunctionRef, Rc<(FlowGraph, DefUse<'a>)>>,
}

impl<'a> Tracer<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        Self {
            survey,
            functions: FxHashMap::default(),
        }
    }

    /// Never empty: a message made from no variable is its own definition.
    pub fn definitions(&mut self, send: InstructionRef) -> Vec<Definition> {
        let mut found = Vec::new();
        let mut visited = FxHashSet::default();
        let mut pending = vec![(send, 0, 0)];
        while let Some((call, position, depth)) = pending.pop() {
            if !visited.insert((call, position)) {
                continue;
            }
            let function = self.function(call.function);
            let chains = &function.1;
            let defs = argument_definitions(chains, call, position);
            if defs.is_empty() {
                let span = chains.body.instructions[call.instruction].span;
                found.push(Definition {
                    function: call.function,
                    span,
                    source: Source::Expression,
                });
            }
            for id in defs {
                let def = &chains.defs[id];
                let parameter = chains
                    .body
                    .parameters
                    .iter()
                    .position(|&it| it == def.local);
                let parameter =
                    parameter.filter(|_| def.instruction.is_none() && depth < CALL_DEPTH);
                let passed = parameter
                    .map(|it| self.passing(call.function, it))
                    .unwrap_or_default();
                if passed.is_empty() {
                    found.extend(chains.definition(id));
                }
                pending.extend(
                    passed
                        .into_iter()
                        .map(|(call, position)| (call, position, depth + 1)),
                );
            }
        }
        let mut seen = FxHashSet::default();
        found.retain(|&it| seen.insert(it));
        if found.is_empty() {
            let span = self.survey.pcfg.workspace.instruction(send).span;
            found.push(Definition {
                function: send.function,
                span,
                source: Source::Expression,
            });
        }
        found
    }

    pub fn consumers(&mut self, receive: InstructionRef) -> Vec<Consumer> {
        let mut found = Vec::new();
        let mut visited = FxHashSet::default();
        let mut pending = vec![(receive, 0)];
        while let Some((at, depth)) = pending.pop() {
            let function = self.function(at.function);
            let (graph, chains) = &*function;
            let Some(def) = chains.def_in(at.instruction).filter(|_| visited.insert(at)) else {
                continue;
            };
            for &id in &chains.reached[def] {
                let usage = &chains.uses[id];
                if let Some(node) = usage.decides {
                    self.add_outcomes(at.function, graph, node, &mut found);
                }
                if let Some(instruction) = usage.instruction.filter(|_| passes_on(chains, id)) {
                    pending.push((InstructionRef { instruction, ..at }, depth));
                    continue;
                }
                let returned = usage.instruction.is_none()
                    && graph.nodes[usage.node].exit == Some(Exit::Returns);
                let calls = if returned && depth < CALL_DEPTH {
                    self.calls_of(at.function)
                } else {
                    Vec::new()
                };
                if calls.is_empty() && usage.decides.is_none() && !usage.span.is_empty() {
                    let task = format!(
                        "run `{}`",
                        self.survey.pcfg.quote(at.function.file, usage.span)
                    );
                    found.push(Consumer {
                        function: at.function,
                        span: usage.span,
                        kind: Kind::Computation,
                        task,
                    });
                }
                pending.extend(calls.into_iter().map(|call| (call, depth + 1)));
            }
        }
        found.sort_by_key(|it| (it.function, it.span, it.kind));
        found.dedup_by_key(|it| (it.function, it.span, it.kind));
        found
    }

    fn add_outcomes(
        &self,
        function: FunctionRef,
        graph: &FlowGraph,
        node: NodeId,
        found: &mut Vec<Consumer>,
    ) {
        let pcfg = self.survey.pcfg;
        let consumers = outcomes(graph, node).map(|edge| Consumer {
            function,
            span: pcfg.edge_span(function, graph, edge),
            kind: edge.kind.into(),
            task: wording::taking(pcfg, function, graph, edge),
        });
        found.extend(consumers.filter(|it| !it.span.is_empty()));
    }

    fn function(&mut self, at: FunctionRef) -> Rc<(FlowGraph, DefUse<'a>)> {
        let pcfg = self.survey.pcfg;
        let entry = self.functions.entry(at).or_insert_with(|| {
            let graph = pcfg.flow_graph(at);
            let chains = DefUse::new(pcfg, at, &graph);
            Rc::new((graph, chains))
        });
        Rc::clone(entry)
    }

    /// The calls outside tests that name the function, and so pass it their own arguments.
    fn calls_of(&self, callee: FunctionRef) -> Vec<InstructionRef> {
        let pcfg = self.survey.pcfg;
        let function = pcfg.workspace.function(callee);
        let frames = pcfg.frames_of(callee).iter();
        let calls = frames.flat_map(|&frame| self.survey.callers().of(frame));
        let calls = calls.map(|call| InstructionRef {
            function: pcfg.frames[call.caller].function,
            instruction: call.at,
        });
        let is_direct = |&call: &InstructionRef| match &pcfg.workspace.instruction(call).op {
            Op::Call { callee, .. } => match callee {
                Callee::Method { name, .. } | Callee::SuperMethod(name) => *name == function.name,
                Callee::Named(path) => path.name == function.name,
                Callee::Value(_) | Callee::SuperConstructor | Callee::OwnConstructor => true,
                Callee::Initializer(_) => false,
            },
            Op::New { .. } => function.kind == FunctionKind::Constructor,
            _ => false,
        };
        let calls = calls.filter(is_direct);
        let mut calls: Vec<_> = calls
            .filter(|call| !self.survey.is_test_code(call.function))
            .collect();
        calls.sort_unstable();
        calls.dedup();
        calls
    }

    /// Each call of the function, with the position of the argument for one of its parameters.
    fn passing(&self, callee: FunctionRef, parameter: usize) -> Vec<(InstructionRef, usize)> {
        let workspace = &self.survey.pcfg.workspace;
        let body = &workspace.function(callee).body;
        let calls = self.calls_of(callee).into_iter().map(|call| {
            let op = &workspace.instruction(call).op;
            // `Type::method(receiver, …)`.
            let shifted = matches!(op, Op::Call { callee: Callee::Named(path), .. } if path.qualifier.is_some())
                && body.receiver.is_some();
            (call, parameter + usize::from(shifted))
        });
        calls.collect()
    }
}

fn arguments(op: &Op) -> &[Operand] {
    match op {
        Op::Call { arguments, .. } | Op::New { arguments, .. } => arguments,
        _ => &[],
    }
}

/// The definitions of the variables that an argument is made from, through temporaries.
fn argument_definitions(chains: &DefUse, call: InstructionRef, position: usize) -> Vec<DefId> {
    let argument = arguments(&chains.body.instructions[call.instruction].op).get(position);
    let argument = argument.and_then(|it| it.local());
    let uses = chains.uses_in(call.instruction);
    let mut pending: Vec<_> = uses
        .filter(|&it| Some(chains.uses[it].local) == argument)
        .collect();
    let mut visited = FxHashSet::default();
    let mut found = Vec::new();
    while let Some(usage) = pending.pop() {
        for &def in chains.reaching[usage]
            .iter()
            .filter(|&&it| visited.insert(it))
        {
            match chains.defs[def].instruction {
                _ if chains.definition(def).is_some() => found.push(def),
                Some(instruction) => pending.extend(chains.uses_in(instruction)),
                None => {}
            }
        }
    }
    found
}

/// Whether the use only moves, unwraps or takes apart the value, for something else to use.
fn passes_on(chains: &DefUse, id: UseId) -> bool {
    let usage = &chains.uses[id];
    let Some(instruction) = usage.instruction else {
        return false;
    };
    let is_used = chains
        .def_in(instruction)
        .is_some_and(|def| !chains.reached[def].is_empty());
    match &chains.body.instructions[instruction].op {
        Op::Assign { .. }
        | Op::Read { .. }
        | Op::Borrow { .. }
        | Op::Cast { .. }
        | Op::Unwrap { .. }
        | Op::Await { .. }
        | Op::Next { .. } => true,
        // `receiver.recv().unwrap()`.
        Op::Call {
            callee: Callee::Method { receiver, .. },
            ..
        } => *receiver == usage.local && chains.is_temporary(usage.local) && is_used,
        _ => false,
    }
}
