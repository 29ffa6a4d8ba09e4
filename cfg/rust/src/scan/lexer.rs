//! Splits text into tokens, leaving out comments and white space.

use super::token::{Class, Hygiene, Token};
use threadchart_ir::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strings {
    MaySpanLines,
    /// Unless a backslash continues them.
    EndWithLine,
}

pub struct Lexer<'a> {
    text: &'a str,
    strings: Strings,
    at: usize,
    /// After a dot, `0.1` is two fields.
    after_dot: bool,
}

/// The comments of a file, in order and with their delimiters.
pub fn comments(text: &str) -> Vec<Span> {
    let mut lexer = Lexer::new(text, Strings::MaySpanLines);
    let mut comments = Vec::new();
    loop {
        while let Some(start) = lexer.skip_comment() {
            comments.push(Span::new(start as u32, lexer.at as u32));
        }
        if lexer.next().is_none() {
            return comments;
        }
    }
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, strings: Strings) -> Self {
        let code = text.trim_start_matches('\u{feff}');
        let mut lexer = Self {
            text,
            strings,
            at: text.len() - code.len(),
            after_dot: false,
        };
        let shebang = code.strip_prefix("#!");
        if shebang.is_some_and(|rest| !rest.trim_start().starts_with('[')) {
            lexer.skip_line();
        }
        lexer
    }

    fn byte(&self, ahead: usize) -> u8 {
        self.rest().get(ahead).copied().unwrap_or(0)
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or(&[])
    }

    fn skip_while(&mut self, keep: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| keep(byte)).count();
    }

    fn skip_line(&mut self) {
        self.at += memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
    }

    fn skip_blanks(&mut self) {
        while self.skip_comment().is_some() {}
    }

    /// Skips white space, and then a comment if one starts there. Gives that start.
    fn skip_comment(&mut self) -> Option<usize> {
        self.skip_while(|byte| byte <= b' ');
        let start = self.at;
        match self.rest() {
            [b'/', b'/', ..] => self.skip_line(),
            [b'/', b'*', ..] => self.skip_block_comment(),
            _ => return None,
        }
        Some(start)
    }

    fn skip_block_comment(&mut self) {
        let mut depth = 0;
        loop {
            match self.rest() {
                [] => return,
                [b'/', b'*', ..] => (depth, self.at) = (depth + 1, self.at + 2),
                [b'*', b'/', ..] => (depth, self.at) = (depth - 1, self.at + 2),
                _ => self.at += 1,
            }
            if depth == 0 {
                return;
            }
        }
    }

    fn word(&mut self) -> Class {
        let start = self.at;
        self.skip_while(is_word_byte);
        match (&self.text.as_bytes()[start..self.at], self.byte(0)) {
            (b"b" | b"c", b'"') => self.string(),
            (b"b", b'\'') => self.character_or_lifetime(),
            (b"r", b'#') if is_word_byte(self.byte(1)) => {
                self.at += 1;
                self.skip_while(is_word_byte);
                Class::Word
            }
            (b"r" | b"br" | b"cr", b'"' | b'#') => self.raw_string(),
            _ => Class::Word,
        }
    }

    fn string(&mut self) -> Class {
        let start = self.at;
        self.at += 1;
        while let Some(found) = memchr::memchr3(b'"', b'\\', b'\n', self.rest()) {
            self.at += found + 1;
            match self.text.as_bytes()[self.at - 1] {
                b'"' => return Class::Text,
                b'\\' => self.at += 1 + usize::from(self.byte(0) == b'\r' && self.byte(1) == b'\n'),
                _ if self.strings == Strings::EndWithLine => break,
                _ => {}
            }
        }
        // With no end, the quote alone is the error.
        self.at = start + 1;
        Class::Punctuation
    }

    fn raw_string(&mut self) -> Class {
        let hashes = self.rest().iter().take_while(|&&byte| byte == b'#').count();
        if self.byte(hashes) != b'"' {
            return Class::Word;
        }
        let (fence, body) = (&self.rest()[..hashes], &self.rest()[hashes + 1..]);
        let end = memchr::memchr_iter(b'"', body).find(|&at| body[at + 1..].starts_with(fence));
        self.at += hashes + 1 + end.map_or(body.len(), |end| end + 1 + hashes);
        end.map_or(Class::Punctuation, |_| Class::Text)
    }

    fn character_or_lifetime(&mut self) -> Class {
        self.at += 1;
        let first = self.text.ceil_char_boundary(self.at + 1) - self.at;
        if self.byte(0) == b'\\' {
            self.at = self.text.ceil_char_boundary(self.at + 2);
            self.skip_while(|byte| is_word_byte(byte) || matches!(byte, b'{' | b'}'));
            self.at += usize::from(self.byte(0) == b'\'');
            Class::Literal
        } else if self.byte(first) == b'\'' {
            self.at += first + 1;
            Class::Literal
        } else {
            self.skip_while(is_word_byte);
            Class::Lifetime
        }
    }

    fn number(&mut self) -> Class {
        let is_hexadecimal = self.rest().starts_with(b"0x");
        self.skip_while(is_word_byte);
        let next = self.byte(1);
        let has_fraction = next.is_ascii_digit() || next != b'.' && !is_word_byte(next);
        if self.byte(0) == b'.' && has_fraction && !self.after_dot {
            self.at += 1;
            self.skip_while(is_word_byte);
        }
        let in_exponent = matches!(self.text.as_bytes()[self.at - 1], b'e' | b'E');
        if in_exponent && !is_hexadecimal && matches!(self.byte(0), b'+' | b'-') {
            let is_suffix = self.text[..self.at].ends_with("size");
            if !is_suffix {
                self.at += 1;
                self.skip_while(is_word_byte);
            }
        }
        Class::Literal
    }

    fn punctuation(&mut self) -> Class {
        let (class, length) = match self.rest() {
            [b'(' | b'[' | b'{', ..] => (Class::Open, 1),
            [b')' | b']' | b'}', ..] => (Class::Close, 1),
            [b'.', b'.', b'.' | b'=', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => {
                (Class::Punctuation, 3)
            }
            [b'-' | b'=', b'>', ..] => (Class::Punctuation, 2),
            [first, b'=', ..] if b"+-*/%^&|=!<>".contains(first) => (Class::Punctuation, 2),
            [first, second, ..] if first == second && b":.&|<>".contains(first) => {
                (Class::Punctuation, 2)
            }
            _ => (Class::Punctuation, 1),
        };
        self.at += length;
        class
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_blanks();
        let start = self.at;
        let class = match *self.rest().first()? {
            b'0'..=b'9' => self.number(),
            b'"' => self.string(),
            b'\'' => self.character_or_lifetime(),
            byte if is_word_byte(byte) => self.word(),
            _ => self.punctuation(),
        };
        let text = &self.text[start..self.at];
        self.after_dot = text == ".";
        Some(Token {
            text,
            offset: start as u32,
            width: 1,
            class,
            hygiene: Hygiene::FILE,
        })
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
