//! Runs one step of a program in every way that its inputs allow.
//!
//! A step is run again for each outcome of its decisions. The same code explores and replays:
//! in a replay every input is a constant, so there is one outcome.

mod expressions;
mod queries;
mod rows;
mod steps;
mod transactions;
mod writes;

use crate::decide::{Plan, Setup};
use crate::program::{BlockId, GapId, NodeId, Program, SourceId, TableId};
use crate::solve::{Domains, Facts, Holder, InputId, Origin, Spent, TermId, Terms};
use crate::values::{Op, Type, Value};
use std::sync::Arc;

/// A term may have so many operators.
const LARGEST_TERM: u32 = 2_000;
const MOST_OUTCOMES: usize = 50_000;

pub(crate) type Row = Arc<[TermId]>;
/// Its name, and the tables that were written since, as they were.
type Savepoint = (Option<String>, Vec<(TableId, Content)>);

#[derive(Clone, Copy)]
pub(crate) enum Mode<'a> {
    /// Each reading of a table finds any row or none, and counts and sums are any numbers.
    /// It has every run of the other modes, whatever the number of rows.
    Loose,
    /// Tables start with up to `rows` rows, or with `copies` alike, and keep what is written.
    Exact {
        rows: usize,
        copies: usize,
    },
    Replay(&'a Setup),
}

pub(crate) struct Model<'a> {
    pub program: &'a Program,
    pub plan: &'a Plan<'a>,
    pub domains: &'a Domains<'a>,
    pub mode: Mode<'a>,
    /// How often a loop may turn on a decision about the inputs.
    pub turns: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct State {
    pub node: NodeId,
    variables: Vec<TermId>,
    tables: Vec<Content>,
    /// The start of the transaction is the first.
    undo: Vec<Savepoint>,
    /// The name of the outermost transaction.
    transaction: Option<String>,
    facts: Facts,
    /// How often each jump back was taken after a decision.
    turns: Vec<(NodeId, u32)>,
    has_forked: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Content {
    Unread,
    Rows(Arc<[Row]>),
    /// Something that is not modelled may have written it.
    Any(GapId),
}

/// What a step rests on beside the arguments and the rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Reliance {
    #[default]
    None,
    /// A write fails for an outside reason, such as a deadlock.
    Failure,
    Gap(GapId),
}

#[derive(Default)]
pub(crate) struct Effects {
    /// The truth of the property's literals at each row that the step takes.
    pub rows: Vec<u64>,
    pub assumed: Vec<TermId>,
    /// The inputs that its conditions have.
    pub asked: Vec<InputId>,
    /// The first rows of the tables that it is the first to read.
    pub opened: Vec<(TableId, Arc<[Row]>)>,
    pub reliance: Reliance,
    pub irregular: Option<Op>,
    /// Of a replay: what happened, in words, and the rows that a query returned.
    pub remarks: Vec<String>,
    pub result: Option<Vec<Vec<Value>>>,
}

pub(crate) enum End {
    /// With the truth of the literals there.
    State(State, u64),
    /// The run goes beyond the bounds, or a replay cannot tell how it goes on.
    Beyond,
    Spent,
}

enum Stop {
    Impossible,
    /// With the error's number.
    Error(TermId),
    Beyond,
    Spent,
}

type Ran<T> = Result<T, Stop>;

#[derive(Clone, Copy)]
struct Choice {
    taken: u8,
    is_fork: bool,
}

#[derive(Clone)]
struct Binding {
    source: SourceId,
    row: Row,
    /// Its place in its table.
    index: usize,
}

type Tuple = Vec<Binding>;

struct Machine<'a> {
    model: &'a Model<'a>,
    terms: &'a mut Terms,
    state: State,
    step: NodeId,
    effects: Effects,
    choices: Vec<Choice>,
    made: usize,
    others: &'a mut Vec<Vec<Choice>>,
    visit: Visit,
    fresh: u32,
    bound: Vec<Binding>,
    group: Vec<Tuple>,
    /// For each operand that is evaluated only in some cases, what has to hold of a term.
    guards: Vec<(expressions::Guard, TermId)>,
    /// One row of this statement stands for any number.
    is_loose: bool,
}

/// Tells this run of a step from earlier ones on its path.
#[derive(Clone, Copy, Default)]
pub(crate) struct Visit {
    pub turn: u32,
    /// The truth of the literals before it.
    pub bits: u64,
    /// In a replay, its write is to fail.
    pub fails: bool,
}

impl Model<'_> {
    pub fn outcomes(&self, terms: &mut Terms, state: &State, visit: Visit) -> Vec<(End, Effects)> {
        let (mut open, mut outcomes) = (vec![Vec::new()], Vec::new());
        while let Some(choices) = open.pop() {
            let mut machine = Machine::new(self, terms, state.clone(), choices, &mut open, visit);
            let end = match machine.step() {
                Ok(bits) => End::State(machine.state, bits),
                Err(Stop::Impossible) => continue,
                Err(Stop::Beyond | Stop::Error(_)) => End::Beyond,
                Err(Stop::Spent) => End::Spent,
            };
            let is_last = matches!(end, End::Spent) || outcomes.len() == MOST_OUTCOMES;
            outcomes.push((if is_last { End::Spent } else { end }, machine.effects));
            terms.work += 20;
            if is_last {
                break;
            }
        }
        outcomes
    }
}

impl From<Spent> for Stop {
    fn from(_: Spent) -> Self {
        Self::Spent
    }
}

impl<'a> Machine<'a> {
    fn new(
        model: &'a Model<'a>,
        terms: &'a mut Terms,
        state: State,
        choices: Vec<Choice>,
        others: &'a mut Vec<Vec<Choice>>,
        visit: Visit,
    ) -> Self {
        let step = state.node;
        Self {
            model,
            terms,
            state,
            step,
            effects: Effects::default(),
            choices,
            made: 0,
            others,
            visit,
            fresh: 0,
            bound: Vec::new(),
            group: Vec::new(),
            guards: Vec::new(),
            is_loose: false,
        }
    }

    fn is_replay(&self) -> bool {
        matches!(self.model.mode, Mode::Replay(_))
    }

    fn rely(&mut self, reliance: Reliance) -> Ran<()> {
        self.effects.reliance = self.effects.reliance.max(reliance);
        if self.is_replay() && matches!(reliance, Reliance::Gap(_)) {
            Err(Stop::Beyond)
        } else {
            Ok(())
        }
    }

    /// The next of the recorded choices, or else the first of those that `possible` lists.
    fn next_choice(&mut self, possible: impl FnOnce(&mut Self) -> Ran<Vec<u8>>) -> Ran<Choice> {
        if self.made == self.choices.len() {
            let possible = possible(self)?;
            let choice = |&taken| Choice {
                taken,
                is_fork: possible.len() > 1,
            };
            let (first, others) = possible.split_first().ok_or(Stop::Impossible)?;
            if self.is_replay() && !others.is_empty() {
                return Err(Stop::Beyond);
            }
            self.others.extend(
                others
                    .iter()
                    .rev()
                    .map(|it| [&self.choices[..], &[choice(it)]].concat()),
            );
            self.choices.push(choice(first));
        }
        self.made += 1;
        self.state.has_forked |= self.choices[self.made - 1].is_fork;
        Ok(self.choices[self.made - 1])
    }

    fn choose(&mut self, count: u8) -> Ran<usize> {
        Ok(self.next_choice(|_| Ok((0..count).collect()))?.taken.into())
    }

    /// Whether something happens that a replay takes not to.
    fn happens(&mut self, reliance: Reliance) -> Ran<bool> {
        let happens = !self.is_replay() && self.choose(2)? == 1;
        if happens {
            self.rely(reliance)?;
        }
        Ok(happens)
    }

    /// Whether the condition is true. Where it can be either, the step is run for both.
    fn decide(&mut self, condition: TermId) -> Ran<bool> {
        if let Some(value) = self.terms.value(condition).filter(|it| !it.is_vague()) {
            return Ok(*value == Value::TRUE);
        }
        let sides = [condition, self.terms.apply(Op::NotTrue, &[condition])];
        let gap = self.terms.gap_in(condition);
        self.ask(condition);
        let choice = self.next_choice(|it| match it.state.facts.allows(it.terms, sides[0])? {
            true if it.state.facts.allows(it.terms, sides[1])? => gap
                .map_or(Ok(()), |gap| it.rely(Reliance::Gap(gap)))
                .map(|()| vec![0, 1]),
            is_allowed => Ok(vec![u8::from(!is_allowed)]),
        })?;
        if choice.is_fork {
            self.note(sides[usize::from(choice.taken)])?;
        }
        Ok(choice.taken == 0)
    }

    /// Leaves out the runs in which the condition is not true.
    fn assume(&mut self, condition: TermId) -> Ran<()> {
        if condition != Terms::TRUE {
            self.ask(condition);
            self.next_choice(|it| {
                Ok(Vec::from_iter(
                    it.state.facts.allows(it.terms, condition)?.then_some(0),
                ))
            })?;
            self.note(condition)?;
        }
        Ok(())
    }

    fn ask(&mut self, condition: TermId) {
        self.effects.irregular = self.effects.irregular.or(self.terms.irregular(condition));
        self.effects.asked.extend(self.terms.inputs_of(condition));
    }

    fn note(&mut self, condition: TermId) -> Ran<()> {
        self.state.facts.assume(self.terms, condition);
        self.effects.assumed.push(condition);
        self.terms
            .gap_in(condition)
            .map_or(Ok(()), |it| self.rely(Reliance::Gap(it)))
    }

    fn apply(&mut self, op: Op, operands: &[TermId]) -> Ran<TermId> {
        // Such a conversion can only overflow, which just a replay has to notice.
        if let (Op::Cast(Type::Decimal(_, scale)), &[only], Mode::Loose) =
            (op, operands, self.model.mode)
            && self.terms.scale(only).is_some_and(|it| it <= scale)
        {
            return Ok(only);
        }
        let term = self.terms.apply(op, operands);
        if self.terms.size(term) > LARGEST_TERM {
            Err(Stop::Spent)
        } else {
            Ok(term)
        }
    }

    fn holds(&mut self, op: Op, operands: &[TermId]) -> Ran<bool> {
        let condition = self.apply(op, operands)?;
        self.decide(condition)
    }

    /// Any value.
    fn fresh(&mut self, holder: Holder, may_be_null: bool, gap: Option<GapId>) -> TermId {
        self.fresh += 1;
        let origin = Origin::Fresh {
            node: self.step,
            turn: self.visit.turn,
            ordinal: self.fresh,
            holder,
            may_be_null,
            gap,
        };
        let model = self.model;
        self.terms.input(origin, || match model.mode {
            Mode::Replay(_) => [if may_be_null {
                Value::Anything
            } else {
                Value::Something
            }]
            .into(),
            _ => model.domains.values(holder, may_be_null),
        })
    }

    fn at_least(&mut self, holder: Holder, least: TermId) -> Ran<TermId> {
        let number = self.fresh(holder, false, None);
        let condition = self.apply(Op::AtLeast, &[number, least])?;
        self.assume(condition).map(|()| number)
    }

    /// Evaluates with a tuple's rows in scope.
    fn with<T>(&mut self, tuple: &[Binding], run: impl FnOnce(&mut Self) -> Ran<T>) -> Ran<T> {
        let length = self.bound.len();
        self.bound.extend_from_slice(tuple);
        let result = run(self);
        self.bound.truncate(length);
        result
    }

    /// Shows the property the rows that are in scope.
    fn observe(&mut self, block: BlockId, is_selected: bool) -> Ran<()> {
        let plan = self.model.plan;
        if let Some((mut bits, conditions)) =
            plan.at_row(self.state.node, block, self.visit.bits, is_selected)
        {
            for (index, condition) in conditions {
                bits = bits & !(1 << index) | u64::from(self.proposition(condition)?) << index;
            }
            if self.effects.rows.last() != Some(&bits) {
                self.effects.rows.push(bits);
            }
        }
        Ok(())
    }

    fn remark(&mut self, words: impl FnOnce(&Self) -> String) {
        if self.is_replay() {
            self.effects.remarks.push(words(self));
        }
    }

    fn shown(&self, term: TermId) -> Value {
        self.terms.value(term).cloned().unwrap_or(Value::Anything)
    }
}
