//! Follows each sender of a channel from owner to owner, to the places that can drop it.
//!
//! Whatever is not understood counts as a drop, so a sender is never taken to live too long.

use super::code::{
    arguments_of, await_of, block_of, called_name, op_at, receiver_of, successors, uses,
};
use super::walk::Mark;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use threadchart_ir::{
    BlockId, Flags, FunctionId, FunctionRef, InstructionId, LocalId, Name, Op, Operand, Place,
    SequenceKind, Terminator, TypeRef,
};
use threadchart_pcfg::{FrameId, Moment, Pcfg};
use threadchart_resolve::{Ty, TypeId};

/// Blocks and borrows that are looked at for one sender.
const MAX_STEPS: usize = 600;
const MAX_SENDERS: usize = 32;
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

#[derive(Clone)]
pub(super) struct Sender {
    /// The call that makes the channel, or the `clone`.
    pub made: Moment,
    pub drops: Vec<Mark>,
}

/// The fields that lead from a value to the sender. Options and boxes are left out.
type Path = SmallVec<[Name; 2]>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Holder {
    frame: FrameId,
    local: LocalId,
    path: Path,
}

/// What an instruction does with a value that holds the sender.
enum Use {
    /// The value goes to another local, or to a callee or closure.
    Moves(Holder),
    Lends(Holder),
    Clones(Holder),
    Drops(Mark),
}

struct Tracker<'t> {
    pcfg: &'t Pcfg,
    followed: &'t FixedBitSet,
    clones: Vec<(Moment, Holder)>,
    drops: Vec<Mark>,
    owners: Vec<(Holder, BlockId, u32)>,
    borrowers: Vec<Holder>,
}

/// The senders of the channel that this call makes, as far as they can be followed.
pub(super) fn senders(pcfg: &Pcfg, followed: &FixedBitSet, made: Moment) -> Vec<Sender> {
    let first = op_at(pcfg, made).dest().map(|local| {
        (
            made,
            Holder {
                frame: made.0,
                local,
                path: smallvec![Name::from("0")],
            },
        )
    });
    let mut tracker = Tracker {
        pcfg,
        followed,
        clones: Vec::from_iter(first),
        drops: Vec::new(),
        owners: Vec::new(),
        borrowers: Vec::new(),
    };
    let mut found = Vec::new();
    while let Some((made, holder)) = tracker
        .clones
        .get(found.len())
        .filter(|_| found.len() < MAX_SENDERS)
        .cloned()
    {
        found.push(tracker.follow(made, holder));
    }
    found
}

impl Tracker<'_> {
    fn follow(&mut self, made: Moment, holder: Holder) -> Sender {
        self.own_after(made, holder);
        let (mut owned, mut lent) = (FxHashSet::default(), FxHashSet::default());
        while owned.len() + lent.len() < MAX_STEPS {
            if let Some(holder) = self.borrowers.pop() {
                if lent.insert(holder.clone()) {
                    self.borrow(&holder);
                }
            } else if let Some(owner) = self.owners.pop() {
                if owned.insert(owner.clone()) {
                    self.own(owner);
                }
            } else {
                return Sender {
                    made,
                    drops: std::mem::take(&mut self.drops),
                };
            }
        }
        (self.owners, self.borrowers, self.drops) = Default::default();
        Sender {
            made,
            drops: vec![Mark::At(made)],
        }
    }

    fn own_after(&mut self, (frame, at): Moment, holder: Holder) {
        self.owners
            .push((holder, block_of(self.pcfg.body(frame), at), at.raw() + 1));
    }

    fn own(&mut self, (holder, block, from): (Holder, BlockId, u32)) {
        let (frame, own) = (holder.frame, &self.pcfg.body(holder.frame).blocks[block]);
        for at in (from..own.instructions.end).map(|it| (frame, InstructionId::from_raw(it))) {
            let mut is_gone = false;
            for found in self.uses_at(at, &holder) {
                is_gone |= matches!(found, Use::Moves(_) | Use::Drops(_));
                match found {
                    Use::Moves(next) if next.frame == frame => self.own_after(at, next),
                    Use::Moves(next) if self.followed.contains(next.frame.index()) => {
                        let entry = self.pcfg.body(next.frame).blocks.iter_enumerated().next();
                        self.owners
                            .extend(entry.map(|(block, it)| (next, block, it.instructions.start)));
                    }
                    Use::Moves(_) => self.drops.push(Mark::At(at)),
                    other => self.note(at, other),
                }
            }
            if is_gone {
                return;
            }
        }
        match own.terminator {
            Terminator::Return(Operand::Local(result)) if result == holder.local => {
                self.give_back(&holder)
            }
            Terminator::Return(_) => self.drops.push(Mark::Exit(frame)),
            _ => {
                let (blocks, next) = (
                    &self.pcfg.body(frame).blocks,
                    successors(self.pcfg, frame, block),
                );
                self.owners.extend(
                    next.into_iter()
                        .map(|it| (holder.clone(), it, blocks[it].instructions.start)),
                );
            }
        }
    }

    fn give_back(&mut self, holder: &Holder) {
        let (pcfg, calls) = (self.pcfg, self.pcfg.callers_of(holder.frame));
        for at in calls.iter().map(|&it| pcfg.moment(it)) {
            let is_named = !pcfg.declarations.functions[pcfg.frames[holder.frame].key]
                .name
                .is_empty();
            match op_at(pcfg, at).dest().filter(|_| is_named) {
                Some(local) => self.own_after(
                    at,
                    Holder {
                        frame: at.0,
                        local,
                        path: holder.path.clone(),
                    },
                ),
                None => self.drops.push(Mark::At(at)),
            }
        }
        if calls.is_empty() {
            // A library's user may do nothing with it but drop it.
            let functions = &pcfg.declarations.functions;
            let owner = functions[pcfg.frames[holder.frame].key].owner.iter();
            let members = owner
                .flat_map(|&it| &pcfg.declarations.types[it].members)
                .map(|&it| &functions[it]);
            let destructors = members
                .filter(|it| it.name == "drop" && it.of_trait.is_some())
                .flat_map(|it| pcfg.frames_of(it.at));
            let destructors = destructors.filter(|&&it| pcfg.threads_entering(it).next().is_some());
            let found = self.destroy(
                &Vec::from_iter(destructors.copied()),
                holder,
                Mark::Exit(holder.frame),
            );
            found
                .into_iter()
                .for_each(|it| self.note((holder.frame, InstructionId::new(0)), it));
        }
    }

    /// Goes through every use of a reference, in no order.
    fn borrow(&mut self, holder: &Holder) {
        let (frame, body) = (holder.frame, self.pcfg.body(holder.frame));
        // A closure that uses what it captures by value takes it, with or without `move`.
        let is_captured = body.locals[holder.local].captures.is_some();
        for (at, instruction) in body.instructions.iter_enumerated() {
            if matches!(instruction.op, Op::Drop { .. })
                || instruction.op.dest() == Some(holder.local) && !is_captured
            {
                continue;
            }
            for found in self.uses_at((frame, at), holder) {
                match found {
                    Use::Moves(next)
                        if !is_captured
                            && (next.frame == frame || self.may_be_reference(&next)) =>
                    {
                        self.borrowers.push(next);
                    }
                    Use::Moves(_) => self.drops.push(Mark::At((frame, at))),
                    other => self.note((frame, at), other),
                }
            }
        }
        if body.blocks.iter().any(|it| matches!(it.terminator, Terminator::Return(Operand::Local(it)) if it == holder.local)) {
            self.drops.push(Mark::Exit(frame));
        }
    }

    fn may_be_reference(&self, holder: &Holder) -> bool {
        let local = &self.pcfg.body(holder.frame).locals[holder.local];
        let ir = &self.pcfg.workspace.files[self.pcfg.frames[holder.frame].function.file].ir;
        local.captures.is_some()
            || local
                .declared
                .is_some_and(|it| matches!(ir.type_refs[it], TypeRef::Reference(_)))
    }

    fn note(&mut self, at: Moment, found: Use) {
        match found {
            Use::Lends(holder) | Use::Moves(holder) => self.borrowers.push(holder),
            Use::Clones(_) if self.clones.iter().any(|it| it.0 == at) => {}
            Use::Clones(holder) => self.clones.push((at, holder)),
            Use::Drops(mark) => self.drops.push(mark),
        }
    }

    fn uses_at(&self, at: Moment, holder: &Holder) -> Vec<Use> {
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
            _ if !uses(op, holder.local) => Vec::new(),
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
                let (name, is_receiver) = (called_name(op), receiver_of(op) == Some(holder.local));
                let (callees, body) = (self.callees(at), self.pcfg.body(at.0));
                let list = receiver_of(op).filter(|&it| {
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
        let (arguments, body) = (arguments_of(op), &function.body);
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
                    receiver_of(op) == Some(local)
                        || arguments_of(op).contains(&Operand::Local(local))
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
    fn destroy(&self, destructors: &[FrameId], holder: &Holder, otherwise: Mark) -> Vec<Use> {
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
