//! The comment that silences a finding.

use super::Fix;
use crate::text::{line_start, span_in};
use threadchart_ir::Span;
use threadchart_pcfg::{Finding, tokens};

/// For the user to write over.
pub const REASON: &str = "TODO: say why this is safe";

/// It goes on a line of its own above. Where the finding's line starts inside a comment or a
/// string, it goes just before the finding.
pub fn comment(text: &str, finding: &Finding) -> Fix {
    let at = text.floor_char_boundary(finding.location.offset as usize);
    let start = line_start(text, at);
    let code = text[start..at].trim_start();
    let indentation = &text[start..at - code.len()];
    let words = format!("threadchart: allow({}) {REASON}", finding.rule);
    let (offset, inserted) = match starts_a_token(text, at - code.len()) {
        true => (start, format!("{indentation}// {words}{}", line_end(text))),
        false => (at, format!("/* {words} */ ")),
    };
    Fix {
        title: format!("Suppress {} here, with a reason", finding.rule),
        span: Span::new(offset as u32, offset as u32),
        text: inserted,
    }
}

fn starts_a_token(text: &str, offset: usize) -> bool {
    let mut starts = tokens(text).map(|it| span_in(text, it.text).start as usize);
    // The quotes that end a text block read as tokens of their own.
    starts.find(|&start| start >= offset) == Some(offset) && !text[offset..].starts_with('"')
}

/// That of the first line.
fn line_end(text: &str) -> &'static str {
    match text.find(['\n', '\r']).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}
