//! Expands RTIC's `#[app]`: adds the contexts, resources and start-up code that the macro would.
//!
//! What is added is plain Rust over the library table's `rtic` types, so that nothing after the
//! scanner knows the framework.

mod application;
mod expansion;

use super::rewrite::{Contents, Rewriter};
use super::token::{Class, Token, Trees};
use super::{delimiters, fragment};
use application::Application;

impl<'a> Rewriter<'_, 'a> {
    /// Writes the application whose attribute starts at `at`, and gives the index after it.
    pub(super) fn application(&mut self, tokens: &[Token<'a>], mut at: usize) -> Option<usize> {
        let body = application_at(tokens, at)?;
        while let Some(end) = self.set_aside(tokens, at) {
            at = end;
        }
        let end = tokens.after(body);
        let mut module = tokens[at..=body].to_vec();
        expansion::write(&Application::read(tokens.inside(body)), &mut module);
        module.push(tokens[end - 1]);
        delimiters::measure_groups(&mut module);
        crate::deeper(|| self.sequence(&module, Contents::Items));
        Some(end)
    }
}

/// The braces of the module, if `#[app(device = …)]` starts at `at`, perhaps in a `cfg_attr`.
fn application_at(tokens: &[Token], mut at: usize) -> Option<usize> {
    let is_attribute = |at| tokens.text_at(at) == "#" && tokens.text_at(at + 1) == "[";
    let attribute = is_attribute(at).then(|| tokens.inside(at + 1))?;
    let name = attribute.iter().position(|it| it.text == "app")?;
    let mut arguments = attribute.inside(name + 1).separated(",");
    arguments.find(|it| it.text_at(0) == "device")?;
    while is_attribute(at) {
        at = tokens.after(at + 1);
    }
    let keyword = fragment::visibility(tokens, at);
    (tokens.text_at(keyword) == "mod" && tokens.class_at(keyword + 2) == Some(Class::Open))
        .then_some(keyword + 2)
}
