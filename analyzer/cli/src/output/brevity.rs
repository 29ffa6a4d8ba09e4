//! Lists on one line, which leave out what is empty.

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
