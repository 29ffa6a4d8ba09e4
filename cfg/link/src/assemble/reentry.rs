//! Finds the acquisitions of a lock that the thread is sure to hold already.

use super::Assembly;
use crate::loops::all_successors;
use crate::solve::{Mode, SiteId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::rc::Rc;
use threadchart_effects::Modifiers;
use threadchart_ir::{BlockId, Body, InstructionId};
use threadchart_pcfg::{Action, EventKind, FrameId, ObjectId, Origin, Waits};
use threadchart_resolve::{FieldId, Member, Source, TypeId, Var};

/// How far up the callers a held lock is looked for.
const MAX_CALLERS: usize = 6;
const MAX_MEMBERS: usize = 4;

/// Two equal keys are one lock. One creation site does not say that much, unless it runs once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Key {
    Object(ObjectId),
    Path {
        root: Root,
        members: SmallVec<[Member; 2]>,
        monitor: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Root {
    Variable(Var),
    Static(FieldId),
    Class(TypeId),
}

/// The events that opened the sections a thread is sure to be in, outermost first.
type Sections = SmallVec<[(usize, Key); 2]>;

/// For each event of a frame, the sections around it.
type Held = Rc<Vec<Sections>>;

#[derive(Default)]
struct Memory {
    held: FxHashMap<FrameId, Held>,
    on_entry: FxHashMap<(FrameId, Key), bool>,
}

impl Assembly<'_, '_> {
    pub(super) fn mark_reentry(&mut self) {
        let (mut memory, mut changes) = (Memory::default(), Vec::new());
        for frame in self
            .items
            .indices()
            .filter(|&frame| self.takes_reentrant_lock(frame))
        {
            let held = self.held(frame, &mut memory);
            let mut reentered = Vec::new();
            for (index, item) in self.items[frame].iter().enumerate() {
                let (
                    EventKind::Operation {
                        action: Action::Acquire(..),
                        ..
                    },
                    Some(key),
                ) = (&item.kind, self.key_at(frame, index))
                else {
                    continue;
                };
                let is_held = held[index].iter().any(|(_, own)| *own == key)
                    || self.is_held_on_entry(frame, key, MAX_CALLERS, &mut memory);
                if is_held && item.modifiers.contains(Modifiers::REENTRANT) {
                    reentered.push(index);
                    changes.push((frame, index, Action::Reenter));
                }
            }
            for (index, item) in self.items[frame]
                .iter()
                .enumerate()
                .filter(|_| !reentered.is_empty())
            {
                let (
                    EventKind::Operation {
                        action: Action::Release(_),
                        ..
                    },
                    Some(key),
                ) = (&item.kind, self.key_at(frame, index))
                else {
                    continue;
                };
                if held[index]
                    .iter()
                    .rfind(|(_, own)| *own == key)
                    .is_some_and(|(opened, _)| reentered.contains(opened))
                {
                    changes.push((frame, index, Action::Leave));
                }
            }
        }
        for (frame, index, changed) in changes {
            if let EventKind::Operation { action, .. } = &mut self.items[frame][index].kind {
                *action = changed;
            }
        }
    }

    fn takes_reentrant_lock(&self, frame: FrameId) -> bool {
        self.items[frame]
            .iter()
            .any(|item| item.modifiers.contains(Modifiers::REENTRANT))
    }

    fn is_held_on_entry(
        &self,
        frame: FrameId,
        key: Key,
        depth: usize,
        memory: &mut Memory,
    ) -> bool {
        if depth == 0 || self.callers[frame].is_empty() {
            return false;
        }
        if let Some(&known) = memory.on_entry.get(&(frame, key.clone())) {
            return known;
        }
        memory.on_entry.insert((frame, key.clone()), false);
        let answer = self.callers[frame].iter().all(|&site| {
            let from = self.world.sites[site].from;
            let Some((place, key)) = from
                .place()
                .filter(|_| from.mode == Mode::Plain)
                .zip(self.key_in_caller(site, frame, &key))
            else {
                return false;
            };
            self.is_held_at(place.frame, place.at, &key, memory)
                || self.is_held_on_entry(place.frame, key, depth - 1, memory)
        });
        memory.on_entry.insert((frame, key), answer);
        answer
    }

    fn is_held_at(
        &self,
        frame: FrameId,
        at: InstructionId,
        key: &Key,
        memory: &mut Memory,
    ) -> bool {
        let index = self.items[frame].partition_point(|item| item.at < at);
        self.takes_reentrant_lock(frame)
            && self
                .held(frame, memory)
                .get(index)
                .is_some_and(|held| held.iter().any(|(_, own)| own == key))
    }

    /// The same lock, in the terms of the frame that makes the call.
    fn key_in_caller(&self, site: SiteId, callee: FrameId, key: &Key) -> Option<Key> {
        let Key::Path {
            root: Root::Variable(root),
            members,
            monitor,
        } = key
        else {
            return Some(key.clone());
        };
        let (site, summary) = (&self.world.sites[site], self.summary(callee));
        let caller = site.from.place()?.frame;
        let given = match summary.variables[*root].source {
            Source::Parameter(index) => {
                let call = site
                    .call
                    .filter(|call| !matches!(call.target, threadchart_resolve::Target::Invoke))?;
                call.receiver
                    .map(Some)
                    .into_iter()
                    .chain(call.arguments.iter().map(|it| it.var))
                    .nth(index)??
            }
            Source::Captured if self.world.frames[callee].environment == Some(caller) => {
                summary
                    .captures
                    .iter()
                    .find(|capture| capture.inner == *root)?
                    .outer
            }
            _ => return None,
        };
        let (root, mut path) = self.path_of(caller, given)?;
        path.extend_from_slice(members);
        (path.len() <= MAX_MEMBERS).then_some(Key::Path {
            root,
            members: path,
            monitor: *monitor,
        })
    }

    fn key_at(&self, frame: FrameId, index: usize) -> Option<Key> {
        let item = &self.items[frame][index];
        let EventKind::Operation { objects, .. } = &item.kind else {
            return None;
        };
        // A read half and a write half differ, and their path does not show it.
        if item.modifiers.contains(Modifiers::SHARED) {
            return None;
        }
        if let [only] = objects[..]
            && self.origin_of(self.objects.keys[only].identity) == Origin::Once
        {
            return Some(Key::Object(only));
        }
        let (root, members) = self.path_of(frame, item.operand?)?;
        Some(Key::Path {
            root,
            members,
            monitor: item.modifiers.contains(Modifiers::MONITOR),
        })
    }

    fn path_of(&self, frame: FrameId, mut var: Var) -> Option<(Root, SmallVec<[Member; 2]>)> {
        let (summary, mut members) = (self.summary(frame), SmallVec::new());
        for _ in 0..4 * MAX_MEMBERS {
            let root = match summary.variables[var].source {
                Source::Member(base, member @ (Member::Field(_) | Member::Outer)) => {
                    members.insert(0, member);
                    var = base;
                    continue;
                }
                Source::Same(same) => {
                    var = same;
                    continue;
                }
                Source::Several => return None,
                Source::Static(field) => Root::Static(field),
                Source::Class(class) => Root::Class(class),
                _ => Root::Variable(var),
            };
            return Some((root, members));
        }
        None
    }

    fn held(&self, frame: FrameId, memory: &mut Memory) -> Held {
        Rc::clone(
            memory
                .held
                .entry(frame)
                .or_insert_with(|| Rc::new(self.find_held(frame))),
        )
    }

    fn find_held(&self, frame: FrameId) -> Vec<Sections> {
        let (body, items) = (self.body(frame), &self.items[frame]);
        let mut held = vec![Sections::new(); items.len()];
        let mut at_entry: Vec<Option<Sections>> = vec![None; body.blocks.len()];
        at_entry[Body::ENTRY.index()] = Some(Sections::new());
        let mut pending: Vec<BlockId> = vec![Body::ENTRY];
        while let Some(block) = pending.pop() {
            let mut sections = at_entry[block.index()].clone().unwrap_or_default();
            for index in self.items_in(frame, block) {
                held[index].clone_from(&sections);
                match items[index].kind {
                    EventKind::Operation {
                        action: Action::Acquire(_, Waits::Forever),
                        ..
                    } if sections.len() < 16 => {
                        sections.extend(self.key_at(frame, index).map(|key| (index, key)));
                    }
                    EventKind::Operation {
                        action: Action::Release(_),
                        ref objects,
                    } => {
                        let overlaps = |opened: usize| matches!(&items[opened].kind, EventKind::Operation { objects: own, .. } if own.iter().any(|it| objects.contains(it)));
                        if let Some(innermost) =
                            sections.iter().rposition(|(opened, _)| overlaps(*opened))
                        {
                            sections.remove(innermost);
                        }
                    }
                    _ => {}
                }
            }
            for next in all_successors(body, block) {
                let before = at_entry[next.index()].as_ref().map(|known| known.len());
                let known = at_entry[next.index()].get_or_insert_with(|| sections.clone());
                known.retain(|section| sections.contains(section));
                if before != Some(known.len()) {
                    pending.push(next);
                }
            }
        }
        held
    }
}
