//! Whether an edit left code half typed.

use super::diff::{Change, OffsetMap, changed_lines, is_word};
use crate::check::comments_in;
use threadchart_ir::{FileIr, SourceFile, Span, SyntaxGap};
use threadchart_pcfg::tokens;

/// A text that is to follow `last`, with its IR.
pub struct Successor<'a> {
    pub last: &'a SourceFile,
    pub text: &'a str,
    pub ir: &'a FileIr,
}

impl Successor<'_> {
    /// The syntax errors that `last` did not have. The grammars miss some sound code, which must not
    /// keep the rest of its function from changing.
    pub fn new_errors(&self) -> Vec<Span> {
        let known = errors(&self.last.ir).map(|it| it.text(&self.last.text));
        let mut known: Vec<_> = known.collect();
        let is_new = |error: &Span| {
            let same = known.iter().position(|it| *it == error.text(self.text));
            same.map(|it| known.swap_remove(it)).is_none()
        };
        errors(self.ir).filter(is_new).collect()
    }

    /// Half-typed code that gives no syntax error. Sound code can look the same.
    pub fn suspects(&self) -> Vec<Span> {
        let mut suspects = self.lost_macros();
        let changes = changed_lines(&self.last.text, self.text);
        suspects.extend(changes.into_iter().filter_map(|it| self.run_on_line(it)));
        suspects
    }

    /// Macros whose arguments were code, and no longer parse as such.
    fn lost_macros(&self) -> Vec<Span> {
        let (before, now) = (&self.last.ir.unread_macros, &self.ir.unread_macros);
        if now.len() <= before.len() {
            return Vec::new();
        }
        let back = OffsetMap::new(self.text, &self.last.text);
        let was_read = |call: &Span| {
            let (start, name) = (
                back.start(call.start),
                call.text(self.text).split('!').next(),
            );
            before.iter().all(|it| it.start != start)
                && self.last.text[start as usize..].split('!').next() == name
        };
        now.iter().copied().filter(was_read).collect()
    }

    /// A line such as `queue.` that parses only because it runs into the statement below it.
    fn run_on_line(&self, change: Change) -> Option<Span> {
        let written = change.new.text(self.text).trim_end();
        let line = written.rsplit('\n').next()?;
        let end = change.new.start + written.len() as u32;
        let span = Span::new(end - line.trim_start().len() as u32, end);
        let below = &self.text[change.new.end as usize..];
        let next = below.lines().find(|it| tokens(it).next().is_some())?;
        let mut above = self.last.text[..change.old.end as usize].lines().rev();
        let was_preceded_by = above.find_map(|it| tokens(it).last())?.text;
        let is_around = |it: Span| (it.start + 1..it.end).contains(&change.old.end);
        let runs_on = (line.ends_with("::") || !ends_a_line(tokens(line).last()?.text))
            && !line.trim_start().starts_with('@')
            && next.trim_start().starts_with(begins_a_statement)
            && indentation(next) <= indentation(line)
            && matches!(was_preceded_by, ";" | "{" | "}")
            && self.last.ir.functions.iter().any(|it| is_around(it.span));
        (runs_on && self.is_code(span.start)).then_some(span)
    }

    fn is_code(&self, offset: u32) -> bool {
        let comments = comments_in(self.last.language, self.text);
        let mut prose = comments.iter().chain(&self.ir.texts);
        !prose.any(|it| (it.start..it.end).contains(&offset))
    }
}

pub fn errors(ir: &FileIr) -> impl Iterator<Item = Span> {
    let gaps = ir.gaps.iter();
    (gaps.filter(|gap| gap.reason.starts_with(SyntaxGap::ERROR))).map(|gap| gap.span)
}

/// Whether a finished line can end in it, though the next line is indented no further.
fn ends_a_line(token: &str) -> bool {
    matches!(
        token,
        ";" | "{" | "}" | ")" | "]" | "," | ":" | "|" | "else" | "do"
    )
}

fn begins_a_statement(first: char) -> bool {
    is_word(first) || matches!(first, '*' | '(' | '[' | '&')
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
