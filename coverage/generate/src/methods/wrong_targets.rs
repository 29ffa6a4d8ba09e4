//! Tries every single wrong target, for the suites whose bound does not include them all.

use super::apart::separating_sequence;
use super::minimal::Minimal;
use super::refusal::{Budget, Refusal};
use super::subject::{Sequence, Subject};
use super::traversal::Checks;
use super::tree::TestTree;
use threadchart_machine::{FlatStateId, InputId, Mealy, MealyTransition};

const STEPS: usize = 50_000_000;
const STEPS_FOR_A_FAULT: usize = 4;

/// The machine, with another target for one transition.
struct Fault<'a> {
    machine: &'a Mealy,
    right: MealyTransition,
    target: FlatStateId,
}

/// Adds a test for each that `checks`, after the transition, would miss.
pub fn catch_wrong_targets(
    subject: &Subject,
    minimal: &Minimal,
    checks: &Checks,
    tree: &mut TestTree,
) -> Result<(), Refusal> {
    let machine = &subject.machine;
    let mut budget = Budget::new("trying wrong targets", STEPS);
    budget.spend(machine.transitions().len() * machine.states.count() * STEPS_FOR_A_FAULT)?;
    let mut added = Vec::new();
    for &right in machine.transitions() {
        let class = minimal.classes[right.target];
        let mut own = Vec::new();
        for target in machine
            .states
            .ids()
            .filter(|&it| minimal.classes[it] != class)
        {
            let fault = Fault {
                machine,
                right,
                target,
            };
            if !checks
                .at_end(class)
                .iter()
                .chain(&own)
                .any(|it| fault.shows_on(it))
            {
                own.extend(fault.witness(&mut budget)?);
            }
        }
        let way = |rest| {
            [
                subject.access_sequence(right.source),
                vec![right.input],
                rest,
            ]
            .concat()
        };
        added.extend(own.into_iter().map(way));
    }
    added
        .iter()
        .try_for_each(|inputs| tree.extend(tree.root(), inputs).map(drop))
}

impl Fault<'_> {
    fn step(&self, state: FlatStateId, input: InputId) -> Option<MealyTransition> {
        let it = *self.machine.step(state, input)?;
        let target = if it == self.right {
            self.target
        } else {
            it.target
        };
        Some(MealyTransition { target, ..it })
    }

    fn shows_on(&self, inputs: &[InputId]) -> bool {
        let mut at = [self.right.target, self.target];
        let mut differences = inputs.iter().map_while(|&input| {
            let (a, b) = (self.machine.step(at[0], input)?, self.step(at[1], input)?);
            at = [a.target, b.target];
            Some(a.response != b.response)
        });
        differences.any(|differs| differs)
    }

    /// Inputs that give a wrong output; failing that, ones that the faulty machine does not define.
    fn witness(&self, budget: &mut Budget) -> Result<Option<Sequence>, Refusal> {
        let (machine, start) = (self.machine, [self.right.target, self.target]);
        let step = |state, input| self.step(state, input);
        if let Some(inputs) = separating_sequence(machine, step, start, usize::MAX, budget)? {
            return Ok(Some(inputs));
        }
        let unheard_of = MealyTransition {
            response: machine.responses.next_idx(),
            ..self.right
        };
        let total = |state, input| step(state, input).or(Some(unheard_of));
        separating_sequence(machine, total, start, usize::MAX, budget)
    }
}
