//! How a justification knows that its code has changed.

use serde::Deserialize;
use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use threadchart_criteria::Requirement;
use threadchart_ir::{Function, Location, SourceFile, Span, Workspace};
use threadchart_pcfg::tokens;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A hash of whole functions, since why a line cannot run is written around it. Comments and layout
/// do not count. Stamps are kept in users' files, so this hash can never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Stamp(u32);

impl Stamp {
    /// Of the functions in which the requirements have a place.
    pub(super) fn of<'a>(
        workspace: &Workspace,
        requirements: impl IntoIterator<Item = &'a Requirement>,
    ) -> Self {
        let places = requirements.into_iter().flat_map(|it| {
            let via = it.via.into_iter().flatten();
            it.ends().chain(via)
        });
        let code = |at: Location| (at.file, code_around(&workspace.files[at.file], at.offset));
        let spans: BTreeSet<_> = places.map(code).collect();
        let texts = spans
            .iter()
            .map(|&(file, span)| span.text(&workspace.files[file].text));
        let hashes: BTreeSet<_> = texts.map(hash).collect();
        let mix = |all, one: &u64| xxh3_64_with_seed(&one.to_le_bytes(), all);
        Self(hashes.iter().fold(0, mix) as u32)
    }
}

/// A closure counts as part of the function around it.
fn code_around(file: &SourceFile, offset: u32) -> Span {
    let holds = |it: &&Function| (it.span.start..it.span.end).contains(&offset);
    let around = file.ir.functions.iter().filter(holds);
    let innermost = around.min_by_key(|it| it.span.end - it.span.start);
    let outwards = std::iter::successors(innermost, |it| Some(&file.ir.functions[it.enclosing?]));
    let whole_file = Span::new(0, file.text.len() as u32);
    outwards.last().map_or(whole_file, |function| function.span)
}

/// Formatters add and remove the comma at the end of a list, and that after a block.
fn hash(code: &str) -> u64 {
    let code = code.replace("\r\n", "\n");
    let mut tokens = tokens(&code).map(|token| token.text).peekable();
    let (mut hash, mut previous) = (0, "");
    while let Some(token) = tokens.next() {
        let closes = matches!(tokens.peek(), Some(&(")" | "]" | "}" | ">" | "{")));
        if token != "," || !(closes || previous == "}") {
            hash = xxh3_64_with_seed(token.as_bytes(), hash);
        }
        previous = token;
    }
    hash
}

impl fmt::Display for Stamp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:08x}", self.0)
    }
}

impl FromStr for Stamp {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = u32::from_str_radix(text, 16)
            .ok()
            .filter(|_| text.len() == 8);
        let refusal = || format!("`{text}` is not a stamp, which has 8 hexadecimal digits");
        number.map(Self).ok_or_else(refusal)
    }
}

impl TryFrom<String> for Stamp {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::hash;

    #[test]
    fn layout_and_comments_do_not_count_and_tokens_do() {
        let plain = hash("fn f() { g(a, -b, \"x\ny\") }");
        assert_eq!(
            hash("fn f() {\r\n  // why\r\n  g(\r\n a, -b, \"x\r\ny\",\r\n )\r\n}"),
            plain
        );
        assert_ne!(hash("fn f() { g(a -b, \"x\ny\") }"), plain);
        assert_ne!(hash("fn f() { g(a, -b, \"x y\") }"), plain);
    }
}
