//! From the text of a file to its syntax tree.

mod scan;

pub use scan::STRING;

use std::cell::RefCell;
use threadchart_ir::SyntaxGap;
use threadchart_syntax::{Excerpt, Parser, Refusal, Tree};

pub const CONSTRUCTOR: &str = "·constructor";
pub const ALTERNATIVES: &str = "·alternatives";
pub const DOT: char = '·';

pub fn parse(text: &str) -> Result<(Tree, Vec<SyntaxGap>), Refusal> {
    let (excerpt, mut errors) = scan::strip(text);
    let tree = parse_excerpt(excerpt)?;
    errors.extend(tree.errors().map(|error| error.span()));
    let gaps = errors
        .into_iter()
        .map(|span| SyntaxGap {
            span,
            reason: "syntax error".into(),
        })
        .collect();
    Ok((tree, gaps))
}

fn parse_excerpt(excerpt: Excerpt) -> Result<Tree, Refusal> {
    thread_local! {
        static PARSER: RefCell<Parser> = RefCell::new(Parser::new(&crate::grammar()));
    }
    PARSER.with_borrow_mut(|parser| parser.parse(excerpt))
}
