//! Order that one thread gives and another takes: signals, messages, flags, starts and ends.
//!
//! An access is taken to come first if its thread gives something after it, which the other
//! thread takes before its own.

use super::Search;
use super::paths::{Derived, leads};
use super::steps::{Role, Step, Token};
use super::surroundings::Surroundings;
use super::ways::{Root, Way};
use threadchart_ir::{Op, Operator};
use threadchart_pcfg::{Action, Datum, Moment, ObjectKind};

/// One of two accesses, with what is around it.
#[derive(Clone, Copy)]
struct Side<'w> {
    way: &'w Way<'w>,
    around: &'w Surroundings,
}

impl Search<'_> {
    pub(super) fn are_ordered(&self, datum: &Datum, first: &Way, second: &Way) -> bool {
        let [one, other] = [first, second].map(|way| Side {
            way,
            around: self.surroundings(datum, way),
        });
        [(one, other), (other, one)]
            .into_iter()
            .any(|(earlier, later)| {
                self.excludes(datum, earlier, later)
                    || self.hands_over(datum, earlier, later)
                    || self.initialises(datum, earlier, later)
            })
    }

    /// Whether the thread goes on to start another.
    pub(super) fn then_starts(&self, datum: &Datum, way: &Way) -> bool {
        let mut after = self.surroundings(datum, way).after.iter();
        after.any(|it| matches!(it.token, Token::Start(_)))
    }

    /// Whether the thread goes on to raise a flag, which readers can wait for.
    pub(super) fn then_announces(&self, datum: &Datum, way: &Way) -> bool {
        let is_boolean = |token| {
            let Token::Flag(id) = token else { return false };
            let field = self.pcfg.sharing.data[id]
                .field
                .map(|it| &self.pcfg.declarations.fields[it]);
            field.is_some_and(|it| matches!(it.declared.ty, threadchart_resolve::Ty::Plain(name) if name == "boolean"))
        };
        let mut after = self.surroundings(datum, way).after.iter();
        after.any(|it| {
            it.truth != Some(false) && is_boolean(it.token) && !self.is_itself(it.token, datum)
        })
    }

    /// Both must win the same compare-and-set, or one holds something that is not followed.
    fn excludes(&self, datum: &Datum, own: Side, other: Side) -> bool {
        own.around.before.iter().any(|step| {
            let is_rival = |it: &Step| it.token == step.token && it.role == Role::Claims;
            step.token == Token::UnseenLock
                || is_rival(step)
                    && other.around.before.iter().any(is_rival)
                    && !self.is_itself(step.token, datum)
        })
    }

    fn hands_over(&self, datum: &Datum, earlier: Side, later: Side) -> bool {
        earlier.around.after.iter().any(|given| {
            // Two threads can pass one test of a counter together.
            let is_test = |it: &Step| it.role == Role::Tests && it.token == given.token;
            let is_shared_test = given.truth.is_none() && earlier.around.before.iter().any(is_test);
            let mut taken = later.around.before.iter().chain(&later.around.inherited);
            taken.any(|it| {
                it.token == given.token
                    && it.truth.zip(given.truth).is_none_or(|it| it.0 == it.1)
                    && !(is_shared_test && is_test(it))
            }) && self.gives_order(given.token, datum, earlier, later)
        })
    }

    /// Whoever finds a flag down under the lock raises it, so all who have looked come later.
    fn initialises(&self, datum: &Datum, writer: Side, reader: Side) -> bool {
        let is_raised = |flag: Token| {
            let mut after = writer.around.after.iter();
            after.any(|it| it.token == flag && it.truth != Some(false))
                || self.is_itself(flag, datum)
        };
        let mut down = writer
            .around
            .before
            .iter()
            .filter(|it| it.truth == Some(false));
        writer.way.access.stores()
            && writer.way.is_locked()
            && !reader.way.access.stores()
            && down.any(|it| reader.around.seen.contains(&it.token) && is_raised(it.token))
    }

    fn is_itself(&self, token: Token, datum: &Datum) -> bool {
        matches!(token, Token::Flag(id) if std::ptr::eq(&self.pcfg.sharing.data[id], datum))
    }

    fn gives_order(&self, token: Token, datum: &Datum, one: Side, other: Side) -> bool {
        let (first, second) = (one.way, other.way);
        let is_one_place = first.access.at == second.access.at;
        let object = match token {
            Token::Signal(id) => &self.pcfg.objects[id],
            Token::End(_) | Token::AnyEnd | Token::Start(_) => {
                return !(is_one_place && first.thread() == second.thread());
            }
            _ => return !self.is_itself(token, datum),
        };
        let is_held = |it: Side| it.around.before.iter().any(|it| it.token == token);
        match object.kind {
            ObjectKind::Semaphore => !(object.size > Some(1) && is_held(one) && is_held(other)),
            ObjectKind::Barrier => !self.are_in_one_phase(token, first, second),
            // Each worker takes a message of its own, or wakes by itself.
            ObjectKind::Channel | ObjectKind::Condition => {
                !is_one_place || matches!(first.root, Root::Loose | Root::Found | Root::Made)
            }
            _ => true,
        }
    }

    /// Threads that run the same code are on the same side of each barrier.
    fn are_in_one_phase(&self, barrier: Token, first: &Way, second: &Way) -> bool {
        let [own, others] = [first, second].map(|it| self.levels(it.access.at, &it.climb));
        let key = |it: &Moment| self.pcfg.frames[it.0].key;
        let twin = |own: &Moment| Some((*own, others.iter().find(|it| key(it) == key(own))?.1));
        let Some(((frame, one), other)) = own.iter().find_map(twin) else {
            return false;
        };
        let (body, steps) = (self.pcfg.body(frame), self.steps(frame));
        let is_barrier = |at| steps.iter().any(|it| it.at == at && it.token == barrier);
        let is_for_one = |levels: &[Moment]| levels.iter().any(|&it| self.is_singled_out(it));
        let mut levels = own.iter().chain(&others);
        let is_its_action = levels.any(|&it| self.does(it, |it| matches!(it, Action::Wait(_))));
        !(is_its_action || is_for_one(&own) && is_for_one(&others))
            && (one == other
                || leads(body, one, other, is_barrier)
                || leads(body, other, one, is_barrier))
    }

    /// It is under a test such as `id == 0`.
    fn is_singled_out(&self, (frame, at): Moment) -> bool {
        let body = self.pcfg.body(frame);
        let mut earlier = body.instructions.iter_enumerated().take(at.index());
        earlier.any(|(test, it)| {
            matches!(it.op, Op::Compute { operator, .. } if operator == Operator::Equal)
                && Derived::from(body, test, Some(at))
                    .gate(body, test, at)
                    .is_some()
        })
    }
}
