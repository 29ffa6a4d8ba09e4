//! What is under the cursor.

use super::fields::field_of;
use super::uses::wrapped_holds;
use super::{Relevance, begins_a_thread, entrances_in, sorted};
use crate::text;
use threadchart_ir::{FunctionRef, InstructionId, Location, Op, Span};
use threadchart_pcfg::{Action, EventKind, Moment, ObjectId, Pcfg, ThreadId, Waits};
use threadchart_resolve::FieldId;

pub struct Site {
    pub location: Location,
    pub subject: Subject,
    /// The instruction, in each context; none for a declaration.
    pub moments: Vec<Moment>,
}

pub enum Subject {
    Operation(Action, Vec<ObjectId>),
    Start(Vec<ThreadId>),
    Join(Vec<ThreadId>),
    Entry(Vec<ThreadId>),
    /// Where a lock, a channel or a signal is made.
    Creation(Vec<ObjectId>),
    Field(FieldId),
}

/// One name can stand for several events, such as a wait and the release of its lock. The least
/// is what the user wrote.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Start,
    Join,
    /// Before its arrival, at a barrier.
    Wait,
    Exchange,
    Acquire,
    Reenter,
    Release,
    Write,
    Read,
}

struct Cursor<'p> {
    pcfg: &'p Pcfg,
    at: Location,
    /// The instructions that are placed at the name under it.
    instructions: Vec<(FunctionRef, InstructionId)>,
}

impl Site {
    pub fn at(pcfg: &Pcfg, at: Location) -> Option<Self> {
        let cursor = Cursor::new(pcfg, at);
        let field = || cursor.field();
        match cursor.event() {
            Some((rank, site)) if rank < Rank::Write => Some(site),
            Some((_, access)) => field().or(Some(access)),
            None => cursor
                .wrapped_lock()
                .or_else(|| cursor.entry())
                .or_else(field)
                .or_else(|| cursor.creation()),
        }
    }
}

impl<'p> Cursor<'p> {
    fn new(pcfg: &'p Pcfg, at: Location) -> Self {
        let point = Span::new(at.offset, at.offset);
        let around = pcfg
            .functions_in(at.file)
            .filter(|&it| pcfg.workspace.function(it).span.contains(point));
        let mut cursor = Self {
            pcfg,
            at,
            instructions: Vec::new(),
        };
        for function in around {
            for (id, instruction) in pcfg
                .workspace
                .function(function)
                .body
                .instructions
                .iter_enumerated()
            {
                // Nobody writes a drop, and a struct literal is placed at no field.
                if !matches!(instruction.op, Op::Drop { .. } | Op::Struct { .. })
                    && cursor.is_on(Location {
                        offset: instruction.at,
                        ..at
                    })
                {
                    cursor.instructions.push((function, id));
                }
            }
        }
        cursor
    }

    /// On the name that starts there, or just after it.
    fn is_on(&self, start: Location) -> bool {
        start.file == self.at.file && start.offset <= self.at.offset && {
            let text = &self.pcfg.workspace.files[start.file].text;
            self.at.offset <= text::word(text, start.offset).end
        }
    }

    /// In Java, also on the type that follows `new`.
    fn is_on_making(&self, start: Location) -> bool {
        let text = &self.pcfg.workspace.files[start.file].text;
        let of_type = text[start.offset as usize..].strip_prefix("new ");
        let offset = of_type.map(|it| (text.len() - it.trim_start().len()) as u32);
        self.is_on(start) || offset.is_some_and(|offset| self.is_on(Location { offset, ..start }))
    }

    fn moments(&self) -> impl Iterator<Item = Moment> {
        let contexts = |&(function, at): &(FunctionRef, InstructionId)| {
            self.pcfg
                .frames_of(function)
                .iter()
                .map(move |&frame| (frame, at))
        };
        self.instructions.iter().flat_map(contexts)
    }

    fn event(&self) -> Option<(Rank, Site)> {
        let mut events = Vec::new();
        for moment in self.moments() {
            let kinds = self.pcfg.frames[moment.0]
                .events_at(moment.1)
                .iter()
                .map(|it| &it.kind);
            events.extend(kinds.filter_map(|kind| Some((rank(kind)?, moment, kind))));
        }
        Relevance::keep_greatest(self.pcfg, &mut events, |it| it.1.0);
        let &(least, first, kind) = events.iter().min_by_key(|it| it.0)?;
        events.retain(|it| it.0 == least);
        let (mut objects, mut threads) = (Vec::new(), Vec::new());
        for (_, _, kind) in &events {
            match kind {
                EventKind::Operation { objects: own, .. } => objects.extend(own),
                EventKind::Spawn { threads: own } | EventKind::Join { threads: own, .. } => {
                    threads.extend(own)
                }
                EventKind::Call { .. } => {}
            }
        }
        threads.retain(|&it| begins_a_thread(self.pcfg, it));
        let subject = match kind {
            EventKind::Operation { action, .. } => Subject::Operation(*action, sorted(objects)),
            _ if threads.is_empty() => return None,
            EventKind::Spawn { .. } => Subject::Start(sorted(threads)),
            _ => Subject::Join(sorted(threads)),
        };
        let moments = sorted(events.iter().map(|it| it.1));
        Some((
            least,
            Site {
                location: self.pcfg.location(first),
                subject,
                moments,
            },
        ))
    }

    fn wrapped_lock(&self) -> Option<Site> {
        let opened = |moment: Moment| {
            let holds = wrapped_holds(self.pcfg, moment.0);
            holds
                .filter(move |it| it.opened == moment.1)
                .map(move |it| (moment, it))
        };
        let mut holds = Vec::from_iter(self.moments().flat_map(opened));
        Relevance::keep_greatest(self.pcfg, &mut holds, |it| it.0.0);
        let &(first, hold) = holds.first()?;
        let objects = sorted(holds.iter().flat_map(|it| it.1.objects.iter().copied()));
        Some(Site {
            location: self.pcfg.location(first),
            subject: Subject::Operation(Action::Acquire(hold.mode(), Waits::Forever), objects),
            moments: sorted(holds.iter().map(|it| it.0)),
        })
    }

    fn entry(&self) -> Option<Site> {
        let entrances = entrances_in(self.pcfg, self.at.file);
        let entries = entrances.map(|(function, it)| (self.pcfg.workspace.entry(function), it));
        let here = sorted(entries.filter(|it| self.is_on(it.0)));
        let threads = sorted(here.iter().map(|it| it.1));
        Some(declaration(here.first()?.0, Subject::Entry(threads)))
    }

    fn field(&self) -> Option<Site> {
        let pcfg = self.pcfg;
        let accessed = self.moments().find_map(|moment| {
            let mut statements = pcfg
                .summary(moment.0)
                .statements
                .iter()
                .filter(|it| it.at == moment.1);
            Some((
                pcfg.location(moment),
                statements.find_map(|it| field_of(&it.flow))?.0,
            ))
        });
        let declared = || {
            let mut fields = pcfg.declarations.fields.iter_enumerated();
            fields
                .find(|it| self.is_on(it.1.location))
                .map(|(id, field)| (field.location, id))
        };
        let (location, field) = accessed.or_else(declared)?;
        Some(declaration(location, Subject::Field(field)))
    }

    fn creation(&self) -> Option<Site> {
        let objects = self.pcfg.objects.iter_enumerated();
        let made = objects.filter(|(_, it)| {
            it.kind.synchronises() && !it.stays_in_thread && self.is_on_making(it.created)
        });
        let made: Vec<_> = made.map(|it| it.0).collect();
        Some(declaration(
            self.pcfg.objects[*made.first()?].created,
            Subject::Creation(made),
        ))
    }
}

fn declaration(location: Location, subject: Subject) -> Site {
    Site {
        location,
        subject,
        moments: Vec::new(),
    }
}

fn rank(kind: &EventKind) -> Option<Rank> {
    Some(match kind {
        EventKind::Call { .. } => return None,
        EventKind::Spawn { .. } => Rank::Start,
        EventKind::Join { .. } => Rank::Join,
        EventKind::Operation { action, .. } => match action {
            Action::Suspend | Action::Resume => return None,
            Action::Send(_) | Action::Receive(_) | Action::Drain(_) | Action::Signal(_) => {
                Rank::Exchange
            }
            Action::Wait(_) => Rank::Wait,
            Action::Acquire(..) => Rank::Acquire,
            Action::Reenter => Rank::Reenter,
            Action::Release(_) | Action::Leave => Rank::Release,
            Action::Write => Rank::Write,
            Action::Read => Rank::Read,
        },
    })
}
