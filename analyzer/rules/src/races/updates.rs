//! Finds the updates that a function makes in two steps: a read, then an access that relies on it.

use super::Search;
use super::keys::key_operand;
use super::paths::{Derived, Gate, arguments, block_leads, leads, stored_value};
use crate::body::only_definition;
use threadchart_ir::{Body, InstructionId, Op, Operand, Terminator};
use threadchart_pcfg::{Access, AccessMode, AccessPath, Datum, DatumKind, FrameId};

/// Accesses of one frame that are paired up.
const MAX_ACCESSES: usize = 24;

#[derive(Clone, Copy)]
pub(crate) struct Update {
    pub read: Access,
    pub act: Access,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// What is stored is computed from what was read.
    Modifies,
    /// The read decides whether something is stored.
    Stores,
    /// The read decides that an item is there to be had.
    Fetches,
}

impl Search<'_> {
    pub fn updates_of(&self, datum: &Datum) -> Vec<Update> {
        let mut accesses: Vec<_> = datum
            .accesses
            .iter()
            .map(|&it| (it, self.own_path(it)))
            .collect();
        for own in datum.accesses.chunk_by(|a, b| a.at.0 == b.at.0) {
            if let [only] = own {
                accesses.extend(self.through_accessor(*only));
            }
        }
        accesses.sort_by_key(|it| it.0.at);
        let mut updates = Vec::new();
        for own in accesses.chunk_by(|a, b| a.0.at.0 == b.0.at.0) {
            let own = &own[..own.len().min(MAX_ACCESSES)];
            for (place, (act, path)) in own.iter().enumerate() {
                let earlier = own[..place].iter().rev();
                let mut reads = earlier.filter(|it| it.0.mode == AccessMode::Read && it.1 == *path);
                let is_claimed = || {
                    let mut claims = own[..place]
                        .iter()
                        .filter(|it| it.0.mode == AccessMode::Update);
                    claims.any(|it| self.gate(it.0, *act).is_some())
                };
                let found = reads.find_map(|&(read, _)| {
                    let shape = self.shape(datum, read, *act)?;
                    Some(Update {
                        read,
                        act: *act,
                        shape,
                    })
                });
                updates.extend(found.filter(|_| !is_claimed()));
            }
        }
        updates
    }

    fn own_path(&self, access: Access) -> Option<AccessPath> {
        self.pcfg.path_of(access.at.0, access.var?)
    }

    /// A getter's read and a setter's write, as accesses of their callers.
    fn through_accessor(&self, access: Access) -> Vec<(Access, Option<AccessPath>)> {
        let (pcfg, (frame, at)) = (self.pcfg, access.at);
        let body = pcfg.body(frame);
        let is_accessor = match access.mode {
            _ if body.instructions.len() > 6
                || arguments(body, at).count() > 0 && access.mode == AccessMode::Read =>
            {
                false
            }
            AccessMode::Read => Derived::from(body, at, None).is_returned(body),
            AccessMode::Write => {
                matches!(stored_value(body, at), Some(Operand::Local(it)) if body.parameters == [it])
            }
            _ => false,
        };
        let (path, calls) = (self.own_path(access), pcfg.callers_of(frame));
        let calls = calls
            .iter()
            .take(if is_accessor { MAX_ACCESSES } else { 0 });
        let lift = |&call| {
            let at = pcfg.moment(call);
            let path = path
                .as_ref()
                .and_then(|it| pcfg.path_in_caller(at, frame, it));
            let var = access.var.and_then(|_| pcfg.argument_for(at, frame, 0));
            let is_exact = access.is_exact && pcfg.event(call).targets().len() == 1;
            (
                Access {
                    at,
                    var,
                    is_exact,
                    ..access
                },
                path,
            )
        };
        calls.map(lift).collect()
    }

    fn gate(&self, read: Access, act: Access) -> Option<Gate> {
        let body = self.pcfg.body(read.at.0);
        Derived::from(body, read.at.1, Some(act.at.1)).gate(body, read.at.1, act.at.1)
    }

    fn shape(&self, datum: &Datum, read: Access, act: Access) -> Option<Shape> {
        let ((frame, from), to) = (read.at, act.at.1);
        let body = self.pcfg.body(frame);
        let is_collection = datum.kind.is_collection();
        let [asked, given] =
            [from, to].map(|it| self.key_text(frame, it).filter(|_| is_collection));
        let is_other_key = asked.is_some() && given.is_some() && asked != given;
        let is_iteration = matches!(body.instructions[from].op, Op::Next { .. });
        if from == to || is_other_key || is_iteration || !leads(body, from, to, |_| false) {
            return None;
        }
        let derived = Derived::from(body, from, Some(to));
        let value = stored_value(body, to);
        let is_keyed = is_collection && act.var.is_some_and(|it| self.is_map(frame, it))
            || arguments(body, to).count() == 2;
        let gate = self.gate(read, act);
        if act.mode == AccessMode::Write
            && (!is_collection || is_keyed && asked.is_some())
            && value
                .and_then(Operand::local)
                .is_some_and(|it| derived.has(it))
            && gate.is_none_or(|it| it.truth != Some(false))
        {
            return Some(Shape::Modifies);
        }
        let Some(gate) = gate else {
            // Reading a counter and then resetting it loses what was added in between.
            let resets = act.mode == AccessMode::Write
                && value == Some(Operand::Integer(0))
                && !is_collection;
            return (resets && to.index() - from.index() < 12).then_some(Shape::Modifies);
        };
        let has_effects = || self.has_effects(frame, gate, from, to);
        let is_unchecked = || {
            let result = Derived::from(body, to, None);
            result.tests(body).next().is_none() && !result.is_returned(body)
        };
        let is_risky = match (act.mode, is_collection) {
            // A bound that is checked, and then counted towards.
            (AccessMode::Update, false) => {
                gate.truth.is_none()
                    && !gate.is_loop_test(body, from)
                    && is_unchecked()
                    && self.counts(frame, to)
            }
            (AccessMode::Write, false) => {
                !gate.is_loop_test(body, from)
                    && match value {
                        Some(Operand::Local(_)) if gate.truth == Some(false) => {
                            self.is_distinct(datum, frame, from, to)
                        }
                        Some(Operand::Local(_)) => {
                            gate.truth.is_none()
                                && (has_effects() || self.is_compared(frame, from, to))
                        }
                        Some(literal) => {
                            gate.truth
                                .zip(literal.truth())
                                .is_none_or(|it| it.0 != it.1)
                                && has_effects()
                                && !(literal == Operand::Null && is_matched(body, &derived))
                        }
                        None => false,
                    }
            }
            (AccessMode::Write, true) if asked.is_some() => {
                is_keyed || has_effects() || !self.is_set(frame, act)
            }
            (AccessMode::Write, true) => {
                gate.truth.is_none() && given.is_some() && !gate.is_loop_test(body, from)
            }
            (AccessMode::Take | AccessMode::Read, true) => {
                let is_used = body.instructions[to]
                    .op
                    .dest()
                    .is_some_and(|it| body.uses(it));
                let is_same_item =
                    asked == given || asked.is_none() && given.as_ref().is_none_or(|it| it == "0");
                let is_fetch = act.mode == AccessMode::Take || given.is_some();
                let fetches = gate.truth.is_some()
                    && is_same_item
                    && is_fetch
                    && is_used
                    && !self.is_null_checked(body, to);
                return fetches.then_some(Shape::Fetches);
            }
            _ => false,
        };
        is_risky.then_some(Shape::Stores)
    }

    /// The key as it is written, without borrows and copies.
    fn key_text(&self, frame: FrameId, at: InstructionId) -> Option<String> {
        let body = self.pcfg.body(frame);
        Some(match key_operand(&body.instructions[at].op)? {
            Operand::Local(local) => {
                let text = self
                    .pcfg
                    .text(frame, body.locals[local].span)
                    .trim_start_matches(['&', '*']);
                let copies = [".clone()", ".to_owned()", ".to_string()", ".into()"];
                copies
                    .iter()
                    .fold(text, |text, it| text.trim_end_matches(it))
                    .to_owned()
            }
            Operand::Integer(number) => self.pcfg.number(frame, number).to_string(),
            Operand::Text(text) => self.pcfg.literal(frame, text).to_owned(),
            _ => String::new(),
        })
    }

    /// Whether the branch does more than store, so that it matters if two threads take it.
    fn has_effects(
        &self,
        frame: FrameId,
        gate: Gate,
        read: InstructionId,
        act: InstructionId,
    ) -> bool {
        let body = self.pcfg.body(frame);
        let is_common = |at| block_leads(body, gate.other, |it| it == at, |it| it == read);
        let is_effect = |at: InstructionId| {
            at != act
                && matches!(
                    body.instructions[at].op,
                    Op::Call { .. } | Op::Write { .. } | Op::Opaque { .. }
                )
                && !is_common(at)
        };
        let tells = body
            .blocks
            .iter()
            .any(|it| matches!(it.terminator, Terminator::Return(Operand::Boolean(true))));
        tells || block_leads(body, gate.taken, is_effect, |it| it == read)
    }

    /// A lazy value of which a second copy does harm. Copying the field to a local first is the
    /// mark of a cache whose author allows for one.
    fn is_distinct(
        &self,
        datum: &Datum,
        frame: FrameId,
        read: InstructionId,
        act: InstructionId,
    ) -> bool {
        let (declarations, body) = (&self.pcfg.declarations, self.pcfg.body(frame));
        let declared = datum.field.map(|it| &declarations.fields[it].declared.ty);
        let declared = declared.map(|it| {
            if datum.kind == DatumKind::Atomic {
                it.arguments().first().unwrap_or(it)
            } else {
                it
            }
        });
        let derived = Derived::from(body, read, Some(act));
        let is_copied = body
            .locals
            .iter_enumerated()
            .any(|(id, it)| it.name.is_some() && derived.has(id));
        let is_stateful = declared.and_then(|it| it.head()).is_some_and(|ty| {
            let mut fields = declarations.fields.iter().filter(|it| it.owner == Some(ty));
            declarations.types[ty]
                .kind
                .is_some_and(|it| it != threadchart_effects::Kind::Collection)
                || is_copied
                    && declarations.types[ty]
                        .members
                        .iter()
                        .any(|&it| declarations.summaries[it].synchronises)
                    && fields.next().is_some()
        });
        !matches!(declared, Some(threadchart_resolve::Ty::Plain(_))) && (!is_copied || is_stateful)
    }

    /// `if (value > max) max = value`.
    fn is_compared(&self, frame: FrameId, read: InstructionId, act: InstructionId) -> bool {
        let body = self.pcfg.body(frame);
        self.pcfg
            .workspace
            .note_numbers(self.pcfg.frames[frame].function);
        let (derived, value) = (
            Derived::from(body, read, Some(act)),
            stored_value(body, act),
        );
        let between = &body.instructions.raw[read.index()..act.index()];
        between.iter().any(|it| {
            matches!(it.op, Op::Compute { operator, operands, .. }
                if !matches!(operator, threadchart_ir::Operator::Equal | threadchart_ir::Operator::NotEqual)
                    && operands.iter().any(|it| Some(*it) == value)
                    && operands.iter().any(|it| it.local().is_some_and(|it| derived.has(it))))
        })
    }

    fn counts(&self, frame: FrameId, at: InstructionId) -> bool {
        let method = self.pcfg.body(frame).instructions[at].op.method();
        method.is_some_and(|it| self.pcfg.library.counting.contains(&it.1))
    }

    fn is_set(&self, frame: FrameId, access: Access) -> bool {
        let ty = access
            .var
            .and_then(|it| self.pcfg.summary(frame).variables[it].declared.ty.head());
        ty.is_none_or(|it| self.pcfg.declarations.types[it].name.contains("Set"))
    }

    fn is_null_checked(&self, body: &Body, at: InstructionId) -> bool {
        let result = Derived::from(body, at, None);
        let mut tests = result.tests(body);
        tests.any(|it| match body.blocks[it].terminator {
            Terminator::Branch { condition, .. } => {
                result.truth(condition).is_some()
                    || condition
                        .local()
                        .and_then(|it| only_definition(body, it))
                        .is_some_and(|it| matches!(it.1, Op::Test { .. }))
            }
            _ => true,
        })
    }
}

/// It is compared with another object, as by a thread that asks whether it is the owner.
fn is_matched(body: &Body, read: &Derived) -> bool {
    body.instructions.iter().any(|it| {
        matches!(it.op, Op::Compute { operator: threadchart_ir::Operator::Equal, operands: [Operand::Local(left), Operand::Local(right)], .. }
            if read.has(left) != read.has(right))
    })
}
