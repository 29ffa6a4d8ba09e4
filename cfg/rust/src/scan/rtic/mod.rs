//! Expands RTIC's `#[app]`: adds the contexts, resources and start-up code that the macro would.
//!
//! What is added is plain Rust over the library table's `rtic` types, so that nothing after the
//! scanner knows the framework.

mod application;
mod expansion;

use super::token::{Class, Token, Trees};
use super::{delimiters, fragment};
use application::Application;

/// The file's tokens with each application expanded; `None` if it has none.
pub(super) fn expand<'a>(tokens: &[Token<'a>]) -> Option<Vec<Token<'a>>> {
    let (mut output, mut copied, mut at) = (Vec::new(), 0, 0);
    while at < tokens.len() {
        let Some(body) = application_at(tokens, at) else {
            let is_module = tokens[at].text == "{" && tokens.text_at(at.wrapping_sub(2)) == "mod";
            at = if is_module { at + 1 } else { tokens.after(at) };
            continue;
        };
        let application = Application::read(tokens.inside(body));
        output.extend_from_slice(&tokens[copied..=body]);
        expansion::write(&application, &mut output);
        at = tokens.after(body);
        copied = at - 1;
    }
    if copied == 0 {
        return None;
    }
    output.extend_from_slice(&tokens[copied..]);
    delimiters::measure_groups(&mut output);
    Some(output)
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
