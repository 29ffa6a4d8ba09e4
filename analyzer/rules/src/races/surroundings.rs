//! What a thread takes from others before an access, and what it gives them after it.

use super::Search;
use super::paths::{Derived, block_leads};
use super::steps::{Role, Step, Token};
use super::ways::{Root, Way};
use threadchart_ir::InstructionId;
use threadchart_pcfg::{Datum, Moment, ObjectKind, Origin, PathRoot, ThreadId};
use threadchart_resolve::{Member, Target, Ty};

/// Callers gone up from a start or a signal.
const MAX_CALLERS: usize = 3;
/// Signals and threads whose own past is added to that of who waits for them.
const MAX_RELAYS: usize = 12;
const MAX_GIVERS: usize = 4;

#[derive(Default)]
pub(super) struct Surroundings {
    pub before: Vec<Step>,
    pub after: Vec<Step>,
    /// What was taken before it started, or by those that it waited for.
    pub inherited: Vec<Step>,
    /// The flags that it has read, whatever they said.
    pub seen: Vec<Token>,
}

impl Search<'_> {
    pub(super) fn surroundings<'w>(&self, datum: &Datum, way: &'w Way) -> &'w Surroundings {
        way.surroundings.get_or_init(|| {
            let mut found = Surroundings::default();
            for level in self.levels(way.access.at, &way.climb) {
                self.add_before(level, Some(way), &mut found.before);
                let steps = self.steps(level.0);
                let earlier = steps.iter().filter(|it| it.at < level.1);
                let looks = earlier.filter(|it| matches!(it.role, Role::Tests | Role::Looks));
                found.seen.extend(looks.map(|it| it.token));
                if !way.is_locked() && self.vouches_for_lock(level) {
                    found
                        .before
                        .push(Step::new(level.1, Token::UnseenLock, Role::Waits));
                }
            }
            self.add_after(datum, way, &mut found);
            for forebear in self.forebears(way) {
                self.add_schedule(forebear.thread, &mut found.inherited);
                if forebear.child.is_some() {
                    self.add_past(forebear.at, &mut found.inherited);
                }
            }
            self.add_relays(&mut found);
            found
        })
    }

    /// The function asks who holds a lock. A mark, unlike that, is a demand on its callers.
    fn vouches_for_lock(&self, (frame, _): Moment) -> bool {
        let (pcfg, frame) = (self.pcfg, &self.pcfg.frames[frame]);
        pcfg.sharing.claims.lock_testers.contains(&frame.key)
    }

    /// What is given counts only if the access does not come again, or waits for its turn.
    fn add_after(&self, datum: &Datum, way: &Way, found: &mut Surroundings) {
        let pcfg = self.pcfg;
        let is_one_object =
            datum.object.origin == Origin::Once || !matches!(way.root, Root::Loose | Root::Found);
        let made = way.climb.path.as_ref().and_then(|path| match path.root {
            PathRoot::Variable(frame, var) => Some((frame, self.making_of(frame, var)?)),
            _ => None,
        });
        let mut waits = found.before.iter().any(|it| it.role != Role::Tests);
        let (mut repeating, mut repeats_above) = (Vec::new(), false);
        for (frame, at) in self.levels(way.access.at, &way.climb).into_iter().rev() {
            let making = made.filter(|it| it.0 == frame).map(|it| it.1);
            let leads = |from, to| self.leads((frame, from), to, making);
            repeats_above &= making.is_none();
            for step in self.steps(frame).iter() {
                let follows = match step.token {
                    _ if step.at == at => self.runs_callee((frame, at), way),
                    // What only the next round writes or notifies says nothing of this one.
                    token if step.at < at && step.role == Role::Gives && self.is_state(token) => {
                        false
                    }
                    _ => leads(at, step.at),
                };
                let is_latch = matches!(step.token, Token::Signal(it) if pcfg.objects[it].kind == ObjectKind::Latch);
                let repeats = || repeats_above || leads(step.at, at);
                match step.role {
                    _ if !follows => {}
                    Role::Gives if is_one_object && !is_latch && repeats() => repeating.push(*step),
                    Role::Gives => found.after.push(*step),
                    Role::Waits => waits |= repeats(),
                    _ => {}
                }
            }
            repeats_above |= leads(at, at);
        }
        found.after.extend(repeating.into_iter().filter(|_| waits));
        let thread = &pcfg.threads[way.thread()];
        let ends = [Token::End(way.thread()), Token::AnyEnd].into_iter();
        let ends = ends
            .chain(thread.schedule.lane.map(Token::Lane))
            .filter(|_| thread.start.is_some());
        found
            .after
            .extend(ends.map(|it| Step::new(way.access.at.1, it, Role::Gives)));
    }

    fn is_state(&self, token: Token) -> bool {
        match token {
            Token::Signal(it) => self.pcfg.objects[it].kind == ObjectKind::Condition,
            _ => matches!(token, Token::Flag(_)),
        }
    }

    /// What a thread waits for before it begins.
    fn add_schedule(&self, thread: ThreadId, past: &mut Vec<Step>) {
        let schedule = &self.pcfg.threads[thread].schedule;
        let ends = schedule.follows.iter().map(|&it| Token::End(it));
        let tokens = ends.chain(schedule.awaits.iter().map(|&it| Token::Signal(it)));
        let tokens = tokens.chain([Token::Start(thread)]);
        past.extend(tokens.map(|it| Step::new(InstructionId::new(0), it, Role::Waits)));
    }

    /// Whoever waits for a thread, or for a signal, comes after all that its giver waited for.
    fn add_relays(&self, found: &mut Surroundings) {
        let mut tokens = Vec::new();
        while tokens.len() < MAX_RELAYS {
            let mut all = found
                .before
                .iter()
                .chain(&found.inherited)
                .map(|it| it.token);
            let is_relay = |it: &Token| matches!(it, Token::End(_) | Token::Signal(_));
            let Some(token) = all.find(|it| is_relay(it) && !tokens.contains(it)) else {
                return;
            };
            tokens.push(token);
            if let Token::Signal(object) = token {
                let givers = self.index.signals.get(&object).into_iter().flatten();
                givers
                    .take(MAX_GIVERS)
                    .for_each(|&at| self.add_past(at, &mut found.inherited));
            } else if let Token::End(thread) = token {
                self.add_schedule(thread, &mut found.inherited);
                for &entry in self.pcfg.threads[thread].entries.iter().take(1) {
                    let steps = self.steps(entry);
                    found
                        .inherited
                        .extend(steps.iter().filter(|it| it.role == Role::Waits));
                }
            }
        }
    }

    /// What is waited for before a place, in its frame and in the only callers above that.
    fn add_past(&self, at: Moment, past: &mut Vec<Step>) {
        let above = std::iter::successors(Some(at), |it| match self.pcfg.callers_of(it.0) {
            [only] => Some(self.pcfg.moment(*only)),
            _ => None,
        });
        above
            .take(MAX_CALLERS)
            .for_each(|it| self.add_before(it, None, past));
    }

    fn add_before(&self, (frame, at): Moment, way: Option<&Way>, before: &mut Vec<Step>) {
        let steps = self.steps(frame);
        for &step in steps
            .iter()
            .filter(|it| !matches!(it.role, Role::Gives | Role::Looks))
        {
            if step.at == at && way.is_some_and(|way| self.runs_callee((frame, at), way)) {
                before.extend((step.role != Role::Tests).then_some(step));
            } else if step.at < at && self.leads((frame, step.at), at, None) {
                before.extend(self.outcome(step, (frame, at), way));
            }
        }
    }

    /// Whether the operation at a call runs the callee itself, as `compute` and a barrier do.
    fn runs_callee(&self, at: Moment, way: &Way) -> bool {
        let mut calls = self.pcfg.calls_at(at);
        at != way.access.at
            && calls.any(|it| !matches!(it.target, Target::Function(_)))
            && self.has_own_step(at)
    }

    /// What a step has told a thread that gets to a place.
    fn outcome(&self, step: Step, (frame, at): Moment, way: Option<&Way>) -> Option<Step> {
        let body = self.pcfg.body(frame);
        if step.role == Role::Waits || way.is_some_and(|way| self.came_through(step.token, way)) {
            return Some(Step::new(step.at, step.token, Role::Waits));
        }
        let key = (self.pcfg.frames[frame].key, step.at, at);
        let (gate, is_spin) = self.gates.get_or(key, || {
            let gate = Derived::from(body, step.at, None).gate(body, step.at, at)?;
            Some((
                gate,
                block_leads(body, gate.other, |it| it == step.at, |_| false),
            ))
        })?;
        Some(match step.role {
            Role::Claims => step,
            _ => Step {
                role: if is_spin { Role::Waits } else { Role::Tests },
                truth: gate.truth.filter(|_| step.truth.is_some()),
                ..step
            },
        })
    }

    /// Whether the thread can have got the object out of the flag.
    fn came_through(&self, flag: Token, way: &Way) -> bool {
        let Token::Flag(id) = flag else { return false };
        let (flag, fields) = (&self.pcfg.sharing.data[id], &self.pcfg.declarations.fields);
        let is_on_path = flag
            .field
            .zip(way.climb.path.as_ref())
            .is_some_and(|(field, path)| {
                path.members.contains(&Member::Field(field)) || path.root == PathRoot::Static(field)
            });
        let is_plain = flag
            .field
            .is_some_and(|it| matches!(fields[it].declared.ty, Ty::Plain(_)));
        is_on_path && !flag.kind.is_object()
            || !is_plain && matches!(way.root, Root::Loose | Root::Found)
    }
}
