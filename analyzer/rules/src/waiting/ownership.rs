//! What one instruction does with a value that holds a sender.

use super::code::{await_of, called_name, op_at};
use super::senders::Tracker;
use super::walk::Mark;
use smallvec::SmallVec;
use threadchart_ir::{
    Flags, FunctionId, FunctionRef, LocalId, Name, Op, Operand, Place, SequenceKind,
};
use threadchart_pcfg::{FrameId, Moment};
use threadchart_resolve::{Ty, TypeId};

const MAX_PATH: usize = 5;
/// Library methods that leave a sender, or what holds it, where it is.
const KEEPING: [&str; 16] = [
    "send",
    "try_send",
    "send_timeout",
    "send_async",
    "blocking_send",
    "subscribe",
    "is_closed",
    "capacity",
    "is_some",
    "is_none",
    "is_empty",
    "len",
    "iter",
    "get",
    "push",
    "push_back",
];
/// Library calls whose result stands for what they are given.
const PASSING: [&str; 6] = ["unwrap", "expect", "as_ref", "as_mut", "Some", "Ok"];

/// The fields that lead from a value to the sender. Options and boxes are left out.
pub(super) type Path = SmallVec<[Name; 2]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Holder {
    pub frame: FrameId,
    pub local: LocalId,
    pub path: Path,
}

/// What an instruction does with a value that holds the sender.
pub(super) enum Use {
    /// The value goes to another local, or to a callee or closure.
    Moves(Holder),
    Lends(Holder),
    Clones(Holder),
    Drops(Mark),
}

impl Tracker<'_> {
    pub fn uses_at(&self, at: Moment, holder: &Holder) -> Vec<Use> {
        let (op, own) = (op_at(self.pcfg, at), Operand::Local(holder.local));
        let dropped = || vec![Use::Drops(Mark::At(at))];
        let within = |local, path| Holder {
            frame: at.0,
            local,
            path,
        };
        let wrapped = |local, field: Name| match holder.path.len() {
            MAX_PATH.. => dropped(),
            _ => vec![Use::Moves(within(
                local,
                [field].into_iter().chain(holder.path.clone()).collect(),
            ))],
        };
        match *op {
            Op::Drop { local } if local == holder.local => {
                self.destroy(&self.callees(at), holder, Mark::At(at))
            }
            Op::Closure {
                function, moves, ..
            } => self.capture(at, function, moves, holder),
            _ if op.dest() == Some(holder.local) => dropped(),
            _ if !op.uses(holder.local) => Vec::new(),
            Op::Test { .. } | Op::Compute { .. } => Vec::new(),
            Op::Assign { dest, .. } | Op::Unwrap { dest, .. } => {
                vec![Use::Moves(within(dest, holder.path.clone()))]
            }
            Op::Read { dest, place } => Vec::from_iter(
                path_from(place, &holder.path).map(|it| Use::Moves(within(dest, it))),
            ),
            Op::Borrow { dest, place, .. } => Vec::from_iter(
                path_from(place, &holder.path).map(|it| Use::Lends(within(dest, it))),
            ),
            Op::Write { place, value }
                if value != own && path_from(place, &holder.path).is_none() =>
            {
                Vec::new()
            }
            Op::Struct {
                dest, ref fields, ..
            } => match fields.iter().find(|it| it.1 == own) {
                Some(&(field, _)) => wrapped(dest, field),
                None => dropped(),
            },
            Op::Sequence {
                dest,
                kind: SequenceKind::Tuple,
                ref items,
            } => wrapped(
                dest,
                Name::from(
                    &items
                        .iter()
                        .take_while(|&&it| it != own)
                        .count()
                        .to_string(),
                ),
            ),
            Op::Sequence { dest, .. } => wrapped(dest, Name::from("item")),
            Op::Call { dest, .. } => {
                let (name, is_receiver) = (called_name(op), op.receiver() == Some(holder.local));
                let (callees, body) = (self.callees(at), self.pcfg.body(at.0));
                let list = op.receiver().filter(|&it| {
                    body.locals[it].name.is_some()
                        && body.locals[it].captures.is_none()
                        && !body.parameters.contains(&it)
                });
                match (name, list) {
                    ("drop", _) if !is_receiver => self.destroy(&callees, holder, Mark::At(at)),
                    _ if !callees.is_empty() => callees
                        .iter()
                        .map(|&it| self.pass(at, it, holder))
                        .collect(),
                    ("clone", _) => vec![Use::Clones(within(dest, holder.path.clone()))],
                    ("as_ref" | "as_mut", _) => vec![Use::Lends(within(dest, holder.path.clone()))],
                    _ if PASSING.contains(&name) => {
                        vec![Use::Moves(within(dest, holder.path.clone()))]
                    }
                    _ if is_receiver && KEEPING.contains(&name) => Vec::new(),
                    ("push", Some(list)) => wrapped(list, Name::from("item")),
                    _ => dropped(),
                }
            }
            _ => dropped(),
        }
    }

    /// What an instruction runs, at once or at the `await` that follows it.
    fn callees(&self, (frame, at): Moment) -> Vec<FrameId> {
        let places = [at].into_iter().chain(await_of(self.pcfg.body(frame), at));
        let events = places.flat_map(|it| self.pcfg.frames[frame].events_at(it));
        events.flat_map(|it| it.targets()).copied().collect()
    }

    fn pass(&self, at: Moment, callee: FrameId, holder: &Holder) -> Use {
        let (op, function) = (
            op_at(self.pcfg, at),
            self.pcfg
                .workspace
                .function(self.pcfg.frames[callee].function),
        );
        let (arguments, body) = (op.arguments(), &function.body);
        let within = |local| Holder {
            frame: callee,
            local,
            path: holder.path.clone(),
        };
        match (
            arguments
                .iter()
                .position(|it| it.local() == Some(holder.local)),
            body.receiver,
        ) {
            _ if function.name != called_name(op)
                || arguments.len() != body.parameters.len()
                || callee == at.0 =>
            {
                Use::Drops(Mark::At(at))
            }
            (Some(position), _) => Use::Moves(within(body.parameters[position])),
            (None, Some(own)) if function.flags.contains(Flags::CONSUMES_RECEIVER) => {
                Use::Moves(within(own))
            }
            (None, Some(own)) => Use::Lends(within(own)),
            (None, None) => Use::Drops(Mark::At(at)),
        }
    }

    fn capture(&self, at: Moment, function: FunctionId, moves: bool, holder: &Holder) -> Vec<Use> {
        let pcfg = self.pcfg;
        let function = FunctionRef {
            function,
            ..pcfg.frames[at.0].function
        };
        let body = &pcfg.workspace.function(function).body;
        let Some(local) = body.locals.position(|it| it.captures == Some(holder.local)) else {
            return Vec::new();
        };
        // A closure may take only the fields that it names.
        let takes_it = holder.path.is_empty()
            || body.instructions.iter().any(|it| match it.op {
                Op::Read { place, .. } | Op::Borrow { place, .. }
                    if place.base() == Some(local) =>
                {
                    path_from(place, &holder.path).is_some()
                }
                ref op => {
                    op.receiver() == Some(local) || op.arguments().contains(&Operand::Local(local))
                }
            });
        let frames = pcfg
            .frames_of(function)
            .iter()
            .filter(|&&it| pcfg.frames[it].environment == Some(at.0));
        let holders = frames.map(|&frame| Holder {
            frame,
            local,
            path: holder.path.clone(),
        });
        let found: Vec<_> = holders
            .map(if moves { Use::Moves } else { Use::Lends })
            .collect();
        if found.is_empty() || moves && !takes_it {
            vec![Use::Drops(Mark::At(at))]
        } else {
            found
        }
    }

    /// A field is dropped after its owner's destructor and those of the fields before it.
    pub fn destroy(&self, destructors: &[FrameId], holder: &Holder, otherwise: Mark) -> Vec<Use> {
        let (pcfg, fields) = (self.pcfg, &self.pcfg.declarations.fields);
        let (mut found, mut dropped) = (Vec::new(), otherwise);
        for &frame in destructors {
            let (Some(owner), Some(local)) = (
                pcfg.declarations.functions[pcfg.frames[frame].key].owner,
                pcfg.body(frame).receiver,
            ) else {
                break;
            };
            let named = || {
                fields
                    .iter_enumerated()
                    .filter(|it| holder.path.first() == Some(&it.1.name))
            };
            if named().any(|it| it.1.owner == Some(owner)) {
                found.push(Use::Lends(Holder {
                    frame,
                    local,
                    path: holder.path.clone(),
                }));
            } else if !named().any(|(id, field)| {
                let mut earlier = fields[..id]
                    .iter()
                    .rev()
                    .take_while(|it| it.owner == field.owner);
                earlier.any(|it| mentions(&it.declared.ty, owner))
            }) {
                break;
            }
            if self.followed.contains(frame.index()) {
                dropped = Mark::Exit(frame);
            }
        }
        found.push(Use::Drops(dropped));
        found
    }
}

/// The rest of the path, if the place is on it.
fn path_from(place: Place, path: &Path) -> Option<Path> {
    match place {
        Place::Variant { variant, .. } if PASSING.contains(&variant.name.as_str()) => {
            Some(path.clone())
        }
        Place::Field { name, .. } | Place::Variant { name, .. } => {
            (path.first() == Some(&name)).then(|| Path::from(&path[1..]))
        }
        Place::Element { .. } => path.first().map(|_| Path::from(&path[1..])),
        Place::Local(_) | Place::Deref(_) => Some(path.clone()),
        Place::Named(_) => None,
    }
}

fn mentions(ty: &Ty, wanted: TypeId) -> bool {
    matches!(ty, Ty::Named(id, arguments) if *id == wanted || arguments.iter().any(|it| mentions(it, wanted)))
}
