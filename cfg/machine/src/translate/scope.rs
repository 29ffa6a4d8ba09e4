//! The frames, objects and threads that a chart has to show.

use super::data::Data;
use super::envelope::Envelope;
use super::focus::Focus;
use super::shown::Shown;
use super::step::{Objects, Threads};
use fixedbitset::FixedBitSet;
use threadchart_pcfg::{EventKind, FrameId, ObjectId, Pcfg, Selection, ThreadId};

pub(super) struct Scope<'a> {
    pub pcfg: &'a Pcfg,
    selection: &'a Selection,
    pub data: &'a Data,
    pub focus: Option<&'a Focus>,
    /// With one, the chart must have every run of the program.
    pub envelope: Option<&'a Envelope>,
    pub shown: Option<&'a Shown>,
    /// The frames that lead to something selected, where the selection is narrowed.
    leading: Option<FixedBitSet>,
}

impl<'a> Scope<'a> {
    pub fn new(pcfg: &'a Pcfg, selection: &'a Selection, data: &'a Data) -> Self {
        let mut scope = Self {
            pcfg,
            selection,
            data,
            focus: None,
            envelope: None,
            shown: None,
            leading: None,
        };
        if !selection.is_all() {
            scope.leading = Some(scope.leading_frames());
        }
        scope
    }

    /// Whether a call of the frame is inlined.
    pub fn inlines(&self, frame: FrameId) -> bool {
        self.is_in_focus(frame) || self.matters(frame)
    }

    pub fn is_envelope(&self) -> bool {
        self.envelope.is_some()
    }

    pub fn is_in_focus(&self, frame: FrameId) -> bool {
        self.focus.is_some_and(|it| it.frames.contains(&frame))
    }

    /// Whether other threads would notice if a call of the frame were stepped over.
    pub fn matters(&self, frame: FrameId) -> bool {
        match &self.leading {
            _ if self.shown.is_some_and(|it| it.has_frame(frame)) => true,
            Some(leading) => leading[frame.index()],
            None => self.pcfg.frames[frame].synchronises || self.data.involves(frame),
        }
    }

    pub fn objects(&self, objects: &[ObjectId]) -> Objects {
        let shown = |&it: &ObjectId| {
            self.pcfg.objects[it].kind.synchronises()
                && self.selection.has_object(it)
                && self.envelope.is_none_or(|envelope| envelope.shows(it))
        };
        objects.iter().copied().filter(shown).collect()
    }

    pub fn threads(&self, threads: &[ThreadId]) -> Threads {
        let threads = threads.iter().copied();
        threads
            .filter(|&it| self.selection.has_thread(it))
            .collect()
    }

    fn leading_frames(&self) -> FixedBitSet {
        let mut calls = Vec::new();
        let mut pending = Vec::new();
        let frames = self.pcfg.frames.iter_enumerated();
        for (id, frame) in frames.filter(|(_, frame)| frame.synchronises) {
            for event in &frame.events {
                let is_shown = match &event.kind {
                    EventKind::Call { targets, .. } => {
                        calls.extend(targets.iter().map(|&callee| (callee, id)));
                        false
                    }
                    EventKind::Operation { objects, .. } => !self.objects(objects).is_empty(),
                    EventKind::Spawn { threads } | EventKind::Join { threads, .. } => {
                        !self.threads(threads).is_empty()
                    }
                };
                pending.extend(is_shown.then_some(id));
            }
        }
        calls.sort_unstable();
        let mut leading = FixedBitSet::with_capacity(self.pcfg.frames.len());
        while let Some(frame) = pending.pop() {
            if !leading.put(frame.index()) {
                let first = calls.partition_point(|call| call.0 < frame);
                let callers = calls[first..].iter().take_while(|call| call.0 == frame);
                pending.extend(callers.map(|call| call.1));
            }
        }
        leading
    }
}
