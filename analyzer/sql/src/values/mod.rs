//! Values, types and operators, with NULL and three-valued logic.

mod functions;
mod operators;
mod types;

pub(crate) use functions::DatePart;
pub(crate) use operators::{Aggregate, Op};
pub(crate) use types::{Opaque, Type};

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use rust_decimal::Decimal;
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

/// A condition is 1, 0 or NULL.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Null,
    Integer(i64),
    Decimal(Decimal),
    Text(Arc<str>),
    Moment(NaiveDateTime),
    /// It cannot be worked out, but is not NULL.
    Something,
    /// It cannot be worked out.
    Anything,
}

impl Value {
    pub(crate) const TRUE: Self = Self::Integer(1);
    pub(crate) const FALSE: Self = Self::Integer(0);

    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub(crate) fn of_number(text: &str) -> Option<Self> {
        // A constant that is too large for `int` is a decimal, and divides as one.
        let whole = text.parse::<i32>().ok().map(|it| Self::Integer(it.into()));
        let text = text.trim_start_matches('$');
        let decimal = || {
            text.parse()
                .or_else(|_| Decimal::from_scientific(text))
                .ok()
        };
        whole.or_else(|| decimal().map(Self::Decimal))
    }

    pub(crate) fn is_vague(&self) -> bool {
        matches!(self, Self::Something | Self::Anything)
    }

    pub(crate) fn number(&self) -> Option<Decimal> {
        match self {
            Self::Integer(it) => Some((*it).into()),
            Self::Decimal(it) => Some(*it),
            Self::Text(it) => it.trim().parse().ok(),
            _ => None,
        }
    }

    pub(crate) fn moment(&self) -> Option<NaiveDateTime> {
        let text = match self {
            Self::Moment(it) => return Some(*it),
            Self::Text(it) => it.trim(),
            _ => return None,
        };
        let (day, time) = text
            .split_once([' ', 'T'])
            .unwrap_or(if text.contains(':') {
                ("1900-01-01", text)
            } else {
                (text, "0:0")
            });
        let day = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d"]
            .iter()
            .find_map(|it| NaiveDate::parse_from_str(day, it).ok());
        let time = ["%H:%M:%S%.f", "%H:%M"]
            .iter()
            .find_map(|it| NaiveTime::parse_from_str(time, it).ok());
        let has_year = text.contains(':') && !text.contains(['-', '/'])
            || text.len() >= 8 && text.bytes().take(4).all(|it| it.is_ascii_digit());
        Some(day.filter(|_| has_year)?.and_time(time?))
    }

    /// As the default collation has it: letter case and trailing spaces do not count.
    pub(crate) fn compare(&self, other: &Self) -> Option<Ordering> {
        fn letters(text: &str) -> impl Iterator<Item = char> {
            text.trim_end_matches(' ')
                .chars()
                .flat_map(char::to_lowercase)
        }
        Some(match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => left.cmp(right),
            (Self::Text(left), Self::Text(right)) => letters(left).cmp(letters(right)),
            (Self::Moment(_), _) | (_, Self::Moment(_)) => self.moment()?.cmp(&other.moment()?),
            _ => self.number()?.cmp(&other.number()?),
        })
    }

    /// Without quotes.
    pub fn plain(&self) -> String {
        match self {
            Self::Null => "NULL".to_owned(),
            Self::Integer(it) => it.to_string(),
            Self::Decimal(it) => it.normalize().to_string(),
            Self::Text(it) => it.to_string(),
            Self::Moment(it) if it.time() == NaiveTime::MIN => it.date().to_string(),
            Self::Moment(it) => format!("{}T{}", it.date(), it.time()),
            Self::Something | Self::Anything => "?".to_owned(),
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Integer(truth.into())
    }
}

/// As a constant of Transact-SQL.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let plain = self.plain();
        match self {
            Self::Text(_) | Self::Moment(_) => {
                let national = if plain.is_ascii() { "" } else { "N" };
                write!(f, "{national}'{}'", plain.replace('\'', "''"))
            }
            _ => f.write_str(&plain),
        }
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_none(),
            Self::Integer(it) => out.serialize_i64(*it),
            Self::Decimal(_) if let Ok(number) = self.plain().parse() => out.serialize_f64(number),
            _ => out.serialize_str(&self.plain()),
        }
    }
}
