//! A mutant as a unified diff that `git apply` and `patch -p1` accept.

use memchr::{memchr_iter, memrchr_iter};
use std::io::Write;

const CONTEXT: usize = 3;
const BLOCK: usize = 256;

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
        let (skipped, texts) = self.near_the_change();
        let [old, new] = texts.map(|it| Vec::from_iter(it.split_inclusive(|byte| *byte == b'\n')));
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
            0 => format!("{},0", skipped + first),
            length => format!("{},{length}", skipped + first + 1),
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

    /// The lines of both versions that a hunk can have, and how many come before them. A long file
    /// has thousands of mutants, so the rest is compared in blocks.
    fn near_the_change(&self) -> (usize, [&[u8]; 2]) {
        let (before, after) = (self.before, self.after);
        let same = |blocks: &mut dyn Iterator<Item = (&[u8], &[u8])>| -> usize {
            blocks
                .take_while(|it| it.0 == it.1)
                .map(|it| it.0.len())
                .sum()
        };
        let head = same(&mut before.chunks(BLOCK).zip(after.chunks(BLOCK)));
        // The first difference may lie anywhere in the next block.
        let rests = [before, after].map(|it| it.get(head + BLOCK..).unwrap_or_default());
        let tail = same(&mut rests[0].rchunks(BLOCK).zip(rests[1].rchunks(BLOCK)));
        let start = memrchr_iter(b'\n', &before[..head]).nth(CONTEXT);
        let start = start.map_or(0, |it| it + 1);
        let end = memchr_iter(b'\n', &before[before.len() - tail..]).nth(CONTEXT);
        let cut = end.map_or(0, |it| tail - it - 1);
        (
            memchr_iter(b'\n', &before[..start]).count(),
            [before, after].map(|it| &it[start..it.len() - cut]),
        )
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
    fn a_hunk_deep_in_a_file_has_its_own_line_numbers() {
        let lines = Vec::from_iter((1..=900).map(|it| format!("line {it}\n")));
        for gone in 4..=897 {
            let after = [&lines[..gone - 1], &lines[gone..]].concat().concat();
            let shown = (gone - 3..=gone + 3)
                .map(|it| format!("{}line {it}\n", if it == gone { '-' } else { ' ' }));
            assert_eq!(
                hunk(lines.concat().as_bytes(), after.as_bytes()),
                format!(
                    "@@ -{0},7 +{0},6 @@\n{1}",
                    gone - 3,
                    String::from_iter(shown)
                )
            );
        }
    }

    #[test]
    fn context_stops_at_what_is_no_text() {
        assert_eq!(
            hunk(b"\xe9\na\nb\nc\n", b"\xe9\na\nc\n"),
            "@@ -2,3 +2,2 @@\n a\n-b\n c\n"
        );
    }
}
