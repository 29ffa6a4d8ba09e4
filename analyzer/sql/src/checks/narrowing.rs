//! What a condition tells of the variables and columns in it. It never rules out what can happen.

use super::possible::Possible;
use crate::program::{Expr, Form, SYSTEM, SourceId, VarId};
use crate::values::{Op, Type, Value};
use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot {
    Variable(VarId),
    Column(SourceId, usize),
}

/// A slot's values; with a second slot, how the two compare, as -1, 0 or 1.
type Key = (Slot, Option<Slot>);

/// What it does not list can be anything.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Knowledge(BTreeMap<Key, Rc<Possible>>);

/// A condition has this truth or, with the flag, perhaps is NULL.
#[derive(Clone, Copy)]
pub(super) struct Wanted(pub bool, pub bool);

impl Wanted {
    pub const TRUE: Self = Self(true, false);
    pub const NOT_TRUE: Self = Self(false, true);
}

impl Slot {
    fn of(expr: &Expr) -> Option<Self> {
        match expr.form {
            Form::Variable(it) if it >= SYSTEM.len() => Some(Self::Variable(it)),
            Form::Column(source, index) => Some(Self::Column(source, index)),
            _ => None,
        }
    }
}

impl Knowledge {
    pub fn set(&mut self, slot: Slot, possible: Possible) {
        self.0.retain(|key, _| key.0 != slot && key.1 != Some(slot));
        if possible != Possible::ANY {
            self.0.insert((slot, None), possible.into());
        }
    }

    pub fn of_slot(&self, slot: Slot, kind: Type) -> Possible {
        self.0
            .get(&(slot, None))
            .map_or_else(|| Possible::of_type(kind), |it| Possible::clone(it))
    }

    pub fn of(&self, expr: &Expr) -> Possible {
        match &expr.form {
            _ if let Some(slot) = Slot::of(expr) => self.of_slot(slot, expr.kind),
            Form::Constant(value) => Possible::among(std::slice::from_ref(value)),
            Form::Apply(op @ Op::Cast(_), operands)
                if let Some(value) = self.of(&operands[0]).only() =>
            {
                Possible::among(&[op.apply(&[value])])
            }
            _ => Possible::ANY,
        }
    }

    /// Returns whether it has changed.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut is_changed = false;
        self.0.retain(|key, own| {
            let Some(theirs) = other.0.get(key) else {
                is_changed = true;
                return false;
            };
            if !Rc::ptr_eq(own, theirs)
                && let joined = own.join(theirs)
                && joined != **own
            {
                (*own, is_changed) = (joined.into(), true);
            }
            true
        });
        is_changed
    }

    /// `None` if the condition cannot be as wanted.
    pub fn narrowed(&self, condition: &Expr, wanted: Wanted) -> Option<Self> {
        // Each OR copies what is known, so it gets only what it can use.
        let parts = crate::parts::Part::Expr(condition).all();
        let slots = std::collections::BTreeSet::from_iter(parts.filter_map(|it| {
            if let crate::parts::Part::Expr(it) = it {
                Slot::of(it)
            } else {
                None
            }
        }));
        let (own, mut others): (BTreeMap<_, _>, BTreeMap<_, _>) = self
            .0
            .clone()
            .into_iter()
            .partition(|it| slots.contains(&it.0.0));
        others.extend(Self(own).narrow(condition, wanted)?.0);
        Some(Self(others))
    }

    fn narrow(self, condition: &Expr, wanted @ Wanted(truth, or_null): Wanted) -> Option<Self> {
        let Form::Apply(op, operands) = &condition.form else {
            return Some(self);
        };
        match (op, &operands[..]) {
            (Op::Not, [only]) => self.narrow(only, Wanted(!truth, or_null)),
            (Op::And | Op::Or, _) if truth == (*op == Op::And) => operands
                .iter()
                .try_fold(self, |known, it| known.narrow(it, wanted)),
            (Op::And | Op::Or, _) => operands
                .iter()
                .filter_map(|it| self.clone().narrow(it, wanted))
                .reduce(|mut all, it| {
                    all.join(&it);
                    all
                }),
            (Op::IsNull, [only]) if truth => self.keep(only, Possible::without_values),
            (Op::IsNull, [only]) => self.present(only),
            (_, [left, right]) if let Some(orders) = op.orders() => {
                let orders = Vec::from_iter(
                    [Less, Equal, Greater]
                        .into_iter()
                        .filter(|it| orders.contains(it) == truth),
                );
                if or_null {
                    self
                } else {
                    self.present(left)?.present(right)?
                }
                .compare(left, right, &orders, or_null)
            }
            _ => Some(self),
        }
    }

    fn keep(self, expr: &Expr, narrow: impl FnOnce(Possible) -> Possible) -> Option<Self> {
        let possible = narrow(self.of(expr));
        self.with(Slot::of(expr).map(|it| (it, None)), possible)
    }

    fn with(mut self, key: Option<Key>, possible: Possible) -> Option<Self> {
        (possible.may_be_null || possible.has_values()).then_some(())?;
        self.0.extend(key.map(|it| (it, possible.into())));
        Some(self)
    }

    fn present(self, expr: &Expr) -> Option<Self> {
        self.keep(expr, |mut it| {
            it.may_be_null = false;
            it
        })
    }

    fn compare(
        self,
        left: &Expr,
        right: &Expr,
        orders: &[Ordering],
        or_null: bool,
    ) -> Option<Self> {
        let (ours, theirs) = (self.of(left), self.of(right));
        let reversed = Vec::from_iter(orders.iter().rev().map(|it| it.reverse()));
        match (ours.only(), theirs.only(), Slot::of(left), Slot::of(right)) {
            (Some(Value::Null), ..) | (_, Some(Value::Null), ..) => Some(self),
            (_, Some(constant), ..) => self.against(left, orders, &constant),
            (Some(constant), ..) => self.against(right, &reversed, &constant),
            (.., Some(first), Some(second)) if first == second => {
                (or_null || orders.contains(&Equal)).then_some(self)
            }
            (.., Some(first), Some(second)) => {
                let (key, orders) = if first < second {
                    ((first, Some(second)), orders)
                } else {
                    ((second, Some(first)), &reversed[..])
                };
                let signs = || {
                    Possible::among(&[Value::Null, Value::Integer(-1), Value::FALSE, Value::TRUE])
                };
                let mut possible = self
                    .0
                    .get(&key)
                    .map_or_else(signs, |it| Possible::clone(it))
                    .compared(orders, &Value::FALSE, true);
                possible.may_be_null &= or_null;
                self.with(Some(key), possible)
            }
            _ => Some(self),
        }
    }

    fn against(self, expr: &Expr, orders: &[Ordering], constant: &Value) -> Option<Self> {
        let is_equality = orders.contains(&Less) == orders.contains(&Greater);
        // The order of texts, and their equality beyond ASCII, is the collation's.
        let constant = match (constant, expr.kind) {
            (Value::Text(_), kind) if kind.is_time() => constant.moment().map(Value::Moment),
            (Value::Text(_), Type::Unknown) if constant.moment().is_some() => {
                constant.moment().map(Value::Moment)
            }
            (Value::Text(text), Type::Text(_) | Type::Unknown) => {
                (is_equality && text.is_ascii()).then(|| constant.clone())
            }
            (Value::Text(_), _) | (_, Type::Text(_) | Type::Other(_)) => None,
            _ => Some(constant.clone()),
        };
        match constant {
            Some(constant) => self.keep(expr, |it| {
                it.compared(orders, &constant, matches!(expr.kind, Type::Integer(_)))
            }),
            None => Some(self),
        }
    }
}
