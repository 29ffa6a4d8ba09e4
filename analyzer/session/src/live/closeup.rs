//! Finds the syntax errors of an edit to one function without parsing the file's others.
//!
//! Most keystrokes leave a line half typed, and the parser is slowest on text with errors.

use super::damage::errors;
use super::diff::changed_lines;
use super::sound::{Chooser, is_written_in_one_piece};
use threadchart_ir::Span;

impl Chooser<'_> {
    /// `None` if there are none, or the whole file must be parsed to tell.
    pub(super) fn errors_in_closeup(&self, text: &str) -> Option<Vec<Span>> {
        let changes = changed_lines(&self.last.text, text);
        let (first, last) = changes.first().zip(changes.last())?;
        let edited = first.old.to(last.old);
        let functions = self.last.ir.functions.iter();
        let outermost =
            functions.filter(|it| it.enclosing.is_none() && is_written_in_one_piece(it));
        let (touched, others): (Vec<_>, Vec<_>) = outermost
            .map(|it| it.span)
            .partition(|it| it.start <= edited.end && edited.start <= it.end);
        let spared: usize = others.iter().map(|it| it.text(&self.last.text).len()).sum();
        if !matches!(touched[..], [only] if only.contains(edited)) || spared < text.len() / 2 {
            return None;
        }
        let moved = |offset: u32| match offset < edited.end {
            true => offset,
            false => offset - last.old.end + last.new.end,
        };
        let errors_without = |text: &str, spans: &mut dyn Iterator<Item = Span>| {
            let ir = (self.lower)(&blanked(text, spans)?).ok()?;
            Some(Vec::from_iter(errors(&ir)))
        };
        let mut moved_others = (others.iter()).map(|it| Span::new(moved(it.start), moved(it.end)));
        let found = errors_without(text, &mut moved_others).filter(|it| !it.is_empty())?;
        // The errors may be old ones, or come of the blanking.
        let before = errors_without(&self.last.text, &mut others.into_iter())?;
        before.is_empty().then_some(found)
    }
}

fn blanked(text: &str, spans: impl Iterator<Item = Span>) -> Option<String> {
    let mut bytes = text.as_bytes().to_vec();
    for span in spans {
        bytes
            .get_mut(span.start as usize..span.end as usize)?
            .fill(b' ');
    }
    String::from_utf8(bytes).ok()
}
