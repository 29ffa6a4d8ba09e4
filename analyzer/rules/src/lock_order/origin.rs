//! Where a lock comes from, where the graph has one object for several: which parameter of an
//! entry it is, or which item of a collection.

use crate::body::{definitions, subject_of};
use rustc_hash::FxHashSet;
use threadchart_ir::{
    Callee, Flags, InstructionId, LocalId, Name, Op, Operand, Operator, Place, SequenceKind,
};
use threadchart_pcfg::{EventRef, FrameId, Moment, Pcfg};

/// Values followed for one lock.
const MAX_STEPS: usize = 96;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Origin {
    /// A parameter of the thread's entry. The receiver is the first.
    Given(FrameId, usize),
    Literal(String),
    /// The item with this index or key.
    Item(Box<Self>),
    /// Worked out from these values, such as a counter or a random number.
    Computed {
        from: Vec<(FrameId, LocalId)>,
        wraps: bool,
    },
    /// A condition, a minimum or a maximum picks it.
    Chosen,
    Unknown,
}

/// Something that a value passes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    Local(LocalId),
    Field(Name),
}

pub(super) type Trail = FxHashSet<(FrameId, Atom)>;

struct Tracer<'p> {
    pcfg: &'p Pcfg,
    /// The calls from the thread's entry down to the lock.
    stack: &'p [EventRef],
    trail: Trail,
    steps: usize,
}

/// Of the lock that is taken at a place, which the stack leads to.
pub(super) fn trace_lock(pcfg: &Pcfg, stack: &[EventRef], (frame, at): Moment) -> (Origin, Trail) {
    let mut tracer = Tracer {
        pcfg,
        stack,
        trail: Trail::default(),
        steps: 0,
    };
    let subject = subject_of(&pcfg.body(frame).instructions[at].op);
    let origin = subject.map_or(Origin::Unknown, |it| tracer.local(frame, it));
    (origin, tracer.trail)
}

impl<'p> Tracer<'p> {
    fn local(&mut self, frame: FrameId, local: LocalId) -> Origin {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Origin::Unknown;
        }
        self.trail.insert((frame, Atom::Local(local)));
        let body = self.pcfg.body(frame);
        let set: Vec<_> = definitions(body, local).take(3).collect();
        let is_given = body.parameters.contains(&local) || body.receiver == Some(local);
        match set[..] {
            [] => self.given(frame, local),
            [(at, op)] if !is_given => self.instruction((frame, at), op, local),
            _ if set.iter().any(|it| self.counts(frame, it.1)) => varying(frame, local),
            _ => Origin::Chosen,
        }
    }

    /// `i++`, or `i = i + 1`.
    fn counts(&self, frame: FrameId, op: &Op) -> bool {
        let steps = |op: &Op| {
            matches!(
                op,
                Op::Compute {
                    operator: Operator::Add | Operator::Subtract,
                    operands: [_, Operand::Integer(_)],
                    ..
                }
            )
        };
        let body = self.pcfg.body(frame);
        match *op {
            Op::Compute { dest, operands, .. } => steps(op) && operands[0] == Operand::Local(dest),
            Op::Assign {
                dest,
                value: Operand::Local(source),
            } => definitions(body, source).any(|it| it.1.uses(dest) && steps(it.1)),
            _ => false,
        }
    }

    fn operand(&mut self, frame: FrameId, operand: Operand) -> Origin {
        match operand {
            Operand::Local(local) => self.local(frame, local),
            Operand::Integer(number) => {
                Origin::Literal(self.pcfg.number(frame, number).to_string())
            }
            Operand::Text(text) => {
                Origin::Literal(format!("\"{}\"", self.pcfg.literal(frame, text)))
            }
            _ => Origin::Unknown,
        }
    }

    /// A parameter or a capture.
    fn given(&mut self, frame: FrameId, local: LocalId) -> Origin {
        let (pcfg, body) = (self.pcfg, self.pcfg.body(frame));
        if let Some((outer, original)) = pcfg.frames[frame]
            .environment
            .zip(body.locals[local].captures)
        {
            return self.local(outer, original);
        }
        let mut parameters = body.receiver.iter().chain(&body.parameters);
        let Some(index) = parameters.position(|&it| it == local) else {
            return Origin::Unknown;
        };
        let on_stack = self.stack.windows(2).find(|pair| pair[1].frame == frame);
        let call = match (on_stack, pcfg.callers_of(frame)) {
            (Some(pair), _) => pair[0],
            _ if self.stack.first().is_some_and(|it| it.frame == frame) => {
                return Origin::Given(frame, index);
            }
            (None, &[only]) => only,
            _ => return Origin::Unknown,
        };
        self.argument(pcfg.moment(call), frame, local)
    }

    fn argument(&mut self, (caller, at): Moment, callee: FrameId, parameter: LocalId) -> Origin {
        let (body, name) = (
            self.pcfg.body(callee),
            self.pcfg
                .workspace
                .function(self.pcfg.frames[callee].function)
                .name,
        );
        let op = &self.pcfg.body(caller).instructions[at].op;
        let position = body.parameters.iter().position(|&it| it == parameter);
        let (receiver, arguments) = match op {
            // A library function makes the call, with values of its own.
            _ if op.called_name().is_some_and(|it| it != name) => {
                return varying(callee, parameter);
            }
            Op::Call {
                callee: Callee::Method { receiver, .. },
                arguments,
                ..
            } => (Some(*receiver), arguments),
            Op::Call { arguments, .. } | Op::New { arguments, .. } => {
                (self.pcfg.body(caller).receiver, arguments)
            }
            _ => return Origin::Unknown,
        };
        let given = match position {
            Some(position) => (position + arguments.len())
                .checked_sub(body.parameters.len())
                .and_then(|it| arguments.get(it))
                .copied(),
            None => receiver.map(Operand::Local),
        };
        given.map_or(Origin::Unknown, |it| self.operand(caller, it))
    }

    fn instruction(&mut self, (frame, at): Moment, op: &Op, dest: LocalId) -> Origin {
        match *op {
            Op::Assign { value, .. } | Op::Cast { value, .. } | Op::Await { future: value, .. } => {
                self.operand(frame, value)
            }
            Op::Unwrap { value, .. } => self.local(frame, value),
            Op::Read { place, .. } | Op::Borrow { place, .. } => self.place(frame, place, dest),
            Op::Compute { operands, .. } => {
                let parts = operands.map(|it| self.operand(frame, it));
                computed(&parts, self.source((frame, at)).contains('%'))
            }
            Op::Call {
                callee,
                ref arguments,
                ..
            } => self.call((frame, at), callee, arguments, dest),
            Op::Next { .. } => varying(frame, dest),
            _ => Origin::Unknown,
        }
    }

    fn source(&self, (frame, at): Moment) -> &'p str {
        self.pcfg
            .text(frame, self.pcfg.body(frame).instructions[at].span)
    }

    fn call(
        &mut self,
        (frame, at): Moment,
        callee: Callee,
        arguments: &[Operand],
        dest: LocalId,
    ) -> Origin {
        let op = &self.pcfg.body(frame).instructions[at].op;
        let name = op.called_name().unwrap_or_default();
        let is_in_source = self.pcfg.frames[frame]
            .events_at(at)
            .iter()
            .any(|it| !it.targets().is_empty());
        match (callee, arguments) {
            _ if matches!(name.as_str(), "min" | "max") => Origin::Chosen,
            (_, [first, ..]) if matches!(name.as_str(), "floorMod" | "rem_euclid") => {
                computed(&[self.operand(frame, *first)], true)
            }
            (Callee::Method { receiver, .. }, []) => self.part_of(frame, receiver, dest),
            (Callee::Method { receiver, .. }, _) if name == "expect" => self.local(frame, receiver),
            (Callee::Named(_), &[only]) if name == "clone" => self.operand(frame, only),
            (Callee::Method { .. }, &[key, ..])
                if name.starts_with("get") || name == "computeIfAbsent" =>
            {
                Origin::Item(Box::new(self.operand(frame, key)))
            }
            (_, &[key]) if is_in_source => match self.operand(frame, key) {
                key @ (Origin::Given(..) | Origin::Literal(_)) => Origin::Item(Box::new(key)),
                _ => varying(frame, dest),
            },
            _ => varying(frame, dest),
        }
    }

    fn place(&mut self, frame: FrameId, place: Place, dest: LocalId) -> Origin {
        let body = self.pcfg.body(frame);
        match place {
            Place::Local(base) | Place::Deref(base) | Place::Variant { base, .. } => {
                self.local(frame, base)
            }
            Place::Element { index, .. } => Origin::Item(Box::new(self.operand(frame, index))),
            Place::Named(path) => match body.receiver {
                Some(this) => self.field(frame, this, path.name, dest),
                None => Origin::Unknown,
            },
            Place::Field { base, name } => {
                let tuple = crate::body::only_definition(body, base).and_then(|it| match it.1 {
                    Op::Sequence {
                        kind: SequenceKind::Tuple,
                        items,
                        ..
                    } => items.get(name.parse::<usize>().ok()?),
                    _ => None,
                });
                match tuple {
                    Some(&item) => self.operand(frame, item),
                    None => self.field(frame, base, name, dest),
                }
            }
        }
    }

    /// A field of the receiver has what its maker put there; any other goes with its owner.
    fn field(&mut self, frame: FrameId, base: LocalId, name: Name, dest: LocalId) -> Origin {
        let (pcfg, mut owner, mut this) = (self.pcfg, frame, base);
        while let Some((outer, original)) = pcfg.frames[owner]
            .environment
            .zip(pcfg.body(owner).locals[this].captures)
        {
            if outer >= owner {
                break;
            }
            (owner, this) = (outer, original);
        }
        if pcfg.body(owner).receiver == Some(this) {
            self.trail.insert((frame, Atom::Field(name)));
            match pcfg.frames[owner]
                .receiver_made
                .map(|made| self.first_value(made, name))
            {
                Some(Origin::Unknown) | None => {}
                Some(origin) => return origin,
            }
        }
        self.part_of(frame, base, dest)
    }

    fn part_of(&mut self, frame: FrameId, base: LocalId, dest: LocalId) -> Origin {
        match self.local(frame, base) {
            Origin::Computed { .. } | Origin::Unknown => varying(frame, dest),
            origin => origin,
        }
    }

    fn first_value(&mut self, (maker, at): Moment, name: Name) -> Origin {
        let pcfg = self.pcfg;
        if let Op::Struct { fields, .. } = &pcfg.body(maker).instructions[at].op {
            let value = fields.iter().find(|it| it.0 == name);
            return value.map_or(Origin::Unknown, |it| self.operand(maker, it.1));
        }
        if self.has_rival((maker, at)) {
            return Origin::Chosen;
        }
        let constructors = pcfg.frames[maker]
            .events_at(at)
            .iter()
            .flat_map(|it| it.targets());
        let Some(&constructor) = constructors.into_iter().find(|&&it| {
            !pcfg
                .workspace
                .function(pcfg.frames[it].function)
                .flags
                .contains(Flags::STATIC)
        }) else {
            return Origin::Unknown;
        };
        let written = pcfg
            .body(constructor)
            .instructions
            .iter()
            .filter_map(|it| match it.op {
                Op::Write {
                    place: Place::Field { name: own, .. },
                    value,
                } if own == name => Some(value),
                Op::Write {
                    place: Place::Named(path),
                    value,
                } if path.name == name => Some(value),
                _ => None,
            });
        match written.collect::<Vec<_>>()[..] {
            [] => Origin::Unknown,
            [Operand::Local(parameter)]
                if pcfg.body(constructor).parameters.contains(&parameter) =>
            {
                self.argument((maker, at), constructor, parameter)
            }
            [value] => self.operand(constructor, value),
            _ => Origin::Chosen,
        }
    }

    /// Whether another `new` of the class, in a loop of the same function, makes its neighbours.
    fn has_rival(&self, (maker, at): (FrameId, InstructionId)) -> bool {
        let body = self.pcfg.body(maker);
        let class = |at: InstructionId| match body.instructions[at].op {
            Op::New { class, .. } => Some(class),
            _ => None,
        };
        let has_other = body
            .instructions
            .indices()
            .any(|other| other != at && class(other).is_some() && class(other) == class(at));
        has_other && threadchart_pcfg::Loops::of(body).around(at).is_some()
    }
}

fn varying(frame: FrameId, local: LocalId) -> Origin {
    Origin::Computed {
        from: vec![(frame, local)],
        wraps: false,
    }
}

fn computed(parts: &[Origin], mut wraps: bool) -> Origin {
    let mut from = Vec::new();
    for part in parts {
        match part {
            Origin::Chosen => return Origin::Chosen,
            Origin::Computed {
                from: more,
                wraps: inner,
            } => {
                from.extend(more);
                wraps |= inner;
            }
            Origin::Given(frame, index) => from.push((*frame, LocalId::new(*index))),
            _ => {}
        }
    }
    Origin::Computed { from, wraps }
}
