//! What an operand or an instruction's result is, in terms of slots.

use super::calls_at;
use super::contents::Contents;
use super::index::{Holds, Index, holds};
use super::locals::Locals;
use super::methods::{Method, SAME_LENGTH, only_observes};
use super::slot::{Aspect, Facet, Slot};
use super::term::Term;
use crate::Comparison;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use threadchart_ir::{Callee, FunctionRef, LocalId, Op, Operand, Operator, Pattern, Place};
use threadchart_pcfg::{Basis, EventKind, FrameId, Moment, Pcfg, Runs};

/// How many definitions in a row are looked through for a constant.
const DEEPEST: usize = 48;
/// A callee that does not synchronise is inlined for its result only if it is this small.
const MOST_BLOCKS: usize = 8;

pub struct Values<'a> {
    pub pcfg: &'a Pcfg,
    pub index: Index,
    pub contents: Contents,
    locals: RefCell<FxHashMap<FunctionRef, Rc<Locals>>>,
    folded: RefCell<FxHashMap<Slot, Term>>,
    depth: Cell<usize>,
}

impl<'a> Values<'a> {
    pub fn new(pcfg: &'a Pcfg, frames: &[FrameId]) -> Self {
        let locking: Vec<_> = frames
            .iter()
            .copied()
            .filter(|&it| pcfg.frames[it].synchronises)
            .collect();
        Self {
            pcfg,
            index: Index::new(pcfg, frames),
            contents: Contents::new(pcfg, &locking),
            locals: RefCell::default(),
            folded: RefCell::default(),
            depth: Cell::new(0),
        }
    }

    pub fn op(&self, (frame, at): Moment) -> &'a Op {
        &self.pcfg.body(frame).instructions[at].op
    }

    pub fn locals(&self, frame: FrameId) -> Rc<Locals> {
        let function = self.pcfg.frames[frame].function;
        let mut known = self.locals.borrow_mut();
        Rc::clone(
            known
                .entry(function)
                .or_insert_with(|| Rc::new(Locals::of(&self.pcfg.workspace, function))),
        )
    }

    /// Whether a value there has one owner, so that a method can change it in place.
    pub fn owns_values(&self, frame: FrameId) -> bool {
        self.pcfg.workspace.files[self.pcfg.frames[frame].function.file]
            .language
            .drops_values()
    }

    pub fn operand(&self, frame: FrameId, operand: Operand, facet: Facet) -> Term {
        match (operand, facet) {
            (Operand::Local(local), _) => self.local(frame, local, facet),
            (Operand::Integer(value), Facet::NUMBER) => i64::from(value).into(),
            (Operand::Boolean(value), Facet::NUMBER) => value.into(),
            (Operand::Null, Facet::NUMBER) => 0.into(),
            _ => self
                .identity(frame, operand)
                .map_or(Term::Unknown, |it| it.facet(facet)),
        }
    }

    fn local(&self, frame: FrameId, local: LocalId, facet: Facet) -> Term {
        if self.contents.is_reference(frame, local) {
            return self.content(frame, Place::Local(local), facet);
        }
        if !self.is_stable(frame, local, facet) {
            return Term::Unknown;
        }
        if let Some(outer) = self.pcfg.body(frame).locals[local].captures {
            return self.captured(frame, local, outer, facet);
        }
        let term = self.fold(Slot::Local(frame, local, facet));
        // Another name for a sequence could change its length unseen.
        if facet.aspect == Aspect::Length {
            term.settled()
        } else {
            term
        }
    }

    /// The slot, or the constant that it always is, or unknown if it is never anything else.
    pub fn fold(&self, slot: Slot) -> Term {
        if let Some(known) = self.folded.borrow().get(&slot) {
            return known.clone();
        }
        self.folded
            .borrow_mut()
            .insert(slot.clone(), slot.clone().into());
        let values = self.deeper(|| Some(self.definitions(&slot)));
        let term = match values.map(|all| Vec::from_iter(all.into_iter().map(|it| it.value))) {
            Some(values) if values.iter().all(|it| *it == Term::Unknown) => Term::Unknown,
            Some(values) => Term::common(values)
                .constant()
                .map_or_else(|| slot.clone().into(), Term::from),
            None => slot.clone().into(),
        };
        self.folded.borrow_mut().insert(slot, term.clone());
        term
    }

    /// `None` past the deepest level.
    pub fn deeper<T>(&self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = self.depth.replace(self.depth.get() + 1);
        let result = (depth < DEEPEST).then(work).flatten();
        self.depth.set(depth);
        result
    }

    /// Whether only its definitions change this facet of it.
    fn is_stable(&self, frame: FrameId, local: LocalId, facet: Facet) -> bool {
        let usage = &self.locals(frame).0[local];
        let keeps = |&at: &_| {
            let method = self.op((frame, at)).method().filter(|it| it.0 == local);
            method.is_none_or(|(_, name)| {
                let is_library =
                    calls_at(self.pcfg, (frame, at)).all(|it| runs(it.0) != Some(Runs::Once));
                is_library
                    && (only_observes(&name)
                        || SAME_LENGTH.contains(&name.as_str())
                        || name == "for_each"
                        || name == "ok")
            })
        };
        let changes_in_place = self.owns_values(frame) && facet != Facet::NUMBER;
        !usage.is_lent && (!changes_in_place || !usage.is_captured && usage.uses.iter().all(keeps))
    }

    fn captured(&self, frame: FrameId, local: LocalId, outer: LocalId, facet: Facet) -> Term {
        let own = &self.pcfg.frames[frame];
        let enclosing = self.pcfg.workspace.function(own.function).enclosing;
        let is_enclosing =
            |&it: &FrameId| Some(self.pcfg.frames[it].function.function) == enclosing;
        let environment = own.environment.filter(is_enclosing);
        let environment =
            environment.filter(|_| self.locals(frame).0[local].definitions.is_empty());
        let term = environment.and_then(|it| self.deeper(|| Some(self.local(it, outer, facet))));
        term.map_or(Term::Unknown, Term::settled)
    }

    fn content(&self, frame: FrameId, place: Place, facet: Facet) -> Term {
        let reference = self.contents.at(frame, place);
        let reference = reference.filter(|it| self.contents.is_tracked(self.pcfg, it.lock));
        reference.map_or(Term::Unknown, |it| {
            Slot::Content(it.lock, it.path, facet).into()
        })
    }

    /// What the instruction gives its destination, in terms of the values before it.
    pub fn result(&self, at: Moment, facet: Facet) -> Term {
        let frame = at.0;
        match *self.op(at) {
            Op::Assign { value, .. } | Op::Cast { value, .. } => self.operand(frame, value, facet),
            Op::Read { place, .. }
            | Op::Borrow {
                place,
                mutable: false,
                ..
            } => self.place(at, place, facet),
            Op::Unwrap { value, .. } => self.inside(frame, value, facet),
            Op::Compute {
                operator, operands, ..
            } if facet == Facet::NUMBER => self.compute(frame, operator, operands),
            Op::Test { value, pattern, .. } if facet == Facet::NUMBER => {
                self.fits(frame, Operand::Local(value), pattern)
            }
            Op::Call {
                callee,
                ref arguments,
                ..
            } => self.call(at, callee, arguments, facet),
            _ => self.made(at, facet),
        }
    }

    fn inside(&self, frame: FrameId, wrapper: LocalId, facet: Facet) -> Term {
        facet
            .wrapped()
            .map_or(Term::Unknown, |it| self.local(frame, wrapper, it))
    }

    fn place(&self, at: Moment, place: Place, facet: Facet) -> Term {
        let frame = at.0;
        match place {
            Place::Variant { base, variant, .. }
                if matches!(variant.name.as_str(), "Some" | "Ok") =>
            {
                self.inside(frame, base, facet)
            }
            _ if place
                .base()
                .is_some_and(|it| self.contents.is_reference(frame, it)) =>
            {
                self.content(frame, place, facet)
            }
            Place::Local(local) => self.local(frame, local, facet),
            // What a reference leads to can change, unless it is only ever read.
            Place::Deref(local) => self.local(frame, local, facet).settled(),
            Place::Field { .. } | Place::Named(_) => match self.datum_at(at, Holds::Value) {
                Some(datum) if facet.depth == 0 && facet.aspect != Aspect::Length => {
                    Slot::Datum(datum, facet).into()
                }
                _ => self.fixed(at, place, facet),
            },
            Place::Variant { .. } | Place::Element { .. } => Term::Unknown,
        }
    }

    fn datum_at(&self, at: Moment, wanted: Holds) -> Option<usize> {
        let mut data = self.index.data.get(&at)?.iter().copied();
        data.find(|&it| holds(self.pcfg, &self.pcfg.sharing.data[it]) == wanted)
    }

    fn compute(&self, frame: FrameId, operator: Operator, operands: [Operand; 2]) -> Term {
        let number = |side: usize| self.operand(frame, operands[side], Facet::NUMBER);
        let compare = |comparison| number(0).compare(comparison, &number(1));
        let equal = || {
            self.same(frame, operands, false)
                .unwrap_or_else(|| compare(Comparison::Equal))
        };
        match operator {
            Operator::Add => number(0).plus(&number(1)),
            Operator::Subtract => number(0).minus(&number(1)),
            Operator::Equal => equal(),
            Operator::NotEqual => !equal(),
            Operator::Less => compare(Comparison::Less),
            Operator::LessOrEqual => compare(Comparison::LessOrEqual),
            Operator::Greater => compare(Comparison::Greater),
            Operator::GreaterOrEqual => compare(Comparison::GreaterOrEqual),
            Operator::Not => !number(0),
            Operator::Other => Term::Unknown,
        }
    }

    pub fn fits(&self, frame: FrameId, value: Operand, pattern: Pattern) -> Term {
        let is = |constant: Term| {
            self.operand(frame, value, Facet::NUMBER)
                .compare(Comparison::Equal, &constant)
        };
        match pattern {
            Pattern::Success => self.operand(frame, value, Facet::PRESENCE),
            Pattern::Literal(literal) => self.compute(frame, Operator::Equal, [value, literal]),
            Pattern::Named(path) => match (path.name.as_str(), self.literal(frame, path.name)) {
                ("Some" | "Ok", _) => self.operand(frame, value, Facet::PRESENCE),
                ("None" | "Err", _) => !self.operand(frame, value, Facet::PRESENCE),
                (_, Some(literal)) => is(literal.into()),
                _ if self.is_variant(frame, path.name) => {
                    self.operand(frame, value, Aspect::Named(path.name).into())
                }
                _ => Term::Unknown,
            },
            Pattern::Type(_) | Pattern::Other => Term::Unknown,
        }
    }

    fn call(&self, at: Moment, callee: Callee, arguments: &[Operand], facet: Facet) -> Term {
        let frame = at.0;
        let calls: Vec<_> = calls_at(self.pcfg, at)
            .filter(|it| it.0.basis != Basis::Initializes)
            .collect();
        if calls.iter().any(|it| runs(it.0) == Some(Runs::Once)) {
            return match calls[..] {
                [(event, callee)] if self.gives_result(at, event, callee) => {
                    self.fold(Slot::Result(callee, facet))
                }
                _ => Term::Unknown,
            };
        }
        let Callee::Method { receiver, name } = callee else {
            return self.made(at, facet);
        };
        let method = self.method(at);
        if let Some(datum) = self.datum_at(at, Holds::Atomic) {
            return method.atomic_result(&Slot::Datum(datum, Facet::NUMBER).into(), facet);
        }
        if let Some(datum) = self.datum_at(at, Holds::Sequence) {
            let length = |facet| {
                if facet == Facet::LENGTH {
                    Slot::Datum(datum, facet).into()
                } else {
                    Term::Unknown
                }
            };
            return method.holder_result(facet, length);
        }
        match (name.as_str(), arguments) {
            ("equals", &[other]) if facet == Facet::NUMBER => self
                .same(frame, [Operand::Local(receiver), other], true)
                .unwrap_or(Term::Unknown),
            _ => match self.made(at, facet) {
                Term::Unknown => method.holder_result(facet, |it| self.local(frame, receiver, it)),
                made => made,
            },
        }
    }

    /// Whether the instruction's result is what the callee returns, and worth inlining it for.
    fn gives_result(&self, at: Moment, event: &threadchart_pcfg::Event, callee: FrameId) -> bool {
        let own = &self.pcfg.frames[callee];
        super::is_direct(self.pcfg, self.op(at), event, callee)
            && (own.synchronises || self.pcfg.body(callee).blocks.len() <= MOST_BLOCKS)
    }

    pub fn method(&self, at: Moment) -> Method<'a> {
        let (name, arguments) = match self.op(at) {
            Op::Call {
                callee: Callee::Method { name, .. },
                arguments,
                ..
            } => (name.as_str(), &arguments[..]),
            _ => ("", &[][..]),
        };
        Method {
            name,
            arguments: arguments
                .iter()
                .map(|&it| self.operand(at.0, it, Facet::NUMBER))
                .collect(),
            is_indexed: matches!(arguments, [Operand::Integer(_)]),
        }
    }
}

pub fn runs(event: &threadchart_pcfg::Event) -> Option<Runs> {
    match event.kind {
        EventKind::Call { runs, .. } => Some(runs),
        _ => None,
    }
}
