//! Whole numbers that may be large, as sentences and tables give them.

use std::fmt::Display;

/// "1,234,567".
pub fn grouped(number: impl Display) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// "1 state", "2,000 states".
pub fn amount(count: impl Display, noun: &str) -> String {
    match grouped(count) {
        one if one == "1" => format!("1 {noun}"),
        many => format!("{many} {noun}s"),
    }
}
