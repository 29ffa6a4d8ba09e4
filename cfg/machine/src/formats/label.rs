//! Lines of plain text as labels that Graphviz and Mermaid show unchanged.

/// Graphviz refuses a quoted string of 16 KiB or more.
const LONGEST_DOT_LINE: usize = 500;

/// With its quotes. Graphviz reads backslashes and HTML entities even in a plain label.
pub fn dot_label(lines: &[String]) -> String {
    let escaped = lines.iter().map(|line| {
        let shown = &line[..line.floor_char_boundary(LONGEST_DOT_LINE)];
        let rest = if shown.len() < line.len() { "…" } else { "" };
        let escaped = shown.replace('\\', "\\\\").replace('"', "\\\"");
        escaped.replace('&', "&amp;") + rest
    });
    format!("\"{}\"", escaped.collect::<Vec<_>>().join("\\n"))
}

/// Without quotes. Punctuation is written as entity codes, so that none is read as Mermaid,
/// Markdown or HTML.
pub fn mermaid_label(lines: &[String], separator: &str) -> String {
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        if index > 0 {
            text.push_str(separator);
        }
        let mut previous = ' ';
        for character in line.chars() {
            // `direction LR` is a keyword wherever it stands.
            let is_keyword = character == ' ' && ends_with_direction(&text);
            let is_plain = character.is_alphanumeric()
                || " ./,=!+()'".contains(character)
                || character == '_' && previous.is_alphanumeric();
            if is_plain && !is_keyword {
                text.push(character);
            } else {
                text.push_str(&format!("#{};", u32::from(character)));
            }
            previous = character;
        }
    }
    text
}

fn ends_with_direction(text: &str) -> bool {
    let end = text.get(text.len().saturating_sub("direction".len())..);
    end.is_some_and(|end| end.eq_ignore_ascii_case("direction"))
}
