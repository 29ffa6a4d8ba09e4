//! A plain statechart as a net with the same states and firings.
//!
//! Each basic state, and each value of a bounded variable, is a place. A transition becomes one for
//! each combination of the values that it depends on. An unbounded count is a place's tokens.

use super::Inexact;
use crate::evaluate::{Undefined, Valuation};
use crate::names::Names;
use crate::{
    Action, Comparison, EffectKind, Expression, Guard, Net, NetArc, NetPlace, NetTransition,
    PlaceId, StateId, StateKind, Statechart, Transition, VariableId,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// How many places, and how many combinations of values, there may be.
const MOST_ELEMENTS: usize = 500_000;
/// How many values they may have together. Each would be two arcs.
const MOST_VALUES: usize = 8_000_000;

struct Builder<'a> {
    chart: &'a Statechart,
    net: Net,
    names: Names,
    states: FxHashMap<StateId, PlaceId>,
    /// The place of the tokens, or that of the value 0 which those of the others follow.
    variables: Vec<PlaceId>,
    combinations: usize,
    values: usize,
}

/// What is assumed, so far, of the marking in which a transition fires.
#[derive(Clone)]
struct Case<'a> {
    chart: &'a Statechart,
    before: BTreeMap<VariableId, i64>,
    assigned: BTreeMap<VariableId, i64>,
    /// The active child of XOR states.
    children: BTreeMap<StateId, StateId>,
}

/// What must be assumed next.
enum Question {
    Value(VariableId),
    Child(StateId),
    /// No answer would help.
    None,
}

/// For each unbounded count: the tokens that a transition needs, and those that it adds.
type Tallies = BTreeMap<VariableId, (i64, i64)>;

impl Statechart {
    /// As in an exploration, calls do not throw.
    pub fn to_net(&self) -> Result<Net, Inexact> {
        if !self.is_plain() {
            return Err(Inexact(
                "its regions share events, or it has priorities, actions on states or signed data"
                    .to_owned(),
            ));
        }
        let mut builder = Builder {
            chart: self,
            net: Net::default(),
            names: Names::default(),
            states: FxHashMap::default(),
            variables: Vec::new(),
            combinations: 0,
            values: 0,
        };
        builder.add_places()?;
        let transitions = self.transitions.iter();
        for transition in transitions.filter(|it| {
            it.effect
                .as_ref()
                .is_none_or(|it| it.kind != EffectKind::Exception)
        }) {
            builder.add_transitions(transition)?;
        }
        Ok(builder.net)
    }

    fn first_leaves(&self, state: StateId) -> Vec<StateId> {
        let (mut leaves, mut pending) = (Vec::new(), vec![state]);
        while let Some(id) = pending.pop() {
            match &self.states[id] {
                state if state.children.is_empty() => leaves.push(id),
                state if state.kind == StateKind::Xor => pending.extend(state.starts()),
                state => pending.extend(&state.children),
            }
        }
        leaves
    }
}

impl Builder<'_> {
    fn add_places(&mut self) -> Result<(), Inexact> {
        let chart = self.chart;
        for (id, state) in chart.states.iter_enumerated() {
            let is_chosen = state
                .parent
                .is_some_and(|it| chart.states[it].kind == StateKind::Xor);
            // No composite state is ever left, so its token stays.
            if is_chosen || state.children.is_empty() {
                let place = self.add_place(&state.name, 0)?;
                self.states.insert(id, place);
            }
        }
        for place in self.entered(Statechart::ROOT) {
            self.net.places[place].tokens = 1;
        }
        for variable in &chart.variables {
            self.variables.push(self.net.places.next_idx());
            match variable.most {
                None => drop(self.add_place(&variable.name, variable.initial)?),
                Some(most) => {
                    for value in 0..=most {
                        self.add_place(
                            &format!("{}={value}", variable.name),
                            (value == variable.initial).into(),
                        )?;
                    }
                }
            }
        }
        Ok(())
    }

    fn add_place(&mut self, name: &str, tokens: i64) -> Result<PlaceId, Inexact> {
        let tokens = u32::try_from(tokens)
            .ok()
            .filter(|_| self.net.places.len() < MOST_ELEMENTS);
        let tokens = tokens.ok_or_else(|| Inexact(format!("the net is too large at `{name}`")))?;
        Ok(self.net.places.push(NetPlace {
            name: self.names.fresh(name),
            tokens,
        }))
    }

    /// The places that get a token when the state is entered.
    fn entered(&self, state: StateId) -> Vec<PlaceId> {
        let leaves = self.chart.first_leaves(state).into_iter();
        let paths = leaves.flat_map(|leaf| {
            std::iter::once(leaf)
                .chain(self.chart.ancestors(leaf))
                .take_while(|&it| it >= state)
        });
        let mut places = Vec::from_iter(paths.filter_map(|it| self.states.get(&it).copied()));
        places.sort_unstable();
        places.dedup();
        places
    }

    fn add_transitions(&mut self, transition: &Transition) -> Result<(), Inexact> {
        let chart = self.chart;
        let refusal = |why: String| {
            Inexact(format!(
                "a transition from `{}` {why}",
                chart.states[transition.source].name
            ))
        };
        let (tallies, guard, actions) = split_tallies(chart, transition);
        let path = std::iter::once(transition.source).chain(chart.ancestors(transition.source));
        let known = BTreeMap::from_iter(path.filter_map(|it| Some((chart.states[it].parent?, it))));
        let mut cases = vec![Case {
            chart,
            before: BTreeMap::new(),
            assigned: BTreeMap::new(),
            children: known.clone(),
        }];
        while let Some(mut case) = cases.pop() {
            self.combinations += 1;
            let (waiting, assumed) = (cases.len(), case.before.len() + case.children.len());
            if self.values > MOST_VALUES {
                return Err(refusal(format!(
                    "takes the net past {MOST_VALUES} values in all its combinations"
                )));
            }
            if self.combinations > MOST_ELEMENTS {
                return Err(refusal(format!(
                    "takes the net past {MOST_ELEMENTS} combinations of values"
                )));
            }
            let fires = case.holds(&guard).and_then(|holds| {
                if holds {
                    case.run(&actions).map(|()| true)
                } else {
                    Ok(false)
                }
            });
            let assigned = std::mem::take(&mut case.assigned);
            match fires {
                Ok(false) => {}
                Ok(true) => {
                    case.assigned = assigned;
                    case.children
                        .retain(|parent, _| !known.contains_key(parent));
                    let firing = self.firing(transition, &case, &tallies).map_err(refusal)?;
                    self.net.transitions.push(firing);
                }
                Err(Question::Value(id)) => {
                    let variable = &chart.variables[id];
                    let most = variable.most.ok_or_else(|| {
                        refusal(format!(
                            "needs the value of `{}`, which has no bound",
                            variable.name
                        ))
                    })?;
                    cases.extend(
                        (0..=most)
                            .rev()
                            .map(|value| case.with(|it| it.before.insert(id, value))),
                    );
                }
                Err(Question::Child(parent)) => {
                    let children = chart.states[parent].children.iter().rev();
                    cases.extend(
                        children.map(|&child| case.with(|it| it.children.insert(parent, child))),
                    );
                }
                Err(Question::None) => {
                    return Err(refusal("has numbers that are too large".to_owned()));
                }
            }
            self.values += (cases.len() - waiting) * assumed;
        }
        Ok(())
    }

    fn firing(
        &mut self,
        transition: &Transition,
        case: &Case,
        tallies: &Tallies,
    ) -> Result<NetTransition, String> {
        let chart = self.chart;
        let mut inputs = vec![(self.states[&transition.source], 1)];
        let mut outputs = Vec::from_iter(
            self.entered(transition.target())
                .into_iter()
                .map(|it| (it, 1)),
        );
        for child in case.children.values() {
            inputs.push((self.states[child], 1));
            outputs.push((self.states[child], 1));
        }
        for (&id, &before) in &case.before {
            let (variable, after) = (
                &chart.variables[id],
                case.assigned.get(&id).copied().unwrap_or(before),
            );
            inputs.push((self.variables[id.index()] + before as usize, 1));
            // The bound says that no run has such a marking.
            if variable
                .most
                .is_some_and(|most| (0..=most).contains(&after))
            {
                outputs.push((self.variables[id.index()] + after as usize, 1));
            }
        }
        for (&id, &(needed, added)) in tallies {
            inputs.push((self.variables[id.index()], needed));
            outputs.push((self.variables[id.index()], needed + added));
        }
        let arcs = |mut all: Vec<(PlaceId, i64)>| {
            all.sort_unstable();
            let arcs = all
                .into_iter()
                .filter(|it| it.1 != 0)
                .map(|(place, weight)| {
                    Some(NetArc {
                        place,
                        weight: weight.try_into().ok()?,
                    })
                });
            arcs.collect::<Option<Vec<_>>>()
                .ok_or("lowers a count that it has not tested")
        };
        Ok(NetTransition {
            name: self
                .names
                .fresh(transition.input().map_or("", |it| &chart.events[it])),
            inputs: arcs(inputs)?,
            outputs: arcs(outputs)?,
        })
    }
}

/// Takes out what arcs can do to unbounded counts, and returns the rest of the guard and actions.
fn split_tallies(chart: &Statechart, transition: &Transition) -> (Tallies, Guard, Vec<Action>) {
    use Expression::{Add, Constant, Subtract, Variable};
    let is_unbounded = |id: VariableId| chart.variables[id].most.is_none();
    let mut tallies = Tallies::new();
    let mut conditions = match &transition.guard {
        Guard::All(parts) => parts.clone(),
        single => vec![single.clone()],
    };
    conditions.retain(|condition| {
        let (id, least) = match *condition {
            Guard::Compare(Variable(id), Comparison::Greater, Constant(value))
                if is_unbounded(id) =>
            {
                (id, value + 1)
            }
            Guard::Compare(Variable(id), Comparison::GreaterOrEqual, Constant(value))
                if is_unbounded(id) =>
            {
                (id, value)
            }
            _ => return true,
        };
        let needed = &mut tallies.entry(id).or_default().0;
        *needed = least.max(*needed);
        false
    });
    let mut actions = transition.actions.clone();
    actions.retain(|action| {
        let (id, sign, both) = match action {
            Action::Assign(id, Add(both)) => (*id, 1, both),
            Action::Assign(id, Subtract(both)) => (*id, -1, both),
            _ => return true,
        };
        match **both {
            [Variable(same), Constant(amount)] if same == id && is_unbounded(id) => {
                let added = &mut tallies.entry(id).or_default().1;
                *added = (*added + sign * amount).clamp(-1 << 60, 1 << 60);
                false
            }
            _ => true,
        }
    });
    (tallies, Guard::All(conditions), actions)
}

impl Case<'_> {
    fn with<T>(&self, assume: impl FnOnce(&mut Self) -> T) -> Self {
        let mut case = self.clone();
        assume(&mut case);
        case
    }

    fn run(&mut self, actions: &[Action]) -> Result<(), Question> {
        for action in actions {
            match action {
                Action::Assign(id, value) => {
                    // Its token must be taken from somewhere.
                    self.variable(*id)?;
                    self.assigned.insert(*id, self.value(value)?);
                }
                Action::If {
                    guard,
                    then,
                    otherwise,
                } => self.run(if self.holds(guard)? { then } else { otherwise })?,
                Action::Send(..) | Action::Clear { .. } => {}
            }
        }
        Ok(())
    }
}

impl Valuation for Case<'_> {
    type Error = Question;

    fn variable(&self, id: VariableId) -> Result<i64, Question> {
        self.assigned
            .get(&id)
            .or(self.before.get(&id))
            .copied()
            .ok_or(Question::Value(id))
    }

    fn is_active(&self, state: StateId) -> Result<bool, Question> {
        let Some(parent) = self.chart.states[state].parent else {
            return Ok(true);
        };
        Ok(self.is_active(parent)?
            && (self.chart.states[parent].kind != StateKind::Xor
                || *self.children.get(&parent).ok_or(Question::Child(parent))? == state))
    }
}

impl From<Undefined> for Question {
    fn from(_: Undefined) -> Self {
        Self::None
    }
}
