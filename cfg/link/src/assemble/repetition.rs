//! What makes a place run more than once.

use super::Assembly;
use crate::solve::{Mode, Origin, Place, SiteId, SpawnId, ThingId, What};
use threadchart_ir::Op;
use threadchart_pcfg::LoopId;
use threadchart_pcfg::{FrameId, Runs};
use threadchart_resolve::{Flow, Source};

/// The innermost thing that repeats. Places with the same scope run at most once in each of its
/// rounds; a place with none runs at most once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Loop(FrameId, LoopId),
    /// The frame is entered many times.
    Frame(FrameId),
}

impl Scope {
    pub fn frame(self) -> FrameId {
        match self {
            Self::Loop(frame, _) | Self::Frame(frame) => frame,
        }
    }
}

impl Assembly<'_, '_> {
    pub(super) fn scope_at(&self, place: Place) -> Option<Scope> {
        let has_branches = self.body(place.frame).blocks.len() > 1;
        match has_branches
            .then(|| self.loops(place.frame).around(place.at))
            .flatten()
        {
            Some(around) => Some(Scope::Loop(place.frame, around)),
            None => self.scope_of_frame(place.frame),
        }
    }

    pub(super) fn scope_of_thing(&self, thing: ThingId) -> Option<Scope> {
        let thing = &self.world.things[thing];
        thing
            .made
            .filter(|_| !matches!(thing.what, What::Class(_) | What::Constant))
            .and_then(|made| self.scope_at(made))
    }

    /// What makes a thread have more than one instance.
    pub(super) fn scope_of_thread(&self, spawn: SpawnId, entry: FrameId) -> Option<Scope> {
        let (world, spawn) = (self.world, &self.world.spawns[spawn]);
        if spawn.many || spawn.kind == threadchart_pcfg::ThreadKind::Handler {
            return Some(Scope::Frame(entry));
        }
        // A thread object starts once, however often the call of `start` runs.
        let handle = spawn.handle.and_then(|node| world.objects_in(node).next());
        let place = handle
            .and_then(|handle| world.things[handle].made)
            .or(spawn.from.place())?;
        self.past_loop_over(self.scope_at(place), entry)
    }

    /// The scope in which all the rounds of `scope` lie, if that can be told.
    pub(super) fn scope_around(&self, scope: Scope) -> Result<Option<Scope>, Unknown> {
        match scope {
            Scope::Loop(frame, id) => Ok(match self.loops(frame).loops[id].outer {
                Some(outer) => Some(Scope::Loop(frame, outer)),
                None => self.scope_of_frame(frame),
            }),
            Scope::Frame(frame) => {
                let place = self
                    .only_caller(frame)
                    .and_then(|site| self.world.sites[site].from.place());
                place.map(|place| self.scope_at(place)).ok_or(Unknown)
            }
        }
    }

    /// How many rounds a scope makes in all, where literal bounds say.
    pub(super) fn rounds(&self, scope: Scope) -> Option<u32> {
        let Scope::Loop(frame, id) = scope else {
            return None;
        };
        let (body, loops) = (self.body(frame), self.loops(frame));
        let header = loops.loops[id].header;
        let source = body
            .instructions_of(header)
            .find_map(|(_, it)| match it.op {
                Op::Next { source, .. } => Some(source),
                _ => None,
            });
        let bounds_it = |at: threadchart_ir::InstructionId| match source {
            Some(source) => body.instructions[at].op.dest() == Some(source),
            None => loops.block_of(at) == header,
        };
        let own = self
            .summary(frame)
            .rounds
            .iter()
            .find(|(at, _)| bounds_it(*at))?
            .1;
        match self.scope_around(scope).ok()? {
            Some(outer) => own.checked_mul(self.rounds(outer)?),
            None => Some(own),
        }
    }

    fn scope_of_frame(&self, frame: FrameId) -> Option<Scope> {
        let repeated = Some(Scope::Frame(frame));
        if let Some(&known) = self.scopes.borrow().get(&frame) {
            return known;
        }
        // Recursion comes back to this answer.
        self.scopes.borrow_mut().insert(frame, repeated);
        let scope = self.only_caller(frame).map_or(repeated, |site| {
            let from = self.world.sites[site].from;
            stacker::maybe_grow(64 << 10, 4 << 20, || match (from.mode, from.origin) {
                (Mode::Initializes, _) => None,
                _ if from.runs == Runs::Repeatedly => repeated,
                (Mode::Spawns(spawn), _) => self.scope_of_thread(spawn, frame),
                (Mode::Plain, Origin::At(place)) => {
                    self.past_loop_over(self.scope_at(place), frame)
                }
                (Mode::Plain, Origin::Root(_)) => None,
            })
        });
        self.scopes.borrow_mut().insert(frame, scope);
        scope
    }

    pub(super) fn only_caller(&self, frame: FrameId) -> Option<SiteId> {
        let (&first, others) = self.callers[frame].split_first()?;
        let how = |site: SiteId| {
            (
                self.world.sites[site].from.origin,
                self.world.sites[site].from.mode,
            )
        };
        others
            .iter()
            .all(|&other| how(other) == how(first))
            .then_some(first)
    }

    /// A loop over a collection of objects that are each made once meets each of them once.
    fn past_loop_over(&self, scope: Option<Scope>, callee: FrameId) -> Option<Scope> {
        let world = self.world;
        let (Some(own @ Scope::Loop(frame, id)), Some(receiver)) =
            (scope, world.frames[callee].receiver)
        else {
            return scope;
        };
        let (summary, loops) = (self.summary(frame), self.loops(frame));
        let is_item = summary
            .statements
            .iter()
            .any(|statement| match &statement.flow {
                Flow::Call(call) => call.dest.is_some_and(|item| {
                    let things = &world.nodes[world.node_of(frame, item)].things;
                    matches!(summary.variables[item].source, Source::Each(_))
                        && loops.around(statement.at) == Some(id)
                        && things.len() > 1
                        && things.contains(&receiver)
                }),
                _ => false,
            });
        let is_single =
            || world.things[receiver].made.is_some() && self.scope_of_thing(receiver).is_none();
        if is_item && is_single() {
            self.scope_around(own).unwrap_or(scope)
        } else {
            scope
        }
    }
}

pub(super) struct Unknown;
