//! Seeded edits of the kinds that people make inside a function, keystroke by keystroke.

use fastrand::Rng;
use std::ops::Range;
use threadchart_ir::{Function, Language, Op, SourceFile, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Task {
    /// Types a line of comment.
    Comment,
    /// Types a word into a string, or a digit onto a number.
    Literal,
    /// Renames a local in one edit, as an editor's command does.
    Rename,
    /// Types one of the function's own calls again, on a new line.
    Statement,
    DeleteLine,
    AddLocking,
    RemoveLocking,
    /// Rubs out the end of a called name, and types it again. Each state parses.
    Retype,
}

/// One message of an editor: replacements, each in the text that the one before it left.
pub type Keystroke = Vec<(Range<usize>, String)>;

const WORDS: [&str; 12] = [
    "the", "frame", "must", "arrive", "before", "next", "tick", "or", "we", "retry", "sûr",
    "unlock",
];

pub fn press(text: &mut String, keystroke: &Keystroke) {
    for (range, new) in keystroke {
        text.replace_range(range.clone(), new);
    }
}

impl Task {
    pub const ALL: [Self; 8] = [
        Self::Comment,
        Self::Literal,
        Self::Rename,
        Self::Statement,
        Self::DeleteLine,
        Self::AddLocking,
        Self::RemoveLocking,
        Self::Retype,
    ];

    /// `None` if the function has no place for it. The file must have its anatomy.
    pub fn keystrokes(
        self,
        file: &SourceFile,
        function: &Function,
        rng: &mut Rng,
    ) -> Option<Vec<Keystroke>> {
        let site = Site::new(file, function)?;
        match self {
            Self::Comment => {
                let words = (0..rng.usize(3..8)).map(|_| WORDS[rng.usize(..WORDS.len())]);
                let comment = format!("// {}", words.collect::<Vec<_>>().join(" "));
                Some(site.line_above(*rng.choice(&site.statements)?, &comment))
            }
            Self::Literal => site.literal(rng),
            Self::Rename => site.rename(rng),
            Self::Statement => {
                let call = site.line_with(rng, |it| it.contains('('))?;
                let line = call.text(site.text);
                Some(site.line_above(*rng.choice(&site.statements)?, line))
            }
            Self::DeleteLine => Some(site.delete_line(site.line_with(rng, |_| true)?)),
            Self::AddLocking => site.add_locking(rng),
            Self::RemoveLocking => site.remove_locking(rng),
            Self::Retype => site.retype(rng),
        }
    }
}

struct Site<'a> {
    file: &'a SourceFile,
    text: &'a str,
    function: &'a Function,
    /// Those that begin a line.
    statements: Vec<Span>,
}

impl<'a> Site<'a> {
    fn new(file: &'a SourceFile, function: &'a Function) -> Option<Self> {
        let text = file.text.as_str();
        let statements = function.body.anatomy.as_ref()?.statements.iter();
        let begins_line = |span: &Span| {
            text[..span.start as usize]
                .trim_end_matches([' ', '\t'])
                .ends_with('\n')
        };
        let statements: Vec<_> = statements.map(|it| it.span).filter(begins_line).collect();
        (!statements.is_empty()).then_some(Self {
            file,
            text,
            function,
            statements,
        })
    }

    fn indentation(&self, statement: Span) -> &'a str {
        let before = &self.text[..statement.start as usize];
        &before[before.trim_end_matches([' ', '\t']).len()..]
    }

    /// A statement that is all of one line, with its semicolon.
    fn line_with(&self, rng: &mut Rng, wanted: impl Fn(&str) -> bool) -> Option<Span> {
        let whole_line = |span: &Span| {
            let line = self.text[span.start as usize..].lines().next()?.trim_end();
            let whole = Span::new(span.start, span.start + line.len() as u32);
            (line.ends_with(';') && whole.contains(*span) && wanted(line)).then_some(whole)
        };
        rng.choice(
            self.statements
                .iter()
                .filter_map(whole_line)
                .collect::<Vec<_>>(),
        )
    }

    /// Enter, and then one character at a time.
    fn line_above(&self, statement: Span, line: &str) -> Vec<Keystroke> {
        let at = statement.start as usize;
        let enter = vec![(at..at, format!("\n{}", self.indentation(statement)))];
        std::iter::once(enter).chain(typed(at, line)).collect()
    }

    fn delete_line(&self, line: Span) -> Vec<Keystroke> {
        let start = line.start as usize - self.indentation(line).len() - 1;
        vec![vec![(start..line.end as usize, String::new())]]
    }

    fn literal(&self, rng: &mut Rng) -> Option<Vec<Keystroke>> {
        let strings = self.file.ir.texts.iter();
        let strings = strings.filter(|it| self.function.span.contains(**it));
        let strings = strings.filter(|it| self.text[it.end as usize..].starts_with('"'));
        let numbers = self
            .words()
            .filter(|it| self.text[it.clone()].parse::<u16>().is_ok_and(|it| it > 0));
        let places = strings.map(|it| (it.end as usize, " again"));
        let places: Vec<_> = places.chain(numbers.map(|it| (it.end, "5"))).collect();
        rng.choice(places)
            .map(|(at, more)| typed(at, more).collect())
    }

    fn rename(&self, rng: &mut Rng) -> Option<Vec<Keystroke>> {
        let locals = self
            .function
            .body
            .locals
            .iter()
            .filter(|it| it.captures.is_none());
        let names = locals.filter_map(|it| {
            it.name
                .filter(|name| it.span.text(self.text) == name.as_str())
        });
        let name = rng.choice(
            names
                .filter(|it| *it != "self" && *it != "this")
                .collect::<Vec<_>>(),
        )?;
        let is_use = |word: &Range<usize>| {
            self.text[word.clone()] == *name.as_str()
                && !self.text[..word.start].ends_with('.')
                && !self.text[word.end..].starts_with('(')
        };
        let mut uses: Vec<_> = self
            .words()
            .filter(is_use)
            .map(|it| (it, format!("{name}_now")))
            .collect();
        uses.reverse();
        Some(vec![uses])
    }

    fn add_locking(&self, rng: &mut Rng) -> Option<Vec<Keystroke>> {
        let line = self.line_with(rng, |_| true)?;
        if self.file.language == Language::Rust {
            let mut lines = self.text.lines().map(str::trim);
            let own = lines
                .find(|it| it.starts_with("let ") && it.contains(".lock()") && it.ends_with(';'));
            return Some(
                self.line_above(line, own.unwrap_or("let _guard = STATE.lock().unwrap();")),
            );
        }
        let (head, indentation) = ("synchronized (this) {", self.indentation(line));
        let mut keystrokes = self.line_above(line, head);
        let end = line.end as usize + head.len() + 1 + indentation.len();
        keystrokes.push(vec![(end..end, format!("\n{indentation}"))]);
        keystrokes.extend(typed(end + 1 + indentation.len(), "}"));
        Some(keystrokes)
    }

    fn remove_locking(&self, rng: &mut Rng) -> Option<Vec<Keystroke>> {
        if let Some(line) = self.line_with(rng, |it| it.contains("lock()")) {
            return Some(self.delete_line(line));
        }
        let blocks =
            (self.statements.iter()).filter(|it| it.text(self.text).starts_with("synchronized"));
        let start = rng.choice(blocks.collect::<Vec<_>>())?.start as usize;
        let head = start..start + self.text[start..].find('{')?;
        Some(vec![vec![(head, String::new())]])
    }

    fn retype(&self, rng: &mut Rng) -> Option<Vec<Keystroke>> {
        const LETTERS: usize = 3;
        let calls = self.function.body.instructions.iter();
        let calls: Vec<_> = calls
            .filter(|it| matches!(it.op, Op::Call { .. }))
            // An implied `super()` stands at the constructor's own name.
            .filter(|it| it.at != self.function.name_span.start)
            .collect();
        let at = rng.choice(calls)?.at as usize;
        let name = self
            .words()
            .find(|it| it.start == at && it.len() > LETTERS)?;
        let kept = name.end - LETTERS;
        let rubbed = (kept..name.end)
            .rev()
            .map(|at| vec![(at..at + 1, String::new())]);
        Some(
            rubbed
                .chain(typed(kept, &self.text[kept..name.end]))
                .collect(),
        )
    }

    /// Those of ASCII in the function.
    fn words(&self) -> impl Iterator<Item = Range<usize>> {
        let all = self.function.span.text(self.text);
        let words = all.split(|it: char| !it.is_alphanumeric() && it != '_');
        words
            .filter(|it| !it.is_empty() && it.is_ascii())
            .map(|word| {
                let start = word.as_ptr().addr() - self.text.as_ptr().addr();
                start..start + word.len()
            })
    }
}

fn typed(at: usize, text: &str) -> impl Iterator<Item = Keystroke> {
    (text.char_indices()).map(move |(offset, it)| vec![(at + offset..at + offset, it.to_string())])
}
