//! Who calls each frame, and which threads begin in it.

use crate::{Event, EventKind, FrameId, Moment, Pcfg, ThreadId};
use threadchart_ir::{Body, InstructionRef, Location};

/// One event of one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventRef {
    pub frame: FrameId,
    pub index: u32,
}

/// Calls, grouped by their callee.
#[derive(Debug, Default)]
pub struct CallerIndex {
    /// Where each frame's callers begin in `calls`; then their total.
    starts: Vec<u32>,
    calls: Vec<EventRef>,
}

impl EventRef {
    pub fn new(frame: FrameId, index: usize) -> Self {
        let index = index as u32;
        Self { frame, index }
    }
}

impl CallerIndex {
    pub fn new(pcfg: &Pcfg) -> Self {
        let edges = || {
            let events = pcfg.frames.indices().flat_map(|it| pcfg.events_of(it));
            events.flat_map(|(at, event)| event.targets().iter().map(move |it| (at, it.index())))
        };
        let mut starts = vec![0; pcfg.frames.len() + 2];
        edges().for_each(|(_, callee)| starts[callee + 2] += 1);
        for slot in 1..starts.len() {
            starts[slot] += starts[slot - 1];
        }
        let total = starts[starts.len() - 1] as usize;
        let mut calls = vec![EventRef::new(FrameId::new(0), 0); total];
        edges().for_each(|(call, callee)| {
            calls[starts[callee + 1] as usize] = call;
            starts[callee + 1] += 1;
        });
        Self { starts, calls }
    }
}

impl Event {
    pub const MANY_FUNCTIONS: u8 = 8;

    /// The frames that it calls.
    pub fn targets(&self) -> &[FrameId] {
        match &self.kind {
            EventKind::Call { targets, .. } => targets,
            _ => &[],
        }
    }
}

impl Pcfg {
    /// The events that call a frame, in order.
    pub fn callers_of(&self, frame: FrameId) -> &[EventRef] {
        let CallerIndex { starts, calls } = &self.callers;
        &calls[starts[frame.index()] as usize..starts[frame.index() + 1] as usize]
    }

    pub fn threads_entering(&self, frame: FrameId) -> impl Iterator<Item = ThreadId> {
        let first = self.entrances.partition_point(|it| it.0 < frame);
        let own = self.entrances[first..].iter();
        own.take_while(move |it| it.0 == frame).map(|it| it.1)
    }

    pub fn events_of(&self, frame: FrameId) -> impl Iterator<Item = (EventRef, &Event)> {
        let events = self.frames[frame].events.iter().enumerate();
        events.map(move |(index, event)| (EventRef::new(frame, index), event))
    }

    pub fn event(&self, at: EventRef) -> &Event {
        &self.frames[at.frame].events[at.index as usize]
    }

    pub fn moment(&self, at: EventRef) -> Moment {
        (at.frame, self.event(at).at)
    }

    pub fn body(&self, frame: FrameId) -> &Body {
        &self.workspace.function(self.frames[frame].function).body
    }

    pub fn instruction_ref(&self, (frame, instruction): Moment) -> InstructionRef {
        InstructionRef {
            function: self.frames[frame].function,
            instruction,
        }
    }

    pub fn location(&self, moment: Moment) -> Location {
        self.workspace.location(self.instruction_ref(moment))
    }
}
