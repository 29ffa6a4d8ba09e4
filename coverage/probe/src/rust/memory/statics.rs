//! Gates before the reads and writes of a `static mut`.

use super::access::Access;
use crate::draft::{Draft, Meaning};
use crate::insertions::Layer;
use crate::rust::RUNTIME;
use threadchart_ir::{Op, Place, Span};
use threadchart_pcfg::tokens;
use xxhash_rust::xxh3::xxh3_64;

/// The name becomes a place that is reached through the gate. `None` if this is no such access.
pub fn gate(draft: &mut Draft, access: &Access) -> Option<()> {
    let (at, text) = (access.instruction.at, &draft.file.text);
    let (Op::Read { place, .. } | Op::Write { place, .. }) = access.instruction.op else {
        return None;
    };
    let Place::Named(path) = place else {
        return None;
    };
    let mut words = tokens(&text[at as usize..]).map(|it| it.text);
    let (name, sequel) = (words.next()?, [words.next()?, words.next()?, words.next()?]);
    let start = access.instruction.span.start.min(at);
    let before = text[..start as usize].trim_end();
    let is_plain = name == path.name.as_str()
        && text[start as usize..at as usize].chars().all(is_of_path)
        && !["&raw const", "&raw mut"]
            .iter()
            .any(|it| before.ends_with(it))
        && access.is_in_plain_code(draft);
    let part = match sequel {
        _ if !is_plain => return None,
        // Two threads may be at different items.
        ["[", ..] | [".", _, "[" | "."] => return None,
        [".", field, next] if next != "(" => xxh3_64(field.as_bytes()) as u16,
        _ => 0,
    };
    let whole = Span::new(start, at + name.len() as u32);
    let number = draft.number(Meaning::Site(at));
    let opening = format!("(*{RUNTIME}::steer::place({number},{part},::core::ptr::addr_of_mut!(");
    draft.wrap(whole, Layer::Operation, opening, ")))".into());
    draft.note_end(at, Ok(()));
    Some(())
}

fn is_of_path(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | ':')
}
