//! The locks that a frame holds at each of its places.
//!
//! These are the frame's own: the locks that it takes, or that its callees return holding. Those
//! of its callers are found by going up the calls.

use crate::{AccessPath, FrameId, LockMode, Modifiers, Moment, ObjectId, Pcfg};
use smallvec::SmallVec;
use threadchart_ir::{BlockId, InstructionId};

/// A set of the holds of one frame, a bit for each.
pub type HoldSet = u32;

#[derive(Clone, Debug, Default)]
pub struct Sections {
    pub holds: Vec<Hold>,
    /// Releases of locks that the frame did not take.
    pub surrenders: Vec<Hold>,
    /// Before each event, and before each instruction. `None` where no path leads.
    pub at_events: Vec<Option<Held>>,
    pub at_instructions: Vec<Option<Held>>,
    /// Each way out, with each set of locks that a path has there.
    pub exits: Vec<WayOut>,
    /// Each release, with a hold that it closes on some path.
    pub releases: Vec<(InstructionId, HoldSet)>,
    /// Taken again in a later round of a loop before they are released.
    pub piled: HoldSet,
}

/// A critical section, as the frame that it is open in sees it.
#[derive(Clone, Debug, PartialEq)]
pub struct Hold {
    /// The acquisition, or the call that returns holding the lock.
    pub opened: InstructionId,
    /// The acquisition itself.
    pub taken: Moment,
    /// It is one of these.
    pub objects: SmallVec<[ObjectId; 2]>,
    pub path: Option<AccessPath>,
    /// Those of the acquisition. `MAYBE` says that it may fail, or give no guard.
    pub modifiers: Modifiers,
    /// It comes from a wrapper that locks only sometimes, and whose result does not say when.
    pub is_silent: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Held {
    /// On every path.
    pub surely: HoldSet,
    /// On some path.
    pub possibly: HoldSet,
    /// The [`Sections::surrenders`] that some path has passed.
    pub surrendered: HoldSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WayOut {
    pub block: BlockId,
    pub kind: Leaving,
    pub held: HoldSet,
    pub surrendered: HoldSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaving {
    /// With whether the result means success, where that is known.
    Returns(Option<bool>),
    /// By the block's `throw`, or by any call in it.
    Throws,
}

/// A hold, with the frame that has it.
#[derive(Clone, Copy, Debug)]
pub struct HoldIn<'p> {
    pub frame: FrameId,
    pub hold: &'p Hold,
}

impl Hold {
    pub fn mode(&self) -> LockMode {
        match self.modifiers.contains(Modifiers::SHARED) {
            true => LockMode::Shared,
            false => LockMode::Exclusive,
        }
    }

    pub fn may_be_one_of(&self, objects: &[ObjectId]) -> bool {
        self.objects.iter().any(|it| objects.contains(it))
    }

    /// Whether the two can be one lock, which only one of them can hold at a time.
    pub fn may_exclude(&self, other: &Self) -> bool {
        self.may_be_one_of(&other.objects)
            && !(self.modifiers & other.modifiers).contains(Modifiers::SHARED)
    }

    /// Only a call releases it: it is neither a monitor nor a guard.
    pub fn is_explicit(&self) -> bool {
        !self
            .modifiers
            .intersects(Modifiers::MONITOR | Modifiers::GUARD)
    }
}

impl Sections {
    /// The holds that some real path has. One that can fail counts only where every path has it,
    /// since the test of its success may not have been understood.
    pub fn credible(&self, held: Held) -> HoldSet {
        let fallible = members(held.possibly & !held.surely)
            .filter(|&index| self.holds[index].modifiers.contains(Modifiers::MAYBE));
        fallible.fold(held.possibly, |set, index| set & !(1 << index))
    }
}

pub fn members(mut set: HoldSet) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(index)
    })
}

impl Pcfg {
    /// What holds just before an event; `None` if no path leads there.
    pub fn held_at_event(&self, frame: FrameId, event: usize) -> Option<Held> {
        let sections = self.frames[frame].sections.as_ref();
        sections.map_or(Some(Held::default()), |it| it.at_events[event])
    }

    /// What holds just before an instruction; `None` if no path leads there.
    pub fn held_at(&self, (frame, at): Moment) -> Option<Held> {
        let sections = self.frames[frame].sections.as_ref();
        sections.map_or(Some(Held::default()), |it| it.at_instructions[at.index()])
    }

    pub fn holds(&self, frame: FrameId, set: HoldSet) -> impl Iterator<Item = HoldIn<'_>> + Clone {
        let sections = self.frames[frame].sections.as_deref();
        members(set).filter_map(move |index| {
            let hold = sections?.holds.get(index)?;
            Some(HoldIn { frame, hold })
        })
    }

    /// The locks that the frame can hold just before an event.
    pub fn possible_holds(
        &self,
        frame: FrameId,
        event: usize,
    ) -> impl Iterator<Item = HoldIn<'_>> + Clone {
        let held = self.held_at_event(frame, event).unwrap_or_default();
        self.holds(frame, held.possibly)
    }

    /// Whether a lock among `objects`, reached by `path` in the holder's terms, is sure to be the
    /// one that is held.
    pub fn is_same_lock(
        &self,
        hold: &Hold,
        objects: &[ObjectId],
        path: Option<&AccessPath>,
    ) -> bool {
        let is_single = |it: &ObjectId| self.objects[*it].origin == crate::Origin::Once;
        hold.may_be_one_of(objects) && path.is_some() && hold.path.as_ref() == path
            || matches!(objects, [only] if is_single(only)) && hold.objects[..] == *objects
    }

    /// Whether the frame may have released a caller's lock before an event.
    pub fn has_surrendered(&self, frame: FrameId, event: usize, hold: &Hold) -> bool {
        self.frames[frame].sections.as_ref().is_some_and(|it| {
            let passed = it.at_events[event].unwrap_or_default().surrendered;
            // A guard that was passed in has no path, and may be that of any caller.
            let is_guard = hold.modifiers.contains(Modifiers::GUARD);
            members(passed)
                .map(|index| &it.surrenders[index])
                .any(|it| it.may_be_one_of(&hold.objects) || is_guard && it.path.is_none())
        })
    }
}
