//! Whether two threads can use the same index or key.

use super::Search;
use super::ways::Way;
use crate::body::{definitions, only_definition};
use threadchart_effects::{Modifiers, Step, Verb};
use threadchart_ir::{InstructionId, LocalId, Op, Operand, Operator, Place, SequenceKind};
use threadchart_pcfg::{AccessMode, FrameId, Moment};
use threadchart_resolve::{Flow, Home, Var};

/// Instructions followed back from one key.
const MAX_STEPS: u8 = 24;

/// Where two parts are combined, the later one here decides.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    /// A literal or a constant, as it is written.
    Constant(String),
    /// It runs through a range from this start.
    Swept(String),
    /// It depends on the data.
    Scattered,
    /// Each thread may have its own: its number, its name, its share of a range, a ticket.
    Own,
}

/// Where a value is, and the calls above that frame; none in a frame that is only captured from.
#[derive(Clone, Copy)]
struct Scope<'a> {
    frame: FrameId,
    above: Option<&'a [Moment]>,
}

impl Key {
    fn swept(self) -> Self {
        match self {
            Self::Constant(start) => Self::Swept(start),
            other => other,
        }
    }

    pub fn can_equal(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Own, _) | (_, Self::Own) => false,
            (Self::Constant(own), Self::Constant(other))
            | (Self::Swept(own), Self::Swept(other)) => own == other,
            _ => true,
        }
    }
}

/// The index of an element, or the first argument of a call.
pub(crate) fn key_operand(op: &Op) -> Option<Operand> {
    match op {
        Op::Read { place, .. } | Op::Write { place, .. } => match place {
            Place::Element { index, .. } => Some(*index),
            _ => None,
        },
        Op::Call { arguments, .. } => arguments.first().copied(),
        _ => None,
    }
}

impl Search<'_> {
    pub fn key_of(&self, way: &Way) -> Key {
        self.key_at(way.access.at, &self.levels(way.access.at, &way.climb)[1..])
    }

    pub(super) fn key_at(&self, (frame, at): Moment, above: &[Moment]) -> Key {
        let scope = Scope {
            frame,
            above: Some(above),
        };
        let operand = key_operand(&self.pcfg.body(frame).instructions[at].op);
        operand.map_or(Key::Own, |it| self.key(scope, it, &mut { MAX_STEPS }))
    }

    pub fn is_map(&self, frame: FrameId, var: Var) -> bool {
        let ty = self.pcfg.summary(frame).variables[var].declared.ty.head();
        ty.is_some_and(|it| match self.pcfg.declarations.types[it].home {
            Home::Library(id) => self.pcfg.library.types[id]
                .slots
                .iter()
                .any(|it| *it == "key"),
            Home::Source(..) => false,
        })
    }

    /// It removes what it gives from a collection or a queue.
    pub(super) fn takes_at(&self, at: Moment) -> bool {
        self.pcfg.calls_at(at).any(|call| match call.target {
            threadchart_resolve::Target::Script(method, _) => self.pcfg.library.scripts
                [method.script]
                .steps
                .iter()
                .any(|it| {
                    matches!(it, Step::Act { verb: Verb::Write | Verb::Receive, modifiers, .. }
                            if !modifiers.contains(Modifiers::MAYBE))
                }),
            _ => false,
        })
    }

    fn flag_modes(&self, at: Moment) -> impl Iterator<Item = AccessMode> {
        let flags = self.index.flags.get(&at.0).into_iter().flatten();
        flags.filter(move |it| it.1.at == at).map(|it| it.1.mode)
    }

    fn key(&self, scope: Scope, operand: Operand, steps: &mut u8) -> Key {
        let Some(left) = steps.checked_sub(1) else {
            return Key::Own;
        };
        *steps = left;
        match operand {
            Operand::Local(local) => self.key_of_local(scope, local, steps),
            Operand::Integer(number) => {
                Key::Constant(self.pcfg.number(scope.frame, number).to_string())
            }
            Operand::Text(text) => Key::Constant(self.pcfg.literal(scope.frame, text).to_owned()),
            _ => Key::Constant(String::new()),
        }
    }

    fn key_of_local(&self, scope: Scope, local: LocalId, steps: &mut u8) -> Key {
        let (pcfg, body) = (self.pcfg, self.pcfg.body(scope.frame));
        if let Some(outer) = body.locals[local].captures {
            return pcfg.frames[scope.frame]
                .environment
                .map_or(Key::Own, |frame| {
                    self.key(Scope { frame, above: None }, Operand::Local(outer), steps)
                });
        }
        if let Some(position) = body.parameters.iter().position(|&it| it == local) {
            return match scope.above {
                Some([(frame, at), above @ ..]) => match &pcfg.body(*frame).instructions[*at].op {
                    Op::Call { arguments, .. } if arguments.len() == body.parameters.len() => {
                        let (frame, above) = (*frame, Some(above));
                        self.key(Scope { frame, above }, arguments[position], steps)
                    }
                    _ => Key::Scattered,
                },
                // A parallel loop gives each run its own index.
                Some([])
                    if pcfg
                        .threads_entering(scope.frame)
                        .all(|it| pcfg.threads[it].start.is_none()) =>
                {
                    Key::Scattered
                }
                _ => Key::Own,
            };
        }
        match only_definition(body, local) {
            Some((at, _)) => self.key_of_result(scope, at, steps),
            None if scope.above.is_none() => Key::Own,
            None => {
                let first = definitions(body, local).next();
                let first = first.map_or(Key::Own, |(at, _)| self.key_of_result(scope, at, steps));
                first.swept()
            }
        }
    }

    fn key_of_result(&self, scope: Scope, at: InstructionId, steps: &mut u8) -> Key {
        let (pcfg, body) = (self.pcfg, self.pcfg.body(scope.frame));
        let (op, moment) = (&body.instructions[at].op, (scope.frame, at));
        let text = pcfg.text(scope.frame, body.instructions[at].span);
        match *op {
            Op::Assign { value, .. } | Op::Cast { value, .. } => self.key(scope, value, steps),
            Op::Borrow {
                place: Place::Local(local),
                ..
            }
            | Op::Read {
                place: Place::Deref(local),
                ..
            } => self.key(scope, Operand::Local(local), steps),
            Op::Compute {
                operator: Operator::Other,
                ..
            } if text.contains(['%', '&']) => Key::Scattered,
            Op::Compute { operands, .. } => {
                let [left, right] = operands.map(|it| self.key(scope, it, steps));
                match left.max(right) {
                    Key::Constant(_) => Key::Constant(text.to_owned()),
                    key => key,
                }
            }
            Op::Read {
                place: Place::Element { .. },
                ..
            } => Key::Scattered,
            Op::Read { .. } => {
                let mut statements = pcfg.summary(scope.frame).statements.iter();
                match statements.any(|it| it.at == at && matches!(it.flow, Flow::Load { .. })) {
                    true => Key::Own,
                    false => Key::Constant(text.to_owned()),
                }
            }
            Op::Next { source, .. } => {
                let made = only_definition(body, source).map(|it| it.1);
                match made {
                    Some(Op::Sequence {
                        kind: SequenceKind::Range { .. },
                        items,
                        ..
                    }) => match (scope.above, items.first()) {
                        (Some(_), Some(&first)) => self.key(scope, first, steps).swept(),
                        _ => Key::Own,
                    },
                    _ => Key::Scattered,
                }
            }
            Op::Call { .. } if self.flag_modes(moment).any(|it| it == AccessMode::Update) => {
                Key::Own
            }
            Op::Call { .. }
                if op
                    .called_name()
                    .is_some_and(|it| pcfg.library.own_thread.contains(&it)) =>
            {
                Key::Own
            }
            // A copy or a conversion of a key is that key.
            Op::Call { ref arguments, .. } if arguments.is_empty() => {
                let receiver = op.method().map(|it| Operand::Local(it.0));
                match receiver.filter(|_| pcfg.frames[scope.frame].events_at(at).is_empty()) {
                    Some(receiver) => self.key(scope, receiver, steps).max(Key::Scattered),
                    None => Key::Scattered,
                }
            }
            _ => Key::Scattered,
        }
    }
}
