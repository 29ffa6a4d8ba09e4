//! Expressions, with their types and the conversions that these imply.

use super::Builder;
use crate::program::{DOOMED, ERROR_NUMBER, Expr, Form, IDENTITY, ROW_COUNT, TRAN_COUNT};
use crate::syntax::{self, Form as Written, Span};
use crate::values::{Aggregate, DatePart, Op, Type, Value};

const CLOCKS: [&str; 5] = [
    "GETDATE",
    "SYSDATETIME",
    "CURRENT_TIMESTAMP",
    "GETUTCDATE",
    "SYSUTCDATETIME",
];
const NEVER_NULL: [&str; 14] = [
    "NEWID",
    "NEWSEQUENTIALID",
    "RAND",
    "CONCAT_WS",
    "ISNUMERIC",
    "ISDATE",
    "SYSTEM_USER",
    "CURRENT_USER",
    "USER",
    "SUSER_SNAME",
    "SUSER_NAME",
    "ERROR_MESSAGE",
    "ERROR_SEVERITY",
    "ERROR_STATE",
];

impl Builder<'_> {
    pub(super) fn exprs(&mut self, all: &[syntax::Expr]) -> Vec<Expr> {
        all.iter().map(|it| self.expr(it)).collect()
    }

    pub(super) fn expr(&mut self, written: &syntax::Expr) -> Expr {
        let span = written.span;
        let expr = match &written.form {
            Written::Literal(value) => self.constant(value.clone()),
            Written::Variable(name) => self.variable_value(name, span),
            Written::Column(name) => self.column(name, span),
            Written::Apply(op, operands) => {
                let operands = self.exprs(operands);
                self.apply(*op, operands)
            }
            Written::Function {
                name,
                arguments,
                is_distinct,
            } => self.function(name, arguments, *is_distinct, span),
            Written::Cast(operand, target) => {
                match (self.expr(operand), self.kind_of(target).or_length(30)) {
                    (operand, Type::Unknown | Type::Other(_)) => {
                        self.unmodelled(span, "a conversion to this type", vec![operand])
                    }
                    (operand, kind) => self.cast(operand, kind),
                }
            }
            Written::Scalar(query) => {
                let query = self.query(query);
                let kind = query.outputs.first().map_or(Type::Unknown, |it| it.kind);
                self.made(Form::Scalar(query.into()), kind)
            }
            Written::Exists(query) => {
                let query = self.query_of_any_width(query);
                self.made(Form::Exists(query.into()), Type::Bit)
            }
            Written::Quantified(op, is_all, operand, query) => {
                let form = Form::Quantified(
                    *op,
                    *is_all,
                    self.expr(operand).into(),
                    self.query(query).into(),
                );
                self.made(form, Type::Bit)
            }
            Written::Unmodelled(what, operands) => {
                let operands = self.exprs(operands);
                self.unmodelled(span, what, operands)
            }
            Written::Default => self.unmodelled(span, "DEFAULT", Vec::new()),
        };
        Expr { span, ..expr }
    }

    pub(super) fn cast(&mut self, value: Expr, target: Type) -> Expr {
        let is_idle = match (value.kind, target) {
            (_, Type::Unknown | Type::Other(_)) | (Type::Date, Type::Moment) => true,
            (Type::Text(own), Type::Text(room)) => own <= room,
            (Type::Integer(own), Type::Integer(room)) => own <= room,
            (own, _) => own == target,
        };
        let span = value.span;
        let form = if is_idle {
            value.form
        } else {
            Form::Apply(Op::Cast(target), vec![value])
        };
        Expr {
            span,
            ..self.made(form, target)
        }
    }

    fn apply(&mut self, mut op: Op, mut operands: Vec<Expr>) -> Expr {
        let may_be_null =
            |it: &Expr| matches!(it.form, Form::Variable(_) | Form::Constant(Value::Null));
        if self.frame.equates_nulls
            && matches!(op, Op::Equal | Op::NotEqual)
            && operands.iter().any(may_be_null)
        {
            let same = self.apply(Op::Same, operands);
            return if op == Op::Equal {
                same
            } else {
                self.apply(Op::Not, vec![same])
            };
        }
        let count = operands.len();
        let is_result = |index: &usize| op != Op::Case || index % 2 == 1 || index + 1 == count;
        let common = (0..count)
            .filter(is_result)
            .fold(Type::Unknown, |kind, it| kind.with(operands[it].kind));
        let kind = match op {
            _ if op.is_condition() => Type::Bit,
            Op::Case | Op::Coalesce => {
                // Each result takes the type of the whole, so that `1` among decimals divides as one.
                let kind = if common.is_fraction() {
                    Type::Float
                } else {
                    common
                };
                let is_unlike = |it: &Expr| {
                    std::mem::discriminant(&it.kind) != std::mem::discriminant(&common)
                        && it.kind != Type::Unknown
                };
                let all = operands.into_iter().enumerate();
                operands = all
                    .map(|(index, it)| {
                        if is_result(&index) && is_unlike(&it) {
                            self.cast(it, kind)
                        } else {
                            it
                        }
                    })
                    .collect();
                common
            }
            Op::Add if operands.iter().all(|it| matches!(it.kind, Type::Text(_))) => {
                op = Op::Append;
                Type::TEXT
            }
            Op::Add if matches!(common, Type::Text(_)) => Type::Unknown,
            Op::Multiply | Op::Divide if common.is_fraction() => Type::Float,
            Op::Round => operands[0].kind,
            Op::Length | Op::Find | Op::DateDiff(_) | Op::DatePart(_) => Type::INT,
            Op::DateAdd(_) => Type::Moment,
            Op::Append
            | Op::Left
            | Op::Right
            | Op::Substring
            | Op::Replace
            | Op::Character
            | Op::TrimStart
            | Op::TrimEnd => Type::TEXT,
            _ if operands.iter().any(|it| it.kind == Type::Unknown) && !common.is_fraction() => {
                Type::Unknown
            }
            _ => common,
        };
        self.made(Form::Apply(op, operands), kind)
    }

    fn function(
        &mut self,
        name: &str,
        arguments: &[syntax::Expr],
        is_distinct: bool,
        span: Span,
    ) -> Expr {
        match (name, arguments) {
            ("OLD", [value]) if self.proposing.is_some() => return self.initially(value),
            (
                "DATEADD" | "DATEDIFF" | "DATEPART" | "DATENAME" | "DATEDIFF_BIG" | "DATETRUNC",
                [unit, rest @ ..],
            ) => return self.dated(name, unit, rest, span),
            _ => {}
        }
        let mut operands = self.exprs(arguments);
        let function = match name {
            "COUNT" | "COUNT_BIG" => Aggregate::Count,
            "SUM" => Aggregate::Sum,
            "AVG" => Aggregate::Average,
            "MIN" => Aggregate::Least,
            "MAX" => Aggregate::Greatest,
            _ => return self.scalar(name, operands, span),
        };
        self.aggregates = true;
        let operand = operands.pop().unwrap_or_else(|| self.constant(Value::TRUE));
        let kind = match function {
            Aggregate::Count => Type::INT,
            Aggregate::Average if operand.kind.is_fraction() => Type::Float,
            _ => operand.kind,
        };
        self.made(Form::Aggregate(function, is_distinct, operand.into()), kind)
    }

    fn dated(
        &mut self,
        name: &str,
        unit: &syntax::Expr,
        rest: &[syntax::Expr],
        span: Span,
    ) -> Expr {
        let operands = self.exprs(rest);
        let part = if let Written::Column(it) = &unit.form {
            DatePart::named(it.last())
        } else {
            None
        };
        match (name, part, operands.len()) {
            ("DATEADD", Some(part), 2) => self.apply(Op::DateAdd(part), operands),
            ("DATEDIFF", Some(part), 2) => self.apply(Op::DateDiff(part), operands),
            ("DATEPART", Some(part), 1) => self.apply(Op::DatePart(part), operands),
            _ => self.unmodelled(span, format!("the function {name}"), operands),
        }
    }

    fn scalar(&mut self, name: &str, mut operands: Vec<Expr>, span: Span) -> Expr {
        match (name, operands.len()) {
            (_, count) if let Some(op) = Op::named(name, count) => self.apply(op, operands),
            (_, 0) if CLOCKS.contains(&name) => self.made(Form::Clock, Type::Moment),
            ("SCOPE_IDENTITY", 0) => self.read(IDENTITY),
            ("ROWCOUNT_BIG", 0) => self.read(ROW_COUNT),
            ("ERROR_NUMBER", 0) => self.read(ERROR_NUMBER),
            ("XACT_STATE", 0) => {
                let (count, zero) = (self.read(TRAN_COUNT), self.constant(Value::FALSE));
                let is_closed = self.apply(Op::Equal, vec![count, zero.clone()]);
                let arms = vec![
                    is_closed,
                    zero,
                    self.read(DOOMED),
                    self.constant(Value::Integer(-1)),
                    self.constant(Value::TRUE),
                ];
                self.apply(Op::Case, arms)
            }
            ("ISNULL", 2) => {
                let other = operands.remove(1);
                operands.push(self.cast(other, operands[0].kind));
                self.apply(Op::Coalesce, operands)
            }
            ("NULLIF", 2) => {
                let first = operands[0].clone();
                let arms = vec![
                    self.apply(Op::Equal, operands),
                    self.constant(Value::Null),
                    first,
                ];
                self.apply(Op::Case, arms)
            }
            ("TRIM", 1) => {
                let trimmed = self.apply(Op::TrimStart, operands);
                self.apply(Op::TrimEnd, vec![trimmed])
            }
            ("CONCAT", _) => {
                let empty = self.constant(Value::text(""));
                operands.into_iter().fold(empty.clone(), |joined, part| {
                    let part = vec![self.cast(part, Type::TEXT), empty.clone()];
                    let part = self.apply(Op::Coalesce, part);
                    self.apply(Op::Append, vec![joined, part])
                })
            }
            _ => {
                let gap = self.gap(span, format!("the function {name}"));
                let may_be_null = !NEVER_NULL.contains(&name);
                self.made(
                    Form::Unmodelled {
                        gap,
                        may_be_null,
                        operands,
                    },
                    Type::Unknown,
                )
            }
        }
    }
}
