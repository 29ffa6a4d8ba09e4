//! A mutant as a unified diff that `git apply` and `patch -p1` accept.

use std::io::Write;

const CONTEXT: usize = 3;

/// One hunk, made from a file's own bytes, so that its line ends and its encoding are kept.
pub struct Patch<'a> {
    pub path: &'a str,
    pub before: &'a [u8],
    pub after: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    Bytes,
    /// The context stops short of any line that is no UTF-8, which text cannot hold.
    Text,
}

impl Patch<'_> {
    pub fn write(&self, strictness: Strictness) -> Vec<u8> {
        let [old, new] = [self.before, self.after]
            .map(|it| Vec::from_iter(it.split_inclusive(|byte| *byte == b'\n')));
        let start = old.iter().zip(&new).take_while(|it| it.0 == it.1).count();
        let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
        let same_end = ends.take_while(|it| it.0 == it.1).count();
        let (old_end, new_end) = (old.len() - same_end, new.len() - same_end);

        let fits = |line: &&&[u8]| strictness == Strictness::Bytes || str::from_utf8(line).is_ok();
        let leading = old[..start].iter().rev().take(CONTEXT);
        let leading = leading.take_while(fits).count();
        let trailing = old[old_end..].iter().take(CONTEXT).take_while(fits).count();
        let first = start - leading;

        let mut text = Vec::new();
        // A tab ends a name that has spaces.
        let (path, tab) = (self.path, if self.path.contains(' ') { "\t" } else { "" });
        let [from, to] = [old_end, new_end].map(|end| match end + trailing - first {
            0 => format!("{first},0"),
            length => format!("{},{length}", first + 1),
        });
        let _ = writeln!(
            text,
            "--- a/{path}{tab}\n+++ b/{path}{tab}\n@@ -{from} +{to} @@"
        );
        let mut add = |sign: u8, lines: &[&[u8]]| {
            for line in lines {
                text.push(sign);
                text.extend_from_slice(line);
                if !line.ends_with(b"\n") {
                    text.extend_from_slice(b"\n\\ No newline at end of file\n");
                }
            }
        };
        add(b' ', &old[first..start]);
        if old_end == new_end {
            // Two edits far apart leave the lines between them as they were.
            let pairs = Vec::from_iter((start..old_end).map(|it| (it, old[it] == new[it])));
            for run in pairs.chunk_by(|one, next| one.1 == next.1) {
                let lines = run[0].0..run[0].0 + run.len();
                if run[0].1 {
                    add(b' ', &old[lines]);
                } else {
                    add(b'-', &old[lines.clone()]);
                    add(b'+', &new[lines]);
                }
            }
        } else {
            add(b'-', &old[start..old_end]);
            add(b'+', &new[start..new_end]);
        }
        add(b' ', &old[old_end..old_end + trailing]);
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hunk(before: &[u8], after: &[u8]) -> String {
        let path = "a.rs";
        let text = Patch {
            path,
            before,
            after,
        }
        .write(Strictness::Text);
        let text = String::from_utf8(text).unwrap();
        text.replace("--- a/a.rs\n+++ b/a.rs\n", "")
    }

    #[test]
    fn lines_between_two_edits_are_context() {
        assert_eq!(
            hunk(b"a\r\nb\r\nc", b"c\r\nb\r\na"),
            "@@ -1,3 +1,3 @@\n-a\r\n+c\r\n b\r\n-c\n\\ No newline at end of file\n\
             +a\n\\ No newline at end of file\n"
        );
    }

    #[test]
    fn context_stops_at_what_is_no_text() {
        assert_eq!(
            hunk(b"\xe9\na\nb\nc\n", b"\xe9\na\nc\n"),
            "@@ -2,3 +2,2 @@\n a\n-b\n c\n"
        );
    }
}
