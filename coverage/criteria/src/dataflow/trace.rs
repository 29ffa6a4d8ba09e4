//! Follows a message back from its send to its definitions, and on from its receive to its uses.

use super::chains::{DefId, DefUse, UseId, outcomes};
use super::{Definition, Landing, Origin, Passing, Sending, Source};
use crate::survey::Survey;
use crate::{Kind, Reading, wording};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use threadchart_ir::{Callee, FunctionKind, FunctionRef, InstructionRef, Op, Span};
use threadchart_pcfg::{Exit, FlowGraph};

/// How many calls a message is followed out through.
const CALL_DEPTH: u32 = 4;

/// A computation on a received value, or one outcome of a test of it.
pub struct Consumer {
    pub function: FunctionRef,
    pub span: Span,
    pub kind: Kind,
    /// What a test does to get there: "run `log(x)`", "make `x > 0` true".
    pub task: String,
    /// As in [`super::Consumption`].
    pub landing: usize,
    pub reading: Option<Reading>,
}

/// How a received value has been handed on so far.
#[derive(Clone, Copy, Default)]
struct Hold {
    landing: usize,
    /// It has been in a variable since it landed.
    is_named: bool,
    /// It has gone on from there into one that can also hold something else.
    is_blurred: bool,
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
    pub fn definitions(&mut self, send: InstructionRef) -> (Vec<Definition>, Sending) {
        let (mut found, mut sending) = (Vec::new(), Sending::default());
        let mut numbers = FxHashMap::default();
        let mut number = |definition| {
            *numbers.entry(definition).or_insert_with(|| {
                found.push(definition);
                found.len() - 1
            })
        };
        let pcfg = self.survey.pcfg;
        let written_out = |call: InstructionRef| Definition {
            function: call.function,
            span: pcfg.workspace.instruction(call).span,
            source: Source::Expression,
        };
        let mut visited = FxHashSet::default();
        let mut pending = vec![(send, None, 0, 0)];
        while let Some((call, callee, position, depth)) = pending.pop() {
            if !visited.insert((call, position)) {
                continue;
            }
            let function = self.function(call.function);
            let (graph, chains) = &*function;
            let (defs, is_blurred) = argument_definitions(chains, call, position);
            let mut sources = Vec::from_iter(defs.is_empty().then(|| Origin {
                definition: Some(number(written_out(call))),
                condition: None,
            }));
            for (id, usage) in defs {
                let def = &chains.defs[id];
                let parameter = (chains.body.parameters.iter()).position(|&it| it == def.local);
                let parameter =
                    parameter.filter(|_| def.instruction.is_none() && depth < CALL_DEPTH);
                let passed = parameter
                    .map(|it| self.passing(call.function, it))
                    .unwrap_or_default();
                let reading = chains.reading(graph, &chains.uses[usage], None);
                let reading =
                    reading.filter(|it| !it.is_certain && chains.is_reassigned(def.local));
                sources.push(Origin {
                    definition: (chains.definition(id).filter(|_| passed.is_empty()))
                        .map(&mut number),
                    condition: reading.map(|it| (def.local, def.instruction, it)),
                });
                let callee = Some(call.function);
                let passed = passed.into_iter();
                pending.extend(passed.map(|(call, position)| (call, callee, position, depth + 1)));
            }
            sending.passings.push(Passing {
                call,
                callee,
                sources,
                is_blurred,
            });
        }
        if found.is_empty() {
            found.push(written_out(send));
            sending.passings[0].sources = vec![Origin {
                definition: Some(0),
                condition: None,
            }];
        }
        sending.definitions = found.len();
        (found, sending)
    }

    pub fn consumers(&mut self, receive: InstructionRef) -> (Vec<Consumer>, Vec<Landing>) {
        let (mut found, mut landings) = (Vec::new(), vec![landing(receive, None)]);
        let mut visited = FxHashSet::default();
        let mut pending = vec![(receive, 0, Hold::default())];
        while let Some((at, depth, hold)) = pending.pop() {
            let function = self.function(at.function);
            let (graph, chains) = &*function;
            let Some(def) = chains.def_in(at.instruction).filter(|_| visited.insert(at)) else {
                continue;
            };
            let local = chains.defs[def].local;
            if !hold.is_named {
                let others = chains.defs.iter().filter(|it| it.local == local);
                let others = others.filter_map(|it| it.instruction);
                let overwriters = &mut landings[hold.landing].overwritten_by;
                overwriters.extend(others.filter(|&it| it != at.instruction));
            }
            for &id in &chains.reached[def] {
                let usage = &chains.uses[id];
                let hold = Hold {
                    is_named: hold.is_named || !chains.is_temporary(local),
                    is_blurred: hold.is_blurred || hold.is_named && chains.reaching[id].len() > 1,
                    ..hold
                };
                let reading = |edge| {
                    chains
                        .reading(graph, usage, edge)
                        .filter(|_| !hold.is_blurred)
                };
                let consumer = |span, kind, task, edge| Consumer {
                    function: at.function,
                    span,
                    kind,
                    task,
                    landing: hold.landing,
                    reading: reading(edge),
                };
                let pcfg = self.survey.pcfg;
                for edge in usage.decides.into_iter().flat_map(|it| outcomes(graph, it)) {
                    let span = pcfg.edge_span(at.function, graph, edge);
                    let task = || wording::taking(pcfg, at.function, graph, edge);
                    let outcome = || consumer(span, edge.kind.into(), task(), Some(edge));
                    found.extend((!span.is_empty()).then(outcome));
                }
                if let Some(instruction) = usage.instruction.filter(|_| passes_on(chains, id)) {
                    pending.push((InstructionRef { instruction, ..at }, depth, hold));
                    continue;
                }
                let returned = usage.instruction.is_none()
                    && graph.nodes[usage.node].exit == Some(Exit::Returns);
                let calls = if returned && depth < CALL_DEPTH {
                    self.calls_of(at.function)
                } else {
                    Vec::new()
                };
                if !calls.is_empty() {
                    landings[hold.landing].returns.extend(reading(None));
                } else if usage.decides.is_none() && !usage.span.is_empty() {
                    let task = format!("run `{}`", pcfg.quote(at.function.file, usage.span));
                    found.push(consumer(usage.span, Kind::Computation, task, None));
                }
                for call in calls {
                    let onward = Hold {
                        landing: landings.len(),
                        is_named: false,
                        ..hold
                    };
                    landings.push(landing(call, Some(hold.landing)));
                    pending.push((call, depth + 1, onward));
                }
            }
        }
        found.sort_by_key(|it| (it.function, it.span, it.kind));
        found.dedup_by_key(|it| (it.function, it.span, it.kind));
        (found, landings)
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
            .filter(|call| !self.survey.pcfg.is_test_code(call.function))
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

fn landing(at: InstructionRef, from: Option<usize>) -> Landing {
    Landing {
        at,
        from,
        overwritten_by: Vec::new(),
        returns: Vec::new(),
    }
}

/// The definitions of the variables that an argument is made from, through temporaries, with
/// their uses; and whether a branch chooses among them.
fn argument_definitions(
    chains: &DefUse,
    call: InstructionRef,
    position: usize,
) -> (Vec<(DefId, UseId)>, bool) {
    let argument = chains.body.instructions[call.instruction]
        .op
        .arguments()
        .get(position);
    let argument = argument.and_then(|it| it.local());
    let uses = chains.uses_in(call.instruction);
    let mut pending: Vec<_> = uses
        .filter(|&it| Some(chains.uses[it].local) == argument)
        .collect();
    let mut visited = FxHashSet::default();
    let (mut found, mut is_blurred) = (Vec::new(), false);
    while let Some(usage) = pending.pop() {
        is_blurred |=
            chains.is_temporary(chains.uses[usage].local) && chains.reaching[usage].len() > 1;
        for &def in chains.reaching[usage]
            .iter()
            .filter(|&&it| visited.insert(it))
        {
            match chains.defs[def].instruction {
                _ if chains.definition(def).is_some() => found.push((def, usage)),
                Some(instruction) => pending.extend(chains.uses_in(instruction)),
                None => {}
            }
        }
    }
    let is_blurred = is_blurred && !found.is_empty();
    (found, is_blurred)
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
