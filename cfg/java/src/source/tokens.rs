//! The tokens of an excerpt, for editing a file that does not parse.

use threadchart_ir::Span;
use threadchart_syntax::Excerpt;

const TAB_WIDTH: usize = 8;

/// A word, a quoted literal, or one character of punctuation.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    /// In the file. Empty if the token was inserted.
    pub span: Span,
    /// The indentation of its line.
    pub indent: usize,
    pub starts_line: bool,
    pub follows_space: bool,
}

pub struct Tokens<'a>(Vec<Token<'a>>);

/// Changes to a list of tokens, by index.
#[derive(Default)]
pub struct Edits {
    removed: Vec<usize>,
    inserted: Vec<(usize, &'static str)>,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_word_part)
    }

    pub fn is_name(&self) -> bool {
        self.is_word() && !self.text.starts_with(|first: char| first.is_ascii_digit())
    }

    /// The empty span where it ends.
    pub fn end(&self) -> Span {
        Span::new(self.span.end, self.span.end)
    }
}

fn is_word_part(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '$') || !letter.is_ascii()
}

/// The length of the token that starts `rest`.
fn token_length(rest: &str) -> usize {
    if !rest.starts_with('\'') {
        return rest
            .find(|letter| !is_word_part(letter))
            .unwrap_or(rest.len())
            .max(1);
    }
    super::scan::character_end(rest.as_bytes(), 0).unwrap_or(1)
}

fn width(line: &str) -> usize {
    let blanks = line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks.fold(0, |width, blank| match blank {
        b'\t' => (width / TAB_WIDTH + 1) * TAB_WIDTH,
        _ => width + 1,
    })
}

impl<'a> Tokens<'a> {
    pub fn new(file: &str, excerpt: &'a Excerpt) -> Self {
        let code = excerpt.text();
        let mut tokens = Vec::<Token>::new();
        let (mut end, mut indent) = (0, 0);
        while let rest = code[end..].trim_ascii_start()
            && !rest.is_empty()
        {
            let start = code.len() - rest.len();
            let follows_space = start > end;
            end = start + token_length(rest);
            let span = excerpt.origin(Span::new(start as u32, end as u32));
            let before = Span::new(tokens.last().map_or(0, |last| last.span.end), span.start);
            let line = before.text(file).rsplit_once(['\n', '\r']);
            if let Some((_, line)) = line {
                indent = width(line);
            }
            let starts_line = line.is_some() || tokens.is_empty();
            tokens.push(Token {
                text: &code[start..end],
                span,
                indent,
                starts_line,
                follows_space,
            });
        }
        Self(tokens)
    }

    /// The text of a token; empty before the first and past the last.
    pub fn text(&self, index: usize) -> &'a str {
        self.0.get(index).map_or("", |token| token.text)
    }

    pub fn text_before(&self, index: usize) -> &'a str {
        self.text(index.wrapping_sub(1))
    }

    pub fn apply(&mut self, mut edits: Edits) {
        edits.inserted.sort_by_key(|&(index, _)| index);
        let mut is_kept = vec![true; self.len()];
        edits
            .removed
            .into_iter()
            .for_each(|index| is_kept[index] = false);
        let mut inserted = edits.inserted.into_iter().peekable();
        let mut edited = Vec::with_capacity(self.len() + inserted.len());
        let mut is_after_edit = false;
        for (index, &token) in self.0.iter().enumerate() {
            let neighbour = self.0[index.saturating_sub(1)];
            while let Some((_, text)) = inserted.next_if(|&(before, _)| before == index) {
                edited.push(neighbour.followed_by(text));
                is_after_edit = true;
            }
            if is_kept[index] {
                edited.push(Token {
                    follows_space: token.follows_space || is_after_edit,
                    ..token
                });
            }
            is_after_edit = !is_kept[index];
        }
        if let Some(last) = self.0.last() {
            edited.extend(inserted.map(|(_, text)| last.followed_by(text)));
        }
        self.0 = edited;
    }

    pub fn excerpt(&self) -> Excerpt {
        excerpt_of(self.0.iter().copied())
    }
}

impl Token<'_> {
    /// A token that is not in the file, placed right after this one.
    pub fn followed_by(&self, text: &'static str) -> Token<'static> {
        Token {
            text,
            span: self.end(),
            indent: self.indent,
            starts_line: false,
            follows_space: true,
        }
    }
}

pub fn excerpt_of<'a>(tokens: impl Iterator<Item = Token<'a>>) -> Excerpt {
    let mut excerpt = Excerpt::default();
    for token in tokens {
        if token.follows_space {
            excerpt.separate();
        }
        if token.text.len() == (token.span.end - token.span.start) as usize
            && token.text != super::STRING
        {
            excerpt.copy(token.text, token.span.start);
        } else {
            excerpt.stand_in(token.text, token.span);
        }
    }
    excerpt
}

impl<'a> std::ops::Deref for Tokens<'a> {
    type Target = [Token<'a>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl std::ops::DerefMut for Tokens<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Edits {
    pub fn remove(&mut self, indices: impl IntoIterator<Item = usize>) {
        self.removed.extend(indices);
    }

    pub fn insert_before(&mut self, index: usize, text: &'static str) {
        self.inserted.push((index, text));
    }
}
