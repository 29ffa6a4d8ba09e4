//! One test as a line: names, separated by the commas that are outside brackets and quotes.

use std::borrow::Cow;

/// A name may be a JSON string. Commas at the end, as a spreadsheet leaves them, mean nothing.
pub fn split(line: &str) -> Result<Vec<Cow<'_, str>>, String> {
    let mut names = Vec::new();
    let mut rest = line
        .trim_start()
        .trim_end_matches(|it: char| it == ',' || it.is_whitespace());
    while !rest.is_empty() {
        let (name, after) = if rest.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
            let name = strings.next().and_then(Result::ok);
            let name = name.ok_or("a quoted name has no end, or a stray backslash")?;
            (Cow::Owned(name), rest[strings.byte_offset()..].trim_start())
        } else {
            let (name, after) = rest.split_at(bare_end(rest));
            if name.is_empty() {
                return Err(format!("input {} is empty", names.len() + 1));
            }
            (Cow::Borrowed(name.trim_end()), after)
        };
        rest = match after.strip_prefix(',') {
            Some(next) => next.trim_start(),
            None if after.is_empty() => after,
            None => return Err("a comma must follow a quoted name".to_owned()),
        };
        names.push(name);
    }
    Ok(names)
}

/// The test with no step is `()`.
pub fn write_line(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let written = Vec::from_iter(names.into_iter().map(|name| {
        let name = name.as_ref();
        let is_bare = !name.is_empty()
            && name == name.trim()
            && !name.starts_with(['"', '#', '<'])
            && !name.contains(char::is_control)
            && bare_end(&format!("{name},)")) == name.len();
        match is_bare {
            true => name.to_owned(),
            false => serde_json::Value::from(name).to_string(),
        }
    }));
    match written.is_empty() {
        true => "()".to_owned(),
        false => written.join(","),
    }
}

/// The first comma outside brackets, or the end.
fn bare_end(text: &str) -> usize {
    let mut depth = 0_usize;
    let comma = text.bytes().position(|byte| {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        byte == b',' && depth == 0
    });
    comma.unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_names_come_back_from_their_line() {
        let names = [
            "SYN(V,V,0)",
            "a,b",
            "open(",
            "x)",
            " pad",
            "#1",
            "\"q\"",
            "",
            "{a, b}",
            "é\n",
        ];
        assert_eq!(split(&write_line(names)).unwrap(), names);
        assert_eq!(write_line(["SYN(V,V,0)", "a b"]), "SYN(V,V,0),a b");
    }
}
