//! The threads that make an access, each with its calls, its locks and how it came by the object.

use super::Search;
use super::locks::Grip;
use super::overlap::Forebear;
use super::paths::stored_value;
use super::surroundings::Surroundings;
use crate::nesting::is_reliable;
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;
use threadchart_ir::{Flags, FunctionKind, Operand};
use threadchart_pcfg::{
    Access, AccessPath, Datum, EventRef, FrameId, Moment, Origin, ThreadId, ThreadKind,
};
use threadchart_resolve::{FunctionKey, Home};

const MAX_DEPTH: usize = 10;
/// Calls gone up from one frame, and ways kept.
const MAX_CALLS: usize = 80;
const MAX_CLIMBS: usize = 16;
/// Large code gets so many times fewer of both.
const THRIFT: usize = 4;
/// Threads taken for one entry.
const MAX_THREADS: usize = 3;
const MAX_ACCESSES: usize = 150;

/// How a thread gets to a frame, and to the object in one of its variables.
#[derive(Clone)]
pub(crate) struct Climb<'p> {
    pub thread: ThreadId,
    pub entry: FrameId,
    /// From the frame up to the entry.
    pub calls: SmallVec<[EventRef; 4]>,
    /// The locks that those calls are made under.
    pub grips: Vec<Grip<'p>>,
    /// The object, in the entry's terms or in those of the frame that got hold of it.
    pub path: Option<AccessPath>,
    /// No call on the way has its callee in the context of other receivers too.
    pub is_exact: bool,
    /// The path starts at an object that no other thread can have yet.
    is_unpublished: bool,
}

pub(super) type Climbs<'p> = Rc<[Rc<Climb<'p>>]>;

pub(crate) struct Way<'p> {
    pub access: Access,
    pub climb: Rc<Climb<'p>>,
    /// All the locks that it holds.
    pub grips: Vec<Grip<'p>>,
    pub root: Root,
    pub(super) surroundings: OnceCell<Surroundings>,
    pub(super) forebears: OnceCell<SmallVec<[Forebear; 2]>>,
}

/// Where a thread's path to an object starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Root {
    /// A static, or what a static function gives.
    Global,
    /// The receiver of the thread's entry.
    Receiver,
    /// A variable of the function that made the thread's closure.
    Captured,
    /// An object that the thread made itself.
    Made,
    /// Looked up by a key that other threads can have too.
    Found,
    /// An item, a message, a parameter or a result: perhaps this thread's alone.
    Loose,
}

impl Way<'_> {
    pub fn thread(&self) -> ThreadId {
        self.climb.thread
    }

    pub fn is_exact(&self) -> bool {
        self.access.is_exact && self.climb.is_exact
    }
}

impl<'s> Search<'s> {
    /// The ways of all the accesses, but for those to an object that is still being set up.
    pub fn ways_of(&self, datum: &Datum) -> Vec<Way<'s>> {
        let accesses = datum.accesses.iter().take(MAX_ACCESSES);
        accesses.flat_map(|&it| self.ways_to(datum, it)).collect()
    }

    pub fn ways_to(&self, datum: &Datum, access: Access) -> Vec<Way<'s>> {
        let (pcfg, frame) = (self.pcfg, access.at.0);
        let Some(held) = pcfg.held_at(access.at) else {
            return Vec::new();
        };
        let path = access.var.and_then(|var| pcfg.path_of(frame, var));
        let is_unpublished = self.is_unpublished(access.at, path.as_ref());
        let own = self.grips(frame, held, path.as_ref());
        let way = |climb: &Rc<Climb<'s>>| {
            let mut frames = climb.calls.iter().map(|it| it.frame).chain([frame]);
            let is_own = datum.object.origin != Origin::Once
                || climb.path.as_ref().is_some_and(|it| it.members.is_empty())
                || frames.any(|it| self.constructs(it));
            if (is_unpublished || climb.is_unpublished) && is_own {
                return None;
            }
            Some(Way {
                access,
                climb: Rc::clone(climb),
                grips: climb.grips.iter().chain(&own).copied().collect(),
                root: self.root_of(access, climb),
                surroundings: OnceCell::new(),
                forebears: OnceCell::new(),
            })
        };
        // A stop flag is often written far below its writer's entry.
        let is_flag = matches!(
            stored_value(pcfg.body(frame), access.at.1),
            Some(Operand::Boolean(_))
        ) && datum.accesses.iter().any(|it| {
            pcfg.threads_entering(it.at.0)
                .any(|it| pcfg.threads[it].start.is_some())
        });
        let thrift = if self.is_small_program() || is_flag {
            1
        } else {
            THRIFT
        };
        let find = || self.find_climbs(frame, path.clone(), thrift);
        let climbs = self.climbs.get_or((frame, access.var), find);
        climbs.iter().filter_map(way).collect()
    }

    /// The access, then each call above it.
    pub fn levels(&self, at: Moment, climb: &Climb) -> SmallVec<[Moment; 6]> {
        let calls = climb.calls.iter().map(|&it| self.pcfg.moment(it));
        std::iter::once(at).chain(calls).collect()
    }

    pub fn constructs(&self, frame: FrameId) -> bool {
        matches!(
            self.pcfg.declarations.functions[self.pcfg.frames[frame].key].kind,
            FunctionKind::Constructor
                | FunctionKind::InstanceInitializer
                | FunctionKind::StaticInitializer
        )
    }

    /// Breadth first. A frame is passed once with locks, and once without.
    fn find_climbs(&self, frame: FrameId, path: Option<AccessPath>, thrift: usize) -> Climbs<'s> {
        let (pcfg, mut found, mut seen) = (self.pcfg, Vec::new(), Vec::new());
        let mut pending = VecDeque::from([Climb {
            thread: ThreadId::new(0),
            entry: frame,
            calls: SmallVec::new(),
            grips: Vec::new(),
            path,
            is_exact: true,
            is_unpublished: false,
        }]);

        while let Some(climb) = pending
            .pop_front()
            .filter(|_| found.len() < MAX_CLIMBS / thrift)
        {
            let threads = pcfg.threads_entering(climb.entry);
            let threads = threads.filter(|&it| self.can_witness(it, climb.entry));
            found.extend(threads.take(MAX_THREADS).map(|thread| {
                Rc::new(Climb {
                    thread,
                    ..climb.clone()
                })
            }));
            if climb.calls.len() >= MAX_DEPTH {
                continue;
            }
            for &call in pcfg.callers_of(climb.entry).iter().take(MAX_CALLS / thrift) {
                if seen.len() < MAX_CALLS / thrift
                    && let Some(above) = self.climb_to(&climb, call)
                {
                    let visit = (call, above.grips.is_empty(), above.is_unpublished);
                    if !seen.contains(&visit) {
                        seen.push(visit);
                        pending.push_back(above);
                    }
                }
            }
        }
        found.into()
    }

    fn can_witness(&self, thread: ThreadId, entry: FrameId) -> bool {
        let (pcfg, key) = (self.pcfg, self.pcfg.frames[entry].key);
        let flags = pcfg.declarations.functions[key].flags;
        match pcfg.threads[thread].kind {
            ThreadKind::Callback => false,
            ThreadKind::Caller if pcfg.sharing.claims.guarded_functions.contains(&key) => false,
            ThreadKind::Caller
                if self.is_job(key)
                    || flags.intersects(Flags::MUTABLE | Flags::CONSUMES_RECEIVER) =>
            {
                false
            }
            _ => !self.constructs(entry),
        }
    }

    /// A method such as `run`, which a thread or a framework calls, and not the type's users.
    fn is_job(&self, key: FunctionKey) -> bool {
        let (declarations, library) = (&self.pcfg.declarations, &self.pcfg.library);
        let function = &declarations.functions[key];
        let mut ancestors = function
            .owner
            .iter()
            .flat_map(|&it| &declarations.types[it].ancestors);
        declarations.summaries[key].parameters.len() == 1
            && ancestors.any(|&it| {
                matches!(declarations.types[it].home, Home::Library(id) if library.types[id].functional == Some(function.name))
            })
    }

    fn climb_to(&self, below: &Climb<'s>, call: EventRef) -> Option<Climb<'s>> {
        let (pcfg, event) = (self.pcfg, self.pcfg.event(call));
        if !is_reliable(event) || pcfg.threads_of(call.frame).next().is_none() {
            return None;
        }
        let (moment, key) = (pcfg.moment(call), pcfg.frames[below.entry].key);
        let held = pcfg.held_at_event(call.frame, call.index as usize)?;
        let path = below.path.as_ref();
        let path = path.and_then(|it| pcfg.path_in_caller(moment, below.entry, it));
        let copies = event.targets().iter();
        let mut above = Climb {
            entry: call.frame,
            is_exact: below.is_exact
                && copies.filter(|&&it| pcfg.frames[it].key == key).count() == 1,
            is_unpublished: below.is_unpublished || self.is_unpublished(moment, path.as_ref()),
            path,
            ..below.clone()
        };
        above.calls.push(call);
        above
            .grips
            .extend(self.grips(call.frame, held, above.path.as_ref()));
        Some(above)
    }
}
