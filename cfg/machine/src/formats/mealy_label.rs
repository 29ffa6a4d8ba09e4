//! The `input/output` notation of Mealy transitions.

use std::fmt::Write;

/// The longest HTML entity that is decoded, such as `&#x10FFFF;`.
const LONGEST_ENTITY: usize = 10;

/// An input, and its outputs.
pub type Exchange = (String, Vec<String>);

#[derive(Clone, Copy)]
struct Glyph {
    character: char,
    /// It is escaped or within brackets, and so separates nothing.
    is_literal: bool,
}

/// A label, with escapes and entities decoded.
pub struct Label(Vec<Glyph>);

impl Label {
    pub fn plain(text: &str) -> Self {
        let mut glyphs = Vec::new();
        let mut rest = text;
        while let Some(mut glyph) = take_glyph(&mut rest) {
            if glyph.is('\\') {
                glyph = match take_glyph(&mut rest).map(|next| next.character) {
                    Some('n' | 'l' | 'r') => Glyph::bare('\n'),
                    escaped => Glyph::literal(escaped.unwrap_or('\\')),
                };
            }
            glyphs.push(glyph);
        }
        Self::with_brackets(glyphs)
    }

    /// Markup is dropped. A `<br/>` after a line with no slash stands for the slash.
    pub fn html(text: &str) -> Self {
        let mut glyphs = Vec::new();
        let mut first_break = None;
        let mut rest = text;
        while let Some(glyph) = take_glyph(&mut rest) {
            if glyph.is('<') {
                let (tag, after) = rest.split_once('>').unwrap_or((rest, ""));
                rest = after;
                let name = tag.split_whitespace().next().unwrap_or_default();
                let name = name.trim_end_matches('/').to_ascii_lowercase();
                if name == "br" {
                    first_break.get_or_insert(glyphs.len());
                }
                if name == "br" || name == "/tr" {
                    glyphs.push(Glyph::bare('\n'));
                }
            } else if glyph.character.is_control() {
                glyphs.push(Glyph::bare(' '));
            } else {
                glyphs.push(glyph);
            }
        }
        let mut label = Self::with_brackets(glyphs);
        if let Some(at) = first_break.filter(|&at| slashes(&label.0[..at]) == 0) {
            label.0[at] = Glyph::bare('/');
        }
        label
    }

    /// The transitions that it stands for, or what is wrong with it.
    pub fn exchanges(&self) -> Result<Vec<Exchange>, &'static str> {
        let mut exchanges = Vec::new();
        let lines = split_if(&self.0, &['\n'], |line| slashes(line) > 0);
        let parts = lines.into_iter();
        for part in parts.flat_map(|it| split_if(it, &[',', ';'], |part| slashes(part) == 1)) {
            let slash = part.iter().position(|glyph| glyph.is('/'));
            let slash =
                slash.ok_or("has no `/`; write `input/output`, or `input/` for no output")?;
            let inputs = symbols(&part[..slash], &[',', '|']);
            if inputs.is_empty() {
                return Err("has no input before its `/`");
            }
            let outputs = symbols(&part[slash + 1..], &[',']);
            exchanges.extend(inputs.into_iter().map(|input| (input, outputs.clone())));
        }
        Ok(exchanges)
    }

    /// Brackets that do not pair up are ordinary characters.
    fn with_brackets(mut glyphs: Vec<Glyph>) -> Self {
        let mut open = Vec::new();
        let mut spans: Vec<(usize, usize)> = Vec::new();
        for (at, glyph) in glyphs.iter().enumerate() {
            if glyph.is_any(&['(', '[', '{']) {
                open.push(at);
            } else if let Some(start) = open.pop_if(|_| glyph.is_any(&[')', ']', '}'])) {
                while spans.pop_if(|inner| inner.0 > start).is_some() {}
                spans.push((start, at));
            }
        }
        for (start, end) in spans {
            for glyph in &mut glyphs[start..=end] {
                glyph.is_literal = true;
            }
        }
        Self(glyphs)
    }
}

/// Text that [`Label::plain`] reads back as this one transition.
pub fn write_label<'a>(input: &str, outputs: impl Iterator<Item = &'a str>) -> String {
    let outputs = Vec::from_iter(outputs);
    let plain = format!("{input}/{}", outputs.join(","));
    let reads_back = Label::plain(&plain).exchanges().is_ok_and(
        |read| matches!(&read[..], [(first, second)] if first == input && *second == outputs),
    );
    if reads_back {
        return plain;
    }
    let outputs = Vec::from_iter(outputs.into_iter().map(escaped));
    format!("{}/{}", escaped(input), outputs.join(","))
}

fn escaped(symbol: &str) -> String {
    let mut text = String::new();
    for (at, character) in symbol.char_indices() {
        let is_at_edge = at == 0 || at + character.len_utf8() == symbol.len();
        if character.is_control() || character == '&' || is_at_edge && character.is_whitespace() {
            let _ = write!(text, "&#{};", u32::from(character));
            continue;
        }
        if "\\/,;|()[]{}".contains(character) {
            text.push('\\');
        }
        text.push(character);
    }
    text
}

impl Glyph {
    fn bare(character: char) -> Self {
        let is_literal = false;
        Self {
            character,
            is_literal,
        }
    }

    fn literal(character: char) -> Self {
        let is_literal = true;
        Self {
            character,
            is_literal,
        }
    }

    fn is(self, character: char) -> bool {
        self.is_any(&[character])
    }

    fn is_any(self, characters: &[char]) -> bool {
        !self.is_literal && characters.contains(&self.character)
    }

    fn is_blank(self) -> bool {
        !self.is_literal && self.character.is_whitespace()
    }
}

fn take_glyph(rest: &mut &str) -> Option<Glyph> {
    if rest.starts_with('&')
        && let Some(end) = rest.bytes().take(LONGEST_ENTITY).position(|it| it == b';')
        && let Ok(decoded) = quick_xml::escape::unescape(&rest[..=end])
    {
        let character = decoded.chars().next()?;
        *rest = &rest[end + 1..];
        return Some(Glyph::literal(character));
    }
    *rest = rest
        .strip_prefix('\r')
        .filter(|it| it.starts_with('\n'))
        .unwrap_or(rest);
    let character = rest.chars().next()?;
    *rest = &rest[character.len_utf8()..];
    Some(Glyph::bare(character))
}

fn slashes(glyphs: &[Glyph]) -> usize {
    glyphs.iter().filter(|glyph| glyph.is('/')).count()
}

/// The pieces between separators that are not blank, trimmed.
fn pieces<'a>(glyphs: &'a [Glyph], separators: &[char]) -> Vec<&'a [Glyph]> {
    let trimmed = glyphs
        .split(|it| it.is_any(separators))
        .filter_map(|piece| {
            let start = piece.iter().position(|glyph| !glyph.is_blank())?;
            let end = piece.iter().rposition(|glyph| !glyph.is_blank())?;
            Some(&piece[start..=end])
        });
    trimmed.collect()
}

/// The pieces if each is a transition of its own, and otherwise the whole.
fn split_if<'a>(
    glyphs: &'a [Glyph],
    separators: &[char],
    is_transition: impl Fn(&[Glyph]) -> bool,
) -> Vec<&'a [Glyph]> {
    let pieces = pieces(glyphs, separators);
    if !pieces.is_empty() && pieces.iter().all(|piece| is_transition(piece)) {
        pieces
    } else {
        vec![glyphs]
    }
}

fn symbols(glyphs: &[Glyph], separators: &[char]) -> Vec<String> {
    let shown = |glyph: &Glyph| if glyph.is('\n') { ' ' } else { glyph.character };
    let pieces = pieces(glyphs, separators).into_iter();
    pieces.map(|it| it.iter().map(shown).collect()).collect()
}
