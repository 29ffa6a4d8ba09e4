//! A called name that is being typed or rubbed out, as in `lock.unlo();`. It parses, but names nothing.

use super::damage::Successor;
use super::diff::is_word;
use rayon::prelude::*;
use threadchart_ir::{Name, Op, SourceFile, Span};
use threadchart_pcfg::Pcfg;

impl Successor<'_> {
    /// Only if nothing else has changed, so that holding it back can hide no other edit. `is_typing`
    /// says that the text before this one was half typed too.
    pub fn half_name(&self, known: &Pcfg, is_typing: bool) -> Option<Span> {
        let (old, span) = changed_word(&self.last.text, self.text)?;
        let new = span.text(self.text);
        if !is_typing && !old.starts_with(new) && !new.starts_with(old) {
            return None;
        }
        let bodies = self.ir.functions.iter().map(|it| &it.body);
        let there = (bodies.flat_map(|it| &it.instructions)).filter(|it| it.at == span.start);
        let (name, arguments) = there.map(|it| &it.op).find_map(|op| match op {
            Op::Call { arguments, .. } => {
                Some((op.called_name().filter(|it| *it == new)?, arguments.len()))
            }
            _ => None,
        })?;
        let (library, files) = (&known.library, &known.workspace.files.raw);
        let is_listed = library.types.indices().any(|of| {
            let method = library.method(of, name, arguments);
            method.or(library.function(of, name, arguments)).is_some()
        });
        let any_name = |fits: &(dyn Fn(Name) -> bool + Sync)| {
            files.par_iter().any(|file| names_in(file).any(fits))
        };
        (!is_listed && any_name(&|it| it.starts_with(new)) && !any_name(&|it| it == name))
            .then_some(span)
    }
}

/// The one word in which two texts differ: as it was, and where it is now.
fn changed_word<'t>(old: &'t str, new: &str) -> Option<(&'t str, Span)> {
    let alike = old.bytes().zip(new.bytes()).take_while(|it| it.0 == it.1);
    let before = &old[..old.floor_char_boundary(alike.count())];
    let start = before.trim_end_matches(is_word).len();
    let [old_rest, new_rest] = [old, new].map(|it| it[start..].trim_start_matches(is_word));
    let word = &old[start..old.len() - old_rest.len()];
    let span = Span::new(start as u32, (new.len() - new_rest.len()) as u32);
    (old_rest == new_rest && !word.is_empty()).then_some((word, span))
}

/// Those that it declares for functions, and those that it calls.
fn names_in(file: &SourceFile) -> impl Iterator<Item = Name> {
    file.ir.functions.iter().flat_map(|function| {
        let code = function.body.instructions.iter();
        code.filter_map(|it| it.op.called_name())
            .chain([function.name])
    })
}
