//! What a path knows of the values that decide whether a lock is taken or released.

use smallvec::SmallVec;
use threadchart_effects::{Carries, Library};
use threadchart_ir::{
    BlockId, Body, Callee, FunctionRef, InstructionId, Language, LocalId, Name, Op, Operand,
    Operator, Pattern, Place, SwitchKind, Terminator, Workspace,
};

/// Whether each subject is true: not `false`, zero, null, `None` or `Err`. Sorted.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Facts(SmallVec<[(Subject, bool); 2]>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Local(LocalId),
    /// Every condition with the same text as that of this block.
    Condition(BlockId),
}

pub(super) struct Reasoning<'p> {
    library: &'p Library,
    workspace: &'p Workspace,
    function: FunctionRef,
    body: &'p Body,
    /// Those whose constant values are worth remembering.
    deciding: Vec<LocalId>,
    /// The branches around a lock operation, with the text of their conditions.
    gates: Vec<(BlockId, &'p str)>,
}

/// How an instruction's truth follows from that of a local.
enum Derivation {
    Constant(bool),
    Same(LocalId),
    Opposite(LocalId),
    Unknown,
}

impl Facts {
    pub fn truth_of(&self, value: Operand) -> Option<bool> {
        match value {
            Operand::Local(local) => self.get(Subject::Local(local)),
            literal => literal.truth(),
        }
    }

    pub fn set(&mut self, local: LocalId, truth: Option<bool>) {
        self.learn(Subject::Local(local), truth);
    }

    fn get(&self, subject: Subject) -> Option<bool> {
        self.0.iter().find(|it| it.0 == subject).map(|it| it.1)
    }

    fn learn(&mut self, subject: Subject, truth: Option<bool>) {
        self.0.retain(|it| it.0 != subject);
        if let Some(truth) = truth {
            let place = self.0.partition_point(|it| it.0 < subject);
            self.0.insert(place, (subject, truth));
        }
    }
}

impl<'p> Reasoning<'p> {
    /// `operations` are the sorted instructions that take or release a lock, monitors aside.
    pub fn new(
        library: &'p Library,
        workspace: &'p Workspace,
        function: FunctionRef,
        operations: Vec<InstructionId>,
    ) -> Self {
        let body = &workspace.function(function).body;
        let mut reasoning = Self {
            library,
            workspace,
            function,
            body,
            deciding: Vec::new(),
            gates: Vec::new(),
        };
        if operations.is_empty() {
            return reasoning;
        }
        let operates = |block: BlockId| {
            let range = &body.blocks[block].instructions;
            let first = operations.partition_point(|at| at.raw() < range.start);
            operations.get(first).is_some_and(|at| at.raw() < range.end)
        };
        for (id, block) in body.blocks.iter_enumerated() {
            match block.terminator {
                Terminator::Branch {
                    then, otherwise, ..
                } if operates(then) != operates(otherwise) => {
                    reasoning
                        .gates
                        .push((id, workspace.text(function.file, block.terminator_span)));
                }
                Terminator::Return(_) => {}
                _ => continue,
            }
            reasoning.deciding.extend(block.terminator.reads());
        }
        reasoning.deciding.sort_unstable();
        for instruction in body.instructions.iter().rev() {
            let dest = instruction.op.dest();
            if dest.is_some_and(|it| reasoning.deciding.binary_search(&it).is_ok())
                && let Derivation::Same(source) | Derivation::Opposite(source) =
                    reasoning.derivation(&instruction.op)
                && let Err(place) = reasoning.deciding.binary_search(&source)
            {
                reasoning.deciding.insert(place, source);
            }
        }
        reasoning
    }

    /// Follows one instruction. False if the path ends there, as an `unwrap` of a failure does.
    pub fn step(&self, op: &Op, is_holding: Option<bool>, facts: &mut Facts) -> bool {
        if facts.0.is_empty() && self.deciding.is_empty() {
            return true;
        }
        if let Op::Drop { local } = *op {
            facts.set(local, None);
        }
        let Some(dest) = op.dest() else { return true };
        let truth = match self.derivation(op) {
            Derivation::Constant(truth) => {
                Some(truth).filter(|_| self.deciding.binary_search(&dest).is_ok())
            }
            Derivation::Same(source) => facts.truth_of(Operand::Local(source)),
            Derivation::Opposite(source) => facts.truth_of(Operand::Local(source)).map(|it| !it),
            Derivation::Unknown => match op.method() {
                Some((receiver, name)) if name == "unwrap" || name == "expect" => {
                    if facts.truth_of(Operand::Local(receiver)) == Some(false) {
                        return false;
                    }
                    None
                }
                Some((_, name)) if self.library.holder_tests.contains(&name) => is_holding,
                _ => None,
            },
        };
        // A temporary is used once, and what is known of it would only keep paths apart.
        if !matches!(op, Op::Test { .. } | Op::Borrow { .. }) {
            op.for_each_use(|used| {
                if self.body.locals[used].name.is_none() {
                    facts.set(used, None)
                }
            });
        }
        facts.set(dest, truth);
        if !self.gates.is_empty()
            && let Some(name) = self.workspace.local_name(self.function, dest)
        {
            let mentions = |block| {
                self.gates
                    .iter()
                    .any(|it| it.0 == block && it.1.contains(name.as_str()))
            };
            facts
                .0
                .retain(|it| !matches!(it.0, Subject::Condition(block) if mentions(block)));
        }
        true
    }

    /// The blocks that a path can go on to, each with what it knows there.
    pub fn successors(&self, block: BlockId, facts: &Facts) -> SmallVec<[(BlockId, Facts); 2]> {
        let mut facts = facts.clone();
        match &self.body.blocks[block].terminator {
            &Terminator::Branch {
                condition,
                then,
                otherwise,
                ..
            } => {
                let repeated = self.repeated_condition(block);
                let truth = facts.truth_of(condition).or_else(|| facts.get(repeated?));
                if let Some(temporary) = condition
                    .local()
                    .filter(|&it| self.body.locals[it].name.is_none())
                {
                    facts.set(temporary, None);
                }
                let ways = [(then, true), (otherwise, false)].into_iter();
                let open = ways.filter(|way| truth.is_none_or(|truth| truth == way.1));
                open.map(|(next, truth)| {
                    let mut facts = facts.clone();
                    repeated
                        .into_iter()
                        .for_each(|it| facts.learn(it, Some(truth)));
                    (next, facts)
                })
                .collect()
            }
            Terminator::Switch {
                kind: SwitchKind::Value,
                subject,
                arms,
            } => {
                let truth = facts.truth_of(*subject);
                let mut open = SmallVec::new();
                for arm in arms {
                    let wanted = match arm.patterns[..] {
                        [only] => pattern_truth(only),
                        _ => None,
                    };
                    match truth.zip(wanted) {
                        Some((truth, wanted)) if truth != wanted => {}
                        Some(_) => {
                            open.push((arm.target, facts.clone()));
                            break;
                        }
                        None => open.push((arm.target, facts.clone())),
                    }
                }
                open
            }
            _ => {
                let all = self.body.blocks[block].successors();
                all.map(|next| (next, facts.clone())).collect()
            }
        }
    }

    /// `if (shared) lock()` and `if (shared) unlock()` are taken to agree.
    fn repeated_condition(&self, block: BlockId) -> Option<Subject> {
        let own = self.gates.binary_search_by_key(&block, |it| it.0).ok()?;
        let mut same = self.gates.iter().filter(|it| it.1 == self.gates[own].1);
        let first = same.next()?.0;
        let span = |block: BlockId| self.body.blocks[block].terminator_span;
        same.any(|it| span(it.0) != span(first))
            .then_some(Subject::Condition(first))
    }

    fn derivation(&self, op: &Op) -> Derivation {
        let like = |value: Operand, is_same: bool| match (value, is_same) {
            (Operand::Local(local), true) => Derivation::Same(local),
            (Operand::Local(local), false) => Derivation::Opposite(local),
            _ => value.truth().map_or(Derivation::Unknown, |it| {
                Derivation::Constant(it == is_same)
            }),
        };
        let compared = |value: Operand, wanted: Option<bool>| {
            wanted.map_or(Derivation::Unknown, |wanted| like(value, wanted))
        };
        match *op {
            Op::Assign { value, .. } | Op::Await { future: value, .. } | Op::Cast { value, .. } => {
                like(value, true)
            }
            Op::Borrow {
                place: Place::Local(local),
                ..
            } => Derivation::Same(local),
            Op::Compute {
                operator,
                operands: [left, right],
                ..
            } => {
                let (value, literal) = if left.local().is_some() {
                    (left, right)
                } else {
                    (right, left)
                };
                match operator {
                    Operator::Not => like(left, false),
                    Operator::Equal => compared(value, literal.truth()),
                    Operator::NotEqual | Operator::Greater => {
                        compared(value, literal.truth().map(|it| !it))
                    }
                    _ => Derivation::Unknown,
                }
            }
            Op::Test { value, pattern, .. } => {
                compared(Operand::Local(value), pattern_truth(pattern))
            }
            Op::Read {
                place: Place::Named(path),
                ..
            }
            | Op::Call {
                callee: Callee::Named(path),
                ..
            } => variant_truth(path.name).map_or(Derivation::Unknown, Derivation::Constant),
            Op::Call {
                callee: Callee::Method { receiver, name },
                ref arguments,
                ..
            } => match name.as_str() {
                "is_ok" | "is_some" => Derivation::Same(receiver),
                "is_err" | "is_none" => Derivation::Opposite(receiver),
                _ if self.library.carries(Language::Rust, name, arguments.len())
                    == Some(Carries::Wrapped) =>
                {
                    Derivation::Same(receiver)
                }
                _ => Derivation::Unknown,
            },
            _ => Derivation::Unknown,
        }
    }
}

fn pattern_truth(pattern: Pattern) -> Option<bool> {
    match pattern {
        Pattern::Success => Some(true),
        Pattern::Named(path) => variant_truth(path.name),
        Pattern::Literal(literal) => literal.truth(),
        Pattern::Type(_) | Pattern::Other => None,
    }
}

fn variant_truth(name: Name) -> Option<bool> {
    match name.as_str() {
        "Ok" | "Some" => Some(true),
        "Err" | "None" => Some(false),
        _ => None,
    }
}
