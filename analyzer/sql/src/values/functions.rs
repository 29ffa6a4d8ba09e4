//! The built-in functions on numbers, texts and dates.

use super::{Op, Type, Value};
use chrono::{Datelike, Months, NaiveDateTime, TimeDelta, Timelike};
use rust_decimal::RoundingStrategy;

const LONGEST_TEXT: usize = 8_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DatePart {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
}

impl DatePart {
    pub fn named(name: &str) -> Option<Self> {
        Some(match &*name.to_lowercase() {
            "year" | "yy" | "yyyy" => Self::Year,
            "month" | "mm" | "m" => Self::Month,
            "day" | "dd" | "d" => Self::Day,
            "hour" | "hh" => Self::Hour,
            "minute" | "mi" | "n" => Self::Minute,
            "second" | "ss" | "s" => Self::Second,
            _ => return None,
        })
    }

    /// In months for the first two, and else in seconds.
    fn size(self) -> i64 {
        [12, 1, 86_400, 3_600, 60, 1][self as usize]
    }

    /// How many of its boundaries lie before the moment.
    fn count(self, moment: NaiveDateTime) -> i64 {
        let units = match self {
            Self::Year | Self::Month => i64::from(moment.year()) * 12 + i64::from(moment.month0()),
            _ => moment.and_utc().timestamp(),
        };
        units.div_euclid(self.size())
    }

    fn add(self, count: i64, moment: NaiveDateTime) -> Option<NaiveDateTime> {
        let units = count.checked_mul(self.size())?;
        let months = || u32::try_from(units.unsigned_abs()).ok().map(Months::new);
        match self {
            Self::Year | Self::Month if units < 0 => moment.checked_sub_months(months()?),
            Self::Year | Self::Month => moment.checked_add_months(months()?),
            _ => moment.checked_add_signed(TimeDelta::try_seconds(units)?),
        }
    }

    fn of(self, it: NaiveDateTime) -> u32 {
        [
            it.year().unsigned_abs(),
            it.month(),
            it.day(),
            it.hour(),
            it.minute(),
            it.second(),
        ][self as usize]
    }
}

impl Op {
    /// The function with this name and so many arguments.
    pub fn named(name: &str, arguments: usize) -> Option<Self> {
        Some(match (name, arguments) {
            ("COALESCE", 2..) => Self::Coalesce,
            ("IIF", 3) => Self::Case,
            ("ABS", 1) => Self::Abs,
            ("ROUND", 2) => Self::Round,
            ("FLOOR", 1) => Self::Floor,
            ("CEILING", 1) => Self::Ceiling,
            ("UPPER", 1) => Self::Upper,
            ("LOWER", 1) => Self::Lower,
            ("LEN", 1) => Self::Length,
            ("LEFT", 2) => Self::Left,
            ("RIGHT", 2) => Self::Right,
            ("SUBSTRING", 3) => Self::Substring,
            ("LTRIM", 1) => Self::TrimStart,
            ("RTRIM", 1) => Self::TrimEnd,
            ("REPLACE", 3) => Self::Replace,
            ("CHARINDEX", 2 | 3) => Self::Find,
            ("CHAR" | "NCHAR", 1) => Self::Character,
            ("YEAR" | "MONTH" | "DAY", 1) => Self::DatePart(DatePart::named(name)?),
            _ => return None,
        })
    }

    /// No operand is NULL. `None` where the server would fail, or the result is not modelled.
    pub(super) fn call(self, operands: &[Value]) -> Option<Value> {
        let text = |index: usize| {
            Type::TEXT
                .convert(operands.get(index)?)
                .map(|it| it.plain())
        };
        let letters = |index: usize| text(index).map(|it| Vec::from_iter(it.chars()));
        let lowered = |index: usize| text(index).map(|it| it.to_ascii_lowercase());
        let whole = |index: usize| match Type::INT.convert(operands.get(index)?)? {
            Value::Integer(it) => Some(it),
            _ => None,
        };
        let count = |index: usize| usize::try_from(whole(index)?).ok();
        let moment = |index: usize| operands[index].moment();
        let made = |text: String| (text.len() <= LONGEST_TEXT).then(|| Value::text(&text));
        let rounded = |places: u32, strategy| match &operands[0] {
            whole @ Value::Integer(_) => Some(whole.clone()),
            other => Some(Value::Decimal(
                other.number()?.round_dp_with_strategy(places, strategy),
            )),
        };
        match self {
            Self::Round => rounded(
                count(1)?.try_into().ok()?,
                RoundingStrategy::MidpointAwayFromZero,
            ),
            Self::Floor => rounded(0, RoundingStrategy::ToNegativeInfinity),
            Self::Ceiling => rounded(0, RoundingStrategy::ToPositiveInfinity),
            Self::Upper => made(text(0)?.to_uppercase()),
            Self::Lower => made(text(0)?.to_lowercase()),
            Self::Append => made(text(0)? + &text(1)?),
            Self::Length => Some(Value::Integer(
                text(0)?.trim_end_matches(' ').chars().count() as i64,
            )),
            Self::TrimStart => made(text(0)?.trim_start_matches(' ').to_owned()),
            Self::TrimEnd => made(text(0)?.trim_end_matches(' ').to_owned()),
            Self::Left => made(letters(0)?.iter().take(count(1)?).collect()),
            Self::Right => made(
                letters(0)?
                    .iter()
                    .skip(letters(0)?.len().saturating_sub(count(1)?))
                    .collect(),
            ),
            Self::Substring => {
                let (start, end) = (whole(1)? - 1, whole(1)? - 1 + count(2)? as i64);
                made(
                    letters(0)?
                        .iter()
                        .take(end.max(0) as usize)
                        .skip(start.max(0) as usize)
                        .collect(),
                )
            }
            Self::Replace => {
                let (mut whole, part, new) = (text(0)?, lowered(1)?, text(2)?);
                let places = Vec::from_iter(lowered(0)?.match_indices(&part).map(|it| it.0));
                for at in places.into_iter().rev().filter(|_| !part.is_empty()) {
                    whole.replace_range(at..at + part.len(), &new);
                }
                made(whole)
            }
            Self::Find => {
                let skipped = if operands.len() == 3 {
                    (whole(2)? - 1).max(0) as usize
                } else {
                    0
                };
                let (part, rest) = (
                    lowered(0)?,
                    String::from_iter(lowered(1)?.chars().skip(skipped)),
                );
                let found = rest.find(&part).filter(|_| !part.is_empty());
                Some(Value::Integer(
                    found.map_or(0, |at| skipped + rest[..at].chars().count() + 1) as i64,
                ))
            }
            Self::Character => {
                made(char::from(u8::try_from(whole(0)?).ok().filter(u8::is_ascii)?).into())
            }
            Self::Like => {
                let escape = text(2).and_then(|it| it.chars().next());
                Some(is_like(&text(0)?.to_lowercase(), &text(1)?.to_lowercase(), escape).into())
            }
            Self::DateAdd(part) => part.add(whole(0)?, moment(1)?).map(Value::Moment),
            Self::DateDiff(part) => Some(Value::Integer(
                part.count(moment(1)?) - part.count(moment(0)?),
            )),
            Self::DatePart(part) => Some(Value::Integer(part.of(moment(0)?).into())),
            _ => None,
        }
    }
}

fn is_like(text: &str, pattern: &str, escape: Option<char>) -> bool {
    let letters = Vec::from_iter(text.chars());
    // For each length, whether so much of the text matches the pattern so far.
    let mut matched = Vec::from_iter((0..=letters.len()).map(|it| it == 0));
    let mut pattern = pattern.chars();
    while let Some(sign) = pattern.next() {
        let mut step = |fits: &dyn Fn(char) -> bool| {
            for length in (0..matched.len()).rev() {
                matched[length] = length > 0 && matched[length - 1] && fits(letters[length - 1]);
            }
        };
        match sign {
            _ if Some(sign) == escape => {
                let literal = pattern.next();
                step(&|it| Some(it) == literal);
            }
            '%' => (1..matched.len()).for_each(|it| matched[it] |= matched[it - 1]),
            '_' => step(&|_| true),
            '[' => {
                let set = Vec::from_iter(pattern.by_ref().take_while(|&it| it != ']'));
                let members = set.strip_prefix(&['^']).unwrap_or(&set);
                step(&|it| is_member(it, members) == (members.len() == set.len()));
            }
            _ => step(&|it| it == sign),
        }
    }
    matched[letters.len()]
}

fn is_member(letter: char, mut set: &[char]) -> bool {
    loop {
        set = match set {
            [] => return false,
            [low, '-', high, rest @ ..] if !(low..=high).contains(&&letter) => rest,
            [_, '-', _, ..] => return true,
            [first, ..] if *first == letter => return true,
            [_, rest @ ..] => rest,
        };
    }
}
