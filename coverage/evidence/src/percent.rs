//! Percentages that are compared exactly and never rounded up.

use serde::{Serialize, Serializer};
use std::fmt;
use std::str::FromStr;

const WHOLE: u64 = 1_000_000;
const ONE_PERCENT: u64 = WHOLE / 100;

/// In millionths of the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Percent(u64);

impl Percent {
    pub const FULL: Self = Self(WHOLE);

    /// `None` of nothing.
    pub fn of(part: usize, whole: usize) -> Option<Self> {
        (part as u64 * WHOLE).checked_div(whole as u64).map(Self)
    }

    /// From 0 to 100.
    pub fn number(self) -> f64 {
        self.0 as f64 / ONE_PERCENT as f64
    }

    /// From 0 to 1.
    pub fn rate(self) -> f64 {
        self.0 as f64 / WHOLE as f64
    }
}

impl FromStr for Percent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.strip_suffix('%').unwrap_or(text).trim().parse::<f64>();
        let number = number.ok().filter(|it| (0.0..=100.0).contains(it));
        let number = number.ok_or_else(|| format!("`{text}` is not a percentage from 0 to 100"))?;
        Ok(Self((number * ONE_PERCENT as f64).round() as u64))
    }
}

/// Cut off after one decimal.
impl fmt::Display for Percent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tenths = self.0 * 10 / ONE_PERCENT;
        write!(out, "{}.{}%", tenths / 10, tenths % 10)
    }
}

impl Serialize for Percent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.number())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_everything_is_a_hundred_percent() {
        let nearly = Percent::of(9_999_999, 10_000_000).unwrap();
        assert_eq!(nearly.to_string(), "99.9%");
        assert!(nearly.number() < 100.0 && nearly < "100".parse().unwrap());
        assert_eq!(Percent::of(7, 7).unwrap().to_string(), "100.0%");
        assert_eq!(Percent::of(0, 0), None);
    }

    #[test]
    fn a_share_that_equals_its_bound_meets_it() {
        for tenths in 0..=1000 {
            let bound = format!("{}.{}", tenths / 10, tenths % 10).parse().ok();
            assert_eq!(Percent::of(tenths, 1000), bound);
        }
    }
}
