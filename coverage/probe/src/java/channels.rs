//! Probes on queues, and on the creation of what threads share.

use super::calls::{Call, is_listed};
use super::runtime::QUEUES;
use super::watcher::{Step, Watcher};
use crate::draft::Meaning;
use threadchart_ir::FunctionKind;
use threadchart_pcfg::{Claim, ObjectKind};
use threadchart_resolve::{Flow, Making, TypeId};

const MESSAGES: &str = "add/1 addFirst addLast addAll/1 push offer offerFirst offerLast put/1 putFirst \
    putLast transfer tryTransfer poll pollFirst pollLast remove/0 removeFirst removeLast pop take \
    takeFirst takeLast drainTo exchange";
const NO_CHANNELS: &str = "ArrayDeque LinkedList PriorityQueue";

impl Watcher<'_, '_> {
    pub fn watch_channel(&mut self, call: &Call) {
        if !call.is(MESSAGES) {
            return;
        }
        let is_expected = call.step.operations(self.pcfg).any(|(_, object)| {
            let is_the_jdks =
                ["Queue", "Deque", "Exchanger"].map(|it| object.type_name.ends_with(it));
            object.kind == ObjectKind::Channel && is_the_jdks.contains(&true)
        });
        let types = &self.pcfg.declarations.types;
        let is_of_subclass = call.step.operations(self.pcfg).any(|(_, object)| {
            object.kind == ObjectKind::Channel && object.ty.is_some_and(|it| !is_listed(&types[it]))
        });
        if is_of_subclass && !call.is_redeclared {
            self.watch_own_queue(call);
        }
        if is_expected
            || is_of_subclass
            || call.is_on("Queue Exchanger") && !call.is_on(NO_CHANNELS)
        {
            self.watch_receiver(call, "queue");
        }
    }

    /// A queue is replaced by one that carries envelopes. Any other object only has its site noted.
    pub fn watch_creation(&mut self, step: &Step) {
        let Some(class) = self.class_made(step) else {
            return;
        };
        let info = &self.pcfg.declarations.types[class];
        let is_channel = info.name == "Exchanger" || QUEUES.iter().any(|it| info.name == it.0);
        let claim = self.pcfg.sharing.claims.of_types.get(class);
        let can_be_shared = info.kind.is_some()
            || info.name == "Object"
            || claim.is_some_and(|it| *it != Claim::None);
        if is_channel && is_listed(info) || can_be_shared && self.survey.tells_objects_apart {
            let site = self.draft.number(Meaning::Site(step.instruction.at));
            self.pass_result(step, "made", site);
        }
    }

    /// The class of a `new` that is written as one.
    pub fn class_made(&self, step: &Step) -> Option<TypeId> {
        let keyword = self.tokens.text(self.tokens.at(step.instruction.at));
        let is_written = keyword == "new" && step.function.kind != FunctionKind::MethodReference;
        step.flows().find_map(|flow| match flow {
            Flow::Make {
                what: Making::Instance(class),
                ..
            } if is_written => Some(*class),
            _ => None,
        })
    }
}
