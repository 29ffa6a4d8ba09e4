//! Logs where each panic begins, so that catching it hides nothing.

use super::checks;
use crate::seen::Key;
use crate::{fact, test};
use std::panic;

/// How the panics begin that a verifier did not mean.
const ACCIDENTS: [&str; 7] = [
    "attempt to ",
    "index out of bounds",
    "range ",
    "slice index ",
    "called `Option::unwrap()`",
    "already ",
    "RefCell already ",
];
const LONGEST_DETAIL: usize = 120;

pub fn watch() {
    if std::thread::panicking() {
        return;
    }
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let payload = info.payload();
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message = owned.or(payload.downcast_ref::<&str>().copied());
        note(message.unwrap_or_default(), info.location());
        earlier(info);
    }));
}

fn note(message: &str, location: Option<&panic::Location>) {
    let first = message.lines().next().unwrap_or_default();
    let end = first.char_indices().nth(LONGEST_DETAIL);
    let detail = &first[..end.map_or(first.len(), |it| it.0)];
    match (checks::current(), location) {
        (Some(check), _) => {
            let is_meant = check.is_verifier && !ACCIDENTS.iter().any(|it| detail.starts_with(it));
            let keyword = if is_meant { "violated" } else { "crashed" };
            checks::report(check.number, keyword, detail);
        }
        (None, Some(at)) => {
            let (test, line, path) = (test::current(), at.line(), at.file());
            let key = Key::of([fact::PANIC, fact::pair(test, line), path.as_ptr() as u64]);
            fact::once(key, |log| {
                log.write(format_args!("panic {test} {line} {path}"))
            });
        }
        (None, None) => {}
    }
}
