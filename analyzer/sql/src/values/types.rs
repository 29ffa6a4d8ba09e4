//! Data types, and what becomes of a value that is stored in one.

use super::Value;
use chrono::NaiveTime;
use rust_decimal::prelude::ToPrimitive;
use rust_decimal::{Decimal, RoundingStrategy};
use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    #[default]
    Unknown,
    /// XML, binary and the like: values that are only passed on.
    Other(Opaque),
    /// `u32::MAX` for `max`.
    Text(u32),
    Guid,
    Bit,
    /// In bytes.
    Integer(u8),
    /// Digits, and how many of them follow the point.
    Decimal(u32, u32),
    Float,
    Date,
    Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Opaque {
    Binary,
    /// Only the server writes it.
    RowVersion,
    Rest,
}

impl Type {
    pub const INT: Self = Self::Integer(4);
    pub const TEXT: Self = Self::Text(u32::MAX);

    pub fn named(name: &str, sizes: &[u32]) -> Option<Self> {
        let size = |index: usize, default| sizes.get(index).copied().unwrap_or(default);
        Some(match name {
            "bit" => Self::Bit,
            "tinyint" => Self::Integer(1),
            "smallint" => Self::Integer(2),
            "int" | "integer" => Self::INT,
            "bigint" => Self::Integer(8),
            "decimal" | "dec" | "numeric" => Self::Decimal(size(0, 18), size(1, 0)),
            "money" => Self::Decimal(19, 4),
            "smallmoney" => Self::Decimal(10, 4),
            "float" | "real" | "double" => Self::Float,
            // With no length it is 0 here: a declaration then means 1, and a cast 30.
            "char" | "character" | "nchar" | "varchar" | "nvarchar" => Self::Text(size(0, 0)),
            "text" | "ntext" => Self::TEXT,
            "sysname" => Self::Text(128),
            "uniqueidentifier" => Self::Guid,
            "date" => Self::Date,
            "datetime" | "datetime2" | "smalldatetime" | "datetimeoffset" | "time" => Self::Moment,
            "binary" | "varbinary" | "image" => Self::Other(Opaque::Binary),
            "timestamp" | "rowversion" => Self::Other(Opaque::RowVersion),
            "xml" | "sql_variant" | "cursor" => Self::Other(Opaque::Rest),
            _ => return None,
        })
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Integer(_) => Self::INT,
            Value::Decimal(it) => Self::Decimal(38, it.scale()),
            Value::Text(_) => Self::TEXT,
            Value::Moment(_) => Self::Moment,
            _ => Self::Unknown,
        }
    }

    pub fn or_length(self, length: u32) -> Self {
        if self == Self::Text(0) {
            Self::Text(length)
        } else {
            self
        }
    }

    /// That of an expression over both.
    pub fn with(self, other: Self) -> Self {
        let rank = |it| match it {
            Self::Unknown => 0,
            Self::Other(_) => 1,
            Self::Text(_) => 2,
            Self::Guid => 3,
            Self::Bit => 4,
            Self::Integer(bytes) => 4 + bytes,
            Self::Decimal(..) => 20,
            Self::Float => 21,
            Self::Date => 22,
            Self::Moment => 23,
        };
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Self::Text(a.max(b)),
            (Self::Decimal(_, a), Self::Decimal(_, b)) => Self::Decimal(38, a.max(b)),
            _ => std::cmp::max_by_key(self, other, |&it| rank(it)),
        }
    }

    pub fn is_fraction(self) -> bool {
        matches!(self, Self::Decimal(..) | Self::Float)
    }

    /// How many digits of a number follow the point.
    pub fn scale(self) -> Option<u32> {
        match self {
            Self::Integer(_) => Some(0),
            Self::Decimal(_, scale) => Some(scale),
            Self::Float => Some(u32::MAX),
            _ => None,
        }
    }

    /// As a script has to write it: the server takes no text for a binary value.
    pub fn literal(self, value: &Value) -> String {
        match (self, value) {
            (Self::Other(Opaque::Binary | Opaque::RowVersion), Value::Text(text)) => text
                .bytes()
                .fold("0x".to_owned(), |all, it| format!("{all}{it:02X}")),
            _ => value.to_string(),
        }
    }

    pub fn is_time(self) -> bool {
        matches!(self, Self::Date | Self::Moment)
    }

    /// `None` where the server would fail, or the result is not modelled.
    pub fn convert(self, value: &Value) -> Option<Value> {
        Some(match (self, value) {
            (Self::Unknown | Self::Other(_), _) | (Self::Guid, Value::Text(_)) => value.clone(),
            (Self::Guid, _) => return None,
            (Self::Text(length), Value::Text(text)) => {
                match text.char_indices().nth(length as usize) {
                    Some((end, _)) => Value::text(&text[..end]),
                    None => value.clone(),
                }
            }
            (Self::Text(length), Value::Integer(_)) if value.plain().len() <= length as usize => {
                Value::text(&value.plain())
            }
            (Self::Text(_), _) => return None,
            (Self::Bit, _) => (!value.number()?.is_zero()).into(),
            (Self::Integer(bytes), _) => {
                let whole = match value {
                    Value::Integer(it) => *it,
                    Value::Text(it) => it.trim().parse().ok()?,
                    _ => value.number()?.trunc().to_i64()?,
                };
                let half = 1_i128 << (bytes * 8 - 1);
                let range = if bytes == 1 { 0..256 } else { -half..half };
                range
                    .contains(&whole.into())
                    .then_some(Value::Integer(whole))?
            }
            (Self::Decimal(digits, scale), _) => {
                let rounded = value
                    .number()?
                    .round_dp_with_strategy(scale, RoundingStrategy::MidpointAwayFromZero);
                let limit = 10_i64.checked_pow(digits.saturating_sub(scale));
                limit
                    .is_none_or(|it| rounded.abs() < Decimal::from(it))
                    .then_some(Value::Decimal(rounded))?
            }
            (Self::Float, _) => Value::Decimal(value.number()?),
            (Self::Date, _) => Value::Moment(value.moment()?.date().and_time(NaiveTime::MIN)),
            (Self::Moment, _) => Value::Moment(value.moment()?),
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match *self {
            Self::Text(length @ ..=4000) => return write!(f, "nvarchar({length})"),
            Self::Decimal(digits, scale) => return write!(f, "decimal({digits}, {scale})"),
            Self::Text(_) | Self::Other(Opaque::Rest) => "nvarchar(max)",
            Self::Other(_) => "varbinary(max)",
            Self::Guid => "uniqueidentifier",
            Self::Bit => "bit",
            Self::Integer(1) => "tinyint",
            Self::Integer(2) => "smallint",
            Self::Integer(8) => "bigint",
            Self::Integer(_) | Self::Unknown => "int",
            Self::Float => "float",
            Self::Date => "date",
            Self::Moment => "datetime2",
        })
    }
}
