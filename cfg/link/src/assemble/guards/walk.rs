//! Follows guards through the blocks of one frame.

use super::{Ending, Guard, Holders, MAX_HOLDERS, MAX_WRAPPERS, Walk};
use crate::assemble::Item;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use threadchart_effects::{Carries, Modifiers};
use threadchart_ir::{
    BlockId, Body, Callee, Flags, InstructionId, Language, LocalId, Name, Op, Operand, Place,
    Terminator,
};
use threadchart_pcfg::{Action, EventKind, FrameId, Waits, Wakes};
use threadchart_resolve::{Flow, Target};

impl Walk<'_, '_, '_> {
    pub(super) fn run(&mut self, given: Holders) {
        let mut at_entry: FxHashMap<BlockId, Holders> =
            FxHashMap::from_iter([(Body::ENTRY, given)]);
        let mut pending = VecDeque::from([Body::ENTRY]);
        while let Some(block) = pending.pop_front() {
            let holders = self.block(block, at_entry[&block].clone());
            for next in self.body.blocks[block].successors() {
                let is_new = !at_entry.contains_key(&next);
                let known = at_entry.entry(next).or_default();
                let before = known.len();
                let failed = self.failure_on(block, next);
                for holder in holders
                    .iter()
                    .filter(|it| Some(it.0) != failed || it.1.wrappers == 0)
                {
                    if !known.contains(holder) && known.len() < MAX_HOLDERS {
                        known.push(holder.clone());
                    }
                }
                if is_new || known.len() > before {
                    pending.push_back(next);
                }
            }
        }
        self.events.sort();
        self.events.dedup();
    }

    /// The value that a `?` has found to be an error, if this is the way that it then goes.
    fn failure_on(&self, block: BlockId, next: BlockId) -> Option<LocalId> {
        let is_failure = matches!(self.body.blocks[block].terminator, Terminator::Branch { otherwise, .. } if otherwise == next);
        match self.body.instructions_of(block).next_back()?.1.op {
            Op::Test {
                value,
                pattern: threadchart_ir::Pattern::Success,
                ..
            } if is_failure => Some(self.owner(value)),
            _ => None,
        }
    }

    fn block(&mut self, block: BlockId, mut holders: Holders) -> Holders {
        let assembly = self.assembly;
        let mut items = &assembly.items[self.frame][assembly.items_in(self.frame, block)];
        for (at, instruction) in self.body.instructions_of(block) {
            let (own, rest) = items.split_at(items.partition_point(|item| item.at <= at));
            items = rest;
            if !holders.is_empty() {
                self.follow(at, &instruction.op, own, &mut holders);
            }
            if let Some(dest) = instruction.op.dest() {
                holders.extend(own.iter().flat_map(|item| self.made_by(item)).map(|guard| {
                    (
                        dest,
                        Guard {
                            made: Some(at),
                            ..guard
                        },
                    )
                }));
            }
        }
        if let Terminator::Return(Operand::Local(value)) = self.body.blocks[block].terminator {
            for guard in take(&mut holders, value, |it| it.made.is_some()) {
                let guard = Guard {
                    made: None,
                    ..guard
                };
                if !self.returns.contains(&guard) {
                    self.returns.push(guard);
                }
            }
        }
        holders
    }

    fn made_by(&self, item: &Item) -> Vec<Guard> {
        match &item.kind {
            EventKind::Operation { action, objects }
                if item.modifiers.contains(Modifiers::GUARD) =>
            {
                let ending = match *action {
                    Action::Acquire(mode, _) => Action::Release(mode),
                    _ => Action::Signal(Wakes::One),
                };
                let wrappers = u8::from(item.modifiers.contains(Modifiers::WRAPPED));
                vec![Guard {
                    objects: objects.clone(),
                    ending,
                    wrappers,
                    field: None,
                    made: None,
                }]
            }
            EventKind::Call { targets, .. } => targets
                .iter()
                .filter_map(|it| self.returned.get(it))
                .flatten()
                .cloned()
                .collect(),
            _ => Vec::new(),
        }
    }

    fn follow(&mut self, at: InstructionId, op: &Op, items: &[Item], holders: &mut Holders) {
        let same = |guard| guard;
        let unwrapped = |guard: Guard| Guard {
            wrappers: guard.wrappers.saturating_sub(1),
            ..guard
        };
        let inside = |name: Name| {
            move |guard: Guard| Guard {
                field: Some(name),
                wrappers: 0,
                ..guard
            }
        };
        let position = |index: usize| Name::from(&index.to_string());
        match *op {
            Op::Drop { local } => self.release(at, take(holders, local, |_| true)),
            Op::Assign {
                dest,
                value: Operand::Local(source),
            }
            | Op::Await {
                dest,
                future: Operand::Local(source),
            }
            | Op::Cast {
                dest,
                value: Operand::Local(source),
                ..
            } => transfer(holders, source, dest, |_| true, same),
            Op::Unwrap { dest, value } => transfer(
                holders,
                self.owner(value),
                dest,
                |it| it.wrappers > 0,
                unwrapped,
            ),
            Op::Read {
                dest,
                place:
                    Place::Variant {
                        base,
                        variant,
                        name,
                    },
            } => {
                // A poisoned lock's error still has the guard inside.
                let opens = |guard: Guard| {
                    if variant.name == "Err" {
                        guard
                    } else {
                        unwrapped(guard)
                    }
                };
                transfer(holders, self.owner(base), dest, |it| it.wrappers > 0, opens);
                transfer(
                    holders,
                    self.owner(base),
                    dest,
                    |it| it.field == Some(name) && it.wrappers == 0,
                    |it| Guard { field: None, ..it },
                );
            }
            Op::Read {
                dest,
                place: Place::Field { base, name },
            } => {
                transfer(
                    holders,
                    self.owner(base),
                    dest,
                    |it| it.field == Some(name),
                    |it| Guard { field: None, ..it },
                );
            }
            Op::Struct {
                dest, ref fields, ..
            } => {
                for (name, source) in fields
                    .iter()
                    .filter_map(|(name, value)| Some((*name, value.local()?)))
                {
                    transfer(holders, source, dest, |_| true, inside(name));
                }
            }
            // The grammar reads `0..*guard` as a product, which takes the guard.
            Op::Compute { operands, .. } => {
                for source in operands.iter().filter_map(|it| it.local()) {
                    self.release(at, take(holders, source, |_| true));
                }
            }
            Op::Sequence {
                dest,
                items: ref values,
                ..
            } => {
                for (index, source) in values
                    .iter()
                    .enumerate()
                    .filter_map(|(index, it)| Some((index, it.local()?)))
                {
                    transfer(holders, source, dest, |_| true, inside(position(index)));
                }
            }
            // Whatever now has it may drop it at any time, so its lock is no longer known to be held.
            Op::Write {
                value: Operand::Local(source),
                ..
            } => self.release(at, take(holders, source, |_| true)),
            Op::Call {
                dest,
                callee,
                ref arguments,
            } => {
                if let Callee::Method { receiver, name } = callee {
                    let library = self.assembly.world.code.catalog.library;
                    // Only Rust's table has guards.
                    match library.carries(Language::Rust, name, arguments.len()) {
                        Some(Carries::Unwrapped) => {
                            transfer(holders, receiver, dest, |it| it.wrappers > 0, unwrapped)
                        }
                        Some(Carries::Wrapped) => {
                            transfer(holders, receiver, dest, |it| it.wrappers > 0, same)
                        }
                        // From here on, whether the option has the guard depends on the path.
                        None if name == "take" => self.release(
                            at,
                            take(holders, self.owner(receiver), |it| it.wrappers > 0),
                        ),
                        None if self.consumes_receiver(items) => {
                            self.pass(at, (dest, callee), (None, receiver), items, holders)
                        }
                        None => {}
                    }
                }
                for (index, argument) in arguments
                    .iter()
                    .enumerate()
                    .filter_map(|(index, it)| Some((index, it.local()?)))
                {
                    self.pass(at, (dest, callee), (Some(index), argument), items, holders);
                }
            }
            _ => {}
        }
    }

    fn pass(
        &mut self,
        at: InstructionId,
        (dest, callee): (LocalId, Callee),
        (index, argument): (Option<usize>, LocalId),
        items: &[Item],
        holders: &mut Holders,
    ) {
        let wait = items.iter().find_map(|item| match item.kind {
            EventKind::Operation {
                action: Action::Wait(waits),
                ..
            } => Some((item.step, waits)),
            _ => None,
        });
        let is_guard = || holders.iter().any(|it| it.0 == self.owner(argument));
        if index == Some(0) && is_guard() && self.unlocks(at) {
            return self.suspend(at, 0, argument, holders);
        }
        if let Some((step, waits)) = wait {
            self.suspend(at, step, argument, holders);
            let field = (waits == Waits::Timed).then(|| Name::from("0"));
            return transfer(
                holders,
                argument,
                dest,
                |_| true,
                |it| Guard {
                    wrappers: 1,
                    field,
                    ..it
                },
            );
        }
        self.give(
            callee,
            index,
            items,
            holders.iter().filter(|it| it.0 == argument).map(|it| &it.1),
        );
        let catalog = &self.assembly.world.code.catalog;
        let hands_back = items.iter().any(|item| match &item.kind {
            EventKind::Call { targets, .. } => targets.iter().any(|&it| {
                catalog.mentions_guard(
                    &catalog.functions[self.assembly.world.frames[it].function].result,
                )
            }),
            _ => false,
        });
        let name = match callee {
            Callee::Named(path) => path.name.as_str(),
            _ => "",
        };
        let wrapped = |guard: Guard| Guard {
            wrappers: MAX_WRAPPERS.min(guard.wrappers + 1),
            ..guard
        };
        match name {
            "Some" | "Ok" => transfer(holders, argument, dest, |_| true, wrapped),

            _ if hands_back => transfer(
                holders,
                argument,
                dest,
                |_| true,
                |it| Guard { wrappers: 1, ..it },
            ),
            _ if name.starts_with(char::is_uppercase) => transfer(
                holders,
                argument,
                dest,
                |_| true,
                |it| Guard {
                    field: index.map(|it| Name::from(&it.to_string())),
                    ..it
                },
            ),
            _ => self.release(at, take(holders, argument, |_| true)),
        }
    }

    fn unlocks(&self, at: InstructionId) -> bool {
        let (world, code) = (self.assembly.world, self.assembly.world.code);
        let statements = &code.summaries[world.frames[self.frame].function].statements;
        statements.iter().filter(|it| it.at == at).any(|it| {
            matches!(&it.flow, Flow::Call(call) if matches!(call.target,
                Target::Script(method, _) if code.catalog.library.scripts[method.script].unlocks))
        })
    }

    /// Frees the guard's lock from that step to the end of the instruction.
    fn suspend(&mut self, at: InstructionId, step: u8, guard: LocalId, holders: &Holders) {
        let owner = self.owner(guard);
        for (_, guard) in holders.iter().filter(|(local, _)| *local == owner) {
            self.events.push(guard.event(at, step, Action::Suspend));
            self.events.push(guard.event(at, u8::MAX, Action::Resume));
        }
    }

    fn release(&mut self, at: InstructionId, guards: Vec<Guard>) {
        self.events.extend(
            guards
                .into_iter()
                .map(|guard| guard.event(at, u8::MAX, guard.ending)),
        );
    }

    fn owner(&self, local: LocalId) -> LocalId {
        self.borrows.get(&local).copied().unwrap_or(local)
    }

    fn callees<'i>(items: &'i [Item]) -> impl Iterator<Item = FrameId> + 'i {
        items
            .iter()
            .flat_map(|item| match &item.kind {
                EventKind::Call { targets, .. } => &targets[..],
                _ => &[],
            })
            .copied()
    }

    fn consumes_receiver(&self, items: &[Item]) -> bool {
        let world = self.assembly.world;
        Self::callees(items).any(|it| {
            world.code.catalog.functions[world.frames[it].function]
                .flags
                .contains(Flags::CONSUMES_RECEIVER)
        })
    }

    /// A callee may drop a guard long before it returns. `index` is that of the argument; none for the receiver.
    fn give<'g>(
        &mut self,
        callee: Callee,
        index: Option<usize>,
        items: &[Item],
        guards: impl Iterator<Item = &'g Guard>,
    ) {
        for guard in guards {
            for frame in Self::callees(items) {
                let body = self.assembly.body(frame);
                let first = body.receiver.filter(|_| matches!(callee, Callee::Named(_)));
                let mut parameters = first.into_iter().chain(body.parameters.iter().copied());
                let parameter = index.map_or(body.receiver, |index| parameters.nth(index));
                self.gives.extend(parameter.map(|it| {
                    (
                        frame,
                        it,
                        Guard {
                            made: None,
                            ..guard.clone()
                        },
                    )
                }));
            }
        }
    }
}

impl Guard {
    fn event(&self, at: InstructionId, step: u8, action: Action) -> Ending {
        Ending {
            at,
            step,
            action,
            objects: self.objects.clone(),
            closes: self.made,
        }
    }
}

fn take(holders: &mut Holders, from: LocalId, wanted: impl Fn(&Guard) -> bool) -> Vec<Guard> {
    holders
        .extract_if(.., |(local, guard)| *local == from && wanted(guard))
        .map(|(_, guard)| guard)
        .collect()
}

fn transfer(
    holders: &mut Holders,
    from: LocalId,
    to: LocalId,
    wanted: impl Fn(&Guard) -> bool,
    change: impl Fn(Guard) -> Guard,
) {
    for guard in take(holders, from, wanted) {
        holders.push((to, change(guard)));
    }
}
