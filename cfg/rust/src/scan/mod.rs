//! From a file's text to a tree of plain Rust, with notes on what the text no longer shows.

mod attribute;
mod builtin;
mod delegate;
mod delimiters;
mod firmware;
mod fragment;
mod invocation;
mod lexer;
mod macros;
mod phrases;
mod quote;
mod repair;
mod rewrite;
mod rtic;
mod rules;
mod select;
mod simplify;
mod token;
mod verbatim;
mod writer;

pub(crate) use attribute::{Attributes, Built, Visibility};
pub(crate) use builtin::Builtin;
pub use lexer::comments;
pub use macros::Macros;
pub(crate) use token::Hygiene;
pub(crate) use verbatim::{Extent, Group, Verbatim};

use crate::Options;
use repair::{Repair, Tolerance};
use rewrite::Rewriter;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;
use threadchart_ir::{Span, SyntaxGap};
use threadchart_syntax::{Parser, Refusal, Tree};
use token::Token;

/// Stands for `::` in a path, which the parser then reads as one word. It is as long as `::`, and
/// may be part of an identifier, but normalised text never has it.
pub(crate) const PATH_JOINT: &str = "\u{387}";

/// Stands for the `()` of `receiver.name()`, which the parser then reads as a field.
pub(crate) const NO_ARGUMENTS: &str = PATH_JOINT;

/// Stands for every string literal. The parser reads it as one token, a character.
pub(crate) const STRING: &str = "''";

/// What the scanner took out of the text. Keys are offsets in the parsed excerpt.
#[derive(Default)]
pub(crate) struct Notes<'a> {
    /// By the first token of what they stand on; inner attributes by the brace before them.
    pub attributes: FxHashMap<u32, Attributes>,
    /// The macros that were rewritten as calls, by their name.
    pub builtins: FxHashMap<u32, Builtin>,
    /// The words in the arguments of each macro that was not read, by its name.
    pub mentions: FxHashMap<u32, Vec<(&'a str, Hygiene)>>,
    /// The words and labels that come from the body of a macro.
    pub hygiene: FxHashMap<u32, Hygiene>,
    /// Blocks that stand for the statements of a macro, and so are no scope.
    pub spliced: FxHashSet<u32>,
    /// The names of the file's structs, whose patterns cannot fail.
    pub structs: FxHashSet<&'a str>,
    /// The invocations that may quote their arguments, or take them apart in ways that were not seen.
    pub untouchable: Vec<Span>,
    pub gaps: Vec<SyntaxGap>,
    pub unread_macros: Vec<Span>,
}

impl Notes<'_> {
    /// The key of the file's inner attributes.
    pub const FILE: u32 = u32::MAX;
}

/// A macro invocation: its offset in the file, and its name.
type Site<'a> = (u32, &'a str);

/// An invocation that was rewritten in the hope that the result would parse.
struct Guess<'a> {
    site: Site<'a>,
    /// The result, in the excerpt.
    range: Span,
}

/// How often a file is parsed again after wrong guesses.
const MAX_RETRIES: usize = 2;

static PARSER: LazyLock<Parser> = LazyLock::new(|| Parser::new(&crate::grammar()));

pub(crate) fn parse<'a>(
    text: &'a str,
    options: &Options<'a>,
) -> Result<(Tree, Notes<'a>), Refusal> {
    let (mut tokens, mut faults) = delimiters::token_trees(text)?;
    let (mut tree, mut notes) = parse_tokens(&tokens, options)?;
    for tolerance in [Tolerance::NarrowErrors, Tolerance::NoErrors] {
        if repair::has_wide_error(&tree) {
            let probe = |tokens: &[Token<'a>]| Some(parse_tokens(tokens, options).ok()?.0);
            let (repaired, removed) = Repair::run(&tokens, tolerance, &probe);
            (tree, notes) = parse_tokens(&repaired, options)?;
            tokens = repaired;
            faults.extend(removed);
        }
    }
    notes.gaps.extend(syntax_errors(text, &tree, faults));
    notes.gaps.sort_by_key(|gap| gap.span);
    notes.gaps.dedup_by_key(|gap| gap.span);
    Ok((tree, notes))
}

fn parse_tokens<'a>(
    tokens: &[Token<'a>],
    options: &Options<'a>,
) -> Result<(Tree, Notes<'a>), Refusal> {
    let mut unreadable = FxHashSet::default();
    let mut retries = 0;
    loop {
        let (excerpt, notes, guesses) = Rewriter::run(tokens, *options, &unreadable);
        let sketch = phrases::sketch(excerpt.text());
        let tree = PARSER.parse_sketch(excerpt, sketch)?;
        let wrong = wrong_guesses(&tree, &guesses);
        if wrong.is_empty() || retries == MAX_RETRIES {
            return Ok((tree, notes));
        }
        unreadable.extend(wrong);
        retries += 1;
    }
}

/// The innermost guesses that an error touches. An inner guess comes before the one around it.
fn wrong_guesses<'a>(tree: &Tree, guesses: &[Guess<'a>]) -> Vec<Site<'a>> {
    let mut edges: Vec<u32> = tree
        .errors()
        .flat_map(|error| [error.range().start, error.range().end.saturating_sub(1)])
        .collect();
    edges.sort_unstable();
    let mut wrong: Vec<&Guess> = Vec::new();
    for guess in guesses {
        let first = edges.partition_point(|&edge| edge < guess.range.start);
        let is_touched = edges.get(first).is_some_and(|&edge| edge < guess.range.end);
        if is_touched
            && wrong
                .last()
                .is_none_or(|inner| !guess.range.contains(inner.range))
        {
            wrong.push(guess);
        }
    }
    wrong.iter().map(|guess| guess.site).collect()
}

/// One gap for each run of errors that no line break divides.
fn syntax_errors(text: &str, tree: &Tree, mut spans: Vec<Span>) -> impl Iterator<Item = SyntaxGap> {
    spans.extend(tree.errors().map(|error| error.span()));
    spans.sort_unstable();
    spans.dedup_by(|next, run| {
        let joins = !Span::new(run.end, next.start).text(text).contains('\n');
        if joins {
            *run = run.to(*next);
        }
        joins
    });
    spans.into_iter().map(|span| SyntaxGap {
        span,
        reason: SyntaxGap::ERROR.to_owned(),
    })
}
