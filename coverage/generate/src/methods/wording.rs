//! Numbers and lists in sentences.

/// How many items a sentence names.
const NAMED: usize = 20;

/// "1 state", "2,000 states".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(count as f64))
}

/// "1,234,567", or "1e20" past what is exact.
pub fn grouped(number: f64) -> String {
    if number >= 1e15 {
        return format!("1e{}", number.min(f64::MAX).log10().floor());
    }
    let mut digits = format!("{number:.0}");
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// "a, b, c", or the first of many and "and 5 more". Short ones come first, so s2 is before s10.
pub fn listed(items: &[String]) -> String {
    let mut items = Vec::from_iter(items.iter().map(String::as_str));
    items.sort_unstable_by_key(|&item| (item.len(), item));
    match items.split_at_checked(NAMED) {
        Some((named, rest)) if !rest.is_empty() => {
            format!(
                "{} and {} more",
                named.join(", "),
                grouped(rest.len() as f64)
            )
        }
        _ => items.join(", "),
    }
}
