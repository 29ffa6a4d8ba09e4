//! The value that each kind of instruction gives.

use super::{Holds, Summarizer, Value};
use crate::{Flow, Literal, Making, Member, Source, Ty};
use threadchart_ir::{InstructionId, Language, Name, Op, Operand, Operator, SequenceKind};

impl Summarizer<'_, '_> {
    pub(super) fn step(&mut self, id: InstructionId) {
        self.at = id;
        let op = &self.function.body.instructions[id].op;
        if let Some((value, dest)) = self.instruction(op).zip(op.dest()) {
            self.assign(dest, value);
        }
    }

    /// The value of the instruction's `dest`.
    fn instruction(&mut self, op: &Op) -> Option<Value> {
        Some(match op {
            Op::Assign { value, .. } => self.operand(*value),
            Op::Read { place, .. } | Op::Borrow { place, .. } => self.read(*place),
            Op::Write { place, value } => {
                let value = self.operand_var(*value);
                self.write(*place, value);
                return None;
            }
            Op::Compute {
                operator, operands, ..
            } => self.compute(*operator, operands),
            Op::Cast { value, to, .. } => {
                let (ty, caught) = (
                    self.names.ty(self.function.inner, *to),
                    *value == Operand::Other,
                );
                let value = if caught {
                    Value::unknown()
                } else {
                    self.operand(*value)
                };
                self.retype(value, ty)
            }
            Op::Test { .. } => Value::plain(),
            Op::Call {
                callee, arguments, ..
            } => self.call(*callee, arguments),
            Op::New {
                class,
                outer,
                arguments,
                ..
            } => self.new_instance(*class, *outer, arguments),
            Op::Struct {
                path, fields, rest, ..
            } => self.struct_literal(*path, fields, *rest),
            Op::Sequence { kind, items, .. } => self.sequence(*kind, items),
            Op::Closure { function, .. } => self.make(
                Ty::Closure,
                Making::Closure(self.catalog.function_in(self.file, *function)),
            ),
            Op::Next { source, .. } => {
                let source = self.values[*source].clone();
                let (over, item) = (source.var(), self.method_call(source, self.words.each, &[]));
                if let (Some(over), Some(var)) = (over, item.var())
                    && over != var
                {
                    self.summary.variables[var].source = Source::Each(over);
                }
                item
            }
            Op::Await { future, .. } => {
                let future = self.operand(*future);
                self.await_value(future)
            }
            Op::Unwrap { value, .. } => self.unwrapped(self.values[*value].clone()),
            Op::ClassLiteral { class, .. } => self.class_literal(*class),
            Op::OuterThis { class, .. } => {
                let class = self.names.ty(self.function.inner, *class).head();
                class
                    .and_then(|class| self.enclosing_instance(class))
                    .unwrap_or_else(Value::unknown)
            }
            Op::MonitorEnter { monitor } | Op::MonitorExit { monitor } => {
                let object = self.monitor_var(*monitor);
                (self.summary.locks, self.summary.synchronises) = (true, true);
                self.emit(Flow::Monitor {
                    object,
                    enters: matches!(op, Op::MonitorEnter { .. }),
                });
                return None;
            }
            Op::Drop { local } => {
                self.drop_value(*local);
                return None;
            }
            Op::Opaque { .. } => Value::unknown(),
        })
    }

    fn compute(&mut self, operator: Operator, operands: &[Operand; 2]) -> Value {
        let [left, right] = operands.map(|operand| self.operand(operand));
        if let (Operator::Less | Operator::LessOrEqual, Some(counter)) =
            (operator, operands[0].local())
        {
            let first = self
                .counters
                .iter()
                .find(|(own, _)| *own == counter)
                .map(|&(_, first)| first);
            self.note_rounds(first, &right, operator == Operator::LessOrEqual);
        }
        let formats = match self.language {
            Language::Java => Operator::Add,
            Language::Rust => Operator::Other,
        };
        if operator == formats {
            self.show(&left);
            self.show(&right);
        }
        let text = Ty::Plain(self.words.string);
        let ty = match operator {
            Operator::Add if left.ty == text || right.ty == text => text,
            Operator::Add | Operator::Subtract if matches!(left.ty, Ty::Plain(_)) => left.ty,
            _ => Ty::plain(),
        };
        let holds = match (operator, left.holds, right.holds) {
            (
                Operator::Add,
                Holds::Literal(Literal::Integer(a)),
                Holds::Literal(Literal::Integer(b)),
            ) => Holds::Literal(Literal::Integer(a.saturating_add(b))),
            // A thread's name often ends in its number.
            (Operator::Add, start @ Holds::Literal(Literal::Text(_)), _) => start,
            _ => Holds::Nothing,
        };
        Value { ty, holds }
    }

    fn sequence(&mut self, kind: SequenceKind, items: &[Operand]) -> Value {
        let values: Vec<_> = items.iter().map(|&item| self.operand(item)).collect();
        if let (SequenceKind::Range { inclusive }, [first, limit]) = (kind, values.as_slice())
            && let Holds::Literal(Literal::Integer(first)) = first.holds
        {
            self.note_rounds(Some(first), limit, inclusive);
        }
        let (listed, arguments) = match kind {
            SequenceKind::Tuple => (
                self.builtins.tuple,
                values.iter().map(|it| it.ty.clone()).collect(),
            ),
            SequenceKind::Range { .. } => (self.builtins.range, vec![Ty::plain()]),
            SequenceKind::Array(Some(item)) => (
                self.builtins.array,
                vec![self.names.ty(self.function.inner, item)],
            ),
            SequenceKind::Array(None) => (self.builtins.array, Vec::new()),
        };
        let id = self.catalog.type_of_library(listed);
        let sequence = self.make(Ty::applied(id, arguments), Making::Instance(id));
        for (index, value) in values.iter().enumerate() {
            if let (Some(base), value @ Some(_)) = (sequence.var(), self.var_of(value)) {
                let slot = match kind {
                    SequenceKind::Tuple => Name::from(&index.to_string()),
                    _ => self.words.item,
                };
                self.emit(Flow::Store {
                    base,
                    member: Member::Named(slot),
                    value,
                });
            }
        }
        sequence
    }

    fn note_rounds(&mut self, first: Option<i32>, limit: &Value, inclusive: bool) {
        if let (Some(first), Holds::Literal(Literal::Integer(limit))) = (first, &limit.holds) {
            let rounds = u32::try_from(i64::from(*limit) - i64::from(first) + i64::from(inclusive));
            self.summary
                .rounds
                .extend(rounds.ok().map(|rounds| (self.at, rounds)));
        }
    }
}
