//! The phrases that requirements are put together from.

use threadchart_ir::{
    Body, FunctionRef, InstructionRef, Op, Pattern, Spot, SwitchKind, Terminator,
};
use threadchart_pcfg::{
    EdgeKind, FlowEdge, FlowEdgeKind, FlowGraph, ObjectId, Pcfg, Point, Site, ThreadId, series,
};

/// "thread `a`", "thread `a` or `b`", "thread `a`, `b`, `c` or 2 more".
pub fn threads(pcfg: &Pcfg, threads: &[ThreadId]) -> String {
    let names = threads.iter().map(|&it| pcfg.threads[it].name.as_str());
    match threads {
        [] => "a thread".to_owned(),
        _ => format!("thread {}", alternatives(names)),
    }
}

/// The two sides of an exchange, where the second is not the thread that the first is.
pub fn two_threads(pcfg: &Pcfg, first: &[ThreadId], second: &[ThreadId]) -> [String; 2] {
    let other = match second {
        [_] if first == second => "another instance of it".to_owned(),
        _ if first == second => "another of them".to_owned(),
        _ => threads(pcfg, second),
    };
    [threads(pcfg, first), other]
}

/// "lock `a`", "channel `a` or `b`".
pub fn objects(pcfg: &Pcfg, objects: &[ObjectId]) -> String {
    let kind = objects
        .first()
        .map_or("object", |&it| pcfg.objects[it].kind.name());
    let mut names: Vec<_> = objects
        .iter()
        .map(|&it| pcfg.objects[it].name.as_str())
        .collect();
    names.sort_unstable();
    names.dedup();
    format!("{kind} {}", alternatives(names.into_iter()))
}

fn alternatives<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    series(names.map(|name| format!("`{name}`")), "or")
}

/// "`queue.put(x)` in `Relay.run`", "the end of `Relay.run`".
pub fn site(pcfg: &Pcfg, site: Site) -> String {
    let name = pcfg.workspace.function_name(site.function);
    let Point::Instruction(instruction) = site.point else {
        let part = if site.point == Point::Entry {
            "start"
        } else {
            "end"
        };
        return format!("the {part} of `{name}`");
    };
    let at = InstructionRef {
        function: site.function,
        instruction,
    };
    format!("`{}` in `{name}`", pcfg.quote_instruction(at))
}

/// What a thread does at the start of an edge, and what another does at its end, up to the place.
pub fn actions(pcfg: &Pcfg, kind: EdgeKind, on: &[ObjectId], partner: &str) -> [String; 2] {
    let object = objects(pcfg, on);
    match kind {
        EdgeKind::Channel => [
            format!("send on {object}"),
            format!("receive from {object}"),
        ],
        EdgeKind::Lock => [format!("take {object}"), format!("take {object}")],
        EdgeKind::Signal => [
            format!("signal {object}"),
            format!("finish waiting on {object}"),
        ],
        EdgeKind::Spawn => [format!("start {partner}"), "run".to_owned()],
        EdgeKind::Join => ["finish".to_owned(), format!("see {partner} finish")],
    }
}

/// What a test does to give a verdict to a decision of one condition, which ends at `spot`.
pub fn deciding(body: &Body, spot: Spot, text: &str, verdict: bool) -> String {
    let either = |yes, no| if verdict { yes } else { no };
    let last = body.instructions_of(spot.block()).next_back();
    match last.map(|(_, instruction)| &instruction.op) {
        Some(Op::Next { .. }) => format!(
            "make the loop over `{text}` {}",
            either("get an item", "run out of items")
        ),
        _ if text.ends_with('?') => format!("make `{text}` {}", either("succeed", "fail")),
        _ if text.starts_with("let ") => {
            format!("make `{text}` {}", either("match", "fail to match"))
        }
        _ => format!("make `{text}` {verdict}"),
    }
}

/// What a test does to take an edge, as an order: "make `x > 0` true".
pub fn taking(pcfg: &Pcfg, function: FunctionRef, graph: &FlowGraph, edge: &FlowEdge) -> String {
    let quote = |span| pcfg.quote(function.file, span);
    let body = &pcfg.workspace.function(function).body;
    let node = &graph.nodes[edge.from];
    let block = node.ends_with.map(|block| &body.blocks[block]);
    match edge.kind {
        FlowEdgeKind::Next | FlowEdgeKind::Exception => {
            let to = &graph.nodes[graph.next_written(edge.to).unwrap_or(edge.to)];
            if node.head == pcfg.workspace.function(function).name_span {
                format!("go from the start to `{}`", quote(to.head))
            } else if node.head == to.head {
                format!("run `{}` again", quote(to.head))
            } else {
                format!("go on from `{}` to `{}`", quote(node.head), quote(to.head))
            }
        }
        FlowEdgeKind::Catch { parameter } => {
            format!("throw an exception that `{}` catches", quote(parameter))
        }
        FlowEdgeKind::Branch {
            outcome,
            condition,
            decision,
        } => {
            let either = |yes, no| if outcome { yes } else { no };
            let tested = block.and_then(|block| block.terminator.reads());
            let ops = graph.instructions(edge.from).iter().rev();
            let mut ops = ops.map(|&id| &body.instructions[id].op);
            let test = ops.find(|op| matches!(op, Op::Next { .. }) || op.dest() == tested);
            let text = quote(condition);
            match test {
                Some(Op::Next { .. }) => format!(
                    "make the loop over `{text}` {}",
                    either("get an item", "run out of items")
                ),
                Some(Op::Test {
                    pattern: Pattern::Success,
                    ..
                }) => format!("make `{text}` {}", either("succeed", "fail")),
                Some(&Op::Test { pattern, value, .. }) if !matches!(pattern, Pattern::Type(_)) => {
                    let (subject, matches) =
                        (body.locals[value].span, either("match", "fail to match"));
                    if subject.is_empty()
                        || subject.contains(condition)
                        || condition.contains(subject)
                    {
                        format!("make `{text}` {matches}")
                    } else {
                        format!("make `{}` {matches} `{text}`", quote(subject))
                    }
                }
                _ if decision.is_empty() || decision == condition => {
                    format!("make `{text}` {outcome}")
                }
                _ => format!("make `{text}` {outcome} in `{}`", quote(decision)),
            }
        }
        FlowEdgeKind::Arm { label, .. } => {
            let subject = block
                .map(|block| quote(block.terminator_span))
                .unwrap_or_default();
            let kind = block.and_then(|block| match block.terminator {
                Terminator::Switch { kind, .. } => Some(kind),
                _ => None,
            });
            match (kind, label.is_empty()) {
                (Some(SwitchKind::Configuration), false) => {
                    format!("run a build that has `{}`", quote(label))
                }
                (Some(SwitchKind::Configuration), true) => {
                    format!("run a build without `{subject}`")
                }
                (Some(SwitchKind::Select), false) => {
                    format!("make the `select!` take `{}`", quote(label))
                }
                (_, false) => format!("make `{subject}` take the arm `{}`", quote(label)),
                (_, true) => format!("make `{subject}` match no arm"),
            }
        }
    }
}
