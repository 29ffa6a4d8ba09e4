//! What the firmware's threads share, with every place that acts on it.
//!
//! A probe does not learn its object at run time, so each place must always act on the same one.

use super::Crates;
use super::families::{Family, TASKS};
use crate::draft::Reason;
use crate::rust::{callee_name, type_path};
use std::collections::{BTreeMap, BTreeSet};
use threadchart_criteria::{Criterion, Kind, Requirement, Status};
use threadchart_ir::{Flags, FunctionRef, InstructionRef, Location};
use threadchart_pcfg::{
    Action, EdgeKind, Event, EventKind, FrameId, GapKind, ObjectId, Origin, Pcfg, ProgramId,
    ProgramKind, ThreadId, tokens,
};

const SEVERAL: &str = "one place acts on its object and on others, and a target cannot tell which";
const NOT_ONE: &str = "its object is made more than once, and a target cannot tell them apart";
const HANDED_OUT: &str = "code without probes can act on its object";

/// An object's creation, which it has in common with its counterparts in other programs; or the
/// entry of a task.
pub type Key = (EdgeKind, Location);

pub struct Shared {
    pub family: Result<&'static Family, Reason>,
    pub ends: BTreeMap<Location, End>,
    /// The edges that are required of it.
    pub edges: BTreeSet<[Location; 2]>,
    pub capacity: Option<u32>,
    /// It can be emptied, or begins with a value.
    pub changes_unseen: bool,
    /// One of the places that give to it may give to another instead.
    pub has_vague_giver: bool,
}

pub struct End {
    pub place: Place,
    pub gives: bool,
    pub takes: bool,
    /// Empty if no `main` is known to lead here.
    pub threads: BTreeSet<ThreadId>,
}

#[derive(Clone, Copy)]
pub enum Place {
    Call(InstructionRef),
    Entry(FunctionRef),
}

struct Survey<'a> {
    pcfg: &'a Pcfg,
    found: BTreeMap<Key, Shared>,
    /// What each place acts on, in the first context that was seen.
    operands: BTreeMap<Location, Vec<Key>>,
    counterparts: BTreeMap<(Key, ProgramId), ObjectId>,
    /// The calls whose object is not known, by the method's name.
    strays: BTreeMap<&'a str, Location>,
}

/// Those that a requirement names.
pub fn shared(pcfg: &Pcfg, crates: &Crates, requirements: &[Requirement]) -> BTreeMap<Key, Shared> {
    let mut survey = Survey {
        pcfg,
        found: BTreeMap::new(),
        operands: BTreeMap::new(),
        counterparts: BTreeMap::new(),
        strays: BTreeMap::new(),
    };
    let files = pcfg.workspace.files.indices();
    for file in files.filter(|&it| crates.is_on_target(it)) {
        pcfg.functions_in(file)
            .for_each(|it| survey.add_function(it));
    }
    survey.add_gaps(crates);
    for requirement in requirements
        .iter()
        .filter(|it| it.status != Status::NotBuilt)
    {
        for key in keys(pcfg, requirement) {
            let ends = requirement.to.map(|to| [requirement.from, to]);
            (survey.found.get_mut(&key).into_iter()).for_each(|it| it.edges.extend(ends));
        }
    }
    survey.found.retain(|_, it| !it.edges.is_empty());
    survey.doubt_strays();
    survey.found
}

/// None unless it is an edge between threads.
pub fn keys(pcfg: &Pcfg, requirement: &Requirement) -> Vec<Key> {
    let (Criterion::AllEdgesS, Kind::Sync(kind)) = (requirement.criterion, requirement.kind) else {
        return Vec::new();
    };
    let made = requirement
        .objects
        .iter()
        .map(|&it| pcfg.objects[it].created);
    let task = requirement.to.filter(|_| kind == EdgeKind::Spawn);
    made.chain(task).map(|it| (kind, it)).collect()
}

/// Those of its threads that belong to a `main`.
fn firmware_threads(pcfg: &Pcfg, frame: FrameId) -> Vec<ThreadId> {
    let is_main = |it: &ProgramId| pcfg.programs[*it].kind == ProgramKind::Main;
    let threads = pcfg.threads_of(frame);
    (threads.filter(|&it| pcfg.threads[it].programs.iter().any(is_main))).collect()
}

impl<'a> Survey<'a> {
    fn add_function(&mut self, function: FunctionRef) {
        let pcfg = self.pcfg;
        let flags = pcfg.file_flags[function.file] | pcfg.workspace.function(function).flags;
        if flags.intersects(Flags::TEST_CODE | Flags::NOT_BUILT) {
            return;
        }
        let frames = pcfg.frames_of(function).iter();
        let mut frames: Vec<_> = frames.map(|&it| (it, firmware_threads(pcfg, it))).collect();
        // If none seems to run, the analysis may have missed a call.
        if frames.iter().any(|it| !it.1.is_empty()) {
            frames.retain(|it| !it.1.is_empty());
        }
        // A call may be an operation in one context and none in another, and its probe runs in both.
        let events = frames.iter().flat_map(|it| &pcfg.frames[it.0].events);
        for instruction in BTreeSet::from_iter(events.map(|it| it.at)) {
            let call = InstructionRef {
                function,
                instruction,
            };
            let keys = frames.iter().map(|(frame, threads)| {
                self.add_call(call, pcfg.frames[*frame].events_at(instruction), threads)
            });
            let keys = BTreeSet::from_iter(keys);
            if keys.iter().any(|it| !it.is_empty()) {
                keys.into_iter().for_each(|it| self.compare(call, it));
            }
        }
    }

    fn add_call(
        &mut self,
        call: InstructionRef,
        events: &[Event],
        threads: &[ThreadId],
    ) -> Vec<Key> {
        let mut keys = Vec::new();
        for event in events {
            match &event.kind {
                EventKind::Operation { action, objects } => {
                    keys.extend(self.add_operation(call, *action, objects, threads));
                }
                EventKind::Spawn { threads: started } => {
                    keys.extend(started.iter().filter_map(|&it| self.add_spawn(call, it)));
                }
                _ => {}
            }
        }
        keys
    }

    /// Doubts them all, unless the call acts on the same wherever it was seen.
    fn compare(&mut self, call: InstructionRef, keys: Vec<Key>) {
        let location = self.pcfg.workspace.location(call);
        let known = self.operands.entry(location).or_insert(keys.clone());
        let is_vague = *known != keys
            || keys
                .iter()
                .any(|it| it.0 == EdgeKind::Spawn && *it != keys[0]);
        for key in known.iter().chain(&keys).filter(|_| is_vague) {
            let Some(shared) = self.found.get_mut(key) else {
                continue;
            };
            match key.0 {
                EdgeKind::Spawn => shared.has_vague_giver = true,
                _ => shared.doubt(SEVERAL.into()),
            }
        }
    }

    fn add_operation(
        &mut self,
        call: InstructionRef,
        action: Action,
        objects: &[ObjectId],
        threads: &[ThreadId],
    ) -> Vec<Key> {
        let (kind, gives, takes) = match action {
            Action::Acquire(..) | Action::Reenter => (EdgeKind::Lock, true, true),
            Action::Send(_) => (EdgeKind::Channel, true, false),
            Action::Receive(_) | Action::Drain(_) => (EdgeKind::Channel, false, true),
            Action::Signal(_) => (EdgeKind::Signal, true, false),
            Action::Wait(_) => (EdgeKind::Signal, false, true),
            _ => return Vec::new(),
        };
        let pcfg = self.pcfg;
        let location = pcfg.workspace.location(call);
        let mut keys = Vec::new();
        for &id in objects {
            let object = &pcfg.objects[id];
            if matches!(object.origin, Origin::StandIn | Origin::Declared) && !threads.is_empty() {
                let name = callee_name(&pcfg.workspace.instruction(call).op);
                self.strays.extend(name.map(|it| (it, location)));
            }
            let key = (kind, object.created);
            let path = object
                .ty
                .map(|it| type_path(pcfg, it.index()))
                .unwrap_or_default();
            let family = Family::of(&path)
                .ok_or_else(|| format!("`{}` is not watched on a target", object.type_name).into());
            let shared = self.found.entry(key).or_insert_with(|| Shared::new(family));
            shared.add_end(location, Place::Call(call), [gives, takes], threads);
            shared.capacity = shared.capacity.max(object.size);
            shared.changes_unseen |= !object.interrupted_at.is_empty();
            let mut programs = threads.iter().flat_map(|&it| &pcfg.threads[it].programs);
            let has_twin =
                programs.any(|&it| *self.counterparts.entry((key, it)).or_insert(id) != id);
            if objects
                .iter()
                .any(|&it| pcfg.objects[it].created != object.created)
            {
                shared.doubt(SEVERAL.into());
            } else if !threads.is_empty() && (object.origin != Origin::Once || has_twin) {
                shared.doubt(NOT_ONE.into());
            } else if !threads.is_empty() && object.is_handed_out {
                shared.doubt(HANDED_OUT.into());
            }
            keys.push(key);
        }
        keys.dedup();
        keys
    }

    fn add_spawn(&mut self, call: InstructionRef, thread: ThreadId) -> Option<Key> {
        let pcfg = self.pcfg;
        let function = pcfg.frames[*pcfg.threads[thread].entries.first()?].function;
        let key = (EdgeKind::Spawn, pcfg.workspace.entry(function));
        let shared = (self.found.entry(key)).or_insert_with(|| Shared::new(Ok(&TASKS)));
        let frames = pcfg.frames_of(call.function).iter();
        let spawners = Vec::from_iter(frames.flat_map(|&it| firmware_threads(pcfg, it)));
        let spawn = pcfg.workspace.location(call);
        shared.add_end(spawn, Place::Call(call), [true, false], &spawners);
        shared.add_end(key.1, Place::Entry(function), [false, true], &[thread]);
        Some(key)
    }

    fn add_gaps(&mut self, crates: &Crates) {
        let pcfg = self.pcfg;
        let files = &pcfg.workspace.files;
        for gap in &pcfg.gaps {
            let (at, is_call) = (
                gap.location,
                [GapKind::Unresolved, GapKind::Thread].contains(&gap.kind),
            );
            if is_call && crates.is_on_target(at.file) && !self.operands.contains_key(&at) {
                let name = tokens(&files[at.file].text[at.offset as usize..]).next();
                self.strays.extend(name.map(|it| (it.text, at)));
            }
        }
        for (file, source) in files
            .iter_enumerated()
            .filter(|it| crates.is_on_target(it.0))
        {
            for gap in &source.ir.gaps {
                let words = Vec::from_iter(tokens(gap.span.text(&source.text)).map(|it| it.text));
                let calls = words.windows(2).filter(|it| it[1] == "(");
                let offset = gap.span.start;
                (self.strays).extend(calls.map(|it| (it[0], Location { file, offset })));
            }
        }
    }

    /// An operation that no probe sees would come between two that seem to belong together.
    fn doubt_strays(&mut self) {
        let files = &self.pcfg.workspace.files;
        for shared in self.found.values_mut() {
            let Ok(family) = shared.family else { continue };
            if let Some((name, at)) = self.strays.iter().find(|it| family.shape(it.0).is_some()) {
                let file = files[at.file]
                    .path
                    .file_name()
                    .unwrap_or_default()
                    .display();
                let line = files[at.file].position(at.offset).line;
                let reason = format!("the `{name}` at {file}:{line} may act on its object unseen");
                shared.doubt(reason.into());
            }
        }
    }
}

impl Shared {
    fn new(family: Result<&'static Family, Reason>) -> Self {
        Self {
            family,
            ends: BTreeMap::new(),
            edges: BTreeSet::new(),
            capacity: None,
            changes_unseen: false,
            has_vague_giver: false,
        }
    }

    fn add_end(&mut self, at: Location, place: Place, roles: [bool; 2], threads: &[ThreadId]) {
        let [gives, takes] = roles;
        let end = self.ends.entry(at).or_insert(End {
            place,
            gives,
            takes,
            threads: BTreeSet::new(),
        });
        end.threads.extend(threads);
        // All that a macro writes has the place of its call.
        if (end.gives, end.takes) != (gives, takes) {
            self.doubt(SEVERAL.into());
        }
    }

    /// The first reason stays.
    fn doubt(&mut self, reason: Reason) {
        if self.family.is_ok() {
            self.family = Err(reason);
        }
    }
}
