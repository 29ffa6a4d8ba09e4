//! One thread's way along an edge of the lock order, and whether two such ways can meet.

use super::exclusive::is_out_of_reach;
use super::fresh::is_unpublished;
use super::kind::have_kin;
use super::modes::Mode;
use super::origin::{Origin, Trail, trace_lock};
use super::turns::Turn;
use super::{Edge, sorting};
use crate::route::{Route, holds_along, holds_by_path};
use std::sync::OnceLock;
use threadchart_pcfg::{
    AccessPath, Action, EventKind, EventRef, Hold, Instances, LockMode, ObjectId, ObjectKind, Pcfg,
    ThreadKind,
};

/// One thread's part in a cycle.
#[derive(Clone)]
pub(crate) struct Leg<'c> {
    pub edge: Edge<'c>,
    pub route: &'c Route,
    turn: OnceLock<Turn>,
    mode: OnceLock<Mode>,
}

/// How the two locks of a leg relate, where they are of one kind.
pub(super) enum Pairing {
    /// Two runs can have them the other way round.
    Interchangeable,
    /// The items with these keys.
    Keyed(String, String),
}

impl<'c> Leg<'c> {
    pub(super) fn new(edge: Edge<'c>, route: &'c Route) -> Self {
        Self {
            edge,
            route,
            turn: OnceLock::new(),
            mode: OnceLock::new(),
        }
    }

    pub(super) fn stack(&self) -> Vec<EventRef> {
        [&self.route.calls[..], &self.edge.nesting.chain].concat()
    }

    /// Whether it has taken the lock that it wants on its way. Large code mixes contexts, so there a lock
    /// of its kind is enough.
    pub(super) fn has_it_already(&self, pcfg: &Pcfg) -> bool {
        let Edge {
            nesting, wanted, ..
        } = self.edge;
        let calls = [&self.route.calls[..], nesting.calls()].concat();
        let is_like = |hold: &Hold| have_kin(pcfg, &hold.objects, wanted);
        holds_by_path(pcfg, &calls, nesting.operation(), |_, held, wanted| {
            held == wanted
        }) || pcfg.is_coarse
            && !is_like(self.edge.held)
            && holds_along(pcfg, &calls).any(|it| is_like(it.hold))
    }

    pub(super) fn has_private_lock(&self, pcfg: &Pcfg) -> bool {
        let (
            stack,
            Edge {
                held,
                wanted,
                nesting,
                ..
            },
        ) = (self.stack(), self.edge);
        let operation = nesting.operation();
        let path = pcfg
            .event(operation)
            .operand
            .and_then(|it| pcfg.path_of(operation.frame, it));
        held.path.clone().is_some_and(|it| {
            is_unpublished(pcfg, &stack[..=self.route.calls.len()], it, &held.objects)
        }) || path.is_some_and(|it| is_unpublished(pcfg, &stack, it, wanted))
    }

    /// Of the lock that it holds, and of the one that it wants.
    fn origins(&self, pcfg: &Pcfg) -> [(Origin, Trail); 2] {
        let stack = self.stack();
        (self.edge.moments(pcfg)).map(|it| trace_lock(pcfg, &stack, it))
    }

    pub(super) fn is_sorted(&self, pcfg: &Pcfg) -> bool {
        let [held, wanted] = self.origins(pcfg);
        sorting::are_sorted(pcfg, &held.1, &wanted.1)
    }

    /// `None` if they are sorted, or nothing is known.
    pub(super) fn pairing(&self, pcfg: &Pcfg) -> Option<Pairing> {
        let nesting = self.edge.nesting;
        let [(held, held_trail), (wanted, wanted_trail)] = self.origins(pcfg);
        let is_unsorted = || !sorting::are_sorted(pcfg, &held_trail, &wanted_trail);
        let is_interchangeable = match (held, wanted) {
            (Origin::Item(held), Origin::Item(wanted)) => match (*held, *wanted) {
                (Origin::Literal(held), Origin::Literal(wanted)) => {
                    return is_unsorted().then_some(Pairing::Keyed(held, wanted));
                }
                (held, wanted) => self.are_free(pcfg, &held, &wanted),
            },
            (held @ Origin::Given(..), wanted @ Origin::Given(..)) => {
                let paths = self.edge.held.path.clone().zip(nesting.operand_path(pcfg));
                // A parent and the child that it is given are declared differently.
                let are_peers =
                    !pcfg.is_coarse || self.edge.held_kind(pcfg) == self.edge.wanted_kind(pcfg);
                are_peers
                    && self.are_free(pcfg, &held, &wanted)
                    && paths.is_some_and(|it| it.0.members == it.1.members)
            }
            _ => false,
        };
        (is_interchangeable && is_unsorted() && !self.has_exception(pcfg, &self.stack()))
            .then_some(Pairing::Interchangeable)
    }

    /// Whether two values can change places, or go round in a ring.
    fn are_free(&self, pcfg: &Pcfg, one: &Origin, other: &Origin) -> bool {
        let thread = &pcfg.threads[self.route.thread];
        match (one, other) {
            (Origin::Given(..), Origin::Given(..)) => {
                one != other
                    && thread.kind == ThreadKind::Caller
                    && thread.instances != Instances::One
            }
            (
                Origin::Computed { from, wraps },
                Origin::Computed {
                    from: others,
                    wraps: also,
                },
            ) => {
                let are_independent = !from.is_empty()
                    && !others.is_empty()
                    && !from.iter().any(|it| others.contains(it));
                are_independent || wraps != also || *wraps && from == others
            }
            (Origin::Given(..), Origin::Computed { wraps, .. })
            | (Origin::Computed { wraps, .. }, Origin::Given(..)) => *wraps,
            _ => false,
        }
    }

    /// A ring is broken by one member that goes the other way, or by too few seats.
    fn has_exception(&self, pcfg: &Pcfg, stack: &[EventRef]) -> bool {
        let is_seated = stack.iter().flat_map(|it| &pcfg.frames[it.frame].events[..it.index as usize]).any(|event| {
            matches!(&event.kind, EventKind::Operation { action: Action::Wait(_), objects } if objects.iter().any(|&it| pcfg.objects[it].kind == ObjectKind::Semaphore))
        });
        let (holder, wanted) = (
            self.edge.nesting.holder(),
            self.edge.nesting.operand_path(pcfg),
        );
        let Some(sections) = &pcfg.frames[holder].sections else {
            return is_seated;
        };
        let is_first = |hold: &Hold| {
            pcfg.held_at((holder, hold.opened)).is_some_and(|it| {
                pcfg.holds(holder, it.possibly)
                    .all(|it| !it.hold.may_be_one_of(&hold.objects))
            })
        };
        let others = sections
            .holds
            .iter()
            .filter(|it| it.opened != self.edge.held.opened && it.may_be_one_of(self.edge.wanted));
        let goes_back = others.filter(|it| is_first(it)).any(|it| {
            it.path == wanted || it.path.as_ref().is_some_and(|it| it.members.is_empty())
        });
        is_seated
            || goes_back && !matches!(pcfg.threads[self.route.thread].kind, ThreadKind::Caller)
    }

    /// Whether the two can each hold their first lock and want their second at one time.
    pub(super) fn can_meet(&self, other: &Self, pcfg: &Pcfg, object: ObjectId) -> bool {
        let place = |leg: &Self| (leg.route.thread, pcfg.moment(leg.edge.nesting.operation()));
        let is_callback = |leg: &Self| pcfg.threads[leg.route.thread].kind == ThreadKind::Callback;
        let (own, others) = (self.stack(), other.stack());
        let is_in_cycle = |hold: &Hold| {
            [self, other]
                .iter()
                .any(|leg| std::ptr::eq(leg.edge.held, hold))
        };
        let is_gated = || {
            holds_along(pcfg, &own).any(|one| {
                holds_along(pcfg, &others).any(|two| {
                    one.hold.may_exclude(two.hold)
                        && !(is_in_cycle(one.hold) && is_in_cycle(two.hold))
                })
            })
        };
        !(is_callback(self) && is_callback(other))
            && pcfg.can_overlap(place(self), place(other), &pcfg.objects[object])
            && !is_gated()
            && !(self.route.thread != other.route.thread
                && (self.turn(pcfg).comes_before(other.turn(pcfg))
                    || other.turn(pcfg).comes_before(self.turn(pcfg))))
            && !(pcfg.is_coarse && self.mode(pcfg).opposes(other.mode(pcfg)))
    }

    fn turn(&self, pcfg: &Pcfg) -> &Turn {
        self.turn.get_or_init(|| Turn::of(pcfg, &self.stack()))
    }

    fn mode(&self, pcfg: &Pcfg) -> &Mode {
        (self.mode).get_or_init(|| Mode::of(pcfg, &self.edge.nesting.chain))
    }

    /// Whether what it wants keeps it waiting for `next`, which holds it.
    pub(super) fn waits_for(&self, next: &Self, pcfg: &Pcfg) -> bool {
        let held = next.edge.held;
        // Where a place stands for several locks, the declarations must agree as well.
        let is_exact = held.objects.len() == 1 && self.edge.wanted.len() == 1;
        let agree = || {
            self.edge
                .wanted_kind(pcfg)
                .may_be(next.edge.held_kind(pcfg), pcfg)
        };
        (self.edge.mode == LockMode::Exclusive || held.mode() == LockMode::Exclusive)
            && (is_exact || agree())
            && !self.is_kept_from(next, pcfg)
    }

    /// Whether the lock that it wants and `next` holds is one that only one of a library's callers can have.
    fn is_kept_from(&self, next: &Self, pcfg: &Pcfg) -> bool {
        let is_caller = |leg: &Self| pcfg.threads[leg.route.thread].kind == ThreadKind::Caller;
        let is_exclusive = |leg: &Self, path: Option<AccessPath>| {
            let to_holder = &leg.stack()[..=leg.route.calls.len()];
            path.is_some_and(|it| is_out_of_reach(pcfg, to_holder, &it))
        };
        is_caller(self)
            && is_caller(next)
            && (is_exclusive(self, self.edge.nesting.operand_path(pcfg))
                || is_exclusive(next, next.edge.held.path.clone()))
    }
}
