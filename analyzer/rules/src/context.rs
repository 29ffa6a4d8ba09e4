//! The graph, with what several rules need to know of it.

use crate::nesting::{self, Nesting};
use threadchart_ir::Flags;
use threadchart_pcfg::{
    Action, EventKind, EventRef, Finding, FrameId, Moment, ObjectId, Pcfg, Sections, StepKind,
};

pub(crate) struct Context<'p> {
    pub pcfg: &'p Pcfg,
    /// Every event that is neither a call nor an access, in order.
    pub operations: Vec<EventRef>,
    /// Every operation that can block while a lock is held.
    pub nestings: Vec<Nesting>,
    /// Filled by the first rule on races that runs.
    pub races: std::sync::OnceLock<crate::races::Index>,
    /// Filled by the first rule on waits that runs.
    pub hangs: std::sync::OnceLock<Vec<crate::waiting::Hang>>,
}

impl<'p> Context<'p> {
    pub fn new(pcfg: &'p Pcfg) -> Self {
        let frames = pcfg.frames.iter_enumerated().filter(|it| it.1.synchronises);
        let events = frames.flat_map(|(frame, _)| pcfg.events_of(frame));
        let operations = events.filter(|(_, event)| {
            !matches!(
                event.kind,
                EventKind::Call { .. }
                    | EventKind::Operation {
                        action: Action::Read | Action::Write,
                        ..
                    }
            )
        });
        let operations: Vec<_> = operations.map(|(at, _)| at).collect();
        let nestings = nesting::all(pcfg, &operations);
        Self {
            pcfg,
            operations,
            nestings,
            races: Default::default(),
            hangs: Default::default(),
        }
    }

    /// The operations on locks, channels and signals.
    pub fn actions(&self) -> impl Iterator<Item = (EventRef, Action, &'p [ObjectId])> {
        self.operations.iter().filter_map(|&at| {
            let (action, objects) = self.action(at)?;
            Some((at, action, objects))
        })
    }

    pub fn action(&self, at: EventRef) -> Option<(Action, &'p [ObjectId])> {
        match &self.pcfg.event(at).kind {
            EventKind::Operation { action, objects } => Some((*action, objects)),
            _ => None,
        }
    }

    /// The frames that take or release a lock.
    pub fn sections(&self) -> impl Iterator<Item = (FrameId, &'p Sections)> + use<'p> {
        self.pcfg
            .frames
            .iter_enumerated()
            .filter_map(|(id, frame)| Some((id, frame.sections.as_deref()?)))
    }

    pub fn is_test_code(&self, frame: FrameId) -> bool {
        let function = &self.pcfg.declarations.functions[self.pcfg.frames[frame].key];
        function.flags.contains(Flags::TEST_CODE)
    }

    pub fn function_name(&self, frame: FrameId) -> String {
        self.pcfg
            .workspace
            .function_name(self.pcfg.frames[frame].function)
    }

    /// The source of an instruction, on one line and cut short.
    pub fn quote(&self, moment: Moment) -> String {
        self.pcfg
            .quote_instruction(self.pcfg.instruction_ref(moment))
    }

    /// A finding in a dependency is moved to the last step that the user's own code takes in it.
    pub fn placed_in_scope(&self, mut finding: Finding) -> Option<Finding> {
        let files = &self.pcfg.workspace.files;
        if !files[finding.location.file].in_scope {
            let steps = finding
                .witness
                .steps()
                .filter(|it| it.kind != StepKind::Starts);
            finding.location = steps
                .filter(|it| files[it.location.file].in_scope)
                .last()?
                .location;
        }
        Some(finding)
    }
}
