//! Numbers and lists in sentences.

use threadchart_pcfg::grouped;

/// How many items a sentence names.
const NAMED: usize = 20;

/// "1,234,567", or "1e20" past what is exact.
pub fn estimate(number: f64) -> String {
    if number >= 1e15 {
        return format!("1e{}", number.min(f64::MAX).log10().floor());
    }
    grouped(number.round_ties_even() as u64)
}

/// "a, b, c", or the first of many and "and 5 more". Short ones come first, so s2 is before s10.
pub fn listed(items: &[String]) -> String {
    let mut items = Vec::from_iter(items.iter().map(String::as_str));
    items.sort_unstable_by_key(|&item| (item.len(), item));
    match items.split_at_checked(NAMED) {
        Some((named, rest)) if !rest.is_empty() => {
            format!("{} and {} more", named.join(", "), grouped(rest.len()))
        }
        _ => items.join(", "),
    }
}
