//! Leaves out what the parser need not read: comments, indentation, the inside of strings, and
//! most of a table of literals.

use memchr::{memchr2, memchr3, memmem};
use threadchart_ir::Span;
use threadchart_syntax::Excerpt;

/// What the parser sees of a string or a text block: one token, where a string would be three or
/// more. The grammar takes it for a character, but no real character looks like this.
pub const STRING: &str = "'\"\"'";

/// The longest character literal, `'\u005c\u005c'`, without its first quote.
const LONGEST_CHARACTER: usize = 13;

/// The code of `text`, and the starts of the comments and literals that never end.
pub fn strip(text: &str) -> (Excerpt, Vec<Span>) {
    let scanner = scan(text, None);
    (scanner.excerpt, scanner.unclosed)
}

/// The comments of a file, in order and with their delimiters.
pub fn comments(text: &str) -> Vec<Span> {
    scan(text, Some(Vec::new())).comments.unwrap_or_default()
}

fn scan(text: &str, comments: Option<Vec<Span>>) -> Scanner<'_> {
    let mut scanner = Scanner {
        text,
        excerpt: Excerpt::with_capacity(text.len() / 2),
        unclosed: Vec::new(),
        comments,
        copied: 0,
    };
    scanner.run();
    scanner
}

struct Scanner<'a> {
    text: &'a str,
    excerpt: Excerpt,
    unclosed: Vec<Span>,
    /// `None` unless they are wanted.
    comments: Option<Vec<Span>>,
    /// Everything before this offset is dealt with.
    copied: usize,
}

impl Scanner<'_> {
    fn run(&mut self) {
        let bytes = self.text.as_bytes();
        let comment_end = memmem::Finder::new("*/");
        let is_special =
            |byte: &u8| matches!(byte, b'\n' | b'\r' | b'{' | b'/' | b'"' | b'\'' | b'\\');
        let mut at = 0;
        while let Some(distance) = bytes[at..].iter().position(is_special) {
            at += distance;
            at = match &bytes[at..] {
                [b'\n' | b'\r', ..] => {
                    let line = self.skip(at, at);
                    if self.is_after_brace() {
                        self.skip_numbers(line)
                    } else {
                        line
                    }
                }
                [b'{', ..] => self.skip_numbers(at + 1),
                [b'/', b'/', rest @ ..] => {
                    let length = memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                    self.skip_comment(at, at + 2 + length)
                }
                [b'/', b'*', rest @ ..] => match comment_end.find(rest) {
                    Some(length) => self.skip_comment(at, at + length + 4),
                    None => self.skip_unclosed(at, bytes.len()),
                },
                [b'"', b'"', b'"', ..] => self.text_block(at),
                [b'"', ..] => self.string(at),
                [b'\'', ..] => {
                    character_end(bytes, at).unwrap_or_else(|| self.skip_unclosed(at, at + 1))
                }
                [b'\\', b'u', ..] => self.unicode_escape(at),
                [b'\\', b'"', ..] => at + 2,
                _ => at + 1,
            };
        }
        self.cut(bytes.len(), bytes.len());
    }

    /// Copies the code before `start`, and goes on at `end`.
    fn cut(&mut self, start: usize, end: usize) {
        self.excerpt
            .copy(&self.text[self.copied..start], self.copied as u32);
        self.copied = end;
    }

    /// Puts one space in place of a range and the white space after it.
    fn skip(&mut self, start: usize, end: usize) -> usize {
        let end = self.text.len() - self.text[end..].trim_ascii_start().len();
        self.cut(start, end);
        if !self.excerpt.text().ends_with(' ') {
            self.excerpt.separate();
        }
        end
    }

    fn skip_comment(&mut self, start: usize, end: usize) -> usize {
        if let Some(comments) = &mut self.comments {
            comments.push(Span::new(start as u32, end as u32));
        }
        self.skip(start, end)
    }

    fn skip_unclosed(&mut self, start: usize, end: usize) -> usize {
        self.unclosed
            .push(Span::new(start as u32, start as u32 + 1));
        self.skip(start, end)
    }

    fn string(&mut self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let mut at = start + 1;
        loop {
            at += memchr3(b'"', b'\n', b'\r', &bytes[at..]).unwrap_or(bytes.len() - at);
            if bytes.get(at) != Some(&b'"') {
                // What ends the line most likely ends the statement too.
                let end = start
                    + self.text[start..at]
                        .trim_end_matches([')', ';', ',', '{', ' '])
                        .len();
                self.unclosed.push(Span::new(start as u32, end as u32));
                return self.stand_in(STRING, start, end);
            }
            if !is_escaped(bytes, at) {
                return self.closed_string(start, at + 1);
            }
            at += 1;
        }
    }

    /// The strings that open a table, and those in the middle of `"a" + "b" + …`, add nothing.
    fn closed_string(&mut self, start: usize, end: usize) -> usize {
        self.cut(start, start);
        let rest = self.text[end..].trim_ascii_start();
        let is_needless = match rest.as_bytes() {
            [b',', ..] => self.is_after_brace(),
            [b'+', ..] => {
                let code = self.excerpt.text().trim_ascii_end();
                code.strip_suffix('+')
                    .is_some_and(|left| left.trim_ascii_end().ends_with(STRING))
            }
            _ => false,
        };
        if is_needless {
            self.skip(start, self.text.len() - rest.len() + 1)
        } else {
            self.stand_in(STRING, start, end)
        }
    }

    /// Leaves out the `1, -2, (byte) 0x3f,` that follows a `{`, where only an array can have it.
    fn skip_numbers(&mut self, start: usize) -> usize {
        let mut end = start;
        loop {
            let item = self.text[end..].trim_ascii_start();
            let item = item
                .strip_prefix("(byte)")
                .unwrap_or(item)
                .trim_start_matches([' ', '-']);
            if !item.starts_with(|first: char| first.is_ascii_digit()) {
                break;
            }
            let after =
                item.trim_start_matches(|part: char| part.is_ascii_alphanumeric() || part == '.');
            match after.strip_prefix(',') {
                Some(rest) => end = self.text.len() - rest.len(),
                None => break,
            }
        }
        if end == start {
            start
        } else {
            self.skip(start, end)
        }
    }

    fn is_after_brace(&self) -> bool {
        self.excerpt.text().trim_ascii_end().ends_with('{')
    }

    fn text_block(&mut self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let mut quotes = memchr::memchr_iter(b'"', &bytes[start + 3..]).map(|at| start + 3 + at);
        match quotes.find(|&at| bytes[at..].starts_with(b"\"\"\"") && !is_escaped(bytes, at)) {
            Some(at) => self.stand_in(STRING, start, at + 3),
            None => self.skip_unclosed(start, start + 3),
        }
    }

    fn stand_in(&mut self, text: &str, start: usize, end: usize) -> usize {
        self.cut(start, end);
        self.excerpt
            .stand_in(text, Span::new(start as u32, end as u32));
        end
    }

    /// `\u00e9` in a name, which the grammar does not read.
    fn unicode_escape(&mut self, start: usize) -> usize {
        let rest = self.text[start + 1..].trim_start_matches('u');
        let code = rest
            .get(..4)
            .and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let Some(letter) = code.and_then(char::from_u32) else {
            return start + 1;
        };
        let end = self.text.len() - rest.len() + 4;
        self.stand_in(letter.encode_utf8(&mut [0; 4]), start, end)
    }
}

/// The offset after the character literal that opens at `start`.
pub fn character_end(bytes: &[u8], start: usize) -> Option<usize> {
    (start + 1..bytes.len())
        .take(LONGEST_CHARACTER)
        .take_while(|&at| !matches!(bytes[at], b'\n' | b'\r'))
        .find(|&at| bytes[at] == b'\'' && !is_escaped(bytes, at))
        .map(|close| close + 1)
}

fn is_escaped(bytes: &[u8], at: usize) -> bool {
    let backslashes = bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\');
    backslashes.count() % 2 == 1
}
