//! What a value is as it is made: an array's length, a range, and what a new lock or atomic holds.

use super::slot::Facet;
use super::term::Term;
use super::values::Values;
use super::{calls_at, name_of};
use threadchart_ir::{Callee, Name, Op, Operand, Operator, SequenceKind, Terminator};
use threadchart_pcfg::{Basis, FrameId, Moment};

impl Values<'_> {
    /// A facet of the new value that the instruction makes.
    pub fn made(&self, at: Moment, facet: Facet) -> Term {
        let number = |operand| self.operand(at.0, operand, Facet::NUMBER);
        match (self.op(at), facet.unwrapped()) {
            (
                Op::Call {
                    callee: Callee::Named(path),
                    arguments,
                    ..
                },
                Some(inner),
            ) if matches!(path.name.as_str(), "Some" | "Ok") => arguments
                .first()
                .map_or(Term::Unknown, |&it| self.operand(at.0, it, inner)),
            _ if facet != Facet::LENGTH => self
                .identity_at(at)
                .map_or(Term::Unknown, |it| it.facet(facet)),
            (
                Op::Sequence {
                    kind: SequenceKind::Array(_),
                    items,
                    ..
                },
                _,
            ) => self.array_length(at, items.len()),
            (
                Op::Call {
                    callee: Callee::Method { receiver, name },
                    arguments,
                    ..
                },
                _,
            ) => {
                let class = self
                    .source_of(at.0, Operand::Local(*receiver))
                    .and_then(|it| match *self.op(it) {
                        Op::Read { place, .. } => name_of(place),
                        _ => None,
                    });
                match (
                    class.as_ref().map_or("", |it| it.as_str()),
                    name.as_str(),
                    &arguments[..],
                ) {
                    // A single argument may be an array.
                    ("List", "of", [_, _, ..]) | ("Arrays", "asList", [_, _, ..]) => {
                        (arguments.len() as i64).into()
                    }
                    ("IntStream", "range", &[start, end]) => number(end).minus(&number(start)),
                    _ => Term::Unknown,
                }
            }
            _ => self.range(at).map_or(Term::Unknown, |it| it.1),
        }
    }

    /// The first number of a range, and how many it has; none, if that is negative.
    pub fn range(&self, at: Moment) -> Option<(Term, Term)> {
        let Op::Sequence {
            kind: SequenceKind::Range { inclusive },
            items,
            ..
        } = self.op(at)
        else {
            return None;
        };
        let [start, end] =
            [items.first()?, items.last()?].map(|&it| self.operand(at.0, it, Facet::NUMBER));
        let length = end.minus(&start).plus(&(*inclusive).into());
        Some((start, length))
    }

    /// Lowering keeps no length and not every item, so this reads the source.
    fn array_length(&self, (frame, at): Moment, items: usize) -> Term {
        let instructions = &self.pcfg.body(frame).instructions;
        let file = &self.pcfg.workspace.files[self.pcfg.frames[frame].function.file];
        let text = instructions[at].span.text(&file.text);
        if self.owns_values(frame) {
            return if text.contains(';') {
                Term::Unknown
            } else {
                (items as i64).into()
            };
        }
        if let Some((_, items)) = text.split_once('{') {
            let is_flat = !items.contains(['{', '(', '\'', '/', '<'])
                && items
                    .split('"')
                    .skip(1)
                    .step_by(2)
                    .all(|it| !it.contains([',', '\\']));
            let items = items
                .trim_end_matches('}')
                .split(',')
                .filter(|it| !it.trim().is_empty());
            return if is_flat {
                (items.count() as i64).into()
            } else {
                Term::Unknown
            };
        }
        let written = text
            .split_once('[')
            .and_then(|it| it.1.strip_suffix(']'))
            .filter(|it| !it.contains('['));
        let before = at.index().checked_sub(1).map(|it| &instructions.raw[it]);
        match (written.map(|it| it.trim().parse::<i32>()), before) {
            (Some(Ok(length)), _) => i64::from(length).into(),
            (Some(_), Some(before)) if instructions[at].span.contains(before.span) => {
                match before.op {
                    Op::Compute {
                        operator: Operator::Other,
                        operands: [length, Operand::Other],
                        ..
                    } => self.operand(frame, length, Facet::NUMBER).settled(),
                    _ => Term::Unknown,
                }
            }
            _ => Term::Unknown,
        }
    }

    /// What a library's constructor puts into the atomic, collection or lock that it makes.
    pub fn first_content(&self, made: Moment, path: &[Name], facet: Facet) -> Term {
        match self.op(made) {
            _ if self.is_default(made) => zero(facet),
            Op::New { arguments, .. } if arguments.is_empty() => zero(facet),
            // An integer is a capacity; anything else may be the first items.
            Op::New { arguments, .. } if facet == Facet::LENGTH => {
                let capacity = self.operand(made.0, arguments[0], Facet::NUMBER).constant();
                capacity.map_or(Term::Unknown, |_| 0.into())
            }
            Op::New { arguments, .. } | Op::Call { arguments, .. } => match arguments[..] {
                [value] => self.part(made.0, value, path, facet),
                _ => Term::Unknown,
            },
            _ => Term::Unknown,
        }
    }

    /// A facet of a field of a value that has just been put together.
    fn part(&self, frame: FrameId, value: Operand, path: &[Name], facet: Facet) -> Term {
        let direct = if path.is_empty() {
            self.operand(frame, value, facet).settled()
        } else {
            Term::Unknown
        };
        let is_untouched = value
            .local()
            .is_some_and(|it| self.locals(frame).0[it].uses.len() <= 1);
        let Some(at) = self
            .source_of(frame, value)
            .filter(|_| direct == Term::Unknown && is_untouched)
        else {
            return direct;
        };
        let mut callees = calls_at(self.pcfg, at).filter(|it| it.0.basis == Basis::Known);
        let inner = |value: Option<Operand>, path| {
            self.deeper(|| Some(self.part(frame, value?, path, facet)))
        };
        let found = match (self.op(at), path, callees.next()) {
            (Op::Struct { fields, .. }, [name, rest @ ..], _) => {
                inner(fields.iter().find(|it| it.0 == *name).map(|it| it.1), rest)
            }
            (
                Op::Sequence {
                    kind: SequenceKind::Tuple,
                    items,
                    ..
                },
                [name, rest @ ..],
                _,
            ) => inner(
                name.parse()
                    .ok()
                    .and_then(|it: usize| items.get(it).copied()),
                rest,
            ),
            (op, _, Some((event, callee)))
                if super::is_direct(self.pcfg, op, event, callee) && callees.next().is_none() =>
            {
                let returned =
                    self.pcfg
                        .body(callee)
                        .blocks
                        .iter()
                        .filter_map(|it| match it.terminator {
                            Terminator::Return(value) => Some(value),
                            _ => None,
                        });
                self.deeper(|| {
                    Some(Term::common(
                        returned.map(|it| self.part(callee, it, path, facet)),
                    ))
                })
            }
            _ if self.is_default(at) => Some(zero(facet)),
            (
                Op::Call {
                    callee: Callee::Named(function),
                    arguments,
                    ..
                },
                [],
                None,
            ) if facet == Facet::LENGTH => {
                let is_empty = function.name == "new" && arguments.is_empty()
                    || function.name == "with_capacity";
                is_empty.then(|| 0.into())
            }
            _ => None,
        };
        found.unwrap_or(Term::Unknown)
    }

    /// Whether the instruction makes a default value, of which the source defines no part.
    fn is_default(&self, at: Moment) -> bool {
        matches!(self.op(at), Op::Call { callee: Callee::Named(path), .. } if path.name == "default")
            && !self.index.defines_default
    }
}

fn zero(facet: Facet) -> Term {
    match facet {
        Facet::NUMBER | Facet::LENGTH | Facet::PRESENCE => 0.into(),
        _ => Term::Unknown,
    }
}
