//! From the text of a file to its syntax tree.
//!
//! A sound file is scanned, and parsed once with its simple [`phrases`] set aside. Otherwise its
//! tokens are edited and it is parsed again: first [`recent`] syntax is respelled and [`brackets`]
//! are balanced; then, if the parser's own recovery still disturbs the nesting, broken statements
//! are [`sift`]ed out.

mod brackets;
mod phrases;
mod recent;
mod scan;
mod sift;
mod tokens;

pub use recent::{ALTERNATIVES, CONSTRUCTOR, DOT};
pub use scan::{STRING, comments};

use std::sync::LazyLock;
use threadchart_ir::{Span, SyntaxGap};
use threadchart_syntax::{Excerpt, Node, Parser, Refusal, Tree};
use tokens::Tokens;

const STATEMENT_ENDS: [char; 3] = [';', '{', '}'];

static PARSER: LazyLock<Parser> = LazyLock::new(|| Parser::new(&crate::grammar()));

pub fn parse(text: &str) -> Result<(Tree, Vec<SyntaxGap>), Refusal> {
    let (excerpt, mut errors) = scan::strip(text);
    let sketch = phrases::sketch(excerpt.text());
    let mut tree = PARSER.parse_sketch(excerpt, sketch)?;
    if tree.errors().next().is_some() {
        tree = mend(text, tree.excerpt(), &mut errors)?;
        errors.extend(tree.errors().map(Node::span));
    }
    Ok((tree, gaps(text, errors)))
}

fn mend(text: &str, excerpt: &Excerpt, errors: &mut Vec<Span>) -> Result<Tree, Refusal> {
    let mut tokens = Tokens::new(text, excerpt);
    recent::respell(&mut tokens);
    brackets::balance(&mut tokens, errors);
    let tree = PARSER.parse(tokens.excerpt())?;
    if !tree.errors().any(disturbs_nesting) {
        return Ok(tree);
    }
    sift::sift(&mut tokens, errors);
    PARSER.parse(tokens.excerpt())
}

/// Whether the parser's recovery reached past one plain statement, or into the header of a block.
fn disturbs_nesting(error: Node) -> bool {
    let rest = &error.tree().excerpt().text()[error.range().start as usize..];
    let is_made_up_brace = error.kind() == PARSER.kind("}");
    is_made_up_brace
        || error.text().contains(STATEMENT_ENDS)
        || rest.matches(STATEMENT_ENDS).next() == Some("{")
}

/// One gap for all the errors that share a statement or a line.
fn gaps(text: &str, mut errors: Vec<Span>) -> Vec<SyntaxGap> {
    let are_apart =
        |between: &str| between.contains(STATEMENT_ENDS) && between.contains(['\n', '\r']);
    let mut gaps = Vec::<SyntaxGap>::new();
    errors.sort_unstable();
    for span in errors {
        match gaps.last_mut() {
            Some(last)
                if !are_apart(
                    Span::new(
                        text.floor_char_boundary((last.span.end as usize).saturating_sub(1)) as u32,
                        span.start,
                    )
                    .text(text),
                ) =>
            {
                last.span = last.span.to(span);
            }
            _ => gaps.push(SyntaxGap {
                span,
                reason: SyntaxGap::ERROR.to_owned(),
            }),
        }
    }
    gaps
}
