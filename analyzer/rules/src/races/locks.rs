//! Whether a lock keeps two accesses apart.

use super::Search;
use super::ways::{Root, Way};
use threadchart_pcfg::{
    AccessPath, Datum, FrameId, Held, HoldIn, LockMode, Origin, PathRoot, ProgramKind,
};

/// A lock that is held at an access.
#[derive(Clone, Copy)]
pub(crate) struct Grip<'p> {
    pub held: HoldIn<'p>,
    pub whose: Whose,
}

/// Whose lock it is, seen from the object that is accessed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Whose {
    /// Its path and the object's start at the same place.
    Own,
    /// They start at two variables of the holder.
    Neighbours,
    /// A test picks either the object or a neighbour of it.
    Chosen,
    Unknown,
}

impl Way<'_> {
    pub fn is_locked(&self) -> bool {
        !self.grips.is_empty()
    }

    /// Whether it holds a lock that is good for what it does.
    pub fn is_protected(&self) -> bool {
        let mut modes = self.grips.iter().map(|it| it.held.hold.mode());
        modes.any(|it| it == LockMode::Exclusive || !self.access.stores())
    }
}

impl<'s> Search<'s> {
    pub(super) fn grips(
        &self,
        frame: FrameId,
        held: Held,
        object: Option<&AccessPath>,
    ) -> Vec<Grip<'s>> {
        let sections = self.pcfg.frames[frame].sections.as_ref();
        let grip = |held: HoldIn<'s>| {
            let whose = match held
                .hold
                .path
                .as_ref()
                .zip(object)
                .map(|it| (it.0.root, it.1.root))
            {
                Some((lock, object)) if lock == object => Whose::Own,
                Some((PathRoot::Variable(one, _), PathRoot::Variable(other, _)))
                    if one == other =>
                {
                    Whose::Neighbours
                }
                _ => Whose::Unknown,
            };
            Grip { held, whose }
        };
        let set = sections.map_or(0, |it| it.credible(held));
        let grips: Vec<_> = self.pcfg.holds(frame, set).map(grip).collect();
        // Of two objects that are sorted before they are locked, one alone may be the wrong one.
        let is_chosen = |it: &Grip| {
            it.held.hold.path.is_none()
                && object.is_some_and(|object| self.may_choose(frame, it.held.hold, object))
        };
        match grips[..] {
            [only] if is_chosen(&only) => vec![Grip {
                whose: Whose::Chosen,
                ..only
            }],
            _ => grips,
        }
    }

    /// Whether the lock's variable is set to the object on one path, and to another parameter on another.
    fn may_choose(
        &self,
        frame: FrameId,
        hold: &threadchart_pcfg::Hold,
        object: &AccessPath,
    ) -> bool {
        let (pcfg, summary) = (self.pcfg, self.pcfg.summary(frame));
        let lock = pcfg.frames[frame]
            .events_at(hold.opened)
            .iter()
            .find_map(|it| it.operand);
        let given = summary.statements.iter().filter_map(|it| match it.flow {
            threadchart_resolve::Flow::Copy { dest, source } if Some(dest) == lock => pcfg
                .path_of(frame, source)
                .filter(|it| pcfg.parameter_under(it).is_some()),
            _ => None,
        });
        let given: Vec<_> = given.collect();
        given.contains(object) && given.iter().any(|it| it != object)
    }

    pub(super) fn share_a_lock(&self, datum: &Datum, first: &Way, second: &Way) -> bool {
        let excludes = |one: &Grip, other: &Grip| {
            let (own, others) = (one.held.hold, other.held.hold);
            if own.mode() == LockMode::Shared && others.mode() == LockMode::Shared {
                return false;
            }
            if one.whose == Whose::Chosen || other.whose == Whose::Chosen {
                return false;
            }
            if !own.may_exclude(others) {
                return !self.are_told_apart(one, other);
            }
            !(self.is_private(datum, one, first, second)
                || self.is_private(datum, other, second, first)
                || self.is_a_neighbours(one, other)
                    && first.grips.iter().all(|it| it.whose != Whose::Own)
                || self.is_a_neighbours(other, one)
                    && second.grips.iter().all(|it| it.whose != Whose::Own))
        };
        let mut own = first.grips.iter();
        own.any(|one| second.grips.iter().any(|other| excludes(one, other)))
    }

    /// Locks with no object in common differ, unless users supply one or it was lost from sight.
    fn are_told_apart(&self, one: &Grip, other: &Grip) -> bool {
        let (pcfg, holds) = (self.pcfg, [one.held.hold, other.held.hold]);
        let is_vague = |hold: &threadchart_pcfg::Hold| {
            let is_given = hold.path.as_ref().is_none_or(|it| !it.members.is_empty());
            hold.objects
                .iter()
                .any(|&it| match pcfg.objects[it].origin {
                    Origin::Declared => true,
                    Origin::StandIn => is_given,
                    _ => false,
                })
        };
        // A frame that several objects share may have lost the lock of this one.
        let is_alike = one.whose == Whose::Own
            && other.whose == Whose::Own
            && holds[0].path.as_ref().map(|it| &it.members)
                == holds[1].path.as_ref().map(|it| &it.members);
        !is_alike && !holds.into_iter().any(is_vague)
    }

    /// A lock that is made for the call, or one that each of many threads has to itself.
    fn is_private(&self, datum: &Datum, grip: &Grip, way: &Way, other: &Way) -> bool {
        let (pcfg, hold) = (self.pcfg, grip.held.hold);
        let objects = || hold.objects.iter().map(|&it| &pcfg.objects[it]);
        if way.thread() != other.thread()
            || datum.object.origin != Origin::Once
            || !self.is_small_program()
        {
            return false;
        }
        let program = pcfg.threads[way.thread()].programs.first();
        let is_instance_lock = hold
            .path
            .as_ref()
            .is_some_and(|it| pcfg.parameter_under(it).is_some_and(|it| it.1 == 0));
        objects().all(|it| it.private_to.contains(&way.thread()) || it.stays_in_thread)
            || way.root == Root::Global
                && is_instance_lock
                && program.is_some_and(|&it| pcfg.programs[it].kind == ProgramKind::Main)
                && objects().all(|it| it.origin == Origin::Repeated)
                && self.is_made_with_thread(hold, way)
    }

    /// The lock is made in the frame that starts the thread, or below it.
    fn is_made_with_thread(&self, hold: &threadchart_pcfg::Hold, way: &Way) -> bool {
        let pcfg = self.pcfg;
        let Some((_, (starter, at))) = pcfg.threads[way.thread()].parent else {
            return false;
        };
        hold.objects.iter().all(|&it| {
            let above = std::iter::successors(pcfg.objects[it].made, |&(frame, _)| {
                Some(pcfg.moment(*pcfg.callers_of(frame).first()?))
            });
            above.take(4).any(|(frame, made)| {
                frame == starter
                    && super::paths::leads(pcfg.body(frame), made, made, |_| false)
                    && super::paths::leads(pcfg.body(frame), at, at, |_| false)
            })
        })
    }

    /// One side locks the object that it touches, and the other a sibling of it, as in
    /// `synchronized (from) { to.balance += amount; }`.
    fn is_a_neighbours(&self, grip: &Grip, other: &Grip) -> bool {
        let members = |it: &Grip| it.held.hold.path.as_ref().map(|it| it.members.clone());
        let mut objects = grip.held.hold.objects.iter();
        grip.whose == Whose::Neighbours
            && other.whose == Whose::Own
            && members(grip) == members(other)
            && grip
                .held
                .hold
                .path
                .as_ref()
                .and_then(|it| self.pcfg.parameter_under(it))
                .is_some()
            && (objects.len() > 1
                || objects.all(|&it| self.pcfg.objects[it].origin != Origin::Once))
    }
}
