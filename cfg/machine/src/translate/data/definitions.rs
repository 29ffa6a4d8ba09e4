//! Every moment at which a slot changes, and every choice that slots decide.

use super::index::{Holds, holds};
use super::methods::FOR_EACH;
use super::slot::{Facet, Hook, Path, Slot, Test};
use super::term::Term;
use super::values::{Values, runs};
use super::{calls_at, parameters_given};
use crate::Comparison;
use threadchart_ir::{Arm, InstructionId, LocalId, Op, Operand, SwitchKind, Terminator};
use threadchart_pcfg::{Action, Basis, EventKind, FrameId, Moment, ObjectId, Origin, Runs, Waits};

/// How many of a channel's messages are told apart. Those behind them are unknown.
const MOST_MESSAGES: u32 = 16;

pub struct Definition {
    /// `None` for the value at the start.
    pub at: Option<(FrameId, Hook)>,
    pub value: Term,
}

fn define(frame: FrameId, hook: Hook, value: Term) -> Definition {
    let at = Some((frame, hook));
    Definition { at, value }
}

fn at_start(value: Term) -> Definition {
    Definition { at: None, value }
}

impl Values<'_> {
    pub fn definitions(&self, slot: &Slot) -> Vec<Definition> {
        match *slot {
            Slot::Local(frame, local, facet) => self.of_local(frame, local, facet),
            Slot::Result(frame, facet) => self.of_result(frame, facet),
            Slot::Rounds(frame, at) => self.of_rounds((frame, at)),
            Slot::Span(frame, at) => {
                let length = self.range_of((frame, at)).map_or(Term::Unknown, |it| it.1);
                vec![define(frame, Hook::Loop(at), length)]
            }
            Slot::Datum(place, facet) => self.of_datum(slot, place, facet),
            Slot::Content(lock, ref path, facet) => self.of_content(slot, lock, path, facet),
            Slot::Message(channel, facet, ahead) => self.of_message(channel, facet, ahead),
            Slot::Backlog(_) => vec![at_start(0.into())],
        }
    }

    fn of_local(&self, frame: FrameId, local: LocalId, facet: Facet) -> Vec<Definition> {
        let (pcfg, mut all) = (self.pcfg, Vec::new());
        if pcfg.body(frame).parameters.contains(&local) {
            if pcfg.threads_entering(frame).next().is_some() {
                return Vec::new();
            }
            for &call in pcfg.callers_of(frame) {
                let (caller, at) = pcfg.moment(call);
                let given = parameters_given(pcfg, self.op((caller, at)), pcfg.event(call), frame);
                let value = given
                    .iter()
                    .find(|it| it.0 == local)
                    .map(|it| self.operand(caller, it.1, facet));
                all.push(define(
                    caller,
                    Hook::Call(at, frame),
                    value.unwrap_or(Term::Unknown),
                ));
            }
        }
        for &at in &self.locals(frame).0[local].definitions {
            match (self.op((frame, at)), self.message((frame, at), facet)) {
                (&Op::Next { more, .. }, _) if more == local => {
                    all.push(define(frame, Hook::After(at), self.has_more((frame, at))))
                }
                (_, Some(message)) => {
                    all.push(define(frame, Hook::Received(at), message));
                    all.push(define(frame, Hook::Missed(at), Term::Unknown));
                }
                (Op::Next { .. }, _) => all.push(define(
                    frame,
                    Hook::After(at),
                    self.item((frame, at), facet),
                )),
                _ => all.push(define(
                    frame,
                    Hook::After(at),
                    self.result((frame, at), facet),
                )),
            }
        }
        all
    }

    fn of_result(&self, frame: FrameId, facet: Facet) -> Vec<Definition> {
        let blocks = self.pcfg.body(frame).blocks.iter_enumerated();
        let returns = blocks.filter_map(|(id, block)| match block.terminator {
            Terminator::Return(value) => Some(define(
                frame,
                Hook::Return(id),
                self.operand(frame, value, facet),
            )),
            _ => None,
        });
        returns.collect()
    }

    /// The range that the loop at the instruction runs through, if it is written in its head.
    fn range_of(&self, at: Moment) -> Option<(Term, Term)> {
        let Op::Next { source, .. } = *self.op(at) else {
            return None;
        };
        self.pcfg.body(at.0).locals[source]
            .name
            .is_none()
            .then_some(())?;
        self.range((at.0, self.locals(at.0).only_definition(source)?))
    }

    /// Whether the loop at the instruction begins another round.
    fn has_more(&self, (frame, at): Moment) -> Term {
        let op = self.op((frame, at));
        let length = match (op, op.method()) {
            _ if self.range_of((frame, at)).is_some() => self.fold(Slot::Span(frame, at)),
            (&Op::Next { source, .. }, _) | (_, Some((source, _))) => {
                self.operand(frame, Operand::Local(source), Facet::LENGTH)
            }
            _ => Term::Unknown,
        };
        Term::from(Slot::Rounds(frame, at)).compare(Comparison::Less, &length)
    }

    fn item(&self, (frame, at): Moment, facet: Facet) -> Term {
        match self.range_of((frame, at)) {
            Some((start, _)) if facet == Facet::NUMBER => {
                start.settled().plus(&Slot::Rounds(frame, at).into())
            }
            _ => Term::Unknown,
        }
    }

    fn of_rounds(&self, (frame, at): Moment) -> Vec<Definition> {
        let next = Term::from(Slot::Rounds(frame, at)).plus(&1.into());
        let mut all = vec![define(frame, Hook::Loop(at), 0.into())];
        match self.op((frame, at)) {
            Op::Next { .. } => all.push(define(frame, Hook::After(at), next)),
            _ => {
                let callees = calls_at(self.pcfg, (frame, at))
                    .filter(|it| runs(it.0) == Some(Runs::Repeatedly));
                all.extend(callees.map(|it| define(frame, Hook::Call(at, it.1), next.clone())));
            }
        }
        all
    }

    fn of_datum(&self, slot: &Slot, place: usize, facet: Facet) -> Vec<Definition> {
        let datum = &self.pcfg.sharing.data[place];
        let (holds, old) = (holds(self.pcfg, datum), Term::from(slot.clone()));
        let (mut all, mut first) = (Vec::new(), Vec::new());
        for access in datum.accesses.iter().filter(|it| it.stores()) {
            let value = match (holds, self.op(access.at)) {
                _ if !access.is_exact => Term::Unknown,
                (Holds::Value, &Op::Write { value, .. }) => self.operand(access.at.0, value, facet),
                (Holds::Atomic, _) => self.method(access.at).atomic_after(&old),
                (Holds::Sequence, _) => self.method(access.at).holder_after(&old, facet),
                _ => Term::Unknown,
            };
            match holds == Holds::Value && self.initialises(access.at) {
                true => first.push(value),
                false => all.push(define(access.at.0, Hook::After(access.at.1), value)),
            }
        }
        let file = &self.pcfg.workspace.files[datum.object.created.file];
        all.push(at_start(match (holds, datum.object.made) {
            (Holds::Value, _) if file.language.drops_values() => Term::Unknown,
            (Holds::Value, _) if first.is_empty() => datum
                .field
                .map_or(Term::Unknown, |it| self.unset(it, facet)),
            (Holds::Value, _) => Term::common(first),
            (_, made) => made.map_or(Term::Unknown, |it| self.first_content(it, &[], facet)),
        }));
        all
    }

    fn of_content(
        &self,
        slot: &Slot,
        lock: ObjectId,
        path: &Path,
        facet: Facet,
    ) -> Vec<Definition> {
        let changes = self.contents.changes(lock).iter();
        let changes = changes.filter(|(_, changed)| path.starts_with(changed));
        let changes = changes.map(|&(at, ref changed)| {
            let is_it = |place| {
                self.contents
                    .at(at.0, place)
                    .is_some_and(|it| it.path == *path)
            };
            let op = self.op(at);
            let value = match (op, op.method()) {
                _ if changed != path => Term::Unknown,
                (&Op::Write { place, value }, _) if is_it(place) => {
                    self.operand(at.0, value, facet)
                }
                (_, Some((receiver, _)))
                    if is_it(threadchart_ir::Place::Local(receiver))
                        && calls_at(self.pcfg, at).next().is_none() =>
                {
                    self.method(at).holder_after(&slot.clone().into(), facet)
                }
                _ => Term::Unknown,
            };
            define(at.0, Hook::After(at.1), value)
        });
        let made = self.pcfg.objects[lock].made;
        changes
            .chain([at_start(made.map_or(Term::Unknown, |it| {
                self.first_content(it, path, facet)
            }))])
            .collect()
    }

    /// A facet of what the instruction receives, if its channel is one whose messages are followed.
    fn message(&self, (frame, at): Moment, facet: Facet) -> Option<Term> {
        let channel = self.pcfg.frames[frame]
            .events_at(at)
            .iter()
            .find_map(|it| match &it.kind {
                EventKind::Operation {
                    action: Action::Receive(_),
                    objects,
                } => objects.first().copied(),
                _ => None,
            })?;
        let is_wrapped =
            self.owns_values(frame) && !matches!(self.op((frame, at)), Op::Next { .. });
        let facet = if is_wrapped {
            facet.unwrapped()?
        } else {
            facet
        };
        let object = &self.pcfg.objects[channel];
        let is_followed = object.origin == Origin::Once
            && !object.escapes
            && super::super::keeps_order(object)
            && (self.owns_values(frame) || facet != Facet::PRESENCE)
            && facet != Facet::LENGTH
            && self.index.traffic.get(&channel)?.iter().all(|it| it.2);
        is_followed.then(|| Slot::Message(channel, facet, 0).into())
    }

    /// A place that holds no message is 0.
    fn of_message(&self, channel: ObjectId, facet: Facet, ahead: u32) -> Vec<Definition> {
        let places = self.pcfg.objects[channel]
            .size
            .unwrap_or(MOST_MESSAGES)
            .clamp(1, MOST_MESSAGES);
        let backlog = |comparison, count: u32| {
            Term::from(Slot::Backlog(channel)).compare(comparison, &i64::from(count).into())
        };
        let mut all = vec![at_start(0.into())];
        let mut is_known = false;
        for &((frame, at), action, _) in self.index.traffic.get(&channel).into_iter().flatten() {
            all.push(match (action, self.op((frame, at))) {
                (Action::Send(_), Op::Call { arguments, .. }) if !arguments.is_empty() => {
                    let sent = self.operand(frame, arguments[0], facet);
                    is_known |= sent != Term::Unknown;
                    let kept = Slot::Message(channel, facet, ahead).into();
                    define(
                        frame,
                        Hook::Sent(at),
                        backlog(Comparison::Equal, ahead).choose(&sent, &kept),
                    )
                }
                (Action::Send(_), _) => return Vec::new(),
                _ if ahead + 1 < places => define(
                    frame,
                    Hook::Received(at),
                    Slot::Message(channel, facet, ahead + 1).into(),
                ),
                _ if places < MOST_MESSAGES => define(frame, Hook::Received(at), 0.into()),
                _ => define(
                    frame,
                    Hook::Received(at),
                    backlog(Comparison::Greater, places).choose(&Term::Unknown, &0.into()),
                ),
            });
        }
        if is_known { all } else { Vec::new() }
    }

    /// The frame's choices, with what decides each.
    pub fn tests(&self, frame: FrameId) -> Vec<(Test, Term)> {
        let mut tests = Vec::new();
        for (id, block) in self.pcfg.body(frame).blocks.iter_enumerated() {
            match &block.terminator {
                Terminator::Branch { condition, .. } => tests.push((
                    Test::Branch(id),
                    self.operand(frame, *condition, Facet::NUMBER),
                )),
                Terminator::Switch {
                    kind: SwitchKind::Value,
                    subject,
                    arms,
                } => {
                    let indices = 0..arms.len();
                    tests.extend(indices.map(|it| {
                        (
                            Test::Arm(id, it as u32),
                            self.takes_arm(frame, *subject, arms, it),
                        )
                    }));
                }
                _ => {}
            }
        }
        for events in self.pcfg.frames[frame].events.chunk_by(|a, b| a.at == b.at) {
            tests.extend(self.repetition(frame, events[0].at));
        }
        tests.retain(|it| it.1 != Term::Unknown);
        tests
    }

    fn takes_arm(&self, frame: FrameId, subject: Operand, arms: &[Arm], index: usize) -> Term {
        let any = |arms: &[Arm]| {
            let fitting = arms
                .iter()
                .flat_map(|it| &it.patterns)
                .map(|&it| self.fits(frame, subject, it));
            fitting.fold(Term::from(false), |rest, it| it.choose(&true.into(), &rest))
        };
        match arms[index].patterns.is_empty() {
            true => !any(&arms[..index]),
            false => any(&arms[index..=index]),
        }
    }

    /// What decides whether the instruction calls its closure again.
    fn repetition(&self, frame: FrameId, at: InstructionId) -> Option<(Test, Term)> {
        let calls: Vec<_> = calls_at(self.pcfg, (frame, at))
            .filter(|it| it.0.basis != Basis::Initializes)
            .collect();
        let &[(event, closure)] = &calls[..] else {
            return None;
        };
        let (_, name) = self
            .op((frame, at))
            .method()
            .filter(|_| runs(event) == Some(Runs::Repeatedly))?;
        let mut events = self.pcfg.frames[frame].events_at(at).iter();
        if events.any(|it| {
            matches!(
                it.kind,
                EventKind::Operation {
                    action: Action::Wait(Waits::Forever),
                    ..
                }
            )
        }) {
            return Some((
                Test::Waits(at),
                self.fold(Slot::Result(closure, Facet::NUMBER)),
            ));
        }
        let is_counted =
            FOR_EACH.contains(&name.as_str()) && self.pcfg.frames[closure].synchronises;
        is_counted.then(|| (Test::Repeats(at), self.has_more((frame, at))))
    }
}
