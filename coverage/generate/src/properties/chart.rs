//! The propositions of a statechart: its states, its variables and its events.

use super::names::{Meant, event, find_all, state, unknown};
use super::{Bounds, Checkable, Exchange, Standing, Step};
use threadchart_explore::ctl::{
    Actor, ChartSubject, EventSpan, Evidence, FormulaError, Guarded, Meaning, Signal, Term,
    Verifiable, Vocabulary, Word,
};
use threadchart_explore::{ChartError, Condition, Label, Regions, Sum};
use threadchart_machine::{
    Configuration, EffectKind, EventId, Interpreter, Macrostep, Semantics, StateId, Statechart,
    VariableId,
};

const FUNCTIONS: [&str; 3] = ["in", "input", "output"];

pub(super) struct ChartModel<'a> {
    chart: &'a Statechart,
    engine: Engine<'a>,
}

enum Engine<'a> {
    Compiled(Regions<'a>, Box<Guarded>),
    Interpreted(Interpreter<'a>, ChartSubject<'a>),
}

/// Each region is an actor. No run has to throw.
pub(super) fn guarded(regions: &Regions, headroom: i64, event_span: EventSpan) -> Guarded {
    let actors = regions.chart.transitions.iter().map(|transition| {
        let throws =
            (transition.effect.as_ref()).is_some_and(|it| it.kind == EffectKind::Exception);
        let (process, _) = regions.location(transition.source).filter(|_| !throws)?;
        Some(process.index())
    });
    let mut commands = regions.commands.clone();
    commands.limit_counters(headroom);
    Guarded {
        commands,
        actors: actors.collect(),
        halt: regions.ends_process(),
        event_span,
    }
}

/// The input and the output of a plain chart's transition.
pub(super) fn exchange(chart: &Statechart, transition: usize) -> (String, Vec<String>) {
    let transition = &chart.transitions[transition];
    let [input, output] =
        [transition.input(), transition.output].map(|it| Some(chart.events[it?].clone()));
    (input.unwrap_or_default(), Vec::from_iter(output))
}

impl<'a> ChartModel<'a> {
    pub fn new(chart: &'a Statechart, bounds: Bounds) -> Result<Self, ChartError> {
        let engine = if chart.is_plain() {
            let regions = Regions::new(chart, Statechart::ROOT, bounds.exceptions);
            let guarded = guarded(&regions, bounds.headroom, EventSpan::UntilNextStep);
            Engine::Compiled(regions, Box::new(guarded))
        } else {
            Engine::Interpreted(Interpreter::new(chart), ChartSubject::new(chart)?)
        };
        Ok(Self { chart, engine })
    }

    fn is_active(&self, state: StateId) -> Condition {
        match &self.engine {
            Engine::Compiled(regions, _) => regions.is_active(state),
            Engine::Interpreted(..) => {
                Condition::Is((self.chart.variables.len() + state.index()).into(), 1)
            }
        }
    }

    fn state_names(&self) -> Vec<&'a str> {
        self.chart.states.iter().map(|it| &*it.name).collect()
    }

    /// Each with its signal.
    fn inputs(&self) -> Vec<(EventId, Signal)> {
        match &self.engine {
            Engine::Compiled(..) => {
                let transitions = self.chart.transitions.iter().enumerate();
                transitions
                    .filter_map(|(at, it)| Some((it.input()?, at)))
                    .collect()
            }
            Engine::Interpreted(interpreter, _) => {
                // In LES, an event comes with each set that has it.
                let has_sets = self.chart.semantics == Semantics::Harel;
                let each = interpreter.inputs().iter().flat_map(|&input| {
                    let members = interpreter.matching(input).iter().copied();
                    let members = members.filter(move |&it| has_sets && it != input);
                    [input]
                        .into_iter()
                        .chain(members)
                        .map(move |it| (it, input.index()))
                });
                each.collect()
            }
        }
    }

    fn outputs(&self) -> Vec<(EventId, Signal)> {
        match &self.engine {
            Engine::Compiled(..) => {
                let transitions = self.chart.transitions.iter().enumerate();
                transitions
                    .filter_map(|(at, it)| Some((it.output?, at)))
                    .collect()
            }
            Engine::Interpreted(interpreter, _) => {
                let outputs = interpreter.outputs().into_iter();
                outputs
                    .map(|it| (it, self.chart.events.len() + it.index()))
                    .collect()
            }
        }
    }

    fn events(&self, what: &str, words: &[Word], events: &[(EventId, Signal)]) -> Meant {
        let names = Vec::from_iter(events.iter().map(|it| &self.chart.events[it.0]));
        event(
            find_all(what, words, &names)?
                .into_iter()
                .map(|it| events[it].1),
        )
    }

    fn bare(&self, term: &Term) -> Meant {
        let (chart, name) = (self.chart, &term.name.text);
        if let Some(id) = chart.states.position(|it| it.name == *name) {
            return state(self.is_active(id));
        }
        if let Some(id) = chart.variables.position(|it| it.name == *name) {
            return Ok(Meaning::Number(Sum::of_variable(id)));
        }
        let events = [self.inputs(), self.outputs()].concat();
        let found = self.events("event", std::slice::from_ref(&term.name), &events);
        found.map_err(|_| {
            let variables = chart.variables.iter().map(|it| &*it.name);
            let events = events.iter().map(|it| &*chart.events[it.0]);
            let names = self
                .state_names()
                .into_iter()
                .chain(variables)
                .chain(events);
            unknown(term, "state, variable or event", names, &FUNCTIONS)
        })
    }
}

/// Each input, with what it leads to. The steps are known to be possible.
fn replay(
    interpreter: &Interpreter,
    steps: &[Label],
) -> (Option<Configuration>, Vec<(EventId, Macrostep)>) {
    let mut now = interpreter.start().ok().map(|it| it.configuration);
    let taken = steps.iter().map_while(|label| {
        let input = interpreter.inputs()[label.index()];
        let step = interpreter.step(now.as_ref()?, input).ok()??;
        now = Some(step.configuration.clone());
        Some((input, step))
    });
    let taken = taken.collect();
    (now, taken)
}

impl Vocabulary for ChartModel<'_> {
    fn meaning(&self, term: &Term) -> Result<Meaning, FormulaError> {
        match (&*term.name.text, &term.arguments[..]) {
            (_, []) => self.bare(term),
            ("in" | "In", words) => {
                let states = find_all("state", words, &self.state_names())?.into_iter();
                state(Condition::any(states.map(|it| self.is_active(it.into()))))
            }
            ("input", words) => self.events("input", words, &self.inputs()),
            ("output", words) => self.events("output", words, &self.outputs()),
            _ => Err(unknown(term, "state", self.state_names(), &FUNCTIONS)),
        }
    }
}

impl Checkable for ChartModel<'_> {
    fn model(&self) -> &dyn Verifiable {
        match &self.engine {
            Engine::Compiled(_, guarded) => &**guarded,
            Engine::Interpreted(_, subject) => subject,
        }
    }

    fn tell(&self, evidence: &Evidence) -> (Vec<Step>, Vec<Standing>) {
        let chart = self.chart;
        let step = |(event, outputs), does| Step {
            event,
            outputs,
            does,
            ..Step::default()
        };
        match &self.engine {
            Engine::Compiled(regions, _) => {
                let steps = evidence.steps.iter().map(|it| {
                    let target = &chart.states[chart.transitions[it.index()].target()];
                    step(exchange(chart, it.index()), target.name.clone())
                });
                let value = |it| evidence.values[it];
                let states = regions
                    .regions
                    .indices()
                    .map(|it| regions.state_of(it, value));
                let states = states.filter(|&it| regions.is_active(it).holds(&value));
                let values = chart.variables.iter().zip(&evidence.values);
                let parts = (states.map(|it| chart.states[it].name.clone()))
                    .chain(values.map(|(it, value)| format!("{}={value}", it.name)));
                (
                    steps.collect(),
                    Standing::of_model(Vec::from_iter(parts).join(" ")),
                )
            }
            Engine::Interpreted(interpreter, _) => {
                let (last, taken) = replay(interpreter, &evidence.steps);
                let steps = taken.iter().map(|(input, it)| {
                    let outputs = it.outputs.iter().map(|&it| chart.events[it].clone());
                    let exchange = (chart.events[*input].clone(), outputs.collect());
                    step(exchange, interpreter.describe(&it.configuration))
                });
                let last = last.map(|it| interpreter.describe(&it)).unwrap_or_default();
                (steps.collect(), Standing::of_model(last))
            }
        }
    }

    fn actor_name(&self, actor: Actor) -> String {
        match &self.engine {
            Engine::Compiled(regions, _) => self.chart.states[regions.regions[actor]].name.clone(),
            Engine::Interpreted(interpreter, _) => {
                self.chart.events[interpreter.inputs()[actor]].clone()
            }
        }
    }

    fn variable_name(&self, variable: VariableId) -> Option<&str> {
        Some(&self.chart.variables.get(variable)?.name)
    }

    fn exchange(&self, signals: &[Signal]) -> Exchange {
        let events = &self.chart.events;
        let name = |&signal: &Signal| events[signal % events.len()].clone();
        let (input, outputs) = match &self.engine {
            Engine::Compiled(..) => exchange(self.chart, signals[0]),
            Engine::Interpreted(..) => (name(&signals[0]), signals[1..].iter().map(name).collect()),
        };
        Exchange::Reaction(input, outputs)
    }

    fn signals(&self, steps: &[Label]) -> Option<Vec<Vec<Signal>>> {
        let Engine::Interpreted(interpreter, _) = &self.engine else {
            return Some(steps.iter().map(|it| vec![it.index()]).collect());
        };
        let each = replay(interpreter, steps)
            .1
            .into_iter()
            .map(|(input, step)| {
                let outputs = step
                    .outputs
                    .iter()
                    .map(|it| self.chart.events.len() + it.index());
                [input.index()].into_iter().chain(outputs).collect()
            });
        Some(each.collect())
    }

    /// A state that is left at once, by a transition with no event, is never active between steps.
    fn expectations(&self) -> Vec<(String, String)> {
        let chart = self.chart;
        let states = chart.states.iter_enumerated().filter(|(id, state)| {
            let is_passed = |at| {
                chart
                    .transitions_from(at)
                    .iter()
                    .any(|it| it.inputs.is_empty() && it.trigger.is_none())
            };
            state.children.is_empty() && !state.kind.is_history() && !is_passed(*id)
        });
        let each = states.map(|(_, state)| {
            let formula = format!("EF in({})", Word::quote(&state.name));
            (formula, format!("no step ends in the state {}", state.name))
        });
        each.collect()
    }
}
