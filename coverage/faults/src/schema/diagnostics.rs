//! The places of the errors that rustc, javac, Maven and Gradle print.

#[derive(Debug, PartialEq, Eq)]
pub struct Diagnostic<'a> {
    pub path: &'a str,
    pub line: usize,
    pub column: Column,
    pub message: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    /// In characters, from 1.
    Counted(usize),
    /// The same, with a tab stop at every eighth.
    Tabulated(usize),
    /// So many characters follow, since a tool may have indented the line that it shows.
    BeforeEnd(usize),
}

pub fn diagnostics(output: &str) -> Vec<Diagnostic<'_>> {
    let lines: Vec<_> = output.lines().collect();
    let warnings_fail = output.contains("-Werror");
    let at = |index| {
        let lines = &lines[index..];
        rustc(lines)
            .or_else(|| maven(lines[0], warnings_fail))
            .or_else(|| javac(lines, warnings_fail))
    };
    (0..lines.len()).filter_map(at).collect()
}

/// Without the escape sequences that colour it.
pub fn uncoloured(output: &str) -> String {
    let mut parts = output.split("\x1b[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|it| it.split_once(char::is_alphabetic).map_or(it, |it| it.1));
    std::iter::once(first).chain(rest).collect()
}

fn rustc<'a>(lines: &[&'a str]) -> Option<Diagnostic<'a>> {
    let (place, message) = match lines[0].split_once(": error") {
        Some((place, _)) if place.contains(".rs:") => (place, &lines[0][place.len() + 2..]),
        _ if lines[0].starts_with("error") => {
            (lines.get(1)?.trim().strip_prefix("--> ")?, lines[0])
        }
        _ => return None,
    };
    let mut parts = place.rsplitn(3, ':');
    let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some(Diagnostic {
        path: parts.next()?,
        line,
        column: Column::Counted(column),
        message: message.split_once(": ")?.1,
    })
}

fn maven(line: &str, warnings_fail: bool) -> Option<Diagnostic<'_>> {
    let warning = line.strip_prefix("[WARNING] ").filter(|_| warnings_fail);
    let (path, rest) = line
        .strip_prefix("[ERROR] ")
        .or(warning)?
        .split_once(":[")?;
    let (place, message) = rest.split_once("] ")?;
    let (line, column) = place.split_once(',')?;
    Some(Diagnostic {
        path,
        line: line.parse().ok()?,
        column: Column::Tabulated(column.parse().ok()?),
        message: message.trim_start_matches("error: "),
    })
}

fn javac<'a>(lines: &[&'a str], warnings_fail: bool) -> Option<Diagnostic<'a>> {
    let warning = lines[0].split_once(": warning: ").filter(|_| warnings_fail);
    let (place, message) = lines[0].split_once(": error: ").or(warning)?;
    let (path, line) = place.trim_start().rsplit_once(':')?;
    let shown = lines.windows(2).take(4).find(|it| it[1].trim() == "^")?;
    Some(Diagnostic {
        path,
        line: line.parse().ok()?,
        column: Column::BeforeEnd(
            shown[0]
                .chars()
                .count()
                .saturating_sub(shown[1].trim_end().len()),
        ),
        message,
    })
}

impl Diagnostic<'_> {
    pub fn offset_in(&self, text: &str) -> Option<usize> {
        let mut lines = text.split_inclusive('\n');
        let start: usize = lines
            .by_ref()
            .take(self.line.checked_sub(1)?)
            .map(str::len)
            .sum();
        let line = lines.next()?.trim_end_matches(['\n', '\r']);
        let mut characters = line.char_indices();
        let found = match self.column {
            Column::Counted(column) => characters.nth(column.saturating_sub(1)),
            Column::BeforeEnd(following) => characters.nth_back(following),
            Column::Tabulated(column) => {
                let mut width = 0;
                characters.find(|(_, character)| {
                    width = if *character == '\t' {
                        width / 8 * 8 + 8
                    } else {
                        width + 1
                    };
                    width >= column
                })
            }
        };
        Some(start + found.map_or(line.len(), |it| it.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_points_at_the_same_character() {
        let text = "é\n\ta = é - b;\n";
        for output in [
            "error[E0369]: no minus\n  --> src/a:b.rs:2:8\n   |",
            "src/a.rs:2:8: error[E0369]: no minus",
            "[\x1b[1;31mERROR\x1b[m] /p/A.java:[2,15] no minus",
            "A.java:2: error: no minus\n\ta = é - b;\n       ^\n1 error",
            "  /p/A.java:2: error: no minus\n  \ta = é - b;\n         ^",
        ] {
            let output = uncoloured(output);
            let found = diagnostics(&output);
            assert_eq!(found.len(), 1, "{output}");
            assert_eq!(found[0].message, "no minus");
            assert_eq!(found[0].offset_in(text), text.find('-'), "{output}");
        }
    }

    #[test]
    fn warnings_count_only_if_they_fail_the_build() {
        let warning = "A.java:1: warning: [cast] redundant\nx\n^\n";
        assert_eq!(diagnostics(warning), []);
        let failure = format!("{warning}error: warnings found and -Werror specified");
        assert_eq!(diagnostics(&failure).len(), 1);
    }
}
