//! The values of counts, time-outs and lengths, where the source fixes them.

use super::code::{called_name, definitions, op_at};
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell};
use threadchart_ir::{
    FileId, Flags, FunctionKind, LocalId, Name, Op, Operand, Operator, Place, SequenceKind,
    Terminator,
};
use threadchart_pcfg::{FrameId, Moment, Pcfg, ThreadKind};
use threadchart_resolve::{FieldId, Flow, Member};

/// Copies, calls and fields that one question may look through.
const MAX_STEPS: u32 = 64;
/// Library calls that give a collection or an iterator as long as their receiver.
const SAME_LENGTH: [&str; 11] = [
    "iter",
    "iter_mut",
    "into_iter",
    "enumerate",
    "rev",
    "copied",
    "cloned",
    "map",
    "stream",
    "to_vec",
    "collect",
];
const RESIZING: [&str; 9] = [
    "push", "pop", "insert", "remove", "extend", "retain", "truncate", "clear", "append",
];
/// Library calls that give the same time in another unit.
const CONVERSIONS: [&str; 3] = ["convert", "toMillis", "toNanos"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Number {
    Known(i32),
    /// A library's user picks it.
    Chosen,
    Unknown,
}

/// Where a value comes from, past all copies.
#[derive(Clone, Copy)]
enum Source {
    Number(Number),
    Result(Moment),
}

pub(super) struct Numbers<'p> {
    pcfg: &'p Pcfg,
    constants: OnceCell<FxHashMap<Name, Vec<(FileId, i32)>>>,
    steps: Cell<u32>,
}

impl Number {
    pub fn count(self) -> Option<u32> {
        match self {
            Self::Known(number) => Some(number.max(0).unsigned_abs()),
            _ => None,
        }
    }

    pub fn combine(self, other: Self, by: impl Fn(i32, i32) -> i32) -> Self {
        match (self, other) {
            (Self::Known(left), Self::Known(right)) => Self::Known(by(left, right)),
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            _ => Self::Chosen,
        }
    }
}

impl<'p> Numbers<'p> {
    pub fn new(pcfg: &'p Pcfg) -> Self {
        Self {
            pcfg,
            constants: OnceCell::new(),
            steps: Cell::new(0),
        }
    }

    pub fn value(&self, frame: FrameId, operand: Operand) -> Number {
        self.steps.set(0);
        self.evaluate(frame, operand)
    }

    /// How many items a collection, a range or an iterator has.
    pub fn length(&self, frame: FrameId, local: LocalId) -> Number {
        self.steps.set(0);
        self.measure(frame, local)
    }

    /// Whether some caller makes it 0, and no test on the way looks at it.
    pub fn can_be_zero(&self, frame: FrameId, operand: Operand) -> bool {
        self.steps.set(0);
        let mut pending = vec![(frame, operand)];
        while let Some((frame, operand)) = pending.pop() {
            if operand
                .local()
                .is_some_and(|it| self.is_compared(frame, it))
            {
                continue;
            }
            for source in self.sources(frame, operand) {
                match source {
                    Source::Number(Number::Known(0)) => return true,
                    Source::Result(at)
                        if CONVERSIONS.contains(&called_name(op_at(self.pcfg, at))) =>
                    {
                        pending.extend(
                            op_at(self.pcfg, at)
                                .arguments()
                                .first()
                                .map(|&it| (at.0, it)),
                        );
                    }
                    _ => {}
                }
            }
        }
        false
    }

    fn is_compared(&self, frame: FrameId, local: LocalId) -> bool {
        self.pcfg.body(frame).instructions.iter().any(|it| {
            matches!(it.op, Op::Compute { operator, operands, .. }
                if !matches!(operator, Operator::Add | Operator::Subtract | Operator::Other)
                    && operands.contains(&Operand::Local(local)))
        })
    }

    fn evaluate(&self, frame: FrameId, operand: Operand) -> Number {
        self.agreed(frame, operand, |at| match *op_at(self.pcfg, at) {
            Op::Compute {
                operator,
                operands: [left, right],
                ..
            } => {
                let by = match operator {
                    Operator::Add => i32::saturating_add,
                    Operator::Subtract => i32::saturating_sub,
                    _ => return Number::Unknown,
                };
                self.evaluate(at.0, left)
                    .combine(self.evaluate(at.0, right), by)
            }
            Op::Read {
                place: Place::Field { base, name },
                ..
            } if name == "length" => self.measure(at.0, base),
            ref op => match op.receiver() {
                Some(of) if matches!(called_name(op), "len" | "size") => self.measure(at.0, of),
                _ => Number::Unknown,
            },
        })
    }

    fn measure(&self, frame: FrameId, local: LocalId) -> Number {
        self.agreed(frame, Operand::Local(local), |at| {
            let op = op_at(self.pcfg, at);
            // One item may stand for many: `[x; n]`, `List.of(array)`.
            let listed = |items: usize| match i32::try_from(items) {
                Ok(count @ 2..) => Number::Known(count),
                _ => Number::Unknown,
            };
            let mut others = self.pcfg.body(at.0).instructions.iter();
            match (op, op.receiver()) {
                (
                    Op::Sequence {
                        kind: SequenceKind::Range { inclusive },
                        items,
                        ..
                    },
                    _,
                ) if items.len() == 2 => {
                    let [first, last] = [items[0], items[1]].map(|it| self.evaluate(at.0, it));
                    last.combine(first, |last, first| {
                        last.saturating_sub(first)
                            .saturating_add(i32::from(*inclusive))
                    })
                }
                (
                    Op::Sequence {
                        kind: SequenceKind::Array(_),
                        items,
                        ..
                    },
                    _,
                ) if !others.any(|it| self.resizes(at.0, &it.op, op.dest())) => {
                    // Java's arrays leave their literals out of the instruction.
                    let written = self
                        .pcfg
                        .text(at.0, self.pcfg.body(at.0).instructions[at.1].span);
                    listed(if written.ends_with('}') {
                        items_in_braces(written)
                    } else {
                        items.len()
                    })
                }
                _ if self.pcfg.frames[at.0].events_at(at.1).iter().any(|it| {
                    it.targets()
                        .iter()
                        .any(|&callee| self.is_direct_call(at, callee))
                }) =>
                {
                    Number::Unknown
                }
                _ if matches!(called_name(op), "of" | "asList") => listed(op.arguments().len()),
                (_, Some(inner)) if SAME_LENGTH.contains(&called_name(op)) => {
                    self.measure(at.0, inner)
                }
                _ => Number::Unknown,
            }
        })
    }

    fn resizes(&self, frame: FrameId, op: &Op, made: Option<LocalId>) -> bool {
        let is_copy =
            |(_, it): (_, &Op)| matches!(it, Op::Assign { value, .. } if value.local() == made);
        RESIZING.contains(&called_name(op))
            && op
                .receiver()
                .is_some_and(|it| definitions(self.pcfg.body(frame), it).any(is_copy))
    }

    fn agreed(&self, frame: FrameId, operand: Operand, of: impl Fn(Moment) -> Number) -> Number {
        let numbers = self
            .sources(frame, operand)
            .into_iter()
            .map(|source| match source {
                Source::Number(number) => number,
                Source::Result(at) => of(at),
            });
        let agreed = numbers.reduce(|one, other| match (one, other) {
            _ if one == other => one,
            (Number::Chosen, _) | (_, Number::Chosen) => Number::Chosen,
            _ => Number::Unknown,
        });
        agreed.unwrap_or(Number::Unknown)
    }

    fn sources(&self, frame: FrameId, operand: Operand) -> Vec<Source> {
        let (mut found, mut pending) = (Vec::new(), vec![(frame, operand)]);
        while let Some((frame, operand)) = pending.pop() {
            let source = match operand {
                _ if self.steps.replace(self.steps.get() + 1) > MAX_STEPS => {
                    return vec![Source::Number(Number::Unknown)];
                }
                Operand::Integer(number) => Some(Source::Number(Number::Known(
                    self.pcfg.number(frame, number),
                ))),
                Operand::Local(local) => self.step_back(frame, local, &mut pending),
                _ => Some(Source::Number(Number::Unknown)),
            };
            found.extend(source);
        }
        found
    }

    /// Adds what the local is a copy of to `pending`, and gives the source if it is one itself.
    fn step_back(
        &self,
        frame: FrameId,
        local: LocalId,
        pending: &mut Vec<(FrameId, Operand)>,
    ) -> Option<Source> {
        let (body, unknown) = (self.pcfg.body(frame), Some(Source::Number(Number::Unknown)));
        let mut all = definitions(body, local);
        let position = body.parameters.iter().position(|&it| it == local);
        let copied = match (
            all.next(),
            all.next(),
            position,
            body.locals[local].captures,
        ) {
            (None, _, Some(position), _) => return self.passed(frame, position, pending),
            (None, _, _, Some(outer)) => self.pcfg.frames[frame]
                .environment
                .map(|it| (it, Operand::Local(outer))),
            (Some((at, op)), None, None, None) => match *op {
                Op::Assign { value, .. } | Op::Cast { value, .. } => Some((frame, value)),
                Op::Read { place, .. } | Op::Borrow { place, .. } => match place {
                    Place::Local(base) | Place::Deref(base) => Some((frame, Operand::Local(base))),
                    Place::Field { name, .. } if name == "length" => {
                        return Some(Source::Result((frame, at)));
                    }
                    Place::Field { name, .. } => self.stored((frame, at), name),
                    Place::Named(path) => self.stored((frame, at), path.name),
                    _ => None,
                },
                _ => return Some(Source::Result((frame, at))),
            },
            _ => None,
        };
        pending.extend(copied);
        unknown.filter(|_| copied.is_none())
    }

    fn passed(
        &self,
        frame: FrameId,
        position: usize,
        pending: &mut Vec<(FrameId, Operand)>,
    ) -> Option<Source> {
        let pcfg = self.pcfg;
        for &call in pcfg.callers_of(frame).iter().take(MAX_STEPS as usize + 1) {
            let at = pcfg.moment(call);
            let given = self
                .is_direct_call(at, frame)
                .then(|| op_at(pcfg, at).arguments()[position]);
            pending.push((call.frame, given.unwrap_or(Operand::Other)));
        }
        let entering = pcfg.threads_entering(frame).next();
        entering.map(|it| match pcfg.threads[it].kind {
            ThreadKind::Caller => Source::Number(Number::Chosen),
            _ => Source::Number(Number::Unknown),
        })
    }

    fn is_direct_call(&self, at: Moment, callee: FrameId) -> bool {
        let function = self
            .pcfg
            .workspace
            .function(self.pcfg.frames[callee].function);
        let op = op_at(self.pcfg, at);
        op.arguments().len() == function.body.parameters.len()
            && !function.flags.contains(Flags::VARIADIC)
            && (function.kind == FunctionKind::Constructor
                || function.kind == FunctionKind::Named && function.name == called_name(op))
    }

    /// The one value of a constant, or of a field that is set once.
    fn stored(&self, (frame, at): Moment, name: Name) -> Option<(FrameId, Operand)> {
        let statements = self.pcfg.summary(frame).statements.iter();
        let field = statements
            .filter(|it| it.at == at)
            .find_map(|it| match it.flow {
                Flow::Load {
                    member: Member::Field(field),
                    ..
                }
                | Flow::LoadStatic { field, .. } => Some(field),
                _ => None,
            });
        match field {
            Some(field) => self.initial_value(field),
            None => self
                .constant(self.pcfg.frames[frame].function.file, name)
                .map(|it| (frame, Operand::Integer(it))),
        }
    }

    fn initial_value(&self, field: FieldId) -> Option<(FrameId, Operand)> {
        let (pcfg, declarations) = (self.pcfg, &self.pcfg.declarations);
        let info = &declarations.fields[field];
        if let Some(key) = info
            .initializer
            .filter(|_| !info.flags.contains(Flags::MUTABLE))
        {
            let frame = *pcfg.frames_of(declarations.functions[key].at).first()?;
            return pcfg
                .body(frame)
                .blocks
                .iter()
                .find_map(|it| match it.terminator {
                    Terminator::Return(value) => Some((frame, value)),
                    _ => None,
                });
        }
        let owner =
            &declarations.types[info.owner.filter(|_| info.flags.contains(Flags::FINAL))?];
        // A static has the same value in each program.
        let contexts = if info.flags.contains(Flags::STATIC) {
            1
        } else {
            2
        };
        let functions = owner.members.iter().copied().chain(
            owner
                .static_initializer
                .filter(|it| !owner.members.contains(it)),
        );
        let mut stores = functions.flat_map(|key| {
            let own = declarations.summaries[key].statements.iter().filter(move |it| {
                matches!(it.flow, Flow::Store { member: Member::Field(set), .. } | Flow::StoreStatic { field: set, .. } if set == field)
            });
            let frames = pcfg.frames_of(declarations.functions[key].at).iter().take(contexts);
            own.flat_map(move |it| frames.clone().map(|&frame| (frame, it.at)))
        });
        let only = stores.next().filter(|_| stores.next().is_none())?;
        match *op_at(pcfg, only) {
            Op::Write { value, .. } => Some((only.0, value)),
            _ => None,
        }
    }

    /// Summaries fold a constant away, so it is looked up by its name: in the file, or else anywhere.
    fn constant(&self, file: FileId, name: Name) -> Option<i32> {
        let constants = self.constants.get_or_init(|| {
            let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for field in &self.pcfg.declarations.fields {
                if let Some(literal) = field.literal {
                    all.entry(field.name)
                        .or_default()
                        .push((field.location.file, literal));
                }
            }
            all
        });
        let named = constants.get(&name)?;
        let is_near = named.iter().any(|it| it.0 == file);
        let mut values = named
            .iter()
            .filter(|it| !is_near || it.0 == file)
            .map(|it| it.1);
        values.next().filter(|&first| values.all(|it| it == first))
    }
}

/// The items of `{a, b}`; 0 if a comment or type arguments could hide commas.
fn items_in_braces(text: &str) -> usize {
    let (mut depth, mut items, mut is_new, mut quote) = (0, 0, true, None);
    let mut characters = text
        .chars()
        .skip_while(|&it| it != '{')
        .filter(|it| !it.is_whitespace());
    while let Some(character) = characters.next() {
        if depth == 1 && character != '}' && std::mem::take(&mut is_new) {
            items += 1;
        }
        match (quote, character) {
            (Some(_), '\\') => _ = characters.next(),
            (Some(open), _) => quote = quote.filter(|_| character != open),
            (_, '"' | '\'') => quote = Some(character),
            (_, '/' | '<') => return 0,
            (_, '{' | '(' | '[') => depth += 1,
            (_, '}' | ')' | ']') => depth -= 1,
            (_, ',') => is_new |= depth == 1,
            _ => {}
        }
    }
    items
}
