//! Ways to keep lists short.

use std::collections::BTreeSet;

/// The `room` items of lowest rank, in their own order. No site has a second before each has one.
pub fn best<T: Copy, Site: Ord, Rank: Ord>(
    items: Vec<T>,
    room: usize,
    site_and_rank: impl Fn(&T) -> (Site, Rank),
) -> Vec<T> {
    let mut seen = BTreeSet::new();
    let ranked = items.iter().map(site_and_rank).enumerate();
    let mut ranked: Vec<_> = ranked
        .map(|(index, (site, rank))| (!seen.insert(site), rank, index))
        .collect();
    ranked.sort_unstable();
    let kept: BTreeSet<_> = ranked
        .into_iter()
        .take(room)
        .map(|(.., index)| index)
        .collect();
    kept.into_iter().map(|index| items[index]).collect()
}

/// `2 Java, 3 Rust`, without what there is none of.
pub fn tallied<'a>(counts: impl IntoIterator<Item = (usize, &'a str)>) -> String {
    let present = counts.into_iter().filter(|&(count, _)| count > 0);
    joined(present.map(|(count, what)| format!("{count} {what}")), ", ")
}

pub fn or_none(list: String) -> String {
    if list.is_empty() {
        "none".to_owned()
    } else {
        list
    }
}

pub fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    let present: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    present.join(separator)
}
