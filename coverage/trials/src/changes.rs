//! The lines that a unified diff adds or changes.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use threadchart_machine::ReadError;

/// For each file as the diff names it, its lines as they are after the diff.
#[derive(Debug, Default)]
pub struct ChangedLines(BTreeMap<String, BTreeMap<u32, String>>);

impl ChangedLines {
    pub fn read(diff: &str) -> Result<Self, ReadError> {
        let mut files = BTreeMap::<_, BTreeMap<_, _>>::new();
        let (mut file, mut lines) = (None, diff.lines().zip(1..));
        while let Some((line, number)) = lines.next() {
            if let Some(name) = line.strip_prefix("+++ ") {
                file = Some(file_name(name));
            } else if line.starts_with('\x1b') || line.contains("\r@@ ") {
                let cause = "it has colour codes, or lines that end in a bare carriage return";
                return Err(ReadError::new(number, cause));
            } else if line.starts_with("@@") {
                let fault = |cause| ReadError::new(number, cause);
                let (mut old, mut at, mut new) =
                    hunk_heading(line).ok_or(fault("this is not the heading of a hunk"))?;
                let file = file.clone().ok_or(fault("no `+++` line names its file"))?;
                let added = files.entry(file).or_default();
                while old > 0 || new > 0 {
                    let (line, _) = lines.next().ok_or(fault("this hunk is cut short"))?;
                    let (takes, gives) = match line.as_bytes().first() {
                        Some(b'+') => (0, 1),
                        Some(b'-') => (1, 0),
                        Some(b'\\') => (0, 0),
                        _ => (1, 1),
                    };
                    let left = old.checked_sub(takes).zip(new.checked_sub(gives));
                    (old, new) = left.ok_or(fault("this hunk has other lengths than it says"))?;
                    added.extend(line.strip_prefix('+').map(|it| (at, it.to_owned())));
                    at = at.saturating_add(gives);
                }
                if goes_on(lines.clone().map(|it| it.0)) {
                    return Err(fault(
                        "this hunk is longer than it says; were blank lines added?",
                    ));
                }
            }
        }
        let is_diff = file.is_some() || diff.trim().is_empty() || diff.contains("diff --git ");
        match is_diff {
            true => Ok(Self(files)),
            false => Err(ReadError::new(1, "it is not a unified diff")),
        }
    }

    /// Counts every line of a file, as for one that is new.
    pub fn add_file(&mut self, name: &str, text: &str) {
        let lines = (1..).zip(text.lines().map(str::to_owned));
        self.0.insert(format!("b/{name}"), lines.collect());
    }

    /// The lines of the file at this absolute `path`, whose text is `text`. A diff may have been made
    /// in any folder above it, so its file is one with a fitting name and those very lines.
    pub fn of_file(&self, path: &str, text: &str) -> FileChanges {
        let present = Vec::from_iter(text.lines());
        let ends_with = |name: &str| path.ends_with(&format!("/{}", name.trim_start_matches('/')));
        let is_named =
            |name: &str| ends_with(name) || name.split_once('/').is_some_and(|it| ends_with(it.1));
        let is_there = |(number, line): (&u32, &String)| {
            let found = present.get((*number as usize).wrapping_sub(1));
            found.is_some_and(|it| it.trim() == line.trim_start_matches('\u{feff}').trim())
        };
        let named = Vec::from_iter(self.0.iter().filter(|it| is_named(it.0)));
        let fitting = named.iter().filter(|it| it.1.iter().all(is_there));
        match fitting.max_by_key(|it| it.0.len()) {
            Some((_, lines)) => FileChanges::Lines(lines.keys().copied().collect()),
            None if named.is_empty() => FileChanges::Lines(Vec::new()),
            None => FileChanges::Misfit,
        }
    }
}

pub enum FileChanges {
    Lines(Vec<u32>),
    /// The diff has a file of this name, with other text.
    Misfit,
}

impl FileChanges {
    pub fn touch(&self, lines: RangeInclusive<u32>) -> bool {
        matches!(self, Self::Lines(own) if own.iter().any(|it| lines.contains(it)))
    }

    pub fn is_misfit(&self) -> bool {
        matches!(self, Self::Misfit)
    }
}

/// Whether the lines after a hunk add more, which no heading accounts for.
fn goes_on<'a>(rest: impl Iterator<Item = &'a str>) -> bool {
    let mut alike = rest.take_while(|it| it.is_empty() || it.starts_with([' ', '-', '+']));
    alike.any(|it| it.starts_with('+') && !it.starts_with("+++ "))
}

/// The old length, the new start and the new length, from `@@ -3,2 +3,4 @@`.
fn hunk_heading(line: &str) -> Option<(u32, u32, u32)> {
    let mut words = line.strip_prefix("@@ ")?.split(' ');
    let mut range = |sign| {
        let word = words.next()?.strip_prefix(sign)?;
        let (start, length) = word.split_once(',').unwrap_or((word, "1"));
        Some((start.parse().ok()?, length.parse().ok()?))
    };
    let ((_, old), (start, new)): ((u32, u32), _) = (range('-')?, range('+')?);
    Some((old, start, new))
}

/// Without its time, and without Git's quoting.
fn file_name(written: &str) -> String {
    let written = written.split('\t').next().unwrap_or(written).trim_end();
    let Some(quoted) = written
        .strip_prefix('"')
        .and_then(|it| it.strip_suffix('"'))
    else {
        return written.trim_start_matches("./").to_owned();
    };
    let (mut name, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', escaped, ..] => (escaped, 2),
            [plain, ..] => (plain, 1),
            [] => return String::from_utf8_lossy(&name).into_owned(),
        };
        name.push(byte);
        rest = &rest[length..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DIFF: &str = "diff --git a/src/lib.rs b/src/lib.rs\n--- a/src/lib.rs\n+++ b/src/lib.rs\n\
                        @@ -1,3 +1,3 @@\n a\n--- b\n+++ c\n d\n";

    #[test]
    fn only_added_lines_count_however_they_begin() {
        for diff in [DIFF.to_owned(), DIFF.replace('\n', "\r\n")] {
            let changed = ChangedLines::read(&diff).unwrap();
            let lines = changed.of_file("/p/src/lib.rs", "a\n++ c\nd\n");
            assert!(lines.touch(2..=2) && !lines.touch(1..=1) && !lines.touch(3..=9));
            assert!(changed.of_file("/p/other/src/lib.rs", "x\n").is_misfit());
            assert!(!changed.of_file("/p/mysrc/lib.rs", "a\n++ c\n").touch(1..=9));
        }
    }

    #[test]
    fn what_is_no_whole_diff_is_refused() {
        assert!(ChangedLines::read("fn main() {}").is_err());
        assert!(ChangedLines::read(DIFF.trim_end_matches(" d\n")).is_err());
        assert!(ChangedLines::read(&DIFF.replace("@@ -", "\x1b[36m@@ -")).is_err());
        assert!(ChangedLines::read(&DIFF.replace('\n', "\r")).is_err());
        assert!(ChangedLines::read("").is_ok());
    }

    #[test]
    fn blank_lines_within_a_hunk_are_refused_and_between_files_are_not() {
        let diff = "--- a/x.rs\n+++ b/x.rs\n@@ -1,2 +1,3 @@\n a\n b\n+c\n";
        assert!(ChangedLines::read(&diff.replace('\n', "\n\n")).is_err());
        let replacing = "--- a/x.rs\n+++ b/x.rs\n@@ -1,3 +1,3 @@\n a\n b\n-c\n+d\n";
        assert!(ChangedLines::read(&replacing.replace('\n', "\n\n")).is_err());
        assert!(ChangedLines::read(&format!("{diff}\n{replacing}-- \n2.47.3\n")).is_ok());
    }

    #[test]
    fn quoted_names_are_read() {
        assert_eq!(file_name(r#""b/gr\303\274n \"x\".rs""#), "b/grün \"x\".rs");
        assert_eq!(file_name("b/a b.rs\t2027-01-01"), "b/a b.rs");
    }
}
