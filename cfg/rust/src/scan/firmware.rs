//! Expands the macros by which firmware makes channels and static objects.

use super::delimiters::measure_groups;
use super::fragment;
use super::invocation::Invocation;
use super::quote::quote;
use super::token::{Token, Trees};

/// The expression that the macro stands for, if it is one of these.
pub(super) fn expand<'a>(invocation: &Invocation<'_, 'a>) -> Option<Vec<Token<'a>>> {
    let (arguments, offset) = (invocation.arguments, invocation.span.start);
    let after_type =
        |start| Some(arguments.starting_at(fragment::written_type(arguments, start)? + 1));
    let mut tokens = match invocation.name() {
        "make_channel" => {
            let capacity = after_type(0)?.separated(",").next()?;
            quote("rtic_sync::channel::Channel::make($0)", offset, &[capacity])
        }
        "make_signal" => quote("rtic_sync::signal::Signal::make()", offset, &[]),
        "make_watch" => quote("rtic_sync::watch::Watch::make()", offset, &[]),
        "make_static" => arguments[..fragment::expression(arguments, 0)?].to_vec(),
        "singleton" => {
            let value = match arguments.text_at(0) == ":" || arguments.text_at(1) == ":" {
                true => after_type(arguments.until(0, &[":"]) + 1)?,
                false => arguments,
            };
            value[..fragment::expression(value, 0)?].to_vec()
        }
        _ => return None,
    };
    measure_groups(&mut tokens);
    Some(tokens)
}
