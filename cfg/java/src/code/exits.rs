//! Jumps out of statements, and the clean-up that runs on the way.
//!
//! A jump that leaves a protected region goes to the region's landing for that way out. When the
//! region ends, each landing gets its own copy of the clean-up and then jumps on, so that a path
//! that enters by `return` cannot go on as if it had come by `break`.

use crate::lowerer::Lowerer;
use crate::node::{Kind, Node};
use rustc_hash::FxHashMap;
use threadchart_ir::*;

/// Past these, all ways out share one copy of a `finally`, so that its size stays linear.
const MAX_COPIES: usize = 8;
const MAX_NESTED_COPIES: u32 = 2;

/// What surrounds the code that is being lowered, within its function; innermost last.
#[derive(Default)]
pub struct Exits {
    targets: Vec<Target>,
    regions: Vec<Region>,
    /// Holds the function's result while clean-up runs.
    result: Option<LocalId>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Breakable {
    Loop,
    Switch,
    /// A switch expression, with the local for its value.
    Value(LocalId),
    Label(Name),
}

/// Where `break` and `continue` go. A block that is missing is made when something jumps to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Landings {
    pub exit: Option<BlockId>,
    pub next: Option<BlockId>,
}

struct Target {
    kind: Breakable,
    landings: Landings,
    /// How many regions are around it.
    regions: usize,
}

struct Region {
    ways: Vec<(WayOut, BlockId)>,
    handler: BlockId,
    outer_handler: Option<BlockId>,
}

#[derive(Clone, Copy, PartialEq)]
enum WayOut {
    Normal,
    Exception,
    Return,
    /// With the index of its target.
    Break(usize),
    Continue(usize),
}

#[derive(Clone, Copy)]
pub(super) enum CleanUp<'t> {
    Finally(Node<'t>),
    Close(LocalId, Span),
    LeaveMonitor(LocalId, Span),
}

/// What the copies of a `finally` have in common, by syntax node.
#[derive(Default)]
pub struct Copies {
    /// How many `finally` blocks around this code have several copies.
    depth: u32,
    pub locals: FxHashMap<u32, LocalId>,
    pub closures: FxHashMap<u32, FunctionId>,
    pub anonymous_classes: FxHashMap<u32, TypeDeclId>,
    pub local_types: FxHashMap<u32, ()>,
}

impl Copies {
    pub fn is_copying(&self) -> bool {
        self.depth > 0
    }
}

impl Exits {
    pub fn can_yield(&self) -> bool {
        self.innermost_value().is_some()
    }

    fn innermost(&self, accept: impl Fn(Breakable) -> bool) -> Option<usize> {
        self.targets.iter().rposition(|target| accept(target.kind))
    }

    fn innermost_value(&self) -> Option<(usize, LocalId)> {
        self.targets
            .iter()
            .enumerate()
            .rev()
            .find_map(|(index, target)| match target.kind {
                Breakable::Value(result) => Some((index, result)),
                _ => None,
            })
    }

    fn labeled(&self, label: Node) -> Option<usize> {
        let label = Breakable::Label(label.name());
        self.innermost(|kind| kind == label)
    }
}

impl<'t> Lowerer<'t> {
    /// Makes something for `node`, unless an earlier copy of the same `finally` has.
    pub fn once<T: Copy>(
        &mut self,
        node: Node<'t>,
        table: fn(&mut Copies) -> &mut FxHashMap<u32, T>,
        make: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if !self.frame().copies.is_copying() {
            return make(self);
        }
        if let Some(&made) = table(&mut self.frame().copies).get(&node.id()) {
            return made;
        }
        let made = make(self);
        table(&mut self.frame().copies).insert(node.id(), made);
        made
    }

    pub(super) fn breakable(
        &mut self,
        kind: Breakable,
        landings: Landings,
        lower: impl FnOnce(&mut Self),
    ) -> Landings {
        let exits = &mut self.frame().exits;
        exits.targets.push(Target {
            kind,
            landings,
            regions: exits.regions.len(),
        });
        lower(self);
        self.frame()
            .exits
            .targets
            .pop()
            .map_or(landings, |target| target.landings)
    }

    pub(super) fn labeled(&mut self, node: Node<'t>) {
        let mut parts = node.sound_parts();
        if let (Some(label), Some(statement)) = (parts.next(), parts.next()) {
            let kind = Breakable::Label(label.name());
            let landings =
                self.breakable(kind, Landings::default(), |this| this.statement(statement));
            self.resume(landings.exit);
        }
    }

    pub(super) fn break_statement(&mut self, node: Node<'t>) {
        let exits = &self.frame().exits;
        let target = match node.child_of_kind(Kind::Identifier) {
            Some(label) => exits.labeled(label),
            None => exits.innermost(|kind| matches!(kind, Breakable::Loop | Breakable::Switch)),
        };
        if let Some(target) = target {
            self.leave(WayOut::Break(target), node.span());
        }
    }

    pub(super) fn continue_statement(&mut self, node: Node<'t>) {
        let exits = &self.frame().exits;
        let target = match node.child_of_kind(Kind::Identifier) {
            Some(label) => exits.labeled(label).and_then(|label| {
                (label..exits.targets.len())
                    .find(|&index| exits.targets[index].kind == Breakable::Loop)
            }),
            None => exits.innermost(|kind| kind == Breakable::Loop),
        };
        if let Some(target) = target {
            self.leave(WayOut::Continue(target), node.span());
        }
    }

    /// Leaves the innermost breakable statement, as the end of a `case … ->` does.
    pub(super) fn leave_innermost(&mut self) {
        if let Some(target) = self.frame().exits.innermost(|_| true) {
            self.leave(WayOut::Break(target), Span::default());
        }
    }

    pub(super) fn yield_value(&mut self, value: Option<Node<'t>>, span: Span) {
        let value = self.value_or_other(value);
        if let Some((target, result)) = self.frame().exits.innermost_value() {
            self.assign(result, value, span);
            self.leave(WayOut::Break(target), span);
        }
    }

    pub(super) fn return_statement(&mut self, node: Node<'t>) {
        let (written, span) = (node.first_part(), node.span());
        node.all_of_kind(Kind::Error)
            .for_each(|skipped| self.statement(skipped));
        let value = self.value_or_other(written);
        let frame = self.frame();
        if frame.exits.regions.is_empty() {
            return frame.code.terminate(Terminator::Return(value), span);
        }
        if let Some(written) = written {
            let result = *frame
                .exits
                .result
                .get_or_insert_with(|| frame.code.temporary(written.span()));
            self.assign(result, value, span);
        }
        self.leave(WayOut::Return, span);
    }

    fn leave(&mut self, way: WayOut, span: Span) {
        let frame = self.frame();
        let (code, exits) = (&mut frame.code, &mut frame.exits);
        if !code.is_open() {
            return;
        }
        let left = match way {
            WayOut::Normal => return,
            WayOut::Exception => return code.terminate(Terminator::Throw(Operand::Other), span),
            WayOut::Return => &mut exits.regions[..],
            WayOut::Break(target) | WayOut::Continue(target) => {
                &mut exits.regions[exits.targets[target].regions..]
            }
        };
        let landing = match (left.last_mut(), way) {
            (Some(region), _) => match region.ways.iter().find(|(known, _)| *known == way) {
                Some(&(_, landing)) => landing,
                None => region.ways.push_mut((way, code.new_block())).1,
            },
            (None, WayOut::Break(target)) => *exits.targets[target]
                .landings
                .exit
                .get_or_insert_with(|| code.new_block()),
            (None, WayOut::Continue(target)) => *exits.targets[target]
                .landings
                .next
                .get_or_insert_with(|| code.new_block()),
            (None, _) => {
                let value = exits.result.map_or(Operand::Other, Operand::Local);
                return code.terminate(Terminator::Return(value), span);
            }
        };
        code.terminate(Terminator::Jump(landing), span);
    }

    /// Starts a region that [`Self::end_region`] cleans up after.
    pub(super) fn begin_region(&mut self) {
        let frame = self.frame();
        let handler = frame.code.new_block();
        let outer_handler = frame.code.set_unwind(Some(handler));
        frame.exits.regions.push(Region {
            ways: Vec::new(),
            handler,
            outer_handler,
        });
    }

    pub(super) fn end_region(&mut self, clean_up: CleanUp<'t>) {
        let Some(Region {
            mut ways,
            handler,
            outer_handler,
        }) = self.frame().exits.regions.pop()
        else {
            return;
        };
        let mut normal = None;
        self.join(&mut normal);
        self.code().set_unwind(outer_handler);
        ways.push((WayOut::Exception, handler));
        // It comes last because it leaves its block open for what follows.
        ways.extend(normal.map(|landing| (WayOut::Normal, landing)));
        let is_large = ways.len() > MAX_COPIES || self.frame().copies.depth >= MAX_NESTED_COPIES;
        if is_large && matches!(clean_up, CleanUp::Finally(_)) {
            return self.share_clean_up(&ways, clean_up);
        }
        self.frame().copies.depth += 1;
        for (way, landing) in ways {
            self.code().start(landing);
            self.clean_up(clean_up);
            self.leave(way, Span::default());
        }
        self.frame().copies.depth -= 1;
    }

    /// Each way out notes its number, and a switch on that number follows the one copy.
    fn share_clean_up(&mut self, ways: &[(WayOut, BlockId)], clean_up: CleanUp<'t>) {
        let (number, mut shared) = (self.code().temporary(Span::default()), None);
        let numbers = (0..).map(Operand::Integer);
        for (value, &(_, landing)) in numbers.clone().zip(ways) {
            self.code().start(landing);
            self.assign(number, value, clean_up.start());
            self.join(&mut shared);
        }
        self.resume(shared);
        self.clean_up(clean_up);
        if !self.code().is_open() {
            return;
        }
        let arms = numbers.take(ways.len()).map(|value| Arm {
            patterns: Box::new([Pattern::Literal(value)]),
            target: self.code().new_block(),
            span: Span::default(),
        });
        let arms: Box<[_]> = arms.collect();
        let targets = self.emit_switch(
            SwitchKind::Value,
            Operand::Local(number),
            arms,
            Span::default(),
        );
        for (target, &(way, _)) in targets.into_iter().zip(ways) {
            self.code().start(target);
            self.leave(way, Span::default());
        }
    }

    fn clean_up(&mut self, clean_up: CleanUp<'t>) {
        match clean_up {
            CleanUp::Finally(block) => self.statement(block),
            CleanUp::Close(receiver, span) => {
                let name = Name::from("close");
                self.emit_call(
                    Callee::Method { receiver, name },
                    Box::default(),
                    span,
                    span.start,
                );
            }
            CleanUp::LeaveMonitor(monitor, span) => {
                self.code()
                    .emit(Op::MonitorExit { monitor }, span, span.start)
            }
        }
    }
}

impl CleanUp<'_> {
    /// The empty span at which it starts.
    fn start(self) -> Span {
        let start = match self {
            Self::Finally(block) => block.start(),
            Self::Close(_, span) | Self::LeaveMonitor(_, span) => span.start,
        };
        Span::new(start, start)
    }
}
