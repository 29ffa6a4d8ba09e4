//! What the graph says of one read or write, and whether it can be watched.

use super::syntax::{Form, Tokens};
use crate::draft::{Draft, Reason};
use crate::flow;
use crate::rust::operations::{callee_name, library_path};
use std::collections::BTreeMap;
use threadchart_ir::{Callee, FunctionKind, FunctionRef, Instruction, InstructionId, Op, Place};
use threadchart_pcfg::{Action, Event, EventKind, Frame, ObjectId, ObjectKind, Origin, Pcfg};
use threadchart_resolve::{Flow, Home, Member, Ty};

const UNFIT: &str = "no probe fits around this way of writing the access";

pub struct Access<'a> {
    pub instruction: &'a Instruction,
    pub objects: Vec<ObjectId>,
    pub reads: bool,
    pub writes: bool,
    pcfg: &'a Pcfg,
    function: FunctionRef,
    frame: &'a Frame,
    event: &'a Event,
}

/// One for each place, with what all its calling contexts do there.
pub fn in_file<'a>(draft: &Draft<'a>) -> Vec<Access<'a>> {
    let (pcfg, mut accesses) = (draft.pcfg, BTreeMap::new());
    for function in pcfg.functions_in(draft.id) {
        let body = &pcfg.workspace.function(function).body;
        let frames = pcfg.frames_of(function).iter().map(|&it| &pcfg.frames[it]);
        for (frame, event) in frames.flat_map(|it| it.events.iter().map(move |on| (it, on))) {
            let EventKind::Operation {
                action: action @ (Action::Read | Action::Write),
                objects,
            } = &event.kind
            else {
                continue;
            };
            let instruction = &body.instructions[event.at];
            let access = accesses.entry(instruction.at).or_insert(Access {
                instruction,
                objects: Vec::new(),
                reads: false,
                writes: false,
                pcfg,
                function,
                frame,
                event,
            });
            access.objects.extend(objects);
            if *action == Action::Write {
                // Of the two instructions of `a.b += c`, this one spans all of it.
                (access.instruction, access.writes) = (instruction, true);
            }
            access.reads |= *action == Action::Read;
        }
    }
    accesses.into_values().collect()
}

impl Access<'_> {
    /// The names of the runtime's constants that describe it.
    pub fn flags(&self) -> impl Iterator<Item = &'static str> {
        let mut origins = self.objects.iter().map(|&it| self.pcfg.objects[it].origin);
        // A stand-in is for code that does not run here.
        let is_sole = origins.clone().any(|it| it == Origin::Once)
            && origins.all(|it| matches!(it, Origin::Once | Origin::StandIn));
        let flags = [
            ("READS", self.reads),
            ("WRITES", self.writes),
            ("IF_CHANGED", self.name() == "compare_and_swap"),
            ("LENDS", matches!(self.name(), "entry" | "drain")),
            ("SOLE", is_sole),
        ];
        flags.into_iter().filter(|it| it.1).map(|it| it.0)
    }

    pub fn sort(&self) -> &'static str {
        match self.instruction.op {
            Op::Read { .. } | Op::Write { .. } => "field",
            _ => "object",
        }
    }

    pub fn ending(&self) -> &'static str {
        match self.name().starts_with("compare_exchange") {
            true => "done_if_ok",
            false => "done",
        }
    }

    pub fn only_assigns(&self) -> bool {
        matches!(self.instruction.op, Op::Write { .. }) && !self.reads
    }

    /// Whether it runs at run time, and outside macros that may take its text apart.
    pub fn is_in_plain_code(&self, draft: &Draft) -> bool {
        flow::entry_hook(draft, self.function.function).is_ok()
            && Tokens::of(self.pcfg, self.function, self.instruction).is_some()
    }

    pub fn form(&self, draft: &Draft) -> Result<Form, Reason> {
        flow::entry_hook(draft, self.function.function)?;
        let path = library_path(self.pcfg, self.event);
        let is_atomic = self.is_of(ObjectKind::Atomic);
        let is_watched = match is_atomic {
            true => path.starts_with("std::sync::atomic::"),
            false => path.is_empty() || path.starts_with("std::") || path.starts_with("builtin::"),
        };
        if !is_watched {
            return Err(format!("`{path}` is not watched").into());
        }
        let tokens = Tokens::of(self.pcfg, self.function, self.instruction);
        let form = tokens.and_then(|tokens| match self.instruction.op {
            Op::Read {
                place: Place::Field { .. },
                ..
            } if self.is_of(ObjectKind::Field) => tokens.field_read(self.field_is_copy()),
            Op::Write {
                place: Place::Field { .. },
                ..
            } if self.is_of(ObjectKind::Field) => tokens.assignment(),
            Op::Next { .. } if self.is_of(ObjectKind::Collection) => tokens.loop_head(),
            Op::Call {
                callee: Callee::Method { .. },
                ..
            } if self.is_plain_call() && (is_atomic || self.is_of(ObjectKind::Collection)) => {
                tokens.call(is_atomic)
            }
            _ => None,
        });
        form.ok_or(UNFIT.into())
    }

    fn name(&self) -> &str {
        callee_name(&self.instruction.op).unwrap_or_default()
    }

    fn is_of(&self, kind: ObjectKind) -> bool {
        (self.objects.iter()).all(|&it| self.pcfg.objects[it].kind == kind)
    }

    /// It acts on its receiver alone, and no method of the source can run in its place.
    fn is_plain_call(&self) -> bool {
        let (pcfg, at) = (self.pcfg, self.event.at);
        let frames = pcfg.frames_of(self.function).iter();
        let mut events = frames.flat_map(|&it| pcfg.frames[it].events_at(at));
        let is_named = |&target: &_| {
            let frame: &Frame = &pcfg.frames[target];
            let function = pcfg.workspace.function(frame.function);
            function.kind == FunctionKind::Named && function.name != "deref"
        };
        let reads_argument = self.reads && self.writes && !self.is_of(ObjectKind::Atomic);
        let is_on_iterator = matches!(self.name(), "zip" | "chain" | "flatten" | "flat_map");
        !(reads_argument
            || is_on_iterator
            || events.any(|event| match &event.kind {
                EventKind::Call { targets, .. } => targets.iter().any(is_named),
                _ => false,
            }))
    }

    fn field_is_copy(&self) -> bool {
        let declarations = &self.pcfg.declarations;
        let field = loaded_field(self.pcfg, self.frame, self.event.at);
        match field.map(|it| &declarations.fields[it].declared.ty) {
            Some(Ty::Plain(name)) => is_primitive(name),
            Some(Ty::Named(id, arguments)) => match declarations.types[*id].home {
                Home::Source(file, declared) => {
                    let derived = &self.pcfg.workspace.files[file].ir.types[declared].attributes;
                    arguments.is_empty() && derived.iter().any(|it| *it == "Copy")
                }
                Home::Library(_) => false,
            },
            _ => false,
        }
    }
}

fn loaded_field(
    pcfg: &Pcfg,
    frame: &Frame,
    at: InstructionId,
) -> Option<threadchart_resolve::FieldId> {
    let statements = pcfg.declarations.summaries[frame.key].statements.iter();
    (statements.filter(|it| it.at == at)).find_map(|it| match it.flow {
        Flow::Load {
            member: Member::Field(field),
            ..
        } => Some(field),
        _ => None,
    })
}

fn is_primitive(name: &str) -> bool {
    let width = name.strip_prefix(['u', 'i', 'f']);
    matches!(name, "bool" | "char")
        || width.is_some_and(|it| it == "size" || it.parse::<u8>().is_ok())
}
