//! The text that watches one operation.

use super::families::{Family, Shape};
use super::objects::Place;
use super::{Drafts, Exclusions};
use crate::draft::Reason;
use crate::flow;
use crate::insertions::Layer;
use crate::rust::brackets::{is_balanced, nesting};
use crate::rust::{RUNTIME, callee_name};
use threadchart_ir::{FileId, FunctionRef, Instruction, InstructionRef, Op, Span};
use threadchart_pcfg::{Action, Basis, EventKind, Pcfg, tokens};

const IN_MACRO: &str = "a macro writes this operation";
const NO_CLOSURE: &str = "the section is not a closure that is written at its lock";
const KEPT_FUTURE: &str = "its future is kept where a probe would change a type";
const BUSY_OPERAND: &str = "no probe can be put between its operands and the operation";
const ALSO_CALLED: &str = "its task's function is also called";

/// Where the text goes.
pub enum Probe {
    /// First in a closure that runs with the lock held.
    Section(FunctionRef),
    /// First in a task.
    Started(FunctionRef),
    Call {
        file: FileId,
        span: Span,
        shape: Shape,
        /// What is evaluated last before the operation.
        last: Last,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Last {
    Argument(Span),
    /// It has no argument, and its receiver neither waits nor jumps.
    Receiver,
    Unknown,
}

/// A call as it is written, from its name on.
struct Written {
    /// With any comma after it.
    last_argument: Option<Span>,
    end: u32,
}

impl Probe {
    pub fn at(
        drafts: &Drafts,
        exclusions: &Exclusions,
        family: &Family,
        place: Place,
    ) -> Result<Self, Reason> {
        let (Place::Call(InstructionRef { function, .. }) | Place::Entry(function)) = place;
        let draft = &drafts[function.file];
        if let Some(reason) = exclusions.of(draft.pcfg, function) {
            return Err(reason.into());
        }
        // This also fails for a `const fn`, in which no probe compiles.
        flow::entry_hook(draft, function.function)?;
        let Place::Call(call) = place else {
            return match is_called(draft.pcfg, function) {
                true => Err(ALSO_CALLED.into()),
                false => Ok(Self::Started(function)),
            };
        };
        let (text, instruction) = (&draft.file.text, draft.pcfg.workspace.instruction(call));
        let name = callee_name(&instruction.op).unwrap_or_default();
        let shape = family.shape(name);
        let shape = shape.ok_or_else(|| format!("`{name}` is not watched on a target"))?;
        let written = Written::read(text, instruction, name).ok_or(IN_MACRO)?;
        if shape == Shape::Closure {
            let closure = closure_of(draft.pcfg, call).ok_or(NO_CLOSURE)?;
            flow::entry_hook(draft, closure.function)?;
            return Ok(Self::Section(closure));
        }
        let span = Span::new(instruction.span.start, written.end);
        if matches!(shape, Shape::Awaited | Shape::AwaitedFallible) && !may_change_type(text, span)
        {
            return Err(KEPT_FUTURE.into());
        }
        let last = match written.last_argument {
            Some(argument) => Last::Argument(argument),
            None if has_quiet_receiver(draft.pcfg, call) => Last::Receiver,
            None => Last::Unknown,
        };
        Ok(Self::Call {
            file: function.file,
            span,
            shape,
            last,
        })
    }

    /// The same, if it can also run just before the operation.
    pub fn enclosing(self) -> Result<Self, Reason> {
        match self {
            Self::Call {
                shape: Shape::Sure | Shape::Fallible,
                last: Last::Unknown,
                ..
            } => Err(BUSY_OPERAND.into()),
            _ => Ok(self),
        }
    }

    /// `encloses` says whether the runtime must hear of the operation before it too.
    pub fn insert(&self, drafts: &mut Drafts, site: usize, encloses: bool) {
        let mut first_in = |function: &FunctionRef, code| {
            // That it can be done was seen when the probe was made.
            let _ = drafts[function.file].on_entry(function.function, code);
        };
        let (file, span, shape, last) = match self {
            Self::Section(closure) => {
                return first_in(
                    closure,
                    format!("let __tc_{site}={RUNTIME}::section({site});"),
                );
            }
            Self::Started(task) => return first_in(task, format!("{RUNTIME}::started({site});")),
            &Self::Call {
                file,
                span,
                shape,
                last,
            } => (file, span, shape, last),
        };
        let (name, is_call) = match shape {
            Shape::Awaited => ("awaited", false),
            Shape::AwaitedFallible => ("awaited_try", false),
            Shape::Fallible => ("after_try", true),
            Shape::Sure | Shape::Closure => ("after", true),
        };
        let mut wrap = |span, before| drafts[file].wrap(span, Layer::Operation, before, ")".into());
        let before = format!("{RUNTIME}::before({site},");
        match (last, encloses && is_call) {
            (Last::Argument(argument), true) => {
                wrap(span, format!("{RUNTIME}::{name}({site},"));
                drafts[file].wrap(argument, Layer::Argument, before, ")".into());
            }
            (_, true) => wrap(span, format!("{RUNTIME}::{name}({before}{site}),")),
            (_, false) => wrap(span, format!("{RUNTIME}::{name}({site},")),
        }
    }
}

/// The arguments of a call of `name` with one of them, if the file has that call itself.
pub fn sole_argument(text: &str, instruction: &Instruction, name: &str) -> Option<Span> {
    let has_one = matches!(&instruction.op, Op::Call { arguments, .. } if arguments.len() == 1);
    Written::read(text, instruction, name)?
        .last_argument
        .filter(|_| has_one)
}

impl Written {
    fn read(text: &str, instruction: &Instruction, name: &str) -> Option<Self> {
        let Op::Call { arguments, .. } = &instruction.op else {
            return None;
        };
        let offset_of = |token: &str| (token.as_ptr().addr() - text.as_ptr().addr()) as u32;
        let rest = text.get(instruction.at as usize..instruction.span.end as usize)?;
        let words = Vec::from_iter(tokens(rest).map(|it| it.text));
        let [first, "(", inside @ .., closer @ ")"] = &words[..] else {
            return None;
        };
        if *first != name || !is_balanced(tokens(instruction.span.text(text)).map(|it| it.text)) {
            return None;
        }
        let (mut depth, mut starts) = (0, Vec::from_iter(inside.first()));
        for pair in inside.windows(2) {
            depth += nesting(pair[0]);
            starts.extend((depth == 0 && pair[0] == ",").then_some(&pair[1]));
        }
        // Closures and type arguments have commas of their own.
        let start = match arguments.len() {
            1 => starts.first(),
            count if count == starts.len() => starts.last(),
            _ => return None,
        };
        Some(Self {
            last_argument: start.map(|it| Span::new(offset_of(it), offset_of(closer))),
            end: offset_of(closer) + 1,
        })
    }
}

/// The closure that the call ends with.
fn closure_of(pcfg: &Pcfg, call: InstructionRef) -> Option<FunctionRef> {
    let instruction = pcfg.workspace.instruction(call);
    let Op::Call { arguments, .. } = &instruction.op else {
        return None;
    };
    let argument = arguments.last()?.local()?;
    let body = &pcfg.workspace.function(call.function).body;
    body.instructions.iter().find_map(|it| match it.op {
        Op::Closure { dest, function, .. }
            if dest == argument && instruction.span.contains(it.span) =>
        {
            Some(FunctionRef {
                function,
                ..call.function
            })
        }
        _ => None,
    })
}

/// Whether a future there is only awaited, or handed to what takes any future.
fn may_change_type(text: &str, future: Span) -> bool {
    let after = tokens(&text[future.end as usize..]).map(|it| it.text);
    let line = text[..future.start as usize]
        .rsplit('\n')
        .next()
        .unwrap_or_default();
    let before = Vec::from_iter(tokens(line).map(|it| it.text));
    match (&before[..], &Vec::from_iter(after.take(2))[..]) {
        (_, [".", "await" | "fuse" | "with_timeout" | "with_deadline"]) => true,
        ([.., "let", _, "="] | [.., "let", "mut", _, "="], [";", ..]) => true,
        (_, ["," | ")", ..]) => {
            enclosing_call(&text[..future.start as usize]).is_some_and(|name| {
                let kinds = [
                    "select",
                    "join",
                    "with_",
                    "timeout",
                    "block_on",
                    "poll_once",
                    "pin",
                ];
                kinds.iter().any(|it| name.starts_with(it))
            })
        }
        _ => false,
    }
}

/// The function or macro whose arguments are open where `code` ends.
fn enclosing_call(code: &str) -> Option<&str> {
    let (mut open, mut name) = (Vec::new(), "");
    for token in tokens(code).map(|it| it.text) {
        match nesting(token) {
            1 => open.push(name),
            -1 => drop(open.pop()),
            _ => {}
        }
        if token != "!" {
            name = token;
        }
    }
    open.pop()
}

/// Interrupts may be masked while it is evaluated, so it must be short, and must come to its end.
fn has_quiet_receiver(pcfg: &Pcfg, call: InstructionRef) -> bool {
    let (file, instruction) = (call.function.file, pcfg.workspace.instruction(call));
    let receiver = Span::new(instruction.span.start, instruction.at);
    let jumps = ["await", "?", "!", "{", "return", "break", "continue"];
    let mut words = tokens(receiver.text(&pcfg.workspace.files[file].text));
    let instructions = &pcfg.workspace.function(call.function).body.instructions;
    let frames = pcfg.frames_of(call.function).iter();
    let mut events = frames.flat_map(|&it| &pcfg.frames[it].events);
    let does_more = events.any(|event| {
        let is_access = matches!(event.kind, EventKind::Operation { action, .. }
            if matches!(action, Action::Read | Action::Write));
        let is_initializer = event.basis == Basis::Initializes;
        !is_access && !is_initializer && receiver.contains(instructions[event.at].span)
    });
    !does_more && !words.any(|it| jumps.contains(&it.text))
}

fn is_called(pcfg: &Pcfg, function: FunctionRef) -> bool {
    pcfg.frames_of(function)
        .iter()
        .any(|&frame| (pcfg.threads_of(frame)).any(|it| !pcfg.threads[it].entries.contains(&frame)))
}
