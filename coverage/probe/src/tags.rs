//! The tags that say which definitions a message was made from.
//!
//! Each definition of each send is one bit. Callers offer their bits to the function that they call,
//! and the last offer, to the send, travels with the message.

use rustc_hash::FxHashMap;
use threadchart_criteria::{Aim, Requirement, Route, Sending};
use threadchart_ir::{InstructionRef, Name, Workspace};
use xxhash_rust::xxh3::xxh3_64;

/// The bits above these name the send, in case another takes the offer first.
const DEFINITION_BITS: usize = 48;

#[derive(Default)]
pub struct Tags {
    /// The bit of each send's first definition. Sends that one function passes on to have their own.
    firsts: FxHashMap<InstructionRef, usize>,
}

impl Tags {
    pub fn new(workspace: &Workspace, requirements: &[Requirement]) -> Self {
        let (mut tags, mut taken) = (Self::default(), FxHashMap::<Name, usize>::default());
        for sending in requirements.iter().filter_map(route).map(|it| &it.sending) {
            tags.firsts.entry(send_of(sending)).or_insert_with(|| {
                let callees = sending.passings.iter().filter_map(|it| it.callee);
                let names = callees.map(|it| workspace.function(it).name);
                let first = names.clone().filter_map(|it| taken.get(&it).copied()).max();
                let first = first.unwrap_or(0);
                taken.extend(names.map(|it| (it, first + sending.definitions)));
                first
            });
        }
        tags
    }

    /// 0 for a definition that has no room.
    pub fn bit(&self, sending: &Sending, definition: usize) -> u64 {
        let bit = self
            .firsts
            .get(&send_of(sending))
            .map(|first| first + definition);
        bit.filter(|&it| it < DEFINITION_BITS)
            .map_or(0, |it| 1 << it)
    }

    pub fn all_bits(&self, sending: &Sending) -> u64 {
        (0..sending.definitions).fold(0, |all, it| all | self.bit(sending, it))
    }

    /// Whether a message with this tag is one that the route asks for.
    pub fn shows(&self, route: &Route, tag: u64) -> bool {
        route.is_certain()
            || tag >> DEFINITION_BITS == signature(&route.sending) >> DEFINITION_BITS
                && tag & self.bit(&route.sending, route.definition) != 0
    }
}

pub fn route(requirement: &Requirement) -> Option<&Route> {
    match requirement.aim.as_deref()? {
        Aim::Message(route) => Some(route),
        _ => None,
    }
}

/// The upper bits of a send's tags. They stay positive as a Java `long`.
pub fn signature(sending: &Sending) -> u64 {
    let send = send_of(sending);
    let place = send.function.function.index() * 251 + send.instruction.index();
    (place as u64 % 0x7fff + 1) << DEFINITION_BITS
}

/// The key of what is offered to functions of this name. Overriding ones share it.
pub fn argument_key(function: Name) -> u32 {
    (xxh3_64(function.as_bytes()) as u32 >> 3 << 2) + 1
}

/// The key of the message that functions of this name return.
pub fn result_key(function: Name) -> u32 {
    argument_key(function) + 1
}

fn send_of(sending: &Sending) -> InstructionRef {
    sending.passings[0].call
}
