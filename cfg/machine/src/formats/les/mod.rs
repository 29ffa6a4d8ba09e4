//! Reads LES, the statechart language of Fortes, as Fabbri's thesis gives it.

mod expressions;
mod inputs;
mod states;
mod text;
mod tokens;
mod transitions;

pub(super) use text::Les;

use super::reading::quoted;
use crate::evaluate::LARGEST_INTEGER;
use crate::{
    Action, EventId, FlatStateId, FlatStates, Mealy, MealyBuilder, MealyTransition, Model,
    NameTable, ReadError, Semantics, Sort, StateKind, Statechart, Trigger, Variable, VariableId,
};
use rustc_hash::FxHashMap;
use states::StateNames;
use tokens::Tokens;

/// Each may start a declaration.
const TYPES: [&str; 6] = ["int", "bool", "cond", "real", "string", "input"];

struct Reader<'a> {
    tokens: Tokens<'a>,
    chart: Statechart,
    states: StateNames,
    variables: FxHashMap<&'a str, VariableId>,
    events: NameTable<EventId>,
    /// Those declared `COND` that no action has assigned so far.
    conditions: Vec<VariableId>,
    /// Those declared `INPUT`.
    inputs: Vec<EventId>,
    /// The events of the present transition's trigger.
    heard: Vec<EventId>,
    /// What the order of events within a step can hang on, other than by firing a transition.
    denied: Vec<EventId>,
    has_null_event: bool,
    depth: usize,
}

/// One flat OR state, with plain events and outputs, is a Mealy machine.
pub fn read_les(text: &str) -> Result<Model, ReadError> {
    let mut reader = Reader {
        tokens: Tokens::new(text)?,
        chart: Statechart {
            semantics: Semantics::Harel,
            ..Statechart::default()
        },
        states: StateNames::default(),
        variables: FxHashMap::default(),
        events: NameTable::default(),
        conditions: Vec::new(),
        inputs: Vec::new(),
        heard: Vec::new(),
        denied: Vec::new(),
        has_null_event: false,
        depth: 0,
    };
    reader.declarations()?;
    reader.states = states::read(&mut reader.tokens, &mut reader.chart)?;
    let heard = reader.transitions()?;
    let mut chart = reader.finish(&heard);
    if let Some(machine) = as_machine(&chart) {
        return Ok(Model::Mealy(machine));
    }
    chart.transitions.sort_by_key(|it| it.source);
    Ok(Model::Statechart(chart))
}

impl<'a> Reader<'a> {
    fn declarations(&mut self) -> Result<(), ReadError> {
        while let Some(kind) = TYPES.into_iter().find(|it| self.tokens.eat(it)) {
            loop {
                let name = self.tokens.name("a name")?;
                match kind {
                    "input" => self.event(name).map(|it| self.inputs.push(it))?,
                    _ => self.declare(name, kind)?,
                }
                if !self.tokens.eat(",") {
                    break;
                }
            }
            self.tokens.skip_semicolons();
        }
        Ok(())
    }

    fn declare(&mut self, name: &'a str, kind: &str) -> Result<(), ReadError> {
        let id = self.chart.variables.next_idx();
        if self.variables.insert(name, id).is_some() {
            let cause = format!("{} is declared twice", quoted(name));
            return Err(self.tokens.error_behind(cause));
        }
        let sort = match kind {
            "int" => Sort::Integer,
            "real" => Sort::Real,
            "string" => Sort::Text,
            _ => Sort::Boolean,
        };
        let initial = match self.tokens.eat(":=") || self.tokens.eat("=") {
            true => self.initial_value(sort)?,
            false => 0,
        };
        self.conditions.extend((kind == "cond").then_some(id));
        self.chart.variables.push(Variable {
            name: name.to_owned(),
            sort,
            initial,
            most: None,
            description: String::new(),
        });
        Ok(())
    }

    fn initial_value(&mut self, sort: Sort) -> Result<i64, ReadError> {
        match sort {
            Sort::Boolean if self.tokens.eat("true") => Ok(1),
            Sort::Boolean if self.tokens.eat("false") => Ok(0),
            Sort::Boolean => Err(self.tokens.unexpected("`true` or `false`")),
            Sort::Text => Err(self.tokens.error_behind("a STRING takes no first value")),
            _ if self.tokens.eat("-") => Ok(-self.number()?),
            _ => self.number(),
        }
    }

    fn number(&mut self) -> Result<i64, ReadError> {
        let digits = self.tokens.name("a number")?;
        let value = digits.parse().ok().filter(|it| *it <= LARGEST_INTEGER);
        if self.tokens.eat(".") && self.tokens.next().bytes().any(|it| it != b'0') {
            return Err(self.tokens.error_behind("only whole numbers are supported"));
        }
        value.ok_or_else(|| {
            let cause = format!("{} is not a whole number below 2^53", quoted(digits));
            self.tokens.error_behind(cause)
        })
    }

    fn event(&mut self, name: &str) -> Result<EventId, ReadError> {
        if self.variables.contains_key(name) {
            let cause = format!(
                "{} is a variable, and an event is needed here",
                quoted(name)
            );
            return Err(self.tokens.error_behind(cause));
        }
        Ok(self.events.intern(name))
    }
}

fn as_machine(chart: &Statechart) -> Option<Mealy> {
    let root = &chart.states[Statechart::ROOT];
    let is_flat = root.kind == StateKind::Xor && root.children.len() + 1 == chart.states.len();
    if !is_flat || !chart.variables.is_empty() {
        return None;
    }
    let flat = |state| Some(FlatStateId::new(root.children.binary_search(&state).ok()?));
    let mut builder = MealyBuilder::default();
    for transition in &chart.transitions {
        let Trigger::Event(event) = **transition.trigger.as_ref()? else {
            return None;
        };
        let outputs = transition.actions.iter().map(|it| match it {
            Action::Send(event, _) => Some(&chart.events[*event]),
            _ => None,
        });
        let transition = MealyTransition {
            source: flat(transition.source)?,
            input: builder.input(&chart.events[event]),
            response: builder.response(outputs.collect::<Option<Vec<_>>>()?),
            target: flat(transition.target())?,
        };
        builder.add(transition);
    }
    let names = root
        .children
        .iter()
        .map(|&it| chart.states[it].name.clone());
    Some(builder.finish(FlatStates::Named(names.collect()), flat(root.starts()[0])?))
}
