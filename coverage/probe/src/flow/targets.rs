//! What is to be seen in one function: goals, and the definitions that variables have at them.

use super::Credit;
use rustc_hash::FxHashMap;
use threadchart_criteria::{Aim, Goal, Reading, Requirement};
use threadchart_ir::{Body, IndexVec, InstructionId, LocalId, Span, Spot, ids};

ids!(pub GoalId, pub ReadId, pub VariableId);

/// A variable's value on entry, which is also how every slot starts.
pub const ON_ENTRY: u32 = 0;

#[derive(Default)]
pub struct Targets {
    pub goals: IndexVec<GoalId, Target>,
    pub reads: IndexVec<ReadId, (Spot, VariableId)>,
    /// Those with several definitions, of which a slot must remember the last.
    pub variables: IndexVec<VariableId, Variable>,
    known_goals: FxHashMap<Goal, GoalId>,
    known_reads: FxHashMap<(Spot, VariableId), ReadId>,
    known_variables: FxHashMap<LocalId, Option<VariableId>>,
}

pub struct Target {
    pub goal: Goal,
    pub credits: Vec<Credit>,
    /// These hold only if the read before it saw the definition with that number.
    pub carried: Vec<(ReadId, u32, Credit)>,
}

pub struct Variable {
    /// The number of the definition that each instruction makes. Copies share theirs.
    pub definitions: FxHashMap<InstructionId, u32>,
    /// One above them all, for a value whose definition is not known.
    pub unknown: u32,
    pub is_handle: bool,
}

impl Targets {
    pub fn new(body: &Body, requirements: &[&Requirement]) -> Self {
        let mut targets = Self::default();
        for requirement in requirements {
            let credit = Credit::Requirement(requirement.id);
            match requirement.aim.as_deref() {
                Some(Aim::Pass { goal, .. }) => targets.add(goal, credit),
                Some(Aim::Carry {
                    variable,
                    definition,
                    uses,
                    ..
                }) => {
                    for reading in uses {
                        targets.carry(body, (*variable, *definition), reading, credit.clone());
                    }
                }
                Some(Aim::Independence { .. } | Aim::Message(_)) | None => {}
            }
        }
        targets
    }

    pub fn add(&mut self, goal: &Goal, credit: Credit) {
        let goal = self.goal(goal);
        self.goals[goal].credits.push(credit);
    }

    fn carry(
        &mut self,
        body: &Body,
        definition: (LocalId, Option<InstructionId>),
        reading: &Reading,
        credit: Credit,
    ) {
        let Some((read, number)) = self.read_of(body, definition, reading) else {
            return self.add(&reading.goal, credit);
        };
        let goal = self.goal(&reading.goal);
        self.goals[goal].carried.push((read, number, credit));
    }

    /// The read, and the number that it must see. `None` if it can see no other.
    pub fn read_of(
        &mut self,
        body: &Body,
        (local, definition): (LocalId, Option<InstructionId>),
        reading: &Reading,
    ) -> Option<(ReadId, u32)> {
        let variable = (!reading.is_certain).then(|| self.variable(body, local))??;
        let numbers = &self.variables[variable].definitions;
        let number = definition.map_or(ON_ENTRY, |it| numbers[&it]);
        Some((self.read(reading.spot, variable), number))
    }

    pub fn read(&mut self, spot: Spot, variable: VariableId) -> ReadId {
        let key = (spot, variable);
        *(self.known_reads.entry(key)).or_insert_with(|| self.reads.push(key))
    }

    /// A variable of our own, for the handle of a message.
    pub fn handle(&mut self, definitions: FxHashMap<InstructionId, u32>) -> VariableId {
        self.variables.push(Variable {
            definitions,
            unknown: ON_ENTRY,
            is_handle: true,
        })
    }

    /// `None` if it has one definition, which is then the one that every read sees.
    fn variable(&mut self, body: &Body, local: LocalId) -> Option<VariableId> {
        *self.known_variables.entry(local).or_insert_with(|| {
            let mut numbers = FxHashMap::<Span, u32>::default();
            let setters = body.instructions.iter_enumerated();
            let setters = setters.filter(|(_, it)| it.op.dest() == Some(local));
            let number = |(id, it): (_, &threadchart_ir::Instruction)| {
                let next = numbers.len() as u32 + 1;
                (id, *numbers.entry(it.span).or_insert(next))
            };
            let definitions = setters.map(number).collect();
            let is_given =
                body.parameters.contains(&local) || body.locals[local].captures.is_some();
            (numbers.len() + usize::from(is_given) > 1).then(|| {
                self.variables.push(Variable {
                    definitions,
                    unknown: numbers.len() as u32 + 1,
                    is_handle: false,
                })
            })
        })
    }

    pub fn goal(&mut self, goal: &Goal) -> GoalId {
        *self.known_goals.entry(goal.clone()).or_insert_with(|| {
            self.goals.push(Target {
                goal: goal.clone(),
                credits: Vec::new(),
                carried: Vec::new(),
            })
        })
    }
}
