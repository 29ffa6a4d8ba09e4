//! A superset of the values that a variable or a column can have.

use crate::values::{Type, Value};
use std::cmp::Ordering::{self, Equal, Greater, Less};

const MOST_LISTED: usize = 32;

#[derive(Clone, PartialEq)]
pub(super) struct Possible {
    pub may_be_null: bool,
    /// Apart from NULL.
    values: Values,
}

#[derive(Clone, PartialEq)]
enum Values {
    Among(Vec<Value>),
    /// Each says that a value compares with this one in none of these ways.
    Unless(Vec<(Ordering, Value)>),
}

impl Possible {
    pub const ANY: Self = Self {
        may_be_null: true,
        values: Values::Unless(Vec::new()),
    };
    pub const SOME: Self = Self {
        may_be_null: false,
        values: Values::Unless(Vec::new()),
    };

    pub fn among(values: &[Value]) -> Self {
        if values.iter().any(Value::is_vague) {
            return Self::ANY;
        }
        let listed = values
            .iter()
            .filter(|it| **it != Value::Null)
            .cloned()
            .collect();
        Self {
            may_be_null: values.contains(&Value::Null),
            values: Values::Among(listed),
        }
    }

    pub fn of_type(kind: Type) -> Self {
        if kind == Type::Bit {
            Self::among(&[Value::Null, Value::FALSE, Value::TRUE])
        } else {
            Self::ANY
        }
    }

    pub fn has_values(&self) -> bool {
        self.values != Values::Among(Vec::new())
    }

    /// If there is just one.
    pub fn only(&self) -> Option<Value> {
        match (&self.values, self.may_be_null) {
            (Values::Among(values), true) if values.is_empty() => Some(Value::Null),
            (Values::Among(values), false) if values.len() == 1 => Some(values[0].clone()),
            _ => None,
        }
    }

    /// Those that compare with the constant in one of these ways. NULL is left as it is.
    pub fn compared(mut self, orders: &[Ordering], constant: &Value, is_whole: bool) -> Self {
        match &mut self.values {
            Values::Among(values) => {
                values.retain(|it| it.compare(constant).is_none_or(|it| orders.contains(&it)))
            }
            Values::Unless(bans) if orders == [Equal] => {
                let is_allowed = !bans
                    .iter()
                    .any(|(order, other)| constant.compare(other) == Some(*order));
                self.values = Values::Among(Vec::from_iter(is_allowed.then(|| constant.clone())));
            }
            Values::Unless(bans) => {
                for order in [Less, Equal, Greater]
                    .into_iter()
                    .filter(|it| !orders.contains(it))
                {
                    if !bans.contains(&(order, constant.clone())) {
                        bans.push((order, constant.clone()));
                    }
                }
                if let Some(few) = few_left(bans, is_whole) {
                    self.values = Values::Among(few);
                }
            }
        }
        self
    }

    pub fn without_values(self) -> Self {
        Self {
            values: Values::Among(Vec::new()),
            ..self
        }
    }

    pub fn join(&self, other: &Self) -> Self {
        let values = match (&self.values, &other.values) {
            (Values::Among(left), Values::Among(right)) => {
                let all = Vec::from_iter(
                    left.iter()
                        .chain(right.iter().filter(|it| !left.contains(it)))
                        .cloned(),
                );
                if all.len() > MOST_LISTED.max(left.len()) {
                    Values::Unless(Vec::new())
                } else {
                    Values::Among(all)
                }
            }
            (Values::Unless(left), Values::Unless(right)) => Values::Unless(
                left.iter()
                    .filter(|it| right.contains(it))
                    .cloned()
                    .collect(),
            ),
            (Values::Unless(bans), Values::Among(values))
            | (Values::Among(values), Values::Unless(bans)) => {
                let is_kept = |(order, limit): &&(Ordering, Value)| {
                    values
                        .iter()
                        .all(|it| it.compare(limit).is_some_and(|it| it != *order))
                };
                Values::Unless(bans.iter().filter(is_kept).cloned().collect())
            }
        };
        Self {
            may_be_null: self.may_be_null || other.may_be_null,
            values,
        }
    }
}

/// The values between the limits, if they can be listed.
fn few_left(bans: &[(Ordering, Value)], is_whole: bool) -> Option<Vec<Value>> {
    let limits = |side| bans.iter().filter(move |it| it.0 == side).map(|it| &it.1);
    let mut pairs = limits(Less).flat_map(|low| limits(Greater).map(move |high| (low, high)));
    let mut few = pairs.find_map(|(low, high)| match (low.compare(high)?, low, high) {
        (Greater, ..) => Some(Vec::new()),
        (Equal, ..) => Some(vec![low.clone()]),
        (Less, &Value::Integer(low), &Value::Integer(high)) if is_whole && high - low < 8 => {
            Some((low..=high).map(Value::Integer).collect())
        }
        _ => None,
    })?;
    few.retain(|it| {
        !bans
            .iter()
            .any(|(order, other)| it.compare(other) == Some(*order))
    });
    Some(few)
}
