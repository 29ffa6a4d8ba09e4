//! A plain statechart as guarded commands: a process for each XOR state.

use super::{Command, Commands, Condition, Declaration, Move, Process, ProcessId, Sum, Update};
use crate::Label;
use rustc_hash::FxHashMap;
use threadchart_ir::IndexVec;
use threadchart_machine::{
    Action, Comparison, EffectKind, Expression, Guard, Repose, StateId, StateKind, Statechart,
    VariableId,
};

/// The chart's variables keep their ids. A label is a position in the chart's transitions.
#[derive(Clone, Debug)]
pub struct Regions<'a> {
    pub chart: &'a Statechart,
    pub commands: Commands,
    /// The XOR state of each process.
    pub regions: IndexVec<ProcessId, StateId>,
    /// For each child of one.
    locations: FxHashMap<StateId, (ProcessId, usize)>,
    scope: StateId,
}

/// What becomes of the transitions for calls that may throw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exceptions {
    Taken,
    /// No run has to take one, so a thread that has no other step is stuck.
    LeftOut,
}

impl<'a> Regions<'a> {
    /// Compiles what lies within `scope`, as if that were active from the outset: the root, or one
    /// of [`Statechart::programs`]. The chart must be [plain](Statechart::is_plain).
    pub fn new(chart: &'a Statechart, scope: StateId, exceptions: Exceptions) -> Self {
        let variables = chart.variables.iter().map(|it| Declaration {
            name: it.name.clone(),
            initial: it.initial,
            most: it.most,
        });
        let mut regions = Self {
            chart,
            commands: Commands {
                variables: variables.collect(),
                processes: IndexVec::new(),
                commands: Vec::new(),
                end: Condition::FALSE,
            },
            regions: IndexVec::new(),
            locations: FxHashMap::default(),
            scope,
        };
        let mut pending = vec![scope];
        while let Some(state) = pending.pop() {
            let children = &chart.states[state].children;
            pending.extend(children.iter().rev());
            if chart.states[state].kind == StateKind::Xor && !children.is_empty() {
                regions.add_process(state);
            }
        }
        let transitions = chart.transitions.iter().enumerate().filter(|(_, it)| {
            let throws = it
                .effect
                .as_ref()
                .is_some_and(|it| it.kind == EffectKind::Exception);
            !throws || exceptions == Exceptions::Taken
        });
        regions.commands.commands = transitions
            .filter_map(|(index, _)| regions.command(index))
            .collect();
        regions.commands.end = Condition::any([regions.ends_process(), regions.is_at_rest(scope)]);
        regions
    }

    /// The process that a child of an XOR state belongs to, and its position there.
    pub fn location(&self, state: StateId) -> Option<(ProcessId, usize)> {
        self.locations.get(&state).copied()
    }

    /// The child of its XOR state that the process is in, given the value of each variable.
    pub fn state_of(&self, process: ProcessId, value: impl Fn(VariableId) -> i64) -> StateId {
        let location = value(self.commands.processes[process].control);
        self.chart.states[self.regions[process]].children[location as usize]
    }

    pub fn is_active(&self, state: StateId) -> Condition {
        let mut parts = Vec::new();
        let mut at = Some(state);
        while let Some(state) = at.filter(|&it| it != self.scope) {
            parts.extend(self.is_at(state));
            at = self.chart.states[state].parent;
        }
        at.map_or(Condition::FALSE, |_| Condition::all(parts))
    }

    pub fn condition(&self, guard: &Guard) -> Condition {
        match guard {
            Guard::Constant(true) => Condition::TRUE,
            Guard::Constant(false) => Condition::FALSE,
            Guard::In(state) => self.is_active(*state),
            Guard::Current(_) | Guard::NotYet(_) => unreachable!("the chart is plain"),
            Guard::Not(inner) => !self.condition(inner),
            Guard::All(parts) => Condition::all(parts.iter().map(|it| self.condition(it))),
            Guard::Any(parts) => Condition::any(parts.iter().map(|it| self.condition(it))),
            Guard::Compare(left, comparison, right) => {
                let (left, right) = (sum(left), sum(right));
                match comparison {
                    Comparison::Equal => Condition::zero(left.minus(&right)),
                    Comparison::NotEqual => !Condition::zero(left.minus(&right)),
                    Comparison::GreaterOrEqual => Condition::not_negative(left.minus(&right)),
                    Comparison::Less => !Condition::not_negative(left.minus(&right)),
                    Comparison::LessOrEqual => Condition::not_negative(right.minus(&left)),
                    Comparison::Greater => !Condition::not_negative(right.minus(&left)),
                }
            }
        }
    }

    fn add_process(&mut self, region: StateId) {
        let state = &self.chart.states[region];
        let first = state
            .children
            .iter()
            .position(|it| state.starts().contains(it));
        let control = self.commands.variables.push(Declaration {
            name: state.name.clone(),
            initial: first.unwrap_or(0) as i64,
            most: Some(state.children.len() as i64 - 1),
        });
        let names = state
            .children
            .iter()
            .map(|&it| self.chart.states[it].name.clone());
        let locations = names.collect();
        let process = self.commands.processes.push(Process { control, locations });
        self.regions.push(region);
        let children = state.children.iter().enumerate();
        self.locations
            .extend(children.map(|(at, &child)| (child, (process, at))));
    }

    fn command(&self, index: usize) -> Option<Command> {
        let transition = &self.chart.transitions[index];
        let (process, from) = self.location(transition.source)?;
        let (_, to) = self.location(transition.target())?;
        let guard = [
            self.is_active(self.regions[process]),
            self.condition(&transition.guard),
        ];
        let movement = Some(Move { process, from, to });
        Some(Command::new(
            Label::new(index),
            movement,
            Condition::all(guard),
            self.updates(&transition.actions),
        ))
    }

    fn updates(&self, actions: &[Action]) -> Vec<Update> {
        let updates = actions.iter().filter_map(|action| match action {
            Action::Assign(variable, value) => Some(Update::assign(*variable, sum(value))),
            Action::If {
                guard,
                then,
                otherwise,
            } => Some(Update::If {
                condition: self.condition(guard),
                then: self.updates(then),
                otherwise: self.updates(otherwise),
            }),
            Action::Send(..) | Action::Clear { .. } => None,
        });
        updates.collect()
    }

    fn is_at(&self, state: StateId) -> Option<Condition> {
        let (process, location) = self.location(state)?;
        Some(Condition::Is(
            self.commands.processes[process].control,
            location as i64,
        ))
    }

    /// Holds once a thread has ended whose end is that of all.
    pub fn ends_process(&self) -> Condition {
        let states = self
            .regions
            .iter()
            .flat_map(|&it| &self.chart.states[it].children);
        let exits = states.filter(|&&it| self.chart.repose(it) == Repose::EndsProcess);
        Condition::any(exits.map(|&it| self.is_active(it)))
    }

    /// Whether no thread within the active state is in the middle of its work. The recursion is
    /// as deep as the chart, which its readers bound.
    fn is_at_rest(&self, id: StateId) -> Condition {
        let state = &self.chart.states[id];
        let children = state.children.iter();
        match state.kind {
            _ if state.children.is_empty() && self.chart.repose(id) == Repose::Busy => {
                Condition::FALSE
            }
            StateKind::Xor => Condition::any(children.map(|&child| {
                Condition::all(
                    self.is_at(child)
                        .into_iter()
                        .chain([self.is_at_rest(child)]),
                )
            })),
            _ => Condition::all(children.map(|&it| self.is_at_rest(it))),
        }
    }
}

fn sum(expression: &Expression) -> Sum {
    match expression {
        Expression::Constant(value) => Sum::of_constant(*value),
        Expression::Variable(variable) => Sum::of_variable(*variable),
        Expression::Add(both) => sum(&both[0]).plus(&sum(&both[1])),
        Expression::Subtract(both) => sum(&both[0]).minus(&sum(&both[1])),
        Expression::Apply(..) | Expression::Choose(..) | Expression::Current(_) => {
            unreachable!("the chart is plain")
        }
    }
}
