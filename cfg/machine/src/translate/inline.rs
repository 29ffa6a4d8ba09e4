//! Inlines the callees of a thread, by call string while its budget lasts.

use super::focus::Focus;
use super::runner::{Life, Order, Runner};
use super::scope::Scope;
use super::script::{Script, Target};
use super::step::{Act, Routine, Step};
use super::trace::Passage;
use super::track::{Arc, Spot, SpotId, SpotKind, Track};
use super::twins::Twins;
use crate::Approximation;
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use std::collections::VecDeque;
use std::rc::Rc;
use threadchart_ir::{FunctionRef, IndexVec, ids};
use threadchart_pcfg::Exit;

ids!(CopyId);

/// How many copies of a frame in focus a thread gets whatever its budget.
const ASSURED_COPIES: usize = 3;

pub(super) struct Inliner<'a> {
    scope: &'a Scope<'a>,
    scripts: FxHashMap<Routine, Rc<Script>>,
    twins: Twins,
}

pub(super) struct Inlined {
    pub track: Track,
    pub cost: usize,
    /// One for each place.
    pub approximations: Vec<Approximation>,
}

impl<'a> Inliner<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        Self {
            scope,
            scripts: FxHashMap::default(),
            twins: Twins::default(),
        }
    }

    /// Each call gets a copy of its own until half of the budget is spent. Then calls share one copy
    /// of each callee, and in the end they are stepped over.
    pub fn inline(&mut self, runner: &Runner, budget: usize) -> Inlined {
        let mut builder = Builder {
            inliner: self,
            budget,
            spent: 0,
            spots: IndexVec::new(),
            arcs: Vec::new(),
            copies: IndexVec::new(),
            unwritten: VecDeque::new(),
            shared: FxHashMap::default(),
            assured: FxHashMap::default(),
            approximations: Vec::new(),
        };
        let (first, end) = builder.thread(runner);
        Inlined {
            track: Track::new(&builder.spots, builder.arcs, first, end),
            cost: builder.spent.max(1),
            approximations: builder.approximations,
        }
    }

    /// Whether some cleanup after an exception, in what it has inlined so far, is not all there.
    pub fn lacks_runs(&self) -> bool {
        self.scripts.values().any(|it| it.lacks_runs)
    }

    fn script(&mut self, routine: Routine) -> Rc<Script> {
        let entry = self.scripts.entry(routine);
        Rc::clone(entry.or_insert_with(|| Rc::new(Script::new(self.scope, routine))))
    }
}

struct Builder<'a, 'b> {
    inliner: &'a mut Inliner<'b>,
    budget: usize,
    spent: usize,
    spots: IndexVec<SpotId, Spot>,
    arcs: Vec<Arc>,
    copies: IndexVec<CopyId, Copy>,
    /// Copies whose spots exist and whose arcs do not. Shallow calls come first.
    unwritten: VecDeque<CopyId>,
    /// With the number of calls of each.
    shared: FxHashMap<Routine, (CopyId, usize)>,
    /// How many copies each routine in focus has had.
    assured: FxHashMap<Routine, usize>,
    approximations: Vec<Approximation>,
}

#[derive(Clone)]
struct Copy {
    routine: Routine,
    caller: Option<CopyId>,
    entry: SpotId,
    exits: Exits,
    /// The edges that its callers take as it returns.
    on_return: Vec<Passage>,
}

#[derive(Clone, Copy)]
struct Exits {
    returns: SpotId,
    throws: SpotId,
}

impl Builder<'_, '_> {
    /// Returns the thread's first spot and its end.
    fn thread(&mut self, runner: &Runner) -> (SpotId, SpotId) {
        let [opening, closing] = [runner.entries.first(), runner.entries.last()]
            .map(|entry| entry.map(|&routine| routine.function));
        let end = self.spot(SpotKind::End, closing);
        let failed = self.spot(SpotKind::Failed, closing);
        self.arc(failed, end, Step::Pass.into());
        let exits = Exits {
            returns: end,
            throws: failed,
        };
        let entry = match runner.order {
            Order::InTurn => self.in_turn(&runner.entries, exits),
            Order::Any => self.any(&runner.entries, exits, opening),
        };
        if runner.life == Life::FromTheOutset {
            return (entry, end);
        }
        let idle = self.spot(SpotKind::Idle, opening);
        let mut start = Act::from(Step::Start);
        start.passages.extend(opening.map(Passage::Entry));
        self.arc(idle, entry, start.clone());
        if runner.life == Life::StartedOften {
            self.arc(end, entry, start);
        }
        (idle, end)
    }

    fn in_turn(&mut self, entries: &[Routine], mut exits: Exits) -> SpotId {
        for &routine in entries.iter().rev() {
            if let Some(copy) = self.copy(routine, None, exits) {
                exits.returns = self.copies[copy].entry;
            }
        }
        self.write_copies();
        exits.returns
    }

    fn any(&mut self, entries: &[Routine], exits: Exits, function: Option<FunctionRef>) -> SpotId {
        let scope = self.inliner.scope;
        let choosing = self.spot(SpotKind::Choosing, function);
        let back = Exits {
            returns: choosing,
            ..exits
        };
        let inlines = |routine: &Routine| routine.frame.is_some_and(|it| scope.inlines(it));
        let any_inlined = entries.iter().any(inlines) && scope.focus.is_none();
        for &routine in entries {
            if any_inlined && !inlines(&routine) {
                continue;
            }
            if self.spent >= self.budget && !self.is_in_focus(routine) {
                self.approximations.push(Approximation::CallLeftOut);
            } else if let Some(copy) = self.enter(routine, None, back) {
                let mut call = Act::from(Step::Call(routine));
                call.passages.push(Passage::Entry(routine.function));
                self.arc(choosing, self.copies[copy].entry, call);
                self.write_copies();
            }
        }
        self.arc(choosing, exits.returns, Step::Pass.into());
        choosing
    }

    fn write_copies(&mut self) {
        while let Some(id) = self.unwritten.pop_front() {
            let copy = self.copies[id].clone();
            let spot = |target| match target {
                Target::Point(point) => copy.entry + point.index(),
                Target::Exit(Exit::Returns) => copy.exits.returns,
                Target::Exit(Exit::Throws) => copy.exits.throws,
            };
            for (point, own) in self.inliner.script(copy.routine).points.iter_enumerated() {
                for it in &own.moves {
                    let (mut to, mut act) = (spot(it.to), it.act.clone());
                    if matches!(it.to, Target::Exit(Exit::Returns)) {
                        act.passages.extend_from_slice(&copy.on_return);
                    }
                    if let Step::Call(routine) = act.step {
                        let exits = Exits {
                            returns: to,
                            throws: spot(it.on_throw),
                        };
                        match self.enter(routine, Some(id), exits) {
                            Some(callee) => to = self.call(callee, exits, &mut act),
                            None if self.matters(routine) => act.step = Step::Skip(routine),
                            None => act.step = Step::Pass,
                        }
                    }
                    self.arc(spot(Target::Point(point)), to, act);
                }
            }
        }
    }

    /// Moves the edges that follow a call to its return, and gives the callee's first spot.
    fn call(&mut self, callee: CopyId, exits: Exits, act: &mut Act) -> SpotId {
        let callee = &mut self.copies[callee];
        let entry = smallvec![Passage::Entry(callee.routine.function)];
        let after = std::mem::replace(&mut act.passages, entry);
        if callee.exits.returns == exits.returns {
            callee.on_return = after.into_vec();
        }
        callee.entry
    }

    /// `None` if the call is stepped over.
    fn enter(&mut self, routine: Routine, caller: Option<CopyId>, exits: Exits) -> Option<CopyId> {
        let mut callers = std::iter::successors(caller, |&it| self.copies[it].caller);
        if callers.any(|it| self.copies[it].routine == routine) {
            let cut = self.matters(routine).then_some(Approximation::RecursionCut);
            self.approximations.extend(cut);
            return None;
        }
        if self.inliner.scope.focus.is_some() {
            return self.enter_in_focus(routine, caller, exits);
        }
        if self.spent < self.budget / 2 {
            return self.copy(routine, caller, exits);
        }
        let shared = self.shared_copy(routine)?;
        let own = self.copies[shared].exits;
        self.arc(own.returns, exits.returns, Step::Pass.into());
        self.arc(own.throws, exits.throws, Step::Pass.into());
        Some(shared)
    }

    /// No copy is shared, so that each run of the chart returns to where it called from.
    fn enter_in_focus(
        &mut self,
        routine: Routine,
        caller: Option<CopyId>,
        exits: Exits,
    ) -> Option<CopyId> {
        if self.is_in_focus(routine) {
            let copies = self.assured.entry(routine).or_default();
            if *copies < ASSURED_COPIES {
                *copies += 1;
                let spent = self.spent;
                let copy = self.copy(routine, caller, exits);
                self.spent = spent;
                return copy;
            }
        }
        if !self.matters(routine) {
            return None;
        }
        if self.spent >= self.budget {
            self.approximations.push(Approximation::CallLeftOut);
            return None;
        }
        self.copy(routine, caller, exits)
    }

    fn is_in_focus(&self, routine: Routine) -> bool {
        let scope = self.inliner.scope;
        let is_called = |focus: &Focus| focus.calls.contains(&routine.function);
        routine.frame.is_some_and(|it| scope.is_in_focus(it)) || scope.focus.is_some_and(is_called)
    }

    fn matters(&self, routine: Routine) -> bool {
        routine
            .frame
            .is_some_and(|it| self.inliner.scope.matters(it))
    }

    fn shared_copy(&mut self, mut routine: Routine) -> Option<CopyId> {
        let Inliner { scope, twins, .. } = self.inliner;
        routine.frame = routine.frame.map(|it| twins.first(scope, it));
        if let Some((copy, calls)) = self.shared.get_mut(&routine) {
            *calls += 1;
            let is_new = *calls == 2;
            self.approximations
                .extend(is_new.then_some(Approximation::SharedCallee));
            return Some(*copy);
        }
        if self.spent >= self.budget {
            self.approximations.push(Approximation::CallLeftOut);
            return None;
        }
        let function = Some(routine.function);
        let exits = Exits {
            returns: self.spot(SpotKind::Leaving(Exit::Returns), function),
            throws: self.spot(SpotKind::Leaving(Exit::Throws), function),
        };
        let copy = self.copy(routine, None, exits)?;
        self.shared.insert(routine, (copy, 1));
        Some(copy)
    }

    /// `None` for a function with no body.
    fn copy(&mut self, routine: Routine, caller: Option<CopyId>, exits: Exits) -> Option<CopyId> {
        let script = self.inliner.script(routine);
        script.points.first()?;
        self.spent += script.cost.max(script.points.len());
        let entry = self.spots.next_idx();
        let function = Some(routine.function);
        for point in &script.points {
            self.spot(SpotKind::Code(point.place), function);
        }
        let copy = self.copies.push(Copy {
            routine,
            caller,
            entry,
            exits,
            on_return: Vec::new(),
        });
        self.unwritten.push_back(copy);
        Some(copy)
    }

    fn spot(&mut self, kind: SpotKind, function: Option<FunctionRef>) -> SpotId {
        self.spots.push(Spot { kind, function })
    }

    fn arc(&mut self, from: SpotId, to: SpotId, act: Act) {
        self.arcs.push(Arc { from, to, act });
    }
}
