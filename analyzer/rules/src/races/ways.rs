//! The threads that make an access, each with its calls, its locks and how it came by the object.

use super::Search;
use super::handover::Surroundings;
use super::keys::Key;
use super::locks::Grip;
use super::paths::leads;
use crate::nesting::is_reliable;
use smallvec::SmallVec;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;
use threadchart_ir::{FunctionKind, InstructionId};
use threadchart_pcfg::{
    Access, AccessPath, Datum, EventKind, EventRef, FrameId, Moment, Origin, PathRoot, ThreadId,
    ThreadKind,
};
use threadchart_resolve::{Flow, Making, Member, Source, Target, Var};

const MAX_DEPTH: usize = 10;
/// Calls gone up from one frame, and ways kept.
const MAX_CALLS: usize = 80;
const MAX_CLIMBS: usize = 16;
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

pub(crate) struct Way<'p> {
    pub access: Access,
    pub climb: Rc<Climb<'p>>,
    /// All the locks that it holds.
    pub grips: Vec<Grip<'p>>,
    pub root: Root,
    pub(super) surroundings: OnceCell<Surroundings>,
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
            })
        };
        let climbs = self.climbs(frame, access.var, path.clone());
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
    fn climbs(
        &self,
        frame: FrameId,
        var: Option<Var>,
        path: Option<AccessPath>,
    ) -> Rc<[Rc<Climb<'s>>]> {
        if let Some(known) = self.climbs.borrow().get(&(frame, var)) {
            return Rc::clone(known);
        }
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
        while let Some(climb) = pending.pop_front().filter(|_| found.len() < MAX_CLIMBS) {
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
            for &call in pcfg.callers_of(climb.entry).iter().take(MAX_CALLS) {
                if seen.len() < MAX_CALLS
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
        let found: Rc<[_]> = found.into();
        self.climbs
            .borrow_mut()
            .insert((frame, var), Rc::clone(&found));
        found
    }

    fn can_witness(&self, thread: ThreadId, entry: FrameId) -> bool {
        let (pcfg, key) = (self.pcfg, self.pcfg.frames[entry].key);
        match pcfg.threads[thread].kind {
            ThreadKind::Callback => false,
            ThreadKind::Caller if pcfg.sharing.claims.guarded_functions.contains(&key) => false,
            ThreadKind::Caller if self.is_job(key) => false,
            _ => !self.constructs(entry),
        }
    }

    /// A method such as `run`, which a thread or a framework calls, and not the type's users.
    fn is_job(&self, key: threadchart_resolve::FunctionKey) -> bool {
        let (declarations, library) = (&self.pcfg.declarations, &self.pcfg.library);
        let function = &declarations.functions[key];
        let mut ancestors = function
            .owner
            .iter()
            .flat_map(|&it| &declarations.types[it].ancestors);
        declarations.summaries[key].parameters.len() == 1
            && ancestors.any(|&it| {
                matches!(declarations.types[it].home, threadchart_resolve::Home::Library(id) if library.types[id].functional == Some(function.name))
            })
    }

    fn climb_to(&self, below: &Climb<'s>, call: EventRef) -> Option<Climb<'s>> {
        let (pcfg, event) = (self.pcfg, self.pcfg.event(call));
        if !is_reliable(pcfg, event) || pcfg.threads_of(call.frame).next().is_none() {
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

    /// Where the frame makes the object in a variable, itself or through a factory.
    pub(super) fn making_of(&self, frame: FrameId, var: Var) -> Option<InstructionId> {
        self.making_within(frame, var, 3)
    }

    fn making_within(&self, frame: FrameId, var: Var, depth: u8) -> Option<InstructionId> {
        let summary = self.pcfg.summary(frame);
        let mut statements = summary.statements.iter();
        let made = statements.find(|it| match &it.flow {
            Flow::Make { dest, what } => {
                *dest == var && matches!(what, Making::Instance(_) | Making::Blank(_))
            }
            Flow::Call(call) if call.dest == Some(var) && depth > 0 => {
                let events = self.pcfg.frames[frame].events_at(it.at).iter();
                let mut callees = events.flat_map(|it| it.targets());
                callees.any(|&callee| self.returns_new(callee, depth - 1))
            }
            _ => false,
        });
        made.map(|it| it.at)
    }

    fn returns_new(&self, frame: FrameId, depth: u8) -> bool {
        let summary = self.pcfg.summary(frame);
        let returned = summary.statements.iter().filter_map(|it| match it.flow {
            Flow::Copy { dest, source } if Some(dest) == summary.result => Some(source),
            _ => None,
        });
        let is_new = |var| {
            let mut uses = summary.statements.iter();
            self.making_within(frame, var, depth).is_some()
                && !uses.any(|it| self.publishes(frame, it, var))
        };
        let mut returned = returned.peekable();
        returned.peek().is_some() && returned.all(is_new)
    }

    fn is_unpublished(&self, (frame, at): Moment, path: Option<&AccessPath>) -> bool {
        let Some(PathRoot::Variable(own, var)) = path.map(|it| it.root) else {
            return false;
        };
        let Some(made) = (own == frame).then(|| self.making_of(frame, var)).flatten() else {
            return false;
        };
        let (body, statements) = (self.pcfg.body(frame), &self.pcfg.summary(frame).statements);
        let mut publishing = statements
            .iter()
            .filter(|it| self.publishes(frame, it, var));
        !publishing.any(|it| match it.at == at {
            true => self.starts_thread((frame, at)),
            false => leads(body, it.at, at, |it| it == made),
        })
    }

    fn publishes(
        &self,
        frame: FrameId,
        statement: &threadchart_resolve::Statement,
        var: Var,
    ) -> bool {
        match &statement.flow {
            Flow::Store { value, .. } | Flow::StoreStatic { value, .. } => *value == Some(var),
            Flow::Call(call) => {
                call.arguments.iter().any(|it| it.var == Some(var))
                    || call.receiver == Some(var) && self.starts_thread((frame, statement.at))
            }
            &Flow::Make { ref what, .. } => {
                let declarations = &self.pcfg.declarations;
                let captures = |&key: &threadchart_resolve::FunctionKey| {
                    declarations.summaries[key]
                        .captures
                        .iter()
                        .any(|it| it.outer == var)
                };
                match what {
                    Making::Closure(key) => captures(key),
                    Making::Instance(ty) => declarations.types[*ty].members.iter().any(captures),
                    _ => false,
                }
            }
            _ => false,
        }
    }

    fn starts_thread(&self, (frame, at): Moment) -> bool {
        self.pcfg.frames[frame].events_at(at).iter().any(|event| {
            matches!(event.kind, EventKind::Spawn { .. })
                || event
                    .targets()
                    .iter()
                    .any(|it| self.index.starters.contains(it))
        })
    }

    fn root_of(&self, access: Access, climb: &Climb) -> Root {
        let (pcfg, levels) = (self.pcfg, self.levels(access.at, climb));
        let (frame, var) = match climb.path.as_ref().map(|it| it.root) {
            Some(PathRoot::Variable(frame, var)) => (frame, var),
            None if access.var.is_some() => return Root::Loose,
            _ => return Root::Global,
        };
        let (summary, level) = (
            pcfg.summary(frame),
            levels.iter().position(|it| it.0 == frame),
        );
        let has_receiver = pcfg.declarations.functions[pcfg.frames[frame].key].has_receiver;
        let is_found = |at: InstructionId, kinds: &[Key]| {
            level.is_some_and(|it| kinds.contains(&self.key_at((frame, at), &levels[it + 1..])))
        };
        match summary.variables[var].source {
            Source::Parameter(0) if has_receiver && frame == climb.entry => Root::Receiver,
            Source::Member(base, Member::Named(_)) => {
                let mut loads = summary.statements.iter();
                let load = loads.find(|it| {
                    matches!(it.flow, Flow::Load { dest, base: own, .. } if dest == Some(var) && own == base)
                });
                match load.is_some_and(|it| is_found(it.at, &[Key::Scattered])) {
                    true => Root::Found,
                    false => Root::Loose,
                }
            }
            Source::Each(_) => Root::Loose,
            Source::Content(base) => match summary.call_that_sets(var) {
                Some((at, call)) if !call.arguments.is_empty() && self.is_map(frame, base) => {
                    let is_shared = level
                        .is_some_and(|it| self.key_at((frame, at), &levels[it + 1..]) != Key::Own);
                    match is_shared && !self.takes_at((frame, at)) {
                        true => Root::Found,
                        false => Root::Loose,
                    }
                }
                Some((at, _)) if is_found(at, &[Key::Scattered]) => Root::Found,
                _ => Root::Loose,
            },
            _ if level.is_none() => Root::Captured,
            _ if self.making_of(frame, var).is_some() => Root::Made,
            _ => match summary.call_that_sets(var) {
                Some((at, call)) if self.gives_static((frame, at), call) => Root::Global,
                _ => Root::Loose,
            },
        }
    }

    /// A call such as `getInstance()`.
    fn gives_static(&self, (frame, at): Moment, call: &threadchart_resolve::Call) -> bool {
        let Target::Function(key) = call.target else {
            return false;
        };
        let summary = &self.pcfg.declarations.summaries[key];
        let mut returned = summary.statements.iter().filter_map(|it| match it.flow {
            Flow::Copy { dest, source } if Some(dest) == summary.result => Some(source),
            _ => None,
        });
        let is_static = |var: Var| {
            matches!(
                summary.variables[var].source,
                Source::Static(_) | Source::Several
            )
        };
        call.receiver.is_none()
            && call.arguments.is_empty()
            && !self.pcfg.frames[frame].events_at(at).is_empty()
            && returned.all(is_static)
    }
}
