//! The values that are tried for an input: the literals that it meets, their neighbours, and a few others.

use crate::program::{Expr, Form};
use crate::values::{DatePart, Op, Type, Value};
use rust_decimal::Decimal;
use rustc_hash::FxHashSet;

/// With NULL, each is a bit of one word.
const MOST_VALUES: usize = 127;
/// Sums and quotients of literals are added while there are fewer values than this.
const MOST_DERIVED: usize = 32;
/// Of a text that is not `max`.
const LONGEST_TYPE: u32 = 8_000;
/// The clock's first value lies between the others, so that a run that it decides can be repeated for long.
const DATES: [&str; 3] = ["2000-01-03", "2000-01-04", "2090-01-01"];
const NOW: &str = "2030-06-15 12:00";

/// What is known of inputs that meet.
#[derive(Default)]
pub(super) struct Class {
    pub kind: Type,
    pub literals: Vec<Value>,
    /// The types that they are stored in, and that are too short or too coarse for some of them.
    pub narrowings: Vec<Type>,
    pub has_sums: bool,
    pub has_products: bool,
    pub has_patterns: bool,
    pub counts_rows: bool,
}

impl Class {
    pub fn absorb(&mut self, other: Self) {
        self.kind = self.kind.with(other.kind);
        for literal in other.literals {
            if literal != Value::Null && !literal.is_vague() && !self.literals.contains(&literal) {
                self.literals.push(literal);
            }
        }
        for kind in other.narrowings {
            if !self.narrowings.contains(&kind) {
                self.narrowings.push(kind);
            }
        }
        self.has_sums |= other.has_sums;
        self.has_products |= other.has_products;
        self.has_patterns |= other.has_patterns;
        self.counts_rows |= other.counts_rows;
    }

    /// Adds operands for which a function gives results near these numbers.
    pub fn prepare_for(&mut self, op: Op, numbers: &[i64]) {
        let near = numbers
            .iter()
            .take(6)
            .flat_map(|&it| [it, it + 1, -it - 1, -it]);
        let shifted = |part, count, from| {
            Op::DateAdd(part).apply(&[Value::Integer(count), Value::text(from)])
        };
        let added: Vec<_> = match op {
            Op::Length => near
                .filter(|it| (1..=4000).contains(it))
                .map(|it| Value::text(&"x".repeat(it as usize)))
                .collect(),
            Op::DatePart(DatePart::Year) => near
                .map(|it| shifted(DatePart::Year, it - 2000, "2000-06-01"))
                .collect(),
            Op::DatePart(part) => near.map(|it| shifted(part, it - 1, "2000-01-01")).collect(),
            Op::DateAdd(part) | Op::DateDiff(part) if self.kind.is_time() => {
                near.map(|it| shifted(part, it, DATES[0])).collect()
            }
            _ => Vec::new(),
        };
        self.literals
            .extend(added.into_iter().filter(|it| !it.is_vague()));
    }

    /// The plainest come first, as counter-examples take the first that will do.
    pub fn values(&self, own: Type, is_clock: bool) -> Vec<Value> {
        let kind = match (own, self.kind) {
            (Type::Unknown, Type::Unknown) => Type::INT,
            (Type::Unknown, Type::Text(_))
                if self.literals.iter().any(|it| it.moment().is_some()) =>
            {
                Type::Date
            }
            (Type::Unknown, Type::Text(_)) => Type::TEXT,
            (Type::Unknown, common) => common,
            _ => own,
        };
        let others = |texts: &[&str]| Vec::from_iter(texts.iter().map(|it| Value::text(it)));
        let candidates = match kind {
            Type::Other(_) => [others(&["a", "b"]), self.literals.clone()].concat(),
            Type::Text(_) => [
                others(&["a", "b"]),
                self.texts(),
                others(&["c", "", "zz"]),
                self.long_texts(own),
            ]
            .concat(),
            Type::Guid => (1..4)
                .map(|it| Value::text(&format!("00000000-0000-0000-0000-00000000000{it}")))
                .chain(self.literals.clone())
                .collect(),
            Type::Date | Type::Moment => [
                others(&[NOW][..is_clock.into()]),
                others(&DATES),
                self.moments(kind),
            ]
            .concat(),
            _ => self
                .numbers(kind, own)
                .into_iter()
                .map(Value::Decimal)
                .collect(),
        };
        let mut seen = FxHashSet::default();
        let is_new = |value: &Value| seen.insert(value.plain().trim_end().to_lowercase());
        candidates
            .iter()
            .filter_map(|it| kind.convert(it))
            .filter(is_new)
            .take(MOST_VALUES)
            .collect()
    }

    fn texts(&self) -> Vec<Value> {
        let mut texts = self.literals.clone();
        for pattern in self
            .literals
            .iter()
            .filter(|_| self.has_patterns)
            .map(Value::plain)
        {
            let mut sets = pattern.split('[');
            let first = sets.next().unwrap_or_default().to_owned();
            let members = sets.map(|it| {
                it.split_once(']').map_or(it.to_owned(), |(set, rest)| {
                    String::from_iter(set.chars().take(1)).replace('^', "!") + rest
                })
            });
            let plain = members.fold(first, |text, it| text + &it).replace('_', "x");
            texts.splice(
                0..0,
                ["", "x"].map(|it| Value::text(&plain.replace('%', it))),
            );
        }
        texts
    }

    /// For each length that they are cut to: one more, and each literal of that length with one more.
    fn long_texts(&self, own: Type) -> Vec<Value> {
        let mut texts = Vec::new();
        for kind in self.narrowings.iter().filter(|_| own != Type::Unknown) {
            if let &Type::Text(room @ ..=LONGEST_TYPE) = kind {
                let literals = self.literals.iter().map(Value::plain);
                let full = literals.filter(|it| it.chars().count() == room as usize);
                let all = ["x".repeat(room as usize)].into_iter().chain(full);
                texts.extend(all.map(|it| Value::text(&(it + "x"))));
            }
        }
        texts
    }

    fn moments(&self, kind: Type) -> Vec<Value> {
        let finest = if kind == Type::Date {
            DatePart::Day
        } else {
            DatePart::Hour
        };
        let steps = [
            (DatePart::Day, 0),
            (DatePart::Day, 1),
            (DatePart::Day, -1),
            (finest, 1),
        ];
        let around = |(part, count)| {
            self.literals
                .iter()
                .map(move |it| Op::DateAdd(part).apply(&[Value::Integer(count), it.clone()]))
        };
        let later = Op::DateAdd(finest).apply(&[Value::TRUE, Value::text(DATES[0])]);
        steps.into_iter().flat_map(around).chain([later]).collect()
    }

    fn numbers(&self, kind: Type, own: Type) -> Vec<Decimal> {
        let scales = self.narrowings.iter().filter_map(|it| it.scale());
        // The first digit that each rounding drops.
        let dropped = Vec::from_iter(
            scales
                .filter(|&it| Some(it) < own.scale() && it < 20)
                .map(|it| it + 1),
        );
        let literals = Vec::from_iter(self.literals.iter().filter_map(Value::number));
        let finest = literals
            .iter()
            .map(|it| it.normalize().scale() + 1)
            .chain(dropped.iter().copied())
            .max()
            .unwrap_or(0)
            .max(2);
        let unit = match kind {
            Type::Decimal(_, scale) => Decimal::new(1, scale.min(finest).min(20)),
            Type::Float => Decimal::new(1, finest.min(20)),
            _ => Decimal::ONE,
        };
        let mut numbers = Vec::from([1, 2, 3, 0, -1].map(Decimal::from));
        numbers.extend(&literals);
        for &place in &dropped {
            numbers.extend([1, 5].map(|it| Decimal::ONE + Decimal::new(it, place)));
        }
        let mut add = |centre: Option<Decimal>, steps: &[i64], room: usize| {
            for near in steps.iter().filter_map(|&it| {
                centre?
                    .round_dp(unit.scale())
                    .checked_add(unit * Decimal::from(it))
            }) {
                if numbers.len() < room && !numbers.contains(&near) {
                    numbers.push(near);
                }
            }
        };
        literals
            .iter()
            .for_each(|&it| add(Some(it), &[1, -1], usize::MAX));
        add(literals.iter().max().copied(), &[2], usize::MAX);
        add(literals.iter().min().copied(), &[-2], usize::MAX);
        add(Some(Decimal::ZERO), &[1], usize::MAX);
        let mut known = literals.clone();
        for round in 0..if literals.iter().filter(|it| it.abs() > Decimal::ONE).count() <= 3 {
            2
        } else {
            1
        } {
            let pairs = known
                .iter()
                .flat_map(|&left| literals.iter().take(12).map(move |&right| (left, right)))
                .take(144);
            let results = pairs.flat_map(|(left, right)| {
                let sums = [left.checked_sub(right), left.checked_add(right)]
                    .map(|it| it.filter(|_| self.has_sums));
                [
                    left.checked_div(right).filter(|_| self.has_products),
                    sums[0],
                    sums[1],
                    left.checked_mul(right)
                        .filter(|_| self.has_products && round == 0),
                ]
            });
            known = results.flatten().collect();
            known
                .iter()
                .for_each(|&it| add(Some(it), &[0], MOST_DERIVED));
            known
                .iter()
                .filter(|_| round == 0)
                .for_each(|&it| add(Some(it), &[1], MOST_DERIVED));
        }
        numbers
    }
}

pub(super) fn number(expr: &Expr) -> Option<Decimal> {
    match &expr.form {
        Form::Constant(value @ (Value::Integer(_) | Value::Decimal(_))) => value.number(),
        _ => None,
    }
}

/// For `(x + 10) * 2` and 50, it is 15. `None` if nothing is done to `x`.
pub(super) fn root(expr: &Expr, result: Decimal) -> Option<Decimal> {
    let Form::Apply(op, operands) = &expr.form else {
        return None;
    };
    let (inner, value) = match (op, &operands[..]) {
        (Op::Negate, [only]) => (only, -result),
        (Op::Add, [inner, other] | [other, inner]) if let Some(it) = number(other) => {
            (inner, result.checked_sub(it)?)
        }
        (Op::Multiply, [inner, other] | [other, inner]) if let Some(it) = number(other) => {
            (inner, result.checked_div(it)?)
        }
        (Op::Subtract, [inner, other]) if let Some(it) = number(other) => {
            (inner, result.checked_add(it)?)
        }
        (Op::Subtract, [other, inner]) if let Some(it) = number(other) => {
            (inner, it.checked_sub(result)?)
        }
        (Op::Divide, [inner, other]) if let Some(it) = number(other) => {
            (inner, result.checked_mul(it)?)
        }
        _ => return None,
    };
    Some(root(inner, value).unwrap_or(value).round_dp(4))
}
