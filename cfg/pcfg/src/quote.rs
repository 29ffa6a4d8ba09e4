//! Places and short pieces of source, as output shows them.

use crate::{FrameId, GapKind, Pcfg, ThreadId};
use serde::Serialize;
use std::fmt;
use threadchart_ir::{FileId, InstructionRef, LocalId, Location, Name, Span, TextId};

/// The most characters of source that a quotation holds.
const QUOTED_CHARACTERS: usize = 64;

/// The most threads that output lists in full for one place.
const LISTED_THREADS: usize = 24;
/// How many stand for a longer list. Thousands can reach a function of a large library.
const SAMPLED_THREADS: usize = 6;

/// Those that a record has room for, and how many more there are.
pub fn first_threads(threads: &[ThreadId]) -> (&[ThreadId], Option<usize>) {
    if threads.len() <= LISTED_THREADS {
        return (threads, None);
    }
    let (first, more) = threads.split_at(SAMPLED_THREADS);
    (first, Some(more.len()))
}

/// "1 gap", "2 gaps".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a", "a or b", "a, b, c or 2 more".
pub fn series(items: impl ExactSizeIterator<Item = String>, conjunction: &str) -> String {
    let named = if items.len() <= 4 { items.len() } else { 3 };
    let more = items.len() - named;
    let mut parts: Vec<_> = items.take(named).collect();
    parts.extend((more > 0).then(|| format!("{more} more")));
    match parts.split_last() {
        Some((last, before @ [_, ..])) => format!("{} {conjunction} {last}", before.join(", ")),
        _ => parts.concat(),
    }
}

/// A control character, or one that changes the direction of the text or ends its line.
pub fn steers_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A location as JSON gives it. It displays as `file:line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ShownLocation<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

impl ShownLocation<'_> {
    pub fn file_name(&self) -> &str {
        self.file.rsplit('/').next().unwrap_or(self.file)
    }
}

impl fmt::Display for ShownLocation<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

/// A gap of the graph, or of a file that is not in it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ShownGap<'a> {
    #[serde(flatten)]
    pub at: ShownLocation<'a>,
    pub kind: &'static str,
    pub reason: &'a str,
}

/// A word, a literal or one other character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub text: &'a str,
    /// White space or a comment comes before it.
    pub spaced: bool,
}

/// The tokens of a piece of source, without its comments.
pub fn tokens(mut rest: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let before = rest.len();
        loop {
            rest = rest.trim_start();
            rest = match rest.as_bytes() {
                [b'/', b'/', ..] => rest.split_once(['\n', '\r'])?.1,
                [b'/', b'*', ..] => rest[2..].split_once("*/")?.1,
                _ => break,
            };
        }
        let spaced = rest.len() < before;
        let (text, after) = rest.split_at(token_length(rest)?);
        rest = after;
        Some(Token { text, spaced })
    })
}

fn token_length(text: &str) -> Option<usize> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let first = text.chars().next()?;
    Some(match text.as_bytes() {
        [b'"', inside @ ..] => {
            let mut escaped = false;
            let end = inside.iter().position(|&byte| {
                let ends = byte == b'"' && !escaped;
                escaped = byte == b'\\' && !escaped;
                ends
            });
            end.map_or(text.len(), |end| end + 2)
        }
        [b'\'', b'\\', _, b'\'', ..] => 4,
        [b'\'', _, b'\'', ..] => 3,
        _ if is_word(first) => text.find(|it| !is_word(it)).unwrap_or(text.len()),
        _ => first.len_utf8(),
    })
}

/// The start of a piece of source on one line, with `…` for what is left out.
pub fn quote(source: &str) -> String {
    quote_start(source).0
}

/// The same, with how many bytes of the source decided it.
fn quote_start(source: &str) -> (String, usize) {
    /// Where a token ends can depend on the next character.
    const LOOKAHEAD: usize = 4;
    let cut = |quoted: String, last: &str| {
        let end = last.as_ptr().addr() - source.as_ptr().addr() + last.len();
        (quoted + "…", end.max(QUOTED_CHARACTERS) + LOOKAHEAD)
    };
    let mut quoted = String::new();
    let mut room = QUOTED_CHARACTERS;
    let mut previous = "(";
    for token in tokens(source) {
        let hugs = matches!(token.text, "." | ")") || previous == "(";
        let space = (token.spaced && !hugs).then_some(' ');
        for character in space.into_iter().chain(token.text.chars()) {
            if room == 0 {
                return cut(quoted, token.text);
            }
            room -= 1;
            quoted.push(if character.is_control() {
                ' '
            } else {
                character
            });
        }
        if token.text == "{" && source.len() > QUOTED_CHARACTERS {
            return cut(quoted, token.text);
        }
        previous = token.text;
    }
    quoted.truncate(quoted.trim_end_matches(';').len());
    (quoted, usize::MAX)
}

impl Pcfg {
    pub fn show(&self, at: Location) -> ShownLocation<'_> {
        let file = &self.workspace.files[at.file];
        let position = file.position(at.offset);
        ShownLocation {
            file: &file.shown_path,
            line: position.line,
            column: position.column,
        }
    }

    /// Those of whole files come first. Callbacks come last: they are many, and lose no requirement.
    pub fn shown_gaps<'a>(
        &'a self,
        file_gaps: &'a [ShownGap],
    ) -> impl Iterator<Item = ShownGap<'a>> {
        let gaps = self.gaps.iter();
        let (callbacks, others): (Vec<_>, Vec<_>) =
            gaps.partition(|it| it.kind == GapKind::Callback);
        let own = others.into_iter().chain(callbacks).map(|gap| ShownGap {
            at: self.show(gap.location),
            kind: gap.kind.name(),
            reason: &gap.reason,
        });
        file_gaps.iter().copied().chain(own)
    }

    pub fn quote(&self, file: FileId, span: Span) -> String {
        self.workspace.read_start(file, span, quote_start)
    }

    /// The source under a span of a frame's function.
    pub fn text(&self, frame: FrameId, span: Span) -> &str {
        self.workspace.text(self.frames[frame].function.file, span)
    }

    /// A string literal of a frame's function, without its quotes.
    pub fn literal(&self, frame: FrameId, text: TextId) -> &str {
        let file = &self.workspace.files[self.frames[frame].function.file];
        self.text(frame, file.ir.texts[text])
    }

    pub fn local_name(&self, frame: FrameId, local: LocalId) -> Option<Name> {
        self.workspace
            .local_name(self.frames[frame].function, local)
    }

    /// `number`, which is written in a frame's function. See [`threadchart_ir::Detail`].
    pub fn number(&self, frame: FrameId, number: i32) -> i32 {
        self.workspace.note_numbers(self.frames[frame].function);
        number
    }

    /// Quotes an instruction, and leaves out a receiver so long that it would hide the method.
    pub fn quote_instruction(&self, at: InstructionRef) -> String {
        let instruction = self.workspace.instruction(at);
        let (file, span) = (at.function.file, instruction.span);
        let receiver = self.quote(file, Span::new(span.start, instruction.at));
        if receiver.ends_with('…') || receiver.len() > QUOTED_CHARACTERS * 2 / 3 {
            format!("…{}", self.quote(file, Span::new(instruction.at, span.end)))
        } else {
            self.quote(file, span)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::quote;

    #[test]
    fn a_quotation_is_one_line_without_comments() {
        let source = "queue // the inbox\n    .put(\n  /* why */ \"a // b\\\"\", '\"'\n);";
        assert_eq!(quote(source), r#"queue.put("a // b\"", '"')"#);
    }

    #[test]
    fn long_source_is_cut_between_characters() {
        assert_eq!(quote(&"é".repeat(100)), "é".repeat(64) + "…");
        let block = format!("synchronized (lock) {{ {} }}", "work(); ".repeat(20));
        assert_eq!(quote(&block), "synchronized (lock) {…");
    }

    #[test]
    fn unfinished_literals_and_comments_are_harmless() {
        assert_eq!(quote("f(\"a\u{1b}\\"), "f(\"a \\");
        assert_eq!(quote("f /* g"), "f");
        assert_eq!(quote("'é"), "'é");
    }
}
