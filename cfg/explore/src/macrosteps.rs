//! Any statechart as a system, whose steps are the macrosteps that its inputs cause.

use crate::{
    Flat, Label, Layout, Limit, Limits, Outcome, Overflow, Repacking, Successors, System, flatten,
    search,
};
use std::fmt;
use std::sync::OnceLock;
use threadchart_ir::IndexVec;
use threadchart_machine::{
    Configuration, Fault, FlatStateId, FlatStates, Interpreter, Macrostep, Mealy, MealyBuilder,
    MealyTransition, Statechart,
};

/// A label is a position in the interpreter's inputs. An input that fires no transition is no step.
pub struct Macrosteps<'a> {
    pub interpreter: Interpreter<'a>,
    first: Configuration,
    layout: Layout,
    /// Once there is one, no state has successors, so that any exploration ends at once.
    fault: OnceLock<Fault>,
}

/// A macrostep with no result, and the inputs that lead to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChartError {
    pub fault: Fault,
    /// None if the chart fails as it starts.
    pub inputs: Vec<String>,
    /// The chart is sound, but its inputs are too many to try.
    pub is_limit: bool,
}

impl<'a> Macrosteps<'a> {
    pub fn new(chart: &'a Statechart) -> Result<Self, ChartError> {
        let interpreter = Interpreter::new(chart);
        let at_start = |fault| ChartError {
            fault,
            inputs: Vec::new(),
            is_limit: chart.lacks_inputs,
        };
        if chart.lacks_inputs {
            return Err(at_start(Fault {
                line: chart.states[Statechart::ROOT].declared_at,
                cause: "over 10,000 sets of events can make a step, which is the limit".to_owned(),
                outgrown: None,
            }));
        }
        let start = interpreter.start().map_err(at_start)?;
        Ok(Self {
            layout: Layout::new(interpreter.slot_ranges(&start.configuration)),
            interpreter,
            first: start.configuration,
            fault: OnceLock::new(),
        })
    }

    pub fn configuration(&self, state: &[u64]) -> Configuration {
        self.interpreter
            .configuration_of(&self.layout.unpack(state).raw)
    }

    pub fn input(&self, label: Label) -> &'a str {
        &self.interpreter.chart.events[self.interpreter.inputs()[label.index()]]
    }

    /// To be asked after an exploration, whose result is void if it met a fault. Names the one that
    /// is nearest to the start.
    pub fn check(&mut self, limits: Limits) -> Result<(), ChartError> {
        let Some(met) = self.fault.take() else {
            return Ok(());
        };
        let distance =
            |system: &Self, state: &[u64]| Some(system.first_fault(state).is_none().into());
        if let (Outcome::Found(trace), _) = search(self, limits, distance)
            && let Some((last, fault)) = self.first_fault(&trace.state)
        {
            let labels = trace.labels.into_iter().chain([last]);
            return Err(ChartError {
                fault,
                inputs: labels.map(|it| self.input(it).to_owned()).collect(),
                is_limit: false,
            });
        }
        Err(ChartError {
            fault: met,
            inputs: vec!["…".to_owned()],
            is_limit: false,
        })
    }

    /// A state is called after its configuration.
    pub fn to_mealy(&mut self, limits: Limits) -> Result<Flat<Mealy>, ChartError> {
        let mut builder = MealyBuilder::default();
        let mut names =
            IndexVec::<FlatStateId, _>::from_vec(vec![self.interpreter.describe(&self.first)]);
        let flat = flatten(self, limits, |system, (source, state), label, target| {
            let Ok(Some(step)) = system.step(&system.configuration(state), label) else {
                return;
            };
            if target == names.next_idx() {
                names.push(system.interpreter.describe(&step.configuration));
            }
            let input = builder.input(system.input(label));
            let response = builder.response(
                step.outputs
                    .iter()
                    .map(|&it| &system.interpreter.chart.events[it]),
            );
            builder.add(MealyTransition {
                source,
                input,
                response,
                target,
            });
        });
        self.check(limits)?;
        Ok(Flat {
            machine: builder.finish(FlatStates::Named(names), FlatStateId::new(0)),
            limit: flat.limit,
        })
    }

    /// The name of the variable that a limit is about.
    pub fn counter(&self, limit: Option<Limit>) -> Option<&'a str> {
        match limit? {
            Limit::Count(variable) => Some(&self.interpreter.chart.variables.get(variable)?.name),
            _ => None,
        }
    }

    fn step(&self, from: &Configuration, label: Label) -> Result<Option<Macrostep>, Fault> {
        self.interpreter
            .step(from, self.interpreter.inputs()[label.index()])
    }

    fn steps(&self, state: &[u64]) -> impl Iterator<Item = (Label, Result<Macrostep, Fault>)> {
        let from = self.configuration(state);
        let labels = self.interpreter.awaited(&from).into_iter().map(Label::new);
        labels.filter_map(move |label| Some((label, self.step(&from, label).transpose()?)))
    }

    fn first_fault(&self, state: &[u64]) -> Option<(Label, Fault)> {
        let mut faults = self
            .steps(state)
            .filter_map(|(label, step)| Some((label, step.err()?)));
        faults.find(|it| it.1.outgrown.is_none())
    }
}

impl System for Macrosteps<'_> {
    fn initial(&self) -> Vec<u64> {
        self.layout.pack(self.interpreter.to_slots(&self.first))
    }

    fn successors(&self, state: &[u64], out: &mut Successors) {
        if self.fault.get().is_some() {
            return;
        }
        for (label, step) in self.steps(state) {
            match step {
                Ok(step) => {
                    let next = out.push(label, state);
                    let mut slots = self
                        .interpreter
                        .to_slots(&step.configuration)
                        .into_iter()
                        .enumerate();
                    if let Err(overflow) = slots
                        .try_for_each(|(slot, value)| self.layout.write(next, slot.into(), value))
                    {
                        out.overflow(overflow);
                    }
                }
                Err(Fault {
                    outgrown: Some(variable),
                    ..
                }) => out.cut(variable),
                Err(fault) => return drop(self.fault.set(fault)),
            }
        }
    }

    fn is_proper_end(&self, state: &[u64]) -> bool {
        self.interpreter.is_complete(&self.configuration(state))
    }

    fn widen(&mut self, overflows: &[Overflow]) -> Option<Repacking> {
        self.layout.widen(overflows)
    }
}

/// Starts with the line, to follow the name of the file.
impl fmt::Display for ChartError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 20;
        write!(f, "{}: {}", self.fault.line.unwrap_or(1), self.fault.cause)?;
        match &self.inputs[..] {
            _ if self.is_limit => Ok(()),
            [] => write!(f, ", as the chart starts"),
            [only] => write!(f, ", on the input {only}"),
            all if all.len() <= SHOWN => write!(f, ", on the inputs {}", all.join(", ")),
            all => write!(
                f,
                ", on {} inputs that end in {}",
                all.len(),
                all[all.len() - SHOWN..].join(", ")
            ),
        }
    }
}

impl std::error::Error for ChartError {}
