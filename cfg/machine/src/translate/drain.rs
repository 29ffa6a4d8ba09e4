//! Finds where an iterator over a channel receives.

use super::scope::Scope;
use super::stages::repeated_callees;
use super::step::Objects;
use threadchart_ir::{Body, Callee, InstructionId, LocalId, Op};
use threadchart_pcfg::{Action, EventKind, Frame, Waits};

/// Adapters and consumers that can end an iteration while messages are left.
const STOPPERS: [&str; 15] = [
    "all",
    "any",
    "find",
    "find_map",
    "map_while",
    "next",
    "nth",
    "position",
    "scan",
    "take",
    "take_while",
    "try_fold",
    "try_for_each",
    "peek",
    "zip",
];

/// How many instructions after its own an iterator is followed.
const REACH: usize = 512;

pub(super) struct Drain {
    /// The loop head that the iterator feeds; else the first call that runs synchronising code for
    /// each item; else the call that makes the iterator.
    pub at: InstructionId,
    /// The call that makes the iterator.
    pub site: InstructionId,
    pub channels: Objects,
    pub waits: Waits,
    pub may_stop_early: bool,
}

impl Drain {
    pub fn all_in(scope: &Scope, frame: &Frame, body: &Body) -> Vec<Self> {
        let drains = frame.events.iter().filter_map(|event| match &event.kind {
            EventKind::Operation {
                action: Action::Drain(waits),
                objects,
            } => Some(Self {
                at: event.at,
                site: event.at,
                channels: scope.objects(objects),
                waits: *waits,
                may_stop_early: false,
            }),
            _ => None,
        });
        let drains = drains.filter(|drain| !drain.channels.is_empty());
        drains.map(|it| it.follow(scope, frame, body)).collect()
    }

    fn follow(mut self, scope: &Scope, frame: &Frame, body: &Body) -> Self {
        let own = &body.instructions[self.at].op;
        if matches!(own, Op::Next { .. }) {
            return self;
        }
        let runs_code = |at| {
            let first = frame.events.partition_point(|event| event.at < at);
            let events = frame.events[first..].iter().take_while(|it| it.at == at);
            events
                .flat_map(repeated_callees)
                .any(|&it| scope.inlines(it))
        };
        let mut iterators: Vec<LocalId> = own.dest().into_iter().collect();
        let mut consumer = None;
        let later = body
            .instructions
            .iter_enumerated()
            .skip(self.at.index() + 1);
        for (id, instruction) in later.take(REACH) {
            let op = &instruction.op;
            let is_fed = op.uses_any(|local| iterators.contains(&local));
            match op {
                _ if !is_fed => continue,
                Op::Next { .. } => return Self { at: id, ..self },
                Op::Assign { .. } | Op::Borrow { .. } => {}
                Op::Call {
                    callee: Callee::Method { name, .. },
                    ..
                } => {
                    consumer = consumer.or(runs_code(id).then_some(id));
                    self.may_stop_early |= STOPPERS.contains(&name.as_str());
                    // What follows works on the messages, not on the channel.
                    if name == "collect" {
                        break;
                    }
                }
                _ => continue,
            }
            iterators.extend(op.dest());
        }
        self.at = consumer.unwrap_or(self.at);
        self
    }
}
